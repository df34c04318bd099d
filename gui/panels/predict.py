"""The model's answer for a new row."""

import math

import numpy as np
from PySide6.QtWidgets import QFormLayout, QLineEdit, QWidget

from core.messages import shortened, tr
from core.notation import exact, number
from core.teaching.findings.data import extrapolation
from core.training.dataset import Dataset
from core.typed import typed_number
from gui.state.frame import Frame
from gui.state.lab import Lab
from gui.theme import Theme
from gui.widgets.labels import Elided, label
from gui.widgets.layout import column, holder, row, scrolling


class Predict(QWidget):
    def __init__(self, lab: Lab, theme: Theme) -> None:
        super().__init__()
        self._lab = lab
        self._data: Dataset | None = None
        self.fields: list[QLineEdit] = []
        self._scroller = scrolling(column())
        self._ours, self._best = Elided("", "title"), Elided("", "title")
        self._ours.setObjectName("prediction")
        self._caution = label("", "caution", wrap=True)
        given = column(Elided(tr("A new x*, in original units"), "muted"), self._scroller)
        ours = column(Elided(tr("From the current θ"), "muted"), self._ours, spacing=1)
        best = column(Elided(tr("From least squares"), "muted"), self._best, spacing=1)
        layout = row(
            given, column(ours, best, self._caution, None, spacing=10), spacing=16, margins=(10, 8, 10, 6)
        )
        layout.setStretch(0, 1)
        layout.setStretch(1, 1)
        self.setLayout(layout)

    def draw(self, frame: Frame) -> None:
        run, new_x = frame.run, frame.options.new_x
        data = run.problem.data if run else None
        if data is not self._data:
            self._offer(data, frame)
        ours = best = "y* = ?"
        cautions = []
        if run and data and new_x is not None:
            ours, best = (
                f"{shortened(data.target, 20)} = {number(float(run.problem.predict(theta, new_x)))}"
                for theta in (run.record.thetas[frame.iteration], run.problem.objective.optimum)
            )
            cautions = list(map(str, extrapolation(data, new_x)))
        elif any(field.text().strip() for field in self.fields):
            cautions = [tr("Type a number for each feature.")]
        self._ours.show_text(ours)
        self._best.show_text(best)
        self._caution.setText(" ".join(cautions))

    def _offer(self, data: Dataset | None, frame: Frame) -> None:
        self._data, new_x = data, frame.options.new_x
        form, self.fields = QFormLayout(), []
        form.setContentsMargins(0, 0, 4, 0)
        form.setVerticalSpacing(4)
        for j, name in enumerate(data.names if data else ()):
            field = QLineEdit("" if new_x is None else exact(new_x[j]))
            field.setAccessibleName(name)
            if data:
                field.setPlaceholderText(
                    f"{number(data.statistics.low[j], 4)} … {number(data.statistics.high[j], 4)}"
                )
            field.textEdited.connect(self._read)
            form.addRow(label(shortened(name, 20)), field)
            self.fields.append(field)
        self._scroller.setWidget(holder(form, "page"))

    def _read(self) -> None:
        values = [typed_number(field.text()) for field in self.fields]
        self._lab.view.set(new_x=np.array(values) if all(map(math.isfinite, values)) else None)
