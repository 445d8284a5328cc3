"""Genetic algorithms with one objective."""

from typing import ClassVar

import numpy as np

from fsbench.arrays import Bools, Floats, Ints
from fsbench.data.tasks import Tasks
from fsbench.data.training import Training
from fsbench.parameters import Count
from fsbench.selectors.base import Returns, selector
from fsbench.selectors.hsic.dependence import Dependence
from fsbench.selectors.hsic.methods import OfSubsets
from fsbench.selectors.information.engine import Binned
from fsbench.selectors.population.engine import Chance, PopulationSearch, Validated
from fsbench.selectors.population.evolution import bit_operators, evolve
from fsbench.selectors.population.search_state import SearchState
from fsbench.selectors.search.criterion import Criterion


class Breeding(PopulationSearch):
    crossover: Chance = 0.9
    """The probability that a pair of parents is recombined by uniform crossover."""
    mutation: Chance | None = None
    """The probability that each bit of a child is flipped. With None, it is 1 / d for d features."""

    def first_generation(self, state: SearchState, train: Training) -> Bools:
        return state.random_masks(self.population)

    def breed(self, state: SearchState, first: Bools, until: float = np.inf) -> None:
        from pymoo.algorithms.soo.nonconvex.ga import GA

        evolve(state, GA(**bit_operators(first, self.population, self.crossover, self.mutation)), 1, until)

    def search(self, state: SearchState, train: Training) -> None:
        self.breed(state, self.first_generation(state, train))


@selector("genetic", cite="siedlecki1989", fidelity="published")
class Genetic(Breeding, Validated):
    """A genetic algorithm over subsets, whose fitness is a classifier's score in inner validation.

    Parents win binary tournaments and are crossed uniformly with chance `crossover`. Each bit flips with chance
    `mutation`, by default 1/d. The fittest of parents and children survive.

    What follows holds for the other population searches too. The fitness is the mean `metric` (by default accuracy,
    or average precision for labels) of `classifier` (kNN, or ML-kNN) over `folds` inner folds of a seeded sample of
    `max_rows` rows; set that to null for all of them. No subset is evaluated twice, and at most `budget` are: by
    default 15 for each feature, up to 800. If that pays for every subset, all are tried instead. A search also ends
    after proposing three times its budget. The result is the fittest subset, and a tie goes to the smallest. A
    requested size is an upper limit on the size of the subsets tried. A feature's score is how often it occurs in the
    best tenth of those subsets, as a share. The default classifiers cost O(budget n² d).

    For a numeric target, `classifier` names a regressor, and the default fitness is the R² of `ridge`. A search that is
    guided by mutual information cuts the target into bins only to compute that information.
    """


@selector("cmi_genetic", cite="lim2020", fidelity="adapted")
class CMIGenetic(Breeding, Validated, Binned):
    """`genetic` from a first population that favours features by the sum over labels l of the mean of I(f;l|g).

    The mean is over other features g; beyond `pivots` of them we take a seeded sample. Each first subset has the size
    of a random one, and its features are drawn in proportion to that score. This adds O(n d q pivots).
    """

    pivots: Count = 200
    """The most features g over which I(f;l|g) is averaged. If there are more, a seeded sample of them is used."""

    def importance(self, train: Training, columns: Ints) -> Floats:
        info, pivots = self.tables(train), self.generator("pivots").permutation(columns)[: self.pivots]
        total = np.sum([info.with_feature(g).conditional.sum(axis=0)[columns] for g in pivots], axis=0)
        return total / np.maximum(len(pivots) - np.isin(columns, pivots), 1)

    def first_generation(self, state: SearchState, train: Training) -> Bools:
        weights = np.maximum(self.importance(train, state.columns), 1e-12)
        masks = np.zeros((self.population, state.width), bool)
        for mask, size in zip(masks, state.random_masks(self.population).sum(axis=1), strict=True):
            mask[state.rng.choice(state.width, size, replace=False, p=weights / weights.sum())] = True
        return masks


def _flipped(state: SearchState, mask: Bools, bit: int) -> Bools:
    return state.repaired((mask ^ (np.arange(state.width) == bit))[None])[0]


def anneal(state: SearchState, until: float) -> None:
    loss = state.loss(mask := state.random_masks(1)[0])[0]
    while state.progress < until:
        temperature = 0.01 * 0.01 ** (state.progress / until)
        other = _flipped(state, mask, int(state.rng.integers(state.width)))
        if (new := state.loss(other)[0]) - loss <= temperature * state.rng.exponential():
            mask, loss = other, new


def climb(state: SearchState, mask: Bools) -> None:
    loss, improved = state.loss(mask)[0], True
    while improved:
        improved = False
        for bit in state.rng.permutation(state.width):
            if (new := state.loss(other := _flipped(state, mask, bit))[0]) < loss:
                mask, loss, improved = other, new, True


@selector("homl", cite="shao2013", fidelity="adapted")
class HOML(Breeding, Validated):
    """Simulated annealing, then a genetic algorithm from its best subsets, then hill climbing from the best of those.

    We give each stage a third of the budget. Annealing and climbing flip one bit at a time. A flip that loses x is
    accepted with chance exp(-x / T), and T falls geometrically from 0.01 to 0.0001. The climb takes any flip that
    gains, until none does. The rest, and the cost, are as for `genetic`.
    """

    def search(self, state: SearchState, train: Training) -> None:
        anneal(state, until=1 / 3)
        self.breed(state, state.standings()[0][: self.population], until=2 / 3)
        climb(state, state.standings()[0][0])


class _SubsetDependence(Criterion):
    def __init__(self, dependence: Dependence, weights: Floats) -> None:
        super().__init__()
        self.dependence, self.weights = dependence, weights

    def measure(self, columns: Ints) -> float:
        return self.dependence.of(columns, self.weights)


@selector("cgahsic", cite="liu2018cgahsic", fidelity="adapted")
class CGAHSIC(Breeding, OfSubsets):
    """A genetic search for the subset of the size asked whose unbiased HSIC with the targets is highest.

    Only the paper's abstract was available: we control the size by adding or dropping a child's features at random.
    Operators, budget and scores are as for `genetic`, kernels and estimators as for `hsic`. For k features it costs
    O(budget n² k) on a seeded sample of `max_rows` rows.
    """

    tasks: ClassVar[Tasks] = OfSubsets.tasks
    returns: ClassVar[Returns] = "subset"

    def fitness(self, sample: Training) -> Criterion:
        dependence = Dependence(sample, self.kernel)
        return _SubsetDependence(dependence, self.weights(dependence))
