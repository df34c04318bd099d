"""Excel and OpenDocument workbooks: from sheets to rows of cells."""

import datetime
import io
import re
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import islice

from core.data.delimited import Row
from core.data.limits import check_bytes, check_shape
from core.data.numbers import Stored, Style
from core.data.progress import Progress
from core.messages import InputError
from core.notation import exact

_ZIP, _OLE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_XLSX_CELL = re.compile(rb'<(?:\w+:)?c (?:[^>]*? )??r="([A-Z]+)(\d{1,12})"[^>/]*>')
_ODS_TAG = re.compile(rb"<table:(table|table-row|table-cell|covered-table-cell)(\s[^>]*)?>")
_REPEATED = re.compile(rb'-repeated="(\d{1,30})"')


def is_workbook(data: bytes) -> bool:
    return data.startswith((_ZIP, _OLE))


@contextmanager
def _explained() -> Iterator[None]:
    from python_calamine import CalamineError, PasswordError

    try:
        yield
    except PasswordError:
        raise InputError("The workbook is locked with a password. Save a copy without one.") from None
    except InputError:
        raise
    except BaseException as error:
        damage = (CalamineError, zipfile.BadZipFile, zlib.error, OSError, EOFError, RuntimeError, ValueError)
        # A Rust panic arrives as a BaseException whose class cannot be imported.
        if not isinstance(error, damage) and type(error).__name__ != "PanicException":
            raise
        raise InputError(
            "This file is damaged, or is not a workbook. Save the data again as .xlsx or CSV."
        ) from None


class Workbook:
    def __init__(self, data: bytes, progress: Progress) -> None:
        from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

        with _explained():
            if data.startswith(_ZIP):
                _check_size(zipfile.ZipFile(io.BytesIO(data)), progress)
            self._book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        sheets = [sheet for sheet in self._book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
        self.names = [s.name for s in sorted(sheets, key=lambda s: s.visible != SheetVisibleEnum.Visible)]

    def sheet(self, name: str) -> "Sheet":
        with _explained():
            sheet = self._book.get_sheet_by_name(name)
            if sheet.start is None:
                return Sheet(iter([]), 0, 0)
            check_shape(sheet.height - 1, sheet.width)
            indent = [""] * sheet.start[1]
            rows = (indent + [_cell(value) for value in row] for row in sheet.iter_rows())
            return Sheet(rows, sheet.start[0] + sheet.height, sheet.width)


class Sheet:
    """A sheet as blocks of rows, like `Delimited`."""

    separator = ""

    def __init__(self, rows: Iterator[Row], height: int, width: int) -> None:
        self._rows, self.height, self._block = rows, height, max(50, 30_000 // max(width, 1))
        self.head = list(islice(rows, self._block))

    def __len__(self) -> int:
        return self.height // self._block + 1

    def sample(self) -> list[Row]:
        return []

    def rest(self, styles: Sequence[Style]) -> Iterator[list[Row]]:
        while rows := list(islice(self._rows, self._block)):
            yield rows


def _cell(value: object) -> str:
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int | float):
        return Stored(exact(value))
    if isinstance(value, datetime.datetime) and value.time() == datetime.time():
        return str(value.date())
    return str(value)


def _check_size(archive: zipfile.ZipFile, progress: Progress) -> None:
    """calamine fills a sheet's whole rectangle, so one stray cell far away would take gigabytes."""
    check_bytes(sum(item.file_size for item in archive.infolist()))
    for item in archive.infolist():
        if item.filename == "content.xml":
            _check_ods(_stretches(archive, item, progress))
        elif re.search(r"worksheets/[^/]+\.xml$", item.filename):
            _check_xlsx(_stretches(archive, item, progress))


def _stretches(archive: zipfile.ZipFile, item: zipfile.ZipInfo, progress: Progress) -> Iterator[bytes]:
    """An XML member in pieces that end between tags."""
    with archive.open(item) as stream:
        rest = b""
        while piece := stream.read(1 << 18):
            progress(stream.tell() / item.file_size)
            whole, bracket, rest = (rest[-4096:] + piece).rpartition(b">")
            yield whole + bracket


def _check_xlsx(xml: Iterator[bytes]) -> None:
    width = 0
    for piece in xml:
        if cells := _XLSX_CELL.findall(piece):
            widest = max({letters for letters, _ in cells}, key=lambda letters: (len(letters), letters))
            width = max(width, sum((letter - 64) * 26**k for k, letter in enumerate(reversed(widest))))
            check_shape(max(int(row) for _, row in cells) - 1, width)


def _check_ods(xml: Iterator[bytes]) -> None:
    rows = column = width = 0
    for piece in xml:
        for tag, attributes in _ODS_TAG.findall(piece):
            count = int(found[1]) if (found := _REPEATED.search(attributes)) else 1
            if tag == b"table":
                rows = width = 0
            elif tag == b"table-row":
                rows, column = rows + count, 0
            else:
                column += count
                if b"value-type" in attributes:
                    width = max(width, column)
                    check_shape(rows - 1, width)
