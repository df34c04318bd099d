"""Checking typed answers, and naming the slip behind a wrong one."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from core.maths.cost import Cost, Matrix, MovingTheta, SquaredError, Vector
from core.maths.penalty import penalised
from core.maths.rules import Rule, Sequential, Simultaneous
from core.maths.scaling import Scaler, Scaling, Statistics
from core.messages import Message, later, listed
from core.teaching.explain import Working
from core.training.problem import Problem
from core.typed import typed_number, typed_numbers

TOLERANCE = 0.005  # relative: three significant digits always pass
NEGLIGIBLE = 0.02  # of the slack
_SCALING_SLIPS = {
    Scaling.MINMAX: later(
        "That is min–max scaling (method A), which subtracts the minimum and fills [0, 1]."
    ),
    Scaling.MEAN: later("That is mean normalisation (method B), which subtracts the mean and centres on 0."),
    Scaling.STANDARD: later("That is standardisation, which divides by σ and not by max − min."),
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
        lone = len(self.values) == 1
        typed = np.array([typed_number(text, thousands=True)] if lone else typed_numbers(text))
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
            if slip := self._slip_behind(typed, off.max()):
                return Verdict(False, slip)
        if off.max() <= 1:
            return RIGHT
        if off.min() <= 1:
            wrong = listed(np.flatnonzero(off > 1) + 1)
            return Verdict(
                False, Message("partly", "Partly right. Look again at number {wrong}.", wrong=wrong)
            )
        return WRONG

    def _slip_behind(self, typed: Vector, off: float) -> Message | None:
        """`off` is how far the typed numbers are from the right ones, in units of the slack."""
        gaps = [(np.abs(typed - values), values, message) for message, values in self.slips]
        for gap, values, message in sorted(gaps, key=lambda each: np.nan_to_num(each[0].max(), nan=np.inf)):
            fits = (gap <= np.maximum(self.slack, TOLERANCE * np.abs(values))).all()
            # A slip that gives the right answer, as far as the typed digits can tell, is no slip.
            far_nearer = off > max(NEGLIGIBLE, 10 * (gap / self.slack).max())
            if fits and (off > 1 or far_nearer):
                return message
        return None


def _is_rounding(typed: float, value: float) -> bool:
    return any(typed == float(f"{value:.{digits}g}") for digits in range(3, 16))


def expect_numbers(values: Sequence[float], tolerance: float = TOLERANCE) -> Expected:
    wanted = np.array(values, dtype=float)
    return Expected(wanted, np.maximum(tolerance * np.abs(wanted), 1e-9))


def expect_scaled(values: Sequence[float], method: Scaling) -> Expected:
    """Two decimals are enough."""
    column = np.array(values, dtype=float)[:, None]
    scaled = {each: Scaler.of(Statistics.of(column), each).design(column)[:, 1] for each in _SCALING_SLIPS}
    slips = [(Message(each.value, _SCALING_SLIPS[each]), scaled[each]) for each in scaled if each != method]
    return Expected(scaled[method], np.full(len(column), 0.0051), slips)


@dataclass(frozen=True)
class _Multiplied:
    """A cost whose partial derivatives are all too large by one factor."""

    cost: Cost
    factor: float

    @property
    def size(self) -> int:
        return self.cost.size

    def costs(self, thetas: Matrix) -> Vector:
        return self.factor * self.cost.costs(thetas)

    def gradient(self, theta: Vector) -> Vector:
        return self.factor * self.cost.gradient(theta)

    def bowl_at(self, theta: Vector) -> SquaredError:
        return self.cost.bowl_at(theta)  # Newton's step does not depend on the factor

    def moving(self, theta: Vector) -> MovingTheta:
        return _MultipliedPartials(self.cost.moving(theta), self.factor)


@dataclass(frozen=True)
class _MultipliedPartials:
    point: MovingTheta
    factor: float

    def partial(self, j: int) -> float:
        return self.factor * self.point.partial(j)

    def move(self, j: int, by: float) -> None:
        self.point.move(j, by)


def expect_step(working: Working) -> Expected:
    """The new θ, and the θ that each of the usual slips would give."""
    plan, theta, cost = working.plan, working.theta, working.cost

    def step(rule: Rule = plan.rule, on: Cost = cost, alpha: float = working.alpha) -> Vector:
        return rule.step(on, theta, working.before.state, alpha).theta

    def without_x() -> Vector:
        moved = theta.copy()
        for j in range(len(theta)):
            moved[j] -= working.alpha * cost.gradient(moved if working.sequential else theta)[0]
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
                step(on=_Multiplied(cost, cost.size)),
            ),
            (
                Message("kept_two", "You kept the factor 2 from the square. The ½ in J cancels it."),
                step(on=_Multiplied(cost, 2)),
            ),
        ]
        if plan.rule in (Simultaneous(), Sequential()):
            template = later("You left out xⱼ: in θⱼ's sum, each error is multiplied by that row's xⱼ.")
            slips.append((Message("no_x", template), without_x()))
        if plan.rule == Simultaneous():
            template = later(
                "You updated one after the other. Take every partial at the old θ, then move them together."
            )
            slips.append((Message("sequential", template), step(Sequential())))
        if plan.rule == Sequential():
            template = later(
                "You updated them together. This rule takes each partial after the earlier ones have moved."
            )
            slips.append((Message("simultaneous", template), step(Simultaneous())))
        if working.problem.scaling is not Scaling.NONE:
            unscaled = Problem(working.problem.data, Scaling.NONE, working.problem.l2).objective
            raw = next(unscaled.batches(plan.batches, working.iteration, 1))
            template = later(
                "You used the unscaled features. The descent sees the scaled values in the table."
            )
            slips.append((Message("unscaled", template), step(on=raw)))
        f = working.problem.objective
        x, y = f.design.rows(working.data_rows(0, working.size))
        if f.strength:
            template = later("You left out the penalty: add λ/N · θⱼ to each partial but θ₀'s.")
            slips.append((Message("no_penalty", template), step(on=f.loss(x, y))))
        if not f.is_bowl:
            template = later("You forgot the sigmoid: h is 1 / (1 + e^(−z)), and not z itself.")
            slips.append(
                (Message("no_sigmoid", template), step(on=penalised(SquaredError(x, y, len(y)), f.strength)))
            )
        slack = np.maximum(TOLERANCE * np.abs(working.after), TOLERANCE * np.abs(working.after - theta))
    return Expected(working.after, np.maximum(slack, 1e-9 * slack.max() + 1e-300), slips)
