"""Rows of any number of features as points in a plane."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from core.maths.cost import Indices, Matrix, Vector
from core.messages import shortened, tr
from core.training.dataset import Dataset
from core.training.problem import Problem
from core.training.run import RunView

MOST_POINTS = 1000  # that move with every step
MOST_STILL_POINTS = 10_000


class Model(NamedTuple):
    """A θ, with the problem whose scaling it belongs to."""

    problem: Problem
    theta: Vector

    @classmethod
    def of(cls, run: RunView, iteration: int) -> "Model":
        return cls(run.problem, run.record.thetas[iteration])

    @classmethod
    def best(cls, problem: Problem) -> "Model":
        return cls(problem, problem.objective.optimum)

    def h(self, features: Matrix) -> Vector:
        return self.problem.predict(self.theta, features)


class Projection:
    """Against one `feature`, less the others' effect on y; or, with None, predicted against actual."""

    def __init__(self, data: Dataset, feature: int | None) -> None:
        self.data, self.feature = data, feature
        self.still = len(data.names) == 1  # the points do not depend on the model
        self.moving_rows = _spread(data.size, MOST_POINTS)  # few enough to draw at every step
        self.drawn_rows = _spread(data.size, MOST_STILL_POINTS) if self.still else self.moving_rows
        self._moving = data.features[self.moving_rows], data.y[self.moving_rows]

    def labels(self) -> tuple[str, str]:
        data, columns = self.data, self.data.table.columns
        target = columns[data.roles.target].label
        if self.feature is None:
            return tr("actual {target}", target=target), tr("predicted {target}", target=target)
        column = columns[data.sources[self.feature]]
        name = column.label if column.numeric else data.names[self.feature]
        return name, target if self.still else tr(
            "{target}, other features removed", target=shortened(target, 20)
        )

    def points(self, rows: Indices, model: Model) -> Matrix:
        x, y = self._moving if rows is self.moving_rows else (self.data.features[rows], self.data.y[rows])
        if self.feature is None:
            return np.column_stack([y, model.h(x)])
        across = x[:, self.feature]
        with np.errstate(all="ignore"):
            return np.column_stack(
                [across, y if self.still else y - model.h(x) + self._height(across, model)]
            )

    def on_line(self, points: Matrix, model: Model) -> Matrix:
        """The places on the line straight above or below some points: the other ends of their residuals."""
        return np.column_stack([points[:, 0], self._height(points[:, 0], model)])

    def line(self, model: Model, box: Matrix) -> Matrix:
        return self.on_line(box, model)

    def prediction(self, new_x: Vector, model: Model) -> tuple[Vector, float]:
        """Where to mark y*, and its value."""
        value = float(model.h(new_x))
        return np.array([value if self.feature is None else new_x[self.feature], value]), value

    def framing(self, best: Model, early: Sequence[Model], new_x: Vector | None) -> tuple[Matrix, Matrix]:
        """A view of the data, and of the `early` models if they are near; and the corners that must show."""
        data, j = self.data, self.feature
        y_range = [data.y_statistics.low[0], data.y_statistics.high[0]]
        x_range = y_range if j is None else [data.statistics.low[j], data.statistics.high[j]]
        places = [np.column_stack([x_range, y_range]), self.points(self.moving_rows, best)]
        if new_x is not None:
            places.append(self.prediction(new_x, best)[0][None])
        every = np.nan_to_num(np.vstack(places), posinf=1e200, neginf=-1e200)
        essentials = np.array([every.min(axis=0), every.max(axis=0)])
        box, ends = essentials.copy(), essentials[:, 0]
        with np.errstate(all="ignore"):
            heights = np.ravel(
                [
                    self._height(ends, model) if self.still else model.h(data.statistics.mean)
                    for model in early
                ]
            )
            near = heights[np.abs(heights - box[:, 1].mean()) < 2.5 * (box[1, 1] - box[0, 1])]
        box[:, 1] = near.min(initial=box[0, 1]), near.max(initial=box[1, 1])
        span = np.where(box[1] > box[0], box[1] - box[0], np.where(box[0] != 0, np.abs(box[0]), 1.0) * 5)
        return box + span * np.array([[-0.07, -0.13], [0.07, 0.14 if self.still else 0.32]]), essentials

    def _height(self, across: Vector, model: Model) -> Vector:
        """The line's, with the other features at their means."""
        if self.feature is None:
            return across
        rows = np.tile(self.data.statistics.mean, (len(across), 1))
        rows[:, self.feature] = across
        return model.h(rows)


def rows_in(data: Dataset, spans: Sequence[range]) -> Indices:
    """The dataset's rows among some spans of the table, thinned if there are too many to draw."""
    edges = np.searchsorted(data.used, [(span.start, span.stop) for span in spans[:MOST_POINTS]])
    stride = int((edges[:, 1] - edges[:, 0]).sum()) // MOST_POINTS + 1
    return np.concatenate([np.arange(first, stop, stride) for first, stop in edges.tolist()])


def _spread(count: int, most: int) -> Indices:
    """Rows from all over. Unlike even steps, the golden ratio's cannot fall in with a pattern in the file."""
    if count <= 2 * most:  # not worth hiding any
        return np.arange(count)
    return np.unique((np.arange(most) * 0.6180339887498949 % 1 * count).astype(np.intp))
