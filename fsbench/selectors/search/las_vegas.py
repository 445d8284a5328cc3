"""Searches that draw subsets at random until they stop improving."""

from typing import ClassVar

import numpy as np

from fsbench.parameters import Count
from fsbench.selectors.base import Returns, selector
from fsbench.selectors.search.criterion import exceeds
from fsbench.selectors.search.engine import Search, SubsetSearch


@selector("las_vegas", cite="brassard1996", fidelity="published")
class LasVegas(SubsetSearch):
    """The best of random subsets of the size asked, drawn until `patience` in a row bring no gain.

    See `sfs` for the criteria and the budget. With kNN a draw costs O(n² |S|).
    """

    patience: Count = 100
    """The search stops after this many draws in a row that do not improve on the best subset."""

    def next_size(self, run: Search, generator: np.random.Generator) -> int:
        return run.size

    def search(self, run: Search) -> None:
        generator, failures = self.generator(), 0
        while failures < self.patience:
            subset = generator.permutation(run.pool)[: self.next_size(run, generator)]
            value, failures = run.J(subset), failures + 1
            if exceeds(value, run.value) or (len(subset) < len(run.chosen) and not exceeds(run.value, value)):
                run.keep(subset, value)
                failures = 0


@selector("lvw", cite="liu1996lvw", fidelity="adapted")
class LVW(LasVegas):
    """The Las Vegas wrapper: draw subsets of any size, and keep one that validates better, or as well and is smaller.

    It stops after `patience` failures in a row. We draw the size uniformly, and then a subset of that size.
    See `sfs` for the criteria and the budget. With kNN a draw costs O(n² d).
    """

    returns: ClassVar[Returns] = "own"

    patience: Count = 50

    def next_size(self, run: Search, generator: np.random.Generator) -> int:
        return int(generator.integers(len(run.pool))) + 1
