"""Joint information estimated from the distances to nearest neighbours."""

from collections.abc import Iterator
from copy import deepcopy
from dataclasses import replace
from typing import Annotated

import numpy as np
from pydantic import Field
from scipy.special import digamma

from fsbench.arrays import Floats, Ints
from fsbench.data.label_sets import powerset, pruned_sets
from fsbench.data.limits import stays_sparse
from fsbench.data.training import Training, dense, take_columns
from fsbench.kernels.neighbour_radii import log_radius_ratios
from fsbench.kernels.simd import WIDTH, blocks
from fsbench.parameters import Count
from fsbench.selectors.base import Selection, selector
from fsbench.selectors.information.binning import chunks
from fsbench.selectors.information.forward import Forward, Progress
from fsbench.selectors.similarity import as_numbers


def untied(X: Floats, rng: np.random.Generator) -> Floats:
    """Features × rows on a range of 1, each repeated value spread over the gap to the next.

    The estimator takes logarithms of distances, so it needs no ties. The original values could still be read
    off, so no information is lost.
    """
    columns = np.array(X.T, order="C")
    for column in columns:
        distinct, ranks, counts = np.unique(column, return_inverse=True, return_counts=True)
        gaps = np.diff(distinct) if len(distinct) > 1 else np.ones(1)
        widths = np.append(gaps, gaps[-1])[: len(distinct)] * (counts > 1)
        column[:] = (column - distinct[0] + widths[ranks] * rng.random(len(column))) / gaps.sum()
    return columns


def joint_information(subset: Floats, candidates: Floats, y: Ints, k: int) -> Floats:
    """I(S,f;y) for each candidate f. Both are features × rows, and every class has more than k rows."""
    n, count = len(y), len(candidates)
    tiles = blocks(np.pad(candidates, ((0, -count % WIDTH), (0, 0)), mode="edge"))
    sums, norms, step = np.zeros(len(tiles) * WIDTH), (subset**2).sum(axis=0), max(1, 2**19 // n)
    for first in range(0, n, step):
        rows = slice(first, first + step)
        so_far = np.maximum(norms[rows, None] + norms - 2 * subset[:, rows].T @ subset, 0)
        np.fill_diagonal(so_far[:, rows], np.inf)
        log_radius_ratios(tiles, y, k, first, so_far, np.argsort(so_far, axis=1), sums)
    return digamma(n) - digamma(np.bincount(y)[y]).mean() + (len(subset) + 1) / n * sums[:count]


@selector("ppt_mi", cite="doquire2013", fidelity="adapted")
class PPTMI(Forward):
    """Forward search on the joint information I(S,f;y) with the pruned label powerset, estimated without bins.

    I = ψ(n) - mean ψ(n_c) + (|S| + 1) mean log(e / e_c), where e and e_c are a row's Euclidean distances to its
    `n_neighbors`-th nearest row of any class and of its own. Label sets that occur at most `prune` times, or at
    most `n_neighbors` times, are left out; both limits fall if fewer than two sets would remain.

    Our choices: features are scaled to a range of 1, missing values are imputed, copies of a row count once, and
    tied values are spread at random over the gap to the next. The estimate is meant for continuous
    features and small subsets. For the binned stand-in of comparison papers, use `ppt` with the selector `mim`.
    Each pick costs O(n² (|S| + log n + d)) at worst, and keeps no n × n matrix.
    """

    n_neighbors: Count = 4
    """Information is estimated from each row's distance to its k-th nearest row, and this is k."""
    prune: Annotated[int, Field(ge=0)] = 4
    """Rows are left out if their label set occurs at most this many times, or at most `n_neighbors` times."""

    def _problem(self, train: Training) -> tuple[Training, int]:
        """The pruned rows, and how many neighbours their classes allow."""
        train = train.with_rows(np.sort(np.unique(train.rows, return_index=True)[1]))
        most = int(np.sort(np.append(0, powerset(train)[0].class_sizes))[-2]) - 1
        k = min(self.n_neighbors, most)
        return pruned_sets(train, min(max(self.prune, k), most), reinsert=False)[0] if k > 0 else train, k

    def criteria(self, train: Training, progress: Progress) -> Iterator[Floats]:
        problem, k = self._problem(train)
        while k < 1:
            yield np.zeros(len(progress.candidates))
        X, everything, subset = as_numbers(problem), np.arange(train.width), np.empty((0, problem.n_rows))
        seed = self.generator("spread").bit_generator

        def pieces() -> Iterator[tuple[Ints, Floats]]:
            """Spreading fills a sparse matrix, so that is done a few columns at a time, alike for each pick."""
            rng = np.random.Generator(deepcopy(seed))
            for part in chunks(problem, everything) if stays_sparse(X) else [everything]:
                yield part, untied(dense(take_columns(X, part)), rng)

        kept = [] if stays_sparse(X) else list(pieces())
        while True:
            waiting = (columns[progress.waiting[part]] for part, columns in kept or pieces())
            estimates = np.concatenate([joint_information(subset, each, problem.y, k) for each in waiting if len(each)])
            # Pruning may leave a feature constant. What was spread over it is noise, so it waits for the others.
            useless = problem.constant[progress.waiting]
            yield np.where(useless, estimates.min() - 1, estimates)
            newest = progress.picked[-1]
            subset = np.vstack(
                [subset, next(columns[part == newest] for part, columns in kept or pieces() if newest in part)]
            )

    def pick(self, train: Training, size: int) -> Selection:
        selection = super().pick(train, size)
        if self._problem(train)[1] > 0:
            return selection
        note = "fewer than two label sets occur twice, so nothing can be estimated and all features tie."
        return replace(selection, details={"note": note})
