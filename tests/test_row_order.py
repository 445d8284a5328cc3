"""The order of the training rows must not decide a result, above all when a file is sorted by class."""

import json

import numpy as np
import pytest
from support import symptoms

from fsbench import make_selector
from fsbench.classifiers import CLASSIFIERS
from fsbench.selectors import SELECTORS, Selector

# These draw random numbers row by row, or validate on folds, so another order of the rows is like another seed.
DRAW_BY_ROW = {
    *("autoencoder", "sammon", "kda", "projection_pursuit", "cluster_validation", "fssem", "ensemble", "scmfs"),
    *("best_first", "sfs", "sbs", "lvw", "mst_hybrid", "mefs", "precomn", "one_r", "ppt_mi", "irelief_online"),
    *("genetic", "cmi_genetic", "homl", "memetic", "mmfs", "mode", "mopso", "relieff_mfo", "tree_importance"),
    *("bp_mll", "mmp", "rank_svm", "rank_svm_zero", "random_forest", "svm"),
}
# These keep Weka's ReliefF weights, for which the earlier of two equally near rows of one class wins.
AS_IN_WEKA = {
    "relieff",
    "knnc_relieff",
    "relieff_knnc",
    "selector-binary_relevance",
    "selector-label_powerset",
    "selector-ppt",
}


def discrete(task, n, seed):
    """Seven columns of 0 and 1, so that most distances tie. Columns 5 and 3 tell of the targets."""
    rng = np.random.default_rng(seed)
    X = rng.integers(2, size=(n, 7)).astype(float)
    if task == "multilabel":
        chances = np.column_stack([0.15 + 0.7 * X[:, 5], 0.15 + 0.7 * X[:, 3], 0.1 + 0.4 * (X[:, 5] + X[:, 3])])
        return X, (rng.random((n, 3)) < chances).astype(int)
    if task == "regression":
        return X, 0.1 + 0.5 * X[:, 5] + 0.3 * X[:, 3] + 0.1 * rng.normal(size=n)
    y = rng.integers(2, size=n)
    X[:, 5], X[:, 3] = rng.binomial(1, 0.15 + 0.7 * y), rng.binomial(1, 0.25 + 0.5 * y)
    return X, y


def by_class(y):
    return np.lexsort(y.reshape(len(y), -1).T[::-1])


def fitted(declaration, X, y):
    try:
        method = declaration.build({})
    except ImportError as error:
        pytest.skip(str(error))
    if isinstance(method, Selector) and not method.sets_own_size:
        method.set_params(n_features=2)
    return method.fit(X, y)


def cases(exact):
    return [
        pytest.param(one, task, id=f"{registry.kind}-{one.name}-{task}")
        for registry in (SELECTORS, CLASSIFIERS)
        for one in registry
        for task in one.tasks
        if task.supervised and exact == (DRAW_BY_ROW | AS_IN_WEKA).isdisjoint({one.name, f"{registry.kind}-{one.name}"})
    ]


@pytest.mark.parametrize(("declaration", "task"), cases(exact=True))
def test_any_order_of_the_rows_gives_the_same_result(declaration, task):
    (X, y), (test, _) = discrete(task, 300, 0), discrete(task, 100, 1)

    def result(rows):
        method = fitted(declaration, X[rows], y[rows])
        if not isinstance(method, Selector):
            return method.predict_proba(test)
        return method.transform(test) if method.projects else np.append(method.scores_, np.sort(method.order_))

    expected = result(np.arange(300))
    for rows in (by_class(y), np.random.default_rng(1).permutation(300)):
        np.testing.assert_allclose(result(rows), expected, atol=1e-5)


def worth(method, X, y, test, truth):
    """The accuracy of a classifier, or of least squares on a selector's features, fitted on the rows in no order."""
    if not isinstance(method, Selector):
        return (method.predict(test) == truth).mean()
    known, new = (np.column_stack([method.transform(rows), np.ones(len(rows))]) for rows in (X, test))
    return ((new @ np.linalg.lstsq(known, y)[0] > 0.5) == (truth > 0.5)).mean()


@pytest.mark.parametrize(("declaration", "task"), cases(exact=False))
def test_sorting_by_class_does_not_lower_the_result(declaration, task):
    """Where the order acts as a seed, sorted rows must do about as well as the worst of three shuffles."""
    losses, (test, truth) = [], discrete(task, 2000, 99)
    for seed in range(3):
        X, y = discrete(task, 200, seed)
        orders = by_class(y), *(np.random.default_rng(draw).permutation(200) for draw in range(3))
        when_sorted, *shuffled = (worth(fitted(declaration, X[rows], y[rows]), X, y, test, truth) for rows in orders)
        losses.append(min(shuffled) - when_sorted)
    assert np.mean(losses) < 0.02


@pytest.mark.parametrize("name", ["auto", "sfs", "sbs", "genetic", "rrelieff"])
def test_wrappers_and_auto_find_the_symptom_in_sorted_rows(name):
    table = symptoms().sort_values("y", kind="stable")
    X, y = table.drop(columns="y"), table.y
    order = X.columns[make_selector(name, n_features=2).fit(X, y).order_].tolist()
    assert order[0] == "fever"
    assert name not in ("auto", "rrelieff") or order[1] == "cough"  # it adds nothing to a wrapper's accuracy


def test_ties_first_keeps_the_rule_of_the_papers_tools():
    table = symptoms().sort_values("y", kind="stable")
    X, y = table[["fever", "cough"]], table.y
    shared, by_position = (make_selector("sfs", n_features=1, ties=ties).fit(X, y) for ties in (None, "first"))
    assert np.nanmax(shared.scores_) == pytest.approx((table.fever == y).mean(), abs=0.002)
    assert np.nanmax(by_position.scores_) == pytest.approx((y == 0).mean(), abs=0.002)


def test_select_gives_one_answer_for_a_table_in_any_order(cli):
    answers = []
    for table in (symptoms(), symptoms().sort_values("y", kind="stable")):
        table.to_csv("symptoms.csv", index=False)
        answers.append(json.loads(cli("select", "symptoms.csv", "--json", "--resamples", 4).stdout))
    assert answers[0] == answers[1] and answers[0]["selected"] == ["fever", "cough"]
