"""The arithmetic of the step at the cursor, and practice at doing it."""

from PySide6.QtWidgets import QApplication, QLineEdit, QSizePolicy, QWidget

from core.maths.rules import BETA_1, BETA_2
from core.messages import listed, tr
from core.notation import number
from core.teaching.answers import expect_step
from core.teaching.explain import FORMULAS, Working
from core.teaching.typeset import typeset
from gui.state.lab import Lab
from gui.state.view import Frame
from gui.theme import Theme
from gui.widgets.formula import Formula
from gui.widgets.parts import Elided, button, column, holder, icon_button, label, row, set_role, switch
from gui.widgets.sheet import Contents, Sheet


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
        self._practice = switch(tr("Practice"), hint, lambda on: lab.view.switch("practice", on))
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
        lab.worker.cancel("formula")

    def draw(self, frame: Frame) -> None:
        working = self._working = frame.working
        if frame.run and frame.iteration and not (working or frame.secret):
            working = self._working = Working(frame.run, frame.iteration - 1)
        step = frame.run, frame.iteration, working and working.settings, frame.on("practice")
        if step != self._step:
            self._step, self._solved = step, False
            self._answer.clear()
            self._verdict.hide()
        self._hidden = frame.secret and not self._solved
        self._practice.setChecked(frame.on("practice"))
        self._copy.setEnabled(working is not None and not self._hidden)
        self._quiz.setVisible(working is not None and self._hidden and frame.on("practice"))
        self.updates.setVisible(working is not None and not self._hidden)
        self._show_note(frame)
        self._title.show_text(title := working.title() if working else "")
        self._title.setFixedWidth(round(self._title.fontMetrics().horizontalAdvance(title) / 40 + 0.7) * 40)
        if working:
            self._show_working(working, frame)
        else:
            self.terms.fill(Contents())

    def copy(self) -> None:
        if self._working:
            QApplication.clipboard().setText(self._working.text())

    def _show_working(self, working: Working, frame: Frame) -> None:
        headings, parameters = working.headings(), len(working.theta)
        given = parameters + 1  # the row's number, its x and its y

        def masked(first: int, stop: int) -> list[list[str]]:
            return [cells[:given] + ["?"] * (len(cells) - given) for cells in working.cells(first, stop)]

        hovered = None if frame.looks.hovered is None else working.problem.data.row_of(frame.looks.hovered)
        self.terms.lit = hovered if working.batch is None else None
        self.terms.fill(
            Contents(headings, working.rows.size, masked)
            if self._hidden
            else Contents(headings, working.rows.size, working.cells, working.totals())
        )
        self.terms.setMaximumHeight(
            (min(working.rows.size, 200) + 1 + 2 * (not self._hidden)) * self.terms.line + 12
        )
        lines = min(parameters, max(2, self.height() // self.updates.line // 4))
        self.updates.setFixedHeight(lines * self.updates.line)
        self.updates.fill(
            Contents(
                (),
                parameters,
                lambda first, stop: [[working.update(j)] for j in range(first, stop)],
                words=(0,),
            )
        )
        if (latex := FORMULAS[working.settings.rule]) != self._latex:
            self._latex = latex
            self._lab.worker.submit(
                "formula", lambda _: typeset(latex), lambda svg: self._formula.show_svg(svg, latex)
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
            text += _memory(working)
        elif frame.run and not frame.working:
            text = tr("The run has diverged, so there is no next step.")
        self._note.setText(text)
        self._note.setVisible(bool(text))

    def _point(self, line: int | None) -> None:
        working, table_row = self._working, None
        if working and line is not None:
            table_row = int(working.problem.data.used[working.data_rows(line, line + 1)[0]])
        if table_row != self._lab.view.looks.hovered:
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


def _memory(working: Working) -> str:
    """What else a step of momentum or Adam starts from."""
    state = working.before.state
    velocity, squares = (listed(map(number, values), 8) for values in (state.velocity, state.squares))
    return {
        "momentum": f"  v = ({velocity}), β = {number(working.settings.beta)}",
        "adam": f"  m = ({velocity}), v = ({squares}), t = {state.steps + 1}, β₁ = {BETA_1}, β₂ = {BETA_2}",
    }.get(working.settings.rule, "")
