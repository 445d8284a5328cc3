"""Evolutionary searches for a Pareto front."""

from typing import Annotated, ClassVar

from pydantic import Field

from fsbench.data.tasks import Task
from fsbench.data.training import Training
from fsbench.selectors.base import selector
from fsbench.selectors.population.engine import Chance, MultiObjective
from fsbench.selectors.population.evolution import bit_operators, evolve
from fsbench.selectors.population.genetic import Breeding
from fsbench.selectors.population.search_state import SearchState


@selector("mmfs", cite="yin2015", fidelity="adapted")
class MMFS(Breeding, MultiObjective):
    """NSGA-II on two scores of ML-kNN in inner validation: average precision and Hamming loss.

    `metric` and `second_metric` replace them; for classes we take kNN's accuracy and macro-F1. The details hold the
    `front` of all subsets tried, each with its `features` and both scores. The subset returned is the front's best by
    `metric`; ties go to `second_metric`, and then to the fewest features. Operators, budget and cost are as for
    `genetic`. For a numeric target, the two scores are the R² and the mean absolute error of ridge regression.
    """

    sized: ClassVar[bool] = False

    second_metric: str | None = None
    """The metric that is the second objective.

    With None, it is macro-F1 for classes, Hamming loss for labels and the mean absolute error for a numeric target.
    """

    def metrics(self, task: Task) -> list[str | None]:
        second = {"single": "macro_f1", "multilabel": "hamming_loss", "regression": "mae"}.get(task)
        return [self.metric, self.second_metric or second]

    def search(self, state: SearchState, train: Training) -> None:
        from pymoo.algorithms.moo.nsga2 import NSGA2

        first = self.first_generation(state, train)
        evolve(state, NSGA2(**bit_operators(first, self.population, self.crossover, self.mutation)), 2)


@selector("mode", cite="zhang2015de", fidelity="adapted")
class MODE(MultiObjective):
    """Multi-objective differential evolution on the Hamming loss, accuracy or R², and the number of features.

    A vector in [0, 1] selects the features above 0.5. We take DE/rand/1/bin, where a + `weight` * (b - c) replaces
    each of a parent's values with chance `crossover`, and NSGA-II's survival. The details hold the `front` of all
    subsets tried, each with its `features` and its `metric`. The subset returned is the front's best by that metric.
    Fitness, budget and cost are as for `genetic`.
    """

    weight: Annotated[float, Field(gt=0, le=2)] = 0.5
    """The differential weight F, which scales the difference of two vectors in the mutant a + F (b - c)."""
    crossover: Chance = 0.9
    """The probability that each value of a parent is replaced by that of the mutant vector."""

    def search(self, state: SearchState, train: Training) -> None:
        from pymoo.algorithms.moo.nsde import NSDE

        first = state.rng.random((self.population, state.width))
        evolve(state, NSDE(self.population, first, CR=self.crossover, F=self.weight, gamma=None), 2)
