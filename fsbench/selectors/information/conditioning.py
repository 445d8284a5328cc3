"""Methods that condition on a whole set of features at once."""

from collections.abc import Iterator
from typing import Annotated, ClassVar

import numpy as np
from pydantic import Field
from scipy.special import xlogy

from fsbench.arrays import Floats, Ints
from fsbench.data.tasks import ONE_TARGET, Tasks
from fsbench.data.training import Training
from fsbench.kernels.contingency import conditional_information
from fsbench.selectors.base import Returns, Selection, selector
from fsbench.selectors.information.codes import compact_codes
from fsbench.selectors.information.engine import Binned
from fsbench.selectors.information.forward import TIE, Forward, Progress

SHORTLIST = 64
"""How many spare members of its blanket a feature remembers. It decides only the speed."""


class Conditional:
    """Computes I(f;y|M) in nats: the information that a feature has on the class, given a set of features M."""

    def __init__(self, train: Training, method: Binned) -> None:
        train = method.with_counted_target(train)
        self.codes, self.y = compact_codes(train, method.bins, method.binning), train.y.astype(np.int32)
        self.bins, counts = max(int(self.codes.highest.max()) + 1, train.n_classes), np.arange(train.n_rows + 1.0)
        self.xlogx, self.slots = xlogy(counts, counts), np.zeros(train.n_rows * self.bins, np.int32)

    def __call__(self, features: Ints, given: Ints) -> Floats:
        """`given` has one row for all the features, or one for each."""
        found = np.empty(len(features))
        for part, at in self.codes.batches(features):
            own = given[at] if len(given) > 1 else given
            codes, lines = self.codes.take(np.append(part, own))
            which = lines[: len(part)], lines[len(part) :].reshape(own.shape)
            conditional_information(codes, self.y, self.bins, *which, self.xlogx, self.slots, found[at])
        return np.maximum(found / len(self.y), 0)


@selector("mifs_fs", cite="hu2008", fidelity="adapted")
class MIFSFS(Binned, Forward):
    """Adds the feature that raises the joint information I(S,f;y) most, until none raises it.

    S is the set of selected features. The survey says only that the information is that of the whole subset, so the
    stopping rule is ours. A feature's score is its gain I(f;y|S), so a `threshold` stops the search sooner.

    Each combination of the values of S soon holds only one row, so the subsets are small. On exactly balanced XOR data
    it stops after one feature. Each pick costs O(n d).
    """

    tasks: ClassVar[Tasks] = ONE_TARGET
    returns: ClassVar[Returns] = "own"

    def criteria(self, train: Training, progress: Progress) -> Iterator[Floats]:
        information = Conditional(train, self)
        while True:
            gains = information(progress.candidates, np.array([progress.picked], np.int64))
            if progress.picked and gains.max() <= TIE:
                return
            yield gains


@selector("markov_blanket", cite="koller1996", fidelity="published", aliases=("koller_sahami",))
class MarkovBlanket(Binned):
    """Koller and Sahami's filter: repeatedly removes the feature with the least I(f;y|M), M being its blanket.

    The blanket of f is the `k` remaining features g with the least I(f;y|g). With k = 0 this is ranking by I(f;y).
    The ranking is the reverse order of removal, and a score is I(f;y|M) at removal. Each further member of a
    blanket needs `bins` times the rows, hence the default of 1. It costs O(n d²) and keeps no d × d matrix.
    """

    tasks: ClassVar[Tasks] = ONE_TARGET

    k: Annotated[int, Field(ge=0)] = 1
    """The number of features in each feature's blanket. With 0, features are ranked by I(f;y) alone."""

    def _shortlist(self, train: Training, feature: int, others: Ints) -> Ints:
        info = self.tables(train)
        # I(f;y|g) = I(f,g;y) - I(g;y), which gives every g from one pivot.
        left = (info.with_feature(feature).joint[0] - info.relevance)[others].round(11)
        count = min(self.k + SHORTLIST, len(others))
        near = np.flatnonzero(left <= np.partition(left, count - 1)[count - 1])
        return others[near[np.argsort(left[near], kind="stable")[:count]]]

    def pick(self, train: Training, size: int) -> Selection:
        information, (varying, constant) = Conditional(train, self), self.varying_and_constant(train)
        alive, scores, removed = ~train.constant, np.zeros(train.width), list[int]()
        shortlists, blankets = [np.empty(0, np.int64)] * train.width, np.zeros((train.width, 0), np.int64)
        stale = left = varying
        while len(left):
            if (k := min(self.k, len(left) - 1)) != blankets.shape[1]:
                stale, blankets = left, np.empty((train.width, k), np.int64)
            for f in stale.tolist():
                shortlists[f] = shortlists[f][alive[shortlists[f]]]
                if len(shortlists[f]) < k:
                    shortlists[f] = self._shortlist(train, f, left[left != f])
                blankets[f] = shortlists[f][:k]
            scores[stale] = information(stale, blankets[stale]).round(11)
            worst = left[::-1][scores[left[::-1]].argmin()]
            removed.append(worst)
            alive[worst], left = False, left[left != worst]
            stale = left[(blankets[left] == worst).any(axis=1)]
        return Selection(np.array([*removed[::-1], *constant], np.int64), scores)
