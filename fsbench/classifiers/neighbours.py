"""The search for nearest rows that the kNN classifiers share."""

from collections.abc import Iterator, Sequence
from typing import Literal

import numpy as np
from scipy import sparse

from fsbench.arrays import Floats, Ints, Matrix
from fsbench.classifiers import product_search
from fsbench.data.preparation import filled, imputed, typical_values
from fsbench.data.training import Training, dense, shared_by_labels
from fsbench.kernels import lanes
from fsbench.kernels.neighbours import nearest

type Distance = Literal["euclidean", "manhattan"]


def _incomplete(matrix: Matrix) -> bool:
    return bool(np.isnan(np.min(matrix.data if sparse.issparse(matrix) else matrix, initial=0)))


@shared_by_labels
def _known(train: Training) -> Matrix:
    """`filled`, without the survey of the columns when nothing is missing."""
    return filled(train) if _incomplete(train.matrix) else train.matrix


def _leading(matrix: Matrix, size: int) -> Matrix:
    return matrix if size == matrix.shape[1] else matrix[:, :size]


@shared_by_labels
def _blocks(train: Training, size: int) -> Floats:
    return lanes.blocks(dense(_leading(_known(train), size)))


def products_pay(X: Matrix, m: int, k: int, sizes: Sequence[int], plain: bool) -> bool:
    """Whether a search by products for each size beats one scan of dense rows, in time or else in memory."""
    n, d = X.shape[0], sizes[-1]
    if sparse.issparse(X):
        # Costs for a pair of rows, in the time that the scan spends on one feature.
        products = sum(sizes) * X.nnz / (n * X.shape[1]) * (1 if plain else 3) + len(sizes) * (4 + 4000 * k / n)
        return max(n, m) * d > 2**24 or (n * m * d > 2**22 and products < d)
    return plain and len(sizes) == 1 and min(m, d) >= 16 and n >= 12 * k and n * m * d > 2**22


def neighbours(
    train: Training,
    queries: Matrix | None,
    k: int,
    sizes: Sequence[int],
    metric: Distance = "euclidean",
    measured: bool = True,
) -> Iterator[tuple[Ints, Floats]]:
    """For each size, each query's k nearest training rows over the first `size` features, and their distances.

    Euclidean distances come squared; unless `measured`, they may be mere upper limits. Two nominal values differ by
    0 or 1, and missing values are imputed. With no queries, each training row is one and is not its own neighbour.
    k is cut to the rows there are, and they come in no order.
    """
    n, squared = train.n_rows, metric == "euclidean"
    own, k = (np.arange(n), min(k, n - 1)) if queries is None else (np.full(queries.shape[0], -1), min(k, n))
    found, far = np.empty((len(sizes), len(own), k), np.int32), np.empty((len(sizes), len(own), k))
    caps = np.where(train.levels > 2, 1.0, np.inf)  # two codes differ by no more than 1 anyway

    def by_products(X: Matrix, points: Matrix) -> bool:
        for s, size in enumerate(sizes):
            found[s], mine = found[s - 1] if s else n, _leading(X, size)
            theirs = _leading(points, size) if sparse.issparse(X) else dense(_leading(points, size))
            if not product_search.search(mine, caps[:size], squared, theirs, own, measured, found[s], far[s]):
                return False
        return True

    # Products give up at once on a missing value, which spares looking for one first.
    given = train.matrix if queries is None else queries
    pays = found.size and products_pay(train.matrix, len(own), k, sizes, squared and int(train.levels.max()) <= 2)
    if found.size and not (pays and by_products(train.matrix, given)):
        X, points = _known(train), imputed(given, typical_values(train)) if _incomplete(given) else given
        if not (pays and (X is not train.matrix or points is not given) and by_products(X, points)):
            points = np.ascontiguousarray(dense(_leading(points, sizes[-1])))
            nearest(_blocks(train, sizes[-1]), caps, squared, points, own, np.array(sizes, np.int64), found, far)
    return zip(found, far, strict=True)
