"""A run: its record, and the settings under which each stretch of it was made."""

import math
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from core.data.progress import Progress, silent
from core.maths.cost import Indices, Vector, costs
from core.maths.rules import REMEMBERING, State
from core.messages import later
from core.training.engine import Chunk, Ends, Position, Request, advance, iterate
from core.training.problem import Problem
from core.training.record import Record
from core.training.settings import Settings

Status = Literal["descending", "converged", "diverged", "stopped"]
STATUS_NAMES = {
    "descending": later("Descending"),
    "converged": later("Converged"),
    "diverged": later("Diverged"),
    "stopped": later("Stopped at the limit"),
}


@dataclass(frozen=True)
class Segment:
    first: int  # the iteration from which these settings apply
    settings: Settings  # with α filled in


class Run:
    """The thread that owns a run takes a `request` from it and later hands the chunks to `extend`."""

    def __init__(self, problem: Problem, settings: Settings) -> None:
        self.problem = problem
        self.segments = [Segment(0, problem.resolve(settings))]
        self.record = Record(problem.parameters)
        start = problem.start(settings)[None]
        with np.errstate(all="ignore"):
            self.record.append(start, costs(problem.full_batch, start))
        self._states = [(0, State.fresh(problem.parameters))]  # enough to replay any step from nearby
        self._ends: dict[float, Ends] = {}

    @property
    def last(self) -> int:
        return len(self.record) - 1

    @property
    def settings(self) -> Settings:
        return self.segments[-1].settings

    @property
    def ended(self) -> bool:
        return self.status(self.last) != "descending"

    @property
    def can_go_on(self) -> bool:
        """Whether a step can still be asked for, as it can after convergence."""
        return self.status(self.last) != "diverged" and len(self.record) < self.record.capacity

    def settings_at(self, iteration: int) -> Settings:
        return self.segments[bisect_right(self.segments, iteration, key=lambda s: s.first) - 1].settings

    def ends(self, settings: Settings) -> Ends:
        if settings.tolerance not in self._ends:
            self._ends[settings.tolerance] = Ends.of(self.problem, settings, float(self.record.costs[0]))
        return self._ends[settings.tolerance]

    def status(self, iteration: int) -> Status:
        settings = self.settings_at(iteration)
        ends = self.ends(settings)
        if not self.record.costs[iteration] <= ends.ceiling:
            return "diverged"
        if self.problem.bowl.excess(self.record.thetas[iteration][None])[0] <= ends.goal:
            return "converged"
        return "stopped" if iteration >= min(settings.iterations, self.record.capacity - 1) else "descending"

    def position(self, iteration: int) -> Position:
        """θ from the record, and the rule's state replayed from the nearest one kept."""
        first, state = self._states[bisect_right(self._states, iteration, key=lambda kept: kept[0]) - 1]
        settings = self.settings_at(iteration)
        if first < iteration and settings.rule in REMEMBERING:
            kept = Position(first, self.record.thetas[first], state)
            with np.errstate(all="ignore"):
                state = iterate(self.problem, settings, kept, iteration - first)[1].state
        return Position(iteration, self.record.thetas[iteration].copy(), state)

    def request(self, until: int, seconds: float = math.inf, *, insist: bool = False) -> Request | None:
        """The work towards iteration `until`, if any. `insist` goes past convergence and the limit."""
        if until <= self.last or not self.can_go_on or (self.ended and not insist):
            return None
        ends, until = self.ends(self.settings), min(until, self.record.capacity - 1)
        if insist:
            ends = replace(ends, goal=-math.inf)
        else:
            until = min(until, self.settings.iterations)
        return Request(self.problem, self.settings, ends, self.position(self.last), until, seconds)

    def extend(self, chunks: Sequence[Chunk]) -> None:
        for chunk in chunks:
            self.record.append(chunk.thetas, chunk.costs)
            if self.settings.rule in REMEMBERING:
                self._states.append((self.last, chunk.position.state))

    def reach(self, until: int, progress: Progress = silent, *, insist: bool = False) -> "Run":
        """Advance on this thread."""
        while request := self.request(until, 0.02, insist=insist):
            progress(self.last / request.until)
            self.extend(advance(request))
        return self

    def finish(self, progress: Progress = silent) -> "Run":
        return self.reach(self.settings.iterations, progress)

    def cut(self, iteration: int) -> "Run":
        """A separate run that is this one up to `iteration`."""
        run = Run(self.problem, self.segments[0].settings)
        run.segments = [segment for segment in self.segments if segment.first <= iteration]
        run.record.append(self.record.thetas[1 : iteration + 1], self.record.costs[1 : iteration + 1])
        run._states = [kept for kept in self._states if kept[0] <= iteration]
        return run

    def change(self, settings: Settings) -> None:
        """Go on from the last iteration under other settings. A rule that takes over starts afresh."""
        settings = self.problem.resolve(settings)
        state = self.position(self.last).state
        if self.segments[-1].first == self.last:
            self.segments.pop()
            self._states = [kept for kept in self._states if kept[0] < self.last or kept[0] == 0]
            if self.segments:
                state = self.position(self.last).state
        if not self.segments or settings.rule != self.settings.rule:
            state = State.fresh(self.problem.parameters)
        if not self.segments or settings != self.settings:
            self.segments.append(Segment(self.last, settings))
        self._states.append((self.last, state))

    def rows_read(self, iterations: Indices) -> Indices:
        """The rows that the textbook algorithm has read on reaching each iteration."""
        total = np.zeros_like(iterations)
        ends = [segment.first for segment in self.segments[1:]] + [np.iinfo(np.intp).max]
        for segment, end in zip(self.segments, ends, strict=True):
            read_before = self.problem.batches(segment.settings).read_before
            total += read_before(np.clip(iterations, segment.first, end)) - read_before(
                np.array(segment.first)
            )
        return total

    def iteration_after(self, rows: float) -> int:
        """The last iteration reached within that many rows read, whether recorded yet or not."""
        iterations = range(self.record.capacity)
        return max(0, bisect_right(iterations, rows, key=lambda k: int(self.rows_read(np.array(k)))) - 1)

    def weights(self, iteration: int) -> Vector:
        return self.problem.scaler.weights(self.record.thetas[iteration])


def replay(problem: Problem, segments: Sequence[Segment], last: int, progress: Progress = silent) -> Run:
    """Make a run again from its segments. It stops short only where it diverges."""
    run = Run(problem, segments[0].settings)

    def overall(_: float) -> None:
        progress(run.last / last)

    for segment in segments[1:]:
        if run.reach(segment.first, overall, insist=True).last == segment.first:
            run.change(segment.settings)
    return run.reach(last, overall, insist=True)
