from itertools import combinations

import numpy as np
import pytest
from sklearn.feature_selection import SequentialFeatureSelector
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from support import planted, planted_labels

from fsbench import make_selector
from fsbench.errors import InputError
from fsbench.estimator.inputs import read_training
from fsbench.selectors import SELECTORS
from fsbench.selectors.search.engine import Searching

SEARCHES = [d.name for d in SELECTORS if isinstance(d.factory, type) and issubclass(d.factory, Searching)]


def chosen(name, X, y, **params):
    return set(make_selector(name, **params).fit(X, y).order_.tolist())


def criterion_of(method, X, y):
    return method.measure(read_training(method, X, y)[0])


@pytest.mark.parametrize(
    ("name", "params", "estimator", "size"),
    [
        ("sfs", {}, KNeighborsClassifier(5), 5),
        ("sbs", {}, KNeighborsClassifier(5), 6),
        ("sfs", {"classifier": "naive_bayes"}, GaussianNB(), 4),
    ],
)
def test_sequential_selection_equals_scikit_learns(name, params, estimator, size):
    X, y = planted(63, 10, classes=3)  # so few rows that mean accuracies often tie
    direction = "forward" if name == "sfs" else "backward"
    theirs = SequentialFeatureSelector(estimator, n_features_to_select=size, direction=direction, cv=5).fit(X, y)
    assert chosen(name, X, y, n_features=size, **params) == set(theirs.get_support(indices=True))


@pytest.mark.parametrize("name", ["exhaustive", "branch_and_bound", "adaptive_branch_and_bound"])
@pytest.mark.parametrize("criterion", ["mahalanobis", "canonical_correlation", "info_gain", "consistency"])
def test_the_optimal_searches_equal_trying_every_subset(name, criterion):
    greedy_lost = 0
    for seed, size in enumerate([1, 2, 3, 4, 5, 6, 8, 9]):
        rng = np.random.default_rng(seed)
        X = rng.normal(size=(60, 9)) @ rng.normal(size=(9, 9))
        y = (X[:, 0] * X[:, 1] > 0).astype(int) + (X[:, 2] * X[:, 3] > 0)  # interactions mislead a greedy search
        method = make_selector(name, criterion=criterion, n_features=size, bins=2)
        J = criterion_of(method, X, y)
        best = max(map(J, combinations(range(9), size)))
        assert J(method.fit(X, y).order_) == pytest.approx(best) and "budget_exhausted" not in method.details_
        greedy_lost += J(list(chosen("sfs", X, y, criterion=criterion, n_features=size, bins=2))) < best - 1e-9
    assert greedy_lost


@pytest.mark.parametrize("name", ["branch_and_bound", "adaptive_branch_and_bound"])
def test_branch_and_bound_prunes(name):
    assert make_selector(name, n_features=6).fit(*planted(200, 16)).details_["evaluations"] < 8008 / 4


@pytest.mark.parametrize("name", ["branch_and_bound", "adaptive_branch_and_bound", "abb", "qbb"])
def test_pruning_refuses_a_criterion_that_can_fall(name):
    with pytest.raises(InputError, match="monotone"):
        make_selector(name, criterion="classifier")


@pytest.mark.parametrize(
    ("name", "params", "message"),
    [
        ("plus_l_minus_r", {"plus": 1}, "never changes size"),
        ("sfs", {"ridge": 1.0}, "no use for `ridge`"),
        ("focus", {"classifier": "c45"}, "no use for `classifier`"),
        ("sfs", {"classifier": "mlknn"}, "does not fit"),
        ("sfs", {"metric": "acuracy"}, "Did you mean"),
    ],
)
def test_bad_parameters(name, params, message):
    with pytest.raises(InputError, match=message):
        make_selector(name, **params).fit(*planted())


def decoy():
    """Column 0 is the best alone, but 1 and 2 are best together."""
    rng = np.random.default_rng(0)
    y, X = np.arange(300) % 2, rng.normal(size=(300, 7))
    X[:, 0] += 2 * y
    X[:, 1] = 2 * y + 0.2 * X[:, 1] + 1.3 * X[:, 2]
    return X, y


@pytest.mark.parametrize(
    ("name", "params"),
    [
        ("sffs", {"direction": "backward"}),
        ("plus_l_minus_r", {}),
        ("plus_l_minus_r", {"plus": 1, "minus": 3}),
        ("las_vegas", {}),
    ],
)
def test_a_search_that_can_undo_a_step_drops_the_decoy(name, params):
    settings = {"criterion": "multiple_correlation", "n_features": 2}
    assert chosen("sfs", *decoy(), **settings) == {0, 1}
    assert chosen(name, *decoy(), **settings, **params) == {1, 2}


