"""Rows that sum up other rows. Fitted as data, one such row would outweigh all the rest."""

import math
import re
from collections import Counter
from itertools import takewhile

import numpy as np

from core.data.table import Table

_WORD = r"(grand |sub-? ?)?totals?|sum|summe|gesamt"
_CHINESE = r"[合总總小共累]\s*[计計]|总和|求和|汇总|全国"
_TAIL = r"\s*(\(.*\)|（.*）)?\s*[:：]?"
_SUM = re.compile(rf"\b({_WORD})\b|{_CHINESE}", re.I)
_LABEL = re.compile(rf"({_WORD}|{_CHINESE}|average|avg|mean|平均[值数分]?|均值){_TAIL}", re.I)
# Alone, one of these may be a name: Max, or SD for South Dakota.
_STATISTIC = re.compile(
    r"(max(imum)?|min(imum)?|median|mode|range|count|var(iance)?|sd|std?\.? ?(dev\.?)?|standard deviation"
    rf"|最[大小高低][值分]?|中位数|众数|极差|方差|标准[偏]?差|计数|总分){_TAIL}",
    re.I,
)
SEARCHED = 20_000  # rows; in a longer table only the two ends are


def total_rows(table: Table) -> list[int]:
    """Rows labelled as a summary at either end, and rows anywhere whose label and sums both say so."""
    count = len(table)
    numbers = [column.values.array() for column in table.columns if column.numeric]
    spans = [range(count)] if count <= SEARCHED else [range(1), range(count - 20, count)]
    labels: dict[int, str] = {}
    for column in table.columns:
        for span in spans:
            texts = column.texts.array(span.start, span.stop).tolist()
            if found := {text for text in set(texts) if 0 < len(text) < 40 and _is_label(text)}:
                labels |= {row: text for row, text in zip(span, texts, strict=True) if text in found}

    def sums(row: int, others: slice) -> list[bool]:
        """For each column with a value in this row, whether that is the sum of the others."""
        with np.errstate(all="ignore"):
            totals = [(values[row], np.nansum(values[others])) for values in numbers if values[row]]
        return [math.isclose(value, total, rel_tol=1e-3) for value, total in totals if not math.isnan(value)]

    rows: list[int] = []
    named = _named_rows(labels, count)
    for row in sorted(labels):
        since = rows[-1] + 1 if rows else 0
        agree = sums(row, slice(since, row)) if row - since > 1 and _SUM.search(labels[row]) else []
        # A total may leave some columns unsummed, but one agreement among many is chance.
        if row in named or (any(agree) and 3 * sum(agree) >= len(agree)):
            rows.append(row)
    if not rows and count > 3:
        # With no label the sums must all agree, and chance must be ruled out: 3, 6 follows 1, 2 and 2, 4.
        agree = sums(count - 1, slice(count - 1))
        unnamed = any(column.text(count - 2) and not column.text(count - 1) for column in table.columns)
        if agree and all(agree) and (unnamed or (len(agree) > 1 and count > 5)):
            rows.append(count - 1)
    return rows if len(rows) < count else []


def _is_label(text: str) -> bool:
    return bool(_SUM.search(text) or _LABEL.fullmatch(text) or _STATISTIC.fullmatch(text))


def _named_rows(labels: dict[int, str], count: int) -> set[int]:
    """Totals at the ends, and a closing block of statistics. A label that recurs is a category."""
    spellings = Counter(labels.values())
    once = {row: text for row, text in labels.items() if spellings[text] == 1}
    plain = {row for row, text in once.items() if _LABEL.fullmatch(text)}
    statistics = {row for row, text in once.items() if _STATISTIC.fullmatch(text)}
    block = set(takewhile((plain | statistics).__contains__, reversed(range(count))))
    first = min(block if len(block & statistics) > 1 else block & plain, default=count)
    return set(range(first, count)) | {row for row in plain if row == 0 or row >= count - 3}
