"""The filters and embedded selectors on a numeric target, against peers and slow, obvious versions."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from scipy import sparse, stats
from sklearn import feature_selection, linear_model
from sklearn.ensemble import RandomForestRegressor
from sklearn.metrics import mutual_info_score
from sklearn.preprocessing import scale
from support import planted_quantity

from fsbench.errors import InputError
from fsbench.selectors import SELECTORS

ON_BINS = ("mim", "mifs", "mifs_u", "mrmr", "jmi", "disr", "cmim", "cmi_mrmr", "mifs_fs", "markov_blanket", "lim_qp")
ON_MDL = ("info_gain", "gain_ratio", "symmetrical_uncertainty", "fcbf")
ON_DECILES = ("chi_square", "one_r", "fuzzy_mi", "neighbourhood_mi")
ON_NUMBERS = (
    *("anova_f", "correlation", "cfs", "relieff", "rrelieff", "hsic", "fohsic", "bahsic"),
    *("lasso", "ls_l21", "rfs", "cmls", "tree_importance", "rfe"),
)


def fit(name, X, y, **params):
    return SELECTORS[name].build(params).fit(X, y)


def quantile_classes(y, count):
    return pd.qcut(y, count, labels=False)


@pytest.mark.parametrize("name", [*ON_BINS, *ON_MDL, *ON_DECILES, *ON_NUMBERS])
def test_the_targets_units_and_offset_do_not_matter(name):
    X, y = planted_quantity(120, 8)
    plain = fit(name, X, y)
    for converted in (y * 1e-14, y * 1e3 + 1e9):
        other = fit(name, X, converted, task="regression")
        assert other.order_.tolist() == plain.order_.tolist()
        np.testing.assert_allclose(other.scores_, plain.scores_, rtol=1e-5, atol=1e-8)


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("name", [*ON_BINS, *ON_MDL, *ON_DECILES, *ON_NUMBERS])
def test_a_constant_target_is_no_fault(name):
    picked = fit(name, planted_quantity(40, 8)[0], np.full(40, 0.1), task="regression")
    assert np.isfinite(picked.scores_[picked.order_]).all()


@pytest.mark.parametrize(
    ("name", "params", "count"),
    [(name, {"bins": 4}, 4) for name in ON_BINS] + [(n, {}, 3) for n in ON_MDL] + [(n, {}, 10) for n in ON_DECILES],
)
def test_counting_methods_see_classes_of_equal_frequency(name, params, count):
    X, y = planted_quantity(240, 8)
    expected = fit(name, X, quantile_classes(y, count), **params).scores_
    np.testing.assert_allclose(fit(name, X, y, **params).scores_, expected)


def test_mim_is_the_information_between_quintiles():
    X, y = planted_quantity()
    expected = [mutual_info_score(quantile_classes(x, 5), quantile_classes(y, 5)) for x in X.T]
    np.testing.assert_allclose(fit("mim", X, y).scores_, expected)


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
def test_f_test_and_correlation_are_scikit_learns(form):
    X, y = planted_quantity()
    X = np.maximum(X, 0)
    f, r = feature_selection.f_regression(X, y)[0], np.abs(feature_selection.r_regression(X, y))
    np.testing.assert_allclose(fit("anova_f", form(X), y).scores_, f)
    np.testing.assert_allclose(fit("correlation", form(X), y).scores_, r)
    for relevance, expected in (("anova_f", f), ("correlation", r)):
        first = fit("new_mrmr", form(X), y, relevance=relevance)
        assert first.scores_[first.order_[0]] == pytest.approx(expected.max())


def test_a_nominal_feature_gets_the_f_of_its_groups():
    X, y = planted_quantity()
    codes = np.digitize(X[:, 1], [-1, 0, 0.4])
    frame = pd.DataFrame({"kind": pd.Categorical(np.array(list("cadb"))[codes]), "noise": X[:, 0]})
    groups = [codes == code for code in range(4)]
    assert fit("anova_f", frame, y).scores_[0] == pytest.approx(stats.f_oneway(*(y[rows] for rows in groups))[0])
    expected = sum(rows.mean() * abs(np.corrcoef(rows, y)[0, 1]) for rows in groups)
    assert fit("correlation", frame, y).scores_[0] == pytest.approx(expected)


@pytest.mark.parametrize("name", ["relieff", "rrelieff"])
def test_rrelieff_follows_the_papers_loop(name):
    X, y = planted_quantity(60, 8)
    unit, k = X / np.ptp(X, axis=0), 5
    n_dc, n_da, n_dcda = 0, np.zeros(8), np.zeros(8)
    for i, row in enumerate(unit):
        gaps = np.abs(unit - row)
        for j in np.argsort(gaps.sum(axis=1))[1 : k + 1]:
            differ = abs(y[i] - y[j]) / np.ptp(y)
            n_dc, n_da, n_dcda = n_dc + differ / k, n_da + gaps[j] / k, n_dcda + differ * gaps[j] / k
    expected = n_dcda / n_dc - (n_da - n_dcda) / (len(y) - n_dc)
    np.testing.assert_allclose(fit(name, X, y, n_neighbors=k).scores_, expected, atol=1e-12)


def test_cfs_finds_the_subset_with_the_best_merit_by_pearson():
    X, y = planted_quantity(200, 8)
    X[:, 0] = X[:, 1] + X[:, 0]
    r = np.abs(np.corrcoef(X.T, y))
    subsets = [list(each) for size in range(1, 9) for each in combinations(range(8), size)]
    merits = [r[-1, each].sum() / np.sqrt(r[np.ix_(each, each)].sum()) for each in subsets]
    details = fit("cfs", X, y).details_
    assert details["search_subset"] == subsets[np.argmax(merits)]
    assert details["search_merit"] == pytest.approx(max(merits))


def test_lasso_follows_scikit_learns_path():
    X, y = planted_quantity(80, 20)
    alphas, path, _ = linear_model.lasso_path(scale(X), scale(y), alphas=[0.3, 0.03, 0.003], tol=1e-12)
    for alpha, weights in zip(alphas, path.T, strict=True):
        np.testing.assert_allclose(np.maximum(fit("lasso", X, y, alpha=alpha).scores_, 0), np.abs(weights), atol=1e-5)


def test_ls_l21_is_a_lasso_and_rfs_a_median_regression():
    X, y = planted_quantity(80, 8)
    lasso = linear_model.Lasso(8 / (2 * 80), tol=1e-12).fit(X, scale(y))
    scores = fit("ls_l21", X, y, gamma=8, tolerance=1e-12).scores_
    np.testing.assert_allclose(np.maximum(scores, 0), np.abs(lasso.coef_), atol=1e-5)
    median = linear_model.QuantileRegressor(alpha=8 / (2 * 80)).fit(X, scale(y))
    scores = fit("rfs", X, y, gamma=8, tolerance=1e-10, iterations=5000).scores_
    np.testing.assert_allclose(scores, np.abs(median.coef_), atol=2e-3)


def test_tree_importance_is_that_of_a_regression_forest():
    X, y = planted_quantity()
    picked = fit("tree_importance", X, y, n_trees=20)
    forest = RandomForestRegressor(20, max_features="sqrt", random_state=picked.estimator("regression").random_state)
    # Rounding decides between the equally good splits of a node with two rows.
    np.testing.assert_allclose(picked.scores_, forest.fit(X, y).feature_importances_, atol=2e-3)


@pytest.mark.parametrize("given", [None, "ridge", linear_model.LinearRegression()], ids=str)
def test_rfe_is_scikit_learns(given):
    X, y = planted_quantity(40, 12)
    peer = linear_model.Ridge() if given in (None, "ridge") else given
    ranks = feature_selection.RFE(peer, n_features_to_select=1).fit(X, y).ranking_
    assert fit("rfe", X, y, step=1, classifier=given).scores_.tolist() == (12 - ranks).tolist()


def test_rfe_refuses_a_classifier_for_a_number():
    with pytest.raises(InputError, match="regressor"):
        fit("rfe", *planted_quantity(), classifier="logistic_regression")


def test_hsic_puts_a_gaussian_kernel_on_the_target():
    X, y = planted_quantity(50, 8)
    centring = np.eye(50) - 1 / 50

    def gram(values):
        return centring @ np.exp(-(np.subtract.outer(scale(values), scale(values)) ** 2) / 2)

    expected = [np.trace(gram(x) @ gram(y)) / 49**2 for x in X.T]
    np.testing.assert_allclose(fit("hsic", X, y, estimator="biased").scores_, expected, rtol=1e-6)
    linear = fit("hsic", X, y, estimator="biased", kernel="linear", label_kernel="linear")
    np.testing.assert_allclose(linear.scores_, (feature_selection.r_regression(X, y) * 50 / 49) ** 2)
