"""The state of a population search: which subsets it may try, the losses of those it has tried, and when to stop."""

from itertools import accumulate, combinations
from math import comb
from typing import Any

import numpy as np

from fsbench.arrays import Bools, Floats, Ints
from fsbench.selectors.pareto import front_numbers
from fsbench.selectors.search.criterion import Criterion

PATIENCE = 3
"""A search has converged once it has proposed this many times its budget of subsets, most of them repeats."""


class Converged(Exception):
    """The search has nothing new to try."""


def cut(positions: Floats, fewest: int, most: int, above: float = 0.5) -> Bools:
    """Turn each row of positions into a mask of the values greater than `above`.

    If that selects too few or too many, the mask takes the `fewest` or the `most` highest values instead.
    """
    masks = positions > above
    counts = masks.sum(axis=1)
    for row in np.flatnonzero((counts < fewest) | (counts > most)):
        masks[row] = False
        masks[row, np.argsort(-positions[row], kind="stable")[: min(max(counts[row], fewest), most)]] = True
    return masks


class SearchState:
    """Scores the subsets that a population search proposes, remembers them, and ends the search.

    A subset is a boolean mask over `columns`, with between `fewest` and `most` bits set. Its losses are the criterion's
    figures negated, followed by its number of features if `sized` is true.
    """

    def __init__(
        self, criterion: Criterion, columns: Ints, fewest: int, most: int, sized: bool, rng: np.random.Generator
    ) -> None:
        self.criterion, self.columns, self.sized, self.rng = criterion, columns, sized, rng
        self.width, self.budget = len(columns), int(criterion.remaining)
        self.fewest, self.most = min(fewest, self.width), min(most, self.width)
        self._proposed = 0
        self._tried: dict[bytes, tuple[Bools, Floats]] = {}

    @property
    def progress(self) -> float:
        """How far the search has gone, from 0 at the start to 1 at the end."""
        return max(self.criterion.evaluations, self._proposed / PATIENCE) / self.budget

    def try_all(self) -> bool:
        """Try every subset and end the search, if the budget pays for that."""
        sizes = range(self.fewest, self.most + 1)
        if any(total > self.budget for total in accumulate(comb(self.width, size) for size in sizes)):
            return False
        for size in sizes:
            for members in combinations(range(self.width), size):
                self.loss(np.bincount(members, minlength=self.width) > 0)
        self._proposed = PATIENCE * self.budget
        return True

    def cut(self, positions: Floats) -> Bools:
        return cut(positions, self.fewest, self.most)

    def repaired(self, masks: Bools) -> Bools:
        """Return the masks, with features added or dropped at random in those whose size is not allowed."""
        return self.cut((masks + self.rng.random(masks.shape)) / 2)

    def random_masks(self, count: int) -> Bools:
        return self.cut(self.rng.random((count, self.width)))

    def loss(self, mask: Bools) -> Floats:
        """Return a mask's losses, or raise `BudgetSpent` or `Converged` when the search must end."""
        if self._proposed >= PATIENCE * self.budget:
            raise Converged
        self._proposed += 1
        if (key := mask.tobytes()) not in self._tried:
            losses = -self.criterion.merits(self.columns[mask])
            self._tried[key] = mask.copy(), np.append(losses, mask.sum()) if self.sized else losses
        return self._tried[key][1]

    def losses(self, masks: Bools) -> Floats:
        return np.array([self.loss(mask) for mask in masks])

    def standings(self) -> tuple[Bools, Floats]:
        """Return every mask tried and its losses, best first.

        They are sorted by the first loss. Ties go by the later losses, then by size, and then by which was tried first.
        """
        masks, losses = (np.array(part) for part in zip(*self._tried.values(), strict=True))
        losses = losses.round(12)
        order = np.lexsort((masks.sum(axis=1), *losses.T[::-1]))
        return masks[order], losses[order]

    def front(self) -> list[dict[str, Any]]:
        """Return the Pareto front of the subsets tried, in the order of `standings`, with one subset for each point."""
        masks, losses = self.standings()
        distinct = np.append(True, (losses[1:] != losses[:-1]).any(axis=1))
        subsets = (np.sort(self.columns[mask]) for mask in masks[distinct & (front_numbers(losses) == 0)])
        return [{"features": subset.tolist(), "merits": self.criterion.merits(subset).tolist()} for subset in subsets]
