"""Run each method once on toy data, so that workers start with its kernels compiled and loaded.

Otherwise every worker would compile them again, and that time would be charged to a method and its timeout.
"""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy import sparse

from fsbench.config.resolution import NamedMetric
from fsbench.data.tasks import Task
from fsbench.data.training import Training
from fsbench.errors import InputError
from fsbench.estimator import plugins
from fsbench.estimator.base import Method
from fsbench.estimator.model import Model
from fsbench.evaluation.splits import Split
from fsbench.execution import late_imports
from fsbench.execution.fold import Fold, Protocol
from fsbench.execution.stages import Predict, Select, attempt
from fsbench.kernels.column_stats import column_stats
from fsbench.selectors import Selector


def start_numba() -> None:
    """Load one kernel. Numba sets itself up for the first, which the fork server can do while the data is read."""
    column_stats(np.zeros((2, 2)))


def is_ours(method: Method) -> bool:
    return not method.foreign and all(map(is_ours, method.parts()))


def _safe(method: Method) -> Iterator[Method]:
    """The method itself or, if it runs a user's code that might hang or crash, those of its parts that do not."""
    if is_ours(method):
        yield method
    else:
        for part in method.parts():
            yield from _safe(part)


class Kind(NamedTuple):
    """What decides which kernels a method runs."""

    task: Task
    sparse: bool


def _toy(kind: Kind) -> Fold:
    X = np.random.default_rng(0).random((32, 4))
    y, n_classes = kind.task.example_targets(X[:, :2] - 0.5)
    everything = Training(
        sparse.csr_array(X * (X > 0.85)) if kind.sparse else X,
        np.zeros(4, np.int64),
        y,
        n_classes,
        np.arange(32),
        task=kind.task,
    )
    return Fold(everything, Split(np.arange(24), np.arange(24, 32)), Protocol())


def warm_up_for(methods: list[tuple[Method, Kind, list[NamedMetric]]]) -> Callable[[], None]:
    """Return the warm-up for these methods. It holds none of the user's code, so the fork server may run it."""
    return partial(_warm_up, [(part, kind, metrics) for method, kind, metrics in methods for part in _safe(method)])


def load_plugins(methods: list[Method], code: dict[Path, bytes]) -> None:
    """Import the user's code in a worker, as it was when the run started, before any time limit applies."""
    plugins.pin(code)
    if methods:
        late_imports.watch()
    for method in methods:
        with suppress(InputError):  # the method's tasks will fail with this message
            method.check()


def _warm_up(methods: list[tuple[Method, Kind, list[NamedMetric]]]) -> None:
    folds, done, pending = {kind: _toy(kind) for _, kind, _ in methods}, set(), list(methods)
    while pending:
        method, kind, metrics = pending.pop()
        if isinstance(method, Selector):
            method = method.with_params(n_features=2)
        if (key := (type(method), str(method.params()), kind)) in done:
            continue
        done.add(key)
        stage = Predict(method, np.arange(2), (2,), metrics, False) if isinstance(method, Model) else Select(method)  # type: ignore[arg-type]
        if attempt(stage, folds[kind]).status != "ok":  # as when a step's size exceeds the toy's width
            pending += [(part, kind, metrics) for part in method.parts()]
