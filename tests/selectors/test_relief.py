"""The Relief family against other tools' outputs, and against each formula written out row by row."""

import tracemalloc
from collections import Counter
from dataclasses import replace
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from support import planted, planted_labels, task_of, untidy

import fsbench
from fsbench.data.training import Training
from fsbench.errors import InputError
from fsbench.selectors import ReliefF
from fsbench.selectors.relief import neighbours

SINGLE = ["relief", "relieff", "rrelieff", "multisurf", "irelief", "irelief_online"]
MULTILABEL = ["hmc_relieff", "ml_relieff", "relieff_ml"]


def scores(name, X, y, **params):
    return fsbench.make_selector(name, **params).fit(X, y).scores_


def assert_close(ours, theirs, within=1e-12):
    np.testing.assert_allclose(ours, theirs, rtol=0, atol=within)


def differences(X):
    """Rows × rows × features."""
    z = (X - X.min(axis=0)) / np.ptp(X, axis=0)
    return np.abs(z[:, None] - z)


def nearest(diff, i, wanted, k):
    order = np.argsort(diff[i].sum(axis=1), kind="stable")
    return order[wanted[order] & (order != i)][:k]


def mean_over(diff, i, rows):
    return diff[i, rows].mean(axis=0) if len(rows) else 0


def slow_relieff(diff, y, k):
    total = 0
    for i, own in enumerate(y):
        for c in set(y):
            factor = -1 if c == own else np.mean(y == c) / np.mean(y != own)
            total += factor * mean_over(diff, i, nearest(diff, i, y == c, k))
    return total / len(y)


def slow_rrelieff(X, target_difference, k=10):
    diff, n, n_y, n_f, n_yf = differences(X), len(X), 0, 0, 0
    for i in range(n):
        for j in nearest(diff, i, np.ones(n, bool), k):
            n_y += target_difference(i, j) / k
            n_f += diff[i, j] / k
            n_yf += target_difference(i, j) * diff[i, j] / k
    return n_yf / n_y - (n_f - n_yf) / (n - n_y)


def slow_margin(diff, y, i, weights, sigma=1.0, by_class=False):
    kernel = np.exp(-diff[i] @ weights / sigma) * (np.arange(len(y)) != i)
    hit = np.average(diff[i], 0, kernel * (y == y[i]))
    miss = np.average(diff[i], 0, kernel * (y != y[i]))
    if by_class:
        miss = sum(np.mean(y[y != y[i]] == c) * np.average(diff[i], 0, kernel * (y == c)) for c in set(y) - {y[i]})
    return kernel[y == y[i]].sum() / kernel.sum() * (miss - hit)


def unit(margin):
    return margin / np.linalg.norm(np.maximum(margin, 0))


def uneven_classes(d=37):
    """More than one block of rows and of features, and a class smaller than k."""
    return planted(75, d)[0], np.random.default_rng(0).permutation(np.repeat([0, 1, 2], [45, 26, 4]))


def uneven_labels():
    """With a rare label, an empty one, one that implies another, and rows that have none."""
    X, Y = planted_labels(75, 37)
    return X, np.column_stack([Y, np.arange(75) < 2, np.zeros(75, int), Y[:, 0] & Y[:, 1]])


@pytest.mark.parametrize("k", [1, 7, 100])
def test_relieff(k):
    X, y = uneven_classes()
    assert_close(scores("relieff", X, y, n_neighbors=k), slow_relieff(differences(X), y, k))


@pytest.mark.parametrize("k", [3, 7, 10, 23])
def test_relieff_rounds_as_a_division_does(k):
    # Each class fits in the slots, so the order of the sum is the order of the file.
    X, y = planted(2 * k, 200)
    diff, total = differences(X), 0
    for i, own in enumerate(y):
        for j in np.flatnonzero((y == own) & (np.arange(2 * k) != i)):
            total -= diff[i, j] / (k - 1)
        for j in np.flatnonzero(y != own):
            total += diff[i, j] / k
    np.testing.assert_array_equal(scores("relieff", X, y, n_neighbors=k), total * (1 / (2 * k)))


