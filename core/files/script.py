"""A run as a NumPy script that a student can read, run and hand in."""

from collections.abc import Iterator
from pathlib import Path

from core.data.progress import Progress, silent
from core.files.atomic import write_atomically
from core.messages import tr
from core.notation import exact
from core.training.run import Run

_SCALINGS = {
    "none": ("np.zeros(n)", "np.ones(n)"),
    "minmax": ("features.min(axis=0)", "np.ptp(features, axis=0)"),
    "mean": ("features.mean(axis=0)", "np.ptp(features, axis=0)"),
    "standard": ("features.mean(axis=0)", "features.std(axis=0)"),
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
# For each rule: what it sets up when it takes over, and one iteration on the rows {X} and {y}.
_RULES = {
    "simultaneous": ("", "theta = theta - alpha * gradient({X}, {y}, theta)"),
    "sequential": (
        "",
        "for j in range(n + 1):\n    theta[j] = theta[j] - alpha * gradient({X}, {y}, theta)[j]",
    ),
    "momentum": (
        "v = np.zeros(n + 1)\n",
        "v = beta * v + gradient({X}, {y}, theta)\ntheta = theta - alpha * v",
    ),
    "adam": (
        "m, v, t = np.zeros(n + 1), np.zeros(n + 1), 0\n",
        "g, t = gradient({X}, {y}, theta), t + 1\n"
        "m = 0.9 * m + (1 - 0.9) * g\n"
        "v = 0.999 * v + (1 - 0.999) * g**2\n"
        "theta = theta - alpha * (m / (1 - 0.9**t)) / (np.sqrt(v / (1 - 0.999**t)) + 1e-8)",
    ),
    "newton": ("", "theta = theta - newton_step({X}, h({X}, theta) - {y})"),
}
_NEWTON = '''

def newton_step(X, errors):
    """H⁺∇J = X⁺ · (h(x) − y)"""
    lengths = np.linalg.norm(X, axis=0)
    lengths[lengths == 0] = 1
    step, _, rank, _ = np.linalg.lstsq(X / lengths, errors, rcond=3e-14)
    return step / lengths if rank == X.shape[1] else np.linalg.lstsq(X, errors, rcond=3e-14)[0]
'''
_BITS = """

def random_bits(skip, count):
    return np.random.PCG64({seed}).advance(skip).random_raw(count)
"""
_DEAL = """

@functools.lru_cache(maxsize=1)
def shuffled(epoch):
    return np.argsort(random_bits(epoch * N, N) >> np.uint64(32), kind="stable")
"""
# The rows of iteration k, by (dealt into piles, shuffled).
_BATCHES = {
    (True, True): "epoch, pile = divmod(k, {piles})\nrows = shuffled(epoch)[pile * B : (pile + 1) * B]",
    (True, False): "pile = k % {piles}\nrows = slice(pile * B, (pile + 1) * B)",
    (False, True): "rows = (random_bits(k * B, B) % np.uint64(N)).astype(int)",
    (False, False): "rows = np.arange(k * B, (k + 1) * B) % N",
}


def save_script(path: Path, run: Run, progress: Progress = silent) -> None:
    write_atomically(path, (piece.encode() for piece in _script(run, progress)))


def _script(run: Run, progress: Progress) -> Iterator[str]:
    """Column names appear only as string literals, never in a comment, where a line break would end it."""
    problem, data = run.problem, run.problem.data
    plans = [problem.batches(s.settings) for s in run.segments if problem.is_noisy(s.settings)]
    deals = any(plan.shuffle and plan.dealt for plan in plans)
    about = tr("Gradient descent for linear regression: a run from Descent Lab. It needs only NumPy.")
    yield f'"""{about}"""\n\n'
    yield "import functools\n\n" * deals + "import numpy as np\n\n"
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
    if problem.scaling != "none" and (data.statistics.deviation == 0).any():
        yield "constant = np.ptp(features, axis=0) == 0\n"
        yield "offset[constant], spread[constant] = features[0, constant], 1\n"
    yield "X = np.column_stack([np.ones(N), (features - offset) / spread])\n" + _MODEL
    yield _NEWTON * any(segment.settings.rule == "newton" for segment in run.segments)
    yield _BITS.format(seed=run.settings.seed) * any(plan.shuffle for plan in plans) + _DEAL * deals
    yield f"\n\ntheta = np.array({run.record.thetas[0].tolist()})\n"
    yield from _loops(run)
    yield f"\n# {tr('The same model in the original units.')}\n"
    yield "slopes = theta[1:] / spread\nweights = np.append(theta[0] - slopes @ offset, slopes)\n\n"
    yield 'print("J =", float(J(X, y, theta)))\nprint("weights =", weights.tolist())\n'
    yield 'print("theta =", theta.tolist())\n'


def _loops(run: Run) -> Iterator[str]:
    """One loop for each stretch of the run."""
    previous = ""
    for segment, end in zip(run.segments, [s.first for s in run.segments[1:]] + [run.last], strict=True):
        settings, plan = segment.settings, run.problem.batches(segment.settings)
        setup, step = _RULES[settings.rule]
        yield "\n" + f"alpha = {settings.alpha!r}\n" * (settings.rule != "newton")
        yield f"beta = {settings.beta!r}\n" * (settings.rule == "momentum") + setup * (
            settings.rule != previous
        )
        if run.problem.is_noisy(settings):
            yield f"B = {plan.size}\n"
            step = (
                _BATCHES[plan.dealt, plan.shuffle].format(piles=plan.piles)
                + "\n"
                + step.format(X="X[rows]", y="y[rows]")
            )
        else:
            step = step.format(X="X", y="y")
        yield f"for k in range({segment.first}, {end}):\n" + "".join(
            f"    {line}\n" for line in step.split("\n")
        )
        previous = settings.rule
