"""The engine of the Relief family: distances between rows, and sums of coefficients times differences.

Distances come for one block of rows at a time, so no n × n matrix is held.
"""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

import numpy as np
from scipy import sparse

from fsbench.arrays import Floats, Ints
from fsbench.data.training import Training, shared_by_labels
from fsbench.kernels import relief
from fsbench.kernels.simd import WIDTH

_CACHED_ROWS = 2048
"""How many rows' distances to a block stay in the cache while each chunk of features is added."""


class Pairs(NamedTuple):
    first: Ints
    second: Ints
    coefficients: Floats

    @classmethod
    def of_block(cls, block: Ints, coefficients: Floats) -> Pairs:
        """From `coefficients[j, lane]` for row j and row `block[lane]`."""
        at = (coefficients != 0).ravel().nonzero()[0]
        rows = at // len(block)
        return cls(rows, block[at - rows * len(block)], coefficients.take(at))


class Means(NamedTuple):
    """Pairs in groups: each row has one coefficient, for its mean difference to the next `sizes` of `others`."""

    rows: Ints
    others: Ints
    coefficients: Floats
    sizes: Ints


def blocks_of(rows: Ints, size: int = WIDTH) -> Iterator[Ints]:
    return (rows[start : start + size] for start in range(0, len(rows), size))


