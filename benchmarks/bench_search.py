"""Subset search beside scikit-learn and mlxtend.

A peer would take hours over a whole search. It is timed, and its answer compared, on a search among a few columns,
and that time is scaled by the number of subsets that the whole search evaluates. Its subsets are then small ones,
which are its quickest, so the ratios are understated. On sparse inputs the search picks two features.
"""

import time
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
from mlxtend import feature_selection as mlxtend
from sklearn.feature_selection import SequentialFeatureSelector
from sklearn.linear_model import LinearRegression
from sklearn.metrics import make_scorer, r2_score
from sklearn.neighbors import KNeighborsClassifier

import fsbench
from benchmarks import inputs, shapes
from benchmarks.harness import Row, measure
from benchmarks.inputs import Input
from fsbench.arrays import Floats, Ints

COLUMNS, PICKS = 8, 3
type Peer = Callable[[Floats, Ints], Any]


def scikit(X: Floats, y: Ints, estimator: Any = None, **options: Any) -> Ints:
    search = SequentialFeatureSelector(estimator or KNeighborsClassifier(5), n_features_to_select=PICKS, **options)
    return search.fit(X, y).get_support(indices=True)


def least_squares(X: Floats, Y: Ints) -> Ints:
    everything, pooled = np.arange(len(Y)), make_scorer(r2_score, multioutput="variance_weighted")
    return scikit(X, Y, LinearRegression(), cv=[(everything, everything)], scoring=pooled)


def mlxtend_forward(X: Floats, y: Ints) -> Ints:
    return mlxtend.SequentialFeatureSelector(KNeighborsClassifier(5), PICKS, cv=5).fit(X, y).k_feature_idx_


def mlxtend_exhaustive(X: Floats, y: Ints) -> Ints:
    search = mlxtend.ExhaustiveFeatureSelector(KNeighborsClassifier(5), PICKS, PICKS, print_progress=False, cv=5)
    return search.fit(X, y).best_idx_


def compare(work: str, data: Input, method: Any, peers: dict[str, Peer], target: float = 2) -> Iterator[Row]:
    # A little noise keeps distances and scores from tying, which each tool settles in its own way.
    X, y = data.dense[:, :COLUMNS], data.y
    X = X + np.random.default_rng(0).normal(0, 1e-4, X.shape)
    part = method.with_params(n_features=PICKS).fit(X, y)  # also compiles
    whole = measure(lambda: method.fit(data.X, y).details_)
    # Backward selection ranks all the features, so it evaluates more subsets than a peer that stops at the size.
    timed, needed = (
        (sum(range(PICKS + 1, COLUMNS + 1)), sum(range(method.n_features + 1, data.X.shape[1] + 1)))
        if "sbs" in work
        else (part.details_["evaluations"], whole.answer["evaluations"])
    )
    for peer, search in peers.items():
        start = time.perf_counter()
        same = set(search(X, y)) == set(part.order_) and "budget_exhausted" not in whole.answer
        theirs = (time.perf_counter() - start) * needed / timed
        agreement = f"same on {COLUMNS} columns" if same else "DIFFERENT"
        yield Row(f"{work} †", data, peer, whole.seconds, theirs, target, whole.megabytes, agreement)


def rows() -> Iterator[Row]:
    for data in inputs.single():
        size = 2 if data.kind == "sparse" else shapes.n_select(data.X.shape[1])
        peers, target = (
            {"scikit-learn": scikit, "mlxtend": mlxtend_forward},
            100 if data.kind in ("small", "wide") else 5,
        )
        yield from compare("`sfs` with kNN", data, fsbench.make_selector("sfs", n_features=size), peers, target)
        if data.kind == "small":
            peers = {"scikit-learn": partial(scikit, direction="backward")}
            yield from compare("`sbs` with kNN", data, fsbench.make_selector("sbs", n_features=30), peers)
            method = fsbench.make_selector("exhaustive", n_features=3)
            yield from compare("`exhaustive` with kNN", data, method, {"mlxtend": mlxtend_exhaustive})
    for data in inputs.multi():
        method = fsbench.make_selector("sfs", n_features=50, criterion="multiple_correlation")
        yield from compare("`sfs` with least squares", data, method, {"scikit-learn": least_squares})
