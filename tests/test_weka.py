"""The six rankers and C4.5 against Weka's own output."""

import numpy as np
import pytest
from support import REFERENCE, extra_data, reference

import fsbench
from fsbench.kernels.one_rule import weka_fold_order
from fsbench.loading.catalogue import catalogue
from fsbench.selectors.ties import weka_ranking

RANKERS = {
    "Correlation": "correlation",
    "GainRatio": "gain_ratio",
    "InfoGain": "info_gain",
    "OneR": "one_r",
    "ReliefF": "relieff",
    "SymmetricalUncert": "symmetrical_uncertainty",
}


@pytest.fixture(scope="module", params=sorted(path.stem for path in REFERENCE.glob("weka/*.json")))
def case(request):
    name = request.param
    if name.startswith("awkward"):
        source = REFERENCE / f"weka/{name}.arff.gz"
    else:
        bundled = name in catalogue().items and catalogue()[name].bundled
        source = name if bundled else extra_data(f"{name}.arff.gz")
    data = fsbench.load_dataset(source)
    return data, reference(f"weka/{name}.json"), np.arange(data.shape[0]) % 3 != 0


def predictions(tree, data, X):
    return [data.class_names.index(label) for label in tree.predict(X)]


@pytest.mark.parametrize("ranker", RANKERS)
def test_scores_and_ranking(case, ranker):
    data, weka, _ = case
    selector = fsbench.make_selector(RANKERS[ranker], n_features=1.0, ties="weka").fit(data.X, data.y)
    expected = weka["evaluators"][ranker]
    np.testing.assert_allclose(selector.scores_, list(expected["scores"].values()), rtol=0, atol=1e-9)
    assert list(data.X.columns[selector.order_]) == expected["ranking"]


def test_tree(case):
    data, weka, train = case
    tree = fsbench.make_classifier("c45").fit(data.X[train], data.y[train])
    assert predictions(tree, data, data.X[~train]) == weka["holdout"]["J48"]["predictions"]
    nodes, pending = [], [0]
    while pending:
        feature, child, branches = tree.model_.links[node := pending.pop()]
        nodes.append((data.feature_names[feature] if feature >= 0 else None, tree.model_.counts[node].sum()))
        pending += reversed(range(child, child + branches)) if feature >= 0 else []
    expected = weka["holdout"]["J48"]["nodes_preorder"]
    assert nodes == [(node.get("attribute"), pytest.approx(node["weight"], abs=1e-9)) for node in expected]


def test_top_half_then_tree_through_the_runner(case, tmp_path):
    data, weka, train = case
    lines = [f"x,repeat1-fold1,{'train' if kept else 'test'},{row}" for row, kept in enumerate(train)]
    (tmp_path / "splits.csv").write_text("\n".join(["dataset,split,role,row", *lines]))
    name = weka["dataset"]
    file = REFERENCE / f"weka/{name}.arff.gz"
    bundled = name in catalogue().items and catalogue()[name].bundled
    source = {"name": name} if bundled else {"path": file if file.exists() else extra_data(f"{name}.arff.gz")}
    results = fsbench.run(
        {
            "datasets": [source | {"label": "x"}],
            "selectors": [{"name": ours, "label": theirs} for theirs, ours in RANKERS.items()],
            "classifiers": ["c45"],
            "scale": "none",
            "ties": "weka",
            "validation": {"method": "file", "path": "splits.csv"},
            "predictions": True,
        },
        jobs=1,
    )
    for ranker, expected in weka["holdout"]["top_half_J48"].items():
        assert list(results.selections.query("selector == @ranker").feature) == expected["columns"], ranker
        said = results.predictions.query("selector == @ranker and predicted == 1")["class"]
        assert [data.class_names.index(label) for label in said] == expected["predictions"], ranker


def test_ranker_orders_ties_as_weka_does():
    assert weka_ranking(np.zeros(10)).tolist() == [9, 2, 1, 8, 3, 4, 5, 6, 7, 0]
    assert weka_ranking(np.array([0, 0.5, 0, 0, 0.5, 0, 1, 0])).tolist() == [6, 4, 1, 2, 7, 3, 5, 0]


def test_one_r_draws_wekas_folds():
    order = np.arange(15)
    weka_fold_order(np.array([0, 1, 2, 0, 1, 2, 0, 1, 2, 0, 1, 2, 0, 0, 1]), order)
    assert (np.argsort(order) % 10).tolist() == [9, 1, 0, 5, 3, 2, 6, 2, 1, 8, 4, 3, 4, 7, 0]
