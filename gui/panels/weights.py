"""The parameters, and what they say about the data."""

from functools import partial

import numpy as np
from PySide6.QtCore import QRect, QRectF
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from core.maths.cost import Vector
from core.maths.scaling import Scaling
from core.messages import tr
from core.notation import number, sub
from core.teaching import glossary
from core.teaching.model import importance, r_squared, rmse, sentence
from core.training.record import landmarks
from gui.state.frame import Frame
from gui.state.lab import Lab
from gui.theme import Theme
from gui.widgets.canvas import Align, Canvas
from gui.widgets.labels import Elided, label
from gui.widgets.layout import column, holder, row
from gui.widgets.sheet import Grid, Sheet

MOST_TRACES = 8


class Traces(QWidget):
    """Each θⱼ over the iterations, with the chosen one to the fore."""

    def __init__(self, theme: Theme) -> None:
        super().__init__()
        self._theme = theme
        self.frame: Frame | None = None
        self.chosen = 1
        self.setAccessibleName(tr("Each θ over the iterations"))
        self.setToolTip(self.accessibleName())
        self.setMinimumWidth(theme.px(150))

    def paintEvent(self, event: QPaintEvent) -> None:
        if not (self.frame and (run := self.frame.run)):
            return
        theme, marks = self._theme, landmarks(self.frame.iteration, 90)
        shown = [
            *(j for j in range(min(run.problem.parameters, MOST_TRACES)) if j != self.chosen),
            self.chosen,
        ]
        thetas = np.clip(np.nan_to_num(run.record.thetas[marks][:, shown]), -1e250, 1e250)
        reach = np.concatenate([thetas.ravel(), [0, run.problem.objective.optimum[self.chosen]]])
        margin, right = (float(np.ptp(reach)) or 1) * 0.14, max(self.frame.iteration, 10)
        box = np.array([[-0.02 * right, reach.min() - margin], [1.16 * right, reach.max() + margin]])
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), theme.window)
            canvas = Canvas(painter, QRectF(self.rect()), box, theme)
            canvas.line([(0, 0), (right, 0)], theme.border, 1)
            best = run.problem.objective.optimum[self.chosen]
            canvas.line([(0, best), (right, best)], theme.text, 1, dashed=True)
            for j, values in zip(shown, thetas.T, strict=True):
                colour, width = (theme.runs[self.frame.style], 2) if j == self.chosen else (theme.faint, 1)
                canvas.line(np.column_stack([marks, values]), colour, width)
            for j, value in reversed(list(zip(shown, thetas[-1], strict=True))):
                canvas.label(
                    (right, value),
                    sub("θ", j),
                    theme.runs[self.frame.style] if j == self.chosen else theme.muted,
                )


class Weights(QWidget):
    def __init__(self, lab: Lab, theme: Theme) -> None:
        super().__init__()
        self._lab, self._theme = lab, theme
        self.sheet, self._traces = Sheet(tr("Weights"), theme), Traces(theme)
        self.sheet.chosen.connect(lambda: self.draw(lab.frame))
        self._quality, self._sentence = Elided("", "title"), label(wrap=True)
        self._sentence.setAlignment(Align.AlignTop | Align.AlignLeft)
        words = column(self._quality, self._sentence, spacing=2)
        words.addStretch()
        foot = row(words, self._traces, spacing=10)
        foot.setStretch(0, 3)
        foot.setStretch(1, 2)
        self._foot = holder(foot)
        self._foot.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Ignored)
        self.setLayout(column(self.sheet, self._foot, margins=(8, 5, 8, 6)))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._share_room()

    def _share_room(self) -> None:
        """The weights come first, then the words under them, and the chart if there is room."""
        spare = (self.height() - self.sheet.sizeHint().height() - 17) / self.sheet.line
        self._foot.setMinimumHeight(self.sheet.line)
        self._sentence.setVisible(spare >= 3)
        self._traces.setVisible(spare >= 3.5 and bool(self._traces.frame and self._traces.frame.iteration))

    def draw(self, frame: Frame) -> None:
        self._traces.frame = frame
        self._traces.update()
        if not (run := frame.run):
            self.sheet.fill(Grid())
            self._quality.show_text("")
            self._sentence.clear()
            return
        problem, data, cost = run.problem, run.problem.data, float(run.record.costs[frame.iteration])
        theta, weights = run.record.thetas[frame.iteration], run.weights(frame.iteration)
        names = [tr("intercept"), *data.names]

        columns = {tr("weight θ"): weights}
        if problem.scaling is not Scaling.NONE:
            columns = {tr("θ as scaled"): theta, tr("original units"): weights}
        columns[tr("least squares")] = problem.least_squares
        bars = [tr("importance")] if len(data.names) > 1 else []

        def cells(first: int, stop: int) -> list[list[str]]:
            return [
                [
                    f"{sub('θ', j)} {names[j]}",
                    *(number(each[j]) for each in columns.values()),
                    *[""] * len(bars),
                ]
                for j in range(first, stop)
            ]

        effects = np.nan_to_num(importance(data, weights))
        longest = max(np.abs(effects).max(), np.abs(importance(data, problem.least_squares)).max()) or 1
        bar_column = len(columns) + 1
        tips = {
            0: tr(glossary.THETA),
            1: tr(glossary.THETA),
            bar_column: tr("A weight times its feature's standard deviation, so that units do not matter."),
        }
        decorate = partial(self._paint_bar, effects / longest, bar_column)
        chosen = self._traces.chosen = min(
            1 if self.sheet.current is None else self.sheet.current, len(data.names)
        )
        self.sheet.fill(
            Grid(["", *columns, *bars], len(names), cells, words=(0,), tips=tips, decorate=decorate)
        )
        quality = r_squared(data, cost)
        fits = frame.iteration > 0 and quality > 0  # better than always predicting the mean
        self._quality.show_text(
            f"R² = {number(quality, 4)}    RMSE = {number(rmse(cost), 4)}" if fits else ""
        )
        self._quality.setVisible(fits)
        self._sentence.setText(sentence(data, weights, chosen) if weights.any() else "")
        self._share_room()

    def _paint_bar(
        self, shares: Vector, bar_column: int, painter: QPainter, j: int, place: int, cell: QRect
    ) -> None:
        if j and place == bar_column:
            middle, length = cell.left() + cell.width() / 2, shares[j - 1] * cell.width() / 2
            bar = QRectF(middle, cell.top() + cell.height() * 0.22, length, cell.height() * 0.56).normalized()
            painter.fillRect(bar, QColor(self._theme.points))
            painter.fillRect(QRectF(middle, cell.top(), 1, cell.height()), QColor(self._theme.faint))
