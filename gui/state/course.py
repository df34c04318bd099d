"""The lesson that is open, and how far the learner has come in each."""

import hashlib
from collections.abc import Callable
from functools import partial
from itertools import pairwise
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from core.data.progress import Progress
from core.messages import later
from core.teaching.answers import Verdict
from core.teaching.lessons import Lesson, Page, built_in, read_lesson
from core.teaching.staging import FORMULA, Stage, rehearse, stage
from core.teaching.typeset import typeset
from gui.state.document import Source
from gui.state.lab import Lab, Workspace
from gui.state.view import ViewOptions
from gui.state.worker import Lane


class Course(QObject):
    changed = Signal()
    leave_wanted = Signal(object)  # a function that leaves the page, to be called once its edits are safe

    def __init__(self, lab: Lab) -> None:
        super().__init__(lab)
        self._lab = lab
        self.lesson: Lesson | None = None
        self.stage: Stage | None = None
        lab.document.replaced.connect(self._follow_document)

    def open(self, path: Path) -> None:
        remembered = self._lab.preferences.get(_key(path, "page"))
        bookmark = max(1, int(remembered)) if remembered.isdecimal() else 1

        def work(progress: Progress) -> tuple[Lesson, Stage]:
            lesson = read_lesson(path)
            if path not in built_in():
                rehearse(lesson, progress)
            return lesson, _staged(lesson.pages[min(bookmark, len(lesson.pages)) - 1], progress)

        self.leave_wanted.emit(partial(self._submit, work))

    def turn_to(self, number: int) -> None:
        if lesson := self.lesson:
            page = lesson.pages[number - 1]
            self.leave_wanted.emit(partial(self._submit, lambda progress: (lesson, _staged(page, progress))))

    def finish(self) -> None:
        """Mark the lesson as done, and go on to the next if there is one."""
        if lesson := self.lesson:
            self._lab.preferences.set(_key(lesson.path, "done"), "true")
            self._lab.preferences.set(_key(lesson.path, "page"), "1")
            if following := self.following:
                self.open(following)
            else:
                self.close()

    def close(self) -> None:
        self.leave_wanted.emit(self._close)

    @property
    def following(self) -> Path | None:
        return dict(pairwise(built_in())).get(self.lesson.path) if self.lesson else None

    def is_done(self, path: Path) -> bool:
        return self._lab.preferences.get(_key(path, "done")) == "true"

    def answer(self, staged: Stage, text: str) -> Verdict:
        verdict = staged.check(text)
        if verdict.right:
            self.reveal()
        return verdict

    def reveal(self) -> None:
        self._lab.view.set(asked=None)

    def _submit(self, work: Callable[[Progress], tuple[Lesson, Stage]]) -> None:
        self._lab.playback.pause()
        self._lab.worker.submit(Lane.OPEN, work, self._show, label=later("Setting up the lesson"))

    def _show(self, staged: tuple[Lesson, Stage]) -> None:
        lab, (self.lesson, self.stage) = self._lab, staged
        page, session = self.stage.page, self.stage.session
        if session:
            asked = session.cursor if page.question and page.question.step else None
            workspace = Workspace.of(session, Source(self.lesson.title, lesson=True))
            lab.open_page(workspace, ViewOptions(page.switches, page.tab, asked=asked))
        else:
            lab.restore_own_work()
            lab.view.set(switches=page.switches, tab=page.tab, asked=None)
        lab.preferences.set(_key(self.lesson.path, "page"), str(page.number))
        self.changed.emit()

    def _follow_document(self) -> None:
        """A page about the lesson's own data makes no sense beside other data."""
        if self.stage and self.stage.session and not self._lab.own_work:
            self.lesson = self.stage = None
            self.changed.emit()

    def _close(self) -> None:
        self._lab.worker.cancel(Lane.OPEN)
        self.lesson = self.stage = None
        self._lab.restore_own_work()
        self.reveal()
        self.changed.emit()


def _staged(page: Page, progress: Progress) -> Stage:
    """With its formulas typeset ahead, off the window's thread."""
    staged = stage(page, progress)
    for text in filter(None, (staged.text, staged.ask, staged.hint, staged.working)):
        for latex in FORMULA.findall("".join(text.versions.values())):
            typeset(latex)
    return staged


def _key(path: Path, name: str) -> str:
    """A built-in lesson goes by its name, since the app may move; a teacher's by where it lies."""
    where = path.stem if path in built_in() else hashlib.sha256(bytes(path.absolute())).hexdigest()[:16]
    return f"lessons/{where}/{name}"
