"""A dataset under one scaling: the bowl that is descended."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from core.maths.batches import Batches, uniform
from core.maths.cost import Indices, Rows, Vector
from core.maths.quadratic import Bowl
from core.maths.scaling import Scaler
from core.maths.stability import alpha_limit, round_down
from core.messages import InputError
from core.training.dataset import Dataset
from core.training.settings import Settings

FEW_ROWS = 100


class Problem:
    def __init__(self, data: Dataset, scaling: str) -> None:
        self.data, self.scaling = data, scaling
        self.scaler = Scaler.of(data.statistics, scaling)
        self.bowl = Bowl.of(data.factor, data.statistics, self.scaler)
        self.parameters = len(data.names) + 1
        # A few real rows cost no more than condensed ones, and give the very digits of a hand calculation.
        literal = data.size <= FEW_ROWS and self.bowl.rank == self.parameters
        self.full_batch = self.rows(np.arange(data.size)) if literal else self.bowl.rows
        self._limits: dict[tuple[str, float], float | None] = {}

    def rows(self, indices: Indices) -> Rows:
        """Real rows, scaled. No scaled copy of the whole data is kept."""
        return Rows(self.scaler.design(self.data.features[indices]), self.data.y[indices], len(indices))

    @cached_property
    def least_squares(self) -> Vector:
        """The optimum in original units."""
        return self.scaler.weights(self.bowl.optimum)

    def predict(self, theta: Vector, features: Vector) -> float:
        with np.errstate(all="ignore"):
            return float(self.scaler.design(features) @ theta)

    def start(self, settings: Settings) -> Vector:
        if settings.start == "zeros":
            return np.zeros(self.parameters)
        if settings.start == "random":
            return uniform(settings.seed, self.parameters) * self.natural_sizes
        if len(settings.start) != self.parameters:
            raise InputError(
                "The start needs {count} numbers (θ₀, then one for each feature), but has {given}.",
                count=self.parameters,
                given=len(settings.start),
            )
        return np.array(settings.start, dtype=float)

    @cached_property
    def natural_sizes(self) -> Vector:
        """For each θⱼ, the size at which its term alone is about as large as y."""
        x, y, _ = self.bowl.rows
        lengths = np.linalg.norm(x, axis=0)
        sizes: Vector = (np.linalg.norm(y) or lengths[0]) / np.where(lengths > 0, lengths, lengths[0])
        return sizes

    def batches(self, settings: Settings) -> Batches:
        count = self.data.size
        usual = {"full": count, "minibatch": min(32, max(2, count // 3)), "stochastic": 1}[settings.batching]
        size = count if settings.batching == "full" else min(settings.batch_size or usual, count)
        return Batches(count, size, settings.batching != "stochastic", settings.shuffle, settings.seed)

    def is_noisy(self, settings: Settings) -> bool:
        """Whether an iteration sees anything but exactly all the rows."""
        batches = self.batches(settings)
        return not batches.dealt or batches.size < batches.count

    def alpha_limit(self, settings: Settings) -> float | None:
        key = settings.rule, settings.beta
        if key not in self._limits:
            self._limits[key] = alpha_limit(self.bowl, *key)
        return self._limits[key]

    def steepness(self, settings: Settings) -> float:
        """The curvature that a batch can meet: the bowl's own, or for one row that row's squared length."""
        steepest = float(self.bowl.curvatures[0])
        if not self.is_noisy(settings):
            return steepest
        batches = self.batches(settings)
        size = (batches.count % batches.size if batches.dealt else 0) or batches.size
        return steepest * (1 - 1 / size) + self._longest_row / size

    @cached_property
    def _longest_row(self) -> float:
        lengths = np.ones(self.data.size)
        for x, offset, spread in zip(
            self.data.features.T, self.scaler.offset, self.scaler.spread, strict=True
        ):
            lengths += ((x - offset) / spread) ** 2
        return float(lengths.max())

    def suggested_alpha(self, settings: Settings) -> float:
        """A round α that never overshoots, and on a round bowl still takes enough steps to watch."""
        if settings.rule == "adam":  # its steps are about α long, in θ's own units
            gaps = np.abs(self.bowl.optimum - self.start(settings))
            # Every θⱼ moves that far, so the one that h is most sensitive to sets a ceiling.
            reach = self.natural_sizes.min() * max(1.0, (gaps / self.natural_sizes).max())
            distance = min(gaps.max() or 1.0, 300 * reach)
            return round_down(distance / (50 if self.is_noisy(settings) else 10))
        alpha = min(1.0, max(0.3, self.bowl.condition / 50)) / self.steepness(settings)
        if self.is_noisy(settings):
            alpha = min(alpha, 0.5 / self.steepness(settings))
        if settings.rule == "momentum":
            alpha *= 1 - settings.beta
        return round_down(alpha)

    def resolve(self, settings: Settings) -> Settings:
        """The settings with α filled in."""
        return settings if settings.alpha else replace(settings, alpha=self.suggested_alpha(settings))
