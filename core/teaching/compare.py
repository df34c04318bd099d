"""Setting runs side by side: ready-made comparisons, names, and what two runs have in common."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from core.experiment import Experiment, Session
from core.maths.stability import round_down
from core.messages import Message, later, listed, tr
from core.notation import number
from core.teaching.diagnose import Finding, Fix
from core.training.dataset import Dataset
from core.training.problem import Problem
from core.training.run import Run
from core.training.settings import BATCHINGS, RULE_NAMES, SCALINGS

COMPARISONS = {
    "rates": later("Three learning rates"),
    "rules": later("Simultaneous against sequential"),
    "scalings": later("Unscaled against A and B"),
    "batches": later("Full batch against mini-batch and stochastic"),
}


def comparison(kind: str, experiment: Experiment, known: Problem | None = None) -> Session:
    """One of the runs becomes the current one, and the others are pinned."""
    problem, settings = experiment.prepare(known), experiment.settings
    plain: dict[str, object] = {"batching": "full", "batch_size": None}
    if kind == "rules" or problem.alpha_limit(settings) is None:
        plain["rule"] = "simultaneous"
    base = settings.changed(plain)
    good, limit = problem.suggested_alpha(base), problem.alpha_limit(base) or math.inf
    variants: list[dict[str, object]]
    if kind == "rates":
        variants = [{"alpha": alpha} for alpha in (good, round_down(good / 10), float(f"{limit * 1.08:.2g}"))]
    elif kind == "rules":
        alpha = settings.alpha if settings.alpha and settings.alpha < limit else good
        variants = [{"rule": rule, "alpha": alpha} for rule in ("simultaneous", "sequential")]
    elif kind == "scalings":  # a scaled run becomes the current one, so that what follows does not crawl
        start = "zeros" if isinstance(settings.start, tuple) else settings.start
        variants = [
            {"scaling": scaling, "alpha": None, "start": start} for scaling in ("mean", "none", "minmax")
        ]
    else:  # one α for all, so that only the batching differs
        alpha = problem.suggested_alpha(replace(base, batching="stochastic"))
        variants = [{"batching": batching, "alpha": alpha} for batching in BATCHINGS]
    experiments = [experiment.with_settings(plain | variant) for variant in variants]
    current, *pinned = (Run(each.prepare(problem), each.settings) for each in experiments)
    return Session(experiments[0], current, tuple(pinned))


def _rules_coincide(problem: Problem) -> bool:
    """With a diagonal H, moving one θⱼ leaves the other partials as they were."""
    hessian = problem.bowl.hessian
    lengths = np.sqrt(hessian.diagonal())
    return bool((np.abs(np.tril(hessian, -1)) <= 1e-9 * np.outer(lengths, lengths)).all())


def coinciding_rules(problem: Problem) -> Finding | None:
    if not _rules_coincide(problem):
        return None
    message = Message(
        "rules_coincide",
        "The two paths coincide here. With centred features that are unrelated to each other, "
        "moving one parameter does not change the others' partial derivatives, "
        "so the order makes no difference.",
    )
    unscaled = Fix(Message("fix", "Compare on the unscaled data"), {"scaling": "none", "alpha": None})
    return Finding(message, None if _rules_coincide(Problem(problem.data, "none")) else unscaled)


class Kinship(NamedTuple):
    costs: bool  # J means the same for both
    paths: bool  # θ converts from one to the other, through original units
    reason: Message | None = None


def kinship(ours: Dataset, theirs: Dataset) -> Kinship:
    if ours is theirs:
        return Kinship(True, True)
    if not np.array_equal(ours.y, theirs.y):
        return Kinship(False, False, Message("other_data", "Not shown: it has other rows or another target."))
    if ours.names != theirs.names:
        return Kinship(True, False, Message("other_features", "Only its J is shown: it has other features."))
    return Kinship(True, True)


def traits(run: Run) -> list[str]:
    """A run's settings in words, the most telling first. Runs are named by those that differ."""
    settings, problem = run.settings, run.problem
    rules = dict.fromkeys(tr(RULE_NAMES[segment.settings.rule]) for segment in run.segments)
    alphas = [number(alpha or 0) for alpha in dict.fromkeys(s.settings.alpha for s in run.segments)]
    batching = tr(BATCHINGS[settings.batching])
    size = problem.batches(settings).size
    start = listed((number(value, 3) for value in run.record.thetas[0]), 3)
    return [
        tr("Unscaled") if problem.scaling == "none" else tr(SCALINGS[problem.scaling]),
        " → ".join(rules),
        f"{batching} ({size})" if settings.batching != "full" and size > 1 else batching,
        ""
        if settings.rule == "newton"
        else "α = " + " → ".join(alphas if len(alphas) < 3 else [alphas[0], alphas[-1]]),
        f"β = {number(settings.beta)}" if settings.rule == "momentum" else "",
        tr("from ({start})", start=start),
        tr("seed {seed}", seed=settings.seed) if settings.shuffle else tr("in file order"),
        f"{listed(problem.data.names, 3)} → {listed([problem.data.target])}",
        tr("N = {rows:,}", rows=problem.data.size),
    ]


def names(runs: Sequence[Run]) -> list[str]:
    """For each run, as few of its traits as tell it from the others."""
    described = [traits(run) for run in runs]
    chosen: list[int] = []
    for k in range(len(described[0]) if described else 0):
        if len({(*(d[i] for i in chosen), d[k]) for d in described}) > len(
            {tuple(d[i] for i in chosen) for d in described}
        ):
            chosen.append(k)
    return [", ".join(filter(None, (d[k] for k in chosen or [3]))) or d[1] for d in described]
