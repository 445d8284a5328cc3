"""The population searches against brute force, scikit-learn and problems whose optimum is known."""

import json
from itertools import combinations

import numpy as np
import pytest
from sklearn.metrics import mutual_info_score
from sklearn.model_selection import PredefinedSplit, cross_validate
from sklearn.neighbors import KNeighborsClassifier
from support import planted, planted_labels

from fsbench import make_selector
from fsbench.errors import InputError
from fsbench.estimator.inputs import read_training
from fsbench.evaluation.inner import inner_fold_numbers
from fsbench.selectors.population.genetic import climb
from fsbench.selectors.population.memetic import refined
from fsbench.selectors.population.search_state import Converged, SearchState
from fsbench.selectors.search.criterion import BudgetSpent, Criterion

ONE_OBJECTIVE = ["genetic", "cmi_genetic", "homl", "memetic", "relieff_mfo"]
FRONTS = ["mmfs", "mode", "mopso"]
KNN = {"name": "knn", "params": {"n_neighbors": 5}}


def scikit_scores(selector, X, y, subset):
    train = read_training(selector, X, y)[0]
    folds = PredefinedSplit(inner_fold_numbers(train, *selector.fitness(train).splitting))
    found = cross_validate(KNeighborsClassifier(5), X[:, subset], y, cv=folds, scoring=["accuracy", "f1_macro"])
    return round(found["test_accuracy"].mean(), 12), round(found["test_f1_macro"].mean(), 12)


def test_a_small_space_is_exhausted_and_gives_scikit_learns_best_subset_and_fronts():
    X, y = planted(60, 8)
    X = X[:, [0, 1, 4, 5]]
    genetic, mode, mmfs = (make_selector(name, classifier=KNN).fit(X, y) for name in ("genetic", "mode", "mmfs"))
    scores = {s: scikit_scores(genetic, X, y, s) for size in range(1, 5) for s in combinations(range(4), size)}
    assert tuple(sorted(genetic.order_)) == max(scores, key=lambda subset: scores[subset][0])
    assert genetic.details_ == {"evaluations": 15, "exhaustive": True, "fitness": max(scores.values())[0]}

    def front(points):
        return sorted({p for p in points if not any(o != p and o[0] >= p[0] and o[1] >= p[1] for o in points)})[::-1]

    found = [(point["accuracy"], -len(point["features"])) for point in mode.details_["front"]]
    np.testing.assert_allclose(found, front([(score[0], -len(subset)) for subset, score in scores.items()]))
    found = [(point["accuracy"], point["macro_f1"]) for point in mmfs.details_["front"]]
    np.testing.assert_allclose(found, front(scores.values()))


class Additive(Criterion):
    """The sum of the features' worths, so the best subset is those above 0. It may give that figure twice."""

    def __init__(self, worths, budget, figures=1):
        super().__init__(budget)
        self.worths, self.figures = worths, figures

    def measure(self, columns):
        return [self.worths[columns].sum()] * self.figures


@pytest.mark.parametrize("name", ONE_OBJECTIVE + FRONTS)
def test_a_search_beats_ten_times_as_many_random_subsets(name):
    X, Y = planted_labels(60, 40)
    selector, rng = make_selector(name), np.random.default_rng(0)
    train = read_training(selector, X, Y)[0]
    # The features of most worth are those that the information-guided searches expect to be.
    relevance = make_selector("memetic").tables(train).relevance
    worths = (relevance.argsort().argsort() - 29.5) / 400
    state = SearchState(Additive(worths, 400, 1 + (name == "mmfs")), np.arange(40), 1, 40, selector.sized, rng)
    try:
        selector.search(state, train)
    except BudgetSpent, Converged:
        assert state.progress == 1
    assert worths[state.standings()[0][0]].sum() > ((rng.random((4000, 40)) < 0.5) @ worths).max()


