"""All the findings about a run, the most pressing first."""

from core.data.progress import Progress, silent
from core.teaching.findings.data import column_findings
from core.teaching.findings.finding import Finding
from core.teaching.findings.settings import noise, stretched, too_large, too_small
from core.teaching.findings.shortfall import shortfall
from core.training.run import RunView, Status


def evident_findings(run: RunView) -> list[Finding]:
    """Those that take no time to find."""
    return [
        *too_large(run),
        *column_findings(run.problem.data),
        *stretched(run),
        *too_small(run),
        *noise(run),
    ]


def stopped_short(run: RunView) -> bool:
    return run.outcome is Status.STOPPED and not run.has_arrived(run.last)


def diagnose(run: RunView, progress: Progress = silent) -> list[Finding]:
    """For a run that stopped short, this tries other settings, which can take a second."""
    if not stopped_short(run) or any(too_large(run)):
        return evident_findings(run)
    causes = shortfall(run, [*stretched(run), *too_small(run), *noise(run)], progress)
    return [*column_findings(run.problem.data), *causes]
