"""The votes of the nearest training rows for each class or label."""

from typing import NamedTuple, Self

import numpy as np

from fsbench.arrays import Bools, Floats, Ints
from fsbench.data.training import Training, shared
from fsbench.kernels.tied_votes import Voters, no_voters, voters
from fsbench.kernels.votes import count_votes, look_up_votes, tally_votes


@shared
def voters_of(train: Training) -> Voters:
    """The targets as the searches need them to share out a vote among equally near rows."""
    if train.ties_by_position:
        return no_voters()
    if train.y.ndim == 1:
        return voters(np.arange(train.n_rows + 1), train.y, train.n_classes)
    rows, labels = np.nonzero(train.y)
    return voters(np.searchsorted(rows, np.arange(train.n_rows + 1)), labels, train.n_classes)


@shared
def _packed(train: Training, counter: type) -> Ints:
    """The labels as small counters side by side in 64-bit words, so that one addition serves several."""
    counters: Ints = np.zeros((train.n_rows, train.n_classes + -train.n_classes % 8), counter)
    counters[:, : train.n_classes] = train.Y
    return counters.view(np.int64)


class Ballots(NamedTuple):
    """Who votes for each query. The leading axes of the three arrays count the queries, in any shape."""

    rows: Ints
    """The k nearest training rows. Of equally near ones, these are the earliest."""
    tied: Bools
    """Whether more rows lie at the k-th distance than there are places, and they share those places."""
    shared: Floats
    """For a tied query, its votes for each class or label. For the others it is not set."""

    @classmethod
    def empty(cls, shape: tuple[int, ...], k: int, among: Voters, precision: type = np.float64) -> Self:
        """Room for a search to fill in."""
        return cls(
            np.empty((*shape, k), np.int32), np.zeros(shape, bool), np.empty((*shape, among.n_labels), precision)
        )

    @classmethod
    def untied(cls, rows: Ints) -> Self:
        return cls(rows, np.zeros(rows.shape[:-1], bool), np.empty((*rows.shape[:-1], 0)))

    def at(self, index: int | slice | tuple[int | slice, ...]) -> Self:
        """The ballots of some of the queries."""
        return type(self)(self.rows[index], self.tied[index], self.shared[index])

    def whole_votes(self, train: Training) -> Ints:
        """How many of `rows` have each label. There may be spare columns at the end."""
        lists = self.rows.reshape(self.tied.size, self.rows.shape[-1])
        counter = np.uint8 if lists.shape[1] < 256 else np.uint32
        votes = np.empty((len(lists), _packed(train, counter).shape[1]), np.int64)
        count_votes(lists, _packed(train, counter), votes)
        counters: Ints = votes.view(counter)
        return counters.reshape(*self.tied.shape, counters.shape[1])

    def votes(self, train: Training) -> Floats:
        """Each query's votes for each class or label."""
        votes = self.whole_votes(train)[..., : train.n_classes].astype(float)
        if self.tied.any():
            votes[self.tied] = self.shared[self.tied]
        return votes

    def tally(self, train: Training) -> Floats:
        """With the training rows as the queries: `[label, has, v]` counts those that have it, or not, and v votes."""
        tally = np.zeros((train.n_classes, 2, self.rows.shape[1] + 1))
        tally_votes(self.whole_votes(train), self.tied, self.shared, train.Y, tally)
        return tally

    def look_up(self, train: Training, table: Floats) -> Floats:
        """For each query and label, the entry of `table[label]` for its number of votes."""
        scores = np.empty((len(self.rows), train.n_classes))
        look_up_votes(self.whole_votes(train), self.tied, self.shared, table, scores)
        return scores
