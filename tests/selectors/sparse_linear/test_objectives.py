"""Each sparse regression against other implementations' output, or a general solver on its formula written out."""

import numpy as np
import pytest
from scipy import linalg, optimize
from sklearn.linear_model import MultiTaskLasso
from sklearn.metrics.pairwise import cosine_similarity
from sklearn.neighbors import kneighbors_graph
from support import planted, planted_labels

from fsbench import make_selector

X, Y = planted_labels(60, 8)
UNIT_ROWS = X / np.linalg.norm(X, axis=1, keepdims=True)


def converged(name, X=X, y=Y, unlabelled=None, **params):
    return make_selector(name, tolerance=1e-13, iterations=5000, **params).fit(X, y, unlabelled=unlabelled)


def assert_row_norms(selector, expected, atol):
    np.testing.assert_allclose(np.maximum(selector.scores_, 0), expected, atol=atol)


def norms(W):
    return np.linalg.norm(W, axis=1)


def graph(points, k):
    directed = kneighbors_graph(points, k).toarray()
    return (directed + directed.T) / 2


def laplacian(weights):
    return np.diag(weights.sum(axis=1)) - weights


def assert_minimises(selector, objective, outputs=4, free_rows=0):
    """`objective(W, b, F)`, where F has `free_rows` rows within [0, 1]."""

    def unpack(v):
        return np.split(v.reshape(-1, outputs), [8, 9])

    bounds = [(None, None)] * 9 * outputs + [(0, 1)] * free_rows * outputs
    start = np.full(len(bounds), 0.01)
    best = optimize.minimize(
        lambda v: objective(*unpack(v)), start, method="SLSQP", bounds=bounds, options={"ftol": 1e-10, "maxiter": 500}
    )
    assert selector.details_["objective"][-1] == pytest.approx(best.fun, rel=1e-5)
    assert_row_norms(selector, norms(unpack(best.x)[0]), 1e-3)


@pytest.mark.parametrize(("n", "d"), [(60, 8), (300, 280), (30, 700)])  # the larger two need several working sets
def test_ls_l21_is_scikit_learns_multi_task_lasso(n, d):
    X, Y = planted_labels(n, d)
    peer = MultiTaskLasso(alpha=5 / (2 * n), tol=1e-10, max_iter=10_000).fit(X, Y)
    ours = converged("ls_l21", X, Y, gamma=5.0)
    assert_row_norms(ours, norms(peer.coef_.T), 1e-5)
    objective = ((peer.predict(X) - Y) ** 2).sum() + 5 * norms(peer.coef_.T).sum()
    assert ours.details_["objective"][-1] == pytest.approx(objective)


def test_the_default_gamma_is_a_tenth_of_what_empties_the_weights_and_zero_rows_are_ranked():
    pulls = 2 * norms(X.T @ (Y - Y.mean(axis=0)))
    np.testing.assert_allclose(converged("ls_l21").scores_, converged("ls_l21", gamma=pulls.max() / 10).scores_)
    assert converged("ls_l21", gamma=0.99 * pulls.max()).scores_.max() > 0
    np.testing.assert_allclose(converged("ls_l21", gamma=2 * pulls.max()).scores_, pulls / (2 * pulls.max()) - 1)


def test_rfs_matches_scikit_feature():
    """The output of skfeature-chappers when it is made to run all its 1,000 iterations."""
    ours = converged("rfs", *planted(60, 8, 3), gamma=1.0, intercept=False)
    assert_row_norms(ours, [0.02248, 0.124302, 0.083657, 0.105295, 0.255549, 0.470393, 0.042805, 0.332233], 1e-5)
    assert ours.details_["objective"][-1] == pytest.approx(80.833171)


def test_rfs_with_an_intercept():
    assert_minimises(
        converged("rfs", gamma=2.0), lambda W, b, _: norms(X @ W + b - (2 * Y - 1)).sum() + 2 * norms(W).sum()
    )


# The next three hold the output of the authors' MATLAB code in Octave 10.3, run for 3,000 iterations or more.


@pytest.mark.parametrize(
    ("k", "objective", "expected"),
    [
        (None, 179.563133, [0, 0.247414, 0.001632, 0, 0.255898, 0.010269, 0.009500, 0.255134]),
        (1, 118.100638, [0.031523, 0.595989, 0, 0.032481, 0.500984, 0.040317, 0.067616, 0.513829]),
    ],
)
def test_mdfs_matches_its_authors_code(k, objective, expected):
    ours = converged("mdfs", gamma=3.0, n_neighbors=k)
    assert_row_norms(ours, expected, 1e-5)
    assert ours.details_["objective"][-1] == pytest.approx(objective)


def test_csfs_matches_its_authors_code():
    """That code takes a row with no label for unlabelled, and its update doubles its penalty, here 1."""
    known = np.flatnonzero(Y[:30].any(axis=1))
    ours = converged("csfs", X[known], Y[known], X[30:], gamma=2.0)
    assert_row_norms(ours, [0.068137, 0.453334, 0.046135, 0.076427, 0.317408, 0.035113, 0.044041, 0.305872], 1e-5)


