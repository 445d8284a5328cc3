"""The clustering task: its metrics, its protocol, and that no method sees the labels."""

import json
from itertools import permutations
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics
from sklearn.cluster import AgglomerativeClustering, KMeans
from sklearn.feature_selection import RFE
from sklearn.preprocessing import minmax_scale
from sklearn.svm import SVR

import fsbench
from fsbench.clusterers import CLUSTERERS
from fsbench.errors import InputError
from fsbench.evaluation.metrics import ari, clustering_accuracy, nmi
from fsbench.evaluation.outcome import Outcome

VEHICLE = {"name": "vehicle", "task": "clustering"}


def run(**keys):
    return fsbench.run({"datasets": [VEHICLE], "selectors": ["all"]} | keys, jobs=1)


def vehicle():
    data = fsbench.load_dataset("vehicle")
    return minmax_scale(data.matrix), data.targets


def table(name, y):
    X = np.random.default_rng(0).random((len(y), 6)) ** np.arange(1, 7)
    pd.DataFrame(X, columns=list("abcdef")).assign(kind=y).to_csv(name, index=False)
    return {"path": name, "task": "clustering"}


def test_metrics_agree_with_scikit_learn_and_with_trying_every_matching():
    rng = np.random.default_rng(0)
    for _ in range(60):
        n = rng.integers(1, 40)
        truth, clusters = (rng.integers(rng.integers(1, 5), size=n) for _ in range(2))
        outcome = Outcome(truth, clusters - 1, np.zeros((n, 1)))
        best = max(np.mean(np.array(matching)[clusters] == truth) for matching in permutations(range(4)))
        assert clustering_accuracy(outcome) == pytest.approx(best)
        assert ari(outcome) == pytest.approx(metrics.adjusted_rand_score(truth, clusters))
        for average in ("arithmetic", "geometric", "max"):
            expected = metrics.normalized_mutual_info_score(truth, clusters, average_method=average)
            assert nmi(outcome, average=average) == pytest.approx(expected, abs=1e-9)


def test_all_features_agree_with_k_means_within_its_spread():
    results, (X, y) = run(), vehicle()
    summary = results.summary.set_index("metric")
    assert summary["n"].to_dict() == {"clustering_accuracy": 20, "nmi": 20, "ari": 20}
    found = [KMeans(4, n_init=1, random_state=seed).fit_predict(X) for seed in range(20)]
    for name, score in (("nmi", metrics.normalized_mutual_info_score), ("ari", metrics.adjusted_rand_score)):
        values = [score(y, clusters) for clusters in found]
        assert abs(summary["mean"][name] - np.mean(values)) < np.std(values, ddof=1)
        assert summary["std"][name] > 1e-4
    assert (results.timings["stage"] == "select").sum() == 1


def test_other_clusterers_and_their_predictions():
    names = ["sklearn.cluster:AgglomerativeClustering", "sklearn.mixture:GaussianMixture"]
    two = {"name": "kmeans", "params": {"n_clusters": 2}}
    results, (X, y) = run(clusterers=[*names, two], validation={"repeats": 1}, predictions=True), vehicle()
    counts = results.predictions.groupby("classifier")["predicted"].nunique()
    assert counts.to_dict() == {"kmeans": 2, **dict.fromkeys(names, 4)}
    own = results.predictions[results.predictions["classifier"] == names[0]]
    assert metrics.adjusted_rand_score(own["predicted"], AgglomerativeClustering(4).fit_predict(X)) == 1
    assert own["class"].tolist() == fsbench.load_dataset("vehicle").y.tolist()
    assert own["true"].tolist() == y.tolist()
    held_out = run(clusterers=names[0], validation={"folds": 2})
    assert "cannot place new rows" in held_out.problems["message"].iloc[0]


@pytest.mark.parametrize("validation", [{"repeats": 2}, {"folds": 2}])
def test_the_labels_have_no_say(validation):
    Path("spy.py").write_text(
        "from fsbench.data.tasks import ANY_TASK\n"
        "from fsbench.selectors import Scorer\n"
        "class Spy(Scorer):\n"
        "    tasks = ANY_TASK\n"
        "    def score_columns(self, train):\n"
        "        assert train.n_classes == 3 and not train.y.any() and train.classes is None\n"
        "        return train.X.sum(axis=0)\n"
    )
    keys = {
        "selectors": ["variance", "laplacian_score", "spy.py:Spy"],
        "validation": validation,
        "stability": {"method": "subsample", "resamples": 6},
    }
    first = run(datasets=[table("t.csv", ["rare"] + ["x"] * 20 + ["y"] * 19)], **keys)
    second = run(datasets=[table("t.csv", list("xyzz") * 10)], hide_labels=0.5, **keys)
    assert set(first.summary["status"]) == set(first.stability["status"]) == {"ok"}
    for name in ("selections", "splits", "stability"):
        pd.testing.assert_frame_equal(getattr(first, name), getattr(second, name))


