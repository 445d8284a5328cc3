"""Searches for the smallest subset that does as well as all the features, by default in consistency."""

from dataclasses import replace
from typing import ClassVar

import numpy as np

from fsbench.arrays import Ints
from fsbench.parameters import Count, Weight
from fsbench.selectors.base import Returns, selector
from fsbench.selectors.information.binning import Binning
from fsbench.selectors.search.criterion import ascending, exceeds
from fsbench.selectors.search.discrete import Consistency, SeparatedPairs
from fsbench.selectors.search.engine import GREEDY, CriterionName, Search, SubsetSearch
from fsbench.selectors.search.optimal import best_completions
from fsbench.selectors.search.sequential import grow


class Minimal(SubsetSearch):
    """A subset is good enough if its criterion is within `tolerance` of that of all the features."""

    returns: ClassVar[Returns] = "own"

    criterion: CriterionName = "consistency"
    tolerance: Weight = 0.0
    """How far a subset's criterion may fall below that of all the features and still be accepted."""
    # With fixed bins, any few noise features give every row a group of its own, and so look consistent.
    binning: Binning = "mdl"

    def shrink(self, run: Search, bound: float) -> None:
        raise NotImplementedError

    def search(self, run: Search) -> None:
        run.keep(run.pool, run.J(run.pool))
        self.shrink(run, run.value - self.tolerance)


def cover(run: Search, bound: float) -> None:
    """Add features by forward selection until the criterion reaches the bound."""
    run.keep([], -np.inf)
    while exceeds(bound, run.value) and len(run.chosen) < len(run.pool):
        grow(run, len(run.chosen) + 1)


def _cover_pairs(run: Search, J: Consistency) -> None:
    """Run `cover` on the share of separated pairs of rows, in place of consistency.

    Consistency can stay level for hundreds of steps, whereas the number of pairs left to separate falls at every step.
    Once no more pairs can be separated, the subset is as consistent as all the features.
    """
    pairs = replace(run, J=SeparatedPairs(J.train, J.codes), scores={})
    pairs.J.budget, pairs.J.allowance = None if J.budget is None else int(J.remaining), J.allowance
    try:
        cover(pairs, pairs.J(run.pool))
    finally:
        J.spend(pairs.J.evaluations)
        J.exhausted = pairs.J.exhausted
    run.keep(pairs.chosen, run.value)


def irredundant_cover(run: Search, bound: float) -> None:
    """Run `cover`, and then drop the features that later ones made unnecessary.

    This gives a complete search a quick first answer to beat.
    """
    if isinstance(run.J, Consistency):
        _cover_pairs(run, run.J)
    else:
        cover(run, bound)
    for column in run.chosen[::-1]:
        if len(rest := run.chosen[run.chosen != column]) and not exceeds(bound, value := run.J(rest)):
            run.keep(rest, value)


def descend(run: Search, bound: float, starts: list[Ints]) -> None:
    """Search breadth first from some subsets of one size, removing one feature at a time while within the bound.

    A level may hold very many subsets, so each is stored as an integer with a bit for each column.
    """
    bits = {column: 1 << column for column in run.by_relevance[::-1].tolist()}
    level, pruned = [sum(bits[column] for column in start.tolist()) for start in starts], set[int]()
    while level and level[0].bit_count() > 1:
        seen, survivors = set[int](), []
        for subset in level:
            columns, absent, hopeful = [], [], []
            for column, bit in bits.items():
                if subset & bit:
                    columns.append(column)
                else:
                    absent.append(bit)
            for column in columns:
                if (child := subset ^ bits[column]) not in seen:
                    seen.add(child)
                    if pruned.isdisjoint(map(child.__or__, absent if pruned else ())):
                        hopeful.append(column)
            for column, value in zip(hopeful, run.J.removed(columns, hopeful), strict=True):
                if not exceeds(bound, value):
                    survivors.append(subset ^ bits[column])
                    if len(columns) <= len(run.chosen):
                        run.keep([other for other in columns if other != column], value)
        level, pruned = survivors, seen.difference(survivors)


