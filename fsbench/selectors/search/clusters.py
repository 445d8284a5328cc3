"""Searches without targets, which judge a subset by the clusters that it shows."""

from typing import Annotated, ClassVar, Literal, cast

import numpy as np
from pydantic import Field
from scipy import sparse

from fsbench.arrays import Floats, Ints, Matrix
from fsbench.data.tasks import ANY_TASK, Tasks
from fsbench.data.training import Training, dense, take_columns
from fsbench.kernels.mixture import fit_mixture
from fsbench.parameters import Count, Real
from fsbench.selectors.base import Returns, selector
from fsbench.selectors.search.columns import centred
from fsbench.selectors.search.criterion import CALL, Criterion, exceeds
from fsbench.selectors.search.engine import GREEDY, Search, Searching, descending
from fsbench.selectors.search.sequential import grow


def _members(labels: Ints, k: int) -> Floats:
    return (labels == np.arange(k)[:, None]).astype(float)


def k_means(X: Matrix, draws: Floats) -> Ints:
    """Cluster the rows by Lloyd's algorithm, with one cluster for each uniform draw, which picks its k-means++ seed.

    A search clusters thousands of small inputs, on which scikit-learn's KMeans spends most of its time setting up.
    """
    squares = (X * X).sum(axis=1)
    centres, gaps = np.empty((len(draws), X.shape[1])), np.ones(len(squares))
    for c, draw in enumerate(draws):
        reach = gaps.cumsum()
        seed = int(reach.searchsorted(draw * reach[-1]))
        centres[c] = dense(X[seed : seed + 1])[0]
        new = np.maximum(squares - 2 * (X @ centres[c]) + squares[seed], 0)
        gaps = np.minimum(gaps, new) if c else new
    labels = np.full(len(squares), -1)
    for _ in range(30):
        before, labels = labels, (X @ centres.T - (centres * centres).sum(axis=1) / 2).argmax(axis=1)
        if (before == labels).all():
            break
        sizes = (members := _members(labels, len(draws))).sum(axis=1, keepdims=True)
        np.divide(members @ X, sizes, out=centres, where=sizes > 0)
    return labels


class _OnClusters(Criterion):
    def __init__(self, train: Training, counts: list[int], generator: np.random.Generator) -> None:
        super().__init__()
        self.Z, self.n_rows, self.counts = centred(train), train.n_rows, counts
        self.deviations = np.sqrt(np.where(self.Z.squares > 0, self.Z.squares, np.inf) / train.n_rows)
        # Every subset is seeded alike, so that J does not depend on the order in which they are asked for.
        self.draws = generator.random(max(counts))


class Mixtures(_OnClusters):
    """Scores a subset by the scatter separability, or the log-likelihood, of the Gaussian mixture with the best BIC."""

    def __init__(self, train: Training, method: FSSEM) -> None:
        super().__init__(train, method.counts(1), method.generator())
        self.ridge, self.by_scatter = float(method.ridge), method.criterion == "scatter"

    def _standardised(self, columns: Ints) -> Floats:
        positions = self.Z.positions(np.sort(columns))
        return (self.Z.take(positions) / self.deviations[positions]).T.copy()

    def clustering(self, columns: Ints) -> Floats:
        """Return each row's posterior probabilities under the best mixture, with shape components × rows."""
        X, fits = self._standardised(columns), []
        for k in self.counts:
            shares = _members(k_means(X.T, self.draws[:k]), k) if k > 1 else np.ones((1, self.n_rows))
            likelihood = self.n_rows * fit_mixture(X, shares, self.ridge, 100, 1e-3)
            parameters = k * (len(X) + 1) * (len(X) + 2) / 2 - 1
            fits.append((likelihood - parameters * np.log(self.n_rows) / 2, shares))
        return max(fits, key=lambda fit: fit[0])[1]

    def quality(self, columns: Ints, shares: Floats) -> float:
        """Return the criterion of a clustering on a subset, which need not be the subset that it was found on."""
        X = self._standardised(columns)
        if not self.by_scatter:
            return fit_mixture(X, shares.copy(), self.ridge, 1, 0.0)
        if len(shares) == 1:
            return 0.0
        sums = shares @ X.T / np.sqrt(np.maximum(shares.sum(axis=1, keepdims=True), 1e-300) * self.n_rows)
        between = sums.T @ sums
        return float(np.linalg.solve(X @ X.T / self.n_rows - between + self.ridge * np.eye(len(X)), between).trace())

    def measure(self, columns: Ints) -> float:
        return self.quality(columns, self.clustering(columns))

    def prefers(self, larger: Ints, smaller: Ints) -> bool:
        """Tell whether the larger subset is the better one, by cross-projection.

        Each subset's clustering is scored on both subsets, which removes the criterion's bias with respect to size.
        """
        combine = np.prod if self.by_scatter else np.sum
        new, old = (
            float(combine([self.quality(larger, shares), self.quality(smaller, shares)]))
            for shares in map(self.clustering, (larger, smaller))
        )
        return exceeds(new, old)

    def cost(self, size: int) -> float:
        return sum(self.counts) * (5 * CALL + self.n_rows * (300 + 10 * size**2))