def test_clml_matches_its_authors_code():
    ours = converged("clml", alpha=0.25, beta=0.1, lambda1=0.0, lambda2=2**-5)
    assert_row_norms(ours, [0.415693, 1.414272, 0.372187, 0.201845, 0.848788, 0.230703, 0.430352, 1.374858], 1e-5)


def test_clml_with_its_graph_of_rows():
    of_labels, of_rows = laplacian(cosine_similarity(Y.T)), laplacian(graph(UNIT_ROWS, 10))

    def objective(W, *_):
        P = UNIT_ROWS @ W
        smooth = ((P - Y) ** 2).sum() + 0.2 * np.trace(P @ of_labels @ P.T) + 0.1 * np.trace(P.T @ of_rows @ P)
        return smooth / 2 + 0.05 * abs(W).sum() + 0.5 * norms(W).sum()

    assert_minimises(converged("clml", alpha=0.2, lambda1=0.1, beta=0.05, lambda2=0.5), objective)


def test_jfsc():
    R, fisher = 1 - cosine_similarity(Y.T), []
    R -= np.linalg.eigvalsh(R).min() * np.eye(4)
    for label in Y.T:
        classes = X[label == 0], X[label == 1]
        within = sum(len(rows) * np.cov(rows.T, bias=True) for rows in classes)
        between = sum(len(rows) * np.outer(*[rows.mean(axis=0) - X.mean(axis=0)] * 2) for rows in classes)
        fisher.append(within - 2 * between)

    def objective(W, b, _):
        scatter = np.einsum("fl,lfg,gl", W, fisher, W)
        return (((X @ W + b - Y) ** 2).sum() + 3 * np.trace(W @ R @ W.T) + 0.3 * scatter) / 2 + abs(W).sum()

    assert_minimises(converged("jfsc", alpha=3.0, beta=0.3, separation=2.0, gamma=1.0), objective)


def test_cmls():
    L = laplacian(graph((X - X.mean(axis=0)).T, 2))

    def objective(W, b, _):
        loss = 8 * (1 - np.exp(-(norms(X @ W + b - Y) ** 2) / 8)).sum()
        return loss + 3 * np.trace(W.T @ L @ W) + norms(W).sum()

    assert_minimises(converged("cmls", alpha=3.0, gamma=1.0, sigma=2.0, n_neighbors=2), objective)


@pytest.mark.parametrize(("name", "params"), [("csfs", {}), ("fssrdm", {"beta": 0.4})])
def test_semi_supervised_objectives(name, params):
    rows = X[:40] - X[:40].mean(axis=0)
    K, s = rows @ rows.T / np.linalg.norm(rows, 2) ** 2, np.repeat([1, 0.5], [30, 10])

    def objective(W, b, free):
        F = np.vstack([Y[:30], free])
        return s @ norms(X[:40] @ W + b - F) ** 2 + norms(W).sum() - params.get("beta", 0) * np.trace(F.T @ K @ F)

    ours = converged(name, X[:30], Y[:30], X[30:40], gamma=1.0, unlabelled_weight=0.5, **params)
    assert_minimises(ours, objective, free_rows=10)


@pytest.mark.parametrize("gap", [0, 50])  # the gap splits the graph in two
def test_umlfs_is_a_multi_task_lasso_onto_laplacian_eigenvectors(gap):
    points = X + gap * np.outer(np.arange(60) < 25, np.arange(8) == 2)
    weights = graph(points, 10)
    vectors = linalg.eigh(laplacian(weights), np.diag(weights.sum(axis=1)))[1][:, :4]
    peer = MultiTaskLasso(alpha=0.3 / 120, tol=1e-12, max_iter=10_000).fit(points, vectors)
    assert_row_norms(converged("umlfs", points, None, gamma=0.3, n_components=3), norms(peer.coef_.T), 1e-6)


def test_scmfs_follows_its_updates_written_out():
    ours = make_selector("scmfs", alpha=0.2, beta=0.5, gamma=1.0, n_components=3, iterations=20, tolerance=0.0)
    A, rng = X - X.min(axis=0), ours.generator()
    W, V, Q, B = rng.random((8, 3)), rng.random((60, 3)), rng.random((8, 3)).T, rng.random((4, 3)).T
    for _ in range(20):
        W = W * (A.T @ V) / (A.T @ A @ W + np.diag(1 / (2 * norms(W))) @ W)
        V = V * (A @ W + 0.2 * A @ Q.T + 0.5 * Y @ B.T) / (V + 0.2 * V @ Q @ Q.T + 0.5 * V @ B @ B.T)
        Q, B = Q * (V.T @ A) / (V.T @ V @ Q), B * (V.T @ Y) / (V.T @ V @ B)
    terms = [(error**2).sum() for error in (A @ W - V, A - V @ Q, Y - V @ B)]
    assert_row_norms(ours.fit(X, Y), norms(W), 1e-10)
    assert ours.details_["objective"][-1] == pytest.approx(np.dot([1, 0.2, 0.5], terms) + norms(W).sum())
