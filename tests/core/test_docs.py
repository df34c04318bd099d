"""The examples in the manual work."""

import re

from pytest import approx

from core import fit
from resources import ROOT


def example(page, language):
    text = (ROOT.parent / "docs" / page).read_text(encoding="utf-8")
    return re.search(f"```{language}\n(.*?)```", text, re.S)[1]


def test_the_example_experiment_opens(tmp_path):
    (path := tmp_path / "example.descent").write_text(example("files.md", "json"), encoding="utf-8")
    assert fit(path).thetas[2] == approx([0.37, 0.84])


def test_the_python_example_runs(monkeypatch, capsys):
    monkeypatch.chdir(ROOT.parent)
    exec(example("scripting.md", "python"), {})
    assert capsys.readouterr().out.startswith("[0.37 0.84]\nconverged")
