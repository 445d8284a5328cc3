"""The multi-label classifiers beside scikit-multilearn-ng and scikit-learn, on a 70/30 split.

A sweep predicts from the first 1, 2... 50 features. A peer starts afresh at each size, so it is timed on a few
evenly spread sizes, and its time is scaled up to all 50.
"""

import time
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
from sklearn.neighbors import KNeighborsClassifier, NearestNeighbors
from sklearn.tree import DecisionTreeClassifier

import fsbench
from benchmarks import inputs
from benchmarks.harness import Row, Timed, race
from fsbench.arrays import Floats, Ints
from fsbench.estimator.inputs import read_training

SIZES = range(1, 51)
SAMPLED = (13, 38)


def sweep(name: str, params: dict[str, Any], X: Floats, Y: Ints, test: Floats) -> list[Ints]:
    method = fsbench.make_classifier(name, **params)
    said = [labels for labels, _ in method.sweep(read_training(method, X, Y)[0], test, SIZES)]
    return [said[size - 1] for size in SAMPLED]


def sampled(make: Callable[[], Any], X: Floats, Y: Ints, test: Floats) -> Timed:
    start = time.perf_counter()
    with warnings.catch_warnings(action="ignore"):
        said = [make().fit(X[:, :size], Y).predict(test[:, :size]).toarray() for size in SAMPLED]
    return Timed((time.perf_counter() - start) * len(SIZES) / len(SAMPLED), said)


def searches(X: Floats, test: Floats) -> None:
    """Only the neighbour searches that ML-kNN needs: a floor for any version built on scikit-learn."""
    for size in SIZES:
        index = NearestNeighbors(n_neighbors=10, algorithm="brute").fit(X[:, :size])
        index.kneighbors(return_distance=False)
        index.kneighbors(test[:, :size], return_distance=False)


def fitted(method: Any, X: Floats, Y: Ints, test: Floats) -> Ints:
    return method.fit(X, Y).predict(test)


def rows() -> Iterator[Row]:
    from skmultilearn.adapt import MLkNN
    from skmultilearn.ensemble import RakelO
    from skmultilearn.problem_transform import BinaryRelevance, ClassifierChain, LabelPowerset

    knn, peer = KNeighborsClassifier(5), "scikit-multilearn-ng"
    for data in inputs.multi():
        (X, Y), cut = (data.X, data.y), int(0.7 * len(data.y))
        whole, first = (X[:cut], Y[:cut], X[cut:]), (data.dense[:cut, :50], Y[:cut], data.dense[cut:, :50])

        ours = partial(sweep, "mlknn", {}, *first)
        theirs: Any = partial(sampled, partial(MLkNN, k=10), *first)
        yield race("`mlknn`, 50 sizes †", data, peer, ours, theirs, "the peer counts a row as its own neighbour", 100)
        theirs = partial(searches, first[0], first[2])
        yield race("`mlknn`, 50 sizes", data, "scikit-learn's searches alone", ours, theirs, "it only searches", 5)

        same: Any = "equal distances go to other rows" if data.kind == "sparse" else np.array_equal
        members = len(fsbench.make_classifier("rakel").label_subsets(Y.shape[1]))
        for name, make, agreement in [
            ("binary_relevance", partial(BinaryRelevance, knn), same),
            ("classifier_chain", partial(ClassifierChain, knn), same),
            ("label_powerset", partial(LabelPowerset, knn), same),
            ("rakel", partial(RakelO, knn, labelset_size=3, model_count=members), "other random subsets"),
        ]:
            ours, theirs = partial(sweep, name, {"base": "knn"}, *first), partial(sampled, make, *first)
            yield race(f"`{name}` of kNN, 50 sizes †", data, peer, ours, theirs, agreement)

        tree = DecisionTreeClassifier(criterion="entropy", min_samples_leaf=2, random_state=0)
        ours, theirs = partial(fitted, fsbench.make_classifier("ml_dt"), *whole), partial(fitted, tree, *whole)
        yield race("`ml_dt`", data, "scikit-learn's tree", ours, theirs, "the peer has no gain ratio or pruning")
