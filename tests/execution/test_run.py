import json

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import balanced_accuracy_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import MinMaxScaler, StandardScaler
from support import planted, result_files, write_arff

import fsbench

CORE = ["all", "constraint_score", "correlation", "gain_ratio", "info_gain", "knnc", "knnc_relieff", "one_r"]
CORE += ["random", "relieff", "relieff_knnc", "symmetrical_uncertainty", "variance"]


def noise(tmp_path, seed):
    return write_arff(
        tmp_path / f"noise{seed}.arff", np.random.default_rng(seed).normal(size=(60, 2000)).round(4), np.arange(60) % 2
    )


@pytest.mark.parametrize(("scale", "scaler"), [("minmax", MinMaxScaler), ("standard", StandardScaler)])
def test_scores_equal_a_loop_with_scikit_learn(config, scale, scaler):
    results = fsbench.run(config(selectors=["correlation"], n_features=[3, 20], metrics=["accuracy"], scale=scale))
    data = fsbench.load_dataset("sonar")
    X, y = data.X.to_numpy(), data.y.cat.codes.to_numpy()
    for row in results.scores.itertuples():
        split = results.splits[results.splits.split == f"repeat1-fold{row.fold}"]
        train, test = (split.row[split.role == role].to_numpy() for role in ("train", "test"))
        Z = scaler().fit(X[train]).transform(X)
        best = np.argsort(-abs(np.corrcoef(Z[train].T, y[train])[-1, :-1]))[: row.n_features]
        assert row.value == KNeighborsClassifier().fit(Z[train][:, best], y[train]).score(Z[test][:, best], y[test])
    expected = results.scores.groupby("n_features").value.agg(["mean", "std", "size"])
    np.testing.assert_allclose(results.summary[["mean", "std", "n"]], expected)


def test_noise_scores_at_chance(tmp_path):
    selectors = [*CORE, "auto"]
    config = {"datasets": [noise(tmp_path, seed) for seed in range(10)], "n_features": 50, "metrics": ["accuracy"]}
    summary = fsbench.run(config | {"selectors": selectors, "validation": {"folds": 5}}).summary
    assert summary.groupby("selector")["mean"].mean().between(0.38, 0.62).tolist() == [True] * len(selectors)


def test_ties_do_not_make_noise_look_stable(tmp_path, config):
    stability = {"method": "subsample", "fraction": 0.8, "resamples": 30, "measures": ["nogueira"]}
    keys = {"datasets": [noise(tmp_path, 0).name], "n_features": 50, "stability": stability}
    assert fsbench.run(config(**keys)).stability.value.item() < 0.37
    assert fsbench.run(config(**keys, ties="first")).stability.value.item() > 0.45


def test_test_rows_change_no_selection(tmp_path, config):
    X, y = planted()
    write_arff(tmp_path / "train.arff", X[:150], y[:150])
    keys = {"selectors": CORE, "validation": "given", "stability": {"resamples": 3}}
    runs = []
    for test in ((X[150:], y[150:]), (100 * X[150:] + 7, 1 - y[150:])):
        write_arff(tmp_path / "test.arff", *test)
        runs.append(fsbench.run(config(datasets=[{"path": "train.arff", "test": "test.arff"}], **keys)))
    pd.testing.assert_frame_equal(runs[0].selections, runs[1].selections)
    assert not runs[0].scores.equals(runs[1].scores)


def test_jobs_and_order_change_nothing(cli, config, tmp_path):
    lists = {"datasets": ["sonar", "vehicle"], "selectors": CORE, "classifiers": ["knn", "cart"]}
    lists |= {"metrics": ["accuracy", "roc_auc"], "n_features": [3, 9]}
    for out, jobs, step in (("one", 1, 1), ("two", 2, 1), ("reversed", 2, -1)):
        path = config(**{key: value[::step] for key, value in lists.items()}, stability={"resamples": 4})
        assert cli("run", path, "--jobs", jobs, "--out", out, "--no-cache", "--no-figures").exit_code == 0
    one, two, reordered = (result_files(tmp_path / out) for out in ("one", "two", "reversed"))
    assert one == two
    assert one.keys() == reordered.keys()
    for name in one:
        if not name.endswith(".html"):
            assert sorted(one[name].splitlines()) == sorted(reordered[name].splitlines()), name


def test_the_results_folder(cli, config, tmp_path):
    result = cli("run", config(selectors=["all", "relieff", "knnc"], stability={"resamples": 5}), "--no-figures")
    assert "relieff" in result.stdout and "±" in result.stdout
    folder = tmp_path / "results/config"
    headers = {
        "scores": "dataset,selector,n_features,n_selected,classifier,repeat,fold,metric,value",
        "summary": "dataset,selector,n_features,classifier,metric,mean,std,n,status",
        "stability": "dataset,selector,n_features,measure,value,low,high,status",
        "selections": "dataset,selector,n_features,split,rank,feature,score",
    }
    assert {name: (folder / f"{name}.csv").read_text().split("\n")[0] for name in headers} == headers
    assert pd.read_csv(folder / "summary.csv").n_features.unique().tolist() == ["60", "30", "own"]
    stability = pd.read_csv(folder / "stability.csv").set_index(["selector", "measure"])
    assert stability.status["knnc"].tolist() == ["unsupported", "unsupported", "ok", "ok"]
    assert np.isnan(stability.value["knnc", "pearson"])
    assert json.loads((folder / "run.json").read_text())["format"] == 1
    assert "**" in (folder / "tables/accuracy-knn.md").read_text()


def test_stored_splits_can_be_run_again(config):
    first = fsbench.run(config(validation={"folds": 3, "repeats": 2}, stability={"resamples": 2}), out="out")
    again = fsbench.run(config(validation={"method": "file", "path": "out/splits.csv"}))
    pd.testing.assert_frame_equal(first.scores, again.scores)


def test_folds_are_pooled_when_one_lacks_a_class(config, tmp_path, capsys):
    X, y = planted(60)
    y[:2] = 2
    keys = {"metrics": ["accuracy", "balanced_accuracy"], "validation": {"folds": 5}, "predictions": True}
    results = fsbench.run(config(datasets=[write_arff(tmp_path / "d.arff", X, y).name], **keys))
    assert results.summary.n.tolist() == [5, 1]
    said = results.predictions.query("predicted == 1")
    assert results.summary["mean"][1] == pytest.approx(balanced_accuracy_score(y[said.row], said["class"].astype(int)))
    assert "lack a class" in capsys.readouterr().err


def test_an_empty_selection_predicts_the_majority(config):
    results = fsbench.run(config(selectors=[{"name": "relieff", "threshold": 5}], metrics=["accuracy"]))
    assert set(results.scores.n_selected) == {0}
    assert results.summary["mean"].item() == pytest.approx(111 / 208, abs=1e-4)
