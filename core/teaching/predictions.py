"""Predictions for a table of new rows, whose columns are matched to the model's by name."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from core.data.numbers import Style, convert, is_absent
from core.data.progress import Progress
from core.data.reading import Options, Reading
from core.data.rope import Rope, filled
from core.data.table import Column, Table, distinct_names
from core.maths.cost import Matrix, Vector
from core.messages import InputError, Message, later, listed, shortened, tr
from core.teaching.model import class_of, predicted_name
from core.training.dataset import Dataset
from core.training.problem import Problem
from core.training.variables import Variable

CELLS_AT_ONCE = 500_000


class Predictions(NamedTuple):
    table: Table  # the new rows, with the predictions beside them
    first_added: int  # column
    notes: list[Message]


def read_new_rows(read: Callable[[Options], Reading]) -> Reading:
    """New rows need not hold a number, though a table with nothing to fit is usually refused."""
    try:
        return read(Options())
    except InputError as refusal:
        try:
            return read(Options(header_row=1))
        except InputError:
            raise refusal from None


def predict_rows(problem: Problem, theta: Vector, reading: Reading, progress: Progress) -> Predictions:
    data, table = problem.data, reading.table
    columns = _matched(data, reading)
    values = [
        _values(data, variable, column) for variable, column in zip(data.variables, columns, strict=True)
    ]
    h, stride = np.empty(len(table)), CELLS_AT_ONCE // problem.parameters + 1
    for first in range(0, len(table), stride):
        progress(first / len(table))
        h[first : first + stride] = problem.predict(
            theta, inputs_of(data, [v[first : first + stride] for v in values])
        )
    h[table.left_out.array() | ~np.isfinite(h)] = np.nan
    failed = np.flatnonzero(np.isnan(h)).tolist()

    added = [Column.of(predicted_name(data) if data.classes else _predicted(data), h)]
    if data.classes:
        added.append(_words(_predicted(data), [class_of(data, each) for each in h.tolist()]))
    notes = [note for note in reading.notes if note.code not in ("units", "no_header")]
    if failed:
        reasons = [""] * len(table)
        for row in failed:
            progress(1.0)
            reasons[row] = _reason(data, columns, values, row, table.left_out[row])
        added.append(_words(tr("why not predicted"), reasons))
        template = later("Rows that could not be predicted: {count:,}. Each says why.")
        notes.insert(0, Message("not_predicted", template, count=len(failed)))
    names = distinct_names((each.name for each in added), (each.name for each in table.columns))
    added = [replace(column, name=name) for column, name in zip(added, names, strict=True)]
    return Predictions(Table.of([*table.columns, *added]), len(table.columns), notes)


def inputs_of(data: Dataset, values: Sequence[Vector]) -> Matrix:
    """From each variable's values. A row that lacks any is all NaN."""
    made = [each for variable, v in zip(data.variables, values, strict=True) for each in variable.inputs(v)]
    return np.where(
        np.isnan(np.column_stack(values)).any(axis=1, keepdims=True), np.nan, np.column_stack(made)
    )


def table_inputs(data: Dataset, row: int) -> Vector:
    """Those of one row of the model's own table."""
    values = []
    for variable in data.variables:
        column = data.table.columns[variable.column]
        values.append(
            np.array([column.values[row] if column.numeric else variable.value_of(column.text(row))])
        )
    inputs: Vector = inputs_of(data, values)[0]
    return inputs


def _predicted(data: Dataset) -> str:
    return tr("predicted {target}", target=data.target)


def _words(name: str, texts: list[str]) -> Column:
    return Column(name, Rope(filled(np.nan, len(texts))), Rope(np.array(texts, dtype=object)))


def _matched(data: Dataset, reading: Reading) -> list[Column]:
    """With no header, the columns must be the features in order, or else be laid out as the model's table."""
    theirs, ours = reading.table.columns, [data.table.columns[each.column] for each in data.variables]
    if reading.used.header_row == 0:
        if len(theirs) == len(ours):
            return list(theirs)
        if len(theirs) == len(data.table.columns):
            return [theirs[each.column] for each in data.variables]
    by_name = {name.casefold(): column for column in theirs for name in (column.label, column.name)}
    found = [by_name.get(each.name.casefold()) or by_name.get(each.label.casefold()) for each in ours]
    if missing := [each.name for each, match in zip(ours, found, strict=True) if match is None]:
        raise InputError(
            "The new rows have no column called {missing}. Their columns are: {names}.",
            missing=listed(missing),
            names=listed((column.name for column in theirs), 12),
        )
    return list(filter(None, found))


def _values(data: Dataset, variable: Variable, column: Column) -> Vector:
    if variable.levels or variable.since:
        texts = column.all_texts()
        value_of = {text: variable.value_of(text) for text in set(texts)}
        return np.array([value_of[text] for text in texts], dtype=float)
    unit = data.table.columns[variable.column].unit
    if unit and column.unit and unit.casefold() != column.unit.casefold():
        template = later("“{name}” is in {theirs} in the new rows, but in {ours} in the data.")
        raise InputError(template, name=shortened(column.name), theirs=column.unit, ours=unit)
    if column.numeric:
        return column.values.array()
    texts = column.all_texts()  # among a few new rows, two slips are enough to make it look like labels
    return np.fmax(convert(texts, Style())[0], convert(texts, Style(unit=unit))[0])


def _reason(data: Dataset, columns: list[Column], values: list[Vector], row: int, left_out: bool) -> str:
    if left_out:
        return tr("it is a total, or has too many or too few cells")
    for variable, column, each in zip(data.variables, columns, values, strict=True):
        if np.isnan(each[row]):
            if is_absent(text := column.text(row)):
                template = later("{name} is missing")
            elif variable.levels:
                template = later("{name} is “{text}”, which the data never had")
            else:
                template = later("{name} is “{text}”, which cannot be read")
            return tr(template, name=shortened(column.name), text=shortened(text))
    return tr("the result is too large")
