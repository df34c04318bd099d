"""All the findings about a run, the most pressing first."""

from core.data.progress import Progress, silent
from core.teaching.findings.data import column_findings, target_findings
from core.teaching.findings.finding import Finding
from core.teaching.findings.overfitting import is_overfitted, overfitting
from core.teaching.findings.settings import noise, stretched, too_large, too_small
from core.teaching.findings.shortfall import shortfall
from core.training.run import RunView, Status


def evident_findings(run: RunView) -> list[Finding]:
    """Those that take no time to find."""
    return [
        *too_large(run),
        *target_findings(run.problem),
        *column_findings(run.problem),
        *stretched(run),
        *too_small(run),
        *noise(run),
    ]


def stopped_short(run: RunView) -> bool:
    return (
        run.outcome is Status.STOPPED and run.problem.objective.has_optimum and not run.has_arrived(run.last)
    )


def needs_trials(run: RunView) -> bool:
    """Whether `diagnose` has more to say than `evident_findings`."""
    return stopped_short(run) or is_overfitted(run)


def diagnose(run: RunView, progress: Progress = silent) -> list[Finding]:
    """This may try other settings, which can take a second."""
    if any(too_large(run)):
        return evident_findings(run)
    if not stopped_short(run):
        return [*overfitting(run, progress), *evident_findings(run)]
    causes = shortfall(run, [*stretched(run), *too_small(run), *noise(run)], progress)
    return [
        *overfitting(run, progress),
        *target_findings(run.problem),
        *column_findings(run.problem),
        *causes,
    ]
