"""Dates as a feature."""

import pytest

import core
from core import InputError
from core.files.experiments import save_experiment
from core.files.opening import open_file
from core.files.snapshot import Snapshot
from core.overrides import Overrides


@pytest.fixture
def table(tmp_path):
    def written(dates, more=""):
        rows = "".join(f"{date}\t{more and k % 2}\t{k * k}\n" for k, date in enumerate(dates))
        (path := tmp_path / "d.tsv").write_text(f"when\t{more}\ty\n{rows}", "utf-8")
        return path

    return written


def days(path, **settings):
    session, _ = open_file(path, Overrides(settings=settings))
    return session.experiment.prepare().data.features[:, 0].tolist()


@pytest.mark.parametrize(
    ("dates", "expected"),
    [
        (["2024-02-28", "2024/3/1", "2024.3.13"], [0, 2, 14]),
        (["2024年3月1日", "2024年2月28日 星期三", "２０２４年３月１３号"], [2, 0, 14]),
        (["28/02/2024", "01/03/2024", "13/03/2024"], [0, 2, 14]),
        (["2/28/24", "3/1/24", "3/13/24"], [0, 2, 14]),
        (["01.02.2024", "02.02.2024", "01.03.2024"], [0, 1, 29]),
        (["Feb 28, 2024", "1 March 2024", "13-Mar-24"], [0, 2, 14]),
        (["2023年12月", "2024年1月", "2024年3月份"], [0, 31, 91]),
        (["Dec-23", "Jan-24", "Mar-24"], [0, 31, 91]),
        (["2023-12", "01/2024", "March 2024"], [0, 31, 91]),
        (["2023Q4", "2024年第一季度", "Q2 2024"], [0, 92, 183]),
        (["2024-03-01 06:00", "2024/3/1 6:00 PM", "2024年3月2日 下午12:00"], [0, 0.5, 1.25]),
        (["2024-03-01T00:00Z", "2024-03-01T20:00+08:00", "2024-03-02T00:00Z"], [0, 0.5, 1]),
    ],
)
def test_spellings_count_as_days_since_the_earliest(table, dates, expected):
    assert days(table(dates)) == expected


def test_dates_that_read_two_ways_ask_which(table):
    path = table(["01/02/2024", "01/03/2024", "01/05/2024"])
    with pytest.raises(InputError, match="2024-02-01 or 2024-01-02"):
        days(path)
    assert (days(path, date_order="dmy"), days(path, date_order="mdy")) == ([0, 29, 90], [0, 1, 3])
    with pytest.raises(InputError, match=r"dmy\|ymd"):
        days(table(["24-03-05", "24-03-06", "24-03-17"]))


def test_dates_are_a_default_only_where_nothing_else_is_and_labels_when_chosen_and_few(table):
    dates = ["2024-03-01", "2024-03-02", "2024-03-04"]
    as_days = ["when (days since 2024-03-01)"]
    assert core.fit(table(dates)).report()["features"] == as_days
    path = table(dates, "other")
    assert core.fit(path).report()["features"] == ["other"]
    assert core.fit(path, features="when").report()["features"] == ["when=2024-03-02", "when=2024-03-04"]
    assert core.fit(path, features="when", dates="days").report()["features"] == as_days
    many = table([f"2024-{month:02}-{day:02}" for month in (3, 4) for day in range(1, 27)], "other")
    assert core.fit(many, features="when").report()["features"] == as_days


def test_a_saved_experiment_keeps_its_days(table, tmp_path):
    session, _ = open_file(table(["2024-03-01", "2024-03-02", "2024-03-04"]), Overrides())
    save_experiment(path := tmp_path / "any name.json", Snapshot.of(session))
    assert days(path) == [0, 1, 3]
