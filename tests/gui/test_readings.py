"""The four tabs: this step, weights, predict and runs."""

import pytest
from PySide6.QtWidgets import QApplication, QLabel

from core.teaching.compare import COMPARISONS


def lines(sheet):
    return [list(row) for row in sheet.contents.rows(0, sheet.contents.count)]


def test_this_step_shows_the_arithmetic_and_copies_it(three):
    tab = three.contents.tabs["step"]
    assert lines(tab.terms) == [
        ["1", "1", "2", "0", "−2", "−2"],
        ["2", "2", "4", "0", "−4", "−8"],
        ["3", "3", "5", "0", "−5", "−15"],
    ]
    assert [row[-2:] for row in tab.terms.contents.totals] == [["−11", "−25"], ["−3.6667", "−8.3333"]]
    assert lines(tab.updates)[1] == ["θ₁ ← 0 − 0.3 × (−8.3333) = 2.5"]
    tab.copy()
    assert "θ₁ ← 0 − 0.3 × (−8.3333) = 2.5" in QApplication.clipboard().text()


def test_pointing_at_a_row_lights_its_point(three):
    plain = three.find("fit").grab().toImage()
    three.contents.tabs["step"].terms.setFocus()
    three.press("Down", "Down")
    assert three.lab.frame.looks.hovered == 1
    assert three.find("fit").grab().toImage() != plain


def test_a_batch_lights_its_rows_in_the_table(app):
    app.choose("batching", "minibatch")
    app.click("more_settings")
    app.click("Shuffle")
    app.press("F7")
    assert app.table.itemDelegate().lit == {4, 5, 6, 7}


def test_practice_hides_the_step_and_names_a_slip(three):
    tab = three.contents.tabs["step"]
    three.click("practice")
    assert lines(tab.terms)[0] == ["1", "1", "2", "?", "?", "?"]
    assert not tab.updates.isVisible()
    three.fill("practice_answer", "1.1, 1.84")
    assert "one after the other" in three.text("practice_verdict")
    three.fill("practice_answer", "1.1, 2.5")
    assert three.text("practice_verdict").startswith("Right")
    assert tab.updates.isVisible()
    three.press("F7")
    assert not tab.updates.isVisible()


def test_weights_and_predictions_are_in_original_units(app):
    app.do("sample_houses")
    app.press("F8", "Ctrl+2")
    rows = lines(app.contents.tabs["weights"].sheet)
    assert [row[3] for row in rows] == ["20000", "100", "5000", "10000", "−800"]
    assert float(rows[1][2]) == pytest.approx(100, abs=0.01)
    app.press("Ctrl+3")
    tab = app.contents.tabs["predict"]
    for field, text in zip(tab.fields, ("5000", "3", "2", "20"), strict=True):
        app.fill(field, text)
    assert float(app.find("prediction").accessibleName().split("= ")[1]) == pytest.approx(539000, abs=5)
    assert any("outside the data" in each.text() for each in tab.findChildren(QLabel))


def test_a_pinned_run_follows_the_timeline_under_its_own_name(three):
    three.press("F7", "Ctrl+K", "F4")
    three.choose("rule", "sequential")
    three.press("F7", "F7", "Ctrl+4")
    current, pinned = lines(three.contents.tabs["runs"].sheet)
    assert (current[0], current[1], float(current[3])) == (
        "Sequential (current)",
        "2",
        pytest.approx(0.0831, abs=5e-5),
    )
    assert pinned[:4] == ["Simultaneous", "2", "6", "1.4798"]


def test_a_pinned_run_on_other_data_is_greyed(three):
    three.press("Ctrl+K", "Ctrl+4")
    three.select(0, 1)
    three.type("7")
    three.press("Return")
    assert three.contents.tabs["runs"].sheet.contents.greyed == [1]


@pytest.mark.parametrize("sample", ["three_points", "houses"])
@pytest.mark.parametrize("kind", COMPARISONS)
def test_each_comparison_runs_to_its_end_and_draws_every_way(app, sample, kind):
    app.do(f"sample_{sample}")
    app.do(f"compare_{kind}", wait=False)
    app.until(lambda: app.lab.playback.playing)
    app.press("F8")
    rows = lines(app.contents.tabs["runs"].sheet)
    assert len({row[0] for row in rows}) == (2 if kind == "rules" else 3)
    assert "Descending" not in [row[4] for row in rows]
    assert ("Diverged" in [row[4] for row in rows]) == (kind == "rates")
    before = app.find("contour").grab().toImage()
    app.click("bowl")
    assert app.find("contour").grab().toImage() != before


def test_coinciding_rules_offer_the_unscaled_data(three):
    three.choose("scaling", "standard")
    three.do("compare_rules", wait=False)
    three.until(lambda: "coincide" in three.message)
    three.contents.messages.buttons[0].click()
    three.until(lambda: three.lab.runs.pinned[0].problem.scaling == "none")
    three.press("F5")
    assert three.message == ""


def test_a_comparison_replaces_the_last_one_but_keeps_the_users_pins(three):
    three.press("Ctrl+K")
    (mine,) = three.lab.runs.pinned
    for kind, count in (("rates", 3), ("rules", 2)):
        three.do(f"compare_{kind}", wait=False)
        three.until(lambda: three.lab.playback.playing)
        three.press("F5")
        assert (three.lab.runs.pinned[0], len(three.lab.runs.pinned)) == (mine, count)
    three.press(*["Ctrl+K"] * 4)
    three.do("compare_rates")
    assert "unpin 1 of yours" in three.message
