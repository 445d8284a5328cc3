"""The problem transformations and ML-kNN, against scikit-multilearn-ng and literal versions."""

from collections import Counter

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.svm import SVC
from skmultilearn import adapt, problem_transform
from support import ROOT, planted_labels, untidy

import fsbench
from fsbench import make_classifier
from fsbench.estimator.inputs import read_features, read_training

BASES = {
    "logistic_regression": LogisticRegression(max_iter=1000),
    "naive_bayes": GaussianNB(),
    "svm": SVC(break_ties=True),
}
PEERS = {
    "binary_relevance": problem_transform.BinaryRelevance,
    "classifier_chain": problem_transform.ClassifierChain,
    "label_powerset": problem_transform.LabelPowerset,
}


def small():
    X, Y = planted_labels(160, 8)
    return X[:100], Y[:100], X[100:]


@pytest.fixture(scope="module")
def yeast():
    data = fsbench.load_dataset(ROOT / "datasets/yeast-train.arff.gz", test=ROOT / "datasets/yeast-test.arff.gz")
    X, Y = data.X.to_numpy(), np.asarray(data.y, int)
    return X[:1500], Y[:1500], X[1500:]


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("base", BASES)
@pytest.mark.parametrize("name", PEERS)
@pytest.mark.parametrize("size", ["small", "yeast"])
def test_predictions_equal_scikit_multilearns(size, name, base, yeast):
    X, Y, test = small() if size == "small" else yeast
    if size == "yeast" and base == "svm":  # on all fourteen labels it takes too long
        Y, test = Y[:, :3], test[:300]
    ours = make_classifier(name, base=base).fit(X, Y)
    theirs = PEERS[name](BASES[base], require_dense=[True, True]).fit(X, Y)
    np.testing.assert_array_equal(ours.predict(test), theirs.predict(test).toarray())
    if size == "small" and base != "svm":
        np.testing.assert_allclose(ours.predict_proba(test), theirs.predict_proba(test).toarray(), atol=1e-6)


def literal_mlknn(X, Y, test, k, s):
    def votes(x, own=None):
        others = (row for row in range(len(X)) if row != own)
        return Y[sorted(others, key=lambda row: ((X[row] - x) ** 2).sum())[:k]].sum(axis=0)

    seen, asked = np.array([votes(x, row) for row, x in enumerate(X)]), np.array([votes(x) for x in test])
    scores = np.empty(asked.shape)
    for (row, label), count in np.ndenumerate(asked):
        joint = []
        for value in (0, 1):
            like = seen[Y[:, label] == value, label]
            joint.append((s + len(like)) / (2 * s + len(X)) * (s + (like == count).sum()) / (s * (k + 1) + len(like)))
        scores[row, label] = joint[1] / sum(joint)
    return scores


@pytest.mark.parametrize("tied", [False, True])
@pytest.mark.parametrize(("k", "s"), [(10, 1.0), (3, 0.5)])
def test_mlknn_equals_a_literal_version(tied, k, s):
    X, Y, test = small()
    if tied:
        X, test = np.sign(X[:, 1:5]), np.sign(test[:, 1:5])
    Y = np.column_stack([Y, 1 - Y, np.zeros(len(Y), int)])  # more than the eight that one word counts
    fitted, expected = (
        make_classifier("mlknn", n_neighbors=k, smoothing=s, ties="first").fit(X, Y),
        literal_mlknn(X, Y, test, k, s),
    )
    np.testing.assert_allclose(fitted.predict_proba(test), expected)
    np.testing.assert_array_equal(fitted.predict(test), expected > 0.5)


@pytest.mark.filterwarnings("ignore")
def test_mlknn_equals_scikit_multilearns_once_that_skips_each_training_row_itself():
    X, Y, test = small()
    theirs = adapt.MLkNN(k=10, ignore_first_neighbours=1).fit(X, Y)
    theirs.ignore_first_neighbours = 0  # a test row's nearest neighbour does count
    ours = make_classifier("mlknn").fit(X, Y)
    np.testing.assert_array_equal(ours.predict(test), theirs.predict(test).toarray())
    np.testing.assert_allclose(ours.predict_proba(test), theirs.predict_proba(test).toarray())


def literal_powerset(X, sets, test):
    """The best set and the summed probabilities, by naive Bayes."""
    classes = list(dict.fromkeys(sets))
    model = GaussianNB().fit(X, [classes.index(each) for each in sets])
    return np.array(classes)[model.predict(test)], model.predict_proba(test) @ np.array(classes)


@pytest.mark.parametrize("reinsert", [False, True])
def test_ppt_equals_a_literal_version(reinsert):
    X, Y, test = small()
    counts, rows = Counter(map(tuple, Y)), []
    frequent = sorted((each for each in counts if counts[each] > 6), key=lambda each: (-sum(each), -counts[each]))
    for row, left in enumerate(Y):
        if tuple(left) in frequent:
            rows.append((row, tuple(left)))
        elif reinsert:
            for subset in frequent:
                if any(subset) and (left >= subset).all():
                    rows.append((row, subset))
                    left = left - subset
    assert len(rows) > len(Y) if reinsert else len(rows) < len(Y)
    labels, scores = literal_powerset(X[[row for row, _ in rows]], [each for _, each in rows], test)
    ppt = make_classifier("ppt", base="naive_bayes", prune=6, reinsert=reinsert).fit(X, Y)
    np.testing.assert_array_equal(ppt.predict(test), labels)
    np.testing.assert_allclose(ppt.predict_proba(test), scores, atol=1e-9)
    np.testing.assert_array_equal(ppt.set_params(threshold=0.21).fit(X, Y).predict(test), scores >= 0.21)


