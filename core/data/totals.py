"""Rows that sum up other rows. Fitted as data, one such row would outweigh all the rest."""

import math
import re

import numpy as np

from core.data.table import Table

_WORD = r"(grand |sub-? ?)?totals?|sum|average|avg|mean|summe|gesamt"
_CHINESE = r"[合总總小共累] *[计計]|总和|汇总|平均[值数]?|均值|全国"
_LABEL = re.compile(rf"({_WORD}|{_CHINESE})\s*(\(.*\)|（.*）)?\s*[:：]?", re.I)
_MENTION = re.compile(rf"\b({_WORD})\b|{_CHINESE}", re.I)
SEARCHED = 20_000  # rows; in a longer table only the two ends are


def total_rows(table: Table) -> list[int]:
    """Rows labelled as a total at either end, and rows anywhere whose label and sums both say so."""
    count = len(table)
    numbers = [column.values.array() for column in table.columns if column.numeric]
    ends = {0, *range(max(count - 3, 0), count)}
    spans = [range(count)] if count <= SEARCHED else [range(1), range(count - 3, count)]
    labels: dict[int, str] = {}
    for column in table.columns:
        for span in spans:
            texts = column.texts.array(span.start, span.stop).tolist()
            if found := {text for text in set(texts) if len(text) < 40 and _MENTION.search(text)}:
                labels |= {row: text for row, text in zip(span, texts, strict=True) if text in found}

    def sums(row: int, others: slice) -> list[bool]:
        """For each column with a value in this row, whether that is the sum of the others."""
        with np.errstate(all="ignore"):
            totals = [(values[row], np.nansum(values[others])) for values in numbers if values[row]]
        return [math.isclose(value, total, rel_tol=1e-3) for value, total in totals if not math.isnan(value)]

    rows: list[int] = []
    spellings = list(labels.values())
    for row in sorted(labels):
        since = rows[-1] + 1 if rows else 0
        named = row in ends and _LABEL.fullmatch(labels[row]) and spellings.count(labels[row]) == 1
        if named or (row - since > 1 and any(sums(row, slice(since, row)))):
            rows.append(row)
    if not rows and count > 3:
        # With no label the sums must all agree, and chance must be ruled out: 3, 6 follows 1, 2 and 2, 4.
        agree = sums(count - 1, slice(count - 1))
        unnamed = any(column.text(count - 2) and not column.text(count - 1) for column in table.columns)
        if agree and all(agree) and (unnamed or (len(agree) > 1 and count > 5)):
            rows.append(count - 1)
    return rows if len(rows) < count else []
