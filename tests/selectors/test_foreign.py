"""Other people's selectors. The classes here behave as those of Boruta, abess, feature-engine and mlxtend do."""

from pathlib import Path

import numpy as np
import pytest

import fsbench
from fsbench import InputError, make_classifier, make_selector

BEST = [5, 2, 7, 3, 0, 6, 1, 4]
HEADER = """
import numpy as np, pandas as pd
def spread(X): return X.std(axis=0)
def order(X): return np.argsort(-spread(X))
def top(X, k): return np.isin(np.arange(X.shape[1]), order(X)[:k])
def named(X, first=0):
    return pd.Series(spread(X), [f"x{j + first}" for j in range(X.shape[1])]).sort_values(ascending=False)
"""
CLASSES = """
class Boruta:
    def fit(self, X, y):
        self.support_, self.importance_history_ = top(X, 3), np.array([spread(X)] * 4)
        self.ranking_ = np.maximum(1, order(X).argsort() - 1)
class Abess:
    def __init__(self, support_size=None):
        self.support_size = support_size
    def fit(self, X, y):
        self.coef_ = -spread(X) * top(X, self.support_size or 3)
class Engine:
    def fit(self, X, y):
        self.feature_names_in_ = [f"x{j}" for j in range(X.shape[1])]
        self.feature_importances_ = pd.concat([pd.Series({"probe": 99.0}), named(X)])
        self.features_to_drop_ = list(named(X).index[3:])
        self.details_ = {"objective": np.array([3.0, 2.0]), np.int64(1): pd.Series([1]), "solver": Ellipsis}
class Mlxtend:
    def __init__(self, k_features=1):
        self.k_features = k_features
    def fit(self, X, y):
        self.k_feature_idx_ = tuple(sorted(order(X)[: self.k_features]))
class Ordered:
    def fit(self, X, y):
        self.ranking_ = order(X) + 1
"""


@pytest.fixture
def data():
    X = np.random.default_rng(0).normal(size=(40, 8))
    return X / X.std(axis=0) * (8.5 - np.argsort(BEST)), np.arange(40) % 2


def function(returned, arguments=""):
    Path("my.py").write_text(f"{HEADER}def f(X, y, {arguments}):\n    return {returned}\n{CLASSES}")
    return "my.py:f"


@pytest.mark.parametrize(
    ("returned", "arguments", "returns"),
    [
        ("spread(X), -spread(X)", "", None),
        ("tuple(spread(X))", "", None),
        ("spread(X)[:, None]", "", None),
        ("(10 * spread(X)).astype(int)", "", None),
        ("-order(X).argsort()", "", None),
        ("spread(X).argsort().argsort()", "", "scores"),
        ("pd.Series(spread(X)).sort_values()", "", None),
        ("pd.Series(spread(X)).nlargest(k)", "k", None),
        ("named(X)", "", None),
        ("named(X, 1).to_frame()", "", None),
        ("dict(named(X))", "", None),
        ("{j: spread(X)[j] for j in order(X)}", "", None),
        ("list(named(X, 1).index)", "", None),
        ("named(X).index[:k]", "k", "order"),
        ("order(X)", "", "order"),
        ("pd.Series(order(X))", "", "order"),
        ("order(X) + 1.0", "", "order1"),
        ("spread(X), order(X)", "", "order"),
        ("list(order(X)[:num_features]), spread(X)", "num_features=1", "order"),
        ("order(X)[: options['n_selected_features']]", "**options", "order"),
        ("spread(X) * top(X, n_features)", "n_features=1", None),
        ("(spread(X) - 20) * top(X, n_features_to_select) * (k == 7)", "k=7, n_features_to_select=1", None),
    ],
)
def test_every_spelling_of_a_ranking_selects_the_same(data, returned, arguments, returns):
    selector = make_selector(function(returned, arguments), n_features=3, returns=returns)
    assert selector.fit(*data).order_.tolist() == BEST[:3]


@pytest.mark.parametrize("returned", ["top(X, k)", "top(X, k) * 1", "pd.Series(top(X, k))[::-1]"])
def test_a_mask_of_the_size_asked(data, returned):
    assert set(make_selector(function(returned, "k=1"), n_features=3).fit(*data).order_) == set(BEST[:3])


