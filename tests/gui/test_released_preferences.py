"""Preferences as a release wrote them."""

import shutil

from core.teaching.lessons import built_in
from gui.theme import DARK
from tests.test_released import RELEASE


def test_language_theme_layout_recent_files_and_progress_are_kept(launch, tmp_path):
    (tmp_path / "home").mkdir()
    shutil.copy(RELEASE / "preferences.ini", tmp_path / "home")
    app = launch()
    assert app.text("status") == "就绪"
    assert app.window.palette().window().color().name() == DARK.window
    assert app.find("rule").isVisible()
    left, right = app.find("top").sizes()
    assert right > 1.4 * left
    assert [path.name for path in app.lab.preferences.recent] == ["成绩.csv", "a, b.descent"]
    assert [app.window.course.is_done(path) for path in built_in()[:3]] == [True, False, False]
    app.do("lesson_3")
    assert app.window.course.stage.page.number == 3
