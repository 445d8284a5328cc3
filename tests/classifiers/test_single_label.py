import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn import compose, ensemble, impute, linear_model, naive_bayes, neighbors, pipeline, preprocessing, svm, tree
from support import planted, untidy

from fsbench import make_classifier, make_selector
from fsbench.classifiers import neighbours as searching
from fsbench.classifiers import product_search
from fsbench.classifiers.neighbours import ballots
from fsbench.classifiers.votes import Ballots
from fsbench.data import pieces
from fsbench.data.training import Training
from fsbench.kernels.tied_votes import no_voters


@pytest.mark.parametrize("params", [{}, {"weights": "distance"}, {"metric": "manhattan", "n_neighbors": 1}])
def test_knn_equals_scikit_learn(params):
    (X, y), (test, _) = planted(classes=3), planted(70, seed=1)
    ours, theirs = make_classifier("knn", **params).fit(X, y), neighbors.KNeighborsClassifier(**params).fit(X, y)
    np.testing.assert_allclose(ours.predict_proba(test), theirs.predict_proba(test))
    np.testing.assert_array_equal(ours.predict(test), theirs.predict(test))


@pytest.mark.parametrize("seed", range(20))
def test_neighbours_of_nested_sizes_with_many_ties_equal_a_stable_sort(seed):
    rng = np.random.default_rng(seed)
    n, d, k = rng.integers(2, 150), rng.integers(1, 30), rng.integers(1, 12)
    X, test = rng.integers(3, size=(n, d)).astype(float), rng.integers(3, size=(70, d)).astype(float)
    levels, sizes = 3 * rng.integers(2, size=d), np.unique(rng.integers(1, d + 1, size=rng.integers(1, d + 1)))
    form = sparse.csr_array if seed % 2 else np.asarray
    train = Training(form(X), levels, np.zeros(n, int), 1, np.arange(n))
    for queries in (test, None):
        found = ballots(train, None if queries is None else form(queries), k, sizes)
        for size, ((rows, _, _), _) in zip(sizes, found, strict=True):
            squares = ((X if queries is None else queries)[:, None] - X) ** 2
            distances = np.where(levels, squares > 0, squares)[..., :size].sum(-1)
            if queries is None:
                np.fill_diagonal(distances, np.inf)
            nearest = np.argsort(distances, kind="stable")[:, : min(k, n - (queries is None))]
            np.testing.assert_array_equal(np.sort(rows), np.sort(nearest))


VALUES = {
    "real": lambda rng, whole: whole * rng.normal(size=whole.shape),
    "exact ties": lambda rng, whole: whole,
    "ties that rounding breaks": lambda rng, whole: whole * 0.1,
    "ties in float32 only": lambda rng, whole: whole * (1 + 1e-9 * rng.normal(size=whole.shape)),
    "large whole numbers": lambda rng, whole: whole * 10_000_001,
    "far apart clusters": lambda rng, whole: whole * 0.1 + 1e4 * rng.integers(2, size=(len(whole), 1)),
    "one outlier": lambda rng, whole: whole * np.where(np.arange(len(whole)) == 1, 1e9, 0.3)[:, None],
    "underflow in float32": lambda rng, whole: whole * 1e-23 * rng.random(whole.shape),
    "overflow in float32": lambda rng, whole: whole * 1e25,
}


