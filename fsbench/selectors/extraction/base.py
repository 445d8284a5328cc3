"""The base class of the extraction methods, which learn a mapping from the numerically encoded training rows."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any, ClassVar, NamedTuple

import numpy as np
from scipy import sparse

from fsbench.arrays import Floats, Matrix
from fsbench.data.preparation import OneHot, one_hot
from fsbench.data.tasks import ANY_TASK, Tasks
from fsbench.data.training import Training, dense
from fsbench.estimator.affine import Affine
from fsbench.selectors.base import Returns, Selection, Selector, cut_short
from fsbench.selectors.scatter import encoded

_NOISE = 1e-12
"""An eigenvalue or singular value below this share of the largest is rounding."""


class Mapping(NamedTuple):
    steps: list[Callable[[Any], Floats]]
    """The functions that are applied in turn. They must be picklable."""
    width: int
    """How many features the last one makes."""
    converged: bool = True

    @classmethod
    def ending_in(cls, *steps: Any, converged: bool = True) -> Mapping:
        """Steps of which the last is Affine."""
        return cls(list(steps), steps[-1].weights.shape[1], converged)


def _project(encoding: OneHot, centre: Floats | None, steps: list[Callable[[Any], Floats]], matrix: Matrix) -> Floats:
    X = encoding.apply(matrix)
    X = X if centre is None else dense(X) - centre
    for step in steps:
        X = step(X)
    return X


class Extractor(Selector):
    """A subclass implements `learn`. Its docstring says when it gives fewer features than were asked for."""

    tasks: ClassVar[Tasks] = ANY_TASK
    returns: ClassVar[Returns] = "projection"
    supervised: ClassVar[bool] = False
    prefixes: ClassVar[bool] = False
    """Whether asking for fewer features gives the first features of a larger request."""

    @property
    def nested(self) -> bool:
        return self.prefixes

    def learn(self, X: Matrix, train: Training, size: int) -> Mapping:
        """Learn the mapping. X is imputed and one-hot encoded, is not constant, and is centred unless it is sparse."""
        raise NotImplementedError

    def pick(self, train: Training, size: int) -> Selection:
        X = encoded(train)
        # Distances and covariances come from inner products, which lose their digits far from the origin.
        centre = None if sparse.issparse(X) else X.mean(axis=0)
        if train.constant.all():
            mapping = Mapping.ending_in(Affine(np.zeros((X.shape[1], 1)), np.zeros(1)))
        else:
            mapping = self.learn(X if centre is None else X - centre, train, size)
        selection = Selection.of_new_features(partial(_project, one_hot(train), centre, mapping.steps), mapping.width)
        if mapping.converged:
            return selection
        note = f"{type(self).__name__} stopped before it converged. Raise `iterations`."
        return replace(selection, details=cut_short(note))

    def seed(self) -> int:
        return int(self.generator().integers(2**32))


def principal_components(X: Matrix, count: int, whiten: bool = False) -> Affine:
    """Onto the `count` leading components, or as many as have any variance. No solver here is approximate."""
    from sklearn.decomposition import PCA

    n, d = X.shape
    count = min(count, n, d)
    if d <= min(n, 2000):
        solver = "covariance_eigh"
    elif min(n, d) > (4 * count if sparse.issparse(X) else max(20 * count, 500)):
        solver = "arpack"
    else:  # if X is sparse, the components, or the new features, are nearly as large as the dense matrix
        solver, X = "full", dense(X)
    pca = PCA(count, svd_solver=solver, random_state=0).fit(X)
    variances = pca.explained_variance_
    if solver != "full" and not sparse.issparse(X) and variances[-1] < _NOISE * variances[0]:
        # Small components may be real, as with features in very different units, and only an SVD can tell.
        solver, pca = "full", PCA(count, svd_solver="full").fit(X)
        variances = pca.explained_variance_
    kept = variances > variances[0] * (_NOISE**2 if solver == "full" else _NOISE)
    weights = pca.components_[kept].T / (np.sqrt(variances[kept] * (n - 1) / n) if whiten else 1)
    return Affine(weights, -np.ravel(pca.mean_) @ weights)
