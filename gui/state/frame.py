"""One moment of the window, frozen."""

from dataclasses import dataclass
from functools import cached_property

from core.messages import InputError, tr
from core.teaching.compare import Comparability
from core.teaching.explain import Working
from core.teaching.lessons import Switch
from core.teaching.names import STATUS_NAMES
from core.training.run import RunView, Status
from gui.state.view import ViewOptions


@dataclass(frozen=True)
class Shown:
    """A run, and how it appears in every view."""

    run: RunView
    style: int  # which colour and mark; 0 is the current run's
    name: str
    comparability: Comparability  # with the current run

    def at(self, cursor: int) -> int:
        return min(cursor, self.run.last)

    def outcome(self, cursor: int) -> str:
        run, at = self.run, self.at(cursor)
        if (status := run.status(at)) is Status.DESCENDING:
            if at == 0:
                return tr("Ready")
            if not run.plan_at(at).batches.noisy and run.record.costs[at] > run.record.costs[at - 1] * (
                1 + 1e-9
            ):
                return tr("J is rising")
        return tr(STATUS_NAMES[status])


@dataclass(frozen=True, eq=False)
class Frame:
    """All that a view needs in order to draw itself."""

    trouble: InputError | None
    cursor: int
    shown: tuple[Shown, ...]
    ghost: Shown | None
    preview: RunView | None
    options: ViewOptions

    @property
    def run(self) -> RunView | None:
        """The current one."""
        return self.shown[0].run if self.shown and self.shown[0].style == 0 else None

    @property
    def last(self) -> int:
        return max((shown.run.last for shown in self.shown), default=0)

    @property
    def iteration(self) -> int:
        """The current run's, which may have ended before a pinned one."""
        return min(self.cursor, self.run.last) if self.run else 0

    @property
    def pinned(self) -> tuple[Shown, ...]:
        return self.shown[1:] if self.run else self.shown

    @property
    def secret(self) -> bool:
        """Whether the learner is to work out the next step."""
        return self.options.asked == self.iteration or self.on(Switch.PRACTICE)

    def on(self, switch: Switch) -> bool:
        return switch in self.options.switches

    @cached_property
    def working(self) -> Working | None:
        """The step from the cursor onwards, if there can be one."""
        if not self.run or self.run.status(self.iteration) is Status.DIVERGED:
            return None
        return Working(self.run, self.iteration)