@pytest.mark.parametrize("name", ["vehicle", "spectf"])
def test_searching_copies_once_or_block_by_block_changes_no_bit(name, monkeypatch):
    everything = fsbench.load_dataset(name).everything
    sample = everything.with_rows(np.sort(np.random.default_rng(0).integers(100, size=400)))
    expected = ReliefF().select(replace(sample, rows=np.arange(400))).scores
    np.testing.assert_array_equal(ReliefF().select(sample).scores, expected)
    monkeypatch.setattr(neighbours, "MOST_SLOTS", 0)
    np.testing.assert_array_equal(ReliefF().select(replace(sample)).scores, expected)


@pytest.mark.parametrize("d", [37, 80])
def test_relief(d):
    X, y = uneven_classes(d)
    y[0] = 3  # has no hit
    squares = differences(X) ** 2
    expected = [
        mean_over(squares, i, nearest(squares, i, y != own, 1))
        - mean_over(squares, i, nearest(squares, i, y == own, 1))
        for i, own in enumerate(y)
    ]
    assert_close(scores("relief", X, y), np.mean(expected, axis=0))


def test_rrelieff_equals_weka():
    # Weka 3.9.7's ReliefFAttributeEval, with the class declared numeric.
    weka = [-0.02035206, 0.07964414, -0.02609896, -0.02589763, 0.01218318, 0.02257265, -0.00717286, 0.01840061]
    X, y = planted(70, 8)
    assert_close(scores("rrelieff", untidy(X), y), weka, 1e-8)


def test_rrelieff_on_classes_and_on_labels():
    X, y = uneven_classes()
    assert_close(scores("rrelieff", X, y), slow_rrelieff(X, lambda i, j: float(y[i] != y[j])))
    X, Y = uneven_labels()
    assert_close(scores("rrelieff", X, Y), slow_rrelieff(X, lambda i, j: np.mean(Y[i] != Y[j])))


def test_multisurf_equals_its_peers():
    skrebate = [-0.00548948, 0.08526316, -0.02584281, -0.01741815, 0.03487424, -0.01751891, -0.01084606, 0.03228049]
    fast_select = [-0.01320038, 0.06727563, -0.01588181, -0.03170953, 0.06699848, -0.02077133, -0.0149268, 0.0387428]
    assert_close(scores("multisurf", *planted(70, 8)), skrebate, 1e-8)  # version 0.8.4
    assert_close(scores("multisurf", *planted(70, 8, classes=3)), fast_select, 1e-6)  # version 0.3.0, in float32


@pytest.mark.parametrize("d", [37, 80])
def test_multisurf(d):
    X, y = uneven_classes(d)
    diff, total = differences(X), 0
    for i, own in enumerate(y):
        others = np.delete(np.arange(len(y)), i)
        distances = diff[i, others].sum(axis=1)
        near = others[distances < distances.mean() - distances.std() / 2]
        total += mean_over(diff, i, near[y[near] != own]) - mean_over(diff, i, near[y[near] == own])
    assert_close(scores("multisurf", X, y), total / len(y))


@pytest.mark.parametrize(
    ("sigma", "pymvpa"),
    [
        (1.0, [0, 0.63524961, 0.07779175, 0, 0.67294276, 0.02351876, 0.02147456, 0.36951338]),
        (0.1, [0, 0.55381194, 0.2461144, 0.07425263, 0.64828505, 0.02142311, 0, 0.45439424]),
    ],
)
def test_irelief_equals_pymvpa(sigma, pymvpa):
    # PyMVPA's IterativeRelief, on the range-scaled values.
    assert_close(np.maximum(scores("irelief", *planted(70, 8, classes=3), sigma=sigma), 0), pymvpa, 1e-8)


def test_irelief_by_class_and_its_budget():
    X, y = uneven_classes()
    diff, margin = differences(X), np.full(37, 1 / 37)
    for _ in range(3):
        margin = unit(sum(slow_margin(diff, y, i, np.maximum(margin, 0), 0.2, True) for i in range(len(y))))
    fitted = fsbench.make_selector("irelief", misses="by_class", sigma=0.2, iterations=3, tolerance=0).fit(X, y)
    assert_close(fitted.scores_, margin)
    assert fitted.details_["budget_exhausted"]
    assert "budget_exhausted" not in fsbench.make_selector("irelief").fit(X, y).details_


