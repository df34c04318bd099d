"""A dataset under one scaling: its objective, and what the settings come to on it."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from core.maths.batches import Batches, Batching, uniform
from core.maths.cost import Matrix, Vector, hypothesis
from core.maths.objective import Objective
from core.maths.quadratic import Quadratic
from core.maths.rules import Adaptive, Rule, make_rule
from core.maths.scaling import Design, Scaler, Scaling
from core.maths.stability import round_down
from core.messages import InputError
from core.training.dataset import Dataset
from core.training.engine import Ends, Plan, Position, Request, advance, burst_length
from core.training.settings import Settings, Start

PROBE_BURSTS = 8


class Problem:
    def __init__(self, data: Dataset, scaling: Scaling) -> None:
        self.data, self.scaling = data, scaling
        self.parameters = len(data.names) + 1
        self.scaler = Scaler.of(data.statistics, scaling)
        self.design = Design(data.features, data.y, self.scaler)
        self.objective: Objective = Quadratic(self.design, data.factor, data.statistics, data.variance)
        self._limits: dict[Rule, float | None] = {}
        self._suggestions: dict[Settings, float] = {}

    @cached_property
    def least_squares(self) -> Vector:
        """The optimum in original units."""
        return self.scaler.weights(self.objective.optimum)

    def predict(self, theta: Vector, features: Matrix) -> Vector:
        """h for rows in original units. Every prediction, plotted or printed, comes from here."""
        with np.errstate(all="ignore"):
            return hypothesis(self.scaler.design(features), theta)

    def start(self, settings: Settings) -> Vector:
        if settings.start is Start.ZEROS:
            return np.zeros(self.parameters)
        if settings.start is Start.RANDOM:
            return uniform(settings.seed, self.parameters) * self.objective.natural_sizes
        if len(settings.start) != self.parameters:
            raise InputError(
                "The start needs {count} numbers (θ₀, then one for each feature), but has {given}.",
                count=self.parameters,
                given=len(settings.start),
            )
        return np.array(settings.start, dtype=float)

    def plan(self, settings: Settings) -> Plan:
        alpha = self.suggested_alpha(settings) if settings.alpha is None else settings.alpha
        rule, count = make_rule(settings.rule, settings.beta), self.data.size
        match settings.batching:
            case Batching.FULL:
                size = count
            case Batching.MINIBATCH:
                size = settings.batch_size or min(32, max(2, count // 3))
            case Batching.STOCHASTIC:
                size = settings.batch_size or 1
        in_epochs = settings.batching is not Batching.STOCHASTIC
        batches = Batches(count, min(size, count), in_epochs, settings.shuffle, settings.seed)
        return Plan(rule, alpha, settings.decay, batches)

    def resolve(self, settings: Settings) -> Settings:
        """The settings with α filled in, as a run stores them."""
        return replace(settings, alpha=self.plan(settings).alpha)

    def alpha_limit(self, settings: Settings) -> float | None:
        rule = make_rule(settings.rule, settings.beta)
        if rule not in self._limits:
            self._limits[rule] = rule.limit(self.objective)
        return self._limits[rule]

    def suggested_alpha(self, settings: Settings) -> float:
        """A round α that suits the data, the rule and the batching, and does not diverge."""
        key = replace(settings, alpha=1.0, decay=0.0, iterations=0, tolerance=0.0)
        if key not in self._suggestions:
            plan, start, f = self.plan(key), self.start(key), self.objective
            alpha = round_down(plan.rule.suggest(f, start, plan.batches))
            if isinstance(plan.rule, Adaptive) and self._explodes(replace(plan, alpha=alpha), start):
                alpha = round_down(float(f.natural_sizes.min()) / 10)
            self._suggestions[key] = alpha
        return self._suggestions[key]

    def _explodes(self, plan: Plan, start: Vector) -> bool:
        """An adaptive rule has no limit, but a few steps of length α can lead far up a thin bowl's side."""
        f, ends = self.objective, Ends.of(self.objective, 0, start)
        furthest = 30 * plan.alpha
        if furthest * furthest * self.parameters * f.curvature.steepest < ends.ceiling:
            return False
        position = Position(0, start, plan.rule.start(self.parameters))
        return advance(Request(f, plan, ends, position, PROBE_BURSTS * burst_length(f, plan)))[-1].ended