class Space:
    """diff_f is |a - b| over the feature's range, or 0 or 1 if it is nominal. Missing values count as in Weka."""

    def __init__(self, train: Training) -> None:
        self.n_rows, self.width = train.matrix.shape
        d, nominal, (low, high) = train.width, np.flatnonzero(train.levels), train.bounds
        self._low, self._span, self._unknown = np.full((3, d + -d % WIDTH), [[0], [1], [np.nan]])
        self._low[:d], self._span[:d] = low, high - low
        self._span[self._span < 1e-6] = np.inf
        self._low[nominal], self._span[nominal], self._unknown[nominal] = 0, 1, 1 - 1 / train.levels[nominal]
        self._equal, self._size = np.ones(d), train.matrix.size

    def _measure(self, block: Ints, others: Ints, weights: Floats, squared: bool, out: Floats) -> None:
        raise NotImplementedError

    def _add(self, pairs: Pairs | Means, squared: bool, totals: Floats) -> None:
        raise NotImplementedError

    def distances(self, block: Ints, others: Ints, weights: Floats | None = None, squared: bool = False) -> Floats:
        """Others × WIDTH: the weighted sum of differences, or of their squares. Lanes beyond the block's are filler."""
        out = relief.aligned(len(others))
        self._measure(block, others, self._equal if weights is None else weights, squared, out)
        return out

    def total(self, batches: Iterable[Pairs | Means], squared: bool = False) -> Floats:
        """For each feature, the sum over all the pairs of the coefficient times the difference.

        `Pairs` may have it `squared`. `Means` are summed in Weka's order, and round as in Weka.
        """
        totals = np.zeros(len(self._unknown))
        for pairs in batches:
            self._add(pairs, squared, totals)
        return totals[: self.width]

    def from_row(self, row: int, weights: Floats) -> Floats:
        """The distances from one row to all rows."""
        return self.distances(np.array([row]), np.arange(self.n_rows), weights)[:, 0]

    def blocks(self, weights: Floats | None = None) -> Iterator[tuple[Ints, Floats]]:
        """Each block of rows, with its `distances` from all rows."""
        rows = np.arange(self.n_rows)
        if self.n_rows**2 > self._size:
            yield from ((block, self.distances(block, rows, weights)) for block in blocks_of(rows))
            return
        # All the distances take less room than the data, so each is measured once and mirrored.
        kept = np.zeros((-(-self.n_rows // WIDTH), self.n_rows, WIDTH))
        for at, block in enumerate(blocks_of(rows)):
            kept[at, block[0] :] = self.distances(block, rows[block[0] :], weights)
            kept[at, : block[0], : len(block)] = kept[:at, block].swapaxes(1, 2).reshape(-1, len(block))
            yield block, kept[at].copy()

    def sweep(self, coefficients: Callable[[Ints, Floats], Floats], weights: Floats | None = None) -> Floats:
        """The total over all rows, where `coefficients(block, distances)` gives a block's pairs their coefficients.

        Both matrices are rows × block, and a row is infinitely far from itself.
        """

        def batches() -> Iterator[Pairs]:
            for block, distances in self.blocks(weights):
                distances[block, np.arange(len(block))] = np.inf
                yield Pairs.of_block(block, coefficients(block, distances[:, : len(block)]))

        return self.total(batches())


class _DenseSpace(Space):
    def __init__(self, train: Training) -> None:
        super().__init__(train)
        self._plain = train.complete and bool(train.levels.max() <= 2)
        self._z = relief.aligned(len(self._low) // WIDTH, self.n_rows)
        full, rest = divmod(self.width, WIDTH)
        relief.scale(np.require(train.X, float, ["C", "W"]), self._low, self._span, self._z[:full])
        if rest:
            tail = np.zeros((self.n_rows, WIDTH))
            tail[:, :rest] = train.X[:, -rest:]
            relief.scale(tail, self._low[-WIDTH:], self._span[-WIDTH:], self._z[full:])

    def _measure(self, block: Ints, others: Ints, weights: Floats, squared: bool, out: Floats) -> None:
        panel = relief.aligned(WIDTH)
        panel[:] = 0
        for start in range(0, len(others), _CACHED_ROWS):
            part = others[start : start + _CACHED_ROWS], out[start : start + _CACHED_ROWS]
            relief.dense_distances(self._z, panel, self._plain, self._unknown, squared, weights, block, *part)

    def from_row(self, row: int, weights: Floats) -> Floats:
        parts, padded = relief.aligned(self.n_rows), np.concatenate([weights, np.zeros(-self.width % WIDTH)])
        relief.row_distances(self._z, self._plain, self._unknown, padded, row, parts)
        return parts @ np.ones(WIDTH)

    def _add(self, pairs: Pairs | Means, squared: bool, totals: Floats) -> None:
        if isinstance(pairs, Pairs):
            relief.dense_sums(self._z, self._plain, self._unknown, squared, *pairs, totals)
        else:
            inverse = relief.reciprocals(int(pairs.sizes.max()))
            relief.dense_means(self._z, self._plain, self._unknown, *pairs, inverse, totals)


class _SparseSpace(Space):
    def __init__(self, train: Training) -> None:
        super().__init__(train)
        X = train.matrix.sorted_indices()
        self._starts, self._columns = X.indptr.astype(np.int64), X.indices.astype(np.int64)
        self._values = (X.data - self._low[X.indices]) / self._span[X.indices]
        self._absent = (0 - self._low) / self._span
        self._rows = self._starts, self._columns, self._values, self._absent, self._unknown

    def _measure(self, block: Ints, others: Ints, weights: Floats, squared: bool, out: Floats) -> None:
        stored = [np.arange(self._starts[row], self._starts[row + 1]) for row in block]
        at, lanes = np.concatenate(stored), np.repeat(np.arange(len(block)), list(map(len, stored)))
        used, place = np.unique(self._columns[at], return_inverse=True)
        panel = np.repeat(self._absent[used, None], WIDTH, axis=1)
        panel[place, lanes] = self._values[at]
        relief.sparse_distances(*self._rows, squared, weights, used, panel, others, out)

    def _add(self, pairs: Pairs | Means, squared: bool, totals: Floats) -> None:
        divisors: Ints = np.empty(0, np.int64)
        if isinstance(pairs, Means):
            rows, others, coefficients, sizes = pairs
            pairs, divisors = Pairs(rows.repeat(sizes), others, coefficients.repeat(sizes)), sizes.repeat(sizes)
        relief.sparse_sums(*self._rows, squared, *pairs, divisors, totals)


@shared_by_labels
def relief_space(train: Training) -> Space:
    """A sparse matrix is made dense only if a fifth of it is filled, when that is quicker and hardly larger."""
    X = train.matrix
    return _SparseSpace(train) if sparse.issparse(X) and X.nnz * 5 < train.n_rows * train.width else _DenseSpace(train)
