"""The verdict on a program's output, and all that is shown with it."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import NamedTuple

import numpy as np

from core.data.progress import Progress, stretch
from core.maths.cost import Indices, Matrix, Vector
from core.messages import InputError, Listed, Message, later, tr
from core.notation import bracketed, number, sub
from core.teaching.checking.matching import Match, nearest, timed_passages
from core.teaching.checking.printed import read_printed
from core.teaching.checking.program import Loop, Task, TooLong
from core.teaching.checking.quantities import Quantity, agrees, expected
from core.teaching.checking.search import Explanation, Search
from core.teaching.findings.finding import Fix
from core.training.problem import Problem
from core.training.settings import Settings

MOST_FEATURES = 100
MOST_DRAWN = 2000  # of the printed steps


class Verdict(StrEnum):
    SAME = "same"
    EXPLAINED = "explained"
    UNEXPLAINED = "unexplained"


class Theirs(NamedTuple):
    """The program's run at the iterations that it printed. What is not known is NaN."""

    iterations: Indices
    thetas: Matrix  # as it has them
    before: Matrix  # one iteration earlier
    ours: Matrix  # `thetas` under the right run's scaling
    alpha: float
    cost_iterations: Indices
    costs: Vector

    def arithmetic(self, iteration: int, j: int) -> str:
        """Its update of θⱼ on the way to that iteration, with the partial derivative that this implies."""
        (rows,) = np.nonzero(self.iterations == iteration)
        if not len(rows) or np.isnan(after := self.thetas[rows[0], j]):
            return ""
        if np.isnan(before := self.before[rows[0], j]):
            return f"{sub('θ', j)} = {number(after)}"
        with np.errstate(all="ignore"):
            partial = bracketed((before - after) / self.alpha)
        return f"{sub('θ', j)} ← {number(before)} − {number(self.alpha)} × {partial} = {number(after)}"

    def cost_at(self, iteration: int) -> str:
        return "".join(f"J = {number(cost)}" for cost in self.costs[self.cost_iterations == iteration][:1])


@dataclass(frozen=True, eq=False)
class Checked:
    problem: Problem
    settings: Settings
    verdict: Verdict
    differences: list[str]
    first_difference: int | None
    headline: Message
    messages: list[Message]
    reading: list[Message]  # which numbers were taken as what
    theirs: Theirs
    fix: Fix | None


def check(problem: Problem, settings: Settings, text: str, progress: Progress) -> Checked:
    if problem.parameters > MOST_FEATURES + 1:
        raise InputError("A program can be checked on at most {most} features.", most=MOST_FEATURES)
    task = Task(problem, plan := problem.plan(settings), problem.start(settings))
    printed = read_printed(text, problem.parameters, stretch(progress, 0, 0.05))
    passages = timed_passages(printed, settings.iterations, plan.batches.per_epoch)
    search = Search(task, passages, stretch(progress, 0.05, 1))
    explanations, right = search.explanations(), Loop(task, task.right)
    best = explanations[0] if explanations else None
    try:
        if best:
            matches = list(map(_timed_from_zero, best.matches)) if best.variant.anchor else best.matches
        else:
            ways = [nearest(right, timed) for timed in passages[0] if timed.table.candidates]
            matches = [max(ways, key=lambda way: (_departure(right, way) or (np.inf, 0))[1])]
        departures = [(found, match) for match in matches if (found := _departure(right, match))]
    except TooLong:
        raise InputError(
            "The output counts more iterations than can be replayed. Print the first ones."
        ) from None
    first, match = min(departures, key=lambda each: each[0][0], default=(None, matches[0]))

    verdict = Verdict.UNEXPLAINED if not best else Verdict.EXPLAINED if best.differences else Verdict.SAME
    named = {
        each.code: each.message(e.variant.program) for e in reversed(explanations) for each in e.differences
    }
    if verdict is Verdict.SAME:
        named, first = {}, None
    messages = [named[code] for code in sorted(named)]
    if verdict is Verdict.EXPLAINED and len(explanations) > 1:
        messages.append(_ambiguous(explanations))
    if verdict is Verdict.UNEXPLAINED:
        messages += _unexplained(right, match, first, search.untried)
    at = first[0] if first else None
    return Checked(
        problem,
        problem.resolve(settings),
        verdict,
        sorted(named),
        at,
        _headline(verdict, at),
        messages,
        list(_reading(matches)),
        _theirs(task, best, max(matches, key=lambda each: len(each.iterations))),
        _fix(best) if best and len(explanations) == 1 else None,
    )


def _timed_from_zero(match: Match) -> Match:
    """A run that was started from its first printed θ, with the iterations that its own counter gives."""
    table = match.table
    first = int(table.values[0, table.counters[0]]) if table.counters else 0
    return replace(match, iterations=match.iterations + first)


def _right_values(right: Loop, match: Match) -> tuple[Matrix, Matrix]:
    """For each row and each column in use: the right run's value, and whether it was printed."""
    found, columns = expected(right, match.iterations), list(match.meanings)
    wanted = [
        each._replace(form=None, original=each.original and each._replace(form=None) in found.quantities)
        for each in match.meanings.values()
    ]
    places = [found.quantities.index(each) for each in wanted]
    values, slack, may_overflow = (
        found.values[0][:, places],
        found.slack[0][:, places],
        found.may_overflow[0][:, places],
    )
    slack = np.where(slack < 0, np.inf, slack)  # from before the start
    return values, agrees(
        match.table.values[:, columns], match.table.slack[:, columns], values, slack, may_overflow
    ).astype(float)


