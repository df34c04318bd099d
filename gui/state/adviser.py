"""Keeping the diagnosis up to date, and setting up comparisons."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from weakref import WeakSet

import numpy as np
from PySide6.QtCore import QObject

from core.experiment import MAX_PINNED, Session
from core.files.snapshot import Trace
from core.messages import InputError, Message, later
from core.teaching.compare import coinciding_rules, comparison
from core.teaching.diagnose import Fix, diagnose, skipped_rows
from core.training.dataset import Dataset
from core.training.run import Run
from gui.state.lab import Lab
from gui.state.notices import Notice
from gui.state.view import Frame


class Adviser(QObject):
    def __init__(self, lab: Lab) -> None:
        super().__init__(lab)
        self._lab = lab
        self._judged: object = None
        self._compared: WeakSet[Run] = WeakSet()
        self._visited = -1
        lab.drawn.connect(self._judge)
        lab.document.edited.connect(self._forget_comparison)

    def compare(self, kind: str) -> None:
        lab = self._lab
        experiment, known = lab.document.experiment, lab.runs.current.problem if lab.runs.current else None

        def show(session: Session) -> None:
            if lab.document.experiment is experiment:
                self._show_comparison(kind, session)

        lab.playback.pause()
        lab.worker.submit(
            "open", lambda _: comparison(kind, experiment, known), show, label=later("Preparing the data")
        )

    def _show_comparison(self, kind: str, session: Session) -> None:
        """It takes the place of the last comparison, and of a lesson's pins, but never of the user's own."""
        lab = self._lab
        staged = lab.saved[1] if lab.saved and lab.document.source.lesson else ()
        recipes = list(map(Trace.of, session.pinned))
        kept = [
            run
            for run in lab.runs.pinned
            if run not in (*self._compared, *staged) and replace(Trace.of(run), last=0) not in recipes
        ]
        if (extra := len(kept) + len(session.pinned) - MAX_PINNED) > 0:
            template = later("There is no room for this comparison's runs. First unpin {count} of yours.")
            lab.notices.refuse(InputError(template, count=extra))
            return
        lab.document.edit(session.experiment)
        lab.runs.show(session.run, [*kept, *session.pinned], 0)
        switches = lab.view.looks.switches - {"side_by_side", "rows_read"}
        if kind == "scalings":
            switches = switches - {"bowl"} | {"side_by_side"}
        lab.view.set(tab="runs", switches=switches | {"rows_read"} if kind == "batches" else switches)
        notices = []
        if kind == "rules" and session.run and (finding := coinciding_rules(session.run.problem)):
            buttons = ((finding.fix.label, partial(self._compare_after, finding.fix)),) if finding.fix else ()
            notices.append(Notice(finding.message, "note", buttons))
        lab.notices.post("comparison", notices)
        self._compared.update(session.pinned)
        lab.playback.play()

    def _compare_after(self, fix: Fix) -> None:
        self._apply(fix)
        self.compare("rules")

    def _forget_comparison(self) -> None:
        self._lab.notices.post("comparison")

    def _apply(self, fix: Fix) -> None:
        self._lab.document.edit(fix.apply(self._lab.document.experiment))

    def _judge(self, frame: Frame) -> None:
        """Findings can change with the settings, with the outcome, and slowly as a noisy run goes on."""
        run = frame.run
        key = (
            (run, run.settings, run.status(run.last), (run.last // 50).bit_length()) if run else frame.trouble
        )
        if key == self._judged:
            return
        self._judged = key
        self._lab.notices.post("trouble", self._trouble(frame))
        findings = [
            Notice(
                each.message,
                "warning",
                ((each.fix.label, partial(self._apply, each.fix)),) if each.fix else (),
            )
            for each in (diagnose(run) if run else ())
        ]
        self._lab.notices.post("findings", findings)

    def _trouble(self, frame: Frame) -> Iterator[Notice]:
        if frame.run:
            data = frame.run.problem.data
            for message in skipped_rows(data):
                yield Notice(
                    message, "note", ((Message("fix", "Show the next"), partial(self._visit, data)),)
                )
        elif frame.trouble and len(self._lab.document.experiment.table):
            yield Notice(frame.trouble.message, "warning")

    def _visit(self, data: Dataset) -> None:
        """Go round the rows left out, landing on the cell at fault."""
        later_rows = data.skipped[data.skipped > self._visited]
        row = self._visited = int((later_rows if len(later_rows) else data.skipped)[0])
        in_use = (*data.roles.features, data.roles.target)
        unread = [j for j in in_use if not np.isfinite(data.table.columns[j].values[row])]
        self._lab.view.revealed.emit(row, min(unread, key=lambda j: not data.table.columns[j].numeric))
