"""The current run, kept in step with the document, and the runs shown beside it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from PySide6.QtCore import QObject, Signal

from core.data.progress import Progress
from core.experiment import MAX_PINNED, Experiment
from core.messages import InputError, later, tr
from core.teaching.compare import Kinship, kinship, names
from core.training.engine import advance
from core.training.problem import Problem
from core.training.run import STATUS_NAMES, Run
from gui.state.document import Document
from gui.state.worker import Worker

PREVIEW_STEPS = 300


@dataclass(frozen=True)
class Shown:
    """A run, and how it appears in every view."""

    run: Run
    style: int  # which colour and mark; 0 is the current run's
    name: str
    kinship: Kinship  # with the current run

    def at(self, cursor: int) -> int:
        return min(cursor, self.run.last)

    def outcome(self, cursor: int) -> str:
        run, at = self.run, self.at(cursor)
        if (status := run.status(at)) == "descending" and not at:
            return tr("Ready")
        steady = status == "descending" and not run.problem.is_noisy(run.settings_at(at))
        rising = steady and run.record.costs[at] > run.record.costs[at - 1] * (1 + 1e-9)
        return tr("J is rising") if rising else tr(STATUS_NAMES[status])


class Runs(QObject):
    changed = Signal()
    previewed = Signal()
    refused = Signal(object)

    def __init__(self, document: Document, worker: Worker) -> None:
        super().__init__(document)
        self._document, self._worker = document, worker
        self.current: Run | None = None
        self.trouble: InputError | None = None  # why there is no current run
        self.cursor = 0
        self.shown: list[Shown] = []  # the current run first, if there is one
        self.ghost: Shown | None = None
        self.preview: Run | None = None
        self.on_trial: Experiment | None = None  # an edit to retract if it cannot be used
        self._styles: dict[Run, int] = {}  # of the pinned runs
        self._prepared: Experiment | None = None
        self._previewing = False
        self.waiting: list[Callable[[], object]] = []
        document.edited.connect(self.prepare)
        document.replaced.connect(self._forget_waiting)

    @property
    def pinned(self) -> tuple[Run, ...]:
        return tuple(self._styles)

    @property
    def last(self) -> int:
        return max((shown.run.last for shown in self.shown), default=0)

    @property
    def pending(self) -> bool:
        """Whether the current run has yet to catch up with an edit."""
        return self._prepared is not self._document.experiment

    def show(self, run: Run | None, pinned: Sequence[Run], cursor: int) -> None:
        """Take over runs that belong to the document as it now stands."""
        self._worker.cancel("prepare", "advance", "preview")
        self.current, self.cursor, self.trouble, self.preview = run, cursor, None, None
        self._restyle(pinned)
        self._prepared = self._document.experiment if run else None
        if not run:
            self.prepare()
        self._publish(None)

    def prepare(self) -> None:
        experiment, known = self._document.experiment, self.current.problem if self.current else None
        self._prepared = None
        self._worker.cancel("advance", "preview")
        self._worker.submit(
            "prepare",
            lambda progress: experiment.prepare(known, progress),
            self._follow,
            self._refuse,
            later("Preparing the data"),
        )

    def when_ready(self, act: Callable[[], object]) -> None:
        """Act on the current run, once it has caught up with the latest edit."""
        if self.pending:
            self.waiting.append(act)
        else:
            act()

    def restart(self) -> None:
        """A run whose settings changed on the way is made afresh, with the present ones throughout."""
        old, self.cursor = self.current, 0
        if old and len(old.segments) > 1:
            self._worker.cancel("advance")
            self.current = Run(old.problem, old.settings)
            self._publish(old)

    def pin(self) -> None:
        if len(self._styles) == MAX_PINNED:
            self.refused.emit(InputError("At most {most} runs can be pinned.", most=MAX_PINNED))
        elif self.current:
            self.repin([*self._styles, self.current.cut(self.current.last)])

    def repin(self, pinned: Sequence[Run]) -> None:
        self._restyle(pinned)
        self._publish(self.ghost.run if self.ghost else None)

    def _restyle(self, pinned: Sequence[Run]) -> None:
        """A run that stays pinned keeps its style."""
        free = iter(sorted(set(range(1, MAX_PINNED + 1)) - {self._styles.get(run) for run in pinned}))
        self._styles = {run: self._styles.get(run) or next(free) for run in pinned}

    def set_previewing(self, previewing: bool) -> None:
        self._previewing, self.preview = previewing, None
        self._worker.cancel("preview")
        self._look_ahead()
        self.previewed.emit()

    def _forget_waiting(self) -> None:
        """What was asked of one document is never done to another."""
        self.waiting.clear()

    def _follow(self, problem: Problem) -> None:
        self._prepared, self.on_trial = self._document.experiment, None
        old, settings = self.current, self._prepared.settings
        ghost, self.trouble = self.ghost.run if self.ghost else None, None
        at = min(self.cursor, old.last) if old else 0
        same_start = old and old.problem is problem and old.settings.origin == settings.origin
        if old and same_start and old.settings == problem.resolve(settings):
            pass  # such as typing in the α that was suggested
        elif old and same_start and at and old.status(at) != "diverged":
            self.current, self.cursor = old.cut(at) if at < old.last else old, at
            ghost = old if at < old.last else ghost
            self.current.change(settings)
        else:
            self.current, self.cursor = Run(problem, settings), 0
            ghost = old if old and old.last else ghost
        self._look_ahead()
        self._publish(ghost)

    def _refuse(self, error: InputError) -> None:
        if self.current and self.on_trial is self._document.experiment:
            self._document.retract()
            self.refused.emit(error)
        else:
            self._prepared = self._document.experiment
            self.current, self.trouble, self.cursor, self.preview = None, error, 0, None
            self._publish(None)

    def _look_ahead(self) -> None:
        if not (self._previewing and self.current) or self.pending:
            return
        ahead = self.current.cut(min(self.cursor, self.current.last))
        ahead.change(self.current.settings)
        request = ahead.request(ahead.last + PREVIEW_STEPS, 0.01, insist=True)

        def work(_: Progress) -> Run:
            ahead.extend(advance(request) if request else [])
            return ahead

        self._worker.submit("preview", work, self._show_preview)

    def _show_preview(self, run: Run) -> None:
        self.preview = run
        self.previewed.emit()

    def describe(self) -> None:
        """Name the runs, in the present language."""
        styles = ({self.current: 0} if self.current else {}) | self._styles
        self.shown = [
            Shown(run, style, name, self._kinship(run))
            for (run, style), name in zip(styles.items(), names(list(styles)), strict=True)
        ]

    def _publish(self, ghost: Run | None) -> None:
        self.describe()
        self.cursor = min(self.cursor, self.last)
        self.ghost = Shown(ghost, 0, "", self._kinship(ghost)) if ghost else None
        if self.ghost and not self.ghost.kinship.costs:
            self.ghost = None
        self.changed.emit()
        while self.waiting and not self.pending:
            self.waiting.pop(0)()

    def _kinship(self, run: Run) -> Kinship:
        return kinship(self.current.problem.data, run.problem.data) if self.current else Kinship(False, False)
