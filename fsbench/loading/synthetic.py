"""Data whose relevant, redundant and noise features are known, to check a selector or the benchmark itself."""

import numpy as np

from fsbench.arrays import Floats, Ints
from fsbench.data.dataset import Dataset
from fsbench.data.limits import check_dense
from fsbench.data.tasks import task_named
from fsbench.errors import InputError
from fsbench.loading.source import Synthetic


def _signal(spec: Synthetic, r: int, rng: np.random.Generator) -> tuple[Floats, Ints]:
    """The relevant features, and the targets that follow from them."""
    n = spec.rows
    X = rng.normal(size=(n, r))
    if spec.kind == "xor":
        return X, (X > 0).sum(axis=1) % 2
    if spec.kind == "madelon":  # clusters on the corners of a hypercube, half of them in each class
        corner = rng.integers(2**r, size=n)
        return X + 4 * (corner[:, None] >> np.arange(r) & 1), rng.permutation(2**r)[corner] % 2
    q = spec.labels if spec.kind == "multilabel" else 1
    weights = rng.uniform(0.5, 1.5, (r, q)) * rng.choice([-1, 1], (r, q))
    if q > 1:  # each feature drives some label, and each label has a feature
        used = (
            (rng.random((r, q)) < 0.3)
            | (np.arange(r)[:, None] % q == np.arange(q))
            | (np.arange(r)[:, None] == np.arange(q) % r)
        )
        return X, (X @ (weights * used) > 0.5 * np.linalg.norm(weights * used, axis=0)).astype(np.int64)
    return X, ((X @ weights)[:, 0] > 0).astype(np.int64)


def _with_flips(spec: Synthetic, r: int, rng: np.random.Generator) -> tuple[Floats, np.ndarray, list[str]]:
    X, y = _signal(spec, r, rng)
    y = np.where(rng.random(y.shape) < spec.flip, 1 - y, y)
    if spec.kind == "multilabel":
        return X, y.astype(np.uint8), [f"label_{j}" for j in range(y.shape[1])]
    return X, y.astype(np.int64), ["0", "1"]


def _with_noise(spec: Synthetic, r: int, rng: np.random.Generator) -> tuple[Floats, np.ndarray, list[str]]:
    """The relevant features and a number that follows from them: a weighted sum, or Friedman's first function."""
    if spec.kind == "friedman":
        if r != 5:
            raise InputError("friedman has five relevant features. Remove `relevant`.", "synthetic")
        X = rng.random((spec.rows, 5))
        y = 10 * np.sin(np.pi * X[:, 0] * X[:, 1]) + 20 * (X[:, 2] - 0.5) ** 2 + 10 * X[:, 3] + 5 * X[:, 4]
    else:
        X = rng.normal(size=(spec.rows, r))
        y = (X * rng.uniform(0.5, 1.5, r) * rng.choice([-1, 1], r)).sum(axis=1)
    return X, y + spec.noise * y.std() * rng.normal(size=spec.rows), []


_TASKS = {
    "linear": ("single", "clustering", "regression"),
    "xor": ("single", "clustering"),
    "madelon": ("single", "clustering"),
    "multilabel": ("multilabel",),
    "regression": ("regression",),
    "friedman": ("regression",),
}
"""The tasks that each kind can stand for, with its default first."""
_MAKERS = {"regression": _with_noise}


def generate(spec: Synthetic, task: str | None = None) -> Dataset:
    if (task := task or _TASKS[spec.kind][0]) not in _TASKS[spec.kind]:
        raise InputError(f"the kind '{spec.kind}' is for {' or '.join(_TASKS[spec.kind])}. Choose another.", "task")
    r = spec.relevant or (2 if spec.kind == "xor" else 5)
    noise = spec.features - r - spec.redundant
    if noise < 0 or (spec.kind == "madelon" and r > 20):
        raise InputError(
            "`features` must cover `relevant` and `redundant`; madelon takes up to 20 relevant.", "synthetic"
        )
    check_dense(spec.rows, 2 * spec.features)
    rng = np.random.default_rng(spec.seed)
    X, y, classes = _MAKERS.get(task, _with_flips)(spec, r, rng)
    copied = np.arange(spec.redundant) % r
    redundant = X[:, copied] + 0.2 * X.std() * rng.normal(size=(spec.rows, spec.redundant))
    order = rng.permutation(spec.features)
    matrix = np.hstack([X, redundant, X.mean() + X.std() * rng.normal(size=(spec.rows, noise))])
    names = [f"relevant_{j}" for j in range(r)] + [f"redundant_{j}_of_{of}" for j, of in enumerate(copied)]
    names += [f"noise_{j}" for j in range(noise)]
    return Dataset(
        name=spec.kind,
        matrix=np.take(matrix, order, axis=1),
        feature_names=[names[j] for j in order],
        feature_levels=[None] * spec.features,
        task=task_named(task),
        targets=y,
        class_names=classes,
        target_name="class" if classes else "target",
        sources={names[j]: int(of) for j, of in enumerate([*range(r), *copied])},
    )
