"""The lessons, in the real window."""

import pytest
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QLabel

from core.teaching.lessons import built_in, read_lesson
from tests.core.teaching.test_built_in_lessons import ANSWERS
from tests.gui.driver import Button


def answer(app, question, wanted, *, rightly):
    exercise = app.panels.lesson.exercise
    if question.choices:
        texts = [choice.versions["en"] for choice in question.choices]
        app.click(exercise.choices[texts.index(wanted) - (not rightly)])
    else:
        wrong = ", ".join(str(1.2 * value + 7) for value in app.window.course.stage.expected.values)
        app.fill(exercise.answer, wanted if rightly else wrong)
    return exercise.verdict.text()[0]


@pytest.mark.parametrize("language", ["en", "zh_CN"])
def test_every_page_shows_and_every_exercise_is_judged(launch, language):
    app, answered = launch(language=language), set()
    app.do("lesson_1")
    for number, path in enumerate(built_in(), 1):
        for page in read_lesson(path).pages:
            panel, key = app.panels.lesson, f"{number}.{page.number}"
            assert page.title.versions[language] in [each.text() for each in panel.findChildren(QLabel)]
            assert not panel.page.horizontalScrollBar().maximum(), key
            if page.question:
                assert app.panels.tabs["step"].updates.isHidden() or not page.question.step
                assert answer(app, page.question, ANSWERS[key], rightly=False) == "✗", key
                assert answer(app, page.question, ANSWERS[key], rightly=True) == "✓", key
                assert panel.exercise.working.isVisible() == (page.question.working is not None)
                answered.add(key)
            before = app.iteration
            app.press("F7")
            assert app.iteration == before + 1, key
            app.click(panel.next)
    assert answered == ANSWERS.keys()
    assert app.window.course.lesson is None
    assert all(map(app.window.course.is_done, built_in()))


def test_a_lesson_puts_the_users_work_aside_and_gives_it_back(three):
    three.select(0, 1)
    three.type("9")
    three.press("F7", "F7", "Ctrl+K")
    three.do("lesson_5")
    assert three.cells()[0] != ["1", "9"]
    three.do("close_lesson")
    assert three.window.isWindowModified()
    assert (three.cells()[0], three.iteration, len(three.lab.runs.pinned)) == (["1", "9"], 2, 1)
    assert three.find("undo", QAction).isEnabled()


def test_work_put_aside_is_asked_about_before_it_is_replaced(three):
    three.fill("alpha", "0.2")
    three.do("lesson_2")
    asked = three.answering(Button.Cancel)
    three.do("sample_houses")
    assert asked == ["Save the changes to “Three points”?"]
    assert three.find("alpha").text() == "0.2"


def test_progress_is_remembered(launch):
    first = launch()
    first.do("lesson_3")
    first.click(first.panels.lesson.next)
    second = launch()
    second.do("lesson_3")
    assert second.window.course.stage.page.number == 2


def test_a_teachers_lesson_opens_and_its_markup_stays_text(app, tmp_path, choose_file):
    text = '<img src="x.png"> ![a](x.png) and J = [[cost]]'
    lesson = (
        f"format = 1\ntitle = 'Mine'\n[[page]]\ntitle = '<b>One'\ndata = 'three_points'\ntext = '{text}'\n"
    )
    choose_file(tmp_path / "mine.toml").write_text(lesson)
    app.do("open_lesson")
    shown = " ".join(each.text() for each in app.panels.lesson.page.findChildren(QLabel))
    assert "7.5" in shown
    assert "<img" not in shown
    (tmp_path / "mine.toml").write_text(lesson.replace("[[cost]]", "[[price]]"))
    app.do("open_lesson")
    assert app.message.startswith("mine.toml: page 1: ")


def test_a_saved_page_is_an_experiment_like_any_other(app, tmp_path, choose_file):
    app.do("lesson_2")
    choose_file(tmp_path / "page.descent")
    app.do("save")
    app.fill("alpha", "0.05")
    asked = app.answering(Button.Cancel)
    app.click(app.panels.lesson.next)
    assert (asked, app.find("alpha").text()) == (["Save the changes to “page.descent”?"], "0.05")


def test_other_data_closes_a_lesson_unless_its_page_asks_for_it(app):
    app.do("lesson_3")
    app.do("sample_houses")
    assert not app.panels.lesson.isVisible()
    app.do("lesson_8")
    app.click(app.panels.lesson.next)
    app.do("sample_taxi")
    assert app.panels.lesson.isVisible()
