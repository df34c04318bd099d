"""What Windows, macOS and input methods do differently."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from PySide6.QtCore import QCoreApplication, QEvent, QStandardPaths, Qt
from PySide6.QtGui import QInputMethodEvent, QKeyEvent
from PySide6.QtWidgets import QApplication

from gui.app import prepare_application
from gui.failure import home
from resources import ROOT

WITH_NO_CONSOLE = """
import os, sys, main
from gui import failure
failure.show_without_console = lambda text: os.write(1, text.encode())
sys.stdout = sys.stderr = None
{spoil}
sys.exit(main.main())
"""


@pytest.mark.parametrize(("commits", "cell"), [("７５", "75"), ("男", "男")])
def test_an_input_method_that_commits_at_once_loses_no_character(three, commits, cell):
    three.select(0, 0)
    for character in commits:
        (event := QInputMethodEvent()).setCommitString(character)
        QApplication.sendEvent(QApplication.focusWidget(), event)
    three.press("Return")
    assert three.cells()[0][0] == cell


def test_a_key_that_changes_the_table_is_held_back_while_a_plot_has_the_focus(three):
    def overridden(widget):
        widget.setFocus()
        event = QKeyEvent(QEvent.Type.ShortcutOverride, Qt.Key.Key_Minus, Qt.KeyboardModifier.ControlModifier)
        event.ignore()
        QApplication.sendEvent(widget, event)
        return event.isAccepted()

    assert (overridden(three.find("fit")), overridden(three.table)) == (True, False)


def test_f2_edits_a_cell_where_qt_has_no_key_for_it(three):
    three.table.setEditTriggers(three.table.EditTrigger.NoEditTriggers)
    three.select(1, 1)
    three.press("F2")
    assert QApplication.focusWidget().text() == "4"


def test_the_speed_has_keys_that_pinyin_leaves_alone(app):
    app.press("Alt+Right", "Alt+Right", "Alt+Left")
    assert app.text("pace") == "10/s"


def test_fcitx_is_reached_through_ibus(application, monkeypatch):
    monkeypatch.setenv("QT_IM_MODULE", "fcitx5")
    prepare_application()
    assert os.environ["QT_IM_MODULE"] == "ibus"


def test_the_file_dialogs_words_are_chinese(launch):
    launch(language="zh_CN")
    words = [
        ("QFileDialog", "&Look in:"),
        ("QAbstractFileIconProvider", "Folder"),
        ("QPlatformTheme", "Cancel"),
    ]
    assert [QCoreApplication.translate(*each) for each in words] == ["查找范围(&L)：", "文件夹", "取消"]
    assert QCoreApplication.translate("Nobody", "Unknown") == "Unknown"


def test_preferences_stay_where_qt_keeps_them(application, monkeypatch):
    monkeypatch.delenv("DESCENT_LAB_HOME", raising=False)
    assert home().parent == Path(
        QStandardPaths.writableLocation(QStandardPaths.StandardLocation.GenericConfigLocation)
    )


@pytest.mark.parametrize(
    ("spoil", "arguments", "words"),
    [("", ["a.csv", "b.csv"], "Only one file"), ("sys.modules['pyqtgraph'] = None", [], "could not start")],
)
def test_with_no_console_a_failure_to_start_is_shown(tmp_path, spoil, arguments, words):
    command = [sys.executable, "-c", WITH_NO_CONSOLE.format(spoil=spoil), *arguments]
    environment = os.environ | {"DESCENT_LAB_HOME": str(tmp_path)}
    done = subprocess.run(command, cwd=ROOT.parent, env=environment, capture_output=True, timeout=60)
    assert (words in done.stdout.decode(), done.returncode > 0) == (True, True)
    assert ("pyqtgraph" in (tmp_path / "descent-lab.log").read_text()) == bool(spoil)
