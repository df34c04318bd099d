"""Gradient descent from Python."""

import math
import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from numpy.typing import ArrayLike

from core.data.progress import Progress, silent
from core.data.reading import Options, Reading
from core.data.table import Column, Table, distinct_names
from core.experiment import Session
from core.files.opening import Overrides, open_file
from core.messages import InputError, Message
from core.teaching.diagnose import diagnose, extrapolation, skipped_rows
from core.teaching.model import new_row
from core.training.run import Run


class Result:
    """A finished run, as `fit` returns it."""

    def __init__(self, run: Run, notes: Sequence[Message]) -> None:
        self._run, self._notes = run, notes
        self.status: str = run.status(run.last)
        self.iterations = run.last
        self.thetas = run.record.thetas.copy()
        self.costs = run.record.costs.copy()
        self.theta = self.thetas[-1]
        self.cost = float(self.costs[-1])
        self.weights = run.weights(run.last)

    def predict(self, features: Sequence[float]) -> float:
        """The descended model's value for one new row, given in original units."""
        return self._run.problem.predict(self.theta, new_row(self._run.problem.data, features))

    def report(self, predict: Sequence[float] | None = None) -> dict[str, Any]:
        """The object that `descent-lab fit --json` prints."""
        problem, settings, data = self._run.problem, self._run.settings, self._run.problem.data
        messages = [*self._notes, *skipped_rows(data), *(finding.message for finding in diagnose(self._run))]
        if predict is not None:
            messages += extrapolation(data, new_row(data, predict))
        return {
            "target": data.target,
            "features": list(data.names),
            "rows": data.size,
            "skipped_rows": len(data.skipped),
            "alpha": None if settings.rule == "newton" else settings.alpha,
            "alpha_limit": _finite(problem.alpha_limit(settings)),
            "iterations": self.iterations,
            "status": self.status,
            "theta": list(map(_finite, self.theta)),
            "weights": list(map(_finite, self.weights)),
            "cost": _finite(self.cost),
            "least_squares": {
                "weights": list(map(_finite, problem.least_squares)),
                "cost": _finite(problem.bowl.least_cost),
                "rank": problem.bowl.rank,
            },
            "prediction": None if predict is None else _finite(self.predict(predict)),
            "messages": [{"code": message.code, "text": str(message)} for message in messages],
        }


def fit(
    data: str | os.PathLike[str] | Mapping[str, ArrayLike],
    *,
    target: str | None = None,
    features: Sequence[str] = (),
    **settings: Any,
) -> Result:
    """Run gradient descent on a file, or on columns of numbers by name.

    The settings are those of the command line, such as `alpha=0.3` and `batch_size=4`.
    Raises `InputError` for input that cannot be used.
    """
    overrides = Overrides(target, (features,) if isinstance(features, str) else tuple(features), settings)
    if isinstance(data, str | os.PathLike):
        session, notes = open_file(Path(data), overrides)
    else:
        session, notes = overrides.on_reading(Reading(_table(data), (), Options()))
    return Result(finish(session)[1], notes)


def finish(session: Session, progress: Progress = silent) -> tuple[Session, Run]:
    """Take a session's run to its end."""
    run = session.run or Run(session.experiment.prepare(None, progress), session.experiment.settings)
    return replace(session, run=run, cursor=run.finish(progress).last), run


def _table(columns: Mapping[str, ArrayLike]) -> Table:
    refusal = InputError("The columns must be lists of numbers, all of one length.")
    try:
        built = [
            Column.of(name, columns[key])
            for name, key in zip(distinct_names(map(str, columns)), columns, strict=True)
        ]
    except (TypeError, ValueError):
        raise refusal from None
    if len({column.values.array().shape for column in built}) != 1 or built[0].values.array().ndim != 1:
        raise refusal
    return Table.of(built)


def _finite(value: float | None) -> float | None:
    return float(value) if value is not None and math.isfinite(value) else None
