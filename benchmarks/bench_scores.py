"""Column scores beside scikit-learn and scikit-feature."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from scipy import sparse
from sklearn.feature_selection import RFE, chi2, f_classif
from sklearn.linear_model import Lasso
from sklearn.preprocessing import label_binarize, maxabs_scale, scale
from sklearn.svm import LinearSVC

import fsbench
from benchmarks import inputs
from benchmarks.harness import Row, race, same_ranking
from fsbench.arrays import Floats, Ints, Matrix

ALPHA = 0.02


def scores(name: str, X: Matrix, y: Ints | None, **params: object) -> Floats:
    return fsbench.make_selector(name, **params).fit(X, y).scores_


def order(name: str, X: Matrix, y: Ints, **params: object) -> Ints:
    return fsbench.make_selector(name, n_features=1.0, **params).fit(X, y).order_


def same_f(ours: Floats, theirs: tuple[Floats, Floats]) -> bool:
    """Its one-pass formula loses digits where a feature lies far from 0."""
    return np.allclose(ours, np.nan_to_num(theirs[0]), atol=1e-6)


def their_lasso(X: Matrix, y: Ints) -> Floats:
    model = Lasso(ALPHA, copy_X=False).fit(
        scale(X, with_mean=not sparse.issparse(X)), label_binarize(y, classes=np.unique(y))
    )
    return np.abs(np.atleast_2d(model.coef_)).sum(axis=0)


def same_weights(X: Floats, ours: Floats, theirs: Floats) -> bool:
    """As near as scikit-learn's looser tolerance takes it. Copies of a column may share a weight in any way."""
    copies = np.unique(np.random.default_rng(0).random(len(X)).dot(scale(X)).round(8), return_inverse=True)[1]
    return np.abs(np.bincount(copies, np.maximum(ours, 0) - theirs)).max() < 1e-3


def their_rfe(X: Floats, y: Ints, step: int, **options: float) -> Ints:
    return RFE(LinearSVC(**options), n_features_to_select=1, step=step).fit(X, y).ranking_


def same_rounds(X: Floats, y: Ints, step: int, ours: Ints, theirs: Ints) -> bool:
    """Whether each step drops the same features.

    The peer is timed at its default tolerance. That is what we use on sparse data, and too loose for our exact solver.
    """
    ranks = theirs if sparse.issparse(X) else their_rfe(X, y, step, tol=1e-9)
    return bool((np.diff(ranks[ours]) >= 0).all())


def their_laplacian(X: Floats, heat: float) -> Ints:
    from skfeature.function.similarity_based.lap_score import lap_score
    from skfeature.utility.construct_W import construct_W

    W = construct_W(X, metric="euclidean", weight_mode="heat_kernel", k=5, t=np.sqrt(heat / 2))
    W.setdiag(0)  # it also links each row to itself
    return lap_score(X, mode="index", W=W)


def same_but_for_ties(X: Floats, heat: float, ours: Floats, theirs: Ints) -> bool:
    """Of equally far rows the two tools link different ones, so if they differ, a trace of noise parts those rows."""
    if same_ranking(ours, theirs):
        return True
    X = X + np.random.default_rng(0).normal(0, 1e-4, X.shape)
    return same_ranking(scores("laplacian_score", X, None, heat=heat), their_laplacian(X, heat))


def rows() -> Iterator[Row]:
    for data in inputs.single():
        X, y, width = data.X, data.y, data.X.shape[1]
        ours = partial(scores, "anova_f", X, y)
        yield race("`anova_f`", data, "scikit-learn", ours, partial(f_classif, X, y), same_f)
        if data.kind == "sparse":
            ours = partial(scores, "chi_square", X, y)
            yield race("`chi_square`", data, "scikit-learn", ours, partial(chi2, X, y), "its statistic is simpler")
        ours = partial(scores, "lasso", X, y, alpha=ALPHA)
        yield race("`lasso`", data, "scikit-learn", ours, partial(their_lasso, X, y), partial(same_weights, data.dense))
        ours = partial(scores, "laplacian_score", X, y, heat=(heat := 2 * data.dense.var(axis=0).sum()))
        same = partial(same_but_for_ties, data.dense, heat)
        yield race("`laplacian_score`", data, "scikit-feature", ours, partial(their_laplacian, data.dense, heat), same)
        X = (maxabs_scale if data.kind == "sparse" else scale)(X)  # or the peer's solver would not converge
        step = width // 10
        ours, theirs = partial(order, "rfe", X, y, step=step), partial(their_rfe, X, y, step)
        yield race("`rfe`, in 10 steps", data, "scikit-learn", ours, theirs, partial(same_rounds, X, y, step))
