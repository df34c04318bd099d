"""The model, its cost and the cost's gradient."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Vector = NDArray[np.float64]
Matrix = NDArray[np.float64]
Indices = NDArray[np.intp]


class Rows(NamedTuple):
    """Training rows: `x` is (rows, n + 1), its first column being x₀, and `y` is (rows,).

    `size` is the N of the formulas. It differs from `len(y)` only for the condensed rows of a `Bowl`.
    """

    x: Matrix
    y: Vector
    size: int


def hypothesis(x: Matrix, theta: Vector) -> Vector:
    """h(x) = θᵀx, for every row at once."""
    return x @ theta


def cost(rows: Rows, theta: Vector) -> float:
    """J(θ) = 1/(2N) · Σᵢ (h(x⁽ⁱ⁾) − y⁽ⁱ⁾)²"""
    errors = hypothesis(rows.x, theta) - rows.y
    return float(errors @ errors) / (2 * rows.size)


def gradient(rows: Rows, theta: Vector) -> Vector:
    """∂J/∂θⱼ = 1/N · Σᵢ (h(x⁽ⁱ⁾) − y⁽ⁱ⁾) · xⱼ⁽ⁱ⁾, for every j at once."""
    errors = hypothesis(rows.x, theta) - rows.y
    return errors @ rows.x / rows.size


def costs(rows: Rows, thetas: Matrix) -> Vector:
    """J for each row of `thetas`.

    einsum adds in one order however many θs there are. BLAS does not, and a replay must give the same bits.
    """
    errors = np.einsum("kj,ij->ki", thetas, rows.x) - rows.y
    squares: Vector = np.einsum("ki,ki->k", errors, errors)
    return squares / (2 * rows.size)
