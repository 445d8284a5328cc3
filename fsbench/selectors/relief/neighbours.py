"""Each row's nearest rows of each class, with ties as Weka breaks them, or of each label."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy import sparse

from fsbench.arrays import Floats, Ints
from fsbench.data.training import Training, shared
from fsbench.kernels import relief_neighbours
from fsbench.kernels.simd import WIDTH
from fsbench.selectors.relief.space import blocks_of, relief_space

MOST_SLOTS = 1 << 24
"""With more neighbours than this in all, as with very many classes, they are found for one block at a time."""
_BATCH = 1 << 16


class _Lists(NamedTuple):
    """What `offer_block` keeps: `length` lists of neighbours for each class."""

    length: int
    gaps: Floats
    slots: Ints
    worst: Floats
    worst_slot: Ints

    @classmethod
    def empty(cls, classes: int, length: int, k: int) -> _Lists:
        count = classes * length
        gaps, slots = np.full((count, k), np.inf), np.zeros((count, k), np.int32)
        # The kernel reads a whole vector from the last list on.
        return cls(length, gaps, slots, np.full(count + WIDTH, np.inf), np.zeros(count, np.uint32))

    def at(self, places: Ints) -> tuple[Floats, Ints]:
        lists = places[:, None] + np.arange(0, len(self.gaps), self.length)
        return self.gaps.take(lists, axis=0), self.slots.take(lists, axis=0).astype(np.int64)


def class_neighbours(train: Training, k: int, squared: bool = False) -> Iterator[tuple[Ints, Floats, Ints]]:
    """Batches of rows in file order, each with the distances and the numbers of rows × classes × k neighbours.

    The slots that a small class leaves empty come last, and are infinitely far. Adjacent copies of a row are
    searched once.
    """
    space, everyone = relief_space(train), np.arange(train.n_rows)
    is_new = np.append(True, (train.rows[1:] != train.rows[:-1]) | (train.y[1:] != train.y[:-1]))
    distinct, original = np.flatnonzero(is_new), is_new.cumsum() - 1
    order = np.argsort(train.y[distinct], kind="stable")
    rows, n = distinct[order], len(distinct)
    candidates = rows, np.diff(distinct, append=train.n_rows)[order], train.y[rows]

    def offer(block: Ints, start: int, both_ways: bool, lists: _Lists) -> None:
        distances = space.distances(block, rows[start:], squared=squared)
        relief_neighbours.offer_block(distances, block, *candidates, start, both_ways, *lists)

    if n * train.n_classes * k > MOST_SLOTS:
        for batch in blocks_of(everyone):
            offer(distinct[original[batch]], 0, False, lists := _Lists.empty(train.n_classes, len(batch), k))
            yield batch, *lists.at(np.arange(len(batch)))
        return
    lists, place = _Lists.empty(train.n_classes, n, k), np.argsort(order)[original]
    for start in range(0, n, WIDTH):
        offer(rows[start : start + WIDTH], start, True, lists)
    for batch in blocks_of(everyone, max(1, _BATCH // (train.n_classes * k))):
        yield batch, *lists.at(place[batch])


@shared
def nearest_rows(train: Training, k: int) -> Ints:
    """Rows × k: each row's nearest others, whatever their targets."""
    one_class = train.with_classes(np.zeros(train.n_rows, np.int64), 1)
    return np.concatenate([slots[:, 0] for _, _, slots in class_neighbours(one_class, k)])


@shared
def _label_lists(train: Training) -> tuple[Ints, Ints, Ints, Ints]:
    listed = sparse.csr_array(train.Y)
    starts, labels = listed.indptr.astype(np.int64), listed.indices.astype(np.int64)
    return np.ascontiguousarray(train.Y), starts, labels, train.class_sizes.cumsum()


def label_neighbours(train: Training, distances: Floats, k: int, lanes: Ints, has: Ints, lacks: Ints) -> Ints:
    """For each search, the k rows nearest to its lane's that carry the label `has` and not `lacks` (-1: any).

    `distances` is from `Space.sweep`, and `lanes` is sorted. Ties go to the lower row, and -1 fills a short list.
    """
    # Distances sort as their bits do. With the row in the last bits, a quick sort breaks ties as a stable one would.
    last_bits = (1 << train.n_rows.bit_length()) - 1
    keys = np.ascontiguousarray(distances.T).view(np.int64) & ~last_bits | np.arange(train.n_rows)
    keys.sort()
    found = np.full((len(lanes), k), -1)
    searches = map(np.ascontiguousarray, (lanes, has, lacks))
    relief_neighbours.nearest_with_label(keys[:, :-1] & last_bits, *_label_lists(train), *searches, found)
    return found
