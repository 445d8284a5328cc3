"""Each criterion beside a literal version of its formula, and each quick step beside the criterion."""

from collections import Counter
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from scipy import linalg, sparse
from scipy.sparse.csgraph import minimum_spanning_tree
from scipy.spatial.distance import pdist, squareform
from sklearn.linear_model import LinearRegression, Ridge
from sklearn.metrics import mutual_info_score
from support import planted, planted_labels, untidy

from fsbench import make_selector
from fsbench.estimator.inputs import read_training

SUBSET = [1, 2, 7]


def criterion(name, X, y, **params):
    method = make_selector("sfs", criterion=name, **params)
    return method.measure(read_training(method, X, y)[0])


def test_the_criteria_of_discrete_values():
    X, y = planted(150, classes=3)
    X = X.round().clip(-1, 2)
    keys = [str(row + 0.0) for row in X[:, SUBSET]]
    majorities = sum(max(Counter(y[np.array(keys) == key]).values()) for key in set(keys))
    parted = [keys[i] != keys[j] for i, j in combinations(range(150), 2) if y[i] != y[j]]
    assert criterion("consistency", X, y)(SUBSET) == pytest.approx(majorities / 150)
    assert criterion("info_gain", X, y)(SUBSET) == pytest.approx(mutual_info_score(keys, y) / np.log(2))
    assert criterion("separated_pairs", X, y)(SUBSET) == pytest.approx(np.mean(parted))


def class_distance(X, y, whiten):
    means, priors = np.array([X[y == c].mean(axis=0) for c in np.unique(y)]), np.bincount(y) / len(y)
    metric = np.linalg.inv(np.cov((X - means[y]).T, bias=True)) if whiten else np.eye(X.shape[1])
    pairs = combinations(range(len(means)), 2)
    return sum(priors[a] * priors[b] * (means[a] - means[b]) @ metric @ (means[a] - means[b]) for a, b in pairs)


@pytest.mark.parametrize("name", ["euclidean", "mahalanobis"])
def test_class_distances(name):
    (X, y), (X2, Y) = planted(100, classes=3), planted_labels()
    assert criterion(name, X, y)(SUBSET) == pytest.approx(class_distance(X[:, SUBSET], y, name == "mahalanobis"))
    by_label = [class_distance(X2[:, SUBSET], label, name == "mahalanobis") for label in Y.T]
    assert criterion(name, X2, Y)(SUBSET) == pytest.approx(np.mean(by_label))


def test_the_correlations():
    X, Y = planted_labels(60, 90)
    part, T = X[:, SUBSET], Y - Y.mean(axis=0)
    error = Y - LinearRegression().fit(part, Y).predict(part)
    assert criterion("multiple_correlation", X, Y)(SUBSET) == pytest.approx(1 - (error**2).sum() / (T**2).sum())
    angle = linalg.subspace_angles(part - part.mean(axis=0), T).min()
    assert criterion("canonical_correlation", X, Y)(SUBSET) == pytest.approx(np.cos(angle))
    for columns in (SUBSET, list(range(80))):  # fewer columns than rows, and more
        model = Ridge(7.0).fit(X[:, columns], Y)
        loss = ((Y - model.predict(X[:, columns])) ** 2).sum() + 7 * (model.coef_**2).sum()
        assert criterion("multiple_correlation", X, Y, ridge=7.0)(columns) == pytest.approx(1 - loss / (T**2).sum())


def test_a_nominal_feature_enters_a_fit_as_its_indicators():
    X, Y = planted_labels()
    frame = untidy(X).dropna()
    Y, encoded = Y[frame.index], pd.get_dummies(frame[["f1", "f4"]], dtype=float)
    error = Y - LinearRegression().fit(encoded, Y).predict(encoded)
    expected = 1 - (error**2).mean(axis=0).sum() / Y.var(axis=0).sum()
    assert criterion("multiple_correlation", frame, Y)([1, 4]) == pytest.approx(expected)


def test_certainty_gain_in_scipys_spanning_tree():
    X, y = planted(90, classes=3)
    tree = minimum_spanning_tree(squareform(pdist(X[:, SUBSET]))).toarray()
    around = [y[row] for row in (tree + tree.T + np.eye(90)) > 0]

    def entropy(classes):
        return 1 - ((np.bincount(classes) / len(classes)) ** 2).sum()

    local = sum(len(classes) / (3 * 90 - 2) * entropy(classes) for classes in around)
    assert criterion("spanning_tree", X, y)(SUBSET) == pytest.approx(1 - local / entropy(y))


@pytest.mark.parametrize(
    ("name", "params"),
    [
        ("consistency", {}),
        ("info_gain", {}),
        ("euclidean", {}),
        ("mahalanobis", {}),
        ("multiple_correlation", {}),
        ("multiple_correlation", {"ridge": 3.0}),
        ("canonical_correlation", {}),
    ],
)
def test_a_step_equals_the_criterion_of_where_it_leads(name, params):
    for X, y in (planted(80, classes=3), planted_labels(80)):
        X[:, 2], X[:, 9] = X[:, 1], X[:, 4] - 2 * X[:, 7]
        for form in (X, untidy(X), sparse.csr_array(np.maximum(X, 0))):
            J = criterion(name, form, y, **params)
            for base in ([], [1], [1, 4], [1, 2, 4, 7, 9, 10], [3, 7]):
                rest = np.setdiff1d(range(12), base)
                np.testing.assert_allclose(J.added(base, rest), [J([*base, c]) for c in rest], atol=1e-9)
                np.testing.assert_allclose(J.removed(base, base), [J(list({*base} - {c})) for c in base], atol=1e-9)


@pytest.mark.parametrize("name", ["consistency", "info_gain", "separated_pairs"])
def test_a_ceiling_is_the_best_completion(name):
    X, y = planted(80, 9, classes=3)
    J, columns = criterion(name, X.round(), y), np.random.default_rng(0).permutation(9)
    starts = np.array(list(combinations(range(8), 3)))
    expected = [max(J([*columns[start], last]) for last in columns[start[-1] + 1 :]) for start in starts]
    np.testing.assert_allclose(J.ceilings(columns, starts), expected)
