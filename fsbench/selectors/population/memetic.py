"""Lee and Kim's genetic search with a local step guided by mutual information."""

from collections.abc import Callable
from functools import lru_cache
from operator import itemgetter

import numpy as np

from fsbench.arrays import Bools, Floats
from fsbench.data.training import Training
from fsbench.selectors.base import selector
from fsbench.selectors.information.engine import Binned
from fsbench.selectors.population.engine import Validated
from fsbench.selectors.population.search_state import SearchState

type Redundancy = Callable[[int], Floats]
"""A function that takes a feature s and returns I(f;s) for every feature f, with 0 for s itself."""


def refined(mask: Bools, add: int, drop: int, relevance: Floats, redundancy: Redundancy) -> Bools:
    """Add the `add` best features to a mask and drop the `drop` worst, judged by Rel(f) - Σ I(f;s).

    Features are chosen one at a time. The additions and the deletions both start from the original `mask`.
    """
    merit = relevance - sum(map(redundancy, np.flatnonzero(mask).tolist()))
    result, outside, inside = mask.copy(), np.where(mask, -np.inf, merit), np.where(mask, merit, np.inf)
    for _ in range(add):
        best = int(outside.argmax())
        result[best], outside[best] = True, -np.inf
        outside -= redundancy(best)
    for _ in range(drop):
        worst = int(inside.argmin())
        result[worst], inside[worst] = False, np.inf
        inside += redundancy(worst)
    return result


def _refinement(state: SearchState, mask: Bools, relevance: Floats, redundancy: Redundancy) -> Bools:
    size = int(mask.sum())
    add, drop = np.rint(state.rng.random(2) * size * (1 - state.progress)).astype(int).tolist()
    add = min(add, state.most - size + drop, state.width - size)
    return refined(mask, add, min(drop, size + add - 1), relevance, redundancy)


def _children(state: SearchState, parents: Bools) -> Bools:
    from pymoo.util.misc import crossover_mask

    tail = np.arange(state.width) > state.rng.integers(state.width)
    return state.repaired(crossover_mask(parents[:, None], tail[None])[:, 0])


def _mutant(state: SearchState, parent: Bools) -> Bools:
    mask, rng = parent.copy(), state.rng
    inside, outside = np.flatnonzero(mask), np.flatnonzero(~mask)
    for k, other in enumerate(rng.integers(len(outside), size=len(inside)) if len(outside) else ()):
        inside[k], outside[other] = outside[other], inside[k]
    mask[outside], mask[inside] = False, True
    mask[rng.choice(outside, rng.binomial(state.most - len(inside), 0.1), replace=False)] = True
    return mask


def _scored(state: SearchState, masks: list[Bools]) -> list[tuple[float, Bools]]:
    return [(state.loss(mask)[0], mask) for mask in masks]


@selector("memetic", cite="lee2015memetic", fidelity="published")
class Memetic(Validated, Binned):
    """A genetic search that also refines its best subset by mutual information. Subsets hold at most 50 features.

    A size replaces that limit. Each generation tries three refinements of the best subset S, which add the features of
    highest and delete those of lowest Rel(f) - the sum over s of I(f;s), in random numbers up to |S| times the share
    of the budget left. Two random parents give two children by single-point crossover. A third gives a mutant, whose
    features are swapped for others and whose free places are each filled with chance 0.1. The fittest survive.

    The steps follow the authors' code. Their fitness is naive Bayes on a new 20% hold-out each time; ours is that of
    `genetic`, as are the budget and the cost.
    """

    def size_limit(self, width: int) -> int:
        return min(width, 50) if self.n_features is None else super().size_limit(width)

    def search(self, state: SearchState, train: Training) -> None:
        info, rng, bits = self.tables(train), state.rng, np.arange(state.width)
        relevance = info.relevance[state.columns]

        @lru_cache(maxsize=2**24 // state.width)
        def redundancy(s: int) -> Floats:
            return info.with_feature(state.columns[s], targets=False).redundancy[state.columns] * (bits != s)

        sizes = rng.integers(1, state.most + 1, size=self.population)
        pool = _scored(state, [rng.permutation(state.width) < size for size in sizes])
        while True:
            distinct = {mask.tobytes(): (loss, mask) for loss, mask in pool}
            pool = sorted(distinct.values(), key=itemgetter(0))[: self.population]
            tried = _scored(state, [_refinement(state, pool[0][1], relevance, redundancy) for _ in range(3)])
            pool[0] = min(pool[0], *tried, key=itemgetter(0))
            parents = np.array([pool[k][1] for k in rng.choice(len(pool), 2, replace=len(pool) < 2)])
            pool += _scored(state, [*_children(state, parents), _mutant(state, pool[rng.integers(len(pool))][1])])
