import pytest

from core.teaching.compare import COMPARISONS, coinciding_rules, comparison, kinship, names
from core.teaching.samples import SAMPLES, load_sample
from core.training.settings import RULE_NAMES


def compared(kind, experiment, iterations=400):
    session = comparison(kind, experiment.with_settings({"iterations": iterations}))
    assert session.run.settings == session.run.problem.resolve(session.experiment.settings)
    return [run.finish() for run in (session.run, *session.pinned)]


def diverged(runs):
    return [run.status(run.last) == "diverged" for run in runs]


@pytest.mark.parametrize("sample", SAMPLES)
def test_three_rates_are_good_slow_and_too_large(sample):
    good, slow, _ = runs = compared("rates", load_sample(sample))
    assert diverged(runs) == [False, False, True]
    assert good.record.costs[5] < slow.record.costs[5] < slow.record.costs[0]
    assert all(name.startswith("α = ") for name in names(runs))


@pytest.mark.parametrize("sample", SAMPLES)
def test_the_rules_share_an_alpha_and_are_said_to_coincide_only_when_they_do(sample):
    together, in_turn = runs = compared("rules", load_sample(sample))
    assert (names(runs), diverged(runs)) == (["Simultaneous", "Sequential"], [False, False])
    assert together.settings.alpha == in_turn.settings.alpha
    same = together.record.thetas[:5] == pytest.approx(in_turn.record.thetas[:5])
    assert same == bool(coinciding_rules(together.problem)) == (sample == "noisy_line")


@pytest.mark.parametrize("sample", SAMPLES)
def test_each_scaling_gets_an_alpha_that_suits_it(sample):
    runs = compared("scalings", load_sample(sample))
    assert names(runs) == ["B: mean normalisation", "Unscaled", "A: min–max"]
    assert all(run.record.costs[-1] < run.record.costs[0] / 10 for run in runs)


@pytest.mark.parametrize("sample", SAMPLES)
def test_the_batchings_share_an_alpha_that_single_rows_can_bear(sample):
    runs = compared("batches", load_sample(sample))
    assert [name.split(" (")[0] for name in names(runs)] == ["Full batch", "Mini-batch", "Stochastic"]
    assert len({run.settings.alpha for run in runs}) == 1
    assert all(run.record.costs[-1] < run.record.costs[0] / 10 for run in runs)


@pytest.mark.parametrize("rule", RULE_NAMES)
@pytest.mark.parametrize("kind", COMPARISONS)
def test_a_comparison_works_whatever_was_set_before(kind, rule):
    odd = {"rule": rule, "alpha": 50, "batching": "minibatch", "batch_size": 2, "start": (1, 2)}
    runs = compared(kind, load_sample("taxi").with_settings(odd), 200)
    assert len(set(names(runs))) == len(runs)
    assert not any(diverged(runs[:2]))


@pytest.mark.parametrize("kind", COMPARISONS)
@pytest.mark.parametrize(("x", "y"), [([1], [2]), ([3, 3, 3], [1, 2, 4]), ([1, 2, 3], [0, 0, 0])])
def test_a_comparison_survives_degenerate_data(experiment_of, kind, x, y):
    assert not any(diverged(compared(kind, experiment_of(x, y), 20)[:2]))


def test_coinciding_rules_offer_the_unscaled_data_where_that_helps(experiment_of):
    experiment = experiment_of([1, 2, 3], [2, 4, 5])
    assert coinciding_rules(coinciding_rules(experiment.prepare()).fix.apply(experiment).prepare()) is None
    assert coinciding_rules(experiment_of([-1, 0, 1], [2, 4, 5]).prepare()).fix is None


def test_runs_are_named_by_what_differs(start):
    plain, changed = start("three_points"), start("three_points").reach(3)
    changed.change(changed.settings.changed({"alpha": 0.1}))
    assert names([]) == []
    assert names([plain]) == ["α = 0.3"]
    assert names([start("three_points", rule="newton")]) == ["Newton"]
    assert names([plain, changed]) == ["α = 0.3", "α = 0.3 → 0.1"]
    assert names([plain, start("three_points", start=(1, 2))]) == ["from (0, 0)", "from (1, 2)"]


def test_runs_are_comparable_as_far_as_their_data_agree():
    houses, again, by_area, taxi = (
        experiment.prepare().data
        for experiment in (
            load_sample("houses"),
            load_sample("houses"),
            load_sample("houses", features=("area",)),
            load_sample("taxi"),
        )
    )
    assert kinship(houses, again) == (True, True, None)
    assert kinship(houses, by_area)[:2] == (True, False)
    assert kinship(houses, taxi)[:2] == (False, False)
