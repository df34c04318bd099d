"""A run's settings in words, and the names that tell runs apart."""

from collections.abc import Sequence
from typing import NamedTuple

from core.maths.batches import Batching
from core.maths.rules import RuleName
from core.messages import listed, tr
from core.notation import number
from core.teaching.names import BATCHING_NAMES, RULE_NAMES, SCALING_NAMES
from core.training.run import RunView


class Traits(NamedTuple):
    """The most telling first. One that does not apply is empty."""

    scaling: str
    rule: str
    batching: str
    alpha: str
    beta: str
    decay: str
    start: str
    order: str
    columns: str
    rows: str

    @property
    def method(self) -> list[str]:
        """Those that say how it descends."""
        return [
            text
            for text in (self.scaling, self.rule, self.batching, self.alpha, self.beta, self.decay)
            if text
        ]


def traits(run: RunView) -> Traits:
    settings, plan, problem = run.settings, run.plan, run.problem
    rules = dict.fromkeys(tr(RULE_NAMES[segment.settings.rule]) for segment in run.segments)
    alphas = [number(alpha) for alpha in dict.fromkeys(each.alpha for _, each, _ in run.stretches())]
    if len(alphas) > 2:
        alphas = [alphas[0], alphas[-1]]
    batching = tr(BATCHING_NAMES[settings.batching])
    if settings.batching is not Batching.FULL and plan.batches.size > 1:
        batching += f" ({plan.batches.size})"
    return Traits(
        scaling=tr(SCALING_NAMES[problem.scaling]),
        rule=" → ".join(rules),
        batching=batching,
        alpha="α = " + " → ".join(alphas) if plan.rule.uses_alpha else "",
        beta=f"β = {number(settings.beta)}" if plan.rule.uses_beta else "",
        decay=tr("decay {decay}", decay=number(plan.decay)) if plan.decay and plan.rule.uses_alpha else "",
        start=tr(
            "from ({start})", start=listed((number(value, 3) for value in run.record.thetas[0]), 3, ", ")
        ),
        order=tr("seed {seed}", seed=settings.seed) if settings.shuffle else tr("in file order"),
        columns=f"{listed(problem.data.names, 3)} → {listed([problem.data.target])}",
        rows=tr("N = {rows:,}", rows=problem.data.size),
    )


def run_names(runs: Sequence[RunView]) -> list[str]:
    """For each run, as few of its traits as tell it from the others."""
    described = [traits(run) for run in runs]
    if any(run.plan.rule.in_turn for run in runs):  # both are called gradient descent in some courses
        plain = tr(RULE_NAMES[RuleName.SIMULTANEOUS])
        described = [each._replace(rule=each.rule.replace(plain, tr("Simultaneous"))) for each in described]

    def named(fields: Sequence[str]) -> list[str]:
        return [", ".join(filter(None, (getattr(each, field) for field in fields))) for each in described]

    telling: list[str] = []
    for field in Traits._fields:
        if len(set(named([*telling, field]))) > len(set(named(telling))):
            telling.append(field)
    names = named(telling or ["alpha"])
    return [name or each.alpha or each.rule for name, each in zip(names, described, strict=True)]
