"""Equally near rows share their places in a vote, in every search that finds neighbours."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import sparse
from support import symptoms, task_of

import fsbench
from fsbench import make_classifier
from fsbench.classifiers import neighbours as searching
from fsbench.classifiers import product_search
from fsbench.classifiers.neighbours import ballots
from fsbench.data.tasks import task_named
from fsbench.data.training import Training


def places(distances, k):
    """Queries × rows: each row's share of a place among the k nearest."""
    radius = np.sort(distances, axis=1)[:, [k - 1]]
    nearer, at = distances < radius, distances == radius
    return nearer + at * (k - nearer.sum(axis=1, keepdims=True)) / at.sum(axis=1, keepdims=True)


def squared_distances(queries, X):
    distances = (((X if queries is None else queries)[:, None] - X) ** 2).cumsum(axis=2)[..., -1]
    if queries is None:
        np.fill_diagonal(distances, np.inf)
    return distances


@pytest.mark.parametrize("path", ["scan", "dense products", "sparse products"])
@pytest.mark.parametrize("seed", range(12))
def test_every_search_shares_places_as_the_formula_does(seed, path, monkeypatch):
    monkeypatch.setattr(product_search, "TILE", (50, 64))
    monkeypatch.setattr(product_search, "PATIENCE", np.inf)
    monkeypatch.setattr(searching, "products_pay", lambda *_: path != "scan")
    monkeypatch.setattr(searching, "MOST_VOTES", 5000)
    if path != "scan":
        monkeypatch.delattr(searching, "nearest")
    rng = np.random.default_rng(seed)
    n, d, k, q = rng.integers(20, 150), rng.integers(2, 30), rng.integers(1, 12), rng.choice([2, 5, 32, 70])
    X, test = np.split(rng.integers(3, size=(n + 70, d)) * [1, 0.1, 0.25][seed % 3] * 1.0, [n])
    y = rng.integers(q, size=n) if seed % 2 else (rng.random((n, q)) < 0.3).astype(np.uint8)
    form, sizes = sparse.csr_array if "sparse" in path else np.asarray, sorted({1, d // 2, d})
    train = Training(form(X), np.zeros(d, int), y, q, np.arange(n), task=task_of(y))
    for queries in (test, None):
        found = ballots(train, None if queries is None else form(queries), k, sizes)
        for size, (own, _) in zip(sizes, found, strict=True):
            distances = squared_distances(None if queries is None else queries[:, :size], X[:, :size])
            np.testing.assert_allclose(own.votes(train), places(distances, k) @ train.Y, atol=1e-12)
        assert own.rows.shape[1] == k


@pytest.mark.parametrize("labels", [False, True])
def test_distance_weights_are_shared_too(labels):
    rng = np.random.default_rng(0)
    X, test = np.split(rng.integers(4, size=(160, 4)).astype(float), [100])
    y = rng.integers(2, size=(100, 3)) if labels else rng.integers(3, size=100)
    distances = np.sqrt(squared_distances(test, X))
    weights = np.where(distances.min(axis=1, keepdims=True) == 0, distances == 0, 1 / np.maximum(distances, 1e-9))
    weights = weights * places(distances, 5)
    expected = weights @ (y if labels else np.eye(3)[y]) / weights.sum(axis=1, keepdims=True)
    np.testing.assert_allclose(make_classifier("knn", weights="distance").fit(X, y).predict_proba(test), expected)


def test_mlknn_counts_a_fraction_of_a_vote_with_both_whole_numbers():
    rng, k = np.random.default_rng(0), 4
    X, test = np.split(rng.integers(3, size=(130, 3)).astype(float), [100])
    Y = (rng.random((100, 3)) < 0.2 + 0.3 * X).astype(int)

    def weights_of_counts(queries):  # queries × labels × counts
        votes = places(squared_distances(queries, X), k) @ Y
        return np.maximum(0, 1 - np.abs(votes[..., None] - np.arange(k + 1)))

    def joint(has):
        tally = np.einsum("il,ilv->lv", has, weights_of_counts(None))
        return ((1 + has.sum(axis=0)) / 102)[:, None] * (1 + tally) / (k + 1 + tally.sum(axis=1, keepdims=True))

    expected = np.einsum("ilv,lv->il", weights_of_counts(test), joint(Y) / (joint(Y) + joint(1 - Y)))
    scores = make_classifier("mlknn", n_neighbors=k).fit(X, Y).predict_proba(test)
    np.testing.assert_allclose(scores, expected, atol=1e-4)  # the weights are rounded to 2⁻¹⁴


@pytest.mark.parametrize("ties", [None, "first"])
def test_a_chain_of_knn_links_equals_fitting_each_link(ties):
    rng = np.random.default_rng(0)
    X, test = np.split(rng.integers(2, size=(140, 4)).astype(float), [100])
    train = Training(
        X,
        np.zeros(4, int),
        (rng.random((100, 3)) < 0.3 + 0.4 * X[:, :3]).astype(np.uint8),
        3,
        np.arange(100),
        task=task_named("multilabel"),
    )
    chain = make_classifier("classifier_chain", base="knn", ties=ties)
    np.testing.assert_array_equal(next(chain.sweep(train, test, [4])).scores, chain.learn(train)(test).scores)
    other = next(chain.with_params(ties=None).sweep(replace(train, ties_by_position=ties is None), test, [4]))
    assert not np.array_equal(other.scores, chain.learn(train)(test).scores)


def test_knn_on_rows_sorted_by_class_reaches_the_best_possible_accuracy(config):
    table = symptoms().sort_values("y", kind="stable")[["fever", "cough", "y"]]
    table.to_csv("sorted.csv", index=False)
    best = (table.fever == table.y).mean()

    def in_a_run(**keys):
        keys = {"datasets": ["sorted.csv"], "selectors": ["all"], "metrics": ["accuracy"]} | keys
        return fsbench.run(config(**keys)).summary["mean"].item()

    def from_python(**params):
        return make_classifier("knn", **params).fit(table.iloc[:, :2], table.y).score(table.iloc[:, :2], table.y)

    assert in_a_run() == pytest.approx(best) and from_python() == pytest.approx(best)
    by_position = (table.y == 0).mean()  # the earliest rows all have class 0
    for ties in ("first", "weka"):
        assert from_python(ties=ties) == pytest.approx(by_position)
        assert in_a_run(ties=ties) == pytest.approx(by_position)
        assert in_a_run(classifiers=[{"name": "knn", "params": {"ties": ties}}]) == pytest.approx(by_position)
