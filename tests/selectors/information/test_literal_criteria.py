"""Each search against a slow and literal version of its formula."""

from collections import Counter
from functools import cache
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from scipy import sparse, stats
from scipy.spatial.distance import cdist
from scipy.special import digamma
from sklearn.feature_selection import f_classif
from support import planted, planted_labels

import fsbench
from fsbench.data.training import Training
from fsbench.selectors import PPTMI, GranularMRMR
from fsbench.selectors.information import conditioning
from fsbench.selectors.information.nearest import untied


def H(*columns):
    return stats.entropy(list(Counter(zip(*columns, strict=True)).values())) if columns else 0


def information(a, b, given=()):
    """Between two lists of columns."""
    return H(*a, *given) + H(*b, *given) - H(*a, *b, *given) - H(*given)


def coded(X):
    return np.digitize(X, [-0.4, 0.7])


def assert_greedy(fitted, criterion):
    picked = []
    for chosen in fitted.order_.tolist():
        values = {f: criterion(f, picked) for f in range(fitted.n_features_in_) if f not in picked}
        assert fitted.scores_[chosen] == pytest.approx(values[chosen], abs=1e-8)
        assert values[chosen] > max(values.values()) - 1e-8
        picked.append(chosen)
    assert len(picked) >= 3


def mrmr(relevance, redundancy):
    relevance, redundancy = cache(relevance), cache(redundancy)
    return lambda f, S: relevance(f) - (np.mean([redundancy(f, s) for s in S]) if S else 0)


def fit(name, X, y, size=5, **params):
    return fsbench.make_selector(name, n_features=size, **params).fit(X, y)


def test_mifs_fs_stops_when_nothing_is_left_to_learn():
    X, y = planted(90, 10, classes=3)
    X = coded(X)
    fitted = fit("mifs_fs", X, y, None)
    assert_greedy(fitted, lambda f, S: information([X[:, f]], [y], X.T[S]))
    assert information(X.T[fitted.order_], [y]) == pytest.approx(information(X.T, [y]))
    assert fitted.scores_[fitted.order_].min() > 1e-6 and len(fitted.order_) < 10


@pytest.mark.parametrize("k", [0, 1, 2])
def test_markov_blanket(k, monkeypatch):
    monkeypatch.setattr(conditioning, "SHORTLIST", 1)
    X, y = planted(150, 10, classes=3)
    X = coded(X)
    X[:, 9] = X[:, 4]
    given = cache(lambda f, *M: round(information([X[:, f]], [y], X.T[list(M)]), 10))
    left, removed = list(range(10)), {}
    while left:
        losses = {f: given(f, *sorted((g for g in left if g != f), key=lambda g: given(f, g))[:k]) for f in left}
        worst = min(reversed(left), key=losses.get)
        removed[worst] = losses[worst]
        left.remove(worst)
    fitted = fit("markov_blanket", X, y, 10, k=k)
    assert fitted.order_.tolist() == list(removed)[::-1]
    np.testing.assert_allclose(fitted.scores_[list(removed)], list(removed.values()), atol=1e-9)


def test_cmi_mrmr():
    X, Y = planted_labels(100, 9)
    X = coded(X)

    def criterion(f, S):
        if not S:
            return sum(information([X[:, f]], [y]) for y in Y.T)
        joint = np.mean([sum(information(X.T[[f, s]], [y]) for y in Y.T) for s in S])
        return joint - np.mean([information([X[:, f]], X.T[list(M)]) for M in combinations(S, min(len(S), 2))])

    assert_greedy(fit("cmi_mrmr", X, Y), criterion)


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
def test_s2r2(form):
    X, y = planted(200, 9)
    X = coded(X)
    between = cache(lambda f, g: information([X[:, f]], [X[:, g]]))

    def relevance(f):
        return 0.3 * information([X[:60, f]], [y[:60]]) + 0.7 * np.mean([between(f, g) for g in range(9) if g != f])

    fitted = fsbench.make_selector("s2r2", n_features=5).fit(form(X[:60]), y[:60], unlabelled=form(X[60:]))
    assert_greedy(fitted, mrmr(relevance, between))
    assert fit("s2r2", X, y).order_.tolist() == fit("mrmr", X, y).order_.tolist()


MEASURES = {
    "mutual_information": lambda a, b: information([a], [b]),
    "symmetrical_uncertainty": lambda a, b: 2 * information([a], [b]) / (H(a) + H(b)),
    "correlation": lambda a, b: abs(np.corrcoef(a, b)[0, 1]),
}


@pytest.mark.parametrize("relevance", MEASURES)
@pytest.mark.parametrize("redundancy", MEASURES)
def test_new_mrmr(relevance, redundancy):
    X, Y = planted_labels(100, 9)
    X = coded(X)
    criterion = mrmr(
        lambda f: np.mean([MEASURES[relevance](X[:, f], y) for y in Y.T]),
        lambda f, s: MEASURES[redundancy](X[:, f], X[:, s]),
    )
    assert_greedy(fit("new_mrmr", X, Y, relevance=relevance, redundancy=redundancy), criterion)