def _departure(right: Loop, match: Match) -> tuple[int, int] | None:
    """The iteration and the row at which the printed numbers first leave the right run."""
    for rows in (slice(20), slice(None)):
        early = replace(match, table=match.table.rows(rows), iterations=match.iterations[rows])
        wrong = np.argwhere(_right_values(right, early)[1] == 0).tolist() if match.meanings else []
        if wrong:
            columns = list(match.meanings)
            return min(
                (max(0, int(match.when(columns[k])[row])), row) for row, k in wrong[: 2 * len(columns)]
            )
    return None


def _headline(verdict: Verdict, first: int | None) -> Message:
    if verdict is Verdict.SAME:
        template = later("Your program's numbers are those of the right run, to the digits printed.")
    elif verdict is Verdict.UNEXPLAINED:
        template = later(
            "Your program's numbers are not those of the right run, and no known difference explains them."
        )
    elif first is None:
        template = later("This reproduces your program's numbers:")
    else:
        template = later("Your program's numbers differ from iteration {count:,} on. This reproduces them:")
    return Message(verdict, template, count=first)


def _ambiguous(explanations: list[Explanation]) -> Message:
    return Message(
        "ambiguous",
        "These numbers fit more than one explanation, so only one of these need be true: {choices}. "
        "Print θ and J after each of the first five iterations, with ten digits, to tell them apart.",
        choices=Listed((" + ".join(each.code for each in e.differences) for e in explanations), 20),
    )


def _unexplained(
    right: Loop, match: Match, first: tuple[int, int] | None, untried: list[str]
) -> Iterator[Message]:
    if first:
        iteration, row = first
        part = replace(
            match, table=match.table.rows(slice(row, row + 1)), iterations=match.iterations[row : row + 1]
        )
        names = [_name(quantity) for quantity in match.meanings.values()]
        theirs, ours = (
            ", ".join(f"{name} = {number(value, 7)}" for name, value in zip(names[:8], values, strict=False))
            for values in (part.table.values[0, list(match.meanings)], _right_values(right, part)[0][0])
        )
        template = later(
            "They depart at iteration {count:,}, on line {line:,}.\n    yours:  {theirs}\n    right:  {ours}"
        )
        yield Message(
            "unexplained", template, count=iteration, line=part.table.lines[0], theirs=theirs, ours=ours
        )
    batches = right.task.plan.batches
    if batches.noisy and batches.shuffle:
        yield Message(
            "shuffled", "Your random batches cannot be the same as these. Turn shuffling off in both."
        )
    if untried:
        template = later("The search was stopped after a minute, before it had finished: {stages}.")
        yield Message("not_tried", template, stages=Listed(Message("stage", name) for name in untried))
    yield Message(
        "print_more",
        "Check that the data and the settings here are your program's. "
        "It helps most to print θ and J after each of the first five iterations, with ten digits.",
    )


def _name(quantity: Quantity) -> str:
    return "J" if quantity.j is None else sub("θ", quantity.j)


def _reading(matches: list[Match]) -> Iterator[Message]:
    for match in sorted(matches, key=lambda each: each.table.lines[0]):
        table, parts = match.table, []
        for c, quantity in match.meanings.items():
            name = (
                tr("{theta} in original units", theta=_name(quantity))
                if quantity.original
                else _name(quantity)
            )
            if quantity.shift < 0 and len(match.meanings) > 1:
                name = tr("J before the update")
            parts.append(f"{number(table.values[0, c], 7)} → {name}")
        when = match.when(next(iter(match.meanings))) if len(match.meanings) == 1 else match.iterations
        template = later("From line {line:,}, at iterations {first:,} to {last:,}: {parts}")
        if len(when) == 1:
            template = later("On line {line:,}, at iteration {first:,}: {parts}")
        yield Message(
            "reading",
            template,
            line=table.lines[0],
            first=max(0, when[0]),
            last=when[-1],
            parts=Listed(parts, 8),
        )


def _theirs(task: Task, best: Explanation | None, match: Match) -> Theirs:
    rows = np.unique(np.geomspace(1, len(match.iterations), MOST_DRAWN).astype(np.intp) - 1)
    rows = np.arange(len(match.iterations)) if len(match.iterations) <= MOST_DRAWN else rows
    iterations, values, scaler = match.iterations[rows], match.table.values[rows], task.problem.scaler
    if best:
        offset = match.iterations[0] if best.variant.anchor else 0
        thetas, before = (best.loop.thetas((iterations - offset - back).clip(0))[0] for back in (0, 1))
        before[iterations == offset] = np.nan
        with np.errstate(all="ignore"):
            ours = scaler.theta(best.loop.numbers.weights(thetas))
    else:
        thetas = np.full((len(rows), task.problem.parameters), np.nan)
        for c, quantity in match.meanings.items():
            if quantity.j is not None:
                thetas[:, quantity.j] = values[:, c]
        ours = thetas = (
            scaler.theta(thetas) if any(each.original for each in match.meanings.values()) else thetas
        )
        follows = np.diff(iterations, prepend=0) == 1
        before = np.where(follows[:, None], np.vstack([task.right.start, thetas[:-1]]), np.nan)
    cost = next((c for c, quantity in match.meanings.items() if quantity.j is None), None)
    if cost is not None:
        costs = match.when(cost)[rows].clip(0), values[:, cost]
    else:
        known = np.flatnonzero(np.isfinite(ours).all(axis=1))[: MOST_DRAWN // 10]
        with np.errstate(all="ignore"):
            costs = iterations[known], task.problem.objective.sketch.costs(ours[known])
    return Theirs(
        iterations, thetas, before, ours, best.variant.program.alpha if best else task.right.alpha, *costs
    )


def _fix(best: Explanation) -> Fix | None:
    settings: Mapping[str, object] = {
        key: value for each in best.differences for key, value in each.setting(best.variant.program).items()
    }
    return Fix(Message("fix", "Use my program's setting"), settings) if settings else None
