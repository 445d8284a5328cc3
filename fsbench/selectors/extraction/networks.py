"""Nonlinear projections by neural networks."""

import warnings
from functools import partial

import numpy as np
from scipy.spatial.distance import cdist
from sklearn.exceptions import ConvergenceWarning

from fsbench.arrays import Floats, Ints, Matrix
from fsbench.data.training import Training
from fsbench.estimator.affine import Affine
from fsbench.parameters import Count
from fsbench.selectors.base import selector
from fsbench.selectors.extraction.base import Extractor, Mapping, principal_components


def _winners(units: Floats, Z: Floats) -> Ints:
    return ((units * units).sum(axis=1) / 2 - Z @ units.T).argmin(axis=1)


def _place_on_grid(units: Floats, grid: Floats, Z: Floats) -> Floats:
    return grid[_winners(units, Z)]


@selector("som", cite="kohonen1982", fidelity="adapted", aliases=("kohonen",))
class SOM(Extractor):
    """New features: the grid coordinates, from 0 to 1, of a row's nearest unit in a Kohonen self-organising map.

    The grid has as many axes as features are asked for, up to `dimensions`, and about `units` units, by default
    5 sqrt(n). We chose the batch rule: units start on the plane of the leading principal components, and in each of
    `iterations` steps move to the mean of the rows, weighted by a Gaussian of the grid distance to each row's winner.
    Its radius shrinks from a third of the grid to one unit. Wide data is first cut to its leading principal
    `components`. A step costs O((n + `units`) `units` `components`).
    """

    dimensions: Count = 2
    """The greatest number of axes of the grid, and so of new features."""
    units: Count | None = None
    """The approximate number of units in the map. None means 5 times the square root of the number of rows."""
    iterations: Count = 20
    """The number of batch updates of the map."""
    components: Count = 100
    """The map is trained on at most this many leading principal components."""

    def learn(self, X: Matrix, train: Training, size: int) -> Mapping:
        reduce = principal_components(X, self.components)
        Z = reduce(X)
        axes = min(size, self.dimensions, Z.shape[1])
        side = max(2, round((self.units or 5 * np.sqrt(len(Z))) ** (1 / axes)))
        grid = np.indices((side,) * axes).reshape(axes, -1).T / (side - 1)
        units, apart = np.zeros((len(grid), Z.shape[1])), cdist(grid, grid, "sqeuclidean")
        units[:, :axes] = (4 * grid - 2) * Z[:, :axes].std(axis=0)
        for radius in np.geomspace(1 / 3, min(1 / (side - 1), 1 / 3), self.iterations):
            winners = _winners(units, Z)
            won, wins = np.unique(winners, return_counts=True)
            sums = np.add.reduceat(Z[np.argsort(winners, kind="stable")], wins.cumsum() - wins)
            # Measured from each unit's nearest winner, so that its weights cannot all round to 0.
            pull = np.exp((apart[:, won].min(axis=1, keepdims=True) - apart[:, won]) / (2 * radius**2))
            units = pull @ sums / (pull @ wins)[:, None]
        return Mapping([reduce, partial(_place_on_grid, units, grid)], axes)


@selector("autoencoder", cite="kramer1991", fidelity="adapted", aliases=("nonlinear_pca",))
class Autoencoder(Extractor):
    """New features: the bottleneck of a nonlinear PCA network, which is trained to reproduce its input.

    We chose scikit-learn's perceptron with tanh layers of `hidden` units before and after the bottleneck, by default
    twice its size and at least 16, trained by L-BFGS for a fixed length of at most `iterations` steps. Its input
    is the leading principal `components`, at least as many as the features asked for, all divided by the first one's
    standard deviation. A step costs O(n `hidden` `components`).
    """

    hidden: Count | None = None
    """The number of units in the layers before and after the bottleneck.

    None means twice the size of the bottleneck, and at least 16.
    """
    iterations: Count = 100
    """The greatest number of L-BFGS steps in training."""
    components: Count = 100
    """The number of leading principal components that are the input. It is raised to the size asked for."""

    def learn(self, X: Matrix, train: Training, size: int) -> Mapping:
        from sklearn.neural_network import MLPRegressor

        reduce = principal_components(X, max(self.components, size))
        Z = reduce(X)
        spread, size = Z[:, 0].std(), min(size, Z.shape[1])
        hidden, Z = self.hidden or max(2 * size, 16), Z / spread
        network = MLPRegressor(
            hidden_layer_sizes=(hidden, size, hidden),
            activation="tanh",
            solver="lbfgs",
            max_iter=self.iterations,
            random_state=self.seed(),
        )
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            network.fit(Z, Z if Z.shape[1] > 1 else Z.ravel())
        weights, offsets = network.coefs_, network.intercepts_
        layers = reduce.then(weights[0] / spread, offsets[0]), Affine(weights[1], offsets[1])
        return Mapping([layers[0], np.tanh, layers[1], np.tanh], size)
