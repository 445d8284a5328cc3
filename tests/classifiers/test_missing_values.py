"""Only the gaps in column 2 tell the class, so a model that gets imputed values is at chance."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.ensemble import AdaBoostClassifier, HistGradientBoostingClassifier
from sklearn.impute import MissingIndicator, SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline, make_union
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier

from fsbench import make_classifier, make_selector
from fsbench.classifiers import ScikitClassifier

y = np.arange(200) % 2


def table(form):
    X = np.random.default_rng(0).normal(size=(200, 4))
    X[:, 2] = np.where(y, np.nan, 1 if form == "constant" else np.arange(200) // 2 % 5 // 2)
    if form == "nominal":
        return pd.DataFrame(X).astype({2: "category"})
    return sparse.csr_array(X) if form == "sparse" else X


FORMS = pytest.mark.parametrize("form", ["dense", "sparse", "nominal", "constant"])


@FORMS
@pytest.mark.parametrize(
    "model",
    [
        HistGradientBoostingClassifier(max_iter=5, max_depth=1),
        DecisionTreeClassifier(max_depth=1),
        GridSearchCV(DecisionTreeClassifier(), {"max_depth": [1]}),
        make_pipeline(StandardScaler(), DecisionTreeClassifier(max_depth=1)),
        make_pipeline(SimpleImputer(add_indicator=True), LogisticRegression()),
        make_pipeline(make_union(SimpleImputer(), MissingIndicator()), LogisticRegression()),
    ],
)
def test_a_classifier_that_takes_missing_values_gets_them(model, form):
    assert ScikitClassifier(source=model).fit(table(form), y).score(table(form), y) == 1


@FORMS
@pytest.mark.parametrize(
    ("name", "params"),
    [
        ("tree_importance", {"n_trees": 10}),
        ("rfe", {"classifier": "cart"}),
        ("sklearn.tree:DecisionTreeClassifier", {}),
        ("sklearn.feature_selection:RFE", {"estimator": "cart"}),
        ("my.py:gaps", {}),
    ],
)
def test_so_does_a_selector(name, params, form):
    Path("my.py").write_text("def gaps(X, y):\n    return (X != X).mean(axis=0)\ngaps.allow_nan = True\n")
    assert make_selector(name, n_features=1, **params).fit(table(form), y).order_.tolist() == [2]


@FORMS
def test_so_does_a_wrappers_judge(form):
    stump = {"name": "cart", "params": {"max_depth": 1}}
    wrapper = make_selector("sfs", criterion="classifier", classifier=stump, n_features=1)
    assert wrapper.fit(table(form), y).order_.tolist() == [2]


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
def test_gaps_in_test_rows_only(form):
    gaps = table("dense")
    X = np.nan_to_num(gaps, nan=3)
    theirs = DecisionTreeClassifier(random_state=0).fit(X[1:], y[1:]).predict(gaps)
    np.testing.assert_array_equal(make_classifier("cart").fit(form(X[1:]), y[1:]).predict(form(gaps)), theirs)


@pytest.mark.parametrize(
    "model",
    [
        make_pipeline(StandardScaler(), LogisticRegression()),
        AdaBoostClassifier(DecisionTreeClassifier(), n_estimators=2),
    ],
)
def test_other_models_get_the_mean(model):
    X = table("dense")
    filled = SimpleImputer().fit_transform(X)
    ours = ScikitClassifier(source=model).fit(X, y).predict(X)
    np.testing.assert_array_equal(ours, ScikitClassifier(source=model).fit(filled, y).predict(filled))
