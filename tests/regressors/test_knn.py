"""The kNN regressor."""

import pickle

import numpy as np
import pytest
from scipy import sparse
from sklearn.neighbors import KNeighborsRegressor
from support import planted_quantity, untidy

from fsbench.regressors import make_regressor


@pytest.mark.parametrize("metric", ["euclidean", "manhattan"])
@pytest.mark.parametrize("weights", ["uniform", "distance"])
@pytest.mark.parametrize(("n", "d", "k"), [(80, 10, 1), (80, 10, 7), (900, 120, 5)])
def test_predictions_are_scikit_learns(metric, weights, n, d, k):
    (X, y), params = planted_quantity(n, d), {"n_neighbors": k, "weights": weights, "metric": metric}
    test = np.vstack([planted_quantity(60, d, seed=1)[0], X[:3]])
    expected = KNeighborsRegressor(**params, algorithm="ball_tree").fit(X, y).predict(test)
    for form in (np.asarray, sparse.csr_array):
        np.testing.assert_allclose(make_regressor("knn", **params).fit(form(X), y).predict(form(test)), expected)


@pytest.mark.parametrize("weights", ["uniform", "distance"])
def test_neither_the_order_of_the_rows_nor_the_targets_units_decide_ties(weights):
    rng = np.random.default_rng(0)
    X = rng.integers(2, size=(200, 3)).astype(float)
    y, knn = X[:, 0] + rng.normal(size=200), make_regressor("knn", weights=weights)
    expected = knn.fit(X, y).predict(X)
    for rows in (np.argsort(y), rng.permutation(200)):
        np.testing.assert_array_equal(knn.fit(X[rows], y[rows]).predict(X), expected)
    np.testing.assert_allclose(knn.fit(X, 32 + 1.8 * y).predict(X), 32 + 1.8 * expected)


@pytest.mark.parametrize("ties", ["first", "weka"])
def test_the_earliest_rows_win_when_asked(ties):
    knn = make_regressor("knn", n_neighbors=2, ties=ties).fit(np.zeros((9, 1)), np.arange(9.0, 0, -1) + 0.5)
    assert knn.predict([[1.0]]).tolist() == [9.0]


def test_with_fewer_rows_than_neighbours_it_predicts_the_mean():
    assert make_regressor("knn").fit([[0.0], [1.0]], [0.5, 2.5]).predict([[7.0]]).tolist() == [1.5]


def test_it_takes_missing_and_nominal_values_and_pickles():
    X, y = planted_quantity()
    knn = pickle.loads(pickle.dumps(make_regressor("knn").fit(untidy(X), y)))
    assert knn.score(untidy(X), y) > 0.5
