"""Opening a data file or an experiment, with the overrides that the command line and the window share."""

from dataclasses import replace
from pathlib import Path

from core.data.progress import Progress, silent, stretch
from core.data.reading import read_file
from core.experiment import Session
from core.files.experiments import is_experiment, read_experiment
from core.messages import Message
from core.overrides import Overrides


def open_file(path: Path, overrides: Overrides, progress: Progress = silent) -> tuple[Session, list[Message]]:
    """An experiment is replayed to where it was saved, unless the overrides make it a different one."""
    if not is_experiment(path):
        return overrides.on_reading(read_file(path, overrides.options, progress))
    snapshot = read_experiment(path, stretch(progress, 0, 0.2))
    if (experiment := overrides.on_experiment(snapshot.experiment)) != snapshot.experiment:
        snapshot = replace(snapshot, experiment=experiment, run=None, cursor=0)
    return snapshot.restore(stretch(progress, 0.2, 1)), []
