"""Mitra's clustering of features by their nearest neighbours."""

from collections.abc import Iterator
from dataclasses import replace
from typing import ClassVar, Literal, get_args

import numpy as np

from fsbench.arrays import Bools, Floats, Ints
from fsbench.data.limits import check_room
from fsbench.data.tasks import ANY_TASK, Tasks
from fsbench.data.training import Training
from fsbench.errors import InputError
from fsbench.kernels.similarity import condense, dissimilarities
from fsbench.selectors.base import Returns, Selection, Selector, Size, resolve_size, selector
from fsbench.selectors.similarity import Correlations, as_numbers

Measure = Literal["correlation", "regression", "compression"]

BLOCK = 2**21
"""How many distances are computed at once."""


def distances(features: Correlations, measure: Measure) -> Iterator[Floats]:
    """The distances from each feature to every other, in blocks of rows; infinite to itself.

    They are float32, so that a pair is equally far in both directions however the products were summed.
    """
    variances = features.variances
    step = max(1, BLOCK // len(variances))
    for start in range(0, len(variances), step):
        rows = slice(start, start + step)
        block = np.empty((len(variances[rows]), len(variances)), np.float32)
        dissimilarities(features.rows(rows), variances[rows], variances, get_args(Measure).index(measure), block)
        np.fill_diagonal(block[:, rows], np.inf)
        yield block


def _first_round(features: Correlations, measure: Measure, k: int) -> tuple[Ints, float]:
    """Return the features that survive the first round, and the radius of the cluster that it discards."""
    radius, nearest = np.inf, np.empty(0)
    for block in distances(features, measure):
        # Counting is far quicker than selecting, and few rows can beat the best so far.
        block = block[(block < radius).sum(axis=1, dtype=np.int32) >= k]
        if len(block):
            radii = np.partition(block, k - 1, axis=1)[:, k - 1]
            radius, nearest = float(radii.min()), block[radii.argmin()].copy()
    return np.sort(np.argsort(nearest, kind="stable")[k:]), radius


def _later_rounds(features: Correlations, measure: Measure, k: int, radius: float) -> Bools:
    """Which features survive. The radius never grows, so only the pairs within the first one are stored."""
    packed, ends = bytearray(), [0]  # a bytearray grows in place, where joining arrays would double the peak
    for block in distances(features, measure):
        if not packed:
            d = len(features.variances)
            check_room(int(np.mean(block <= radius) * d * d), f"KNNC's distances between {d:,} features")
        for row in block:
            within = (row <= radius).nonzero()[0]
            packed += np.sort(row[within].view(np.int32).astype(np.int64) << 32 | within).tobytes()
            ends.append(ends[-1] + len(within))
    alive = np.ones(len(features.variances), bool)
    condense(np.frombuffer(packed, np.int64), np.array(ends[:-1]), np.array(ends[1:]), k, alive)
    return alive


@selector("knnc", cite="mitra2002", fidelity="verified")
class KNNC(Selector):
    """Repeatedly keeps the feature whose k-th nearest feature is closest, and discards those k neighbours.

    The `measure` sets the distance from feature a to feature b. `compression` is the maximal information compression
    index, which is the smaller eigenvalue of their covariance matrix. `regression` is var(b) (1 - r²), the error of
    predicting b from a. `correlation` is 1 - |r|, and is the only one that does not depend on scale.

    A round's radius is the distance from the kept feature to its k-th nearest. In each round, k is lowered until the
    radius is no larger than the last one. The search stops when k reaches 0, as in Mitra's code. At least `k` features
    are therefore discarded, where `k` is a count or a fraction of the features. Constant features are discarded first.
    There are no scores, and the features that are farthest from the other kept ones come first.

    It costs O(n d²), and stores only the distances within the first radius. Those can be a good part of all d × d, and
    it refuses data for which they would not fit in memory.
    """

    tasks: ClassVar[Tasks] = ANY_TASK
    returns: ClassVar[Returns] = "own"
    supervised: ClassVar[bool] = False

    k: Size = 0.5
    """How many neighbouring features the first round discards, as a count or as a fraction of the features.

    Later rounds discard no more than that each.
    """
    measure: Measure = "compression"
    """The distance between two features. Only `correlation` does not depend on their scales."""

    def check_data(self, data: Training) -> None:
        super().check_data(data)
        if not isinstance(self.k, float) and self.k >= data.width:
            raise InputError(f"k={self.k} would discard all {data.width} feature(s). Make it smaller.", "params", "k")

    def pick(self, train: Training, size: int) -> Selection:
        columns = self.varying_and_constant(train)[0]
        if len(columns) > 1:
            k = min(resolve_size(self.k, train.width) if isinstance(self.k, float) else self.k, len(columns) - 1)
            features = Correlations.of(as_numbers(train))
            # One unit for all changes no comparison, and keeps the distances within the range of float32.
            features = replace(features, variances=features.variances / np.median(features.variances[columns]))
            kept, radius = _first_round(features.among(columns), self.measure, k)
            columns = columns[kept]
            columns = columns[_later_rounds(features.among(columns), self.measure, k, radius)]
            blocks = distances(features.among(columns), self.measure)
            gaps = np.array([block.min(axis=0) for block in blocks]).min(axis=0)
            columns = columns[np.argsort(-gaps, kind="stable")]
        return Selection(columns, np.full(train.width, np.nan))
