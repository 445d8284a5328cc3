"""The ensembles and chains that use how labels depend on each other, against versions made of scikit-learn's parts."""

from itertools import combinations, permutations

import numpy as np
import pytest
from sklearn.linear_model import ElasticNet, Ridge
from sklearn.metrics import mutual_info_score
from sklearn.naive_bayes import GaussianNB
from sklearn.preprocessing import scale
from support import planted_labels

from fsbench import make_classifier, make_selector
from fsbench.estimator.inputs import read_training


def related_labels(n=400):
    """Label 2 gives rise to 0 and 4, 4 to 1, and 1 with 0 to 3; 5 stands alone."""
    rng = np.random.default_rng(0)
    Y, flip = rng.random((n, 6)) < 0.5, rng.random((n, 6)) < 0.1
    for child, parent in [(0, 2), (4, 2), (1, 4)]:
        Y[:, child] = Y[:, parent] ^ flip[:, child]
    Y[:, 3] = (Y[:, 0] & Y[:, 1]) ^ flip[:, 3]
    return Y + rng.normal(size=(n, 6)), Y.astype(int)


def literal_chain(X, Y, layout, choose=lambda inputs, y: slice(None)):
    said, scores = np.zeros(Y.shape), np.zeros(Y.shape)
    for label, inputs in layout:
        known, guessed = (np.hstack([X, labels[:, inputs]]) for labels in (Y, said))
        kept = choose(known, Y[:, label])
        scores[:, label] = GaussianNB().fit(known[:, kept], Y[:, label]).predict_proba(guessed[:, kept])[:, 1]
        said[:, label] = scores[:, label] > 0.5
    return scores


def test_tcc_follows_the_best_spanning_tree():
    (X, Y), method = related_labels(), make_classifier("tcc", base="naive_bayes")
    shared = np.array([[mutual_info_score(a, b) for a in Y.T] for b in Y.T]) * (1 - np.eye(6))
    ancestors = {shared.sum(axis=1).argmax(): []}
    while len(ancestors) < 6:  # Prim's algorithm
        parent, child = max(((a, b) for a in ancestors for b in range(6) if b not in ancestors), key=shared.item)
        ancestors[child] = [*ancestors[parent], parent]
    assert max(map(len, ancestors.values())) > 1
    np.testing.assert_allclose(method.fit(X, Y).predict_proba(X), literal_chain(X, Y, ancestors.items()))


@pytest.mark.parametrize("max_parents", [1, 3])
def test_bncc_follows_the_network_that_a_literal_search_finds(max_parents):
    X, Y = related_labels()
    n, parents = len(Y), [[] for _ in range(6)]

    def bic(child, given):
        return (
            n * mutual_info_score(Y[:, child], Y[:, given] @ 2 ** np.arange(len(given)))
            - np.log(n) * 2 ** len(given) / 2
        )

    def ancestors(label):
        return {label}.union(*map(ancestors, parents[label]))

    while True:
        gains = {
            (a, b): (round(bic(b, [*parents[b], a]) - bic(b, parents[b]), 6), abs(Y[:, b].mean() - 0.5))
            for a, b in permutations(range(6), 2)
            if b not in ancestors(a) and len(parents[b]) < max_parents
        }
        a, b = max(gains, key=gains.get)
        if gains[a, b][0] <= 0:
            break
        parents[b].append(a)
    assert not parents[5] and max(map(len, parents)) == min(max_parents, 2)
    method = make_classifier("bncc", base="naive_bayes", max_parents=max_parents)
    order = [label for label, _ in method.layout(read_training(method, X, Y)[0])]
    assert all(set(parents[label]) <= set(order[:place]) for place, label in enumerate(order))
    whole = literal_chain(X, Y, [(label, order[:place]) for place, label in enumerate(order)])
    np.testing.assert_allclose(method.fit(X, Y).predict_proba(X), whole)
    partial = literal_chain(X, Y, [(label, parents[label]) for label in order])
    np.testing.assert_allclose(method.set_params(inputs="parents").fit(X, Y).predict_proba(X), partial)


def test_pcc_fs_keeps_what_the_elastic_net_does():
    (X, Y), dropped = related_labels(), []

    def choose(inputs, y):
        alpha = 0.3 * abs(scale(inputs).T @ y).max() / len(y) / 0.5
        dropped.append(ElasticNet(alpha=alpha).fit(scale(inputs), y).coef_ == 0)
        return ~dropped[-1]

    expected = literal_chain(X, Y, [(label, np.arange(label)) for label in range(6)], choose)
    assert dropped[-1][:5].all() and dropped[-1][6:].all()  # the lone label needs only its own feature
    fitted = make_classifier("pcc_fs", base="naive_bayes", penalty=0.3).fit(X, Y)
    np.testing.assert_allclose(fitted.predict_proba(X), expected)


def test_flbr_equals_a_literal_version():
    X, Y = related_labels()
    kept = [X[:, make_selector("info_gain").fit(X, y).scores_ > 0] for y in Y.T]
    assert kept[5].shape[1] == 1
    first = np.column_stack([GaussianNB().fit(own, y).predict(own) for own, y in zip(kept, Y.T, strict=True)])
    correlated = abs(np.corrcoef(Y.T)) - np.eye(6) >= 0.6
    seen = [np.hstack([own, first[:, others]]) for own, others in zip(kept, correlated, strict=True)]
    expected = [GaussianNB().fit(own, y).predict_proba(own)[:, 1] for own, y in zip(seen, Y.T, strict=True)]
    fitted = make_classifier("flbr", base="naive_bayes", min_correlation=0.6).fit(X, Y)
    np.testing.assert_allclose(fitted.predict_proba(X), np.transpose(expected))


def test_gle_weighs_its_members_by_ridge_regression():
    X, Y = planted_labels(150)
    votes = np.zeros((150, 4, 6))
    for member, subset in enumerate(map(list, combinations(range(4), 2))):
        code = GaussianNB().fit(X[:100], Y[:100, subset] @ [2, 1]).predict(X)
        votes[:, subset, member] = 2 * np.column_stack(np.divmod(code, 2)) - 1
    ridge = Ridge(alpha=5, fit_intercept=False).fit(votes[:100].reshape(-1, 6), 2 * Y[:100].ravel() - 1)
    margins = votes[100:] @ ridge.coef_
    gle = make_classifier("gle", base="naive_bayes", subset_size=2, alpha=5.0).fit(X[:100], Y[:100])
    np.testing.assert_allclose(gle.predict_proba(X[100:]), 0.5 + 0.5 * margins / (1 + abs(margins)))
    assert (gle.set_params(n_models=1).fit(X, Y).predict_proba(X) == 0).all(axis=0).sum() == 2
