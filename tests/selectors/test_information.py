from itertools import combinations, permutations

import numpy as np
import pytest
from scipy import linalg, optimize, sparse, stats
from sklearn.metrics.pairwise import cosine_distances
from support import planted, planted_labels, reference

import fsbench
from fsbench import make_selector
from fsbench.data.preparation import rescaled
from fsbench.data.training import Training
from fsbench.selectors.information.binning import bin_codes
from fsbench.selectors.information.engine import GreedyInformation

PRAZNIK = reference("praznik.json")


def H(*columns):
    return stats.entropy(np.unique(np.nan_to_num(np.column_stack(columns), nan=-9), axis=0, return_counts=True)[1])


def mi(a, b):
    return H(a) + H(b) - H(a, b)


def given(a, b, c):
    return H(a, c) + H(b, c) - H(a, b, c) - H(c)


def interaction(a, b, c):
    return mi(a, b) - given(a, b, c)


def rel(f, Y):
    return sum(mi(f, y) for y in Y)


def label_pairs(f, Y):
    return sum(interaction(f, a, b) for a, b in combinations(Y, 2))


def gain(f, a, b):
    return max(0, -interaction(f, a, b))


CRITERIA = {
    "mim": lambda f, S, Y: rel(f, Y),
    "mifs": lambda f, S, Y: rel(f, Y) - 0.5 * sum(mi(f, s) for s in S),
    "mifs_u": lambda f, S, Y: rel(f, Y) - sum(rel(s, Y) / H(s) * mi(f, s) for s in S),
    "mrmr": lambda f, S, Y: rel(f, Y) - sum(mi(f, s) for s in S) / max(len(S), 1),
    "ml_mrmr": lambda f, S, Y: rel(f, Y) / len(Y) - sum(mi(f, s) for s in S) / max(len(S), 1),
    "jmi": lambda f, S, Y: sum(mi(s, y) + given(f, y, s) for s in S for y in Y) if S else rel(f, Y),
    "disr": lambda f, S, Y: sum((mi(s, y) + given(f, y, s)) / H(f, s, y) for s in S for y in Y) if S else rel(f, Y),
    "cmim": lambda f, S, Y: sum(min([mi(f, y), *(given(f, y, s) for s in S)]) for y in Y),
    "fimf": lambda f, S, Y: rel(f, Y) - label_pairs(f, Y),
    "mdmr": lambda f, S, Y: rel(f, Y) - sum(interaction(f, s, y) for s in S for y in Y),
    "pmu": lambda f, S, Y: CRITERIA["mdmr"](f, S, Y) - label_pairs(f, Y),
    "scls": lambda f, S, Y: rel(f, Y) * (1 - sum(mi(f, s) for s in S) / H(f)),
    "lsmfs": lambda f, S, Y: rel(f, Y) + sum(gain(f, a, b) for a, b in permutations(Y, 2)) - sum(mi(f, s) for s in S),
    "mlsmfs": lambda f, S, Y: (
        rel(f, Y) + sum(max(gain(f, a, b) for b in Y if b is not a) for a in Y) - sum(mi(f, s) for s in S)
    ),
}


def coded(seed=0):
    """Features with 2 to 9 values, some of them missing, over more than one word of bits."""
    X, Y = planted_labels(150, 8, seed)
    X = np.clip((X * [1, 1, 2, 0.4, 2, 1, 1, 3]).round(), [0, -1, -4, 0, -2, -9, -1, -4], 4)
    X[np.random.default_rng(seed).random(X.shape) < [0.1, 0, 0] * 2 + [0, 0.3]] = np.nan
    return X, Y[:, :3]


@pytest.mark.parametrize("name", CRITERIA)
def test_each_pick_is_the_best_by_the_literal_formula(name):
    X, Y = coded()
    columns, labels, selected = list(X.T), list(Y.T), []
    selector = make_selector(name, n_features=4).fit(X, Y)
    for f in selector.order_:
        values = {
            g: CRITERIA[name](columns[g], [columns[s] for s in selected], labels) for g in range(8) if g not in selected
        }
        assert selector.scores_[f] == pytest.approx(values[f], abs=1e-10) == max(values.values())
        selected.append(f)
    np.testing.assert_allclose(make_selector(name, n_features=4).fit(sparse.csr_array(X), Y).scores_, selector.scores_)


@pytest.mark.parametrize("name", PRAZNIK["results"])
@pytest.mark.parametrize("scale", ["none", "minmax"])
def test_equals_praznik_even_if_the_codes_are_scaled(name, scale):
    X, y, expected = np.array(PRAZNIK["X"], float), np.array(PRAZNIK["y"]), PRAZNIK["results"][name]
    train = rescaled(Training(X, np.zeros(X.shape[1], int), y, 3, np.arange(len(y))), scale)
    selection = make_selector(name.lower(), n_features=15, bins=2).select(train)
    assert selection.order.tolist() == expected["selection"]
    np.testing.assert_allclose(selection.scores[selection.order], expected["scores"], atol=1e-12)


