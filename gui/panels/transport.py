"""The buttons that move through a run, and where the run stands."""

import math
from collections.abc import Mapping

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction, QResizeEvent
from PySide6.QtWidgets import QLabel, QToolButton, QWidget

from core.messages import tr
from core.notation import padded
from core.training.run import STATUS_NAMES
from gui.state.lab import Lab
from gui.state.playback import SPEEDS
from gui.state.view import Frame
from gui.theme import Theme
from gui.widgets.parts import label, row, set_role, tip
from gui.widgets.slider import Slider

_TONES = {"converged": "good", "diverged": "bad", "stopped": "caution"}


class Transport(QWidget):
    def __init__(self, lab: Lab, theme: Theme, commands: Mapping[str, QAction]) -> None:
        super().__init__()
        self._lab, self._theme = lab, theme
        self._buttons = {name: self._button(name, command) for name, command in commands.items()}
        self._speed, self._timeline = Slider(tr("Speed"), theme), Slider(tr("Timeline"), theme)
        self._speed.setRange(0, len(SPEEDS) - 1)
        self._speed.setPageStep(1)
        self._speed.setFixedWidth(theme.px(76))
        self._speed.setToolTip(tip(tr("Iterations a second while playing.")))
        self._speed.valueChanged.connect(lambda k: lab.playback.set_speed(SPEEDS[k]))
        self._timeline.setObjectName("timeline")
        self._timeline.setToolTip(tip(tr("Timeline: drag to any iteration made so far.")))
        self._timeline.valueChanged.connect(lambda k: lab.playback.seek(k))
        self._speed_name = label(tr("Speed"), "muted")
        self._pace = self._readout("pace", "muted", tr("flat out"), tr("{count}/s", count=5000))
        self._iteration = self._readout("iteration", "title", tr("Iteration {count}", count=88888888))
        self._cost = self._readout("cost", "title", "J = 8.8888e-88")
        outcomes = [*map(tr, STATUS_NAMES.values()), tr("Converged at {count}", count=88888)]
        self._status = self._readout("status", "muted", *outcomes)
        buttons = row(*self._buttons.values(), spacing=2)
        speed = row(self._speed_name, self._speed, self._pace, spacing=3)
        layout = row(buttons, speed, self._timeline, self._iteration, self._cost, self._status, spacing=10)
        layout.setStretch(2, 1)
        self.setLayout(layout)
        lab.drawn.connect(self.draw)
        lab.playback.changed.connect(self._show_speed)
        self._show_speed()

    def draw(self, frame: Frame) -> None:
        run, last = frame.run, self._lab.runs.last
        self._timeline.show_value(frame.cursor, last)
        self._timeline.setEnabled(last > 0)
        self._iteration.setText(tr("Iteration {count}", count=frame.cursor))
        self._cost.setText(f"J = {padded(run.record.costs[frame.iteration]) if run else '–'}")
        status = run.status(frame.iteration) if run else ""
        text = frame.shown[0].outcome(frame.cursor) if run else tr("No run")
        if frame.iteration < frame.cursor and status == "converged":
            text = tr("Converged at {count}", count=frame.iteration)
        self._status.setText(text)
        set_role(self._status, _TONES.get(status, "muted"))

    def minimumSizeHint(self) -> QSize:
        return QSize(self._theme.px(600), super().minimumSizeHint().height())

    def resizeEvent(self, event: QResizeEvent) -> None:
        """Words give way to icons as the room runs out; Step keeps its name."""
        roomy, style = self.width() >= self._theme.px(1200), Qt.ToolButtonStyle
        for name, button in self._buttons.items():
            named = roomy or name == "step"
            button.setToolButtonStyle(style.ToolButtonTextBesideIcon if named else style.ToolButtonIconOnly)
        words = max(map(self.fontMetrics().horizontalAdvance, (tr("Play"), tr("Pause"))))
        self._buttons["play"].setFixedWidth(self._theme.px(18) + 16 + (words + 10) * roomy)
        self._speed_name.setVisible(self.width() >= self._theme.px(960))

    def _button(self, name: str, command: QAction) -> QToolButton:
        button = QToolButton()
        button.setDefaultAction(command)
        button.setProperty("role", "primary" if name == "step" else "transport")
        button.setIconSize(QSize(self._theme.px(18), self._theme.px(18)))
        return button

    def _readout(self, name: str, role: str, *widest: str) -> QLabel:
        """Of a fixed size, so that it stays in one place and its text changes without a new layout."""
        readout, metrics = label("", role), self.fontMetrics()
        readout.setObjectName(name)
        width = max(map(metrics.horizontalAdvance, widest)) * (1 if name == "pace" else 1.12)
        readout.setFixedSize(round(width) + 4, metrics.height() + 6)
        return readout

    def _show_speed(self) -> None:
        speed = self._lab.playback.speed
        self._speed.show_value(SPEEDS.index(speed))
        self._pace.setText(tr("flat out") if speed == math.inf else tr("{count}/s", count=speed))