class Agreement(_OnClusters):
    """Measures how stable a k-means clustering is under subsampling.

    Of the pairs of rows that k-means puts together, it takes the share that stay together when a subsample is
    clustered, and subtracts the share expected by chance.
    """

    def __init__(self, train: Training, method: ClusterValidation) -> None:
        super().__init__(train, method.counts(2), generator := method.generator())
        units = np.unique(train.rows if train.groups is None else train.groups, return_inverse=True)[1]
        orders = (generator.permutation(units.max() + 1) for _ in range(method.resamples))
        self.samples = [
            (np.flatnonzero(order[units] < method.fraction * len(order)), generator.random(len(self.draws)))
            for order in orders
        ]

    def standardised(self, columns: Ints) -> Matrix:
        positions = self.Z.positions(np.sort(columns))
        X = take_columns(self.Z.matrix, positions) / self.deviations[positions]
        return X.tocsr() if sparse.issparse(X) else X

    def separation(self, columns: Ints, k: int) -> Floats:
        """Cluster on some columns, and return the share of each feature's variance that lies between the clusters."""
        self.spend(1)
        members = _members(k_means(self.standardised(columns), self.draws[:k]), k)
        sums = self.Z.products((members - members.mean(axis=1, keepdims=True)).T)
        between = (sums**2 / np.maximum(members.sum(axis=1), 1)).sum(axis=1)
        return np.bincount(self.Z.source, between) / np.maximum(np.bincount(self.Z.source, self.Z.squares), 1e-300)

    def agreement(self, columns: Ints, k: int) -> float:
        self.spend(1)
        X, margins = self.standardised(columns), []
        whole = k_means(X, self.draws[:k])
        for rows, draws in self.samples:
            table = np.bincount(whole[rows] * k + k_means(X[rows], draws[:k]), minlength=k * k).reshape(k, k)
            both, first, second, every = (np.sum(m * (m - 1)) for m in (table, table.sum(1), table.sum(0), len(rows)))
            margins.append(both / max(first, 1) - second / max(every, 1))
        return float(np.mean(margins))


class Clustering(Searching):
    tasks: ClassVar[Tasks] = ANY_TASK
    supervised: ClassVar[bool] = False
    ordered: ClassVar[bool] = True

    n_clusters: Count | None = None
    """The number of clusters. With None, every number up to `max_clusters` is tried and the best is used."""
    max_clusters: Annotated[int, Field(ge=2)] = 5
    """The largest number of clusters to try. It is ignored if `n_clusters` is given."""

    def counts(self, least: int) -> list[int]:
        return [self.n_clusters] if self.n_clusters else list(range(least, self.max_clusters + 1))


@selector("fssem", cite="dy2004", fidelity="adapted")
class FSSEM(Clustering):
    """Forward selection without targets: add the feature with which a Gaussian mixture has the best separated clusters.

    The `criterion` is tr(Sw^-1 Sb) or the `likelihood`. The search stops unless J(S', c') J(S, c') > J(S', c) J(S, c),
    where c and c' are the clusterings on the subsets before and after. The mixture has `n_clusters` components, or
    the number up to `max_clusters` with the best BIC; we fit each number from one k-means start instead of merging
    components. Features are standardised and `ridge` is added to each variance. A feature with few values looks like
    perfect clusters, so this suits continuous data. An iteration of EM costs O(n k |S|²).
    """

    returns: ClassVar[Returns] = "own"
    effort: ClassVar[float] = GREEDY

    criterion: Literal["scatter", "likelihood"] = "scatter"
    """How a clustering is scored: by its scatter separability tr(Sw^-1 Sb), or by the mixture's log-likelihood."""
    ridge: Annotated[Real, Field(gt=0)] = 1e-6
    """The amount added to each variance, so that the covariance matrices can be inverted."""

    def measure(self, train: Training) -> Mixtures:
        return Mixtures(train, self)

    def search(self, run: Search) -> None:
        J = cast(Mixtures, run.J)
        grow(run, run.size, lambda column, value: J.prefers(np.append(run.chosen, column), run.chosen))
        run.details["n_clusters"] = len(J.clustering(run.chosen))


@selector("cluster_validation", cite="niu2004", fidelity="adapted")
class ClusterValidation(Clustering):
    """Without targets, the features and the number of clusters whose clustering best survives subsampling.

    For `n_clusters`, or each number up to `max_clusters`, we cluster the standardised features by k-means (the
    original uses sIB on documents), keep those that differ most between the clusters, and repeat on them up to
    `iterations` times. The score is the share of the pairs in one cluster that stay together when a `fraction` of the
    rows is clustered, less the share expected by chance, over `resamples` draws. An iteration costs O(n d k).
    """

    iterations: Count = 10
    """The most rounds of clustering and selecting for each number of clusters."""
    resamples: Count = 5
    """How many subsamples are clustered to measure how stable a clustering is."""
    fraction: Annotated[float, Field(gt=0, lt=1)] = 0.9
    """The share of the rows in each subsample. If the rows have groups, it is a share of the groups."""

    def measure(self, train: Training) -> Agreement:
        return Agreement(train, self)

    def search(self, run: Search) -> None:
        J = cast(Agreement, run.J)
        for k in J.counts:
            subset = run.pool
            for _ in range(self.iterations):
                before, subset = subset, descending(run.pool, J.separation(subset, k)[run.pool].round(12))[: run.size]
                if not run.details:
                    run.runners_up = subset
                if set(before) == set(subset):
                    break
            if run.offer(subset, J.agreement(subset, k)):
                run.details["n_clusters"] = k
