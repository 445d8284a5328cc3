"""Sammon's mapping, with a rule for new rows."""

from functools import partial
from typing import Annotated

import numpy as np
from pydantic import Field
from scipy import optimize
from sklearn.metrics.pairwise import euclidean_distances

from fsbench.arrays import Floats, Matrix
from fsbench.data.training import Training
from fsbench.kernels.sammon import place, stress
from fsbench.parameters import Count
from fsbench.selectors.base import selector
from fsbench.selectors.extraction.base import Extractor, Mapping, principal_components
from fsbench.selectors.scatter import column_moments

SAME = 1e-6
"""Rows nearer than this share of the data's spread are one row: inner products cannot resolve less."""
PLACING_STEPS = 100


def _distances(X: Matrix, landmarks: Matrix, spread: float) -> Floats:
    distances = euclidean_distances(X, landmarks) / spread
    return np.ascontiguousarray(np.where(distances < SAME, 0, distances))


def _placed(landmarks: Matrix, positions: Floats, spread: float, X: Matrix) -> Floats:
    placed = np.empty((X.shape[0], positions.shape[1]))
    for start in range(0, len(placed), 2048):
        rows = slice(start, start + 2048)
        place(_distances(X[rows], landmarks, spread), positions, positions.T.copy(), PLACING_STEPS, placed[rows])
    return placed * spread


def _stress(flat: Floats, distances: Floats) -> tuple[float, Floats]:
    """Sammon's stress without its constant divisor, and its gradient."""
    Y = flat.reshape(len(distances), -1)
    pulls = Y @ Y.T
    value = stress(distances, np.diag(pulls).copy(), pulls)
    return value, (pulls.sum(axis=1)[:, None] * Y - pulls @ Y).ravel()


@selector("sammon", cite="sammon1969", fidelity="adapted")
class Sammon(Extractor):
    """New features: positions for the rows that preserve the distances between them, by Sammon's mapping.

    With D the distance between two rows and d that between their positions, it minimises the sum of (D - d)^2 / D. Up
    to m random `landmarks` among the training rows are mapped together, by L-BFGS starting from their principal
    components.

    Sammon gave no rule for new rows, so this one is ours. The landmarks stay fixed, and a row starts at its nearest
    landmark and moves to minimise its own terms of the sum. No test row therefore affects another. A copy of a landmark
    gets the landmark's position.

    For k features an iteration costs O(m^2 k). Placing a row costs O(m d), and up to 100 steps of O(m k).
    """

    landmarks: Annotated[int, Field(ge=2)] = 500
    """The greatest number of training rows that are mapped together. Other rows are placed relative to them."""
    iterations: Count = 300
    """The greatest number of L-BFGS steps that map the landmarks."""

    def learn(self, X: Matrix, train: Training, size: int) -> Mapping:
        spread = float(np.sqrt(column_moments(X)[1].sum() / train.n_rows))
        landmarks = X[np.sort(self.generator().permutation(train.n_rows)[: self.landmarks])]
        start = principal_components(X, size)(landmarks) / spread
        found = optimize.minimize(
            _stress,
            start.ravel(),
            args=(_distances(landmarks, landmarks, spread),),
            jac=True,
            method="L-BFGS-B",
            options={"maxiter": self.iterations, "ftol": 1e-5},
        )
        positions = found.x.reshape(start.shape)
        return Mapping([partial(_placed, landmarks, positions, spread)], start.shape[1], found.nit < self.iterations)