@selector("set_cover", cite="dash1997", fidelity="published")
class SetCover(Minimal):
    """Add the feature that separates the most pairs of rows of different classes that are still together.

    It stops when all pairs that the features can separate are separated, or all but a share `tolerance` of the pairs.
    Pairs are counted, never listed, so a step costs O(n d). See `focus` for the binning, `sfs` for other criteria.
    """

    effort: ClassVar[float] = GREEDY
    ordered: ClassVar[bool] = True

    criterion: CriterionName = "separated_pairs"

    def shrink(self, run: Search, bound: float) -> None:
        cover(run, bound)


@selector("focus", cite="almuallim1994", fidelity="published")
class FOCUS(Minimal):
    """The smallest subset that is as consistent as all the features, to within `tolerance`: try every size in turn.

    The cost is exponential in the size of the answer. Subsets of the most relevant features come first. If the
    budget runs out, the answer is a greedy one. See `sfs` for the other criteria.

    Nominal features and whole-number codes are used as they are. Other features are cut by MDL, with labels at the
    cuts of every label. MDL looks at one feature at a time, so for numeric features that matter only together, set
    `binning: equal_frequency`. A numeric target is cut into classes as `sfs` describes.
    """

    def shrink(self, run: Search, bound: float) -> None:
        irredundant_cover(run, bound)
        for size in range(1, len(run.chosen)):
            for subset, value in best_completions(run, size, bound):
                if not exceeds(bound, value):
                    return run.keep(subset, value)


@selector("abb", cite="liu1998abb", fidelity="published")
class ABB(Minimal):
    """Automatic branch and bound: the smallest subset as consistent as all the features, found by removing them.

    Breadth first, it prunes each subset that is more than `tolerance` worse than the full set, and all subsets of it.
    The cost is exponential in the number of features that can go. If the budget runs out, the answer is the smaller
    of its best and a greedy one. See `focus` for the binning, and `sfs` for the other monotone criteria.
    """

    needs_monotone: ClassVar[bool] = True

    def shrink(self, run: Search, bound: float) -> None:
        irredundant_cover(run, bound)
        descend(run, bound, [run.pool])


@selector("lvf", cite="liu1996lvf", fidelity="adapted")
class LVF(Minimal):
    """The Las Vegas filter: the smallest of `draws` random subsets that is as consistent as all the features.

    `draws` is 77 d by default, and `tolerance` loosens the bound. We draw a size uniformly up to that of the best so
    far, since a larger subset cannot win, and then a subset of that size. See `focus` for the binning. A draw costs at
    most O(n d), so the default number of draws costs O(n d²).
    """

    draws: Count | None = None
    """How many random subsets to draw. With None, it draws 77 for each feature that varies."""

    def draw(self, run: Search, bound: float, share: float = np.inf) -> list[Ints]:
        """Return the smallest random subsets that reach the bound, using at most the given share of the budget."""
        generator, found = self.generator(), {run.chosen.tobytes(): run.chosen}
        for _ in range(self.draws or 77 * len(run.pool)):
            if run.J.share_spent >= share:
                run.J.exhausted = True
                break
            subset = ascending(generator.permutation(run.pool)[: generator.integers(len(run.chosen)) + 1])
            if not exceeds(bound, value := run.J(subset)):
                if len(subset) < len(run.chosen):
                    found.clear()
                    run.keep(subset, value)
                found[subset.tobytes()] = subset
        return list(found.values())

    def shrink(self, run: Search, bound: float) -> None:
        self.draw(run, bound)


@selector("qbb", cite="dash1998", fidelity="adapted")
class QBB(LVF):
    """Quick branch and bound: `lvf` for at most half the budget, then `abb` from the smallest subsets that it found.

    It costs what those two do, and often runs to its budget.
    """

    needs_monotone: ClassVar[bool] = True

    def shrink(self, run: Search, bound: float) -> None:
        descend(run, bound, self.draw(run, bound, share=0.5))
