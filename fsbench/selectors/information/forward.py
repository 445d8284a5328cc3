"""Forward search on any criterion, and the mRMR criterion on any measures."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from fsbench.arrays import Bools, Floats, Ints
from fsbench.data.tasks import CLASSIFICATION, Tasks
from fsbench.data.training import Training
from fsbench.kernels.information import best_candidate
from fsbench.selectors.base import Selection, Selector

TIE = 1e-11
"""Criteria this close are equal but for rounding."""

type Redundancies = Callable[[int, Ints], Floats]
"""How much one feature overlaps with each of some others."""


@dataclass
class Progress:
    picked: list[int]
    waiting: Bools

    @property
    def candidates(self) -> Ints:
        return np.flatnonzero(self.waiting)


class Forward(Selector):
    """Adds one feature at a time. A subclass implements `criteria`. Constant features come last, with no score."""

    tasks: ClassVar[Tasks] = CLASSIFICATION

    def criteria(self, train: Training, progress: Progress) -> Iterator[Floats]:
        """Before each pick, yield the criterion of `progress.candidates`. Stop when the method wants no more."""
        raise NotImplementedError

    def held_back(self, train: Training) -> Bools:
        return train.constant

    def pick(self, train: Training, size: int) -> Selection:
        ties, scores = self.tie_order(train.width), np.full(train.width, np.nan)
        progress, current = Progress([], ~self.held_back(train)), np.zeros(train.width)
        steps = range(min(size, len(progress.candidates)))
        for _, criterion in zip(steps, self.criteria(train, progress), strict=False):
            current[progress.waiting] = criterion
            best = best_candidate(current, ties, progress.waiting, TIE)
            scores[best], progress.waiting[best] = current[best], False
            progress.picked.append(best)
            if self.threshold is not None and scores[best] < self.threshold:
                break
        rest = [] if self.sets_own_size else ties[self.held_back(train)[ties]].tolist()
        return Selection(np.array(progress.picked + rest, np.int64), scores)


class MeanRedundancy(Forward):
    """Relevance less the mean redundancy with the selected features. A subclass implements `measures`."""

    def measures(self, train: Training) -> tuple[Floats, Redundancies]:
        raise NotImplementedError

    def weigh(self, relevance: Floats, redundancy: Floats) -> Floats:
        return relevance - redundancy

    def criteria(self, train: Training, progress: Progress) -> Iterator[Floats]:
        (relevance, redundancy), total = self.measures(train), np.zeros(train.width)
        yield relevance[progress.waiting]
        while True:
            left = progress.candidates
            total[left] += redundancy(progress.picked[-1], left)
            yield self.weigh(relevance[left], total[left] / len(progress.picked))
