"""Variance ratios, the lasso and rankings from models, each against another implementation or a literal formula."""

import tracemalloc
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.spatial.distance import cdist
from sklearn.ensemble import ExtraTreesClassifier, RandomForestClassifier
from sklearn.feature_selection import RFE, f_classif
from sklearn.linear_model import Lasso, LogisticRegression
from sklearn.preprocessing import scale
from sklearn.svm import LinearSVC
from support import planted, planted_labels, untidy

from fsbench import make_selector
from fsbench.errors import InputError
from fsbench.estimator.inputs import read_training
from fsbench.selectors.shrinking_svm import ShrinkingSVM

FORMS = [np.asarray, sparse.csr_array]


@pytest.mark.parametrize("form", FORMS)
def test_anova_f_is_scikit_learns(form):
    X, y = planted(classes=3)
    X = np.maximum(X, 0)
    unused_class = pd.Series(pd.Categorical(y, categories=[0, 9, 1, 2]))
    np.testing.assert_allclose(make_selector("anova_f").fit(form(X), unused_class).scores_, f_classif(X, y)[0])


def test_anova_f_far_from_zero_and_at_the_extremes():
    X, y = planted()
    np.testing.assert_allclose(make_selector("anova_f").fit(X + 1e8, y).scores_, f_classif(X, y)[0], atol=1e-4)
    X[:, 0], X[:, 2] = 0.1, 0.1 + 0.7 * y
    assert make_selector("anova_f").fit(X, y).scores_[[0, 2]].tolist() == [0, np.inf]


def test_fisher_score_ranks_by_its_own_formula():
    X, y = planted(100, classes=3)
    parts = [X[y == c] for c in range(3)]
    fisher = sum(len(p) * (p.mean(0) - X.mean(0)) ** 2 for p in parts) / sum(len(p) * p.var(0) for p in parts)
    assert make_selector("fisher_score", n_features=1.0).fit(X, y).order_.tolist() == np.argsort(-fisher).tolist()


@pytest.mark.parametrize("form", FORMS)
def test_multi_label_f_is_anova_on_a_copy_of_each_row_for_each_label(form):
    X, Y = planted_labels()
    rows, labels = np.nonzero(Y)
    np.testing.assert_allclose(make_selector("mf_statistic").fit(form(X), Y).scores_, f_classif(X[rows], labels)[0])


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("d", [12, 250])
def test_laplacian_score_by_matrices(form, d):
    X = planted(60, d)[0]
    far = cdist(X, X, "sqeuclidean")
    linked = np.isin(far.argsort(axis=1).argsort(axis=1), [1, 2, 3, 4, 5])
    linked |= linked.T
    W = linked * np.exp(-far / far[linked].mean())
    D = np.diag(W.sum(axis=1))
    F = X - D.sum(axis=0) @ X / D.sum()
    expected = np.diag(F.T @ (D - W) @ F) / np.diag(F.T @ D @ F)
    np.testing.assert_allclose(make_selector("laplacian_score").fit(form(X)).scores_, -expected)


def test_laplacian_score_ranks_as_scikit_feature():
    """Its `lap_score` on a heat-kernel graph with k=5, t=3 and the diagonal removed, in skfeature-chappers 1.2.1."""
    order = make_selector("laplacian_score", heat=18.0, n_features=1.0).fit(planted()[0]).order_
    assert order.tolist() == [4, 1, 7, 5, 2, 8, 11, 10, 6, 9, 3, 0]


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize(("n", "d", "classes"), [(200, 12, 2), (200, 12, 4), (40, 300, 2), (40, 300, 3), (200, 12, 0)])
def test_lasso_is_scikit_learns(form, n, d, classes):
    X, y = planted(n, d, classes) if classes else planted_labels(n, d)
    X = np.maximum(X, 0) * np.arange(1, d + 1)
    Z, Y = scale(X), np.eye(classes)[y][:, int(classes == 2) :] if classes else y
    weights, nearness = 0, 0
    for target in Y.T:
        alpha = 0.1 * np.abs(Z.T @ target).max() / n
        model = Lasso(alpha, tol=1e-12, max_iter=100_000).fit(Z, target)
        weights += np.abs(model.coef_)
        nearness = np.maximum(nearness, np.abs(Z.T @ (target - model.predict(Z))) / n / alpha)
    lasso = make_selector("lasso", threshold=1e-12).fit(form(X), y)
    np.testing.assert_allclose(lasso.scores_, np.where(weights > 0, weights, nearness - 1), atol=1e-4)
    assert set(lasso.order_) == set(np.flatnonzero(weights)) and not lasso.details_