def test_floating_search_equals_a_literal_version():
    floated = 0
    for seed in range(6):
        X, y = planted(60, 12, classes=3, seed=seed)
        X = X @ np.random.default_rng(seed).normal(size=(12, 12))
        method = make_selector("sffs", criterion="mahalanobis", n_features=6)
        J, subset, best = criterion_of(method, X, y), [], {}
        while len(subset) < 6:
            subset = max(([*subset, c] for c in range(12) if c not in subset), key=J)
            best[len(subset)] = max(J(subset), best.get(len(subset), 0))
            while len(subset) > 2 and J(less := max(combinations(subset, len(subset) - 1), key=J)) > best[len(less)]:
                subset, best[len(less)], floated = less, J(less), floated + 1
        assert J(method.fit(X, y).order_) == pytest.approx(best[6])
    assert floated


def xor(width=8):
    X = (np.arange(2**width)[:, None] >> np.arange(width)) & 1
    return X, X[:, 3] ^ X[:, 6]


@pytest.mark.parametrize("name", ["focus", "abb", "lvf", "qbb"])
def test_consistency_solves_xor_where_single_features_say_nothing(name):
    assert not make_selector("info_gain").fit(*xor()).scores_.any()
    assert chosen(name, *xor()) == {3, 6}


@pytest.mark.parametrize("name", ["focus", "abb"])
@pytest.mark.parametrize("tolerance", [0.0, 0.1])
def test_the_complete_searches_find_the_smallest_consistent_subset(name, tolerance):
    for seed in range(4):
        rng = np.random.default_rng(seed)
        X, y = rng.integers(3, size=(50, 9)), rng.integers(2, size=50)
        method = make_selector(name, tolerance=tolerance)
        J = criterion_of(method, X, y)
        bound = J(range(9)) - tolerance - 1e-9
        least = next(size for size in range(1, 10) if max(map(J, combinations(range(9), size))) >= bound)
        assert len(order := method.fit(X, y).order_) == least and J(order) >= bound


@pytest.mark.parametrize("data", [planted, planted_labels])
def test_a_few_noise_features_do_not_pass_for_consistent(data):
    assert chosen("lvf", *data(300, 30), n_features=3) == {1, 4, 7}


def test_set_cover_equals_covering_the_list_of_pairs():
    rng = np.random.default_rng(0)
    X, y = rng.integers(2, size=(40, 14)), rng.integers(3, size=40)
    parted = np.array([X[i] != X[j] for i, j in combinations(range(40), 2) if y[i] != y[j]])
    expected = []
    while parted.any():
        expected.append(parted.sum(axis=0).argmax())
        parted = parted[~parted[:, expected[-1]]]
    assert make_selector("set_cover").fit(X, y).order_.tolist() == expected


@pytest.mark.parametrize("direction", ["forward", "backward", "both"])
def test_best_first_with_enough_patience_finds_the_best_of_all_subsets(direction):
    X, y = planted(60, 8)
    method = make_selector("kohavi_john", direction=direction, patience=256)
    J = criterion_of(method, X, y)
    best = max(J(subset) for size in range(1, 9) for subset in combinations(range(8), size))
    assert J(method.fit(X, y).order_) == pytest.approx(best)
    assert method.with_params(patience=2).fit(X, y).details_["evaluations"] < 100


def test_lvw_prefers_the_smaller_of_equal_subsets():
    assert chosen("lvw", *xor(7), criterion="consistency", patience=1000) == {3, 6}


def test_the_spanning_tree_hybrid_stops_when_certainty_stops_rising():
    X, y = planted(200)
    method = make_selector("mst_hybrid").fit(X, y)
    J, order = criterion_of(method, X, y), method.order_.tolist()
    assert (np.diff([J(order[:size]) for size in range(len(order) + 1)]) > 0).all()
    assert max(J([*order, column]) for column in range(12) if column not in order) <= J(order)


@pytest.mark.parametrize("name", SEARCHES)
@pytest.mark.parametrize("budget", [1, 30])
def test_a_spent_budget_is_reported_and_still_gives_the_size_asked(name, budget):
    X, Y = planted_labels(80, 20)
    more = {"max_clusters": 20} if name == "cluster_validation" else {}
    method = make_selector(name, budget=budget, n_features=6, **more).fit(X, Y)
    assert method.details_["budget_exhausted"] and method.details_["evaluations"] <= budget
    assert len(set(method.order_)) == 6 or (method.sets_own_size and len(method.order_))
    if method.supervised and budget == 1 and not method.sets_own_size and name != "las_vegas":
        assert {1, 4, 7} == set(method.order_[:3])


@pytest.mark.parametrize(("n", "d", "picks"), [(100, 10000, 500), (2000, 500, 250), (20000, 100, 50)])
def test_the_default_budget_covers_forward_selection_with_knn(n, d, picks):
    J = criterion_of(method := make_selector("sfs"), *planted(n, d))
    costs = [J.cost_of_steps(np.arange(size), np.arange(size, d), True) for size in range(picks)]
    assert sum(costs) < method.allowance(J)
