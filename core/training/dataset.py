"""The numbers in use: a table's chosen columns, less the rows that cannot be used."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from core.data.limits import MAX_CELLS, MAX_FEATURES
from core.data.numbers import is_absent
from core.data.progress import Progress, silent
from core.data.roles import Roles
from core.data.table import Column, Table, clean_name
from core.maths.cost import Indices, Matrix, Vector
from core.maths.least_squares import Factor, factorise
from core.maths.scaling import Statistics
from core.messages import InputError, listed, shortened
from core.training.settings import LARGEST

MAX_LEVELS = 50
MAX_SPELLINGS = 10_000  # counting stops here, since a million names would take seconds to sort
BLOCK = 50_000  # rows


@dataclass(frozen=True, eq=False)
class Dataset:
    table: Table
    roles: Roles
    names: tuple[str, ...]  # of the features, with a text column as its indicators
    sources: tuple[int, ...]  # the table column behind each feature
    features: Matrix  # (N, n), in original units
    y: Vector
    used: Indices  # the table row behind each row
    skipped: Indices  # table rows with a missing or unreadable value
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


def select(table: Table, roles: Roles, progress: Progress = silent) -> Dataset:
    roles.check(table)
    target = table.columns[roles.target]
    y = target.values.array()
    wanted = ~table.left_out.array()
    usable = wanted & np.isfinite(y)
    cells: dict[int, Vector] = {}
    levels: dict[int, list[str]] = {}
    for index in roles.features:
        progress(0.0)
        column = table.columns[index]
        if column.numeric:
            cells[index] = column.values.array()
        else:
            cells[index], levels[index] = _coded(column, progress)
        usable &= np.isfinite(cells[index])
    used = np.flatnonzero(usable)
    if not len(used):
        raise _no_rows(table, roles)

    parts: list[tuple[str, int, int | None]] = []
    for index in roles.features:
        name = table.columns[index].name
        if index in levels:
            present = _present_levels(name, cells[index][used])
            parts += [(f"{name}={levels[index][code]}", index, code) for code in present[1:]]
        else:
            parts.append((name, index, None))
    if len(parts) > MAX_FEATURES or len(parts) * len(used) > MAX_CELLS:
        raise InputError(
            "With its text columns as indicators, the model has {count} features on {rows:,} rows. "
            "The limits are {most} features and {values:,} values.",
            count=len(parts),
            rows=len(used),
            most=MAX_FEATURES,
            values=MAX_CELLS,
        )
    kept = slice(None) if len(used) == len(y) else used  # a slice copies nothing
    features = np.empty((len(used), len(parts)), order="F")
    for j, (name, index, code) in enumerate(parts):
        features[:, j] = cells[index][kept] if code is None else cells[index][kept] == code
        _check_size(name, features[:, j])
    y = y[used]
    _check_size(target.name, y)
    statistics = Statistics.of(features)
    factor = factorise(features, y, statistics, lambda: progress(1.0))
    names, sources, _ = zip(*parts, strict=True)
    skipped = np.flatnonzero(wanted & ~usable)
    return Dataset(table, roles, names, sources, features, y, used, skipped, statistics, factor)


def _coded(column: Column, progress: Progress) -> tuple[Vector, list[str]]:
    """Each cell's place among the sorted levels, letter case aside, and each level's commonest spelling."""
    texts: list[str] = []
    counts: Counter[str] = Counter()
    for start in range(0, len(column.values), BLOCK):
        progress(0.0)
        texts += (block := column.all_texts(start, start + BLOCK))
        counts.update(block)
        if len(counts) > MAX_SPELLINGS:
            raise _too_many_levels(column.name, f"{MAX_SPELLINGS:,}+")
    spelling: dict[str, str] = {}
    for text, _ in counts.most_common():
        if not is_absent(text):
            spelling.setdefault(_level(text), clean_name(text))
    place = {level: code for code, level in enumerate(sorted(spelling))}
    codes = {text: place.get(_level(text), np.nan) for text in counts}
    return np.fromiter((codes[text] for text in texts), float), [spelling[level] for level in place]


def _level(text: str) -> str:
    return " ".join(text.casefold().split())


def _present_levels(name: str, codes: Vector) -> list[int]:
    present: list[int] = np.flatnonzero(np.bincount(codes.astype(np.intp))).tolist()
    if len(present) > MAX_LEVELS:
        raise _too_many_levels(name, f"{len(present):,}")
    if len(present) < 2:
        raise InputError(
            "“{name}” holds the same text in every row, so it explains nothing.", name=shortened(name)
        )
    return present


def _too_many_levels(name: str, count: str) -> InputError:
    return InputError(
        "“{name}” holds {count} different texts, and each would need a weight of its own. "
        "A text feature can have at most {most}.",
        name=shortened(name),
        count=count,
        most=MAX_LEVELS,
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
