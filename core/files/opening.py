"""Opening a data file or an experiment, with the overrides that the command line and the window share."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from core.data.progress import Progress, silent, stretch
from core.data.reading import Options, Reading, read_file
from core.experiment import Experiment, Session
from core.files.experiments import is_experiment, read_experiment
from core.messages import Message
from core.training.settings import Dates


@dataclass(frozen=True)
class Overrides:
    target: str | None = None
    features: tuple[str, ...] = ()
    settings: Mapping[str, object] = field(default_factory=dict)
    options: Options = field(default_factory=Options)

    def on_reading(self, reading: Reading) -> tuple[Session, list[Message]]:
        roles, notes = reading.roles(self.target, self.features)
        experiment = Experiment(reading.table, roles)
        if not self.features and any(reading.table.columns[j].dated for j in roles.features):
            experiment = experiment.with_settings({"dates": Dates.DAYS})
        return Session(experiment.with_settings(self.settings)), [*reading.notes, *notes]

    def on_experiment(self, experiment: Experiment) -> Experiment:
        if self.target is not None or self.features:
            reading, roles = Reading(experiment.table, (), Options()), experiment.roles
            if self.target is not None:
                roles = roles.with_target(reading.roles(self.target)[0].target)
            if self.features:
                roles = reading.roles(experiment.table.columns[roles.target].name, self.features)[0]
            experiment = experiment.with_roles(roles)
        return experiment.with_settings(self.settings)


def open_file(path: Path, overrides: Overrides, progress: Progress = silent) -> tuple[Session, list[Message]]:
    """An experiment is replayed to where it was saved, unless the overrides make it a different one."""
    if not is_experiment(path):
        return overrides.on_reading(read_file(path, overrides.options, progress))
    snapshot = read_experiment(path, stretch(progress, 0, 0.2))
    if (experiment := overrides.on_experiment(snapshot.experiment)) != snapshot.experiment:
        snapshot = replace(snapshot, experiment=experiment, run=None, cursor=0)
    return snapshot.restore(stretch(progress, 0.2, 1)), []
