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

from fsbench.classifiers import Classifier
from fsbench.data.training import Training
from fsbench.errors import InputError
from fsbench.evaluation.splits import Split
from fsbench.experiment import late_imports
from fsbench.experiment.entries import NamedMetric
from fsbench.experiment.fold import Fold, Protocol
from fsbench.experiment.stages import Predict, Select, attempt
from fsbench.methods import plugins
from fsbench.methods.base import Method
from fsbench.registry import Task
from fsbench.selectors import Selector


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
    y = (X[:, 0] > 0.5).astype(np.int64) if kind.task == "single" else (X[:, :2] > 0.5).astype(np.uint8)
    everything = Training(
        sparse.csr_array(X * (X > 0.85)) if kind.sparse else X, np.zeros(4, np.int64), y, 2, np.arange(32)
    )
    return Fold(everything, Split(np.arange(24), np.arange(24, 32)), Protocol())


def rehearsal(methods: list[tuple[Method, Kind, list[NamedMetric]]]) -> Callable[[], None]:
    """Return the warm-up for these methods. It holds none of the user's code, so the fork server may run it."""
    return partial(_rehearse, [(part, kind, metrics) for method, kind, metrics in methods for part in _safe(method)])


def load_plugins(methods: list[Method], code: dict[Path, bytes]) -> None:
    """Import the user's code in a worker, as it was when the run started, before any time limit applies."""
    plugins.pin(code)
    if methods:
        late_imports.watch()
    for method in methods:
        with suppress(InputError):  # the method's tasks will fail with this message
            method.check()


def _rehearse(methods: list[tuple[Method, Kind, list[NamedMetric]]]) -> None:
    folds, done, pending = {kind: _toy(kind) for _, kind, _ in methods}, set(), list(methods)
    while pending:
        method, kind, metrics = pending.pop()
        if isinstance(method, Selector):
            method = method.but(n_features=2)
        if (key := (type(method), str(method.params()), kind)) in done:
            continue
        done.add(key)
        stage = (
            Predict(method, np.arange(2), (2,), metrics, False) if isinstance(method, Classifier) else Select(method)
        )  # type: ignore[arg-type]
        if attempt(stage, folds[kind]).status != "ok":  # as when a step's size exceeds the toy's width
            pending += [(part, kind, metrics) for part in method.parts()]