def test_irelief_with_a_narrow_kernel_uses_the_nearest_hit_and_miss():
    X, y = planted(70, 8)
    diff, total = differences(X), 0
    for i, own in enumerate(y):
        (hit,), (miss,) = nearest(diff, i, y == own, 1), nearest(diff, i, y != own, 1)
        total += (diff[i, miss] - diff[i, hit]) * (diff[i, hit].sum() < diff[i, miss].sum())
    assert_close(scores("irelief", X, y, sigma=1e-9, iterations=1), unit(total))


@pytest.mark.parametrize("misses", ["pooled", "by_class"])
def test_online_irelief(misses):
    X, y = uneven_classes()
    fitted = fsbench.make_selector("irelief_online", passes=2, damping=1.5, misses=misses).fit(X, y)
    diff, weights, mean = differences(X), np.full(37, 1 / 37), 0
    for step, i in enumerate(2 * list(fitted.generator().permutation(len(y))), 1):
        mean += (slow_margin(diff, y, i, weights, by_class=misses == "by_class") - mean) / (1.5 * step)
        weights = np.maximum(unit(mean), 0)
    assert_close(fitted.scores_, unit(mean))


def test_online_irelief_approaches_the_batch_weights():
    X, y = planted(200)
    assert_close(scores("irelief_online", X, y, passes=3), scores("irelief", X, y), 0.01)


@pytest.mark.parametrize("tied", [False, True])
def test_ml_relieff(tied):
    X, Y = uneven_labels()
    X = (X > 0).astype(float) if tied else X
    diff, found, sizes = differences(X), [], []
    for a, b in combinations(Y.T, 2):
        rows = np.flatnonzero(a != b)
        if len(set(a[rows])) == 2:
            found.append(slow_relieff(diff[np.ix_(rows, rows)], a[rows], 10))
            sizes.append(len(rows))
    assert_close(scores("ml_relieff", X, Y, ties="first"), np.average(found, 0, sizes))


def test_relieff_ml():
    X, Y = uneven_labels()
    diff, prior, total = differences(X), (Y.sum(axis=0) + 1) / (len(Y) + 2), 0
    for i, own in enumerate(Y):
        for label, has in enumerate(own):
            if len(rows := nearest(diff, i, Y[:, label] == 1, 10)):
                h = np.mean(Y[rows] != own)
                factor = -(1 - h) / (1 + h) if has else h
                total += prior[label] / prior[own == has].sum() * factor * mean_over(diff, i, rows)
    assert_close(scores("relieff_ml", X, Y), total / len(Y))


def test_ppt_relieff():
    X, Y = planted_labels(75, 37)
    sets = list(map(str, Y))
    kept = np.array([Counter(sets)[labels] > 3 for labels in sets])
    assert 0 < kept.sum() < 75
    assert_close(scores("ppt_relieff", X, Y), slow_relieff(differences(X[kept]), np.array(sets)[kept], 10))


def test_hmc_relieff_reads_the_hierarchy_from_the_label_file(tmp_path):
    X, Y = planted_labels(80, 8)
    names = ["dog", "animal", "plant", "puppy"]
    header = [f"@attribute f{j} numeric" for j in range(8)] + [f"@attribute {name} {{0,1}}" for name in names]
    rows = pd.concat([pd.DataFrame(X), pd.DataFrame(Y)], axis=1).to_csv(header=False, index=False)
    for part in ("train", "test"):
        (tmp_path / f"life-{part}.arff").write_text("\n".join(["@relation life", *header, "@data", rows]))
    (tmp_path / "life.xml").write_text(
        '<labels xmlns="http://mulan.sourceforge.net/labels"><label name="plant"/>'
        '<label name="animal"><label name="dog"><label name="puppy"/></label></label></labels>'
    )
    results = fsbench.run(
        {
            "datasets": [{"path": "life-train.arff", "test": "life-test.arff", "labels": "life.xml"}],
            "selectors": ["hmc_relieff"],
            "n_features": 8,
        },
        jobs=1,
    )
    closed = np.column_stack([Y[:, 0] | Y[:, 3], Y[:, 1] | Y[:, 0] | Y[:, 3], Y[:, 2], Y[:, 3]])
    weights = 0.75 ** np.array([2, 1, 1, 3])
    expected = slow_rrelieff(X, lambda i, j: np.sqrt(np.average(closed[i] != closed[j], weights=weights)))
    assert_close(results.selections.sort_values("feature").score, expected, 1e-9)


