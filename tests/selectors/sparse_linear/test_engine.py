"""What holds for every sparse regression, whichever way its systems are solved."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from support import planted, planted_labels, untidy

from fsbench import make_selector
from fsbench.errors import InputError
from fsbench.selectors import SELECTORS
from fsbench.selectors.sparse_linear import design, ridge
from fsbench.selectors.sparse_linear.engine import SparseRegression

NAMES = [d.name for d in SELECTORS if isinstance(d.factory, type) and issubclass(d.factory, SparseRegression)]
SUPERVISED = [name for name in NAMES if name != "umlfs"]
SHAPES = [(80, 12), (25, 60)]


def fitted(name, X, y, unlabelled=None, **params):
    return make_selector(name, **params).fit(X, y, unlabelled=unlabelled)


def scattered(n, d):
    """Too empty to be made dense. The first column keeps the rows, and so their distances, distinct."""
    rng = np.random.default_rng(0)
    X = rng.normal(size=(n, d)) * (rng.random((n, d)) < 0.015)
    X[:, 0] = rng.normal(size=n)
    assert np.count_nonzero(X) * 32 < X.size
    return X, (X @ rng.normal(size=(d, 3)) > 0.1).astype(int)


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("name", NAMES)
def test_the_objective_never_rises(name, shape):
    X, Y = planted_labels(2 * shape[0], shape[1])
    objective = np.array(fitted(name, X[::2], Y[::2], X[1::2], tolerance=1e-9).details_["objective"])
    assert (np.diff(objective) <= 1e-12 * np.abs(objective[1:])).all() and objective[-1] < objective[0]


@pytest.mark.parametrize("shape", [(150, 90), (60, 150)])
@pytest.mark.parametrize("name", NAMES)
def test_sparse_and_dense_rows_agree(name, shape):
    X, Y = scattered(shape[0] + 20, shape[1])
    # Scaled to length 1, the rows that hold the first column alone tie, and rounding picks their neighbours.
    params = {"lambda1": 0.0} if name == "clml" else {}
    plain, thin = (
        fitted(name, form(X[20:]), Y[20:], form(X[:20]), **params).scores_ for form in (np.array, sparse.csr_array)
    )
    np.testing.assert_allclose(thin, plain, atol=1e-5)


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("name", [name for name in NAMES if name != "scmfs"])
def test_the_solvers_for_large_data_reach_the_same_minimum(name, shape, monkeypatch):
    data, params = planted_labels(*shape), {"tolerance": 1e-8, "iterations": 2000}
    direct = fitted(name, *data, **params).details_["objective"][-1]
    monkeypatch.setattr(design, "GRAM_LIMIT", 0)
    monkeypatch.setattr(ridge, "GRAM_LIMIT", 0)
    assert fitted(name, *data, **params).details_["objective"][-1] == pytest.approx(direct, rel=1e-5)


@pytest.mark.parametrize("name", SUPERVISED)
def test_finds_planted_features_among_many(name):
    X, Y = planted_labels(300, 50)
    assert set(fitted(name, (X - X.min(axis=0)) / np.ptp(X, axis=0), Y, n_features=3).order_) == {1, 4, 7}


@pytest.mark.parametrize("name", SUPERVISED)
def test_classes_are_labels_and_an_empty_class_changes_nothing(name):
    X, y = planted(60, 10, 3)
    declared = pd.Series(pd.Categorical(y, categories=[0, 9, 1, 2]))
    np.testing.assert_array_equal(fitted(name, X, declared).scores_, fitted(name, X, np.eye(3)[y]).scores_)


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("name", NAMES)
def test_huge_duplicate_columns_and_a_single_varying_label(name):
    X, Y = planted_labels(40, 8)
    X[:, 2], Y[:, 1:] = X[:, 1], 0
    assert np.isfinite(
        fitted(name, 1e9 * X, Y, gamma=1.0).scores_ if name != "clml" else fitted(name, X, Y).scores_
    ).all()


def test_two_classes_count_as_two_labels():
    X, y = planted(60, 10)
    np.testing.assert_allclose(fitted("ls_l21", X, y).scores_, fitted("ls_l21", X, np.eye(2)[y]).scores_)


def test_a_nominal_feature_scores_the_norm_of_its_indicators():
    X, Y = planted_labels(80, 8)
    frame = pd.DataFrame(X).add_prefix("f").assign(f7=pd.qcut(X[:, 7], 3, labels=list("abc")))
    spread = fitted("ls_l21", pd.get_dummies(frame, dtype=float), Y).scores_
    np.testing.assert_allclose(fitted("ls_l21", frame, Y).scores_, [*spread[:7], np.linalg.norm(spread[7:].clip(0))])


def test_unlabelled_rows_change_the_semi_supervised_methods_only():
    X, Y = planted_labels(120)
    X, params = untidy(X), {"tolerance": 1e-9}
    alone = {name: fitted(name, X[:40], Y[:40], **params).scores_ for name in NAMES}
    helped = {name: fitted(name, X[:40], Y[:40], X[40:], **params).scores_ for name in NAMES}
    assert {name for name in NAMES if np.abs(alone[name] - helped[name]).max() > 1e-3} == {"csfs", "fssrdm"}
    assert np.abs(helped["csfs"] - helped["fssrdm"]).max() > 1e-3
    np.testing.assert_allclose(alone["csfs"], alone["ls_l21"].clip(0), atol=1e-3)


def test_running_out_of_iterations_is_reported():
    data = planted_labels()
    assert fitted("rfs", *data, iterations=2).details_["budget_exhausted"]
    assert "budget_exhausted" not in fitted("rfs", *data).details_


def test_jfsc_refuses_an_objective_with_no_minimum():
    with pytest.raises(InputError, match="Lower either"):
        make_selector("jfsc", beta=1.0, separation=2.0)
