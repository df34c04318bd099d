"""One step's arithmetic. Its sums come from the rule itself; a row's terms are worked out on request."""

from functools import cached_property

import numpy as np

from core.maths.cost import Indices, Matrix, Rows, Vector
from core.maths.rules import RULES, unbiased
from core.messages import tr
from core.notation import bracketed, number, sub
from core.training.engine import batch_rows
from core.training.run import Run

_SUM = r"\frac{1}{N} \, \Sigma_i \left(h(x^{(i)}) - y^{(i)}\right) x_j^{(i)}"
FORMULAS = {
    "simultaneous": rf"\theta_j \leftarrow \theta_j - \alpha \cdot {_SUM}",
    "sequential": rf"\theta_j \leftarrow \theta_j - \alpha \cdot {_SUM}",
    "momentum": r"v \leftarrow \beta v + \nabla J, \quad \theta \leftarrow \theta - \alpha v",
    "adam": r"\theta \leftarrow \theta - \alpha \, \hat{m} \, / \, (\sqrt{\hat{v}} + \varepsilon)",
    "newton": r"\theta \leftarrow \theta - H^{+} \nabla J, \quad H = X^{T} X / N",
}
MOST_COPIED = 20_000  # cells


class Working:
    """The step that leads from `iteration` to the next."""

    def __init__(self, run: Run, iteration: int) -> None:
        self.problem, self.iteration = run.problem, iteration
        self.settings = run.settings_at(iteration)
        self.alpha = self.settings.alpha or 0.0
        self.before = run.position(iteration)
        self.theta = self.before.theta
        self.rows: Rows = next(batch_rows(self.problem, self.settings, iteration, 1))
        with np.errstate(all="ignore"):
            step = RULES[self.settings.rule](
                self.rows, self.theta, self.before.state, self.alpha, self.settings.beta
            )
        self.after, self.state, self.partials = step
        self.sequential = self.settings.rule == "sequential"

    @cached_property
    def batch(self) -> Indices | None:
        """The dataset's rows that this step reads; None for all of them."""
        if not self.problem.is_noisy(self.settings):
            return None
        return self.problem.batches(self.settings).rows(self.iteration, self.iteration + 1)[0]

    def data_rows(self, first: int, stop: int) -> Indices:
        stop = min(stop, self.rows.size)
        return np.arange(first, stop) if self.batch is None else self.batch[first:stop]

    def headings(self) -> list[str]:
        """Sequential updates have errors of their own for each θⱼ, taken at the half-moved point."""
        js = range(1, len(self.theta))
        terms = [f"{tr('error')}·{sub('x', j)}" for j in js]
        if self.sequential:
            pairs = ((f"{tr('error')} ({sub('θ', j - 1)}′)", term) for j, term in zip(js, terms, strict=True))
            terms = [heading for pair in pairs for heading in pair]
        return [tr("row"), *(sub("x", j) for j in js), "y", "h", tr("error"), *terms]

    def numbers(self, first: int, stop: int) -> Matrix:
        """Some rows of the table under `headings`."""
        indices = self.data_rows(first, stop)
        x, y, _ = self.problem.rows(indices)
        with np.errstate(all="ignore"):
            h = x @ self.theta
            errors = (h - y)[:, None]
            terms = errors * x[:, 1:]
            if self.sequential:
                moved = errors + np.cumsum(x * (self.after - self.theta), axis=1)[:, :-1]
                terms = np.stack([moved, moved * x[:, 1:]], axis=2).reshape(len(x), 2 * x.shape[1] - 2)
        return np.column_stack([self.problem.data.used[indices] + 1, x[:, 1:], y, h, errors, terms])

    def cells(self, first: int, stop: int) -> list[list[str]]:
        return [[str(int(row[0])), *map(number, row[1:])] for row in self.numbers(first, stop).tolist()]

    def totals(self) -> list[list[str]]:
        """The two rows under the table: each column's sum, then that divided by N, which is ∂J/∂θⱼ."""
        lines = []
        for label, factor in (("Σ", self.rows.size), (f"÷ {self.rows.size}", 1)):
            first, *others = (number(partial * factor) for partial in self.partials.tolist())
            spaced = [cell for other in others for cell in ("", other)] if self.sequential else others
            lines.append([label, *[""] * (len(self.theta) + 1), first, *spaced])
        return lines

    def update(self, j: int) -> str:
        """θⱼ's update with its numbers filled in."""
        before, alpha = "", number(self.alpha)
        match self.settings.rule:
            case "momentum":
                old, new = self.before.state.velocity[j], self.state.velocity[j]
                before = f"{sub('v', j)} ← {number(self.settings.beta)} × {bracketed(old)}"
                before += f" + {bracketed(self.partials[j])} = {number(new)};  "
                move = f"{alpha} × {bracketed(new)}"
            case "adam":
                mean, squares = unbiased(self.state)
                move = f"{alpha} × {bracketed(mean[j])} / (√{number(squares[j])} + 1e-8)"
            case "newton":
                move = bracketed(self.theta[j] - self.after[j])
            case _:
                move = f"{alpha} × {bracketed(self.partials[j])}"
        return f"{before}{sub('θ', j)} ← {number(self.theta[j])} − {move} = {number(self.after[j])}"

    def half_moved(self, j: int) -> Vector:
        """Where sequential updating stands when it takes θⱼ's partial."""
        return np.concatenate([self.after[:j], self.theta[j:]])

    def title(self) -> str:
        return tr("Iteration {now:,} → {next:,}", now=self.iteration, next=self.iteration + 1)

    def text(self) -> str:
        """The whole step, with tabs between the table's cells."""
        headings = self.headings()
        cells = self.cells(0, MOST_COPIED // len(headings))
        rest = [["…"]] * (len(cells) < self.rows.size)
        table = ["\t".join(row) for row in (headings, *cells, *rest, *self.totals())]
        return "\n".join([self.title(), *table, *map(self.update, range(len(self.theta)))]) + "\n"
