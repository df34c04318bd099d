"""Why a run fails or crawls, in a student's words, and what would mend it."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from core.data.roles import Roles
from core.experiment import Experiment
from core.maths.cost import Matrix, Vector
from core.maths.quadratic import Bowl
from core.maths.scaling import Scaler
from core.maths.stability import iterations_needed
from core.messages import Message, later, listed
from core.notation import number
from core.training.dataset import Dataset
from core.training.problem import Problem
from core.training.run import Run
from core.training.settings import Settings

STRETCHED = 1000  # the condition number at which descent needs over ten thousand iterations


@dataclass(frozen=True)
class Fix:
    label: Message
    settings: Mapping[str, object] = field(default_factory=dict)
    dropped: frozenset[int] = frozenset()  # table columns that stop being features

    def apply(self, experiment: Experiment) -> Experiment:
        target, features = experiment.roles.target, experiment.roles.features
        roles = Roles(target, tuple(index for index in features if index not in self.dropped))
        return experiment.with_roles(roles).with_settings(self.settings)


@dataclass(frozen=True)
class Finding:
    message: Message
    fix: Fix | None = None


_FULL_BATCH = Fix(Message("fix", "Use the full batch"), {"batching": "full"})


def diagnose(run: Run) -> list[Finding]:
    """The findings for a run's latest settings, the most pressing first."""
    return [*_too_large(run), *_columns(run.problem.data), *_stretched(run), *_too_small(run), *_noise(run)]


def skipped_rows(data: Dataset) -> list[Message]:
    if not len(data.skipped):
        return []
    template = later("Rows left out for a missing or unreadable value: {count:,} (first: row {row}).")
    return [Message("rows_skipped", template, count=len(data.skipped), row=int(data.skipped[0]) + 1)]


def extrapolation(data: Dataset, features: Vector) -> list[Message]:
    low, high = data.statistics.low, data.statistics.high
    outside = np.flatnonzero((features < low) | (features > high))
    if not len(outside):
        return []
    template = later("This lies outside the data ({ranges}), where the line may no longer hold.")
    ranges = listed((f"{data.names[j]}: {number(low[j])} … {number(high[j])}" for j in outside), 3)
    return [Message("extrapolation", template, ranges=ranges)]


def _use_suggested(problem: Problem, settings: Settings) -> Fix:
    label = Message("fix", "Use α = {alpha}", alpha=number(problem.suggested_alpha(settings)))
    return Fix(label, {"alpha": None})


def _too_large(run: Run) -> Iterator[Finding]:
    problem, settings = run.problem, run.settings
    alpha, limit = settings.alpha or 0.0, problem.alpha_limit(settings)
    if limit and alpha >= limit * (1 - 1e-12):
        template = (
            later(
                "α = {alpha} is above this data's limit of {limit}, "
                "so every step overshoots further and J grows without end."
            )
            if alpha > limit * (1 + 1e-12)
            else later("α = {alpha} is exactly this data's limit, so θ bounces from side to side for ever.")
        )
        digits = next((d for d in range(3, 13) if number(alpha, d) != number(limit, d)), 3)
        message = Message("alpha_too_large", template, alpha=number(alpha, 12), limit=number(limit, digits))
        yield Finding(message, _use_suggested(problem, settings))
    elif run.status(run.last) == "diverged":
        if problem.is_noisy(settings) and (
            settings.rule == "newton" or alpha <= problem.suggested_alpha(settings)
        ):
            template = later("A few rows at a time mislead this rule so badly that J exploded.")
            yield Finding(Message("batch_too_small", template), _FULL_BATCH)
        else:
            template = (
                later(
                    "α = {alpha} is too large for such small batches: "
                    "a single far-out row throws θ off, and J exploded."
                )
                if limit and problem.is_noisy(settings)
                else later("α = {alpha} makes steps far larger than the bowl, and J exploded.")
            )
            yield Finding(
                Message("alpha_too_large", template, alpha=number(alpha)), _use_suggested(problem, settings)
            )


def _needed(run: Run, alpha: float, share: float) -> float:
    """Iterations until J − J* is that share of y's own scatter, or as good as."""
    bowl, settings = run.problem.bowl, run.settings
    theta = run.record.thetas[run.segments[-1].first]
    goal = max(run.ends(replace(settings, tolerance=share)).goal, 1e-300)
    # At small rates sequential updates follow the same path, and momentum does at 1 / (1 − β) times the pace.
    pace = alpha / (1 - settings.beta) if settings.rule == "momentum" else alpha
    return iterations_needed(bowl, theta, min(pace, 1.9 / bowl.curvatures[0]), goal)


def _adam_steps(run: Run) -> float:
    """How many steps of length α the farthest parameter has to go."""
    theta = run.record.thetas[run.segments[-1].first]
    return float(np.abs(run.problem.bowl.optimum - theta).max()) / (run.settings.alpha or 1.0)


def _too_small(run: Run) -> Iterator[Finding]:
    problem, settings = run.problem, run.settings
    alpha, better = settings.alpha or 0.0, problem.suggested_alpha(settings)
    if settings.rule == "newton" or alpha * 10 > better * (1 + 1e-9):
        return
    if settings.rule == "adam":
        if (steps := _adam_steps(run)) > 1000:
            message = Message(
                "alpha_too_small",
                "α = {alpha} is needlessly small: Adam's steps are about α long, "
                "and the optimum is {steps} such steps away.",
                alpha=number(alpha),
                steps=_roughly(steps),
            )
            yield Finding(message, _use_suggested(problem, settings))
        return
    slow, quick = (_needed(run, rate, settings.tolerance or 1e-12) for rate in (alpha, better))
    if slow > 1000:
        message = Message(
            "alpha_too_small",
            "α = {alpha} is needlessly small: it would take about {slow} iterations, "
            "where α = {better} takes about {quick}.",
            alpha=number(alpha),
            slow=_roughly(slow),
            better=number(better),
            quick=_roughly(quick),
        )
        yield Finding(message, _use_suggested(problem, settings))


