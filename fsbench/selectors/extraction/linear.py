"""Linear projections that use no targets."""

import warnings
from typing import ClassVar

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from fsbench.arrays import Floats, Matrix
from fsbench.data.training import Training
from fsbench.parameters import Count
from fsbench.selectors.base import selector
from fsbench.selectors.extraction.base import Extractor, Mapping, principal_components


@selector("pca", cite="hotelling1933", fidelity="verified")
class PCA(Extractor):
    """New features: the leading eigenvectors of the covariance, by scikit-learn's exact solvers.

    It gives no more than the training rows' rank. It costs O(n d min(n, d)); a few components of sparse data come
    from products with the sparse matrix alone.
    """

    prefixes: ClassVar[bool] = True

    def learn(self, X: Matrix, train: Training, size: int) -> Mapping:
        return Mapping.ending_in(principal_components(X, size))


@selector("ica", cite="hyvarinen1999", fidelity="verified")
class ICA(Extractor):
    """New features: the leading principal components, whitened and rotated to be as far from Gaussian as possible.

    The rotation is scikit-learn's FastICA with the log-cosh contrast. It cannot converge if several components are
    Gaussian, and the features then still span the same space. For k of them an iteration costs O(n k^2), after `pca`.
    """

    iterations: Count = 200
    """The greatest number of FastICA iterations."""

    def learn(self, X: Matrix, train: Training, size: int) -> Mapping:
        from sklearn.decomposition import FastICA

        whiten = principal_components(X, size, whiten=True)
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            ica = FastICA(whiten=False, max_iter=self.iterations, random_state=self.seed()).fit(whiten(X))
        return Mapping.ending_in(whiten.then(ica.components_.T), converged=ica.n_iter_ < self.iterations)


@selector("projection_pursuit", cite="friedman1974", fidelity="adapted")
class ProjectionPursuit(Extractor):
    """New features: one uncorrelated direction after another, each with the greatest absolute excess kurtosis.

    The survey names no projection index, so we chose kurtosis. It is drawn to outliers as much as to clusters. The
    search runs on the leading principal `components`, whitened, so it gives no more features than that. By default
    their number is a tenth of the number of rows, from 3 to 100, because with many more a direction could single out
    any one row. Each direction is the best that a fixed-point iteration finds from `starts` random directions. A step
    costs O(n `components` `starts`).
    """

    prefixes: ClassVar[bool] = True

    components: Count | None = None
    """The number of leading principal components among which directions are sought.

    None means a tenth of the number of rows, but from 3 to 100.
    """
    starts: Count = 8
    """The number of random starting points in the search for each direction."""
    iterations: Count = 100
    """The greatest number of fixed-point steps for each direction."""

    def learn(self, X: Matrix, train: Training, size: int) -> Mapping:
        whiten = principal_components(X, self.components or int(np.clip(train.n_rows // 10, 3, 100)), whiten=True)
        Z, rng = whiten(X), self.generator()
        basis, converged = np.eye(Z.shape[1]), True
        for done in range(count := min(size, len(basis))):
            direction, settled = self._pursue(Z @ basis[:, done:], rng)
            # Turn what is left of the basis so that the direction comes first and the rest is orthogonal to it.
            basis[:, done:] = basis[:, done:] @ np.linalg.qr(direction[:, None], mode="complete")[0]
            converged &= settled
        return Mapping.ending_in(whiten.then(basis[:, :count]), converged=converged)

    def _pursue(self, Z: Floats, rng: np.random.Generator) -> tuple[Floats, bool]:
        """The best direction, and whether the index had stopped rising."""
        W = rng.normal(size=(Z.shape[1], self.starts))
        best, index, idle = W[:, 0], -1.0, 0
        for _ in range(self.iterations):
            W = W / np.maximum(np.linalg.norm(W, axis=0), 1e-300)
            projected = Z @ W
            moved = Z.T @ (projected * projected * projected) / len(Z) - 3 * W
            kurtosis = np.abs((W * moved).sum(axis=0))
            idle = 0 if kurtosis.max() > index + 1e-6 else idle + 1
            if kurtosis.max() > index:
                best, index = W[:, kurtosis.argmax()], kurtosis.max()
            if idle == 5:
                return best, True
            W = moved
        return best, False
