"""Entropies and mutual information of binned features, in nats.

In the formulas f is any feature, s the pivot (one feature or label) and l a target: the class, or each label.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy import sparse

from fsbench.arrays import Floats, Ints
from fsbench.data.training import Training, shared
from fsbench.kernels import information
from fsbench.kernels.scatter import csr_arrays
from fsbench.kernels.simd import WIDTH, blocks
from fsbench.selectors.information.binning import Binning, cut_groups


def _masks(members: np.ndarray) -> Ints:
    """Bit sets of 64-bit words from booleans, with rows on the last axis."""
    n = members.shape[-1]
    packed = np.zeros((*members.shape[:-1], 8 * -(-n // 64)), np.uint8)
    packed[..., : -(-n // 8)] = np.packbits(members, axis=-1, bitorder="little")
    return packed.view(np.int64)


def _pack(train: Training, rows: Ints, columns: Ints, cuts: Floats) -> Ints:
    bits = np.zeros((-(-len(columns) // WIDTH), cuts.shape[1], -(-len(rows) // 64), WIDTH), np.int64)
    if sparse.issparse(train.matrix):
        places = np.full(train.width, -1)
        places[columns] = np.arange(len(columns))
        np.multiply((blocks(cuts) >= 0)[:, :, None], _masks(np.ones(len(rows), bool))[:, None], out=bits)
        information.pack_sparse(*csr_arrays(train.matrix), rows, places, cuts, bits)
    else:
        information.pack(train.X, rows, columns, blocks(cuts), bits)
    return bits


class _Group(NamedTuple):
    columns: Ints
    bits: Ints
    marginals: Ints


class Tables:
    """The binned training rows as bit sets. Get one from `tables`, so that methods share it."""

    def __init__(self, train: Training, bins: int, binning: Binning) -> None:
        n = self.n = train.n_rows
        self.width = train.width
        if train.task == "single":
            # With the rows sorted by class, most words of a class's mask are 0 and are skipped.
            rows = np.argsort(train.y.astype(np.min_scalar_type(train.n_classes)), kind="stable")
            members = (train.y[rows] == np.flatnonzero(train.class_sizes)[:, None])[None]
        else:
            rows, members = np.arange(n), np.stack([train.y.T == 1, train.y.T == 0], axis=1)
        self._targets = _masks(np.concatenate([np.ones_like(members[:1]), members]))
        self.n_targets = len(members)
        self._everyone, whole = self._targets[0, 0], np.arange(n + 1.0)
        self._xlogx = whole * np.log(np.maximum(whole, 1)) / -n
        self._groups, self._home = [], np.empty((train.width, 2), np.int64)
        for number, (columns, cuts) in enumerate(cut_groups(train, bins, binning)):
            bits, masks = _pack(train, rows, columns, cuts), self._targets.reshape(-1, len(self._everyone))
            marginals = np.empty((len(bits), len(masks), bits.shape[1], WIDTH), np.int64)
            information.count_cells(bits, masks, marginals)
            self._groups.append(_Group(columns, bits, marginals))
            self._home[columns, 0], self._home[columns, 1] = number, np.arange(len(columns))
        joint, own = self._entropies(self._everyone[None], 0)
        self.entropy: Floats = np.maximum(joint[0], 0).round(14)
        """H(f)"""
        self.target_entropy: Floats = own[1:, None]
        """H(l), targets × 1"""
        self.information: Floats = np.maximum(joint[0] + self.target_entropy - joint[1:], 0).round(14)
        """I(f;l), targets × features"""
        self.relevance: Floats = self.information.sum(axis=0)
        """Σ over l of I(f;l)"""

    def _entropies(self, pivot: Ints, skip: int) -> tuple[Floats, Floats]:
        """H(f,s) and then H(f,s,l) for each target after the first `skip`; and the same without f."""
        height = 1 + self.n_targets - skip
        joint = np.empty((height, self.width)) if len(self._groups) > 1 else None
        for columns, bits, marginals in self._groups:
            sums, own = np.empty((height, len(bits) * WIDTH)), np.empty(height)
            information.joint_entropies(bits, pivot, self._targets, marginals, skip, self._xlogx, sums, own)
            if joint is None:
                return sums[:, : self.width], own
            joint[:, columns] = sums[:, : len(columns)]
        return joint, own  # type: ignore[return-value]

    def masks(self, feature: int) -> Ints:
        """A feature as a pivot: the rows of each of its bins."""
        number, position = self._home[feature].tolist()
        bits = self._groups[number].bits
        masks = np.empty((bits.shape[1] + 1, bits.shape[2]), np.int64)
        return masks[: information.bin_masks(bits, position, self._everyone, masks)]

    def with_feature(self, feature: int, targets: bool = True) -> Pair:
        """Every feature with one of them. Without `targets`, only `redundancy` is available, and sooner."""
        skip = 0 if targets else self.n_targets
        return Pair(self, skip, *self._entropies(self.masks(feature), skip))

    def bound_lowering(self) -> Callable[..., None]:
        """The kernel `lower_bounds`, with its first arguments given. It needs a class for each row."""
        room = sum(len(group.columns) * (group.bits.shape[1] + 1) for group in self._groups)
        masks, bins, used = np.empty((room, len(self._everyone)), np.int64), np.empty((self.width, 2), np.int64), 0
        for columns, bits, _ in self._groups:
            used = information.all_bin_masks(bits, columns, self._everyone, used, masks, bins)
        held = self._targets[1] != 0
        spans = np.column_stack([held.argmax(axis=1), held.shape[1] - held[:, ::-1].argmax(axis=1)]).astype(np.uint64)
        return partial(information.lower_bounds, masks, bins, self._targets[1], spans, self._xlogx)

    def with_both(self, first: Ints, second: Ints) -> Floats:
        """I(f;(s,s')) for every feature, from the masks of s and s'."""
        cells = (first[:, None] & second).reshape(-1, first.shape[1])
        return Pair(self, self.n_targets, *self._entropies(cells, self.n_targets)).redundancy

    def label_pairs(self) -> Iterator[tuple[int, Pair]]:
        """Each label but the last as the pivot, with the labels after it as the targets."""
        for label in range(self.n_targets - 1):
            yield label, Pair(self, label + 1, *self._entropies(self._targets[label + 1], label + 1))

    def redundancies(self) -> Floats:
        """I(f;g) for all features, with H(f) on the diagonal."""
        matrix = np.array([self.with_feature(f, targets=False).redundancy for f in range(self.width)])
        return (matrix + matrix.T) / 2

    def label_information(self) -> Floats:
        """I(l;l') for all labels, with H(l) on the diagonal."""
        upper = np.diag(self.target_entropy[:, 0] / 2)
        for label, pair in self.label_pairs():
            upper[label, label + 1 :] = pair.pivot_information[:, 0]
        return upper + upper.T


@dataclass
class Pair:
    """What every feature and one pivot say together. Arrays that involve l are targets × features."""

    tables: Tables
    skip: int
    with_features: Floats
    alone: Floats

    @property
    def pivot_entropy(self) -> float:
        """H(s)"""
        return self.alone[0]

    @property
    def pivot_information(self) -> Floats:
        """I(s;l), targets × 1"""
        return self.alone[0] + self.tables.target_entropy[self.skip :] - self.alone[1:, None]

    @property
    def redundancy(self) -> Floats:
        """I(f;s)"""
        return self.tables.entropy + self.alone[0] - self.with_features[0]

    @property
    def entropy(self) -> Floats:
        """H(f,s,l)"""
        return self.with_features[1:]

    @property
    def joint(self) -> Floats:
        """I(f,s;l)"""
        return self.with_features[0] - self.entropy + self.tables.target_entropy[self.skip :]

    @property
    def conditional(self) -> Floats:
        """I(f;l|s)"""
        return self.with_features[0] - self.entropy + (self.alone[1:, None] - self.alone[0])

    @property
    def interaction(self) -> Floats:
        """I(f;s;l) = I(f;l) - I(f;l|s), which is positive where f and s are redundant."""
        return self.tables.information[self.skip :] - self.conditional


@shared
def tables(train: Training, bins: int, binning: Binning) -> Tables:
    return Tables(train, bins, binning)
