"""The main window: where each part goes."""

from functools import partial
from pathlib import Path

import shiboken6
from PySide6.QtCore import QByteArray, QSize, Qt, QTimer
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QMainWindow, QMenuBar, QSizePolicy, QSplitter, QTabWidget, QWidget

from core.messages import tr
from core.teaching.lessons import Tab
from gui.actions.files import FileMenu
from gui.actions.menus import EditMenu, HelpMenu, LessonsMenu, ViewMenu
from gui.actions.prompts import FilePrompts
from gui.actions.running import RunMenu
from gui.panels.controls import Controls
from gui.panels.data.panel import DataPanel
from gui.panels.inspector import Inspector
from gui.panels.lesson import LessonPanel
from gui.panels.messages import Messages
from gui.panels.predict import Predict
from gui.panels.runs import RunsTable
from gui.panels.transport import Transport
from gui.panels.weights import Weights
from gui.plots.cards import ContourCard, CurveCard, FitCard
from gui.plots.pictures import Picture
from gui.state.adviser import Adviser
from gui.state.autosave import Autosave
from gui.state.course import Course
from gui.state.frame import Frame
from gui.state.lab import Lab
from gui.state.storage import Storage
from gui.theme import Theme
from gui.widgets.commands import commit_typing
from gui.widgets.layout import column, holder

ACROSS, DOWN = Qt.Orientation.Horizontal, Qt.Orientation.Vertical
GAP = 6


class Panels(QWidget):
    """Everything in the window. It holds no state, so a new language or theme simply makes another."""

    def __init__(self, window: "Window", theme: Theme) -> None:
        super().__init__(window)
        lab, storage, prompts, course = window.lab, window.storage, window.prompts, window.course
        self._lab, self._course = lab, course
        self.bar = QMenuBar(window)
        run_menu = RunMenu(self.bar, lab, window.adviser, theme)
        transport = Transport(lab, window.adviser, theme, run_menu.transport)
        self.lesson, self.data = LessonPanel(course, theme), DataPanel(lab, storage, theme)
        self._side = QTabWidget()
        self._side.addTab(self.lesson, tr("Lesson"))
        self._side.addTab(self.data, tr("Data"))
        self._side.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Ignored)
        self._side.setMinimumHeight(theme.px(170))
        side = column(_card(self._side), Controls(lab, theme), spacing=GAP)
        side.setStretch(0, 1)
        cards = ContourCard(lab, theme), FitCard(lab, theme), CurveCard(lab, theme)
        self.plots = [card.plot for card in cards]
        self.tabs: dict[Tab, Inspector | Weights | Predict | RunsTable] = {
            Tab.STEP: Inspector(lab, theme),
            Tab.WEIGHTS: Weights(lab, theme),
            Tab.PREDICT: Predict(lab, theme),
            Tab.RUNS: RunsTable(lab, theme, run_menu.pin, run_menu.comparisons),
        }
        titles = dict(
            zip(self.tabs, (tr("This step"), tr("Weights"), tr("Predict"), tr("Runs")), strict=True)
        )
        self._readings = QTabWidget()
        for name, tab in self.tabs.items():
            self._readings.addTab(tab, titles[name])
        self._readings.currentChanged.connect(self._choose_tab)
        self.messages = Messages(lab, theme, (lab.worker, storage.writer))

        top = _split("top", ACROSS, {cards[0]: 500, cards[1]: 500})
        bottom = _split("bottom", ACROSS, {cards[2]: 430, _card(self._readings): 570})
        # A message takes its room from the lower row, so that nothing being dragged above moves.
        lower = column(bottom, self.messages, spacing=GAP)
        lower.setStretch(0, 1)
        main = _split(
            "main",
            ACROSS,
            {holder(side): 352 * theme.scale**0.5, _split("rows", DOWN, {top: 520, holder(lower): 480}): 940},
        )
        main.setStretchFactor(1, 1)
        layout = column(transport, main, spacing=GAP, margins=(GAP, 2, GAP, GAP))
        layout.setStretch(1, 1)
        self.setLayout(layout)

        pictures = [Picture(plot.objectName(), plot.title, [plot]) for plot in self.plots]
        pictures.append(Picture("all", tr("All three"), self.plots))
        commands = self.data.commands
        for menu in (
            FileMenu(self.bar, lab, storage, prompts, theme, pictures),
            EditMenu(self.bar, lab, (commands.cells, commands.rows, commands.columns)),
            run_menu,
            ViewMenu(self.bar, lab, titles, self._reframe),
            LessonsMenu(self.bar, course, storage, prompts),
            HelpMenu(self.bar, theme),
        ):
            self.bar.addMenu(menu)
        lab.drawn.connect(self._draw)
        lab.view.revealed.connect(self._show_data)
        course.changed.connect(self._follow_course)
        self._follow_course()
        self.messages.start()

    def _draw(self, frame: Frame) -> None:
        """Of the tabs, only the one in front is drawn."""
        tab = self.tabs[frame.options.tab]
        self._readings.setCurrentWidget(tab)
        tab.draw(frame)

    def _choose_tab(self, index: int) -> None:
        if (name := list(self.tabs)[index]) != self._lab.view.options.tab:
            self._lab.view.set(tab=name)

    def _reframe(self) -> None:
        for plot in self.plots:
            plot.reframe()

    def _show_data(self) -> None:
        self._side.setCurrentWidget(self.data)

    def _follow_course(self) -> None:
        self._side.setTabVisible(0, self._course.lesson is not None)
        self._side.setCurrentWidget(self.lesson if self._course.lesson else self.data)


