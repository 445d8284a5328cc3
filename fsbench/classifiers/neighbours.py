"""The search for nearest rows that the kNN classifiers share."""

from collections.abc import Iterator, Sequence
from itertools import batched
from typing import Literal

import numpy as np
from scipy import sparse

from fsbench.arrays import Floats, Ints, Matrix
from fsbench.classifiers import product_search
from fsbench.classifiers.votes import Ballots, voters_of
from fsbench.data.preparation import filled, imputed, typical_values
from fsbench.data.training import Training, dense, shared_by_labels
from fsbench.kernels import simd
from fsbench.kernels.neighbours import nearest
from fsbench.kernels.tied_votes import Voters, no_voters

type Distance = Literal["euclidean", "manhattan"]

MOST_VOTES = 2**23
"""Sizes are searched a few at a time if their shared votes would take more cells than this."""


def _incomplete(matrix: Matrix) -> bool:
    return bool(np.isnan(np.min(matrix.data if sparse.issparse(matrix) else matrix, initial=0)))


@shared_by_labels
def _known(train: Training) -> Matrix:
    """Return the rows with missing values imputed. If none is missing, this skips the column statistics."""
    return filled(train) if _incomplete(train.matrix) else train.matrix


def _leading(matrix: Matrix, size: int) -> Matrix:
    return matrix if size == matrix.shape[1] else matrix[:, :size]


@shared_by_labels
def _blocks(train: Training, size: int) -> Floats:
    return simd.blocks(dense(_leading(_known(train), size)))


def products_pay(X: Matrix, m: int, k: int, sizes: Sequence[int], plain: bool) -> bool:
    """Whether a search by products for each size beats one scan of dense rows, in time or else in memory."""
    n, d = X.shape[0], sizes[-1]
    if sparse.issparse(X):
        # Costs for a pair of rows, in the time that the scan spends on one feature.
        products = sum(sizes) * X.nnz / (n * X.shape[1]) * (1 if plain else 3) + len(sizes) * (4 + 4000 * k / n)
        return max(n, m) * d > 2**24 or (n * m * d > 2**22 and products < d)
    return plain and len(sizes) == 1 and min(m, d) >= 16 and n >= 12 * k and n * m * d > 2**22


def neighbours(train: Training, queries: Matrix | None, k: int) -> tuple[Ints, Floats]:
    """Each query's k nearest training rows and their squared distances, as `ballots` finds them.

    Of equally near rows it takes the earliest, so a method that calls this puts its rows `in_neutral_order` first.
    """
    found, far = next(_search(train, queries, k, [train.width], "euclidean", True, no_voters()))
    return found.rows, far


def ballots(
    train: Training,
    queries: Matrix | None,
    k: int,
    sizes: Sequence[int],
    metric: Distance = "euclidean",
    measured: bool = False,
) -> Iterator[tuple[Ballots, Floats]]:
    """For each size, the k nearest training rows over the first `size` features, and their distances.

    Euclidean distances come squared; unless `measured`, they may be mere upper limits. Two nominal values differ by
    0 or 1, and missing values are imputed. With no queries, each training row is one and is not its own neighbour.
    k is cut to the rows there are, and they come in no order.
    """
    voters, m = voters_of(train), train.n_rows if queries is None else queries.shape[0]
    at_once = min(len(sizes), MOST_VOTES // max(1, m * voters.n_labels))
    for some in batched(sizes, max(1, at_once), strict=False):
        yield from _search(train, queries, k, some, metric, measured, voters)


def _search(
    train: Training,
    queries: Matrix | None,
    k: int,
    sizes: Sequence[int],
    metric: Distance,
    measured: bool,
    voters: Voters,
) -> Iterator[tuple[Ballots, Floats]]:
    n, squared = train.n_rows, metric == "euclidean"
    own, k = (np.arange(n), min(k, n - 1)) if queries is None else (np.full(queries.shape[0], -1), min(k, n))
    found, far = Ballots.empty((len(sizes), len(own)), k, voters), np.empty((len(sizes), len(own), k))
    caps = np.where(train.levels > 2, 1.0, np.inf)  # two codes differ by no more than 1 anyway

    def by_products(X: Matrix, points: Matrix) -> bool:
        for s, size in enumerate(sizes):
            found.rows[s], mine = found.rows[s - 1] if s else n, _leading(X, size)
            theirs = _leading(points, size) if sparse.issparse(X) else dense(_leading(points, size))
            search = mine, caps[:size], squared, theirs, own, measured
            if not product_search.search(*search, voters, far[s], found.at(s)):
                return False
        return True

    # Products give up at once on a missing value, which spares looking for one first.
    given = train.matrix if queries is None else queries
    pays = far.size and products_pay(train.matrix, len(own), k, sizes, squared and int(train.levels.max()) <= 2)
    if far.size and not (pays and by_products(train.matrix, given)):
        X, points = _known(train), imputed(given, typical_values(train)) if _incomplete(given) else given
        if not (pays and (X is not train.matrix or points is not given) and by_products(X, points)):
            points, blocks = np.ascontiguousarray(dense(_leading(points, sizes[-1]))), _blocks(train, sizes[-1])
            nearest(blocks, caps, squared, points, own, np.array(sizes, np.int64), voters, far, *found)
    return ((found.at(s), far[s]) for s in range(len(sizes)))