@pytest.mark.parametrize("values", VALUES)
@pytest.mark.parametrize("path", ["dense", "wide", "sparse", "sparse nominal", "sparse manhattan"])
def test_a_search_by_products_equals_the_scan_and_a_stable_sort_to_the_last_bit(path, values, monkeypatch):
    monkeypatch.setattr(product_search, "TILE", (50, 64))
    monkeypatch.setattr(product_search, "PATIENCE", np.inf)
    rng = np.random.default_rng([*path.encode(), list(VALUES).index(values)])
    n, d, k = (20, 2100, 3) if path == "wide" else (rng.integers(60, 150), rng.integers(4, 40), rng.integers(1, 12))
    whole = rng.integers(3, size=(n + 70, d)) * (rng.random((n + 70, d)) < 0.4) * 1.0
    levels = rng.choice([0, 3], d) if path == "sparse nominal" else np.zeros(d, int)
    X, test = np.split(np.where(levels, whole, VALUES[values](rng, whole)), [n])
    test[:9] = X[:9]
    # Selected columns come in any order, which leaves the indices of a sparse matrix unsorted.
    form = (lambda M: sparse.csr_array(M[:, ::-1])[:, np.arange(d)[::-1]]) if "sparse" in path else np.asarray
    train, sizes = (
        Training(form(X), levels, np.zeros(n, int), 1, np.arange(n)),
        [1, d // 2, d] if "sparse" in path else [d],
    )
    metric, power = ("manhattan", 1) if "manhattan" in path else ("euclidean", 2)

    def search(queries, by_products, measured=True):
        with monkeypatch.context() as patch:
            patch.setattr(searching, "products_pay", lambda *_: by_products)
            if by_products and "overflow" not in values:
                patch.delattr(searching, "nearest")  # or giving up would pass
            found = ballots(train, None if queries is None else form(queries), k, sizes, metric, measured)
            return [(own.rows, far) for own, far in found]

    for queries in (test, None):
        gaps = np.abs((X if queries is None else queries)[:, None] - X)
        sums = np.where(levels, gaps > 0, gaps**power).cumsum(-1)
        if queries is None:
            sums[np.arange(n), np.arange(n)] = np.inf
        searches = search(queries, True), search(queries, True, measured=False), search(queries, False)
        for size, (rows, far), (unmeasured, _), (scanned, _) in zip(sizes, *searches, strict=True):
            nearest = np.argsort(sums[..., size - 1], kind="stable")[:, :k]
            np.testing.assert_array_equal(np.sort(rows), np.sort(nearest))
            np.testing.assert_array_equal(far, np.take_along_axis(sums[..., size - 1], rows, axis=1))
            np.testing.assert_array_equal(rows, scanned)
            np.testing.assert_array_equal(unmeasured, scanned)


@pytest.mark.parametrize("apart", [0, 1e5])
def test_products_give_way_to_the_scan_only_when_they_rule_out_too_little(apart):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(300, 20)) + apart * rng.integers(2, size=(300, 1))
    found, far = np.full((300, 3), 300, np.int32), np.empty((300, 3))
    search = X, np.full(20, np.inf), True, X, np.arange(300), True
    assert product_search.search(*search, no_voters(), far, Ballots.untied(found)) == (not apart)


def test_knn_does_not_densify_sparse_rows():
    X = sparse.random_array((2000, 3_000_000), density=3e-6, rng=0, format="csr")  # 48 GB if dense
    y = np.arange(2000) % 7
    filled = np.diff(X.indptr) > 0
    np.testing.assert_array_equal(make_classifier("knn", n_neighbors=1).fit(X, y).predict(X)[filled], y[filled])


@pytest.mark.parametrize("seed", range(12))
def test_c45_grows_the_same_tree_when_it_skips_zeros(seed):
    """Shifted by 100 no value is 0, so every one is visited."""
    rng = np.random.default_rng(seed)
    y = rng.integers(4, size=300)
    X = (rng.normal(size=(300, 12)) * 4 + 2 * y[:, None] - 2).round() / 2 * (rng.random((300, 12)) < 0.25)
    X[rng.random(X.shape) < 0.05 * (seed % 3)] = np.nan
    visited = make_classifier("c45").fit(X + 100, y).model_
    for form in (np.asarray, sparse.csr_array):
        skipped = make_classifier("c45").fit(form(X), y).model_
        np.testing.assert_array_equal(skipped.links, visited.links)
        np.testing.assert_allclose(skipped.counts, visited.counts)
        tests = skipped.links[:, 0] >= 0
        np.testing.assert_allclose(skipped.thresholds[tests] + 100, visited.thresholds[tests])
    assert tests.sum() > 3


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize("gaps_in", [slice(100), slice(100, None)])
def test_a_search_by_products_imputes_missing_values(form, gaps_in, monkeypatch):
    X, y = planted(150, classes=3)
    X[gaps_in][::7, 1] = np.nan
    filled = np.where(np.isnan(X), np.nanmean(X[:100], axis=0), X)
    expected = neighbors.KNeighborsClassifier().fit(filled[:100], y[:100]).predict_proba(filled[100:])
    monkeypatch.setattr(searching, "products_pay", lambda *_: True)
    monkeypatch.setattr(product_search, "PATIENCE", np.inf)
    monkeypatch.delattr(searching, "nearest")
    np.testing.assert_allclose(
        make_classifier("knn").fit(form(X[:100]), y[:100]).predict_proba(form(X[100:])), expected
    )


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
def test_infinite_values_are_refused_and_huge_ones_are_not(form):
    X, y = planted()
    assert make_selector("random").fit(form(X * 1e200), y).n_features_in_ == X.shape[1]
    X[3, 2] = -np.inf
    with pytest.raises(ValueError, match="infinity"):
        make_selector("random").fit(form(X), y)