class Window(QMainWindow):
    def __init__(self, lab: Lab) -> None:
        super().__init__()
        self.lab, self.storage, self.course, self.adviser = lab, Storage(lab), Course(lab), Adviser(lab)
        self.autosave, self.prompts = Autosave(lab, self.storage), FilePrompts(self, lab, self.storage)
        self.panels: Panels | None = None
        self._may_close = False
        self.course.leave_wanted.connect(self.prompts.before_leaving_page)
        self.autosave.recovery_wanted.connect(self.prompts.before_replacing)
        lab.workspace_changed.connect(self._show_title)
        self.setAcceptDrops(True)
        if not self.restoreGeometry(self._recalled("geometry")):
            room = self.screen().availableSize()
            self.resize((room * 0.8).expandedTo(QSize(1280, 720)).boundedTo(room))
            if room.height() < 800:  # a small laptop has no pixels to spare
                self.setWindowState(Qt.WindowState.WindowMaximized)

    def clear(self) -> None:
        if old := self.panels:
            commit_typing()
            self._remember_layout()
            self.panels = None
            for part in (old.bar, old):  # at once, so that nothing old hears of the next frame
                shiboken6.delete(part)

    def build(self, theme: Theme) -> None:
        self._layout_key = "presenting" if theme.scale > 1 else "layout"
        self.panels = Panels(self, theme)
        self.setMenuBar(self.panels.bar)
        self.setCentralWidget(self.panels)
        for splitter in self.panels.findChildren(QSplitter):
            splitter.restoreState(self._recalled(f"{self._layout_key}/{splitter.objectName()}"))
        self.lab.redraw()
        self._show_title()
        self.panels.plots[0].setFocus()

    def open(self, path: Path) -> None:
        commit_typing()
        if path.suffix.lower() == ".toml":
            self.course.open(path)
        else:
            self.prompts.before_replacing(partial(self.storage.open, path))

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        """Any question comes after the drop, or the program dragged from would wait for the answer."""
        path = next(Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile())
        event.acceptProposedAction()
        QTimer.singleShot(0, self, partial(self.open, path))

    def closeEvent(self, event: QCloseEvent) -> None:
        commit_typing()
        if not self._may_close:
            self.prompts.before_replacing(self._allow_closing)
        event.setAccepted(self._may_close)
        if self._may_close:
            self._remember_layout()
            self.stop_threads()
            self.autosave.close()

    def stop_threads(self) -> None:
        self.lab.playback.pause()
        self.lab.worker.close()
        self.storage.writer.close()

    def _allow_closing(self) -> None:
        self._may_close = True
        QTimer.singleShot(0, self, self.close)  # for an answer that comes only after a save

    def _show_title(self) -> None:
        self.setWindowTitle(f"{self.prompts.title.replace('[*]', '[*][*]')}[*] – Descent Lab")
        self.setWindowModified(self.lab.workspace.modified)

    def _recalled(self, key: str) -> QByteArray:
        return QByteArray.fromHex(self.lab.preferences.get(key).encode())

    def _remember_layout(self) -> None:
        states = {
            f"{self._layout_key}/{each.objectName()}": each.saveState()
            for each in self.findChildren(QSplitter)
        }
        for key, state in {"geometry": self.saveGeometry(), **states}.items():
            self.lab.preferences.set(key, bytes(state.data()).hex())


def _card(widget: QWidget) -> QWidget:
    return holder(column(widget, margins=(2, 2, 2, 2)), "card")


def _split(name: str, orientation: Qt.Orientation, sizes: dict[QWidget, float]) -> QSplitter:
    splitter = QSplitter(orientation, childrenCollapsible=False, handleWidth=GAP)
    splitter.setObjectName(name)
    for widget in sizes:
        splitter.addWidget(widget)
    splitter.setSizes([round(size) for size in sizes.values()])
    return splitter
