from dataclasses import replace

import numpy as np
import pytest
from sklearn.model_selection import cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from support import planted, planted_labels, task_of

from fsbench.data.training import Training
from fsbench.selectors.search.criterion import BudgetSpent
from fsbench.selectors.search.validation import Validation


def training(X, y):
    y, count = (y, y.max() + 1) if y.ndim == 1 else (y.astype(np.uint8), y.shape[1])
    return Training(X, np.zeros(X.shape[1], np.int64), y, count, np.arange(len(y)), task=task_of(y))


def test_it_is_scikit_learns_cross_validated_accuracy():
    X, y = planted(103, classes=3)
    expected = cross_val_score(KNeighborsClassifier(5), X[:, [0, 4, 5]], y, cv=5).mean()
    assert Validation(training(X, y))([5, 0, 4]) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("data", "classifier", "metrics"),
    [
        (planted(150, 40, classes=3), None, [None]),
        (planted(150, 40, classes=3), {"name": "knn", "params": {"metric": "manhattan"}}, ["macro_f1", "roc_auc"]),
        (planted_labels(150, 40), None, [None]),
        (planted_labels(150, 40), None, ["hamming_loss", "ranking_loss"]),
        (planted_labels(150, 40), "knn", [None]),
    ],
)
@pytest.mark.parametrize("coarse", [False, "shared", "by position"])
def test_the_fast_path_equals_refitting(data, classifier, metrics, coarse):
    train = training(*data)
    if coarse:  # most distances tie, and some columns are nominal
        train = replace(train, matrix=train.X.round().clip(0, 2), levels=np.arange(40) % 2 * 3)
        train = replace(train, ties_by_position=coarse == "by position")
    fast, slow = (Validation(train, classifier, metrics) for _ in range(2))
    assert fast.lazy is not None
    slow.lazy = None
    np.testing.assert_allclose(fast.merits([1, 2, 7]), slow.merits([1, 2, 7]))
    for base in ([], [1, 2, 4]):
        np.testing.assert_allclose(fast.added(base, range(5, 40)), slow.added(base, range(5, 40)))
    np.testing.assert_allclose(fast.removed(range(36), range(36)), slow.removed(range(36), range(36)))


@pytest.mark.parametrize("tied", [False, True])
def test_a_large_subset_is_searched_by_products_and_equals_refitting(tied, monkeypatch):
    X, y = planted(600, 120, classes=3)
    fast, slow = (Validation(training(X.round() if tied else X, y)) for _ in range(2))
    slow.lazy = None
    monkeypatch.delattr("fsbench.selectors.search.lazy.subset_neighbours")
    monkeypatch.setattr("fsbench.classifiers.neighbours.products_pay", lambda *_: False)
    expected = slow(range(110))
    monkeypatch.setattr("fsbench.classifiers.neighbours.products_pay", lambda *_: True)
    assert fast(range(110)) == pytest.approx(expected)


def test_removing_a_feature_that_dwarfs_the_others_loses_no_precision():
    X, y = planted(100, 12)
    X[:, 0] *= 1e10
    criterion = Validation(training(X, y))
    assert criterion.removed(range(12), [0]) == criterion(range(1, 12))


def test_only_new_subsets_are_charged():
    criterion = Validation(training(*planted()))
    criterion.budget = 2
    first = criterion([1, 4])
    criterion([])
    assert criterion([4, 1]) == first and criterion.details() == {"evaluations": 2}
    with pytest.raises(BudgetSpent):
        criterion([7])
    assert criterion.details()["budget_exhausted"]


@pytest.mark.parametrize("classifier", [{"name": "knn", "params": {"n_neighbors": 1}}, "c45"])
def test_copies_of_a_row_stay_in_one_fold(classifier):
    rng = np.random.default_rng(0)
    copied = training(rng.normal(size=(100, 4)), rng.integers(2, size=100)).with_rows(np.tile(np.arange(100), 3))
    assert Validation(copied, classifier)(range(4)) < 0.65
    assert Validation(replace(copied, rows=np.arange(300)), classifier)(range(4)) > 0.7
