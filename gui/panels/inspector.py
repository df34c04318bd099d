"""The arithmetic of the step at the cursor, and practice at doing it."""

from PySide6.QtWidgets import QApplication, QLineEdit, QSizePolicy, QWidget

from core.messages import listed, tr
from core.notation import number
from core.teaching.answers import expect_step
from core.teaching.explain import Working
from core.teaching.lessons import Switch
from core.teaching.typeset import typeset
from gui.state.frame import Frame
from gui.state.lab import Lab
from gui.state.worker import Lane
from gui.theme import Theme
from gui.widgets.buttons import button, icon_button, switch
from gui.widgets.formula import Formula
from gui.widgets.labels import Elided, label, set_role
from gui.widgets.layout import column, holder, row
from gui.widgets.sheet import Grid, Sheet


class Inspector(QWidget):
    def __init__(self, lab: Lab, theme: Theme) -> None:
        super().__init__()
        self._lab = lab
        self._working: Working | None = None
        self._step: object = None  # which step is shown
        self._hidden, self._solved, self._latex = False, False, ""
        self._title, self._formula = Elided("", "title"), Formula(theme)
        self._title.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Preferred)
        self._formula.setFixedHeight(theme.px(32))
        hint = tr("Hide this step's result, and work out the new θ yourself.")
        self._practice = switch(tr("Practice"), hint, lambda on: lab.view.switch(Switch.PRACTICE, on))
        self._practice.setObjectName("practice")
        self._copy = icon_button(theme, "copy", tr("Copy this step as text"), self.copy)
        self.terms, self.updates = Sheet(tr("Each row's terms"), theme), Sheet(tr("The updates"), theme)
        self.terms.pointed.connect(self._point)
        self._note, self._verdict = label("", "muted", wrap=True), label(wrap=True)
        self._verdict.setObjectName("practice_verdict")
        self._answer = QLineEdit()
        self._answer.setObjectName("practice_answer")
        self._answer.setAccessibleName(tr("The new θ"))
        self._answer.setPlaceholderText(tr("new θ₀, θ₁, …"))
        self._answer.returnPressed.connect(self._check)
        self._quiz = holder(
            row(self._answer, button(tr("Check"), self._check), button(tr("Show the working"), self._solve))
        )
        head = row(self._title, self._formula, self._practice, self._copy, spacing=6)
        head.setStretch(1, 1)
        parts = head, self.terms, self.updates, self._note, self._quiz, self._verdict
        layout = column(*parts, None, spacing=3, margins=(8, 2, 6, 5))
        layout.setStretch(1, 1)
        self.setLayout(layout)
        lab.worker.cancel(Lane.FORMULA)

    def draw(self, frame: Frame) -> None:
        working = self._working = frame.working
        if frame.run and frame.iteration and not (working or frame.secret):
            working = self._working = Working(frame.run, frame.iteration - 1)
        step = (
            frame.run and frame.run.key,
            frame.iteration,
            working and working.settings,
            frame.on(Switch.PRACTICE),
        )
        if step != self._step:
            self._step, self._solved = step, False
            self._answer.clear()
            self._verdict.hide()
        self._hidden = frame.secret and not self._solved
        self._practice.setChecked(frame.on(Switch.PRACTICE))
        self._copy.setEnabled(working is not None and not self._hidden)
        self._quiz.setVisible(working is not None and self._hidden and frame.on(Switch.PRACTICE))
        self.updates.setVisible(working is not None and not self._hidden)
        self._show_note(frame)
        self._title.show_text(title := working.title() if working else "")
        self._title.setFixedWidth(round(self._title.fontMetrics().horizontalAdvance(title) / 40 + 0.7) * 40)
        if working:
            self._show_working(working, frame)
        else:
            self.terms.fill(Grid())

    def copy(self) -> None:
        if self._working:
            QApplication.clipboard().setText(self._working.text())

    def _show_working(self, working: Working, frame: Frame) -> None:
        headings, parameters = working.headings(), len(working.theta)
        given = parameters + 1  # the row's number, its x and its y

        def masked(first: int, stop: int) -> list[list[str]]:
            return [cells[:given] + ["?"] * (len(cells) - given) for cells in working.cells(first, stop)]

        hovered = (
            None if frame.options.hovered is None else working.problem.data.row_of(frame.options.hovered)
        )
        self.terms.lit = hovered if working.batch is None else None
        self.terms.fill(
            Grid(headings, working.size, masked)
            if self._hidden
            else Grid(headings, working.size, working.cells, working.totals())
        )
        self.terms.setMaximumHeight(
            (min(working.size, 200) + (1 if self._hidden else 3)) * self.terms.line + 12
        )
        lines = min(working.line_count, max(2, self.height() // self.updates.line * 2 // 5))
        self.updates.setFixedHeight(lines * self.updates.line)
        self.updates.fill(
            Grid(
                (),
                working.line_count,
                lambda first, stop: [[working.line(k)] for k in range(first, stop)],
                words=(0,),
            )
        )
        if (latex := working.notes.latex) != self._latex:
            self._latex = latex
            self._lab.worker.submit(
                Lane.FORMULA, lambda _: typeset(latex), lambda svg: self._formula.show_svg(svg, latex)
            )

    def _show_note(self, frame: Frame) -> None:
        working, text = self._working, ""
        if working and self._hidden:
            theta = listed(map(number, working.theta), 8)
            text = tr(
                "Now θ = ({theta}) and α = {alpha}. Work out the new θ.",
                theta=theta,
                alpha=number(working.alpha),
            )
            text = f"{text}  {working.givens()}".rstrip()
        elif frame.run and not frame.working:
            text = tr("The run has diverged, so there is no next step.")
        self._note.setText(text)
        self._note.setVisible(bool(text))

    def _point(self, line: int | None) -> None:
        working, table_row = self._working, None
        if working and line is not None:
            table_row = int(working.problem.data.used[working.data_rows(line, line + 1)[0]])
        if table_row != self._lab.view.options.hovered:
            self._lab.view.set(hovered=table_row)

    def _check(self) -> None:
        if self._working:
            verdict = expect_step(self._working).check(self._answer.text())
            self._verdict.setText(
                tr("Right. Press Step for the next one.") if verdict.right else str(verdict.message)
            )
            set_role(self._verdict, "good" if verdict.right else "bad")
            if verdict.right:
                self._solve()
            self._verdict.show()

    def _solve(self) -> None:
        self._solved = True
        self._verdict.hide()
        self.draw(self._lab.frame)
