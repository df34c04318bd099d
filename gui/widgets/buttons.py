"""Buttons."""

from collections.abc import Callable

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QPushButton, QToolButton

from gui.theme import Theme
from gui.widgets.labels import tip, unmarked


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
