"""kNN, fitted on two thirds of the rows and applied to the rest, beside scikit-learn's quickest algorithm."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.neighbors import KNeighborsClassifier

import fsbench
from benchmarks import inputs
from benchmarks.harness import Row, Timed, measure, race
from fsbench.arrays import Ints, Matrix


def predictions(make: Callable[[], Any], X: Matrix, y: Ints, test: Matrix) -> Ints:
    return make().fit(X, y).predict(test)


def quickest(X: Matrix, y: Ints, test: Matrix) -> Timed:
    algorithms = ("brute",) if sparse.issparse(X) else ("brute", "kd_tree", "ball_tree")
    makers = (partial(KNeighborsClassifier, algorithm=algorithm) for algorithm in algorithms)
    return min((measure(partial(predictions, make, X, y, test)) for make in makers), key=lambda timed: timed.seconds)


def same_unless_tied(X: Matrix, y: Ints, test: Matrix, ours: Ints, theirs: Ints) -> bool:
    """Where the fifth and sixth rows are equally far, the two tools take different ones."""
    gaps = KNeighborsClassifier(6, algorithm="brute").fit(X, y).kneighbors(test)[0]
    return bool(((ours == theirs) | np.isclose(gaps[:, 4], gaps[:, 5], rtol=1e-9)).all())


def rows() -> Iterator[Row]:
    for data in inputs.single():
        cut = 2 * len(data.y) // 3
        split = data.X[:cut], data.y[:cut], data.X[cut:]
        ours = partial(predictions, partial(fsbench.make_classifier, "knn"), *split)
        yield race("`knn`", data, "scikit-learn", ours, partial(quickest, *split), partial(same_unless_tied, *split))
