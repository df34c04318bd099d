"""How the runs are looked at. Nothing here changes a number."""

from dataclasses import dataclass, replace
from typing import Any

from PySide6.QtCore import QObject, Signal

from core.maths.cost import Vector
from core.teaching.lessons import Switch, Tab


@dataclass(frozen=True, eq=False)
class ViewOptions:
    switches: frozenset[Switch] = frozenset()
    tab: Tab = Tab.STEP
    pair: tuple[int, int] = (0, 1)  # the contour's two parameters
    feature: int | None = None  # the fit plot's, of several; None is predicted against actual
    hovered: int | None = None  # a table row
    selected: tuple[range, ...] = ()  # table rows
    new_x: Vector | None = None  # the row being predicted for
    asked: int | None = None  # the iteration whose step a lesson's question hides


class View(QObject):
    changed = Signal()
    revealed = Signal(int, int)  # the table is asked to show this row and column

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.options = ViewOptions()

    def reset(self, options: ViewOptions) -> None:
        """Unannounced, for a caller that is about to show other runs."""
        self.options = options

    def set(self, **changes: Any) -> None:
        self.options = replace(self.options, **changes)
        self.changed.emit()

    def switch(self, name: Switch, on: bool) -> None:
        """The bowl and the side-by-side bowls take the same place."""
        rivals = {Switch.BOWL, Switch.SIDE_BY_SIDE}
        off = rivals if on and name in rivals else set()
        kept = self.options.switches - {name, *off}
        self.set(switches=kept | {name} if on else kept)
