"""A read-only table that asks only for the rows in view, and is cheap enough to repaint at every step."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import accumulate

from PySide6.QtCore import QEvent, QRect, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QAbstractScrollArea, QFrame

from gui.theme import Theme

Cells = Sequence[Sequence[str]]
PAD = 6
_LEFT = (Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter).value
_RIGHT = (Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter).value | Qt.TextFlag.TextDontClip.value


@dataclass(frozen=True)
class Contents:
    headings: Sequence[str] = ()
    count: int = 0
    rows: Callable[[int, int], Cells] = lambda first, stop: ()
    totals: Cells = ()  # always in view, under the rows
    words: Sequence[int] = ()  # the columns set to the left, and shortened if room is short
    decorate: Callable[[QPainter, int, int, QRect], None] | None = None  # given the row, column and cell
    greyed: Sequence[int] = ()
    indent: int = 0  # room for a decoration before the first column's text


class Sheet(QAbstractScrollArea):
    pointed = Signal(object)  # the row under the pointer or the keyboard's cursor, or None
    chosen = Signal()

    def __init__(self, name: str, theme: Theme) -> None:
        super().__init__()
        self.theme, self.contents = theme, Contents()
        self.current: int | None = None  # chosen by a click or the keyboard
        self.lit: int | None = None
        self._widths: list[int] = []
        self.setAccessibleName(name)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setMouseTracking(True)
        self.setMinimumHeight(self.line)
        self.viewport().setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.horizontalScrollBar().setSingleStep(30)

    @property
    def line(self) -> int:
        return self.fontMetrics().height() + 4

    def fill(self, contents: Contents) -> None:
        """While the headings stay, columns only widen, so that they do not shuffle as the numbers change."""
        if contents.headings != self.contents.headings or not contents.headings:
            self._widths = []
        if self.current is not None and self.current >= contents.count:
            self.current = None
        self.contents = contents
        self._fit_rows()
        self.viewport().update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit_rows()

    def paintEvent(self, event: QPaintEvent) -> None:
        contents, theme, line, width = self.contents, self.theme, self.line, self.viewport().width()
        first = self.verticalScrollBar().value()
        body = contents.rows(first, min(contents.count, first + self._room()))
        head = [contents.headings] if contents.headings else []
        edges = self._edges([*body, *contents.totals] or head)
        with QPainter(self.viewport()) as painter:
            painter.fillRect(event.rect(), theme.surface)
            for k, cells in enumerate([*head, *body, *contents.totals]):
                index, strip = first + k - len(head), QRect(0, k * line, width, line)
                in_body = 0 <= k - len(head) < len(body)
                if k >= len(head) + len(body):
                    painter.fillRect(strip, theme.window)
                elif in_body and index in (self.current, self.lit):
                    painter.fillRect(strip, theme.note_fill if index == self.current else theme.hover)
                ink = (
                    theme.muted
                    if k < len(head)
                    else theme.faint
                    if in_body and index in contents.greyed
                    else theme.text
                )
                self._paint_cells(painter, cells, edges, strip, ink, index if in_body else None)
            if head:
                painter.fillRect(0, line - 1, width, 1, theme.accent if self.hasFocus() else theme.line)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self.pointed.emit(self._row_at(event))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._choose(self._row_at(event))

    def leaveEvent(self, event: QEvent) -> None:
        self.pointed.emit(None)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        move = {Qt.Key.Key_Up: -1, Qt.Key.Key_Down: 1}.get(Qt.Key(event.key()))
        if not (move and self.contents.count):
            super().keyPressEvent(event)
            return
        bar = self.verticalScrollBar()
        row = (
            bar.value() if self.current is None else min(max(self.current + move, 0), self.contents.count - 1)
        )
        bar.setValue(min(max(bar.value(), row - self._room() + 1), row))
        self._choose(row)
        self.pointed.emit(row)

    def _choose(self, row: int | None) -> None:
        self.current = row
        self.viewport().update()
        self.chosen.emit()

    def _room(self) -> int:
        fixed = bool(self.contents.headings) + len(self.contents.totals)
        return max(1, self.viewport().height() // self.line - fixed)

    def _fit_rows(self) -> None:
        self.verticalScrollBar().setRange(0, max(0, self.contents.count - self._room()))
        self.verticalScrollBar().setPageStep(self._room())

    def _row_at(self, event: QMouseEvent) -> int | None:
        k = int(event.position().y()) // self.line - bool(self.contents.headings)
        row = self.verticalScrollBar().value() + k
        return row if 0 <= k < self._room() and row < self.contents.count else None

    def _edges(self, lines: Cells) -> list[int]:
        """Where each column begins. Spare room is shared out, and words give way before the table scrolls."""
        advance, room, words = (
            self.fontMetrics().horizontalAdvance,
            self.viewport().width(),
            self.contents.words,
        )
        needed = [advance(max(cells, key=len)) + 2 * PAD for cells in zip(*lines, strict=True)]
        for j in words if lines else ():
            needed[j] = max(advance(cells[j]) for cells in lines) + 2 * PAD + self.contents.indent * (j == 0)
        if self.contents.headings:
            needed = [
                max(width, advance(text) + 2 * PAD)
                for width, text in zip(needed, self.contents.headings, strict=True)
            ]
        kept = list(map(max, needed, self._widths)) if len(self._widths) == len(needed) else needed
        self._widths = kept if sum(kept) <= room else needed
        widths = list(self._widths)
        if (spare := room - sum(widths)) > 0:
            widths = [width + spare // len(widths) for width in widths]
        elif words and len(widths) > 1:
            widths[words[0]] = max(widths[words[0]] + spare, min(widths[words[0]], self.theme.px(90)))
        bar = self.horizontalScrollBar()
        bar.setRange(0, max(0, sum(widths) - room))
        bar.setPageStep(room)
        return list(accumulate(widths, initial=-bar.value()))

    def _paint_cells(
        self,
        painter: QPainter,
        cells: Sequence[str],
        edges: list[int],
        strip: QRect,
        ink: str,
        index: int | None,
    ) -> None:
        contents, top, height = self.contents, strip.top(), strip.height()
        painter.setPen(ink)
        for j, text in enumerate(cells):
            left, right = edges[j] + PAD, edges[j + 1] - PAD
            if right < 0 or left > strip.width():
                continue
            if contents.decorate and index is not None:
                contents.decorate(painter, index, j, QRect(left, top, right - left, height))
                painter.setPen(ink)
            if j in contents.words:
                left += contents.indent * (j == 0)
                shown = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, right - left + 2)
                painter.drawText(left, top, right - left + PAD, height, _LEFT, shown)
            elif text:
                if right > strip.width() or (
                    left < 0 and right < painter.fontMetrics().horizontalAdvance(text)
                ):
                    text, right = "…", min(right, strip.width() - 2)  # half a number would mislead
                painter.drawText(left - PAD, top, right - left + PAD, height, _RIGHT, text)
