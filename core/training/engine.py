"""Making iterations. `advance` maps a frozen request to a frozen chunk, so it can run on any thread."""

import math
import time
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise, repeat

import numpy as np

from core.maths.cost import Matrix, Rows, Vector, costs
from core.maths.rules import RULES, State
from core.training.problem import Problem
from core.training.settings import Settings

DIVERGED_GROWTH = 1e10
ROUNDING = 1000 * float(np.finfo(float).eps)
LONGEST_BURST = 512
BURST_WORK = 500_000  # multiplications: a few milliseconds


@dataclass(frozen=True)
class Position:
    """All that the next iteration depends on."""

    iteration: int
    theta: Vector
    state: State


@dataclass(frozen=True)
class Ends:
    """Converged is J − J* ≤ `goal`; diverged is J > `ceiling`. Both are relative, so units do not matter."""

    goal: float
    ceiling: float

    @classmethod
    def of(cls, problem: Problem, settings: Settings, first_cost: float) -> "Ends":
        x, y, size = problem.bowl.rows
        y_size = float(y @ y) / (2 * size)
        terms = np.abs(x) @ np.abs(problem.bowl.optimum) * ROUNDING
        rounding = float(terms @ terms) / (2 * size) + ROUNDING**2 * (y_size or first_cost)
        goal = (
            max(settings.tolerance * problem.data.variance / 2, rounding) if settings.tolerance else -math.inf
        )
        return cls(goal, min(DIVERGED_GROWTH * max(first_cost, y_size), 1e307))


@dataclass(frozen=True)
class Request:
    problem: Problem
    settings: Settings  # with α filled in
    ends: Ends
    position: Position
    until: int
    seconds: float = math.inf


@dataclass(frozen=True)
class Chunk:
    """Consecutive iterations, and where they led."""

    thetas: Matrix
    costs: Vector
    position: Position


def advance(request: Request) -> list[Chunk]:
    """Iterate up to `until`, stopping early when the run ends or the time is spent."""
    deadline = time.perf_counter() + request.seconds
    problem, settings, position = request.problem, request.settings, request.position
    chunks = []
    longest = _burst_length(problem, settings)
    with np.errstate(all="ignore"):
        while position.iteration < request.until:
            count = min(longest, request.until - position.iteration)
            thetas, reached = iterate(problem, settings, position, count)
            j = costs(problem.full_batch, thetas)
            ended = ~(j <= request.ends.ceiling)
            # J − J* is only worth computing exactly where J has come close to J*.
            if (
                np.fmin.reduce(j)
                <= (problem.bowl.least_cost + request.ends.goal) * 1.001 + 2 * request.ends.goal
            ):
                ended |= problem.bowl.excess(thetas) <= request.ends.goal
            if ended[:-1].any():
                thetas, reached = iterate(problem, settings, position, int(ended.argmax()) + 1)
            position = reached
            chunks.append(Chunk(thetas, j[: len(thetas)], position))
            if ended.any() or time.perf_counter() >= deadline:
                break
    return chunks


def iterate(problem: Problem, settings: Settings, position: Position, count: int) -> tuple[Matrix, Position]:
    """Apply the rule `count` times."""
    rule, alpha, beta = RULES[settings.rule], settings.alpha or 0.0, settings.beta
    theta, state = position.theta, position.state
    thetas = np.empty((count, len(theta)))
    for k, rows in enumerate(batch_rows(problem, settings, position.iteration, count)):
        theta, state, _ = rule(rows, theta, state, alpha, beta)
        thetas[k] = theta
    return thetas, Position(position.iteration + count, theta, state)


def batch_rows(problem: Problem, settings: Settings, first: int, count: int) -> Iterator[Rows]:
    if not problem.is_noisy(settings):
        return repeat(problem.full_batch, count)
    indices, edges = problem.batches(settings).rows(first, first + count)
    x, y, _ = problem.rows(indices)
    return (Rows(x[a:b], y[a:b], b - a) for a, b in pairwise(edges))


def _burst_length(problem: Problem, settings: Settings) -> int:
    """How many iterations to make between looks at the clock and at J."""
    n = problem.parameters
    gathered = 20 * problem.batches(settings).size if problem.is_noisy(settings) else 0
    extra = {"sequential": 1000, "newton": 5000 + n * n}.get(settings.rule, 0)
    return max(1, min(LONGEST_BURST, BURST_WORK // (n * (len(problem.full_batch.y) + gathered + extra))))