def _roughly(count: float) -> str:
    return f"{float(f'{count:.2g}'):,.0f}" if count < 1e9 else number(count, 2)


def _stretched(run: Run) -> Iterator[Finding]:
    problem, data = run.problem, run.problem.data
    condition = problem.bowl.condition
    if condition < STRETCHED or run.settings.rule == "newton" or run.status(run.last) == "converged":
        return
    best = problem.bowl
    if problem.scaling != "standard":
        best = Bowl.of(data.factor, data.statistics, Scaler.of(data.statistics, "standard"))
    if best.condition * 10 < condition or best.condition < STRETCHED:
        centre = (data.statistics.mean - problem.scaler.offset) / problem.scaler.spread
        width = np.where(
            data.statistics.deviation > 0, data.statistics.deviation / problem.scaler.spread, 1.0
        )
        oddness = np.max([np.hypot(centre, width), 1 / width, np.abs(centre) / width], axis=0)
        culprits = [j for j in np.argsort(-oddness) if oddness[j] >= min(10, oddness.max())]
        message = Message(
            "ill_conditioned",
            "The bowl is {ratio} times longer than it is wide, because of the scale of {names}. "
            "α must suit its steep side, so descent crawls along it "
            "and the weights stay far from least squares.",
            ratio=_roughly(condition**0.5),
            names=listed(data.names[j] for j in culprits),
        )
        yield Finding(
            message, Fix(Message("fix", "Scale the features"), {"scaling": "standard", "alpha": None})
        )
    else:
        flattest = np.abs(best.axes[1][-1, 1:])
        message = Message(
            "ill_conditioned",
            "The bowl is {ratio} times longer than it is wide, because {names} say nearly the same thing. "
            "Scaling cannot mend that: drop one of them, or use Newton's method.",
            ratio=_roughly(condition**0.5),
            names=listed(data.names[j] for j in np.flatnonzero(flattest > flattest.max() / 3)),
        )
        yield Finding(
            message, Fix(Message("fix", "Use Newton's method"), {"rule": "newton", "batching": "full"})
        )


def _noise(run: Run) -> Iterator[Finding]:
    """Said only once the descent proper is over and the jitter is all that is left."""
    problem, settings = run.problem, run.settings
    exact_fit = problem.bowl.least_cost <= max(run.ends(settings).goal, 1e-20 * problem.data.variance)
    if exact_fit or not problem.is_noisy(settings) or run.status(run.last) in ("converged", "diverged"):
        return
    if settings.rule == "newton":
        template = later("Newton's method jumps to the best fit of each batch alone, so θ never settles.")
        yield Finding(Message("noisy", template), _FULL_BATCH)
        return
    alpha, limit, first = settings.alpha or 0.0, problem.alpha_limit(settings), run.segments[-1].first
    settled = max(100.0, _needed(run, alpha, 1e-5)) if limit else max(1000.0, 5 * _adam_steps(run))
    if run.last - first >= settled and alpha < (limit or np.inf):
        template = later(
            "J will not settle: each batch pulls θ towards its own rows, "
            "so θ keeps jittering round the optimum. A smaller α or a larger batch calms it."
        )
        yield Finding(Message("noisy", template), _FULL_BATCH)


def _columns(data: Dataset) -> Iterator[Finding]:
    parameters = len(data.names) + 1
    if data.size < parameters:
        template = later(
            "There are fewer rows ({rows}) than parameters ({parameters}), "
            "so endlessly many θ fit equally well and the weights mean little. "
            "Add rows, or use fewer features."
        )
        yield Finding(Message("too_few_rows", template, rows=data.size, parameters=parameters))
        return
    constant = data.statistics.deviation == 0
    if constant.any():
        template = later("The value of {names} never changes, so its weight cannot be told apart from θ₀.")
        columns = np.flatnonzero(constant).tolist()
        yield Finding(
            Message("constant_column", template, names=listed(data.names[j] for j in columns)),
            _drop(data, columns),
        )
    tied = data.factor.flat * data.statistics.deviation[:, None]
    if spare := _redundant(tied):
        template = later(
            "These columns repeat each other, one being a combination of the rest: {names}. "
            "Many θ then fit equally well, so their weights cannot be read one by one."
        )
        involved = np.flatnonzero(np.abs(tied).max(axis=1) > 1e-6 * np.abs(tied).max())
        yield Finding(
            Message("collinear_columns", template, names=listed(data.names[j] for j in involved)),
            _drop(data, spare),
        )


def _redundant(tied: Matrix) -> list[int]:
    """One feature for each tie, the last where there is a choice, found by elimination."""
    tied, spare = tied.copy(), []
    noise = 1e-6 * np.abs(tied).max(initial=0)
    for j in reversed(range(len(tied)) if noise else ()):
        k = int(np.abs(tied[j]).argmax())
        if abs(tied[j, k]) > noise:
            spare.append(j)
            tied -= np.outer(tied[:, k], tied[j] / tied[j, k])
    return spare[::-1]


def _drop(data: Dataset, features: list[int]) -> Fix | None:
    columns = frozenset(data.sources[j] for j in features)
    if columns == set(data.sources):
        return None
    names = listed((data.table.columns[index].name for index in sorted(columns)), 2)
    return Fix(Message("fix", "Stop using {names}", names=names), dropped=columns)
