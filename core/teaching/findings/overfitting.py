"""A model that fits its training rows far better than its test rows, and what proves to help."""

from collections.abc import Iterator

import numpy as np

from core.data.progress import Progress
from core.maths.penalty import penalties
from core.messages import Message, later
from core.notation import roughly
from core.teaching.findings.finding import Finding, Fix, degree, penalty
from core.training.run import RunView, Status
from core.training.settings import Split
from core.training.sweep import Swept, sweep

SEVERAL = 3.0  # times the training cost
HELPS = 0.8  # of the test cost, at the most


def is_overfitted(run: RunView) -> bool:
    """Said only of a run that has ended, and never of two costs that are both next to nothing."""
    if run.record.test_costs is None or run.outcome not in (Status.CONVERGED, Status.STOPPED) or not run.last:
        return False
    test = run.record.test_costs[-1]
    return bool(test > SEVERAL * _training_cost(run) and test > 1e-8 * run.problem.data.variance > 0)


def overfitting(run: RunView, progress: Progress) -> Iterator[Finding]:
    if not is_overfitted(run):
        return
    problem, test = run.problem, run.record.series(test=True)[-1]
    remedies = []
    for swept in Swept if problem.data.terms.degree > 1 else [Swept.PENALTY]:
        found = sweep(swept, problem, progress)
        if (
            least := np.nan_to_num(found.test, nan=np.inf).min()
        ) < HELPS * test and found.best != found.value_in(problem):
            remedies.append(
                (least, degree(int(found.best)) if swept is Swept.DEGREE else penalty(found.best))
            )
    fixes = tuple(fix for _, fix in sorted(remedies, key=lambda each: each[0]))
    template = later(
        "The test cost is {ratio} times the training cost: the model has learnt the noise "
        "in its training rows, and predicts new ones badly."
    )
    if not fixes:
        template = later(
            "The test cost is {ratio} times the training cost, yet a simpler model does no better. "
            "The test rows may be too few, or unlike the training rows."
        )
        if run.settings.split is Split.LAST:
            fixes = (Fix(Message("fix", "Split at random"), {"split": Split.RANDOM}),)
    ratio = test / max(_training_cost(run), test / 1e6)
    yield Finding(
        Message("overfitting", template, ratio=roughly(ratio) + ("+" if ratio > 999_999 else "")), fixes
    )


def _training_cost(run: RunView) -> float:
    """J without its penalty."""
    return float(run.record.costs[-1] - penalties(run.record.thetas[-1:], run.problem.objective.strength)[0])
