"""Each value as a small whole number, for kernels that count row by row."""

from collections.abc import Callable, Iterable
from functools import reduce

import numpy as np
from scipy import sparse

from fsbench.arrays import Ints
from fsbench.data.label_sets import one_per_label
from fsbench.data.limits import stays_sparse
from fsbench.data.pieces import dense_pieces
from fsbench.data.training import Training, shared
from fsbench.selectors.information.binning import Binning, bin_codes, chunks


def _parts(train: Training) -> Iterable[Training]:
    """Few columns come as `train` itself, so that their bins are shared."""
    parts = chunks(train, np.arange(train.width))
    return (train if len(part) == train.width else train.with_columns(part) for part in parts)


class Codes:
    """Features × rows, which `encode` makes from a few columns at a time.

    Where the rows stay sparse so do their codes, as differences from each feature's median code.
    """

    def __init__(self, train: Training, encode: Callable[[Training], Ints]) -> None:
        self.sparse, stored, medians, highest = stays_sparse(train.matrix), [], [], []
        for codes in map(encode, dense_pieces(train) if self.sparse else _parts(train)):
            highest.append(codes.max(axis=1))
            if self.sparse:
                medians.append(np.sort(codes, axis=1, kind="stable")[:, [train.n_rows // 2]])
                codes = sparse.csr_array(codes - medians[-1].astype(np.int32))
            stored.append(codes)
        if self.sparse:
            self._table, self._medians = sparse.vstack(stored, format="csr"), np.concatenate(medians)
        else:
            self._table = np.concatenate(stored)
        self._step = len(highest[0])
        self.highest: Ints = np.concatenate(highest)
        """Each feature's greatest code."""

    def take(self, features: Ints) -> tuple[Ints, Ints]:
        """Dense codes that include those of some features, and where these are in them."""
        if not self.sparse:
            return self._table, features
        codes = self._table[features].astype(self._medians.dtype).toarray()
        codes += self._medians[features]  # a negative difference has wrapped around in a byte, and wraps back
        return codes, np.arange(len(features))

    def batches(self, features: Ints) -> Iterable[tuple[Ints, slice]]:
        """As many features at a time as `take` should be asked for, and where they are among those given."""
        if not self.sparse:
            return ((features, slice(None)),)
        places = (slice(start, start + self._step) for start in range(0, len(features), self._step))
        return ((features[at], at) for at in places)


@shared
def compact_codes(train: Training, bins: int, binning: Binning) -> Codes:
    """`bin_codes`, in a byte each if they fit."""

    def encode(part: Training) -> Ints:
        # Sets of labels are too many for MDL to accept a cut. A sum of codes changes wherever any label has one.
        problems = one_per_label(part) if binning == "mdl" and part.task == "multilabel" else [part]
        codes = reduce(np.add, (bin_codes(problem, bins, binning) for problem in problems))
        return codes.astype(np.uint8) if codes.max() < 256 else codes

    return Codes(train, encode)
