"""Squared error as an objective. It is a bowl, so everything about it has a closed form.

With [X y] = QR, the few rows of R have the same J and the same gradient as the N real ones. That is true of
squared error alone, so the condensed rows stay in here.
"""

from collections.abc import Iterator
from functools import cached_property
from itertools import pairwise, repeat

import numpy as np

from core.maths.batches import Batches
from core.maths.cost import Cost, Matrix, SquaredError, Vector
from core.maths.curvature import Curvature
from core.maths.least_squares import Factor
from core.maths.scaling import Design, Statistics

FEW_ROWS = 100
ROUNDING = 1000 * float(np.finfo(float).eps)


class Quadratic:
    def __init__(self, design: Design, factor: Factor, statistics: Statistics, variance: float) -> None:
        self._design, self._variance = design, variance
        r, spread, shift = factor.r, design.scaler.spread, statistics.mean - design.scaler.offset
        x = np.column_stack([r[:, 0], (r[:, 1:-1] + np.outer(r[:, 0], shift)) / spread])
        self._condensed = SquaredError(x, r[:, -1].copy(), factor.size)

        centre = (r[0, -1] - r[0, 1:-1] @ factor.slopes) / r[0, 0]
        optimum = np.append(centre - shift @ factor.slopes, factor.slopes * spread)
        flat = np.linalg.qr(np.vstack([-shift @ factor.flat, factor.flat * spread[:, None]]))[0]
        self.optimum: Vector = optimum - flat @ (flat.T @ optimum)
        self.least_cost = float(self._condensed.costs(self.optimum[None])[0])
        self.curvature = Curvature(x, factor.size, rank=len(optimum) - len(flat.T))

        # A few real rows cost no more than condensed ones, and give the very digits of a hand calculation.
        literal = factor.size <= FEW_ROWS and self.curvature.rank == len(optimum)
        whole = (
            SquaredError(*design.rows(np.arange(factor.size)), factor.size) if literal else self._condensed
        )
        self.whole: Cost = whole
        self.rows_per_pass = len(whole.y)

    @cached_property
    def natural_sizes(self) -> Vector:
        x, y, _ = self._condensed
        lengths = np.linalg.norm(x, axis=0)
        sizes: Vector = (np.linalg.norm(y) or lengths[0]) / np.where(lengths > 0, lengths, lengths[0])
        return sizes

    def batches(self, batches: Batches, first: int, count: int) -> Iterator[Cost]:
        if not batches.noisy:
            return repeat(self.whole, count)
        indices, edges = batches.rows(first, first + count)
        x, y = self._design.rows(indices)
        return (SquaredError(x[a:b], y[a:b], b - a) for a, b in pairwise(edges))

    def steepness(self, batches: Batches) -> float:
        """The bowl's own for all the rows, and for one row that row's squared length."""
        if not batches.noisy:
            return self.curvature.steepest
        size = batches.smallest
        return self.curvature.steepest * (1 - 1 / size) + self._design.longest_row / size

    def excess(self, thetas: Matrix) -> Vector:
        """Found without subtracting J*, which would cancel all its digits."""
        return self.curvature.rise(thetas - self.optimum)

    def goal(self, tolerance: float, first_cost: float) -> float:
        """That share of y's own scatter, but no less than rounding can leave."""
        x, y, size = self._condensed
        terms = np.abs(x) @ np.abs(self.optimum) * ROUNDING
        cost_at_zero = float(y @ y) / (2 * size)
        rounding = float(terms @ terms) / (2 * size) + ROUNDING**2 * (cost_at_zero or first_cost)
        if self._variance:
            # Far from zero, that generous margin would swallow the scatter itself.
            unavoidable = min(rounding / 100**2, 1e-3 * self._variance / 2)
            rounding = min(rounding, max(1e-6 * self._variance / 2, unavoidable))
        return max(tolerance * self._variance / 2, rounding)
