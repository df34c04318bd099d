"""Least squares by factorisation, which finds the optimum without descending."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from core.maths.cost import Matrix, Vector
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
    # But one that spans more than a few steps of a float does vary, however far from zero it lies.
    sizes = np.hypot(statistics.mean, statistics.deviation)
    varies = statistics.high - statistics.low >= 8 * np.spacing(sizes)
    sizes = _or_one(np.where(varies, np.minimum(sizes, 1e12 * statistics.deviation), sizes) * np.sqrt(count))
    core, side = r[1:-1, 1:-1], r[1:-1, -1]
    u, singular, vt = np.linalg.svd(core / sizes)
    real = singular > CUT_OFF
    if real.all():
        return Factor(r, count, np.linalg.solve(core, side), np.empty((n, 0)))
    slopes = vt[real].T @ (u[:, real].T @ side / singular[real]) / sizes
    r[1:-1, 1:-1] = u[:, real] @ (u[:, real].T @ core)
    flat = np.where(np.abs(vt[~real]) > 1e-12, vt[~real], 0.0)
    return Factor(r, count, slopes, (flat / sizes).T)


def least_squares(x: Matrix, y: Vector) -> Vector:
    """The shortest θ that minimises ‖xθ − y‖.

    Columns go to unit length first: plain `lstsq` silently drops the intercept beside large values.
    """
    lengths = column_lengths(x)
    u, singular, vt = np.linalg.svd(x / lengths, full_matrices=False)
    real = singular > CUT_OFF * singular[0]
    theta: Vector = vt[real].T @ (u[:, real].T @ y / singular[real]) / lengths
    if real.sum() < len(theta):
        span = np.linalg.qr((vt[real] * lengths).T)[0]
        theta = span @ (span.T @ theta)
    return theta


def column_lengths(x: Matrix) -> Vector:
    """With 1 for a column of zeros, so that they can be divided by."""
    return _or_one(np.linalg.norm(x, axis=0))


def _or_one(lengths: Vector) -> Vector:
    return np.where(lengths > 0, lengths, 1.0)
