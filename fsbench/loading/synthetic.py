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


def generate(spec: Synthetic) -> Dataset:
    r = spec.relevant or (2 if spec.kind == "xor" else 5)
    noise = spec.features - r - spec.redundant
    if noise < 0 or (spec.kind == "madelon" and r > 20):
        raise InputError(
            "`features` must cover `relevant` and `redundant`; madelon takes up to 20 relevant.", "synthetic"
        )
    check_dense(spec.rows, 2 * spec.features)
    rng = np.random.default_rng(spec.seed)
    X, y = _signal(spec, r, rng)
    y = np.where(rng.random(y.shape) < spec.flip, 1 - y, y)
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
        task=task_named("multilabel" if spec.kind == "multilabel" else "single"),
        targets=y.astype(np.int64 if y.ndim == 1 else np.uint8),
        class_names=["0", "1"] if y.ndim == 1 else [f"label_{j}" for j in range(y.shape[1])],
        sources={names[j]: int(of) for j, of in enumerate([*range(r), *copied])},
    )
