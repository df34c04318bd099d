"""HTML tables: what spreadsheets put on the clipboard, and what many systems export under the name .xls."""

import re
from collections.abc import Sequence
from html.parser import HTMLParser

from core.data.limits import MAX_COLUMNS, check_shape
from core.data.progress import Progress, silent
from core.data.tokens import Row

_START = re.compile(r"[\s\ufeff]*<[!?a-z]", re.I)


def table_rows(blocks: Sequence[str], progress: Progress = silent) -> list[Row]:
    """The rows of the page's largest table. There are none if the text is no page."""
    if not (blocks and _START.match(blocks[0])):
        return []
    page = _Page()
    for done, block in enumerate(blocks):
        progress(done / len(blocks))
        page.feed(block)
    page.close()
    largest = max(page.tables, key=lambda table: table.cells)
    largest.end_row()
    return [row + [""] * (largest.width - len(row)) for row in largest.rows]


class _Table:
    def __init__(self) -> None:
        self.rows: list[Row] = []
        self.width = self.cells = 0
        self.text: list[str] | None = None  # of the cell that is open
        self._spans = 1, 1
        self._merged: dict[int, tuple[int, str]] = {}  # for a column, the row above which this text fills it

    def start_row(self) -> None:
        self.end_row()
        self.rows.append([])

    def end_row(self) -> None:
        self.end_cell()
        if self.rows:
            self._fill_merged()

    def start_cell(self, down: int, across: int) -> None:
        if not self.rows:
            self.start_row()
        self.end_row()
        self.text, self._spans = [], (down, min(across, MAX_COLUMNS))

    def end_cell(self) -> None:
        if self.text is not None:
            (down, across), row = self._spans, self.rows[-1]
            for text in [" ".join("".join(self.text).split())] + [""] * (across - 1):
                if down > 1:
                    self._merged[len(row)] = len(self.rows) + down, text
                row.append(text)
            self.text, self.cells = None, self.cells + 1

    def _fill_merged(self) -> None:
        row = self.rows[-1]
        while (merged := self._merged.get(len(row))) and len(self.rows) < merged[0]:
            row.append(merged[1])
        self.width = max(self.width, len(row))
        check_shape(len(self.rows) - 1, self.width)


class _Page(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.tables = [_Table()]  # a fragment from the clipboard may have rows and no table round them
        self._open = list(self.tables)

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag == "table":
            self.tables.append(_Table())
            self._open.append(self.tables[-1])
        elif tag == "tr":
            self._open[-1].start_row()
        elif tag in ("td", "th"):
            given = dict(attrs)
            self._open[-1].start_cell(_count(given.get("rowspan")), _count(given.get("colspan")))
        elif tag in ("br", "p", "div"):
            self.handle_data(" ")
        elif tag == "sup":  # or 10<sup>3</sup> would be 103
            self.handle_data("^")

    def handle_endtag(self, tag: str) -> None:
        if tag in ("td", "th", "tr"):
            self._open[-1].end_cell()
        elif tag == "table" and len(self._open) > 1:
            self._open.pop().end_row()

    def handle_data(self, data: str) -> None:
        if (text := self._open[-1].text) is not None and self.lasttag not in ("script", "style"):
            text.append(data)


def _count(span: str | None) -> int:
    return max(1, int(span)) if span and re.fullmatch("[0-9]{1,9}", span) else 1
