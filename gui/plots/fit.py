"""The data, and the model's line through it."""

import re
from collections.abc import Hashable
from functools import partial
from typing import Any

import numpy as np
from PySide6.QtCore import Qt

from core.data.edits import delete_rows, put
from core.data.table import Table
from core.maths.cost import Indices, Matrix, Vector
from core.messages import shortened, tr
from core.notation import equation, exact, number
from core.teaching.explain import Working
from core.teaching.lessons import Tab
from core.teaching.model import importance
from core.training.dataset import Dataset
from gui.plots.plot import Plot, rounded, still_suits
from gui.plots.projection import MOST_POINTS, Model, Projection, rows_in
from gui.state.frame import Frame
from gui.state.lab import Lab
from gui.theme import Theme, faded
from gui.widgets.canvas import BOTTOM, MOST_ROUND_DOTS, TOP, Canvas

GRIP = 9  # pixels
MOST_TERMS = 6


class Fit(Plot):
    def __init__(self, lab: Lab, theme: Theme) -> None:
        super().__init__("fit", tr("Fitted line"), theme)
        self._lab = lab
        self._projection: Projection | None = None
        self._wanted = self.box
        self._extras: Hashable = None
        self._held: tuple[object, int] | None = None  # the gesture, and the table row being dragged
        self._hovered: int | None = None
        self._hinting = False
        lab.document.replaced.connect(self._forget)

    def _forget(self) -> None:
        """Another document gets a framing of its own."""
        self._projection = None

    def arrange(self, frame: Frame) -> None:
        if not (run := frame.run):
            self._projection, experiment = None, self._lab.document.experiment
            x, y = (experiment.table.columns[j].label for j in self._editable_columns() or (0, -1))
            self.name_axes((x, y) if self._editable_columns() else ("", ""))
            if not len(experiment.table):
                self._wanted = np.array([[0.0, 0.0], [10.0, 10.0]])
                self.frame_on(self._wanted)
            return
        old, data, new_x = self._projection, run.problem.data, frame.options.new_x
        feature = 0 if len(data.names) == 1 else frame.options.feature
        self.name(tr("Predicted against actual") if feature is None else tr("Fitted line"))
        same = old is not None and old.data is data and old.feature == feature
        extras = None if new_x is None or frame.options.tab != Tab.PREDICT else new_x.tobytes()
        if same and extras == self._extras:
            return
        new = self._projection = old if old and same else Projection(data, feature)
        self.name_axes(new.labels())
        early = Model.of(run, 0), Model(run.problem, Working(run, 0).after)
        wanted, essentials = new.framing(Model.best(run.problem), early, new_x if extras else None)
        alike = old is not None and (old.labels(), extras) == (new.labels(), self._extras)
        self._extras = extras
        # A few points clicked into an empty plot must not make it jump about.
        drawing = data.size < 20 and self.underMouse() and (alike or data.size == 1)
        inside = bool(((essentials >= self.box[0]) & (essentials <= self.box[1])).all())
        if not (
            self._held or (drawing and inside) or (alike and still_suits(self._wanted, wanted, essentials))
        ):
            self._wanted = wanted
            self.frame_on(wanted)
            self.reframe()

    def backdrop_key(self, frame: Frame) -> Hashable:
        return self._projection

    def paint_backdrop(self, canvas: Canvas, frame: Frame) -> None:
        self.grid(canvas)
        if (projection := self._projection) and frame.run:
            best = Model.best(frame.run.problem)
            if projection.still:
                self._paint_points(canvas, projection.points(projection.drawn_rows, best))
            canvas.line(projection.line(best, canvas.box), self.theme.text, 1.2, dashed=True)

    def paint_moving(self, canvas: Canvas, frame: Frame) -> None:
        if not ((projection := self._projection) and (run := frame.run)):
            return
        data, theme, model = projection.data, self.theme, Model.of(run, frame.iteration)
        points = projection.points(projection.moving_rows, model)
        colour = self.colour(frame)
        if data.size <= MOST_ROUND_DOTS:  # on only some points, they would look like flagged outliers
            canvas.segments(
                points, projection.on_line(points, model), faded(colour, 0.6 if data.size < 60 else 0.22)
            )
        if not projection.still:
            self._paint_points(canvas, points)
        for k, shown in enumerate(frame.pinned):
            if shown.comparability.paths:
                theirs = Model.of(shown.run, shown.at(frame.cursor))
                self._paint_pinned(canvas, projection, theirs, shown.style, 0.95 - 0.06 * k)
        if projection.feature is not None:
            canvas.line(projection.line(model, canvas.box), colour, 2.4)
        self._paint_highlights(canvas, frame, projection, model)
        self._paint_captions(canvas, projection, model, colour)
        if frame.options.new_x is not None and frame.options.tab == Tab.PREDICT:
            place, value = projection.prediction(frame.options.new_x, model)
            canvas.rule(0, [place[0]], theme.accent, 1, dashed=True)
            canvas.mark(
                projection.prediction(frame.options.new_x, Model.best(run.problem))[0],
                5,
                12,
                hollow=True,
                colour=theme.text,
            )
            canvas.mark(place, 5, 14, colour=theme.accent)
            canvas.label(place, f" y* = {number(value)} ", theme.accent, (-1, -1))

    def empty_text(self) -> str:
        return tr("Double-click to add a point.") if self._editable_columns() else super().empty_text()

    def click(self, place: Vector, event: Any) -> None:
        row, view = self._row_at(place), self._lab.view
        if event.button() == Qt.MouseButton.RightButton:
            if row is not None and self._editable_columns():
                self._lab.edit_table(partial(delete_rows, spans=[range(row, row + 1)]))
        elif row is not None:
            adding = event.modifiers() & (
                Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.ShiftModifier
            )
            kept = view.options.selected if adding else ()
            view.set(selected=kept if any(row in span for span in kept) else (*kept, range(row, row + 1)))
        elif event.double():
            self._put(len(self._lab.document.experiment.table), place, None)
        else:
            view.set(selected=())

    def drag(self, origin: Vector, place: Vector, event: Any) -> bool:
        if event.isStart() and self._editable_columns() and (row := self._row_at(origin)) is not None:
            self._held = object(), row
        if not self._held:
            return False
        gesture, row = self._held
        self._put(row, np.clip(place, *self.box), gesture)
        if event.isFinish():
            self._held = None
        return True

    def hover(self, place: Vector | None) -> None:
        row = self._held[1] if self._held else None if place is None else self._row_at(place)
        grips = row is not None and self._editable_columns()
        self.area.setCursor(Qt.CursorShape.OpenHandCursor if grips else Qt.CursorShape.ArrowCursor)
        if (row, place is not None) != (self._hovered, self._hinting):
            self._hovered, self._hinting = row, place is not None
            self._lab.view.set(hovered=row)

    def _editable_columns(self) -> tuple[int, int] | None:
        experiment = self._lab.document.experiment
        columns = (*experiment.roles.features, experiment.roles.target)
        usable = len(columns) == 2 and columns[1] >= 0 and not self._lab.loading
        return (
            (columns[0], columns[1])
            if usable and all(experiment.table.columns[j].numeric for j in columns)
            else None
        )

    def _put(self, row: int, place: Vector, gesture: object) -> None:
        def edit(table: Table) -> Table:
            for column, value in zip(columns or (), rounded(place, self.pixel), strict=True):
                table = put(table, row, column, [[exact(value)]])
            return table

        if columns := self._editable_columns():
            self._lab.edit_table(edit, gesture)

    def _row_at(self, place: Vector) -> int | None:
        """The table row of the drawn point under the pointer."""
        projection, frame = self._projection, self.frame
        if (
            not (projection and frame and frame.run)
            or projection.data.table is not self._lab.document.experiment.table
        ):
            return None
        rows = projection.drawn_rows
        with np.errstate(all="ignore"):
            gaps = np.hypot(
                *((projection.points(rows, Model.of(frame.run, frame.iteration)) - place) / self.pixel).T
            )
        nearest = int(np.nan_to_num(gaps, nan=np.inf).argmin())
        return int(projection.data.used[rows[nearest]]) if gaps[nearest] < GRIP * self.theme.scale else None

    def _paint_points(self, canvas: Canvas, points: Matrix) -> None:
        size, opacity = (
            (7.5, 1.0) if len(points) < 60 else (4.5, 0.75) if len(points) <= MOST_ROUND_DOTS else (2, 0.5)
        )
        canvas.dots(points, faded(self.theme.points, opacity), size)

    def _paint_pinned(
        self, canvas: Canvas, projection: Projection, model: Model, style: int, along: float
    ) -> None:
        colour = self.theme.runs[style]
        if projection.feature is not None:
            left, right = projection.line(model, canvas.box)
            canvas.line([left, right], colour, 1.6)
            with np.errstate(all="ignore"):
                canvas.mark(left + (right - left) * along, style, 9)
            return
        for point in projection.points(
            projection.moving_rows[:: len(projection.moving_rows) // 30 + 1], model
        ):
            canvas.mark(point, style, 7)

    def _paint_highlights(self, canvas: Canvas, frame: Frame, projection: Projection, model: Model) -> None:
        data, theme, options = projection.data, self.theme, frame.options
        batch = frame.working.batch if frame.working else None
        hovered = () if options.hovered is None else (range(options.hovered, options.hovered + 1),)
        groups: list[tuple[Indices | None, str]] = [
            (None if batch is None else batch[:MOST_POINTS], self.colour(frame)),
            (rows_in(data, options.selected) if options.selected else None, theme.accent),
            (rows_in(data, hovered) if hovered else None, theme.text),
        ]
        for rows, colour in groups:
            if rows is not None and len(rows):
                points = projection.points(rows, model)
                if len(rows) <= 64:
                    canvas.segments(
                        points, projection.on_line(points, model), colour, 2 if len(rows) < 9 else 1
                    )
                canvas.dots(points, colour, 11 if len(rows) < 9 else 7 if len(rows) <= MOST_ROUND_DOTS else 3)

    def _paint_captions(self, canvas: Canvas, projection: Projection, model: Model, colour: str) -> None:
        data, best = projection.data, model.problem.least_squares
        rising = projection.feature is None or best[projection.feature + 1] >= 0
        top, bottom = (TOP, BOTTOM[::-1]) if rising else (TOP[::-1], BOTTOM)
        weights = model.problem.scaler.weights(model.theta)
        canvas.caption(_equation(data, weights, best, canvas), top, self.theme.text)
        dashed = (
            tr("dashed: a perfect prediction") if projection.feature is None else tr("dashed: least squares")
        )
        canvas.caption(dashed, bottom)
        drawn = len(projection.drawn_rows)
        if drawn < data.size:
            canvas.caption(tr("{shown:,} of {count:,} points", shown=drawn, count=data.size), bottom)
        if self._hinting and self._editable_columns() and not canvas.exporting:
            hint = (
                tr("Double-click to add a point.")
                if self._hovered is None
                else tr("Drag to move it. Right-click to remove it.")
            )
            canvas.caption(hint, bottom, self.theme.accent)
        heights = (
            projection.points(projection.moving_rows[::8], model)
            if projection.feature is None
            else projection.line(model, canvas.box)
        )[:, 1]
        if (heights < canvas.box[0, 1]).all():
            canvas.caption(tr("↓ The model lies below this view."), bottom, colour)
        elif (heights > canvas.box[1, 1]).all():
            canvas.caption(tr("↑ The model lies above this view."), top, colour)


def _equation(data: Dataset, weights: Vector, best: Vector, canvas: Canvas) -> str:
    """As many of the largest terms as fit on about two lines. A line breaks only before a term."""
    ranked = np.argsort(-np.abs(importance(data, best)), kind="stable")  # at the optimum, so they stay put
    for count in range(min(len(ranked), MOST_TERMS), 0, -1):
        kept = np.sort(ranked[:count])
        names = [shortened(data.names[j], 24) for j in kept]
        text = equation(shortened(data.target, 24), names, [weights[0], *weights[1:][kept]])
        if canvas.painter.fontMetrics().horizontalAdvance(text) < 1.7 * canvas.rect.width():
            break
    return re.sub(r" (?![+−] )", "\u00a0", text if count == len(ranked) else text + " + …")
