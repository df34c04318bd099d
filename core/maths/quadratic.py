"""J as a bowl: least squares, curvature and contours, all from one QR factorisation.

With [X y] = QR, the few rows of R have the same J and the same gradient as the N real ones. Nothing here
expands J through XᵀX, which squares the condition number and can even make J negative.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from core.maths.cost import Matrix, Rows, Vector, cost, costs
from core.maths.scaling import Scaler, Statistics

# A direction along which the columns vary by less than this, against their own size, is rounding noise.
# It lies just above the 15 digits that spreadsheets save.
CUT_OFF = 3e-14


@dataclass(frozen=True)
class Factor:
    """The data condensed, whatever its scaling: R of [1, x − μ, y], and what least squares makes of it."""

    r: Matrix
    size: int
    slopes: Vector
    flat: Matrix  # (n, k): the combinations of features that never vary, in original units


def factorise(features: Matrix, y: Vector, statistics: Statistics, pause: Callable[[], None]) -> Factor:
    """Factorise block by block, calling `pause` between blocks, so that no copy of the data is made."""
    count, n = features.shape
    centred = Scaler(statistics.mean, np.ones(n))
    block = 4096 if n < 150 else 1024  # rows; a wide block would keep other threads waiting
    r = np.zeros((n + 2, n + 2))
    for first in range(0, count, block):
        pause()
        rows = slice(first, first + block)
        top = np.linalg.qr(np.column_stack([centred.design(features[rows]), y[rows]]), mode="r")
        if first:
            top = np.linalg.qr(np.vstack([r, top]), mode="r")
        r[: len(top)] = top

    # A column's rounding errors go with its size before centring, so rank is judged against that.
    sizes = _or_one(np.hypot(statistics.mean, statistics.deviation) * np.sqrt(count))
    core, side = r[1:-1, 1:-1], r[1:-1, -1]
    u, singular, vt = np.linalg.svd(core / sizes)
    real = singular > CUT_OFF
    if real.all():
        return Factor(r, count, np.linalg.solve(core, side), np.empty((n, 0)))
    slopes = vt[real].T @ (u[:, real].T @ side / singular[real]) / sizes
    r[1:-1, 1:-1] = u[:, real] @ (u[:, real].T @ core)
    flat = np.where(np.abs(vt[~real]) > 1e-12, vt[~real], 0.0)
    return Factor(r, count, slopes, (flat / sizes).T)


@dataclass(frozen=True)
class Bowl:
    """J over the θ that is descended."""

    rows: Rows  # n + 2 condensed rows
    optimum: Vector  # of several, the one nearest to zero, which is where descent from zeros ends
    flat: Matrix  # (n + 1, k), orthonormal: the directions along which J does not change

    @classmethod
    def of(cls, factor: Factor, statistics: Statistics, scaler: Scaler) -> "Bowl":
        r, shift = factor.r, statistics.mean - scaler.offset
        x = np.column_stack([r[:, 0], (r[:, 1:-1] + np.outer(r[:, 0], shift)) / scaler.spread])
        centre = (r[0, -1] - r[0, 1:-1] @ factor.slopes) / r[0, 0]
        optimum = np.append(centre - shift @ factor.slopes, factor.slopes * scaler.spread)
        flat = np.linalg.qr(np.vstack([-shift @ factor.flat, factor.flat * scaler.spread[:, None]]))[0]
        return cls(Rows(x, r[:, -1].copy(), factor.size), optimum - flat @ (flat.T @ optimum), flat)

    @property
    def rank(self) -> int:
        return len(self.optimum) - len(self.flat.T)

    @cached_property
    def least_cost(self) -> float:
        return cost(self.rows, self.optimum)

    @cached_property
    def hessian(self) -> Matrix:
        """H = XᵀX / N"""
        return self.rows.x.T @ self.rows.x / self.rows.size

    @cached_property
    def axes(self) -> tuple[Vector, Matrix]:
        """H's eigenvalues, steepest first, and their directions as rows; the flat directions aside."""
        _, singular, directions = np.linalg.svd(self.rows.x, full_matrices=False)
        curvatures = singular[: self.rank] ** 2 / self.rows.size
        return np.maximum(curvatures, curvatures[0] * 1e-60), directions[: self.rank]

    @property
    def curvatures(self) -> Vector:
        return self.axes[0]

    @property
    def condition(self) -> float:
        return float(self.curvatures[0] / self.curvatures[-1])

    def excess(self, thetas: Matrix) -> Vector:
        """J − J* = ‖R(θ − θ*)‖² / 2N for each row of `thetas`, free of the subtraction's cancellation."""
        return costs(self.rows._replace(y=np.zeros_like(self.rows.y)), thetas - self.optimum)

    def profile(self, pair: tuple[int, int]) -> Matrix:
        """P such that J, minimised over all but the two parameters, is J* + ‖P · (θ − θ*)[pair]‖²."""
        x = self.rows.x
        chosen, others = x[:, pair], np.delete(x, pair, axis=1)
        lengths = _or_one(np.linalg.norm(chosen, axis=0))
        if others.size:
            u, singular, _ = np.linalg.svd(others / _or_one(np.linalg.norm(others, axis=0)), False)
            span = u[:, singular > CUT_OFF]
            chosen = chosen - span @ (span.T @ chosen)
        _, singular, vt = np.linalg.svd(chosen / lengths, full_matrices=False)
        real = np.where(singular > CUT_OFF, singular, 0.0)
        profile: Matrix = real[:, None] * vt * lengths / np.sqrt(2 * self.rows.size)
        return profile


def least_squares(x: Matrix, y: Vector) -> Vector:
    """The shortest θ that minimises ‖xθ − y‖.

    Columns go to unit length first: plain `lstsq` silently drops the intercept beside large values.
    """
    lengths = _or_one(np.linalg.norm(x, axis=0))
    u, singular, vt = np.linalg.svd(x / lengths, full_matrices=False)
    real = singular > CUT_OFF * singular[0]
    theta: Vector = vt[real].T @ (u[:, real].T @ y / singular[real]) / lengths
    if real.sum() < len(theta):
        span = np.linalg.qr((vt[real] * lengths).T)[0]
        theta = span @ (span.T @ theta)
    return theta


def _or_one(lengths: Vector) -> Vector:
    return np.where(lengths > 0, lengths, 1.0)
