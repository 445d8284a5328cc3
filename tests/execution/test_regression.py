"""Regression from a file to its report, against scikit-learn on the same splits and features."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics
from sklearn.datasets import load_diabetes
from sklearn.ensemble import RandomForestRegressor
from sklearn.linear_model import Lasso, Ridge
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler
from sklearn.svm import SVR
from support import planted_quantity

import fsbench

METRICS = {"r2": metrics.r2_score, "rmse": metrics.root_mean_squared_error, "mae": metrics.mean_absolute_error}


@pytest.fixture
def table():
    X, y = planted_quantity(150)
    made = pd.DataFrame(X).add_prefix("f").assign(price=y)
    made.to_csv("t.csv", index=False)
    return made


def test_a_run_gives_scikit_learns_figures(config, table):
    theirs = {"ridge": Ridge(), "knn": KNeighborsRegressor(), "svm": SVR(), "lasso": Lasso(0.5)}
    theirs["forest"] = RandomForestRegressor(10, random_state=3)
    forest = {"name": "random_forest", "params": {"n_estimators": 10, "random_state": 3}, "label": "forest"}
    lasso = {"name": "sklearn.linear_model:Lasso", "params": {"alpha": 0.5}, "label": "lasso"}
    keys = {"selectors": ["anova_f"], "n_features": 4, "regressors": ["ridge", "knn", "svm", forest, lasso]}
    results = fsbench.run(config(datasets=["t.csv"], **keys))
    assert len(results.scores) == 5 * 3 * 3
    for score in results.scores.itertuples():
        split = f"repeat1-fold{score.fold}"
        rows, chosen = (frame[frame.split == split] for frame in (results.splits, results.selections))
        train, test = (table.iloc[rows.row[rows.role == role]] for role in ("train", "test"))
        features = chosen.feature.tolist()
        model = make_pipeline(MinMaxScaler(), theirs[score.classifier]).fit(train[features], train.price)
        assert score.value == pytest.approx(METRICS[score.metric](test.price, model.predict(test[features])), abs=1e-6)


def test_a_folder_with_both_tasks_has_its_tables_figures_and_predictions(cli, config, table):
    keys = {"selectors": ["all", "random", "anova_f"], "n_features": [2, 3], "stability": {"resamples": 3}}
    path = config(datasets=["t.csv", "sonar"], regressors=["knn"], predictions=True, checks=["shuffled_labels"], **keys)
    results = fsbench.run(path, out="out")
    assert not results.failed and set(results.summary.status) == {"ok"}
    assert {"tables/r2-knn.md", "tables/accuracy-knn.md", "figures/size-rmse-knn.png"} <= {
        file.relative_to("out").as_posix() for file in Path("out").rglob("*")
    }
    said = fsbench.load_results("out").predictions.query("dataset == 't' and selector == 'all'")
    np.testing.assert_allclose(said.true, table.price[said.row])
    assert results.checks.query("quantity == 'r2'").value.max() < 0.1
    assert cli("report", "out", "--no-figures").exit_code == 0


def test_no_features_predict_the_training_mean(config, table):
    results = fsbench.run(config(datasets=["t.csv"], selectors=[{"name": "random", "threshold": 2}], predictions=True))
    train = results.splits.query("split == 'repeat1-fold1' and role == 'train'").row
    np.testing.assert_allclose(
        results.predictions.query("split == 'repeat1-fold1'").predicted, table.price[train].mean()
    )


@pytest.mark.parametrize(
    ("values", "assumed", "other"),
    [(np.arange(150) % 6 + 3, "single", "regression"), (np.arange(150) // 3 * 7 + 20, "regression", "single")],
)
def test_whole_numbers_get_a_note_and_task_overrules_it(table, values, assumed, other, recwarn):
    table.assign(price=values).to_csv("t.csv", index=False)
    assert fsbench.load_dataset("t.csv").task == assumed
    assert f"`task: {other}`" in str(recwarn.pop(UserWarning).message)
    data = fsbench.load_dataset("t.csv", task=other)
    assert data.task == other and data.y.astype(int).tolist() == values.tolist() and not recwarn


def test_fit_says_what_it_made_of_many_whole_numbers(table):
    X, y = table.drop(columns="price"), (10 * table.price).round().astype(int)
    with pytest.warns(UserWarning, match="taken for a quantity"):
        assumed = fsbench.make_selector("anova_f").fit(X, y)
    np.testing.assert_array_equal(
        assumed.scores_, fsbench.make_selector("anova_f", task="regression").fit(X, y).scores_
    )
    assert fsbench.make_selector("anova_f", task="single").fit(X, y).task_ == "single"


def test_a_missing_target_costs_its_row_and_a_word_is_named(table):
    table.assign(price=table.price.mask(table.index == 4)).to_csv("t.csv", index=False)
    with pytest.warns(UserWarning, match="left out 1 row"):
        np.testing.assert_allclose(fsbench.load_dataset("t.csv").y, table.price.drop(4))
    table.assign(price=table.price.astype(object).mask(table.index == 4, "dear")).to_csv("t.csv", index=False)
    with pytest.raises(fsbench.InputError, match=r"t\.csv:6: .*'dear'"):
        fsbench.load_dataset("t.csv")


def test_the_target_in_other_units_is_left_out_but_a_good_predictor_stays(config, table):
    close = table.price + np.random.default_rng(0).normal(size=150)
    table.assign(logarithm=np.log(table.price), cents=(-100 * table.price).round(), close=close).to_csv(
        "t.csv", index=False
    )
    results = fsbench.run(config(datasets=[{"path": "t.csv", "target": "price"}], selectors=["all"]))
    assert set(results.selections.feature) == {*table.columns[:-1], "close"}


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"classifiers": ["knn"]}, "Write `regressors` instead"),
        ({"metrics": ["accuracy"]}, "does not fit regression data"),
        ({"regressors": ["sklearn.svm:SVC"]}, "SVC is no regressor"),
        ({"regressors": [{"name": "ridge", "prams": {}}]}, "Did you mean 'params'"),
    ],
)
def test_what_belongs_to_another_task_is_refused(config, table, keys, message):
    with pytest.raises(fsbench.InputError, match=message):
        fsbench.run(config(datasets=["t.csv"], **keys))


def test_a_plugin_gets_the_numbers(config, table):
    Path("mine.py").write_text(
        "import numpy as np\ndef scores(X, y):\n    return np.full(X.shape[1], y.mean()) + X[0] / 1e3\n"
    )
    results = fsbench.run(config(datasets=["t.csv"], selectors=["mine.py:scores"]))
    assert results.selections.score.mean() == pytest.approx(table.price.mean(), abs=0.01)


def test_select_and_init_take_a_numeric_target(cli, table):
    answer = json.loads(cli("select", "t.csv", "--json", "--resamples", 4).stdout)
    assert set(answer["selected"][:3]) == {"f1", "f4", "f7"}
    assert answer["evaluation"]["selected"]["r2"] > 0.9 and answer["evaluation"]["better_than_random"]
    table.assign(price=np.random.default_rng(1).normal(size=150)).to_csv("noise.csv", index=False)
    assert "chance level" in cli("select", "noise.csv", "--resamples", 4).stdout
    assert cli("init", "t.csv").exit_code == cli("run", "fsbench.yaml", "--no-figures").exit_code == 0


@pytest.mark.parametrize("kind", ["regression", "friedman"])
def test_synthetic_data_reports_recovery(config, kind):
    path = config(datasets=[{"synthetic": {"kind": kind, "features": 12}}], selectors=["rrelieff"], n_features=5)
    assert fsbench.run(path).checks.query("quantity == 'recall'").value.item() >= 0.8


def test_the_bundled_diabetes_data_is_scikit_learns():
    ours, theirs = fsbench.load_dataset("diabetes-progression"), load_diabetes(scaled=False)
    np.testing.assert_array_equal(np.column_stack([ours.X, ours.y]), np.column_stack([theirs.data, theirs.target]))
