"""A lesson's page, beside the live plots."""

from functools import partial

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QLayout, QLineEdit, QPushButton, QScrollArea, QSizePolicy, QWidget

from core.messages import tr
from core.teaching.lessons import Question
from core.teaching.staging import Stage
from gui.state.course import Course
from gui.theme import Theme
from gui.widgets.buttons import button, icon_button
from gui.widgets.labels import Elided, label, set_role
from gui.widgets.layout import column, holder, row, scrolling
from gui.widgets.prose import prose


class Exercise(QWidget):
    """A wrong answer brings the hint; a right one, or asking for it, brings the working."""

    def __init__(self, course: Course, stage: Stage, question: Question, theme: Theme) -> None:
        super().__init__()
        self._course, self._stage = course, stage
        self.choices = [self._choice(k, str(text)) for k, text in enumerate(question.choices, 1)]
        self.answer, self.verdict = QLineEdit(), label(wrap=True)
        self.answer.setAccessibleName(tr("Your answer"))
        self.answer.setPlaceholderText(tr("Your answer"))
        self.answer.returnPressed.connect(self._check_typed)
        typed = holder(row(self.answer, button(tr("Check"), self._check_typed)))
        self.hint, self.working = (prose(str(text or ""), theme) for text in (stage.hint, stage.working))
        self._ask_hint = button(tr("Hint"), self._show_hint)
        self._ask_working = button(tr("Show the working"), self._show_working)
        helps = row(self._ask_hint, self._ask_working, None)
        parts: tuple[QWidget | QLayout, ...] = (
            prose(str(stage.ask), theme),
            *self.choices,
            typed,
            self.verdict,
            self.hint,
            helps,
            self.working,
        )
        box = holder(column(*parts, margins=(8, 8, 8, 8)), "note")
        self.setLayout(column(box))
        typed.setVisible(not self.choices)
        self._ask_hint.setVisible(stage.hint is not None)
        self._ask_working.setVisible(stage.working is not None or question.step)
        for widget in (self.verdict, self.hint, self.working):
            widget.hide()

    def _choice(self, number: int, text: str) -> QPushButton:
        """A button's own text cannot wrap."""
        choice = button("", partial(self._check, str(number)), role="choice")
        choice.setAccessibleName(text)
        choice.setCheckable(True)
        choice.setAutoExclusive(True)
        choice.setLayout(row(label(text, wrap=True), margins=(8, 4, 8, 4)))
        choice.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Preferred)
        return choice

    def _check_typed(self) -> None:
        self._check(self.answer.text())

    def _check(self, answer: str) -> None:
        verdict = self._course.answer(self._stage, answer)
        self.verdict.setText(f"{'✓' if verdict.right else '✗'} {verdict.message}")
        set_role(self.verdict, "good" if verdict.right else "bad")
        self.verdict.show()
        if verdict.right:
            self._show_working()
        elif verdict.message.code != "unreadable":
            self._show_hint()
        self._scroll_to(self.verdict)

    def _show_hint(self) -> None:
        self._ask_hint.hide()
        self.hint.setVisible(self._stage.hint is not None)
        self._scroll_to(self.hint)

    def _show_working(self) -> None:
        for widget in (self._ask_hint, self._ask_working, self.hint):
            widget.hide()
        self.working.setVisible(self._stage.working is not None)
        self._course.reveal()
        self._scroll_to(self.working)

    def _scroll_to(self, widget: QWidget) -> None:
        """Once the page has grown, bring this towards the top, so that what follows it is in view too."""
        page = self.parentWidget()
        viewport = page and page.parentWidget()
        if page and viewport and isinstance(area := viewport.parentWidget(), QScrollArea):
            QTimer.singleShot(
                30,
                self,
                lambda: area.verticalScrollBar().setValue(
                    widget.mapTo(page, widget.rect().topLeft()).y() - 50
                ),
            )


class LessonPanel(QWidget):
    def __init__(self, course: Course, theme: Theme) -> None:
        super().__init__()
        self._course, self._theme = course, theme
        self.exercise: Exercise | None = None
        self._title, self._count = Elided("", "muted"), label("", "muted")
        self.page = scrolling(column())
        self.previous = button(tr("Previous"), partial(self._turn, -1))
        self.next = button("", partial(self._turn, 1), role="primary")
        close = icon_button(
            theme, "close", tr("Close the lesson, and go back to your own work"), course.close
        )
        head = row(self._title, close, margins=(10, 2, 2, 0))
        foot = row(self.previous, None, self._count, None, self.next, margins=(8, 4, 8, 6))
        self.setLayout(column(head, self.page, foot, spacing=0))
        course.changed.connect(self._show)
        self._show()

    def _show(self) -> None:
        lesson, stage = self._course.lesson, self._course.stage
        if not (lesson and stage):
            return
        page, theme = stage.page, self._theme
        self.exercise = Exercise(self._course, stage, page.question, theme) if page.question else None
        parts = (
            label(str(page.title), "title", wrap=True),
            prose(str(stage.text), theme),
            *filter(None, [self.exercise]),
        )
        self.page.setWidget(holder(column(*parts, None, spacing=theme.px(7), margins=(10, 3, 8, 6)), "page"))
        self._title.show_text(str(lesson.title))
        self._count.setText(f"{page.number} / {len(lesson.pages)}")
        self.previous.setEnabled(page.number > 1)
        ending = tr("Next lesson") if self._course.following else tr("Done")
        self.next.setText(tr("Next") if page.number < len(lesson.pages) else ending)

    def _turn(self, by: int) -> None:
        lesson, stage = self._course.lesson, self._course.stage
        if lesson and stage:
            if stage.page.number + by > len(lesson.pages):
                self._course.finish()
            else:
                self._course.turn_to(stage.page.number + by)
