"""What is descended. The engine and the rules know a cost only through this."""

from collections.abc import Iterator
from typing import Protocol

from core.maths.batches import Batches
from core.maths.cost import Cost, Matrix, Vector
from core.maths.curvature import Curvature


class Objective(Protocol):
    """J over all the training rows, and what is known about it."""

    @property
    def whole(self) -> Cost:
        """J on the full batch."""

    @property
    def rows_per_pass(self) -> int:
        """How many rows `whole` really reads."""

    @property
    def optimum(self) -> Vector:
        """θ*. Of several, the one nearest to zero, which is where descent from zeros ends."""

    @property
    def least_cost(self) -> float:
        """J*"""

    @property
    def curvature(self) -> Curvature: ...

    @property
    def natural_sizes(self) -> Vector:
        """For each θⱼ, the size at which its term alone matters to h."""

    def batches(self, batches: Batches, first: int, count: int) -> Iterator[Cost]:
        """J as each of `count` iterations from `first` sees it."""

    def steepness(self, batches: Batches) -> float:
        """The curvature that one of these batches can meet."""

    def excess(self, thetas: Matrix) -> Vector:
        """J − J* for each row of `thetas`."""

    def goal(self, tolerance: float, first_cost: float) -> float:
        """The J − J* that counts as having arrived."""
