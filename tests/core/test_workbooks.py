"""Excel and OpenDocument workbooks."""

import datetime
import zipfile

import openpyxl
import pytest

from core import InputError
from core.data import limits
from core.data.reading import Options, read_file
from tests.core.examples import THREE_POINTS, cells, left_out
from tests.core.workbooks import write_ods, write_xls, write_xlsx

POINTS = [["x", "y"], [1, 2], [2, 4], [3, 5]]


@pytest.fixture
def path(tmp_path):
    return tmp_path / "工作簿"  # the content tells the format, not the name


@pytest.fixture(params=[write_xlsx, write_xls, write_ods])
def read(request, path):
    def written_and_read(sheets, **options):
        request.param(path, sheets)
        return read_file(path, Options(**options))

    return written_and_read


def test_a_report_with_a_title_a_margin_and_a_total(read):
    rows = [
        ["房价表"],
        ["城市", "面积", "价格"],
        ["北京", 50, 1.234],
        ["上海", "60", 0.1],
        ["合计", 110, 1.334],
    ]
    reading = read({"数据": [[None], *([None, *row] for row in rows)]})
    assert cells(reading.table) == {
        "城市": ["北京", "上海", "合计"],
        "面积": [50, 60, 110],
        "价格": [1.234, 0.1, 1.334],
    }
    assert (left_out(reading.table), reading.used.header_row, reading.positions) == ([2], 3, (2, 3, 4))


def test_the_first_sheet_with_something_to_fit_is_read(read):
    reading = read({"empty": [], "about": [["Read me"], ["version", 2]], "data": POINTS})
    assert cells(reading.table) == THREE_POINTS
    assert (reading.sheets, reading.notes[-1].code) == (("empty", "about", "data"), "sheet")


def test_a_sheet_goes_by_name_or_position(read):
    sheets = {"first": [["a", "b"], [7, 8]], "第二": POINTS}
    assert cells(read(sheets, sheet="第二").table) == cells(read(sheets, sheet="2").table) == THREE_POINTS
    with pytest.raises(InputError, match="The sheets are: first, 第二"):
        read(sheets, sheet="3")


def test_a_stored_number_is_safe_from_the_decimal_mark_of_text_beside_it(read):
    rows = [["x", "y"], ["1,5", 1], [1.234, 2], ["1.234", 3], ["2,5", 4]]
    assert cells(read({"s": rows}).table)["x"] == [1.5, 1.234, 1234, 2.5]


def test_dates_and_truth_values_are_text(path):
    write_xlsx(path, {"s": [["day", "ok", "y"], [datetime.datetime(2024, 1, 5), True, 1]]})
    assert cells(read_file(path, Options()).table) == {"day": ["2024-01-05"], "ok": ["TRUE"], "y": [1]}


def test_a_sheet_longer_than_one_block(path):
    write_xlsx(path, {"s": [[f"c{j}" for j in range(300)], *([k] * 300 for k in range(110))]})
    assert cells(read_file(path, Options()).table)["c299"] == list(range(110))


def test_a_workbook_cut_short_is_refused(read, path):
    read({"s": POINTS})
    path.write_bytes(path.read_bytes()[:700])
    with pytest.raises(InputError, match="damaged"):
        read_file(path, Options())


def test_one_far_cell_is_refused_before_the_sheet_is_filled_in(path):
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["ALL1000000"] = 1
    book.save(path)
    with pytest.raises(InputError, match="limit is 50,000,000 cells"):
        read_file(path, Options())


def test_endlessly_repeated_rows_are_refused_before_they_are_made(path):
    write_ods(path, {"s": [[1, 2]]}, repeats=10**9)
    with pytest.raises(InputError, match="limit is 50,000,000 cells"):
        read_file(path, Options())


def test_the_size_limit_counts_unpacked_bytes(path, monkeypatch):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", bytes(2_000_000))
    monkeypatch.setattr(limits, "MAX_BYTES", 1_000_000)
    with pytest.raises(InputError, match="holds 2 MB"):
        read_file(path, Options())