def test_hmc_relieff_on_flat_labels():
    X, Y = uneven_labels()
    assert_close(scores("hmc_relieff", X, Y), slow_rrelieff(X, lambda i, j: np.sqrt(np.mean(Y[i] != Y[j]))))
    assert_close(scores("hmc_relieff", X, Y, root=False), scores("rrelieff", X, Y))


@pytest.mark.parametrize("name", SINGLE)
def test_finds_xor_where_single_columns_say_nothing(name):
    rng = np.random.default_rng(0)
    X = rng.random((400, 10))
    X[:, 3], X[:, 8] = np.arange(400) % 2, np.arange(400) // 2 % 2
    y = X[:, 3] != X[:, 8]
    for univariate in ("correlation", "info_gain"):
        assert_close(scores(univariate, X, y)[[3, 8]], 0)
    assert set(fsbench.make_selector(name, n_features=2).fit(X, y).order_) == {3, 8}


def test_relieff_finds_xor_of_thresholds():
    X = np.random.default_rng(0).random((300, 10))
    assert set(ReliefF(n_features=2).fit(X, (X[:, 3] > 0.5) ^ (X[:, 8] > 0.5)).order_) == {3, 8}


def training(name, X, levels=None):
    rng, (n, d) = np.random.default_rng(1), X.shape
    y = rng.integers(3, size=n) if name in SINGLE else (rng.random((n, 3)) < 0.4).astype(np.uint8)
    return Training(X, np.zeros(d, np.int64) if levels is None else levels, y, 3, np.arange(n), task=task_of(y))


@pytest.mark.parametrize("name", SINGLE + MULTILABEL)
def test_sparse_rows_score_as_dense_ones(name):
    rng = np.random.default_rng(0)
    X = rng.integers(-2, 6, (70, 45)) * (rng.random((70, 45)) < 0.1) * np.where(rng.random((70, 45)) < 0.01, np.nan, 1)
    X[:, :5], X[:, 9], X[7] = np.abs(X[:, :5]), 0, 0
    train, selector = training(name, X, np.repeat([6, 0], [5, 40])), fsbench.make_selector(name)
    found = selector.select(replace(train, matrix=sparse.csr_array(X))).scores
    assert_close(found, selector.select(train).scores, 0 if name == "relieff" else 1e-12)


def peak_megabytes(name, train):
    selector = fsbench.make_selector(name)
    selector.select(train.with_rows(np.arange(20)))  # compiles
    tracemalloc.start()
    try:
        selector.select(train)
        return tracemalloc.get_traced_memory()[1] / 1e6
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("name", SINGLE + MULTILABEL)
def test_holds_neither_all_distances_nor_a_dense_copy(name):
    # The distances would take 32 MB, and the dense copy 80 MB.
    assert peak_megabytes(name, training(name, np.random.default_rng(0).random((2000, 4)))) < 16
    cells = np.arange(2000) // 10, np.random.default_rng(0).integers(50000, size=2000)
    assert peak_megabytes(name, training(name, sparse.csr_array((np.ones(2000), cells), (200, 50000)))) < 16


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("name", SINGLE + MULTILABEL)
@pytest.mark.parametrize("rows", [[0], [0, 0, 0], [0, 1], range(5)])
def test_few_rows_and_classes_without_any(name, rows):
    train = training(name, np.random.default_rng(0).random((5, 3))).with_rows(np.array(rows))
    for y in (train.y, np.zeros_like(train.y)):
        assert np.isfinite(fsbench.make_selector(name).select(replace(train, y=y)).scores).all()


@pytest.mark.parametrize(("name", "params"), [("irelief", {"sigma": 0}), ("hmc_relieff", {"decay": 1.5})])
def test_bad_parameters(name, params):
    with pytest.raises(InputError, match=next(iter(params))):
        fsbench.make_selector(name, **params).fit(*planted())


def test_a_hierarchy_with_a_loop_is_refused():
    train = replace(training("hmc_relieff", planted()[0]), parents=np.array([1, 0, -1]))
    with pytest.raises(InputError, match="nested inside itself"):
        fsbench.make_selector("hmc_relieff").select(train)
