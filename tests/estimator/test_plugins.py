from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from support import planted, write_arff

import fsbench
from fsbench.estimator import plugins

VARIANCE = "def scores(X, y, power=1):\n    return X.var(axis=0) ** power\n"


def picks(results, label):
    return list(results.selections.query("selector == @label").feature)


def test_a_function_joins_the_comparison_and_cannot_alter_the_data(config, tmp_path):
    (tmp_path / "sub").mkdir()
    (tmp_path / "sub/my.py").write_text(VARIANCE + "def vandal(X, y):\n    X[:] = y[:] = 0\n    return X[0]\n")
    results = fsbench.run(config(file="sub/c.yaml", selectors=["my.py:vandal", "my.py:scores", "variance"]), jobs=1)
    assert picks(results, "my.py:scores") == picks(results, "variance")
    assert picks(results, "variance") == picks(fsbench.run(config(selectors=["variance"]), cache=False), "variance")


def test_estimator_classes(config):
    Path("my.py").write_text(
        "from fsbench.selectors import Scorer\n"
        "class Plain:\n    def fit(self, X, y):\n        self.scores_ = X.var(axis=0)\n"
        "class Native(Scorer):\n    def score_columns(self, train):\n        return train.X.var(axis=0)\n"
    )
    best = {
        "name": "sklearn.feature_selection:SelectKBest",
        "params": {"score_func": "sklearn.feature_selection:f_classif"},
    }
    selectors = [
        "variance",
        "correlation",
        "my.py:Plain",
        "my.py:Native",
        best | {"label": "best"},
        {"name": "sklearn.feature_selection:RFE", "params": {"estimator": "cart", "step": 10}},
        {"name": "sklearn.feature_selection:VarianceThreshold", "params": {"threshold": 0.05}, "label": "own"},
        {"name": "sklearn.decomposition:PCA", "label": "pca"},
    ]
    classifiers = ["knn", "sklearn.neighbors:KNeighborsClassifier"]
    results = fsbench.run(config(selectors=selectors, classifiers=classifiers, n_features=[4, 9], metrics=["accuracy"]))
    assert set(results.summary.status) == {"ok"}
    assert picks(results, "my.py:Plain") == picks(results, "my.py:Native") == picks(results, "variance")
    assert picks(results, "best") == picks(results, "correlation") and picks(results, "pca") == []
    assert set(results.summary.query("selector == 'own'").n_features) == {"own"}
    np.testing.assert_array_equal(*(own["mean"] for _, own in results.summary.groupby("classifier")))


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("return X.var(axis=1)", "one number for each of the 60 columns"),
        ("X.var(axis=0)", "gave None"),
        ("return {'a': 1}", "gave a dict"),
        ("return X[0] * float('nan')", "only NaN"),
        ("return X.iloc[0]", "no attribute 'iloc' (my.py, line 2)"),
    ],
)
def test_a_mistake_is_explained_in_the_authors_terms(cli, config, body, message):
    Path("my.py").write_text(f"def scores(X, y):\n    {body}\n")
    result = cli("run", config(selectors=["my.py:scores"]), "--no-figures")
    assert (result.exit_code, message in result.stderr) == (1, True), result.stderr


def test_an_order_is_not_taken_for_ranks(config):
    Path("my.py").write_text(
        "class Order:\n    def fit(self, X, y):\n        self.ranking_ = (-X.var(axis=0)).argsort()\n"
        "class Ranks:\n    def fit(self, X, y):\n        self.ranking_ = (-X.var(axis=0)).argsort().argsort() + 1\n"
    )
    results = fsbench.run(config(selectors=["my.py:Order", "my.py:Ranks", "variance"]))
    assert "each column's rank, from 1" in results.problems.query("selector == 'my.py:Order'").message.item()
    assert picks(results, "my.py:Ranks") == picks(results, "variance")


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ({"name": "my.py"}, "my.py:my_scores"),
        ({"name": "os:system", "params": {"command": "touch ran"}}, "no estimator classes"),
        ({"name": "subprocess:Popen", "params": {"args": ["touch", "ran"]}}, "no estimator classes"),
        ({"name": "numpy:save", "params": {"file": "ran"}}, "not an estimator class"),
        ({"name": "pandas:ExcelWriter", "params": {"path": "ran.xlsx"}}, "not an estimator class"),
        (
            {"name": "sklearn.feature_selection:SelectKBest", "params": {"score_func": "numpy:save"}},
            "not an estimator class",
        ),
        ({"name": "my.py:system"}, "not an estimator class"),
        ({"name": "my.py:score"}, "Did you mean 'scores'"),
        ({"name": "my.py:scores", "params": {"powre": 2}}, "Did you mean 'power'"),
        ({"name": "broken.py:scores"}, "does not run: SyntaxError"),
    ],
)
def test_what_a_config_cannot_call(cli, config, entry, message):
    Path("my.py").write_text("from os import system\n" + VARIANCE)
    Path("broken.py").write_text("def scores(:")
    result = cli("run", config(selectors=[entry]))
    assert (result.exit_code, message in result.stderr, list(Path().glob("ran*"))) == (2, True, []), result.stderr