def test_lasso_with_no_weights_ranks_by_correlation_and_reports_its_budget():
    X, y = planted()
    order = make_selector("lasso", alpha=10.0).fit(X, y).order_
    assert order.tolist() == np.argsort(-f_classif(X, y)[0])[:6].tolist()
    assert make_selector("lasso", iterations=1).fit(X, y).details_["budget_exhausted"]


def test_lasso_far_from_zero_and_on_near_copies():
    X, y = planted(40, 100)
    X[:, 50:] = X[:, :50] + 0.01 * X[:, 50:]
    expected = np.abs(Lasso(0.02, tol=1e-10, max_iter=10**6).fit(scale(X), y).coef_)
    lasso = make_selector("lasso", alpha=0.02).fit(X + 1e9, y)
    np.testing.assert_allclose(np.maximum(lasso.scores_, 0), expected, atol=1e-4)
    assert not lasso.details_


@pytest.mark.parametrize("data", [planted, planted_labels])
@pytest.mark.parametrize(
    ("name", "forest"), [("random_forest", RandomForestClassifier), ("extra_trees", ExtraTreesClassifier)]
)
def test_tree_importance_is_a_classification_forests(data, name, forest):
    X, y = data()
    selector = make_selector("tree_importance", forest=name, n_trees=5).fit(X, y)
    expected = forest(5, random_state=selector.estimator("single").random_state).fit(X, y).feature_importances_
    # For labels, regression trees round a few tied splits of small nodes the other way.
    np.testing.assert_allclose(selector.scores_, expected, atol=1e-12 if y.ndim == 1 else 0.005)


@pytest.mark.parametrize(("n", "d", "classes"), [(80, 12, 2), (80, 12, 3), (20, 30, 2)])
def test_rfe_is_scikit_learns(n, d, classes):
    X, y = planted(n, d, classes)
    theirs = RFE(LinearSVC(dual=False, tol=1e-9), n_features_to_select=1).fit(X, y).ranking_
    assert make_selector("rfe", step=1, n_features=1.0).fit(X, y).order_.tolist() == np.argsort(theirs).tolist()


def test_rfe_with_another_classifier_and_a_larger_step():
    X, y = planted(classes=3)
    theirs = RFE(LogisticRegression(max_iter=1000), n_features_to_select=6, step=3).fit(X, y)
    ours = make_selector("rfe", classifier="logistic_regression", step=3).fit(X, y)
    assert ours.get_support().tolist() == theirs.support_.tolist()
    for name in ("knn", "naive_bayes"):
        with pytest.raises(InputError, match="weighs its features"):
            make_selector("rfe", classifier=name).fit(X, y)


def test_shrinking_svm_keeps_the_optimum_from_wide_to_tall():
    X, y = planted(30, 50, classes=3)
    svm = ShrinkingSVM(X, y)
    for width in (50, 35, 20, 8, 1):
        expected = (LinearSVC(dual=False, tol=1e-12).fit(X[:, :width], y).coef_ ** 2).sum(axis=0)
        np.testing.assert_allclose(svm.squared_weights(np.arange(50) < width), expected, atol=1e-6)


@pytest.mark.parametrize("name", ["anova_f", "laplacian_score", "lasso", "correlation", "chi_square", "rfe"])
def test_sparse_rows_with_nominal_and_missing_values_score_as_dense_ones(name):
    X, y = planted(80)
    selector = make_selector(name, **({"presence": "above_mean"} if name == "chi_square" else {}))
    train = read_training(selector, untidy(np.maximum(X, -0.1) + 0.01 * X), y)[0]
    assert train.levels.max() == 3 and not train.complete
    stored = replace(train, matrix=sparse.csr_array(train.matrix))
    np.testing.assert_allclose(selector.select(stored).scores, selector.select(train).scores, atol=1e-6)


@pytest.mark.parametrize(
    "name", ["anova_f", "laplacian_score", "lasso", "correlation", "chi_square", "positive_negative", "pca"]
)
def test_sparse_data_stays_sparse(name):
    X, y = sparse.random_array((500, 20_000), density=0.002, rng=0, format="csr"), np.arange(500) % 2
    X = sparse.hstack([sparse.csr_array(3.0 * y[:, None]), X], format="csr")  # noise alone needs 500 lasso weights
    selector = make_selector(name, n_features=3).fit(X[:20, :999], y[:20])  # loads the kernels and the imports
    tracemalloc.start()
    selector.fit(X, y)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8 * 500 * 20_000 / 5
