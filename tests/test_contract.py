"""What every registered method promises. A new method is tested here by being declared.

`pytest tests/test_contract.py -k NAME` runs one method.
"""

import pickle
import warnings

import numpy as np
import pytest
from scipy import sparse
from sklearn.base import clone
from sklearn.utils.estimator_checks import check_estimator
from support import planted, planted_labels, planted_quantity, untidy

import fsbench.composites
import fsbench.selectors
from fsbench.classifiers import CLASSIFIERS
from fsbench.regressors import REGRESSORS
from fsbench.selectors import SELECTORS, Selector

# Supervised selectors that need not find features whose class means differ, with the reason.
NEED_NOT_FIND = {
    "constraint_score": "at its published lambda it prefers low variance",
    "un_mlfspo": "with two classes its front is the single best feature; its own test covers labels",
}

# scikit-learn's estimator checks that cannot apply, with the reason.
FOR_EVERY_CLASSIFIER = {
    "check_classifiers_multilabel_output_format_predict_proba": "scores may be exactly 0 or 1",
}
FOR_PROJECTIONS = {"check_transformer_get_feature_names_out": "new features are not named after the input's"}
# Those checks fit a method dozens of times and mostly test its base class, so `make test` runs them on these only.
ONE_OF_A_KIND = {"relieff", "mrmr", "cfs", "sfs", "pca", "knn", "c45", "mlknn"}


def cases(*registries):
    return [
        pytest.param(declaration, task, id=f"{registry.kind}-{declaration.name}-{task}")
        for registry in registries
        for declaration in registry
        for task in declaration.tasks
        if task.supervised  # to a selector, clustering is a fit that does not read y
    ]


def make(declaration, **params):
    try:
        method = declaration.build({})
    except ImportError as error:
        pytest.skip(str(error))
    if isinstance(method, Selector) and not method.sets_own_size:
        method.set_params(n_features=3)
    return method.set_params(**params)


def data(task, n=120, d=10, seed=0):
    return {"multilabel": planted_labels, "regression": planted_quantity}.get(task, planted)(n, d, seed=seed)


def output(method, X):
    result = method.transform(X) if isinstance(method, Selector) else method.predict_proba(X)
    return result.toarray() if sparse.issparse(result) else result


@pytest.mark.parametrize("declaration", [*SELECTORS, *CLASSIFIERS], ids=lambda declaration: declaration.name)
def test_declaration(declaration):
    assert declaration.summary and declaration.citation and declaration.fidelity != "external"


@pytest.mark.parametrize(
    "declaration",
    [
        pytest.param(one, id=one.name, marks=() if one.name in ONE_OF_A_KIND else pytest.mark.slow)
        for one in (*SELECTORS, *CLASSIFIERS)
    ],
)
def test_scikit_learns_estimator_checks(declaration):
    method = make(declaration)
    if isinstance(method, Selector):
        method.set_params(n_features=None)
        reasons = FOR_PROJECTIONS if method.projects else {}
    else:
        reasons = FOR_EVERY_CLASSIFIER
    with warnings.catch_warnings(action="ignore"):
        results = check_estimator(method, expected_failed_checks=reasons, on_fail=None)
    failed = {
        result["check_name"]: repr(result["exception"])[:300] for result in results if result["status"] == "failed"
    }
    assert not failed


@pytest.mark.parametrize(("declaration", "task"), cases(SELECTORS, CLASSIFIERS))
def test_repeatable_and_leaves_its_input_alone(declaration, task):
    (X, y), (same_X, same_y) = data(task), data(task)
    first = make(declaration, random_state=1).fit(X, y)
    again = pickle.loads(pickle.dumps(clone(first).fit(X, y)))
    np.testing.assert_array_equal(output(first, X), output(again, X))
    np.testing.assert_array_equal(X, same_X)
    np.testing.assert_array_equal(y, same_y)


