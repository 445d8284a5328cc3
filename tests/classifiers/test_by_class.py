"""Whatever is keyed by class means the classes as written. scikit-learn on the same labels gives the answers."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import RandomForestClassifier, VotingClassifier
from sklearn.feature_selection import RFE
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.multiclass import OneVsRestClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from support import planted

import fsbench
from fsbench import InputError, make_classifier, make_selector
from fsbench.classifiers import ScikitClassifier

CODES = np.arange(90) % 3
X = np.random.default_rng(0).normal(size=(90, 6)) + np.eye(6)[CODES]


@pytest.mark.parametrize("classes", [[1, 2, 3], [-1, 0, 1], ["a", "b", "c"]])
def test_from_python(classes):
    y, weights = np.array(classes)[CODES], {classes[0]: 9, classes[1]: 2}
    weighted = LogisticRegression(class_weight=weights)
    for theirs in [
        weighted,
        make_pipeline(StandardScaler(), weighted),
        GridSearchCV(LogisticRegression(), {"class_weight": [weights]}),
        OneVsRestClassifier(LogisticRegression(class_weight={1: 5})),
        DummyClassifier(strategy="constant", constant=classes[1]),
    ]:
        ours = ScikitClassifier(source=theirs).fit(X, y).predict_proba(X)
        np.testing.assert_allclose(ours, theirs.fit(X, y).predict_proba(X))
    voting = ScikitClassifier(source=VotingClassifier([("only", weighted)], voting="soft")).fit(X, y)
    np.testing.assert_allclose(voting.predict_proba(X), weighted.fit(X, y).predict_proba(X))
    ranks = RFE(weighted, n_features_to_select=1).fit(X, y).ranking_
    judge = {"name": "logistic_regression", "params": {"class_weight": weights}}
    assert make_selector("rfe", classifier=judge, step=1, n_features=6).fit(X, y).order_.tolist() == [*ranks.argsort()]


@pytest.mark.parametrize("priors", [[0.2, 0.1, 0.3, 0.4], {"d": 0.4, "c": 0.3, "b": 0.1, "a": 0.2}])
def test_priors_when_a_class_has_no_training_row(priors):
    y = pd.Categorical(np.array(list("acd"))[CODES], list("abcd"))
    ours = make_classifier("naive_bayes", priors=priors).fit(X, y).predict_proba(X)
    np.testing.assert_allclose(
        ours[:, [0, 2, 3]], GaussianNB(priors=np.array([2, 3, 4]) / 9).fit(X, CODES).predict_proba(X)
    )


def test_labels_are_keyed_by_0_and_1():
    Y, weights = np.eye(3, dtype=int)[CODES], [{0: 1, 1: 9}, {0: 1, 1: 1}, {0: 4, 1: 1}]
    options = {"n_estimators": 5, "max_depth": 2, "class_weight": weights}
    theirs = RandomForestClassifier(**options, random_state=0).fit(X, Y).predict(X)
    np.testing.assert_array_equal(make_classifier("random_forest", **options).fit(X, Y).predict(X), theirs)
    base = {"name": "logistic_regression", "params": {"class_weight": {1: 9}}}
    ours = make_classifier("binary_relevance", base=base).fit(X, Y).predict(X)
    np.testing.assert_array_equal(ours[:, 2], LogisticRegression(class_weight={1: 9}).fit(X, Y[:, 2]).predict(X))
    with pytest.raises(InputError, match="set of labels"):
        make_classifier("label_powerset", base=base).fit(X, Y)


def test_in_a_run_the_names_of_the_classes_change_nothing(config):
    Path("my.py").write_text("def f(X, y, costs):\n    return [2.0 * (j in costs) for j in range(6)]\n")
    found = []
    for classes in ([0, 1, 2], [1, 2, 3], ["a", "b", "c"]):
        pd.DataFrame(X).add_prefix("f").assign(y=np.array(classes)[CODES]).to_csv("t.csv", index=False)
        grid = [{classes[1]: 30}, {classes[1]: 50}]
        model = {"name": "logistic_regression", "params": {"class_weight": grid[0]}}
        selectors = [
            {"name": "my.py:f", "params": {"costs": grid[0]}},
            {"name": "sfs", "params": {"criterion": "classifier", "classifier": model, "folds": 2}},
            {"name": "sklearn.feature_selection:RFE", "params": {"estimator": model}},
        ]
        tuned = {"name": "cart", "params": {"class_weight": grid, "max_depth": 1}, "tune": True}
        keys = {"selectors": selectors, "classifiers": [model, tuned], "n_features": 1, "predictions": True}
        results = fsbench.run(config(datasets=["t.csv"], **keys), jobs=1)
        assert set(results.summary.status) == {"ok"}
        assert set(results.selections.query("selector == 'my.py:f'").feature) == {"f1"}
        found.append(results.scores.value.tolist())
    assert found[0] == found[1] == found[2]


@pytest.mark.parametrize("place", ["classifiers", "selectors"])
def test_a_key_that_names_no_class_is_refused_before_the_run(config, place):
    model = {"name": "svm", "params": {"class_weight": {1: 4}}}
    entry = model if place == "classifiers" else {"name": "rfe", "params": {"classifier": model}}
    with pytest.raises(InputError, match=r"'1', which is not a class.*'Mine'"):
        fsbench.run(config(**{place: [entry]}))


def test_a_weight_may_name_a_class_that_a_folds_training_rows_lack(config):
    X, y = planted(61, classes=2)
    table = (
        pd.DataFrame(X)
        .add_prefix("f")
        .assign(y=np.where(np.arange(61) == 0, "a rare one", np.array(["ill", "well"])[y]))
    )
    table.to_csv("t.csv", index=False)
    weights = {"a rare one": 1, "ill": 1, "well": 1e6}
    keys = {"classifiers": [{"name": "logistic_regression", "params": {"class_weight": weights}}], "predictions": True}
    results = fsbench.run(config(datasets=["t.csv"], selectors=[{"name": "variance", "n_features": 1}], **keys))
    assert not results.failed and set(results.predictions.query("predicted == 1")["class"]) == {"well"}
