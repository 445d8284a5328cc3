"""`auto`: its two judges against slow and obvious versions, what it finds, and its headline figures."""

import json

import numpy as np
import pandas as pd
import pytest
import yaml
from scipy import sparse
from sklearn.linear_model import Ridge
from support import REFERENCE, ROOT, planted, planted_labels, task_of, write_arff

import fsbench
from fsbench.composites import Auto
from fsbench.composites.auto.judges import RARITY, SMOOTHING, Neighbours, Regression
from fsbench.data.training import Training


def training(X, Y, groups=None, rows=None):
    rows = np.arange(len(X)) if rows is None else rows
    return Training(X, np.zeros(X.shape[1], np.int64), Y.astype(np.uint8), Y.shape[1], rows, groups, task_of(Y))


def parity(n, d, relevant, seed=0):
    X = np.random.default_rng(seed).normal(size=(n, d))
    return X, (X[:, relevant] > 0).sum(axis=1) % 2


def test_the_regressions_gains_are_scikit_learns():
    X, Y = planted_labels(80, 9)
    X[:, 4] = np.maximum(X[:, 4] - 0.5, 0)  # looks like a count
    Z = np.column_stack([X[:, :4], np.sqrt(X[:, 4]), X[:, 5:]])
    Z, T = (Z - Z.mean(axis=0)) / Z.std(axis=0), (Y - Y.mean(axis=0)) / Y.std(axis=0) ** RARITY

    def explained(columns):
        return (Ridge(100 + 80 / 8).fit(Z[:, columns], T).predict(Z[:, columns]) * T).sum() / (T**2).sum()

    expected = [explained([7, 2, f]) - explained([7, 2]) for f in (0, 1, 4)]
    np.testing.assert_allclose(Regression(training(X, Y)).gains([7, 2], np.array([0, 1, 4])), expected, atol=1e-10)


def test_the_neighbours_skill_leaves_a_rows_group_out():
    (X, Y), groups = planted_labels(90, 9), np.arange(90) // 3
    judge = Neighbours.of(training(X, Y, groups))

    def loss(said):
        return ((said - Y) ** 2 + 0.3 * abs(1 / (1 + np.exp(10 - 20 * said)) - Y)).sum()

    def skill(columns):
        distances = ((X[:, None, columns] - X[:, columns]) ** 2).sum(axis=2)
        distances[groups[:, None] == groups] = np.inf
        votes = Y[distances.argsort(axis=1)[:, : judge.k]].sum(axis=1)
        alike = votes[:, None] == votes
        said = ((alike * Y).sum(axis=1) + SMOOTHING * votes / judge.k) / (alike.sum(axis=1) + SMOOTHING)
        return 1 - loss(said) / loss(Y.mean(axis=0))

    np.testing.assert_allclose(judge.skills([1], np.array([0, 4])), [skill([1, 0]), skill([1, 4])])
    assert judge.skill(np.array([1, 4, 7])) == pytest.approx(skill([1, 4, 7]))


@pytest.mark.parametrize(("n", "d", "relevant"), [(400, 100, [11, 70]), (800, 40, [3, 17, 30])])
def test_it_finds_parity_and_says_so(n, d, relevant):
    auto = Auto(n_features=len(relevant)).fit(*parity(n, d, relevant))
    assert sorted(auto.order_) == sorted(auto.details_["interacting"]) == relevant
    assert "Relief" in auto.details_["interactions"]
    assert auto.scores_[relevant].min() > 5 * np.delete(auto.scores_, relevant).max()


def test_it_finds_parity_in_one_label_of_several():
    X, y = parity(500, 60, [11, 40])
    assert set(Auto(n_features=4).fit(X, np.column_stack([y, X[:, [5, 6]] > 0])).order_) == {5, 6, 11, 40}


def test_it_claims_no_interaction_in_additive_data_or_in_noise():
    X, y = planted(150, 200)
    for targets in (y, np.random.default_rng(1).permutation(y)):
        assert Auto().fit(X, targets).details_["interactions"] == "none found"


