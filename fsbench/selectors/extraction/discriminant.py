"""Projections that separate the classes."""

import warnings
from typing import Annotated, Any, ClassVar

import numpy as np
from pydantic import Field
from scipy import sparse

from fsbench.arrays import Floats, Ints, Matrix
from fsbench.data.tasks import SINGLE, Tasks
from fsbench.data.training import Training
from fsbench.estimator.affine import Affine
from fsbench.parameters import Count, Real, Share
from fsbench.selectors.base import selector
from fsbench.selectors.extraction.base import Extractor, Mapping, principal_components
from fsbench.selectors.scatter import column_moments


def _discriminants(Z: Floats, y: Ints, **options: Any) -> Affine:
    """Fisher's directions or, where there is no scatter between the classes or none within, the principal ones."""
    from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

    _, first, codes = np.unique(y, return_index=True, return_inverse=True)
    if len(first) > 1 and np.abs(Z - Z[first[codes]]).max() > 1e-9 * np.abs(Z).max():
        with warnings.catch_warnings(action="ignore"):  # of classes with one row, which do no harm
            lda = LinearDiscriminantAnalysis(**options).fit(Z, y)
        if (weights := lda.scalings_[:, : len(first) - 1]).size:
            return Affine(weights, -Z.mean(axis=0) @ weights)
    return principal_components(Z, max(len(first) - 1, 1))


class Discriminant(Extractor):
    tasks: ClassVar[Tasks] = SINGLE
    supervised: ClassVar[bool] = True
    prefixes: ClassVar[bool] = True


@selector("lda", cite="fisher1936", fidelity="verified")
class LDA(Discriminant):
    """New features: the directions with the highest ratio of scatter between classes to scatter within them.

    They come from scikit-learn, and there are at most one fewer than the classes. The scatter within classes is
    singular on wide data, so data with more features than `components` is first reduced to that many principal
    components. By default that is half the number of rows, up to 500. It costs O(n d min(n, d)).
    """

    components: Count | None = None
    """Data with more features than this is first reduced to this many principal components.

    None means half the number of rows, up to 500.
    """

    def learn(self, X: Matrix, train: Training, size: int) -> Mapping:
        limit = self.components or min(max(train.n_rows // 2, 1), 500)
        if X.shape[1] <= limit and not sparse.issparse(X):
            return Mapping.ending_in(_discriminants(X, train.y))
        reduce = principal_components(X, limit)
        fisher = _discriminants(reduce(X), train.y)
        return Mapping.ending_in(reduce.then(fisher.weights, fisher.bias))


@selector("kda", cite="mika1999", fidelity="adapted", aliases=("kernel_lda",))
class KDA(Discriminant):
    """New features: kernel discriminant analysis, which is `lda` in the space of a Gaussian kernel.

    The survey says only "nonlinear discriminant analysis". We chose the kernel exp(-`gamma` distance^2), by default
    with `gamma` 1 over the features' total variance, and move the scatters by `shrinkage` towards a multiple of the
    identity. The space is that spanned by m random `landmarks` among the training rows (Nyström's method), so it is
    exact up to that many rows. There are at most one fewer features than classes. It costs O(n m (d + m)).
    """

    gamma: Annotated[Real, Field(gt=0)] | None = None
    """The coefficient of the kernel exp(-gamma distance^2). None means 1 over the features' total variance."""
    shrinkage: Share = 0.5
    """How far the scatter matrices are moved towards a multiple of the identity, where 1 is all the way."""
    landmarks: Annotated[int, Field(ge=2)] = 500
    """The number of random training rows that span the kernel's space. If they are all rows, it is exact."""

    def learn(self, X: Matrix, train: Training, size: int) -> Mapping:
        from sklearn.kernel_approximation import Nystroem

        gamma = self.gamma or train.n_rows / column_moments(X)[1].sum()
        space = Nystroem(gamma=gamma, n_components=min(self.landmarks, train.n_rows), random_state=self.seed())
        fisher = _discriminants(space.fit_transform(X), train.y, solver="eigen", shrinkage=self.shrinkage)
        return Mapping.ending_in(space.transform, fisher)