@pytest.mark.parametrize(
    ("returned", "returns", "message"),
    [
        ("order(X)", None, "ambiguous"),
        ("order(X) + 1.0", None, "ambiguous"),
        ("order(X)[:3]", None, "ambiguous"),
        ("order(X), spread(X)", None, "ambiguous"),
        ("np.maximum(1, order(X).argsort() - 1)", None, "ambiguous"),
        ("['x5', 'x2']", None, "ambiguous"),
        ("order(X), spread(X)", "scores", "scores alone"),
        ("order(X) + 1", "order", "returns: order1"),
        ("order(X)", "order1", "returns: order`"),
        ("[1, 1]", "order", "twice"),
        ("spread(X)", "order", "numbers of columns"),
        ("spread(X)", "mask", "True or False"),
        ("top(X, 5)", None, "returns: mask"),
        ("pd.Series(spread(X), list('abcdefgh'))", None, "key 'a'"),
        ("order(X)", "ordre", "Did you mean 'order'"),
    ],
)
def test_what_is_ambiguous_or_not_as_declared_is_refused(data, returned, returns, message):
    with pytest.raises(InputError, match=message):
        make_selector(function(returned), n_features=3, returns=returns).fit(*data)


@pytest.mark.parametrize(("name", "of_five"), [("Boruta", 3), ("Engine", 3), ("Abess", 5)])
def test_a_subset_keeps_its_size_and_is_never_padded(data, name, of_five):
    function("0")
    assert set(make_selector(f"my.py:{name}").fit(*data).order_) == set(BEST[:3])
    assert set(make_selector(f"my.py:{name}", n_features=5).fit(*data).order_) == set(BEST[:of_five])


def test_other_classes(data):
    function("0")
    assert make_selector("my.py:Engine", n_features=2).fit(*data).order_.tolist() == BEST[:2]
    assert make_selector("my.py:Boruta", n_features=1).fit(*data).order_.tolist() == BEST[:1]
    assert set(make_selector("my.py:Mlxtend", n_features=3).fit(*data).order_) == set(BEST[:3])
    assert make_selector("my.py:Ordered", returns="order1").fit(*data).order_.tolist() == BEST[:4]
    X, y = data[0], data[0][:, 5] > 0
    assert make_selector("sklearn.linear_model:Lasso", alpha=1.5, n_features=4).fit(X, y).order_.tolist() == [5]
    assert len(make_selector("sklearn.svm:SVC", kernel="linear").fit(X, y).order_) == 4  # its `support_` lists rows


def test_in_a_run(config):
    function("order(X)[:k] + 1", "k=1")
    Path("mask.py").write_text(HEADER + "def f(X, y):\n    return top(X, 3)\n")
    declared = {"name": "my.py:f", "returns": "order1"}
    selectors = {
        "variance": {"name": "variance"},
        "sized": declared,
        "step": {"steps": [declared | {"n_features": 9}, "variance"]},
        "nested": {"name": "ensemble", "params": {"selector": declared, "resample": "none", "members": 2}},
        "mask": {"name": "mask.py:f", "returns": "mask"},
        "engine": {"name": "my.py:Engine"},
        "undeclared": {"name": "mask.py:f"},
    }
    entries = [entry | {"label": label} for label, entry in selectors.items()]
    results = fsbench.run(config(selectors=entries, n_features=[2, 3], metrics=["accuracy"]), jobs=1)
    values = {label: rows.value.tolist() for label, rows in results.scores.groupby("selector")}
    by_size = results.summary.set_index(["selector", "n_features"])["mean"].to_dict()
    assert all(by_size[label, k] == by_size["variance", k] for label in ("sized", "step", "nested") for k in (2, 3))
    assert values["mask"] == values["engine"] and by_size["mask", "own"] == by_size["variance", 3]
    assert "returns: mask" in results.problems.query("selector == 'undeclared'").message.item()
    assert set(results.details.query("key == 'objective'").value) == {"[3.0, 2.0]"}


def test_select_takes_returns_and_our_own_methods_do_not(cli, config):
    arguments = "select", "sonar", "-k", 3, "--no-evaluate", "--selector", function("order(X)")
    assert "--param returns=order" in cli(*arguments).stderr
    assert cli(*arguments, "--param", "returns=order").exit_code == 0
    with pytest.raises(InputError, match="Remove it"):
        fsbench.run(config(selectors=[{"name": "mrmr", "returns": "order"}]))


@pytest.mark.parametrize(
    ("name", "params", "message"),
    [
        ("cluster:KMeans", {}, "clustering"),
        ("cluster:DBSCAN", {}, "clustering"),
        ("mixture:GaussianMixture", {}, "clustering"),
        ("pipeline:Pipeline", {"steps": [["last", {"name": "sklearn.cluster:KMeans"}]]}, "clustering"),
        ("tree:DecisionTreeRegressor", {}, "regressor"),
        ("ensemble:IsolationForest", {}, "outlier"),
        ("neighbors:LocalOutlierFactor", {}, "outlier"),
    ],
)
def test_only_a_classifier_is_scored_as_one(name, params, message):
    with pytest.raises(InputError, match=message):
        make_classifier(f"sklearn.{name}", **params)
