from itertools import combinations

import numpy as np
import pytest
from scipy import sparse
from sklearn.cluster import KMeans
from sklearn.mixture import GaussianMixture

from fsbench import make_selector
from fsbench.estimator.inputs import read_training
from fsbench.kernels.mixture import fit_mixture
from fsbench.selectors.search.clusters import k_means


def blobs(n=240, gap=7):
    """Three clusters in columns 2 and 5, which neither shows alone."""
    rng = np.random.default_rng(0)
    X = rng.normal(size=(n, 7))
    X[:, [2, 5]] += gap * np.array([[0, 0], [1, 0], [0, 1]])[np.arange(n) % 3]
    return X


def test_k_means_ends_where_scikit_learns_stays():
    X = blobs()
    labels = k_means(X, np.array([0.1, 0.5, 0.9]))
    centres = np.array([X[labels == c].mean(axis=0) for c in range(3)])
    np.testing.assert_array_equal(KMeans(3, init=centres, n_init=1).fit_predict(X), labels)
    np.testing.assert_array_equal(k_means(sparse.csr_array(X), np.array([0.1, 0.5, 0.9])), labels)


def test_em_reaches_scikit_learns_mixture():
    X = blobs(gap=4)[:, [0, 2, 5]]
    theirs = GaussianMixture(3, tol=1e-12, max_iter=1000, random_state=0).fit(X)
    shares = np.eye(3)[theirs.predict(X)].T.copy()
    assert fit_mixture(X.T.copy(), shares, 1e-6, 1000, 1e-12) == pytest.approx(theirs.score(X))
    np.testing.assert_allclose(shares.T, theirs.predict_proba(X), atol=1e-4)


def test_scatter_separability_is_its_formula():
    method, X = make_selector("fssem"), blobs()
    J = method.measure(read_training(method, X, None)[0])
    shares, part = J.clustering(np.array([2, 5])), X[:, [2, 5]]
    within = sum(w.mean() * np.cov(part.T, aweights=w, bias=True) for w in shares)
    between = np.cov(part.T, bias=True) - within
    assert J([2, 5]) == pytest.approx(np.trace(np.linalg.inv(within) @ between), rel=1e-4)


def test_agreement_is_a_count_of_pairs():
    method, X = make_selector("cluster_validation", resamples=1), blobs(60, gap=2)
    J = method.measure(read_training(method, X, None)[0])
    (rows, draws), Z = J.samples[0], (X - X.mean(axis=0)) / X.std(axis=0)
    whole, part = k_means(Z, J.draws[:3])[rows], k_means(Z[rows], draws[:3])
    first, second = (np.array([a == b for a, b in combinations(labels, 2)]) for labels in (whole, part))
    assert J.agreement(np.arange(7), 3) == pytest.approx(second[first].mean() - second.mean())


@pytest.mark.parametrize(
    ("name", "params"), [("fssem", {}), ("fssem", {"criterion": "likelihood"}), ("cluster_validation", {})]
)
def test_it_finds_the_features_that_hold_the_clusters(name, params):
    method = make_selector(name, n_features=2, **params).fit(blobs())
    assert set(method.order_) == {2, 5} and method.details_["n_clusters"] == 3