@pytest.mark.parametrize("copies", [0, 150])
def test_lazy_cmim_equals_updating_every_feature(copies, monkeypatch):
    X, y = planted(300, 400)
    X[:, 200 : 200 + copies] = X[:, [1]] + 0.1 * X[:, 200 : 200 + copies]
    train, cmim = (
        Training(X, np.zeros(400, int), y, 2, np.arange(300)),
        make_selector("cmim", n_features=8, ties="random"),
    )
    lazy = cmim.select(train).scores
    monkeypatch.setattr(type(cmim), "criteria", GreedyInformation.criteria)
    np.testing.assert_allclose(lazy, cmim.select(train).scores, rtol=0, atol=1e-13)


@pytest.mark.parametrize(
    ("binning", "column", "codes"),
    [
        ("equal_width", [0, 0.9, 1, 2.5, 3, np.nan], [0, 0, 1, 2, 2, 3]),
        ("equal_frequency", [0.1, 0.2, 0.3, 0.4, 5, 60], [0, 0, 1, 1, 2, 2]),
        ("equal_frequency", [0] * 9 + [0.1, 0.2, 0.3], [0] * 9 + [1] * 3),
        ("equal_frequency", [0.1, 0.2, 0.3] + [1] * 9, [0] * 3 + [1] * 9),
        ("equal_frequency", [0, 10, 20, 30, 50, 90], [0, 1, 2, 3, 4, 5]),
        ("mdl", np.arange(40) / 7, [0] * 20 + [1] * 20),
    ],
)
def test_binning(binning, column, codes):
    n = len(column)
    train = Training(np.array(column, float)[:, None], np.zeros(1, int), 2 * np.arange(n) // n, 2, np.arange(n))
    assert np.unique(bin_codes(train, 3, binning)[0], return_inverse=True)[1].tolist() == codes


@pytest.mark.parametrize(
    ("name", "pmu", "mdmr"),
    [
        ("emotions", "26 2 24 48 31 29 17 55 23 27", "46 4 35 62 1 47 3 59 44 0"),
        ("yeast", "56 57 102 93 87 91 83 82 96 85", "87 62 91 21 95 59 57 65 23 102"),
    ],
)
def test_orders_of_an_independent_implementation(name, pmu, mdmr, catalogued):
    data = fsbench.load_dataset(catalogued(name))
    X, Y = data.X[: data.n_train], data.y[: data.n_train]
    for selector, order in ((make_selector("pmu"), pmu), (make_selector("mdmr", variant="conditional"), mdmr)):
        assert selector.set_params(n_features=10, bins=2).fit(X, Y).order_.tolist() == list(map(int, order.split()))


def matrices():
    X, Y = coded()
    return X, Y, *(np.array([[mi(a, b) for b in right.T] for a in left.T]) for left, right in ((X, X), (X, Y), (Y, Y)))


def test_grro_solves_its_sylvester_equation():
    X, Y, Q, R, _ = matrices()
    Z = linalg.solve_sylvester(np.eye(8) + 2 * Q / np.log(2), 0.3 * cosine_distances(Y.T), R / np.log(2))
    params = {"alpha": 2, "beta": 0.3, "variant": "paper"}
    np.testing.assert_allclose(make_selector("grro", **params).fit(X, Y).scores_, np.linalg.norm(Z, axis=1), atol=1e-10)
    Z[np.argsort(np.argsort(-Z, axis=0), axis=0) >= 2] = 0
    np.testing.assert_allclose(
        make_selector("grro_ls", k=2, **params).fit(X, Y).scores_, np.linalg.norm(Z, axis=1), atol=1e-10
    )


@pytest.mark.parametrize("name", ["lim_qp", "mico"])
def test_programmes_reach_a_general_solvers_optimum(name):
    X, Y, Q, R, between = matrices()
    R, L = (
        (R.sum(1, keepdims=True), np.zeros((1, 1)))
        if name == "lim_qp"
        else (R, 0.1 * (np.diag(between.sum(1)) - between))
    )

    def objective(w):
        W = w.reshape(R.shape)
        return np.trace(W.T @ Q @ W) / 2 - np.vdot(R, W) + np.trace(W @ L @ W.T)

    simplex = {"type": "eq", "fun": lambda w: w.reshape(R.shape).sum(0) - 1}
    best = optimize.minimize(
        objective, np.full(R.size, 1 / 8), bounds=[(0, 1)] * R.size, constraints=simplex, tol=1e-13
    )
    np.testing.assert_allclose(make_selector(name).fit(X, Y).scores_.clip(0), best.x.reshape(R.shape).sum(1), atol=1e-4)
