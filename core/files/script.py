"""A run as a NumPy script that a student can read, run and hand in."""

from collections.abc import Iterator
from pathlib import Path
from textwrap import indent

from core.data.progress import Progress, silent
from core.files.atomic import write_atomically
from core.maths.scaling import Scaling
from core.messages import tr
from core.notation import exact
from core.teaching.rules import rule_notes
from core.training.engine import Plan
from core.training.run import RunView
from core.training.settings import Settings

_SCALINGS = {
    Scaling.NONE: ("np.zeros(n)", "np.ones(n)"),
    Scaling.MINMAX: ("features.min(axis=0)", "np.ptp(features, axis=0)"),
    Scaling.MEAN: ("features.mean(axis=0)", "np.ptp(features, axis=0)"),
    Scaling.STANDARD: ("features.mean(axis=0)", "features.std(axis=0)"),
    Scaling.SAMPLE: ("features.mean(axis=0)", "features.std(axis=0, ddof=min(1, N - 1))"),
}
_MODEL = '''

def h(X, theta):
    """h(x) = θᵀx"""
    return X @ theta


def J(X, y, theta):
    """J(θ) = 1/(2N) · Σ (h(x) − y)²"""
    return np.sum((h(X, theta) - y) ** 2) / (2 * len(y))


def gradient(X, y, theta):
    """∂J/∂θⱼ = 1/N · Σ (h(x) − y) · xⱼ"""
    return (h(X, theta) - y) @ X / len(y)
'''
_BITS = """

def random_bits(skip, count):
    return np.random.PCG64({seed}).advance(skip).random_raw(count)
"""
_SHUFFLED = """

@functools.lru_cache(maxsize=1)
def shuffled(epoch):
    return np.argsort(random_bits(epoch * N, N) >> np.uint64(32), kind="stable")
"""
# The rows of iteration k, by (in epochs, shuffled).
_BATCHES = {
    (True, True): "epoch, pile = divmod(k, {piles})\nrows = shuffled(epoch)[pile * B : (pile + 1) * B]",
    (True, False): "pile = k % {piles}\nrows = slice(pile * B, (pile + 1) * B)",
    (False, True): "rows = (random_bits(k * B, B) % np.uint64(N)).astype(int)",
    (False, False): "rows = np.arange(k * B, (k + 1) * B) % N",
}


def save_script(path: Path, run: RunView, progress: Progress = silent) -> None:
    write_atomically(path, (piece.encode() for piece in _script(run, progress)))


def _script(run: RunView, progress: Progress) -> Iterator[str]:
    """Column names appear only as string literals, never in a comment, where a line break would end it."""
    problem, data = run.problem, run.problem.data
    shuffled = [plan.batches for _, plan, _ in run.stretches() if plan.batches.noisy and plan.batches.shuffle]
    shuffles_epochs = any(batches.in_epochs for batches in shuffled)
    about = tr("Gradient descent for linear regression: a run from Descent Lab. It needs only NumPy.")
    yield f'"""{about}"""\n\n'
    if shuffles_epochs:
        yield "import functools\n\n"
    yield "import numpy as np\n\n"
    yield f"feature_names = {list(data.names)!r}\ntarget_name = {data.target!r}\n\n"
    yield f'# {tr("One row for each example: its features in their original units, then y.")}\nDATA = """\n'
    stride = 10_000 // problem.parameters
    for start in range(0, data.size, stride):
        progress(start / data.size)
        rows = zip(
            data.features[start : start + stride].tolist(),
            data.y[start : start + stride].tolist(),
            strict=True,
        )
        yield "".join(", ".join(map(exact, (*x, y))) + "\n" for x, y in rows)
    offset, spread = _SCALINGS[problem.scaling]
    yield '"""\ndata = np.loadtxt(DATA.splitlines(), delimiter=",", ndmin=2)\n'
    yield "features, y = data[:, :-1], data[:, -1]\nN, n = features.shape\n\n"
    yield f"# {tr('Feature scaling, then x₀ = 1.')}\noffset = {offset}\nspread = {spread}\n"
    if problem.scaling is not Scaling.NONE and (data.statistics.deviation == 0).any():
        yield "constant = np.ptp(features, axis=0) == 0\n"
        yield "offset[constant], spread[constant] = features[0, constant], 1\n"
    yield "X = np.column_stack([np.ones(N), (features - offset) / spread])\n" + _MODEL
    functions = dict.fromkeys(rule_notes(segment.settings.rule).functions for segment in run.segments)
    yield from (f"\n{text}" for text in functions if text)
    if shuffled:
        yield _BITS.format(seed=run.settings.seed)
    if shuffles_epochs:
        yield _SHUFFLED
    yield f"\n\ntheta = np.array({run.record.thetas[0].tolist()})\n"
    yield from _loops(run)
    yield f"\n# {tr('The same model in the original units.')}\n"
    yield "slopes = theta[1:] / spread\nweights = np.append(theta[0] - slopes @ offset, slopes)\n\n"
    yield 'print("J =", float(J(X, y, theta)))\nprint("weights =", weights.tolist())\n'
    yield 'print("theta =", theta.tolist())\n'


def _loops(run: RunView) -> Iterator[str]:
    """One loop for each stretch of the run."""
    previous = None
    for segment, plan, end in run.stretches():
        settings, lines = segment.settings, [""]
        if plan.rule.uses_alpha:
            decaying = f"first_alpha, decay = {plan.alpha!r}, {plan.decay!r}"
            lines.append(decaying if plan.decay else f"alpha = {plan.alpha!r}")
        if plan.rule.uses_beta:
            lines.append(f"beta = {settings.beta!r}")
        if settings.rule != previous and (setup := rule_notes(settings.rule).setup):
            lines.append(setup)
        if plan.batches.noisy:
            lines.append(f"B = {plan.batches.size}")
        lines += [f"for k in range({segment.first}, {end}):", indent(loop_body(settings, plan), "    "), ""]
        yield "\n".join(lines)
        previous = settings.rule


def loop_body(settings: Settings, plan: Plan) -> str:
    """The lines that make iteration k."""
    batches, lines = plan.batches, []
    if plan.rule.uses_alpha and plan.decay:
        lines.append("alpha = first_alpha / (1 + decay * k)")
    if batches.noisy:
        lines.append(_BATCHES[batches.in_epochs, batches.shuffle].format(piles=batches.per_epoch))
    rows = "[rows]" if batches.noisy else ""
    return "\n".join([*lines, rule_notes(settings.rule).loop.format(X=f"X{rows}", y=f"y{rows}")])