def test_noise_does_not_crowd_out_clear_features_in_very_wide_data():
    """Independent shifts are ANOVA's best case, so it is the yardstick: within one feature a draw."""
    y, found = np.arange(100) % 2, {"auto": 0, "anova_f": 0}
    for seed in range(3):
        X = np.random.default_rng(seed).normal(size=(100, 30_000))
        X[:, :10] += 1.3 * y[:, None]
        for name in found:
            found[name] += (fsbench.make_selector(name, n_features=10).fit(X, y).order_ < 10).sum()
    assert found["auto"] >= found["anova_f"] - 3


def test_a_feature_that_only_names_the_group_is_not_trusted():
    rng, groups = np.random.default_rng(0), np.arange(600) // 10
    y, X = rng.permutation(60)[groups] % 2, rng.normal(size=(600, 8))
    X[:, 2], X[:, 5] = X[:, 2] + y, rng.normal(size=60)[groups]
    assert Auto(n_features=1).fit(X, y).order_ == [5]
    assert Auto(n_features=1).fit(X, y, groups=groups).order_ == [2]


def test_a_bootstraps_copies_are_not_validated_on():
    (X, Y), rows = planted_labels(60), np.arange(180) % 60
    assert "among 60 rows" in Auto().select(training(X[rows], Y[rows], rows=rows)).details["method"]


def test_every_size_is_a_prefix_of_one_ranking_that_the_scores_follow():
    X, y = planted(120, 150)
    X[:, 0] = 1
    few, every = (Auto(n_features=size, max_rows=80).fit(X, y) for size in (3, 150))
    assert sorted(every.order_) == list(range(150)) and every.order_[-1] == 0
    assert few.order_.tolist() == every.order_[:3].tolist() and set(few.order_) == {1, 4, 7}
    np.testing.assert_array_equal(few.scores_, every.scores_)
    assert (np.diff(every.scores_[every.order_]) <= 0).all()
    assert "among 80 rows" in few.details_["method"]


def test_sparse_and_dense_input_agree():
    X, Y = planted_labels(150, 40)
    X = np.maximum(X - 0.3, 0)
    np.testing.assert_array_equal(Auto().fit(X, Y).order_, Auto().fit(sparse.csr_array(X), Y).order_)


@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_with_nothing_to_validate_on_the_regression_decides():
    X, y = planted()
    auto = Auto(n_features=3).fit(X, y, groups=np.zeros(len(y)))
    assert set(auto.order_) == {1, 4, 7} and auto.details_["interactions"] == "not looked for"
    assert Auto(n_features=2).fit(np.ones_like(X), y).order_.tolist() == [0, 1]


def test_it_is_the_default_of_select_which_prints_its_account(cli, tmp_path):
    path = write_arff(tmp_path / "xor.arff", *parity(300, 40, [3, 8]))
    answer = json.loads(cli("select", path, "--no-evaluate", "--json", "--jobs", 1).stdout)
    assert sorted(answer["selected"]) == ["f3", "f8"] and len(answer["scores"]) == 40
    assert "interactions: Relief" in cli("select", path, "--no-evaluate", "--jobs", 1).stdout


def test_twenty_features_of_madelon(catalogued):
    config = {"datasets": [catalogued("madelon")], "selectors": ["auto"], "n_features": 20, "metrics": ["accuracy"]}
    assert fsbench.run(config | {"validation": {"method": "holdout", "repeats": 1}}).summary["mean"].item() >= 0.85


def test_it_beats_every_published_figure_on_arts(catalogued):
    config = yaml.safe_load((ROOT / "configs/auto-multilabel.yaml").read_text())
    results = fsbench.run(config | {"datasets": [catalogued("arts")], "selectors": ["auto"]})
    published = pd.read_csv(REFERENCE / "zhang2020.csv").query("dataset == 'arts'").groupby("metric")["mean"]
    ours = results.summary.groupby("metric")["mean"].mean()
    assert all(ours[metric] < published.min()[metric] for metric in ("hamming_loss", "ranking_loss", "coverage"))
    assert all(ours[metric] > published.max()[metric] for metric in ("average_precision", "micro_f1"))
