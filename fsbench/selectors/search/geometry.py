"""Sebban and Nock's criterion: how certain a row's class is from its neighbours in the minimum spanning tree."""

import numpy as np

from fsbench.arrays import Ints
from fsbench.data.training import Training, dense
from fsbench.kernels import simd
from fsbench.kernels.distance import caps_of
from fsbench.kernels.spanning_tree import prim
from fsbench.selectors.search.columns import filled_columns
from fsbench.selectors.search.criterion import CALL, Criterion


class CertaintyGain(Criterion):
    """The relative gain in certainty, (U0 - U) / U0.

    U is the mean quadratic entropy of the classes in each row's neighbourhood, which is the row and its neighbours in
    the tree, weighted by the neighbourhood's size. U0 is the quadratic entropy of all the rows. With labels, both are
    summed over the labels.
    """

    def __init__(self, train: Training, generator: np.random.Generator) -> None:
        super().__init__()
        # Copies of a row are dropped, because they would be each other's neighbours. The rows are shuffled, because
        # in a file sorted by class, ties in distance would otherwise go to rows of the same class.
        self.rows = generator.permutation(np.unique(train.rows, return_index=True)[1])
        self.train, self.caps, self.Y = train, caps_of(train.levels), train.Y[self.rows].astype(float)
        self.prior = float(self.Y.var(axis=0).sum())

    def measure(self, columns: Ints) -> float:
        if not len(columns) or not self.prior:
            return 0.0
        parents = np.zeros(len(self.rows), np.int64)
        prim(simd.blocks(dense(filled_columns(self.train, columns))[self.rows]), self.caps[columns], parents)
        counts, sizes = self.Y.copy(), 1 + np.bincount(parents[1:], minlength=len(parents))
        counts[1:] += self.Y[parents[1:]]
        sizes[1:] += 1
        np.add.at(counts, parents[1:], self.Y[1:])
        return float(1 - (counts * (1 - counts / sizes[:, None])).sum() / sizes.sum() / self.prior)

    def cost(self, size: int) -> float:
        return 4 * CALL + len(self.rows) ** 2 * (size + 3) / 10 + 15 * self.Y.size