def test_an_entry_point(cli, config, tmp_path, monkeypatch):
    (tmp_path / "theirs.py").write_text(VARIANCE)
    (info := tmp_path / "theirs-1.dist-info").mkdir()
    (info / "METADATA").write_text("Name: theirs\nVersion: 1\n")
    (info / "entry_points.txt").write_text("[fsbench.selectors]\nspread = theirs:scores\n")
    monkeypatch.syspath_prepend(tmp_path)
    plugins.entry_points.cache_clear()
    try:
        results = fsbench.run(config(selectors=["spread", "variance"]))
        assert picks(results, "spread") == picks(results, "variance")
        assert '"name": "spread"' in cli("list", "selectors", "--json").stdout
    finally:
        plugins.entry_points.cache_clear()


def test_lists_expand_to_a_grid_unless_the_parameter_takes_a_list(config):
    Path("my.py").write_text(VARIANCE)
    selectors = [
        {"name": "mifs", "params": {"bins": [2, 3], "beta": [0.5, 1]}},
        {"name": "my.py:scores", "params": {"power": [1, 2]}, "label": "mine"},
        {"name": "constraint_score", "params": {"must_link": [[0, 1], [2, 3], [4, 5], [6, 7]]}},
    ]
    results = fsbench.run(
        config(
            selectors=selectors,
            classifiers=[
                {"name": "svm", "params": {"C": [1, 10]}},
                {"name": "voting", "params": {"members": ["knn", "c45"]}},
            ],
        )
    )
    assert list(results.run["selectors"])[1:] == [
        "mifs(beta=0.5, bins=3)",
        "mifs(beta=1, bins=2)",
        "mifs(beta=1, bins=3)",
        "mine(power=1)",
        "mine(power=2)",
        "constraint_score",
    ]
    assert list(results.run["classifiers"]) == ["svm(C=1)", "svm(C=10)", "voting"]


def test_tuning_and_auto_size_choose_well_from_training_rows(config, tmp_path):
    X, y = planted(300, 30)
    keys = {"datasets": [write_arff(tmp_path / "d.arff", X, y).name], "metrics": ["accuracy"], "scale": "none"}
    tuned = {"name": "variance", "params": {"lowest_first": [True, False]}, "tune": True, "n_features": 3}
    knn = {"name": "knn", "params": {"n_neighbors": [160, 9]}, "tune": True}
    results = fsbench.run(
        config(selectors=[tuned, {"name": "info_gain", "n_features": "auto"}], classifiers=[knn], **keys)
    )
    assert set(results.details.query("key == 'tuned'").value) == {'"lowest_first=False"'}
    assert results.summary.n_features.tolist() == [3, "auto"] and results.scores.n_selected.between(2, 12).all()
    nine = fsbench.run(
        config(
            selectors=["variance"],
            n_features=3,
            classifiers=[knn | {"params": {"n_neighbors": 9}, "tune": False}],
            **keys,
        )
    )
    pd.testing.assert_series_equal(results.scores.value[:3], nine.scores.value)


def test_hidden_labels(config):
    Path("my.py").write_text(
        "from fsbench.selectors import Scorer\nclass Count(Scorer):\n    def score_columns(self, train):\n"
        "        return train.X[0] * 0 + len(train.unlabelled) / (len(train.unlabelled) + len(train.y))\n"
    )
    assert fsbench.run(config(selectors=["my.py:Count"], hide_labels=0.7)).selections.score.between(0.7, 0.71).all()


@pytest.mark.parametrize(
    ("opening", "helper"),
    [
        ("def scores(X, y):\n    from util import BEST\n", "util.py"),
        ("from lib.util import BEST\ndef scores(X, y):\n", "lib/util.py"),
        (
            "import sys\nsys.path.insert(0, __file__[:-5] + 'src')\nfrom util import BEST\ndef scores(X, y):\n",
            "src/util.py",
        ),
    ],
)
def test_each_plugin_gets_its_own_helper_as_it_is_now(config, opening, helper):
    folders = ["a"] if "src" in helper else ["a", "b"]
    for start in (1, 5):
        for best, folder in enumerate(folders, start):
            Path(folder, helper).parent.mkdir(parents=True, exist_ok=True)
            Path(folder, helper).write_text(f"BEST = {best}")
            Path(folder, "my.py").write_text(opening + "    return [j == BEST for j in range(60)]\n")
        results = fsbench.run(config(selectors=[f"{folder}/my.py:scores" for folder in folders], n_features=1), jobs=1)
        assert list(results.selections.feature[::3]) == [f"attribute_{start + 1 + n}" for n in range(len(folders))]