def awkward(task):
    X, y = data(task, 60)
    X[:, 0], X[:, 2] = 0.1, X[:, 1]
    if task == "multilabel":
        y[:, 0], y[:, 3] = 0, 1
    yield "constant and duplicate columns, constant labels", X, y
    yield "missing and nominal values", untidy(data(task, 60)[0]), data(task, 60)[1]
    yield "sparse", sparse.csr_array(np.maximum(data(task, 60)[0], 0)), data(task, 60)[1]
    yield "more columns than rows", *data(task, 24, 40)


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize(("declaration", "task"), cases(SELECTORS))
def test_selector_on_awkward_data(declaration, task):
    for what, X, y in awkward(task):
        selector = make(declaration).fit(X, y)
        if selector.projects:
            new = selector.transform(X)
            assert np.isfinite(new).all() and len(new) == len(y) and 1 <= new.shape[1] <= 3, what
            assert not hasattr(selector, "order_")
            continue
        order = selector.order_.tolist()
        assert len(set(order)) == len(order) == selector.transform(X).shape[1], what
        assert selector.sets_own_size or len(order) == 3, what
        assert selector.scores_.shape == (X.shape[1],), what
        assert "constant" not in what or 0 not in order or declaration.name == "all", what


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize(("declaration", "task"), cases(CLASSIFIERS))
def test_classifier_on_awkward_data(declaration, task):
    for what, X, y in awkward(task):
        classifier = make(declaration).fit(X, y)
        labels, scores = classifier.predict(X), classifier.predict_proba(X)
        assert labels.shape == y.shape and np.isin(labels, [0, 1]).all(), what
        assert scores.shape == (len(y), 2 if task == "single" else 4), what
        assert ((scores >= 0) & (scores <= 1)).all(), what


@pytest.mark.parametrize(("declaration", "task"), cases(SELECTORS))
def test_selector_finds_planted_features(declaration, task):
    selector, (X, y) = make(declaration), data(task, 300)
    if not selector.supervised or selector.projects or declaration.name in NEED_NOT_FIND:
        pytest.skip("it need not find them")
    order = selector.fit(X, y).order_
    assert len({1, 4, 7} & set(order)) >= 2
    assert len(order) < 10 or {1, 4, 7} == set(order[:3])


@pytest.mark.parametrize(("declaration", "task"), cases(SELECTORS))
def test_a_nested_selectors_sizes_are_prefixes(declaration, task):
    X, y = data(task)
    if not make(declaration).nested:
        pytest.skip("it is fitted again for each size")
    small, large = (make(declaration, n_features=size).fit(X, y).selection_.apply(X) for size in (2, 5))
    np.testing.assert_allclose(small, large[:, : small.shape[1]], atol=1e-8)


@pytest.mark.parametrize(("declaration", "task"), cases(CLASSIFIERS))
def test_classifier_learns(declaration, task):
    (X, y), (test, truth) = data(task, 300), data(task, 300, seed=1)
    assert (make(declaration).fit(X, y).predict(test) == truth).mean() > 0.72


@pytest.mark.parametrize("declaration", list(REGRESSORS), ids=lambda declaration: declaration.name)
def test_regressor_learns_and_takes_awkward_data(declaration):
    (X, y), (test, truth) = data("regression", 300), data("regression", 300, seed=1)
    fitted = pickle.loads(pickle.dumps(make(declaration).fit(X, (y - 500) / 40)))
    assert fitted.score(test, (truth - 500) / 40) > 0.5
    for what, X, y in awkward("regression"):
        said = make(declaration).fit(X, y).predict(X)
        assert said.shape == y.shape and np.isfinite(said).all(), what


def test_every_selector_can_be_imported_as_a_class():
    for declaration in SELECTORS:
        package = fsbench.composites if "composites" in declaration.factory.__module__ else fsbench.selectors
        assert getattr(package, declaration.factory.__name__) is declaration.factory


def test_an_unknown_citation_says_where_to_add_it():
    with pytest.raises(LookupError, match=r"`nobody2000: .*` to fsbench/estimator/bibliography"):
        SELECTORS.declare("new", cite="nobody2000", fidelity="published")
