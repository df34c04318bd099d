"""The current run and the pinned ones, in a table."""

from functools import partial

import numpy as np
from PySide6.QtCore import QPointF, QRect
from PySide6.QtGui import QAction, QPainter
from PySide6.QtWidgets import QMenu, QPushButton, QWidget

from core.messages import tr
from core.notation import padded
from core.teaching.traits import traits
from gui.state.frame import Frame, Shown
from gui.state.lab import Lab
from gui.theme import Theme
from gui.widgets.buttons import button
from gui.widgets.canvas import paint_mark
from gui.widgets.labels import label
from gui.widgets.layout import column, row
from gui.widgets.sheet import Grid, Sheet


class RunsTable(QWidget):
    def __init__(self, lab: Lab, theme: Theme, pin: QAction, comparisons: QMenu) -> None:
        super().__init__()
        self._lab, self._theme = lab, theme
        self.sheet = Sheet(tr("Runs"), theme)
        self.sheet.chosen.connect(lambda: self.draw(lab.frame))
        self._details = label("", "muted", wrap=True)
        self._pin = button(
            tr("Pin"), pin.trigger, tr("Keep this run on the plots, then change a setting to compare.")
        )
        self._unpin = button(
            tr("Unpin"), self._unpin_chosen, tr("Remove the chosen run, or else the last one pinned.")
        )
        compare = QPushButton(tr("Compare"))
        compare.setProperty("role", "menu")
        compare.setMenu(comparisons)
        self.setLayout(
            column(
                row(self._pin, self._unpin, None, compare), self.sheet, self._details, margins=(8, 6, 8, 6)
            )
        )

    def draw(self, frame: Frame) -> None:
        cells = [self._cells(shown, frame) for shown in frame.shown]
        self.sheet.fill(
            Grid(
                (tr("run"), tr("iteration"), tr("rows read"), "J", tr("outcome")),
                len(cells),
                lambda first, stop: cells[first:stop],
                words=(0, 4),
                decorate=partial(self._paint_mark, frame),
                greyed=[k for k, shown in enumerate(frame.shown) if not shown.comparability.costs],
                indent=self._theme.px(17),
            )
        )
        self._pin.setEnabled(frame.run is not None)
        self._unpin.setEnabled(bool(frame.pinned))
        self._details.setText(self._describe(frame))

    def _cells(self, shown: Shown, frame: Frame) -> list[str]:
        run, at = shown.run, shown.at(frame.cursor)
        name = shown.name if shown.style else tr("{name} (current)", name=shown.name)
        read = int(run.rows_read(np.array(at)))
        return [name, f"{at:,}", f"{read:,}", padded(run.record.costs[at]), shown.outcome(frame.cursor)]

    def _describe(self, frame: Frame) -> str:
        """The chosen run's settings in full, or else why a run is not on the plots."""
        odd = [shown for shown in frame.pinned if shown.comparability.reason]
        chosen = (
            odd[:1] or frame.shown[:1] if self.sheet.current is None else [frame.shown[self.sheet.current]]
        )
        return "".join(
            " · ".join(trait.replace(" = ", "\u00a0=\u00a0") for trait in traits(shown.run) if trait)
            + (f"\n{shown.comparability.reason}" if shown.comparability.reason else "")
            for shown in chosen
        )

    def _paint_mark(self, frame: Frame, painter: QPainter, k: int, place: int, cell: QRect) -> None:
        if place == 0:
            shown, theme = frame.shown[k], self._theme
            colour = theme.runs[shown.style] if shown.comparability.costs else theme.faint
            centre = QPointF(cell.left() + theme.px(6), cell.center().y() + 1)
            paint_mark(painter, centre, shown.style, theme.px(11), colour, theme.surface)

    def _unpin_chosen(self) -> None:
        frame, runs = self._lab.frame, self._lab.runs
        chosen = None if self.sheet.current is None else frame.shown[self.sheet.current].run.key
        doomed = next((run for run in runs.pinned if run.key is chosen), runs.pinned[-1])
        self.sheet.clearSelection()
        runs.repin([run for run in runs.pinned if run is not doomed])
