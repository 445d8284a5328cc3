"""The l2,1 regressions beside scikit-feature and scikit-learn, each at its default tolerance.

Only `rfs` is given a tighter one, since by default it can stop just short of the peer.

The solvers stop at different points near one minimum, so the answers agree if our objective is no more than 0.01%
above the peer's.
"""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
from sklearn.linear_model import MultiTaskLasso

import fsbench
from benchmarks import inputs
from benchmarks.harness import Row, race
from fsbench.arrays import Floats, Ints, Matrix

RFS_ROWS, RFS_COLUMNS = 250, 500
"""scikit-feature's RFS inverts a matrix of side n + d at every step, so it is timed on a corner of each input."""


def ours(name: str, X: Matrix, y: Ints, **params: Any) -> float:
    return fsbench.make_selector(name, **params).fit(X, y).details_["objective"][-1]


def norms(rows: Floats) -> Floats:
    return np.linalg.norm(rows, axis=1)


def as_low(X: Floats, Y: Floats, gamma: float, power: int) -> Callable[[float, Floats], bool]:
    return lambda mine, W: mine <= 1.0001 * ((norms(X @ W - Y) ** power).sum() + gamma * norms(W).sum())


def multi_task_lasso(X: Floats, Y: Floats, gamma: float) -> Floats:
    return MultiTaskLasso(alpha=gamma / (2 * len(X))).fit(X, Y).coef_.T


def rows() -> Iterator[Row]:
    from skfeature.function.sparse_learning_based.ls_l21 import proximal_gradient_descent
    from skfeature.function.sparse_learning_based.RFS import rfs

    def ls_l21(X: Floats, y: Ints, gamma: float) -> Floats:
        # It halves the loss and codes classes as -1/+1, which doubles W and leaves gamma the same.
        return proximal_gradient_descent(X, y, gamma, mode="raw")[0] / 2

    for work, each in (("`ls_l21`", inputs.single), ("`ls_l21`, multi-label", inputs.multi)):
        for data in each():
            y, centred = data.y, data.dense - data.dense.mean(axis=0)
            Y = y if y.ndim == 2 else np.eye(y.max() + 1)[y]
            gamma = 0.2 * norms(centred.T @ Y).max()  # our default
            mine, same = partial(ours, "ls_l21", data.X, y), as_low(centred, Y - Y.mean(axis=0), gamma, 2)
            yield race(work, data, "scikit-learn", mine, partial(multi_task_lasso, centred, Y, gamma), same)
            if y.ndim == 1:
                yield race(work, data, "scikit-feature", mine, partial(ls_l21, centred, y, gamma), same)
    for data in inputs.single():
        part = data.corner(RFS_ROWS, RFS_COLUMNS)
        X, y = part.dense - part.dense.mean(axis=0), np.unique(part.y, return_inverse=True)[1]
        mine, same = (
            partial(ours, "rfs", X, y, gamma=1.0, intercept=False, tolerance=1e-6),
            as_low(X, 2 * np.eye(y.max() + 1)[y] - 1, 1, 1),
        )
        work = f"`rfs`, on at most {RFS_ROWS} × {RFS_COLUMNS}"
        yield race(work, part, "scikit-feature", mine, partial(rfs, X, y, mode="raw"), same)
