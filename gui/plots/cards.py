"""Each plot under its title, with its switches."""

from PySide6.QtWidgets import QFrame, QWidget

from core.messages import shortened, tr
from core.notation import sub
from core.teaching.lessons import Switch
from gui.plots.contour import Contour
from gui.plots.curve import Curve
from gui.plots.fit import Fit
from gui.plots.landscape import parameter_name
from gui.plots.plot import Plot
from gui.state.frame import Frame
from gui.state.lab import Lab
from gui.theme import Theme
from gui.widgets.buttons import icon_button, switch
from gui.widgets.fields import Choice
from gui.widgets.labels import Elided
from gui.widgets.layout import column, row


class Card(QFrame):
    def __init__(self, plot: Plot, lab: Lab, theme: Theme) -> None:
        super().__init__()
        self.plot, self._lab = plot, lab
        self._switches: list[tuple[QWidget, Switch, bool]] = []
        self.setProperty("role", "card")
        reframe = icon_button(theme, "frame", tr("Back to the framed view"), plot.reframe)
        self._head = row(Elided(plot.title, "title"), reframe, spacing=3, margins=(9, 3, 3, 0))
        self._head.setStretch(0, 1)
        self.setLayout(column(self._head, plot, spacing=0, margins=(1, 1, 1, 3)))
        lab.drawn.connect(self.draw)

    def add(self, widget: QWidget) -> None:
        """The switches are for the presenter, so they leave the room to the title when the type is large."""
        font = widget.font()
        font.setPointSizeF(font.pointSizeF() / self.plot.theme.scale)
        widget.setFont(font)
        self._head.insertWidget(self._head.count() - 1, widget)

    def add_switch(self, name: Switch, text: str, tip: str, *, inverted: bool = False) -> QWidget:
        button = switch(text, tip, lambda on: self._lab.view.switch(name, on != inverted))
        button.setObjectName(name)
        self._switches.append((button, name, inverted))
        self.add(button)
        return button

    def draw(self, frame: Frame) -> None:
        for button, name, inverted in self._switches:
            button.setProperty("checked", frame.on(name) != inverted)
        self.plot.draw(frame)


class ContourCard(Card):
    def __init__(self, lab: Lab, theme: Theme) -> None:
        super().__init__(Contour(lab, theme), lab, theme)
        self._axes = [
            Choice(name, self._choose_pair) for name in (tr("Parameter across"), tr("Parameter up"))
        ]
        self._problem: object = None
        for choice, name in zip(self._axes, ("across", "up"), strict=True):
            choice.setObjectName(name)
            self.add(choice)
            choice.shorten_to(lambda j: sub("θ", j))
        tip = tr("Give both axes one scale. Each step then leaves its ring at a right angle.")
        self._equal = self.add_switch(Switch.EQUAL_AXES, tr("Equal axes"), tip)
        tip = tr("Show each scaling's own bowl, on equal axes.")
        self._beside = self.add_switch(Switch.SIDE_BY_SIDE, tr("Side by side"), tip)
        self.add_switch(Switch.BOWL, tr("Bowl"), tr("Lift the rings to their height. Drag to turn the bowl."))

    def draw(self, frame: Frame) -> None:
        problem = frame.run.problem if frame.run else None
        for choice, j in zip(self._axes, frame.options.pair, strict=True):
            if problem is not self._problem:
                choice.offer(
                    {k: parameter_name(problem, k) for k in range(problem.parameters)} if problem else {}
                )
                choice.setVisible(choice.count() > 2)
            choice.choose(j)
        self._problem = problem
        scalings = {shown.run.problem.scaling for shown in frame.shown if shown.comparability.paths}
        self._beside.setVisible(len(scalings) > 1 or frame.on(Switch.SIDE_BY_SIDE))
        self._equal.setVisible(not frame.on(Switch.SIDE_BY_SIDE))
        self._equal.setEnabled(not frame.on(Switch.BOWL))
        super().draw(frame)

    def _choose_pair(self, _: object) -> None:
        """Choosing for one axis what the other has swaps the two."""
        old, (across, up) = self._lab.view.options.pair, (choice.currentData() for choice in self._axes)
        self._lab.view.set(pair=(across, up) if across != up else old[::-1])


class FitCard(Card):
    def __init__(self, lab: Lab, theme: Theme) -> None:
        super().__init__(Fit(lab, theme), lab, theme)
        self._names: tuple[str, ...] | None = None
        self._against = Choice(tr("What to plot"), lambda j: lab.view.set(feature=None if j < 0 else j))
        self._against.setToolTip(
            tr(
                "One feature's line goes through the points left once the "
                "other features' effect is taken out."
            )
        )
        self._against.setObjectName("against")
        self._against.setFixedWidth(196)
        self.add(self._against)

    def draw(self, frame: Frame) -> None:
        names = frame.run.problem.data.names if frame.run else ()
        if names != self._names:
            self._names = names
            self._against.offer(
                {-1: tr("Predicted against actual")} | {j: shortened(name) for j, name in enumerate(names)}
            )
            self._against.setVisible(len(names) > 1)
        self._against.choose(-1 if frame.options.feature is None else frame.options.feature)
        super().draw(frame)


class CurveCard(Card):
    def __init__(self, lab: Lab, theme: Theme) -> None:
        super().__init__(Curve(lab, theme), lab, theme)
        tip = tr(
            "On a log axis, each gridline is a multiple of the one below, so late progress stays visible."
        )
        self.add_switch(Switch.LINEAR_COST, tr("Log J"), tip, inverted=True)
        self.add_switch(
            Switch.ROWS_READ,
            tr("Rows read"),
            tr("Count the rows read instead of the iterations: the fair way to compare batch sizes."),
        )
