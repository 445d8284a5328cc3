"""Searches that find the best subset of the size asked, if the budget lasts."""

import math
from collections.abc import Iterator
from itertools import combinations, islice
from typing import ClassVar

import numpy as np

from fsbench.arrays import Ints
from fsbench.selectors.base import selector
from fsbench.selectors.search.criterion import exceeds
from fsbench.selectors.search.engine import CriterionName, Search, SubsetSearch, descending
from fsbench.selectors.search.sequential import float_to_size, grow


def best_completions(run: Search, size: int, floor: float = -np.inf) -> Iterator[tuple[Ints, float]]:
    """Go through every subset of a size, starting with those of the most relevant features.

    Of the subsets that differ only in their last feature, only the best is yielded, with its value. Subsets that the
    criterion's `ceilings` show to be below `floor` are skipped, but are still charged to the budget.
    """
    J, columns = run.J, run.by_relevance
    starts = combinations(range(len(columns) - 1), size - 1)
    count = 1  # batches grow, so that a search that soon ends wastes little
    while len(batch := np.array(list(islice(starts, count)), np.int64)):
        ceilings = J.ceilings(columns, batch) if count > 1 and floor > -np.inf else np.full(len(batch), np.inf)
        firsts = batch.max(axis=1, initial=-1) + 1
        for base, first, ceiling in zip(columns[batch], firsts.tolist(), ceilings.tolist(), strict=True):
            rest = columns[first:]
            if exceeds(floor, ceiling):
                J.spend(len(rest), J.cost_of_steps(base, rest, True))
                continue
            values = J.added(base, rest)
            yield np.append(base, rest[best := J.best(values)]), values[best]
        count = min(2 * count, 1 + 2**22 // (run.train.n_rows * len(columns)))


def depth_first(root: Iterator[Iterator]) -> None:
    """Walk a tree of generators, each of which yields its children. It may be too deep for Python's recursion."""
    path = [root]
    while path:
        if (child := next(path[-1], None)) is None:
            path.pop()
        else:
            path.append(child)


@selector("exhaustive", cite="devijver1982", fidelity="published")
class Exhaustive(SubsetSearch):
    """Evaluate every subset of the size asked, which takes d choose size evaluations. See `sfs` for the criteria.

    Subsets of the most relevant features come first, so that a search ended by its budget has seen likely ones. With
    kNN an evaluation costs at most O(n² |S|), and all but the smallest searches run to their budget.
    """

    def search(self, run: Search) -> None:
        for subset, value in best_completions(run, run.size):
            run.offer(subset, value)


@selector("branch_and_bound", cite="narendra1977", fidelity="published")
class BranchAndBound(SubsetSearch):
    """The best subset of the size asked for a monotone `criterion`, by default the Mahalanobis distance. See `sfs`.

    From all features, remove one at a time, and leave a branch once it is no better than the best subset so far.
    The features most missed head the largest branches. The first bound comes from forward selection, so a search
    ended by its budget does no worse than that. At worst the cost is exponential in d.
    """

    needs_monotone: ClassVar[bool] = True

    criterion: CriterionName = "mahalanobis"

    def search(self, run: Search) -> None:
        grow(run, run.size)
        if run.size < len(run.pool):
            depth_first(self._branch(run, run.pool, run.pool))

    def _branch(self, run: Search, subset: Ints, removable: Ints) -> Iterator[Iterator]:
        surplus = len(subset) - run.size
        if surplus == len(removable):
            run.offer(leaf := run.among(subset, removable, False), run.J(leaf))
            return
        values = run.J.removed(subset, removable)
        order = np.argsort(values, kind="stable")
        for i in range(len(removable) - surplus, -1, -1):
            if not exceeds(values[order[i]], run.value):
                return
            child = subset[subset != removable[order[i]]]
            if surplus == 1:
                run.keep(child, values[order[i]])
            else:
                yield self._branch(run, child, removable[order[i + 1 :]])


@selector("adaptive_branch_and_bound", cite="nakariyakul2007", fidelity="adapted")
class AdaptiveBranchAndBound(BranchAndBound):
    """Branch and bound that jumps over the levels at which it does not expect to prune. The result is the same.

    Level k has k features removed. Features are ordered once; we use the loss when each leaves the full set.
    Floating search gives the first bound B. The search starts at the first level where removing the most
    significant features falls to B. From a node with J_k > B it fits J_k = J_0 (1 - (k/d)^beta) and jumps to level
    d (1 - B/J_0)^(1/beta), rounded up. At worst the cost is exponential in d.
    """

    def search(self, run: Search) -> None:
        float_to_size(run, forward=True)
        depth = len(run.pool) - run.size
        if depth and exceeds(run.J(run.pool), run.value):
            order = descending(run.pool, -run.J.removed(run.pool, run.pool))
            start = next((k for k in range(1, depth) if not exceeds(run.J(order[k:]), run.value)), depth)
            depth_first(self._jump(run, order, (), start))

    def _jump(self, run: Search, order: Ints, gone: tuple[int, ...], level: int) -> Iterator[Iterator]:
        """Visit the descendants at `level` of the node that lacks the positions `gone`, the most promising first."""
        d, last = len(order), run.size + level - 1
        for more in combinations(range(last, gone[-1] if gone else -1, -1), level - len(gone)):
            node = (*gone, *reversed(more))
            if node[-1] == last:  # a single branch is left, so only its leaf matters
                node = (*node, *range(last + 1, d))
            kept = np.ones(d, bool)
            kept.put(node, False)
            value = run.J(subset := order[kept])
            if len(subset) == run.size:
                run.offer(subset, value)
            elif exceeds(value, run.value):
                target = _level_of(run.value, value, run.J(order), level, d)
                yield self._jump(run, order, node, min(max(target, level + 1), d - run.size))


def _level_of(bound: float, value: float, whole: float, level: int, d: int) -> int:
    """Predict the level at which J falls to `bound`.

    The prediction follows the power curve through `whole` at level 0 and `value` at `level`.
    """
    if not 0 < bound < value < whole:
        return 0
    beta = math.log1p(-value / whole) / math.log(level / d)
    return math.ceil(d * (1 - bound / whole) ** (1 / beta))