@pytest.mark.parametrize("width", [10, 140])
def test_new_mrmr_as_f_over_correlation(width):
    X, y = planted(80, width, classes=3)
    X[:, 1] -= np.polyfit(X[:, 0], X[:, 1], 1)[0] * X[:, 0]  # a pair whose correlation is below the floor
    F, r = f_classif(X, y)[0], np.maximum(abs(np.corrcoef(X.T)), 1e-3)
    fitted = fit("new_mrmr", X, y, relevance="anova_f", redundancy="correlation", scheme="quotient")
    assert_greedy(fitted, lambda f, S: F[f] / (r[f, S].mean() if S else 1))


def test_granular_mrmr_finds_the_groups_of_labels_and_takes_turns():
    X, Y = planted_labels(200, 10)
    Y = Y[:, [0, 1, 1, 0, 1, 0]] ^ (np.random.default_rng(0).random((200, 6)) < 0.05)
    fitted = GranularMRMR(n_features=10).fit(X, Y)
    assert fitted.details_["granules"] == [[0, 3, 5], [1, 2, 4]]
    lists = [fit("ml_mrmr", X, Y[:, labels], 10) for labels in fitted.details_["granules"]]
    turns = [sorted((-each.scores_[each.order_[i]], each.order_[i]) for each in lists) for i in range(10)]
    assert fitted.order_.tolist() == list(dict.fromkeys(f for turn in turns for _, f in turn))
    assert sorted(map(len, GranularMRMR(n_granules=4).fit(X, Y).details_["granules"])) == [1, 1, 2, 2]


def relation_information(R, S):
    def entropy(relation):
        return -np.log(relation.mean(axis=1)).mean()

    return entropy(R) + entropy(S) - entropy(np.minimum(R, S))


def mixed(similarity):
    """Continuous, tied and nominal features, and the relation of each."""
    X, Y = planted_labels(70, 9)
    X[:, [2, 7]], X[:, 4] = X[:, [2, 7]].round(), coded(X[:, 4])
    gaps = [abs(x[:, None] - x) / np.ptp(x) for x in X.T]
    relations = [1.0 * (gap == 0 if f == 4 else similarity(gap)) for f, gap in enumerate(gaps)]
    return pd.DataFrame(X).astype({4: "category"}), Y, relations


@pytest.mark.parametrize("decay", [1.0, 0.05])
def test_fuzzy_mi(decay):
    X, Y, R = mixed(lambda gap: np.exp(-gap / decay))
    labels = np.where(cdist(Y, Y) == 0, 1, np.nan_to_num(1 - cdist(Y, Y, "cosine")))
    criterion = mrmr(lambda f: relation_information(R[f], labels), lambda f, s: relation_information(R[f], R[s]))
    assert_greedy(fit("fuzzy_mi", X, Y, 9, decay=decay), criterion)


@pytest.mark.parametrize("radius", [0.15, 0.25])
def test_neighbourhood_mi(radius):
    X, Y, R = mixed(lambda gap: gap <= radius)
    criterion = mrmr(
        lambda f: np.mean([relation_information(R[f], y[:, None] == y) for y in Y.T]),
        lambda f, s: relation_information(R[f], R[s]),
    )
    assert_greedy(fit("neighbourhood_mi", X, Y, 9, radius=radius), criterion)


@pytest.mark.parametrize(("n", "width", "size", "pruned"), [(120, 35, 4, True), (760, 8, 3, False)])
def test_ppt_mi(n, width, size, pruned):
    """The first case has several tiles of candidates, and the second several blocks of rows."""
    X, Y = planted_labels(n, width)
    _, y, counts = np.unique(Y, axis=0, return_inverse=True, return_counts=True)
    kept = counts[y] > 4
    assert (~kept).any() == pruned
    y, Z = y[kept], X[kept] / np.ptp(X[kept], axis=0)

    def criterion(f, S):
        far = cdist(Z[:, [*S, f]], Z[:, [*S, f]])
        overall, within = np.sort(far)[:, 4], np.sort(np.where(y[:, None] == y, far, np.inf))[:, 4]
        return digamma(len(y)) - digamma(counts[y]).mean() + (len(S) + 1) * np.log(overall / within).mean()

    assert_greedy(fit("ppt_mi", X, Y, size), criterion)


def test_ppt_mi_estimates_the_information_of_a_discrete_feature():
    X, y = planted(2000, 8)
    X = coded(X)
    fitted = fit("ppt_mi", X, y, 1)
    best = fitted.order_[0]
    assert fitted.scores_[best] == pytest.approx(information([X[:, best]], [y]), abs=0.05)
    assert (np.floor(2 * untied(X.astype(float), np.random.default_rng(0))) == X.T).all()


def test_ppt_mi_counts_copies_of_a_row_once():
    X, y = planted(80)
    train = Training(X, np.zeros(12, np.int64), y, 2, np.arange(80))
    twice = PPTMI().select(train.with_rows(np.r_[:80, :50]))
    np.testing.assert_array_equal(twice.scores, PPTMI().select(train).scores)


def test_ppt_mi_says_when_no_label_set_repeats():
    fitted = fit("ppt_mi", planted(16)[0], np.unpackbits(np.arange(16, dtype=np.uint8)[:, None], axis=1))
    assert "nothing can be estimated" in fitted.details_["note"]