def test_a_declared_class_with_no_row_adds_no_cluster():
    rows = "".join(f"{i * 7 % 11}.5,{'ac'[i % 2]}\n" for i in range(12))
    Path("t.arff").write_text(f"@relation t\n@attribute x numeric\n@attribute kind {{a,b,c}}\n@data\n{rows}")
    results = run(datasets=[{"path": "t.arff", "task": "clustering"}], validation={"repeats": 1}, predictions=True)
    assert (set(results.predictions["predicted"]), set(results.predictions["class"])) == ({0, 1}, {"a", "c"})


def test_only_selectors_that_need_no_labels_run():
    Path("mine.py").write_text(
        "def absent(X): return X.var(axis=0)\n"
        "def sized(X, k): return X.var(axis=0).argsort().argsort() < k\n"
        "def optional(X, y=None): return X.var(axis=0)\n"
        "def needed(X, y): return X.T @ y\n"
    )
    free = ["mine.py:absent", "mine.py:sized", "mine.py:optional", "sklearn.feature_selection:VarianceThreshold"]
    from_model = {"name": "sklearn.feature_selection:SelectFromModel", "params": {"estimator": "random_forest"}}
    needy = ["info_gain", "mine.py:needed", "sklearn.feature_selection:SelectKBest"]
    status = run(selectors=[*free, *needy, from_model], metrics="ari", validation={"repeats": 1}).summary["status"]
    assert status.tolist() == ["ok"] * 4 + ["unsupported"] * 4


def test_a_plugin_selector_gets_a_regressor_in_regression():
    X = np.random.default_rng(0).random((60, 5))
    y = 3 * X[:, 1] - 2 * X[:, 4] + 0.1 * X[:, 0]
    model = {"name": "svm", "params": {"kernel": "linear"}}
    selector = fsbench.make_selector("sklearn.feature_selection:RFE", estimator=model, n_features=2)
    expected = RFE(SVR(kernel="linear"), n_features_to_select=2).fit(X, y).get_support()
    assert selector.fit(X, y).get_support().tolist() == expected.tolist()


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"selectors": ["variance"], "n_features": "auto"}, "choose by the labels"),
        ({"clusterers": {"name": "kmeans", "params": {"n_clusters": [2, 3]}, "tune": True}}, "choose by the labels"),
        ({"datasets": ["sonar"], "validation": "all_rows"}, "would test on the rows that were learnt"),
        ({"clusterers": "sklearn.svm:SVC"}, "SVC is no clusterer"),
        ({"classifiers": "knn"}, "Write `clusterers` instead"),
    ],
)
def test_refusals(keys, message):
    with pytest.raises(InputError, match=message):
        run(**keys)


def test_in_python_k_means_takes_its_number_of_clusters_from_y():
    X, y = vehicle()
    assert len(set(CLUSTERERS["kmeans"].build({}).fit_predict(X, y))) == 4
    assert len(set(CLUSTERERS["kmeans"].build({"n_clusters": 3}).fit_predict(X))) == 3
    with pytest.raises(InputError, match="Set `n_clusters`"):
        CLUSTERERS["kmeans"].build({}).fit(X)


def test_the_starter_config_runs_and_its_report_states_the_protocol(cli):
    assert cli("init", "sonar", "--task", "clustering").exit_code == 0
    assert cli("run", "fsbench.yaml", "--out", "out", "--no-figures", "--jobs", 1).exit_code == 0
    report = Path("out/report.md").read_text(encoding="utf-8")
    assert "one selection on all rows, then 20 run(s)" in report.replace("\\", "")
    assert "No test within sonar: the runs differ" in report
    assert "training rows only" not in report
    assert pd.read_csv("out/significance.csv").empty
    assert set(pd.read_csv("out/summary.csv")["status"]) == {"ok"}


def test_list_and_select(cli):
    assert [item["name"] for item in json.loads(cli("list", "clusterers", "--json").stdout)] == ["kmeans"]
    select = "select", "vehicle", "--task", "clustering", "--jobs", 1
    assert "laplacian_score" in cli(*select).stderr
    assert "-k" in cli(*select, "--selector", "variance").stderr
    answer = json.loads(cli(*select, "--selector", "variance", "-k", 3, "--resamples", 2, "--json").stdout)
    names = np.array(fsbench.load_dataset("vehicle").feature_names)
    assert answer["selected"] == names[np.argsort(-vehicle()[0].var(axis=0))[:3]].tolist()
    assert answer["evaluation"]["none"]["ari"] == 0
