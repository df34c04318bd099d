"""The numbers in use: a table's chosen columns, less the rows that cannot be used."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from core.data.limits import MAX_CELLS, MAX_FEATURES
from core.data.progress import Progress, silent
from core.data.roles import Roles
from core.data.table import Table
from core.maths.cost import Indices, Matrix, Vector
from core.maths.least_squares import Factor, factorise
from core.maths.scaling import Statistics
from core.messages import InputError, listed, shortened
from core.training.settings import LARGEST, Shaping
from core.training.variables import Variable, read_variable


@dataclass(frozen=True, eq=False)
class Dataset:
    table: Table
    roles: Roles
    shaping: Shaping
    variables: tuple[Variable, ...]  # one for each column in use as a feature
    names: tuple[str, ...]  # of the features, with a text column as its indicators
    sources: tuple[int, ...]  # the table column behind each feature
    features: Matrix  # (N, n), in original units
    y: Vector
    used: Indices  # the table row behind each row
    skipped: Indices  # table rows with a missing or unreadable value
    gaps: tuple[int, ...]  # how many of those each feature's column lacks, then the target's
    statistics: Statistics
    factor: Factor

    @property
    def target(self) -> str:
        return self.table.columns[self.roles.target].name

    @property
    def size(self) -> int:
        return len(self.y)

    @cached_property
    def y_statistics(self) -> Statistics:
        return Statistics.of(self.y[:, None])

    @property
    def variance(self) -> float:
        return float(self.y_statistics.deviation[0] ** 2)

    def row_of(self, table_row: int) -> int | None:
        row = int(np.searchsorted(self.used, table_row))
        return row if row < self.size and self.used[row] == table_row else None


def select(table: Table, roles: Roles, shaping: Shaping, progress: Progress = silent) -> Dataset:
    roles.check(table)
    target = table.columns[roles.target]
    y = target.values.array()
    wanted = ~table.left_out.array()
    usable = wanted & np.isfinite(y)
    read = [read_variable(table.columns[index], index, shaping, progress) for index in roles.features]
    for _, cells in read:
        usable &= np.isfinite(cells)
    used = np.flatnonzero(usable)
    if not len(used):
        raise _no_rows(table, roles)

    kept = slice(None) if len(used) == len(y) else used  # a slice copies nothing
    variables, columns = zip(*(variable.narrowed(cells[kept]) for variable, cells in read), strict=True)
    parts = [(name, k, level) for k, each in enumerate(variables) for name, level in each.features]
    if len(parts) > MAX_FEATURES or len(parts) * len(used) > MAX_CELLS:
        raise InputError(
            "With its text columns as indicators, the model has {count} features on {rows:,} rows. "
            "The limits are {most} features and {values:,} values.",
            count=len(parts),
            rows=len(used),
            most=MAX_FEATURES,
            values=MAX_CELLS,
        )
    features = np.empty((len(used), len(parts)), order="F")
    for j, (name, k, level) in enumerate(parts):
        features[:, j] = columns[k] if level is None else columns[k] == level
        _check_size(name, features[:, j])
    y = y[used]
    _check_size(target.name, y)
    statistics = Statistics.of(features)
    factor = factorise(features, y, statistics, lambda: progress(1.0))
    names, sources = zip(*((name, variables[k].column) for name, k, _ in parts), strict=True)
    skipped = np.flatnonzero(wanted & ~usable)
    in_use = [*(cells for _, cells in read), target.values.array()]
    gaps = tuple(int(np.isnan(cells[skipped]).sum()) for cells in in_use)
    return Dataset(
        table, roles, shaping, variables, names, sources, features, y, used, skipped, gaps, statistics, factor
    )


def _check_size(name: str, values: Vector) -> None:
    largest = max(-values.min(), values.max())
    if largest > LARGEST or 0 < largest < 1 / LARGEST:
        raise InputError(
            "The values of “{name}” reach {value:.3g}, too extreme to square safely. "
            "Change its unit so that they lie between 1e-100 and 1e100.",
            name=shortened(name),
            value=largest,
        )


def _no_rows(table: Table, roles: Roles) -> InputError:
    names = listed(table.columns[index].name for index in (*roles.features, roles.target))
    return InputError("No row has a value in all the columns in use ({names}).", names=names)
