"""C4.5 and three rankers beside Weka once its JVM is warm. Reading the file is not timed."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

import fsbench
from benchmarks import inputs, weka
from benchmarks.harness import Row, race
from fsbench.arrays import Ints, Matrix

RANKERS = {"one_r": ("OneR", 3), "info_gain": ("InfoGain", 2), "correlation": ("Correlation", 2)}


def tree(X: Matrix, y: Ints) -> Any:
    return fsbench.make_classifier("c45").fit(X, y)


def predicts(X: Matrix, model: Any, theirs: list[int]) -> bool:
    return np.array_equal(model.predict(X), theirs)


def ranking(name: str, X: Matrix, y: Ints) -> Ints:
    return fsbench.make_selector(name, n_features=1.0, ties="weka").fit(X, y).order_


def rows() -> Iterator[Row]:
    for data in inputs.single():
        X, y, in_weka = data.X, data.y, partial(weka.fit, X=data.dense, y=data.y)
        yield race("`c45`", data, "Weka", partial(tree, X, y), partial(in_weka, "J48"), partial(predicts, X), 3)
        for name, (scheme, target) in RANKERS.items():
            yield race(f"`{name}`", data, "Weka", partial(ranking, name, X, y), partial(in_weka, scheme), target=target)