@pytest.mark.parametrize(("n_models", "members"), [(1, 1), (4, 4), (None, 6)])
def test_rakel_equals_a_literal_version(n_models, members):
    X, Y, test = small()
    rakel = make_classifier("rakel", base="naive_bayes", subset_size=2, n_models=n_models).fit(X, Y)
    subsets, votes = rakel.label_subsets(4), [[] for _ in range(4)]
    assert len({frozenset(subset) for subset in subsets if len(set(subset)) == 2}) == len(subsets) == members
    for subset in subsets:
        for label, said in zip(subset, literal_powerset(X, list(map(tuple, Y[:, subset])), test)[0].T, strict=True):
            votes[label].append(said)
    expected = np.column_stack([np.mean(own, axis=0) if own else np.zeros(len(test)) for own in votes])
    np.testing.assert_allclose(rakel.predict_proba(test), expected)
    np.testing.assert_array_equal(rakel.predict(test), expected >= 0.5)


OVER_A_BASE = ["binary_relevance", "classifier_chain", "label_powerset", "ppt", "rakel"]
KNN = {"name": "knn", "params": {"n_neighbors": 4}}  # an even number, so that votes tie


@pytest.mark.parametrize(
    ("name", "params"),
    [("mlknn", {}), *((name, {"base": base}) for name in OVER_A_BASE for base in (KNN, "naive_bayes"))],
)
def test_sweep_equals_fitting_at_each_size(name, params):
    X, Y, test = small()
    X, test, sizes, method = X.round(), test.round(), [1, 2, 5, 8], make_classifier(name, **params)
    swept = method.sweep(read_training(method, X, Y)[0], test, sizes)
    for size, (labels, scores) in zip(sizes, swept, strict=True):
        method.fit(X[:, :size], Y)
        np.testing.assert_array_equal(labels, method.predict(test[:, :size]))
        np.testing.assert_allclose(scores, method.predict_proba(test[:, :size]))


@pytest.mark.parametrize("knn", [{}, {"metric": "manhattan"}, {"n_neighbors": 200}, {"weights": "distance"}])
@pytest.mark.parametrize(
    ("name", "params"),
    [("classifier_chain", {"order": "random"}), *((name, {}) for name in ["bncc", "pcc_fs", "rakel", "tcc"])],
)
def test_sweeps_that_share_distances_equal_separate_fits_on_untidy_rows(name, params, knn):
    X, Y = planted_labels(110, 8)
    X, method = untidy(X), make_classifier(name, base={"name": "knn", "params": knn}, **params)
    train = read_training(method, X[:70], Y[:70])[0]
    for size, said in zip([3, 8], method.sweep(train, read_features(method, X[70:], False), [3, 8]), strict=True):
        expected = method.fit(X.iloc[:70, :size], Y[:70]).predict_proba(X.iloc[70:, :size])
        np.testing.assert_allclose(said.scores, expected)


@pytest.mark.filterwarnings("ignore:numpy.core.umath is deprecated")  # scikit-multilearn's own MLARAM imports it
def test_scikit_multilearn_classes_run_by_import_path(tmp_path):
    X, Y = planted_labels(120, 8)
    columns = [*(f"@attribute f{j} numeric" for j in range(8)), *(f"@attribute {name} {{0,1}}" for name in "abcd")]
    header = "\n".join(["@relation test", *columns, "@data"])
    np.savetxt(tmp_path / "data.arff", np.hstack([X, Y]), "%g", ",", header=header, comments="")
    relevance = "skmultilearn.problem_transform:BinaryRelevance"
    rakel = {"base_classifier": "naive_bayes", "labelset_size": 2}
    classifiers = {
        "ours": {"name": "binary_relevance", "params": {"base": "svm"}},
        "svm": {"name": relevance, "params": {"classifier": "svm"}},
        "bayes": {"name": relevance, "params": {"classifier": "naive_bayes"}},
        "rakeld": {"name": "skmultilearn.ensemble:RakelD", "params": rakel},
        "mlaram": {"name": "skmultilearn.adapt:MLARAM"},
        "brknn": {"name": "skmultilearn.adapt:BRkNNaClassifier"},
    }
    config = {
        "datasets": [{"path": tmp_path / "data.arff", "target": list("abcd")}],
        "selectors": ["all"],
        "classifiers": [entry | {"label": label} for label, entry in classifiers.items()],
        "metrics": ["hamming_loss", "ranking_loss"],
        "validation": {"folds": 2},
    }
    summary = fsbench.run(config).summary.set_index(["metric", "classifier"])
    hamming, ranking = summary.loc["hamming_loss"], summary.loc["ranking_loss"]
    assert hamming.status.to_dict() == dict.fromkeys(classifiers, "ok")
    assert hamming["mean"]["svm"] == hamming["mean"]["ours"] and (hamming["mean"] < 0.4).all()
    assert ranking.status.to_dict() == dict.fromkeys(classifiers, "ok") | dict.fromkeys(["svm", "brknn"], "unsupported")
