"""Labels, buttons, fields and layouts. Whatever text they are given stays text."""

import html
from collections.abc import Callable, Mapping
from typing import Any, TypeVar

from PySide6.QtCore import QEvent, QSize, Qt
from PySide6.QtGui import QAction, QKeyEvent, QKeySequence, QPainter, QPaintEvent, QWheelEvent
from PySide6.QtWidgets import (
    QApplication,
    QBoxLayout,
    QComboBox,
    QHBoxLayout,
    QLabel,
    QLayout,
    QLineEdit,
    QPushButton,
    QScrollArea,
    QSizePolicy,
    QStyle,
    QStyleOptionComboBox,
    QStylePainter,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from gui.theme import Theme

Box = TypeVar("Box", bound=QBoxLayout)
Item = QWidget | QLayout | None  # None is a gap that stretches
Margins = tuple[int, int, int, int]
Keys = QKeySequence.StandardKey


def row(*items: Item, spacing: int = 6, margins: Margins = (0, 0, 0, 0)) -> QHBoxLayout:
    return _filled(QHBoxLayout(), items, spacing, margins)


def column(*items: Item, spacing: int = 6, margins: Margins = (0, 0, 0, 0)) -> QVBoxLayout:
    return _filled(QVBoxLayout(), items, spacing, margins)


def _filled(box: Box, items: tuple[Item, ...], spacing: int, margins: Margins) -> Box:
    box.setSpacing(spacing)
    box.setContentsMargins(*margins)
    for item in items:
        if item is None:
            box.addStretch()
        elif isinstance(item, QLayout):
            box.addLayout(item)
        else:
            box.addWidget(item)
    return box


def holder(layout: QLayout, role: str = "") -> QWidget:
    widget = QWidget()
    widget.setProperty("role", role)
    widget.setLayout(layout)
    return widget


def scrolling(layout: QLayout) -> QScrollArea:
    area = QScrollArea()
    area.setWidgetResizable(True)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    area.setWidget(holder(layout, "page"))
    return area


def set_role(widget: QWidget, role: str) -> None:
    """The style sheet colours a widget by its role."""
    if widget.property("role") != role:
        widget.setProperty("role", role)
        widget.style().unpolish(widget)
        widget.style().polish(widget)
        widget.update()


def tip(text: str) -> str:
    """A tooltip that wraps, and shows markup as it was typed."""
    return "<qt>" + html.escape(text).replace("\n", "<br>") + "</qt>"


def unmarked(text: str) -> str:
    """For a button or a menu, where a lone & would mark a shortcut."""
    return text.replace("&", "&&")


def label(text: str = "", role: str = "", *, wrap: bool = False) -> QLabel:
    widget = QLabel(text)
    widget.setTextFormat(Qt.TextFormat.PlainText)
    widget.setWordWrap(wrap)
    widget.setProperty("role", role)
    if wrap:  # or one long word would widen the window
        widget.setMinimumWidth(1)
    return widget


def button(text: str, act: Callable[[], object], hint: str = "", role: str = "") -> QPushButton:
    widget = QPushButton(unmarked(text))
    widget.setProperty("role", role)
    widget.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    widget.setAutoDefault(False)
    widget.setToolTip(hint and tip(hint))
    widget.clicked.connect(lambda: act())
    return widget


def icon_button(theme: Theme, icon: str, name: str, act: Callable[[], object]) -> QToolButton:
    widget = QToolButton()
    widget.setIcon(theme.icon(icon, theme.muted))
    widget.setIconSize(QSize(theme.px(17), theme.px(17)))
    widget.setToolTip(name)
    widget.setAccessibleName(name)
    widget.clicked.connect(lambda: act())
    return widget


def switch(text: str, hint: str, act: Callable[[bool], object]) -> QToolButton:
    widget = QToolButton()
    widget.setProperty("role", "switch")
    widget.setText(text)
    widget.setCheckable(True)
    widget.setToolTip(tip(hint))
    widget.clicked.connect(lambda: act(widget.isChecked()))
    return widget


def action(
    parent: QWidget, text: str, act: Callable[[], object], *keys: str | Keys, name: str = ""
) -> QAction:
    """A command. Whatever is being typed is taken in first, so that the command acts on it."""

    def run() -> None:
        commit_typing()
        act()

    command = QAction(text, parent)
    command.setObjectName(name)
    bindings = (
        QKeySequence.keyBindings(key) if isinstance(key, Keys) else [QKeySequence(key)] for key in keys
    )
    command.setShortcuts(list({each.toString(): each for some in bindings for each in some}.values()))
    command.triggered.connect(run)
    return command


def commit_typing() -> None:
    editor = QApplication.focusWidget()
    if isinstance(editor, Field):
        editor.commit()
    elif isinstance(editor, QLineEdit) and (viewport := editor.parentWidget()) and editor.property("cell"):
        editor.clearFocus()
        viewport.setFocus()


class Elided(QLabel):
    """One line that gives way when room is short."""

    def __init__(self, text: str = "", role: str = "") -> None:
        super().__init__(" ")
        self.setProperty("role", role)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.show_text(text)

    def show_text(self, text: str) -> None:
        """Unlike `setText`, this does not lay the window out again."""
        if text != self.accessibleName():
            self.setAccessibleName(text)
            self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        text = self.fontMetrics().elidedText(self.accessibleName(), Qt.TextElideMode.ElideRight, self.width())
        with QPainter(self) as painter:
            painter.drawText(self.rect(), self.alignment(), text)


class Field(QLineEdit):
    """Reports its text once it has been changed and left. What is being typed is never overwritten."""

    def __init__(self, name: str, act: Callable[[str], object]) -> None:
        super().__init__()
        self._act, self._value = act, ""
        self.setAccessibleName(name)
        self.setAcceptDrops(False)
        self.editingFinished.connect(self.commit)

    def show_value(self, value: str) -> None:
        self._value = value
        if not self.isModified() and value != self.text():
            self.setText(value)
            self.setCursorPosition(0)

    def commit(self) -> None:
        """A refused value gives way to the one in force."""
        if self.text() != self._value or self.isModified():
            self.setModified(False)
            self._act(self.text())
            self.show_value(self._value)

    def event(self, event: QEvent) -> bool:
        """With nothing typed, Undo and Redo are the window's."""
        undoing = isinstance(event, QKeyEvent) and any(map(event.matches, (Keys.Undo, Keys.Redo)))
        if event.type() == QEvent.Type.ShortcutOverride and undoing and not self.isModified():
            event.ignore()
            return False
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.setText(self._value)
        else:
            super().keyPressEvent(event)


class Choice(QComboBox):
    """Reports only what the user chooses."""

    def __init__(
        self, name: str, act: Callable[[Any], object], options: Mapping[Any, str] | None = None
    ) -> None:
        super().__init__()
        self._short: Callable[[Any], str] | None = None
        self.setAccessibleName(name)
        self.setToolTip(name)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.offer(options or {})
        self.activated.connect(lambda _: act(self.currentData()))

    def offer(self, options: Mapping[Any, str]) -> None:
        self.clear()
        for value, text in options.items():
            self.addItem(text, value)

    def choose(self, value: object) -> None:
        self.setCurrentIndex(self.findData(value))

    def shorten_to(self, short: Callable[[Any], str]) -> None:
        """Show only a short name while closed."""
        self._short = short
        self.setFixedWidth(self.fontMetrics().horizontalAdvance("θ₀₀") + 28)

    def showPopup(self) -> None:
        self.view().setMinimumWidth(self.view().sizeHintForColumn(0) + 24)
        super().showPopup()

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # scrolling past it must not change a run

    def paintEvent(self, event: QPaintEvent) -> None:
        option = QStyleOptionComboBox()
        self.initStyleOption(option)
        if self._short and self.count():
            option.currentText = self._short(self.currentData())
        painter = QStylePainter(self)
        painter.drawComplexControl(QStyle.ComplexControl.CC_ComboBox, option)
        painter.drawControl(QStyle.ControlElement.CE_ComboBoxLabel, option)
        painter.end()
