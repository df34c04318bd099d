"""Check my program, in the window."""

import numpy as np
from PySide6.QtWidgets import QLabel
from pytest import approx

from tests.gui.audit import faults


def paste_and_check(app, text):
    app.do("check_program")
    app.find("printed").setPlainText(text)
    app.click("run_check")


def test_a_wrong_program_is_explained_drawn_and_set_beside_the_right_step(three, drawn):
    three.click("Check my program…")
    paste_and_check(three, "<b>1</b>\n1: b=1.1000 w=1.8400 cost=0.6861\n2: b=0.7660 w=1.3044 cost=0.0831\n")
    assert (three.iteration, "from iteration 1 on" in three.text("verdict")) == (1, True)
    assert any("moves one θⱼ" in each.text() for each in three.tab("check").findChildren(QLabel))
    ink = three.find("fit").theme.runs[3]
    assert drawn("contour").one("line", ink).points == approx(np.array([[1.1, 1.84], [0.766, 1.3044]]))
    assert 10 ** drawn("curve").one("line", ink).points[:, 1] == approx([0.6861, 0.0831])
    x, y = drawn("fit").one("line", ink).points.T
    assert y == approx(1.1 + 1.84 * x)
    three.click("Show that step")
    right, theirs = "θ₁ ← 0 − 0.3 × (−8.3333) = 2.5", "θ₁ ← 0 − 0.3 × (−6.1333) = 1.84"
    assert three.tab("step").updates.grid.cells(1, 2) == [(right, theirs)]
    assert faults(three) == []
    three.tab("step").setFixedWidth(420)
    three.settle()
    assert three.tab("step").updates.grid.cells(2, 4) == [
        [f"{right}   (right)"],
        [f"{theirs}   (your program)"],
    ]


def test_a_setting_is_adopted_and_a_later_edit_ends_the_verdict(three, drawn):
    paste_and_check(three, "[0.256667 0.583333]\n[0.413700 0.940178]\n")
    assert three.lab.frame.checked.differences == ["other_alpha"]
    three.click("adopt")
    assert (three.find("alpha").text(), three.lab.frame.checked.verdict) == ("0.07", "same")
    three.fill("alpha", "0.2")
    assert three.find("printed").isVisible() and "0.256667" in three.find("printed").toPlainText()
    assert "your program" not in drawn("contour").words


def test_text_with_no_numbers_is_refused_and_kept(three):
    paste_and_check(three, "Traceback")
    assert ("no numbers" in three.message, three.find("printed").toPlainText()) == (True, "Traceback")
