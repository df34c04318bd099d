"""Reading a fitted model: its quality, its weights, and its predictions."""

import math
from collections.abc import Sequence

import numpy as np

from core.maths.cost import Vector
from core.messages import InputError, listed, shortened, tr
from core.notation import as_name, in_prose
from core.training.dataset import Dataset


def r_squared(data: Dataset, cost: float) -> float:
    """1 − MSE / var(y); NaN for a constant y, which leaves nothing to explain."""
    return 1 - 2 * cost / data.variance if data.variance else math.nan


def rmse(cost: float) -> float:
    return math.sqrt(2 * cost)


def importance(data: Dataset, weights: Vector) -> Vector:
    """Each feature's effect per standard deviation: the common scale on which weights can be compared."""
    with np.errstate(all="ignore"):
        return weights[1:] * data.statistics.deviation


def sentence(data: Dataset, weights: Vector, j: int) -> str:
    """What parameter j means, in original units."""
    target, amount = as_name(shortened(data.target)), in_prose(abs(weights[j]), 4)
    if j == 0:
        return tr(
            "With every feature at 0, the model gives {target} = {value}.",
            target=target,
            value=in_prose(weights[0], 4),
        )
    words = {"name": as_name(shortened(data.names[j - 1])), "amount": amount, "target": target}
    if not data.table.columns[data.sources[j - 1]].numeric:
        words["amount"] = "+−"[int(weights[j] < 0)] + amount
        text = tr("Against the baseline level, {name} changes {target} by {amount}", **words)
    elif weights[j] < 0:
        text = tr("Each extra unit of {name} takes {amount} off {target}", **words)
    else:
        text = tr("Each extra unit of {name} adds {amount} to {target}", **words)
    return (
        tr("{effect}, the other features being equal.", effect=text)
        if len(weights) > 2
        else tr("{effect}.", effect=text)
    )


def new_row(data: Dataset, values: Sequence[float]) -> Vector:
    """A checked x*, in original units."""
    if len(values) != len(data.names) or not all(map(math.isfinite, values)):
        raise InputError(
            "To predict, give one number for each feature ({count}), in this order: {names}.",
            count=len(data.names),
            names=listed(data.names, 12),
        )
    return np.array(values, dtype=float)