def test_wekas_methods_give_the_same_from_sparse_columns_a_few_at_a_time(monkeypatch):
    X, y = planted(classes=3)
    X = np.where(np.random.default_rng(0).random(X.shape) < 0.05, np.nan, X.clip(0))[:, ::-1]
    monkeypatch.setattr(pieces, "CELLS", 3 * len(X))
    forms = X, sparse.csr_array(X)
    for name in ("one_r", "info_gain"):
        np.testing.assert_array_equal(*(make_selector(name).fit(M, y).scores_ for M in forms))
    for leaf in (2, len(X)):  # the second tree tests no feature
        trees = (make_classifier("c45", min_samples_leaf=leaf).fit(M, y).predict_proba(M) for M in forms)
        np.testing.assert_array_equal(*trees)


@pytest.mark.parametrize(
    ("name", "theirs"),
    [
        ("naive_bayes", naive_bayes.GaussianNB()),
        ("svm", svm.SVC(break_ties=True)),
        ("linear_svm", svm.LinearSVC(random_state=0)),
        ("logistic_regression", linear_model.LogisticRegression(max_iter=1000)),
        ("cart", tree.DecisionTreeClassifier(random_state=0)),
        ("random_forest", ensemble.RandomForestClassifier(random_state=0)),
    ],
)
def test_short_names_impute_and_encode_from_the_training_rows(name, theirs):
    X, y = planted(classes=3)
    frame = untidy(X).drop(columns="f0")
    nominal = pipeline.make_pipeline(impute.SimpleImputer(strategy="most_frequent"), preprocessing.OneHotEncoder())
    encode = compose.make_column_transformer(
        (impute.SimpleImputer(), slice(3)), (nominal, ["f4"]), remainder=impute.SimpleImputer()
    )
    if name in ("cart", "random_forest"):  # they take missing values, so a gap in f4 is one in each of its columns
        indicators = pd.get_dummies(frame.f4, dtype=float).mask(frame.f4.isna())
        table = np.column_stack([frame.iloc[:, :3], indicators, frame.iloc[:, 4:]])
        encode = preprocessing.FunctionTransformer(lambda rows: table[rows.index])
    expected = pipeline.make_pipeline(encode, theirs).fit(frame[:120], y[:120]).predict(frame[120:])
    np.testing.assert_array_equal(make_classifier(name).fit(frame[:120], y[:120]).predict(frame[120:]), expected)


@pytest.mark.parametrize("voting", ["hard", "soft"])
def test_voting_equals_scikit_learn(voting):
    X, y = planted(classes=3)
    members = [("a", neighbors.KNeighborsClassifier(3)), ("b", naive_bayes.GaussianNB())]
    ours = make_classifier(
        "voting", voting=voting, members=[{"name": "knn", "params": {"n_neighbors": 3}}, "naive_bayes"]
    )
    expected = ensemble.VotingClassifier(members, voting=voting).fit(X[:99], y[:99]).predict(X[99:])
    np.testing.assert_array_equal(ours.fit(X[:99], y[:99]).predict(X[99:]), expected)


def test_categories_match_by_value_and_a_new_one_is_missing():
    X, y = planted()
    frame = untidy(X)
    model = make_classifier("c45").fit(frame, y)
    respelt = frame.assign(f4=frame["f4"].astype(object).fillna("never seen").astype("category"))
    respelt["f4"] = respelt["f4"].cat.reorder_categories(["never seen", "c", "b", "a"])
    np.testing.assert_array_equal(model.predict_proba(respelt), model.predict_proba(frame))
