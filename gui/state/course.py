"""The lesson that is open, and how far the learner has come in each."""

import hashlib
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from enum import IntEnum
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, Signal

from core.data.progress import Progress
from core.messages import InputError, later
from core.teaching.answers import Verdict
from core.teaching.homework import Homework
from core.teaching.lessons import Lesson, Page, built_in, read_lesson
from core.teaching.markup import FORMULA, prepared
from core.teaching.staging import Stage, rehearse, stage
from core.teaching.typeset import typeset
from gui.state.document import Source
from gui.state.lab import Lab, Workspace
from gui.state.view import ViewOptions
from gui.state.worker import Lane

MOST_TYPED = 10_000  # characters


class Help(IntEnum):
    NONE = 0
    HINT = 1
    WORKING = 2


@dataclass(frozen=True)
class Attempt:
    """Where the learner stands with a question."""

    answer: str = ""
    verdict: Verdict | None = None
    help: Help = Help.NONE


class Course(QObject):
    changed = Signal()
    answered = Signal()
    leave_wanted = Signal(object)  # a function that leaves the page, to be called once its edits are safe

    def __init__(self, lab: Lab) -> None:
        super().__init__(lab)
        self._lab = lab
        self.lesson: Lesson | None = None
        self.stage: Stage | None = None
        self._helped: dict[str, Help] = {}
        self._heading_for = 1  # the page being set up, so that quick presses add up
        lab.document.replaced.connect(self._follow_document)

    def open(self, path: Path) -> None:
        remembered = self._lab.preferences.get(_key(path, "page"))
        bookmark = max(1, int(remembered)) if re.fullmatch("[0-9]{1,3}", remembered) else 1

        def work(progress: Progress) -> tuple[Lesson, Stage]:
            lesson = read_lesson(path)
            if path not in built_in():
                rehearse(lesson, progress)
            return lesson, _staged(lesson.pages[min(bookmark, len(lesson.pages)) - 1], progress)

        self.leave_wanted.emit(partial(self._submit, work))

    def turn(self, by: int) -> None:
        """Past the last page comes the next lesson."""
        if self.lesson and self.stage:
            number = by + (self._heading_for if self._lab.loading else self.stage.page.number)
            if number > len(self.lesson.pages):
                self._finish()
            elif number >= 1:
                self.turn_to(number)

    def turn_to(self, number: int) -> None:
        if lesson := self.lesson:
            page, self._heading_for = lesson.pages[number - 1], number
            self.leave_wanted.emit(partial(self._submit, lambda progress: (lesson, _staged(page, progress))))

    def _finish(self) -> None:
        if lesson := self.lesson:
            self._note_if_done(lesson)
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

    @property
    def started(self) -> bool:
        return any(self._lab.preferences.get(_key(path, "page")) for path in built_in())

    @property
    def attempt(self) -> Attempt:
        """At the open page's question."""
        answer = self._lab.preferences.get(self._page_key("answer"))
        is_judged = self.stage and self.stage.page.question and not self.stage.page.question.free
        verdict = self.stage.check(answer) if self.stage and is_judged and answer else None
        earned = Help.NONE
        if verdict and verdict.message.code != "unreadable":
            earned = Help.WORKING if verdict.right else Help.HINT
        return Attempt(answer, verdict, max(earned, self._helped.get(self._page_key("help"), Help.NONE)))

    def answer(self, text: str) -> None:
        if self.lesson and self.stage:
            self._lab.preferences.set(self._page_key("answer"), text[:MOST_TYPED] or " ")
            if self.stage.check(text).right:
                self._lab.preferences.set(self._page_key("solved"), "true")
                self._note_if_done(self.lesson)
            self._follow_attempt()

    def write(self, text: str) -> bool:
        """Whether it was kept. Free text is kept as it is typed, and any at all counts as an answer."""
        if len(text) > MOST_TYPED:
            template = later("An answer can have at most {most:,} characters.")
            self._lab.notices.refuse(InputError(template, most=MOST_TYPED))
            return False
        if self.lesson:
            self._lab.preferences.set(self._page_key("answer"), text)
            self._lab.preferences.set(self._page_key("solved"), "true" if text.strip() else "")
            self._note_if_done(self.lesson)
        return True

    @property
    def homework(self) -> Homework | None:
        if not (lesson := self.lesson):
            return None
        get = self._lab.preferences.get
        return Homework(
            lesson, {page.number: get(_key(lesson.path, f"answer{page.number}")) for page in lesson.pages}
        )

    def ask_for(self, wanted: Help) -> None:
        self._helped[self._page_key("help")] = wanted
        self._follow_attempt()

    def _page_key(self, name: str) -> str:
        return _key(self.lesson.path, f"{name}{self.stage.page.number}") if self.lesson and self.stage else ""

    def _note_if_done(self, lesson: Lesson) -> None:
        preferences = self._lab.preferences
        asked = [page.number for page in lesson.pages if page.question]
        if all(preferences.get(_key(lesson.path, f"solved{number}")) for number in asked):
            preferences.set(_key(lesson.path, "done"), "true")

    def _follow_attempt(self) -> None:
        self._lab.view.set(**self._secrets())
        self.answered.emit()

    def _secrets(self) -> dict[str, Any]:
        """What the window must keep back while the page's question is open."""
        if not (self.stage and (question := self.stage.page.question) and (session := self.stage.session)):
            return {"asked": None, "quiet": False}
        attempt = self.attempt
        revealed = attempt.help is Help.WORKING
        asked = session.cursor if question.step and not revealed else None
        return {"asked": asked, "quiet": not (attempt.verdict or revealed or question.free)}

    def _submit(self, work: Callable[[Progress], tuple[Lesson, Stage]]) -> None:
        self._lab.playback.pause()
        self._lab.worker.submit(Lane.OPEN, work, self._show, label=later("Setting up the lesson"))

    def _show(self, staged: tuple[Lesson, Stage]) -> None:
        lab, (self.lesson, self.stage) = self._lab, staged
        page, session = self.stage.page, self.stage.session
        self._heading_for = page.number
        if session:
            workspace = Workspace.of(session, Source(self.lesson.title, lesson=True))
            lab.open_page(workspace, ViewOptions(page.switches, page.tab, page.panels, **self._secrets()))
        else:
            lab.restore_own_work()
            lab.view.set(switches=page.switches, tab=page.tab, panels=page.panels, **self._secrets())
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
        self._lab.view.set(panels=None, **self._secrets())
        self.changed.emit()


def _staged(page: Page, progress: Progress) -> Stage:
    """With its formulas typeset ahead, off the window's thread."""
    staged = stage(page, progress)
    for text in filter(None, (staged.text, staged.ask, staged.hint, staged.working)):
        for latex in FORMULA.findall(body := "\n".join(text.versions.values())):
            typeset(latex)
        for latex in prepared(FORMULA.sub("", body)).maths:
            progress(1.0)
            with suppress(InputError):  # it will be shown as typed
                typeset(latex)
    return staged


def _key(path: Path, name: str) -> str:
    """A built-in lesson goes by its name, since the app may move; a teacher's by where it lies."""
    where = path.stem if path in built_in() else hashlib.sha256(bytes(path.absolute())).hexdigest()[:16]
    return f"lessons/{where}/{name}"
