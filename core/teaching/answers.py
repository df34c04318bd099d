"""Checking typed answers, and naming the slip behind a wrong one."""

import math
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from core.maths.cost import Rows, Vector, gradient
from core.maths.rules import RULES
from core.maths.scaling import Scaler, Statistics
from core.messages import Message, later, listed
from core.teaching.explain import Working
from core.training.engine import batch_rows
from core.training.problem import Problem
from core.training.settings import typed_number

TOLERANCE = 0.005  # relative: three significant digits always pass
_SCALING_SLIPS = {
    "minmax": later(
        "That is method A, which subtracts the minimum and fills [0, 1]. Method B subtracts the mean."
    ),
    "mean": later(
        "That is method B, which subtracts the mean and centres on 0. Method A subtracts the minimum."
    ),
    "standard": later("That is standardisation, which divides by σ. Methods A and B divide by max − min."),
}


class Verdict(NamedTuple):
    right: bool
    message: Message


RIGHT = Verdict(True, Message("right", "Right."))
WRONG = Verdict(False, Message("wrong", "Not yet."))


@dataclass(frozen=True)
class Expected:
    values: Vector
    slack: Vector  # how far off each value may be
    slips: Sequence[tuple[Message, Vector]] = ()  # the usual mistakes, and what each one gives

    def check(self, text: str) -> Verdict:
        typed = np.array(_numbers(text, len(self.values)))
        if len(typed) != len(self.values) or not np.isfinite(typed).all():
            template = (
                later("Numbers needed: {count}. Put commas between them.")
                if len(self.values) > 1
                else later("Type just one number, such as 1.5 or −2/3.")
            )
            return Verdict(False, Message("unreadable", template, count=len(self.values)))
        with np.errstate(all="ignore"):
            off = np.abs(typed - self.values) / self.slack
            # First, because a slip can lie nearer to a rounded answer than the exact one does.
            if off.max() <= 1 and all(map(_is_rounding, typed, self.values)):
                return RIGHT
            for message, values in sorted(
                self.slips, key=lambda slip: np.nan_to_num(np.abs(typed - slip[1]).max(), nan=np.inf)
            ):
                gap = np.abs(typed - values)
                fits = (gap <= np.maximum(self.slack, TOLERANCE * np.abs(values))).all()
                # A slip that gives the right answer, as far as the typed digits can tell, is no slip.
                if fits and (off.max() > 1 or (gap / self.slack).max() * 10 < off.max() > 0.02):
                    return Verdict(False, message)
        if off.max() <= 1:
            return RIGHT
        if off.min() <= 1:
            wrong = listed(np.flatnonzero(off > 1) + 1)
            return Verdict(
                False, Message("partly", "Partly right. Look again at number {wrong}.", wrong=wrong)
            )
        return WRONG


def _is_rounding(typed: float, value: float) -> bool:
    return any(typed == float(f"{value:.{digits}g}") for digits in range(3, 16))


def _numbers(text: str, count: int) -> list[float]:
    """Numbers or fractions, with commas or spaces between. A lone answer may have thousands marks."""
    text = unicodedata.normalize("NFKC", text).strip(" \t\n()[]$¥,;。")
    if count == 1:
        text = re.sub(r"(?<=\d)(?<!\b0)[, ](?=\d{3}\b)", "", text)
        text = re.sub(r"^([-−]?\d+),(\d+)$", r"\1.\2", text)
    values = []
    for cell in re.split(r"[,;、\s]+", re.sub(r"\s*/\s*", "/", text)):
        top, _, bottom = cell.partition("/")
        values.append(typed_number(top) / ((typed_number(bottom) or math.nan) if bottom else 1))
    return values


def expect_numbers(values: Sequence[float], tolerance: float = TOLERANCE) -> Expected:
    wanted = np.array(values, dtype=float)
    return Expected(wanted, np.maximum(tolerance * np.abs(wanted), 1e-9))


def expect_scaled(values: Sequence[float], method: str) -> Expected:
    """Two decimals are enough."""
    column = np.array(values, dtype=float)[:, None]
    scaled = {each: Scaler.of(Statistics.of(column), each).design(column)[:, 1] for each in _SCALING_SLIPS}
    slips = [(Message(each, _SCALING_SLIPS[each]), scaled[each]) for each in scaled if each != method]
    return Expected(scaled[method], np.full(len(column), 0.0051), slips)


def expect_step(working: Working) -> Expected:
    """The new θ, and the θ that each of the usual slips would give."""
    settings, theta, rows = working.settings, working.theta, working.rows

    def step(rule: str = settings.rule, on: Rows = rows, alpha: float = working.alpha) -> Vector:
        return RULES[rule](on, theta, working.before.state, alpha, settings.beta)[0]

    def without_x() -> Vector:
        moved = theta.copy()
        for j in range(len(theta)):
            moved[j] -= working.alpha * gradient(rows, moved if working.sequential else theta)[0]
        return moved

    with np.errstate(all="ignore"):
        slips = [
            (
                Message("unmoved", "That is θ before the step. Subtract α times each partial derivative."),
                theta,
            ),
            (
                Message(
                    "wrong_sign",
                    "Wrong sign: you went uphill. The error is h − y, and α · ∂J/∂θⱼ is subtracted.",
                ),
                step(alpha=-working.alpha) if working.sequential else 2 * theta - working.after,
            ),
            (
                Message("no_average", "You forgot 1/N: divide each sum by the number of rows."),
                step(on=rows._replace(size=1)),
            ),
            (
                Message("kept_two", "You kept the factor 2 from the square. The ½ in J cancels it."),
                step(on=Rows(rows.x * 2**0.5, rows.y * 2**0.5, rows.size)),  # doubles every partial
            ),
        ]
        if settings.rule in ("simultaneous", "sequential"):
            template = later("You left out xⱼ: in θⱼ's sum, each error is multiplied by that row's xⱼ.")
            slips.append((Message("no_x", template), without_x()))
        if settings.rule == "simultaneous":
            template = later(
                "You updated one after the other. Take every partial at the old θ, then move them together."
            )
            slips.append((Message("sequential", template), step("sequential")))
        if settings.rule == "sequential":
            template = later(
                "You updated them together. This rule takes each partial after the earlier ones have moved."
            )
            slips.append((Message("simultaneous", template), step("simultaneous")))
        if settings.scaling != "none":
            raw = next(batch_rows(Problem(working.problem.data, "none"), settings, working.iteration, 1))
            template = later(
                "You used the unscaled features. The descent sees the scaled values in the table."
            )
            slips.append((Message("unscaled", template), step(on=raw)))
        slack = np.maximum(TOLERANCE * np.abs(working.after), TOLERANCE * np.abs(working.after - theta))
    return Expected(working.after, np.maximum(slack, 1e-9 * slack.max() + 1e-300), slips)
