"""Subset searches, population searches and composites on a numeric target."""

from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest
from scipy import sparse
from sklearn.datasets import make_friedman1
from sklearn.feature_selection import SequentialFeatureSelector
from sklearn.linear_model import LinearRegression, Ridge
from sklearn.model_selection import PredefinedSplit
from support import planted_quantity

from fsbench import make_selector
from fsbench.composites.chain import Chain
from fsbench.composites.tuning import AutoSize, TunedModel, TunedSelector
from fsbench.data.tasks import REGRESSION
from fsbench.data.training import Training
from fsbench.evaluation.inner import inner_fold_numbers
from fsbench.regressors import make_regressor
from fsbench.selectors.search.validation import Validation


def training(X, y):
    return Training(X, np.zeros(X.shape[1], np.int64), y, 0, np.arange(len(y)), task=REGRESSION[0])


def correlated(n=60, d=7, seed=0):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n, d)) @ (np.eye(d) + 0.4 * rng.normal(size=(d, d))) + rng.normal(size=d)
    return X, 50 + X @ rng.normal(size=d) + 2 * rng.normal(size=n)


@pytest.mark.parametrize(("name", "direction"), [("sfs", "forward"), ("sbs", "backward")])
def test_sequential_search_is_scikit_learns_on_the_same_folds(name, direction):
    X, y = correlated()
    folds = PredefinedSplit(inner_fold_numbers(training(X, y), 5, None))
    theirs = SequentialFeatureSelector(Ridge(), n_features_to_select=4, direction=direction, cv=folds).fit(X, y)
    np.testing.assert_array_equal(make_selector(name, n_features=4).fit(X, y).get_support(), theirs.get_support())


def awkward(kind):
    X, y = correlated(*((9, 12) if kind == "wide" else (45, 12)))
    if kind == "untidy":
        X[:, 1], X[:, 5], X[:, 2], X[:, 6] = np.arange(45) % 4, np.arange(45) % 3, 0.1, X[:, 0]
        X[::7, 3] = X[::6, 1] = np.nan
        return replace(training(X, y), levels=np.array([0, 4, 0, 0, 0, 3, *[0] * 6]))
    return training(X, y)


@pytest.mark.parametrize(("kind", "metric", "alpha"), [("plain", "r2", 1), ("wide", "mae", 3.5), ("untidy", "r2", 0.1)])
def test_the_quick_validation_of_ridge_equals_refitting(kind, metric, alpha):
    train, ridge = awkward(kind), {"name": "ridge", "params": {"alpha": alpha}}
    quick, slow = Validation(train, ridge, [metric], 3), Validation(train, Ridge(alpha=alpha), [metric], 3)
    assert quick.ridge is not None and slow.ridge is None
    for subset in ([], [2], [0, 1, 6], range(12)):
        assert quick(subset) == pytest.approx(slow(subset), rel=1e-8)
    for step in (([], [0, 1, 2], True), ([0, 1, 4], [2, 3, 5, 6], True), (range(12), [0, 1, 2, 11], False)):
        np.testing.assert_allclose(quick.steps(*step), slow.steps(*step), rtol=1e-8)
    assert quick.removed([3], [3]) == pytest.approx(slow([]))


@pytest.mark.filterwarnings("ignore::scipy.linalg.LinAlgWarning")
def test_ridge_is_refitted_where_rounding_would_spoil_the_quick_path():
    X, y = correlated()
    X[:, 0] = X[:, 1] = 1e9 * X[:, 0]
    quick, slow = (Validation(training(X, y), model) for model in (None, Ridge()))
    assert quick([0, 1]) == pytest.approx(slow([0, 1]))
    np.testing.assert_allclose(quick.added([0], [1, 2]), slow.added([0], [1, 2]))


def test_sparse_rows_validate_as_dense_ones():
    X, y = correlated()
    X = np.maximum(X, 0)
    dense, thin = (Validation(training(form, y)).added([0], [1, 2, 3]) for form in (X, sparse.csr_array(X)))
    np.testing.assert_allclose(thin, dense)


@pytest.mark.parametrize(
    ("criterion", "of_r2"),
    [("multiple_correlation", float), ("canonical_correlation", np.sqrt), ("mahalanobis", lambda r2: r2 / (1 - r2))],
)
def test_branch_and_bound_finds_the_best_least_squares_subset(criterion, of_r2):
    X, y = correlated()
    fits = {s: LinearRegression().fit(X[:, s], y).score(X[:, s], y) for s in combinations(range(7), 3)}
    found = make_selector("branch_and_bound", criterion=criterion, n_features=3).fit(X, y)
    assert tuple(sorted(found.order_)) == max(fits, key=fits.get)
    assert found.details_["criterion"] == pytest.approx(of_r2(max(fits.values())))


@pytest.mark.parametrize("criterion", ["consistency", "info_gain", "euclidean", "spanning_tree"])
def test_criteria_that_count_classes_find_planted_features(criterion):
    X, y = planted_quantity(600, 10)
    assert set(make_selector("sfs", criterion=criterion, n_features=3).fit(X, y).order_) == {1, 4, 7}


def test_a_wrapper_takes_any_regressor():
    X = np.random.default_rng(0).normal(size=(150, 5))
    assert make_selector("sfs", classifier="knn", n_features=1).fit(X, X[:, 3] ** 2).order_.tolist() == [3]


@pytest.mark.parametrize(
    "name", ["auto", "sfs", "sffs", "best_first", "lvw", "focus", "homl", "mmfs", "relieff_mfo", "fs_neat", "ensemble"]
)
def test_the_targets_units_and_offset_have_no_say(name):
    if name == "fs_neat":
        pytest.importorskip("neat")
    X, y = planted_quantity(90, 8)
    first, *others = (make_selector(name, n_features=4).fit(X, t).order_.tolist() for t in (y, 1e-7 * y, 1e6 + 9 * y))
    assert others == [first, first]


def test_auto_finds_linear_features_among_many_and_friedmans_curved_ones():
    assert set(make_selector("auto", n_features=3).fit(*planted_quantity(100, 300)).order_) == {1, 4, 7}
    assert set(make_selector("auto", n_features=5).fit(*make_friedman1(600, 12, random_state=0)).order_) == {*range(5)}


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("name", ["auto", "sfs", "branch_and_bound"])
def test_a_constant_target_is_no_error(name):
    selector = make_selector(name, n_features=2, task="regression").fit(correlated()[0], np.full(60, 0.1))
    assert len(selector.order_) == 2


def test_chains_automatic_sizes_and_tuning():
    X, y = planted_quantity(150, 10)
    sfs, random = make_selector("sfs"), make_selector("random")
    chain = Chain(steps=[make_selector("anova_f", n_features=6), sfs], n_features=3)
    assert set(chain.fit(X, y).order_) == set(AutoSize(selector=sfs, max_features=3).fit(X, y).order_) == {1, 4, 7}
    assert TunedSelector(variants={"a": random, "b": sfs}, n_features=3).fit(X, y).details_["tuned"] == "b"
    variants = {"a": make_regressor("knn"), "b": make_regressor("ridge")}
    tuned = TunedModel(variants=variants).trained(training(X, y))
    np.testing.assert_allclose(tuned(X).labels, Ridge().fit(X, y).predict(X))
