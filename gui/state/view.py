"""How the runs are looked at. Nothing here changes a number."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from PySide6.QtCore import QObject, Signal

from core.maths.cost import Vector
from core.messages import InputError
from core.teaching.explain import Working
from core.training.run import Run
from gui.state.runs import Shown


@dataclass(frozen=True, eq=False)
class Looks:
    switches: frozenset[str] = frozenset()  # those of a lesson page's `show`
    tab: str = "step"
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
        self.looks = Looks()

    def set(self, **changes: Any) -> None:
        self.looks = replace(self.looks, **changes)
        self.changed.emit()

    def switch(self, name: str, on: bool) -> None:
        """The bowl and the side-by-side bowls take the same place."""
        off: Collection[str] = ("bowl", "side_by_side") if on and name in ("bowl", "side_by_side") else ()
        kept = self.looks.switches - {name, *off}
        self.set(switches=kept | {name} if on else kept)


@dataclass(frozen=True, eq=False)
class Frame:
    """All that a view needs in order to draw itself."""

    run: Run | None
    trouble: InputError | None
    cursor: int
    shown: tuple[Shown, ...]
    ghost: Shown | None
    preview: Run | None
    looks: Looks

    @property
    def iteration(self) -> int:
        """The current run's, which may have ended before a pinned one."""
        return min(self.cursor, self.run.last) if self.run else 0

    @property
    def pinned(self) -> tuple[Shown, ...]:
        return self.shown[1:] if self.run else self.shown

    @property
    def secret(self) -> bool:
        """Whether the learner is to work out the next step."""
        return self.looks.asked == self.iteration or self.on("practice")

    def on(self, switch: str) -> bool:
        return switch in self.looks.switches

    @cached_property
    def working(self) -> Working | None:
        """The step from the cursor onwards, if there can be one."""
        if not self.run or self.run.status(self.iteration) == "diverged":
            return None
        return Working(self.run, self.iteration)
