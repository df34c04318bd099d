"""A map for each scaling, in its own θ and with equal axes, so that each bowl shows its true shape."""

from collections.abc import Iterator

import numpy as np
from PySide6.QtCore import QRectF, Qt

from core.maths.cost import Matrix
from core.messages import tr
from core.notation import number
from core.teaching.compare import traits
from core.training.run import Run
from core.training.settings import SCALINGS
from gui.plots.landscape import Landscape, flat
from gui.state.runs import Shown
from gui.state.view import Frame
from gui.widgets.canvas import Align, Canvas

GAP = 6


class SideBySide:
    def __init__(self) -> None:
        self._maps: dict[Run, tuple[Landscape, Matrix]] = {}  # with the run's opening steps

    def paint_rings(self, canvas: Canvas, frame: Frame) -> None:
        for part, landscape, level, _ in self._parts(canvas, frame):
            landscape.paint_rings(part, level)

    def paint_paths(self, canvas: Canvas, frame: Frame) -> None:
        for part, landscape, _, group in self._parts(canvas, frame):
            ratio = number(float(f"{landscape.problem.bowl.condition**0.5:.2g}"))
            part.caption(traits(group[0].run)[0], Align.AlignTop | Align.AlignHCenter, canvas.theme.text)
            part.caption(tr("shape {ratio} : 1", ratio=ratio), Align.AlignBottom | Align.AlignHCenter)
            part.mark(landscape.centre, 6, 10, colour=canvas.theme.text)
            for shown in reversed(group):
                landscape.paint_path(part, shown.run, shown.at(frame.cursor), shown.style, flat)
            part.painter.setPen(canvas.theme.border)
            part.painter.setBrush(Qt.BrushStyle.NoBrush)
            part.painter.drawRect(part.rect)

    def _parts(self, canvas: Canvas, frame: Frame) -> Iterator[tuple[Canvas, Landscape, float, list[Shown]]]:
        kin = [shown for shown in frame.shown if shown.kinship.paths]
        groups = [group for name in SCALINGS if (group := [s for s in kin if s.run.problem.scaling == name])]
        whole, painter = canvas.rect, canvas.painter
        width = (whole.width() + GAP) / len(groups) - GAP
        for k, group in enumerate(groups):
            if (run := group[0].run) not in self._maps:
                landscape = Landscape(run.problem, frame.looks.pair)
                self._maps[run] = landscape, landscape.opening(run)
            landscape, opening = self._maps[run]
            rect = QRectF(whole.left() + k * (width + GAP), whole.top(), width, whole.height())
            starts = np.vstack([landscape.places(shown.run, [0]) for shown in group])
            usual, level = landscape.framing(starts)
            reach = 3 * np.abs(starts - landscape.centre).max()
            near = opening[(np.abs(opening - landscape.centre) < reach).all(axis=1)]
            box = _with_equal_axes(np.vstack([starts, near, landscape.centre]), usual, rect)
            painter.save()
            painter.setClipRect(rect, Qt.ClipOperation.IntersectClip)
            yield (
                Canvas(painter, rect, box, canvas.theme, exporting=canvas.exporting),
                landscape,
                level,
                group,
            )
            painter.restore()


def _with_equal_axes(essentials: Matrix, fallback: Matrix, rect: QRectF) -> Matrix:
    box = np.array([essentials.min(axis=0), essentials.max(axis=0)])
    if ((box[1] - box[0]) < 1e-6 * (fallback[1] - fallback[0])).all():
        box = fallback
    size = np.array([rect.width(), rect.height()])
    half = size * ((box[1] - box[0]) / size).max() * 0.72
    return np.array([box.mean(axis=0) - half, box.mean(axis=0) + half])
