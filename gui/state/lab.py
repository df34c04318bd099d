"""The state of one window, joined up: an edit flows through the runs and the cursor into one frame."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace

from PySide6.QtCore import QObject, Signal

from core.data.roles import Roles
from core.data.table import Table
from core.experiment import Experiment, Session
from core.messages import InputError, Message
from core.training.run import Run
from gui.state.document import Document, History, Source
from gui.state.notices import Notice, Notices
from gui.state.playback import Playback
from gui.state.preferences import Preferences
from gui.state.runs import Runs
from gui.state.view import Frame, Looks, View
from gui.state.worker import Worker

Contents = tuple[Experiment, tuple[Run, ...]]  # what counts as the user's work: the inputs and the pins


@dataclass(frozen=True)
class Desk:
    """Everything open at one moment, so that it can be put aside and brought back."""

    session: Session
    history: History
    source: Source
    saved: Contents | None
    doubts: tuple[Notice, ...] = ()
    remarks: tuple[Notice, ...] = ()

    @classmethod
    def of(cls, session: Session, source: Source) -> "Desk":
        return cls(session, History(session.experiment), source, (session.experiment, session.pinned))

    @property
    def modified(self) -> bool:
        """A lesson invites trying other settings, so there only the table counts."""
        if self.saved and self.source.lesson:
            return self.session.experiment.table is not self.saved[0].table
        return (self.session.experiment, self.session.pinned) != self.saved


class Lab(QObject):
    drawn = Signal(object)  # a new Frame
    desk_changed = Signal()  # its title, or whether it is saved

    def __init__(self, preferences: Preferences) -> None:
        super().__init__()
        self.preferences = preferences
        self.worker = Worker(self)
        self.document = Document(self)
        self.runs = Runs(self.document, self.worker)
        self.playback = Playback(self.runs, self.worker)
        self.view = View(self)
        self.notices = Notices(self)
        self.saved: Contents | None = (self.document.experiment, ())
        self.aside: Desk | None = None  # the user's own work, while a lesson's page is up
        self.frame = self._frame()
        self.worker.refused.connect(self.notices.refuse)
        self.runs.refused.connect(self.notices.refuse)
        self.runs.changed.connect(self._follow_runs)
        self.document.edited.connect(self._drop_old_notices)
        for signal in (self.document.edited, self.runs.changed):
            signal.connect(self.desk_changed)
        for signal in (self.playback.moved, self.view.changed, self.runs.previewed):
            signal.connect(self.redraw)

    @property
    def loading(self) -> bool:
        return self.worker.busy("open")

    @property
    def desk(self) -> Desk:
        runs, document = self.runs, self.document
        session = Session(
            document.experiment, None if runs.pending else runs.current, runs.pinned, runs.cursor
        )
        doubts, remarks = (tuple(self.notices.under(topic)) for topic in ("doubts", "remarks"))
        return Desk(session, document.history, document.source, self.saved, doubts, remarks)

    def show(self, desk: Desk, looks: Looks | None = None) -> None:
        self.playback.pause()
        kept = self.view.looks
        self.view.looks = looks or Looks(kept.switches - {"side_by_side"}, kept.tab)
        self.saved = desk.saved
        self.document.show(desk.history, desk.source)
        self.notices.clear_passing()
        self.notices.post("comparison")
        self.notices.post("doubts", desk.doubts)
        self.notices.post("remarks", desk.remarks)
        self.runs.show(desk.session.run, desk.session.pinned, desk.session.cursor)

    def bring_back(self) -> None:
        if desk := self.aside:
            self.aside = None
            self.show(desk, Looks())

    def redraw(self) -> None:
        self.frame = self._frame()
        self.drawn.emit(self.frame)

    @contextmanager
    def refusing(self) -> Iterator[None]:
        """Unusable input gets its message, and changes nothing."""
        try:
            yield
        except InputError as error:
            self.notices.refuse(error)

    def set_settings(self, changes: Mapping[str, object], gesture: object = None) -> None:
        with self.refusing():
            experiment = self.document.experiment.with_settings(changes)
            if self.runs.current and not self.runs.pending:
                self.runs.current.problem.start(experiment.settings)
            self.notices.clear_passing()
            self.document.edit(experiment, gesture)

    def set_roles(self, roles: Roles) -> None:
        """Taking a column into use is refused if it spoils a working model."""
        before = self.document.experiment
        experiment = before.with_roles(roles)
        complete = roles.target >= 0 and roles.features
        self.runs.on_trial = experiment if complete and not self.runs.pending else None
        self.document.edit(experiment)

    def edit_table(self, edit: Callable[[Table], Table], gesture: object = None) -> None:
        with self.refusing():
            experiment = self.document.experiment
            self.document.edit(replace(experiment, table=edit(experiment.table)), gesture)

    def enter(self, table: Table, doubt: Message | None) -> None:
        """Take in typed or pasted cells."""
        self.edit_table(lambda _: table)
        if doubt:
            self.notices.tell(Notice(doubt, "warning"))

    def edit_columns(self, edit: Callable[[Table, Roles], tuple[Table, Roles]]) -> None:
        with self.refusing():
            experiment = self.document.experiment
            table, roles = edit(experiment.table, experiment.roles)
            self.document.edit(replace(experiment.with_roles(roles), table=table))

    def _drop_old_notices(self) -> None:
        self.notices.clear_passing()
        self.notices.keep_to(self.document.experiment.table)

    def _follow_runs(self) -> None:
        """Choices that name a feature do not outlive the set of features."""
        old, new = (run.problem.data.names if run else () for run in (self.frame.run, self.runs.current))
        if old != new:
            self.view.looks = replace(self.view.looks, pair=(0, 1), feature=None, new_x=None)
        self.redraw()

    def _frame(self) -> Frame:
        runs = self.runs
        return Frame(
            runs.current,
            runs.trouble,
            runs.cursor,
            tuple(runs.shown),
            runs.ghost,
            runs.preview,
            self.view.looks,
        )
