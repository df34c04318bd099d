"""The update rules. Each is a pure function that makes one iteration."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from core.maths.cost import Rows, Vector, gradient, hypothesis
from core.maths.quadratic import least_squares

BETA_1, BETA_2, EPSILON = 0.9, 0.999, 1e-8


class State(NamedTuple):
    """What momentum and Adam carry from one iteration to the next."""

    velocity: Vector
    squares: Vector
    steps: int

    @classmethod
    def fresh(cls, parameters: int) -> "State":
        return cls(np.zeros(parameters), np.zeros(parameters), 0)


# The new θ, the new state, and the rule's working: the partial derivatives that it used.
Step = tuple[Vector, State, Vector]
Rule = Callable[[Rows, Vector, State, float, float], Step]


def simultaneous(rows: Rows, theta: Vector, state: State, alpha: float, beta: float) -> Step:
    """θⱼ ← θⱼ − α · ∂J/∂θⱼ, with every partial taken at the same θ."""
    partials = gradient(rows, theta)
    return theta - alpha * partials, state, partials


def sequential(rows: Rows, theta: Vector, state: State, alpha: float, beta: float) -> Step:
    """θⱼ ← θⱼ − α · ∂J/∂θⱼ, with each partial taken after the parameters before it have moved."""
    partials = np.empty_like(theta)
    errors = hypothesis(rows.x, theta) - rows.y
    for j, x_j in enumerate(rows.x.T):
        partials[j] = errors @ x_j / rows.size
        errors = errors - alpha * partials[j] * x_j  # the errors at the half-moved point
    return theta - alpha * partials, state, partials


def momentum(rows: Rows, theta: Vector, state: State, alpha: float, beta: float) -> Step:
    """v ← βv + ∇J, then θ ← θ − αv."""
    partials = gradient(rows, theta)
    velocity = beta * state.velocity + partials
    return theta - alpha * velocity, State(velocity, state.squares, state.steps + 1), partials


def adam(rows: Rows, theta: Vector, state: State, alpha: float, beta: float) -> Step:
    """m ← β₁m + (1 − β₁)∇J and v ← β₂v + (1 − β₂)(∇J)², then θ ← θ − α · m̂ / (√v̂ + ε)."""
    partials = gradient(rows, theta)
    state = State(
        BETA_1 * state.velocity + (1 - BETA_1) * partials,
        BETA_2 * state.squares + (1 - BETA_2) * partials**2,
        state.steps + 1,
    )
    mean, squares = unbiased(state)
    return theta - alpha * mean / (np.sqrt(squares) + EPSILON), state, partials


def unbiased(state: State) -> tuple[Vector, Vector]:
    """Adam's m̂ and v̂: its two averages, corrected for having started at zero."""
    return state.velocity / (1 - BETA_1**state.steps), state.squares / (1 - BETA_2**state.steps)


def newton(rows: Rows, theta: Vector, state: State, alpha: float, beta: float) -> Step:
    """θ ← θ − H⁺∇J. With H = XᵀX/N, H⁺∇J is the least-squares solution of X·d = errors."""
    errors = hypothesis(rows.x, theta) - rows.y
    return theta - least_squares(rows.x, errors), state, gradient(rows, theta)


RULES: dict[str, Rule] = {rule.__name__: rule for rule in (simultaneous, sequential, momentum, adam, newton)}
REMEMBERING = ("momentum", "adam")
