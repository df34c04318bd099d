"""What a user asks for in place of the defaults: columns, settings and reading options."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from core.data.reading import Options, Reading
from core.experiment import Experiment, Session
from core.messages import Message
from core.training.settings import Dates, Model


@dataclass(frozen=True)
class Overrides:
    target: str | None = None
    features: tuple[str, ...] = ()
    settings: Mapping[str, object] = field(default_factory=dict)
    options: Options = field(default_factory=Options)

    def on_reading(self, reading: Reading) -> tuple[Session, list[Message]]:
        target = self.target
        if target is None and self.settings.get("model") == Model.LOGISTIC:
            target = reading.last_two_valued(self.features)
        roles, notes = reading.roles(target, self.features)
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