def test_climbing_ends_at_the_optimum_of_a_sum():
    worths = (rng := np.random.default_rng(0)).normal(size=30)
    state = SearchState(Additive(worths, 500), np.arange(30), 1, 30, False, rng)
    climb(state, state.random_masks(1)[0])
    np.testing.assert_array_equal(state.standings()[0][0], worths > 0)


@pytest.mark.parametrize("name", ONE_OBJECTIVE + FRONTS)
def test_budget_and_size_are_kept_and_nothing_is_printed(name, capfd):
    X, Y = planted_labels(60, 20)
    before = np.random.get_state()[1:3]
    found = make_selector(name, budget=33, n_features=4).fit(X, Y)
    details = json.loads(json.dumps(found.details_))
    assert details == found.details_ and details["evaluations"] == 33 and details["budget_exhausted"]
    assert 1 <= len(found.order_) <= 4 and capfd.readouterr() == ("", "")
    np.testing.assert_equal(np.random.get_state()[1:3], before)
    if name in FRONTS:
        assert details["front"][0]["features"] == sorted(found.order_)
        assert all(len(point["features"]) <= 4 and 0 < point["hamming_loss"] < 1 for point in details["front"])


@pytest.mark.parametrize("name", [*ONE_OBJECTIVE, *FRONTS, "cgahsic"])
def test_degenerate_requests(name):
    X, y = planted(40, 30)
    assert len(make_selector(name, budget=1, n_features=1).fit(X, y).order_) == 1
    assert 1 <= len(make_selector(name, budget=30, population=6, n_features=1.0).fit(X, y).order_) <= 30
    assert make_selector(name, n_features=1).fit(np.ones((40, 3)), y).order_.tolist() == [0]


def test_an_unknown_metric_is_refused_before_any_fit():
    with pytest.raises(InputError, match="Did you mean 'hamming_loss'"):
        make_selector("mmfs", second_metric="haming_loss")


def test_the_first_population_follows_conditional_information():
    X, Y = planted_labels(100, 8)
    X, selector = np.digitize(X, [-0.5, 0.5]), make_selector("cmi_genetic", population=300)

    def conditional(f, y, g):
        return sum((g == v).mean() * mutual_info_score(f[g == v], y[g == v]) for v in range(3))

    expected = [sum(conditional(X[:, f], y, X[:, g]) for y in Y.T for g in range(8) if g != f) / 7 for f in range(3)]
    train = read_training(selector, X, Y)[0]
    np.testing.assert_allclose(selector.importance(train, np.arange(8))[:3], expected)
    state = SearchState(Criterion(1), np.arange(8), 1, 8, False, np.random.default_rng(0))
    assert set(selector.first_generation(state, train).sum(axis=0).argsort()[-3:]) == {1, 4, 7}


def test_the_memetic_refinement_is_its_definition():
    rng = np.random.default_rng(0)
    relevance, upper, mask = rng.random(20), np.triu(rng.random((20, 20)), 1), rng.random(20) < 0.4
    redundancy, grown, shrunk = upper + upper.T, set(np.flatnonzero(mask)), set(np.flatnonzero(mask))
    for _ in range(4):
        grown.add(max(set(range(20)) - grown, key=lambda f: relevance[f] - redundancy[f, list(grown)].sum()))
    for _ in range(3):
        shrunk.remove(min(shrunk, key=lambda f: relevance[f] - redundancy[f, list(shrunk)].sum()))
    found = refined(mask, 4, 3, relevance, redundancy.__getitem__)
    assert set(np.flatnonzero(found)) == shrunk | (grown - set(np.flatnonzero(mask)))


def test_moths_search_only_what_relieff_keeps():
    X, y = planted(80, 20)
    searched = np.flatnonzero(~np.isnan(make_selector("relieff_mfo", keep=0.3, budget=20).fit(X, y).scores_))
    assert set(searched) == set(make_selector("relieff", n_features=6).fit(X, y).order_)
