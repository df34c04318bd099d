import numpy as np
import pytest

from core.teaching.explain import MOST_COPIED, Working
from core.training.settings import BATCHINGS, RULE_NAMES


def test_a_step_is_copied_with_all_its_arithmetic(start):
    assert Working(start("three_points"), 0).text().splitlines() == [
        "Iteration 0 → 1",
        "row\tx₁\ty\th\terror\terror·x₁",
        "1\t1\t2\t0\t−2\t−2",
        "2\t2\t4\t0\t−4\t−8",
        "3\t3\t5\t0\t−5\t−15",
        "Σ\t\t\t\t−11\t−25",
        "÷ 3\t\t\t\t−3.6667\t−8.3333",
        "θ₀ ← 0 − 0.3 × (−3.6667) = 1.1",
        "θ₁ ← 0 − 0.3 × (−8.3333) = 2.5",
    ]


def test_a_sequential_step_shows_the_errors_at_the_half_moved_point(start):
    working = Working(start("three_points", rule="sequential"), 0)
    assert working.half_moved(1) == pytest.approx([1.1, 0])
    assert working.numbers(0, 3)[:, -2:] == pytest.approx(
        np.array([[-0.9, -0.9], [-2.9, -5.8], [-3.9, -11.7]])
    )


@pytest.mark.parametrize(
    ("rule", "line"),
    [
        ("momentum", "v₀ ← 0.9 × 0 + (−3.6667) = −3.6667;  θ₀ ← 0 − 0.3 × (−3.6667) = 1.1"),
        ("adam", "θ₀ ← 0 − 0.3 × (−3.6667) / (√13.444 + 1e-8) = 0.3"),
        ("newton", "θ₀ ← 0 − (−0.66667) = 0.66667"),
    ],
)
def test_each_rule_writes_out_its_own_update(start, rule, line):
    assert Working(start("three_points", rule=rule), 0).update(0) == line


@pytest.mark.parametrize("sample", ["houses", "penguins"])
@pytest.mark.parametrize("batching", BATCHINGS)
@pytest.mark.parametrize("rule", RULE_NAMES)
def test_the_working_is_the_recorded_step_and_its_rows_add_up(start, rule, batching, sample):
    run = start(sample, rule=rule, batching=batching).reach(15, insist=True)
    run.change(run.settings.changed({"alpha": run.settings.alpha / 2}))
    run.reach(30, insist=True)
    for k in (0, 1, 10, 14, 15, 29):
        working = Working(run, k)
        assert working.after == pytest.approx(run.record.thetas[k + 1], rel=1e-12)
        table, headings = working.numbers(0, 1000), working.headings()
        assert {len(headings)} == {table.shape[1], *map(len, working.totals())}
        summed = [j for j, cell in enumerate(working.totals()[1]) if j and cell]
        assert table[:, summed].mean(axis=0) == pytest.approx(working.partials, rel=1e-9, abs=1e-6)
        assert len(table) == np.diff(run.rows_read(np.array([k, k + 1])))[0]


def test_rows_keep_their_numbers_from_the_table_when_some_are_skipped(start):
    assert [row[0] for row in Working(start("penguins"), 0).cells(2, 4)] == ["3", "5"]


@pytest.mark.parametrize("rule", ["simultaneous", "sequential"])
def test_a_window_past_the_last_row_is_empty(start, rule):
    assert Working(start("three_points", rule=rule), 0).cells(3, 10) == []


def test_a_copy_of_large_data_is_cut_short_but_sums_every_row(start, experiment_of):
    run = start(experiment_of(np.arange(50_000), np.ones(50_000)))
    lines = Working(run, 0).text().splitlines()
    assert len(lines) < MOST_COPIED
    assert lines[-5] == "…"
    assert lines[-4].startswith("Σ\t\t\t\t−50000\t")
