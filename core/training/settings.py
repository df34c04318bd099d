"""Everything that shapes a run besides the data: frozen, and checked on creation."""

import math
import re
import sys
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from typing import Any

from core.messages import InputError, later, listed, shortened

SCALINGS = {
    "none": later("None"),
    "minmax": later("A: min–max"),
    "mean": later("B: mean normalisation"),
    "standard": later("Standardise"),
}
RULE_NAMES = {
    "simultaneous": later("Simultaneous"),
    "sequential": later("Sequential"),
    "momentum": later("Momentum"),
    "adam": later("Adam"),
    "newton": later("Newton"),
}
BATCHINGS = {"full": later("Full batch"), "minibatch": later("Mini-batch"), "stochastic": later("Stochastic")}
CHOICES = {"scaling": SCALINGS, "rule": RULE_NAMES, "batching": BATCHINGS}
MAX_ITERATIONS = 10_000_000
WHOLE_RANGES = {"batch_size": (1, 1_000_000), "seed": (0, 2**32 - 1), "iterations": (0, MAX_ITERATIONS)}
LARGEST = 1e100  # of any value in the data or the start: its square, summed over the rows, must stay finite
NAMES = {
    "alpha": later("The learning rate alpha"),
    "beta": later("The momentum beta"),
    "batch_size": later("The batch size"),
    "seed": later("The seed"),
    "iterations": later("The iteration limit"),
    "tolerance": later("The tolerance"),
    "start": later("The start"),
    "scaling": later("The scaling"),
    "rule": later("The rule"),
    "batching": later("The batching"),
}


@dataclass(frozen=True)
class Settings:
    scaling: str = "standard"
    rule: str = "simultaneous"
    alpha: float | None = None  # None follows the suggestion for the data
    beta: float = 0.9
    batching: str = "full"
    batch_size: int | None = None  # None follows the batching
    shuffle: bool = True
    seed: int = 0
    start: str | tuple[float, ...] = "zeros"
    iterations: int = 10_000
    tolerance: float = 1e-12

    def __post_init__(self) -> None:
        for key, choices in CHOICES.items():
            value = getattr(self, key)
            if not isinstance(value, str) or value not in choices:
                raise _refusal(later("{name} must be one of {choices}, not “{value}”."), key, value, choices)
        for key, (low, high) in WHOLE_RANGES.items():
            value = getattr(self, key)
            if not (type(value) is int and low <= value <= high) and (key, value) != ("batch_size", None):
                template = later("{name} must be a whole number from {low:,} to {high:,}, not “{value}”.")
                raise _refusal(template, key, value, low=low, high=high)
        if self.alpha is not None and not (is_number(self.alpha) and self.alpha > 0):
            template = later("{name} must be a number above 0, such as 0.1 or 1e-7, not “{value}”.")
            raise _refusal(template, "alpha", self.alpha)
        for key in ("beta", "tolerance"):
            if not (is_number(value := getattr(self, key)) and 0 <= value < 1):
                raise _refusal(later("{name} must be at least 0 and below 1, not “{value}”."), key, value)
        if not isinstance(self.shuffle, bool):
            raise InputError("“shuffle” must be true or false.")
        typed = isinstance(self.start, tuple) and all(is_number(v) and abs(v) <= LARGEST for v in self.start)
        if not typed and self.start not in ("zeros", "random"):
            template = later(
                "{name} must be zeros, random, or numbers within ±1e100 such as 1,0.5, not “{value}”."
            )
            raise _refusal(
                template, "start", listed(self.start) if isinstance(self.start, tuple) else self.start
            )

    def changed(self, changes: Mapping[str, Any]) -> "Settings":
        """A copy with values from a file or a caller, whose names are checked too."""
        if unknown := changes.keys() - {field.name for field in fields(self)}:
            raise InputError("There is no setting called “{name}”.", name=listed(sorted(unknown)))
        plain = {key: value.tolist() if hasattr(value, "tolist") else value for key, value in changes.items()}
        if isinstance(plain.get("start"), list):
            plain["start"] = tuple(plain["start"])
        return replace(self, **plain)

    @property
    def origin(self) -> tuple[object, ...]:
        """The settings that cannot change within a run."""
        return self.scaling, self.start, self.seed

    @property
    def stepping(self) -> tuple[object, ...]:
        """The settings that decide where a step goes."""
        return self.rule, self.alpha, self.beta, self.batching, self.batch_size, self.shuffle


def is_number(value: object) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool) and abs(value) <= sys.float_info.max


def typed_number(text: str) -> float:
    """A number as typed, on a Chinese keyboard too, or NaN."""
    text = unicodedata.normalize("NFKC", text).replace("−", "-").replace("。", ".")
    try:  # a comma is a decimal mark, unless it could as well mark thousands
        return float(text if re.search(r"(?<!\b0),\d{3}", text) else text.replace(",", "."))
    except ValueError:
        return math.nan


def typed_numbers(text: str) -> tuple[float, ...]:
    cells = unicodedata.normalize("NFKC", text).strip(" ()[]").replace(";", ",").replace("、", ",")
    return tuple(map(typed_number, cells.split(",") if "," in cells else cells.split()))


def parse_setting(key: str, text: str) -> object:
    """What typed text means for a setting. Text that means nothing is returned for `Settings` to refuse."""
    word = text.strip().lower()
    if key in ("alpha", "batch_size") and word in ("", "auto"):
        return None
    if key == "start" and (values := typed_numbers(word)) and all(map(math.isfinite, values)):
        return values
    if key in CHOICES or key == "start":
        return word
    if key in WHOLE_RANGES:
        value = typed_number(re.sub(r"[,，](?=\d{3}\b)", "", word))
        return int(value) if value.is_integer() else text
    return typed_number(word) if math.isfinite(typed_number(word)) else text


def _refusal(template: str, key: str, value: object, choices: Any = (), **args: object) -> InputError:
    name = InputError(NAMES[key]).message
    return InputError(template, name=name, value=shortened(str(value)), choices=listed(choices), **args)
