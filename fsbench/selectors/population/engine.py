"""The base classes of the population methods. A method implements `search`, which proposes subsets as boolean masks."""

from contextlib import suppress
from typing import Annotated, Any, ClassVar

import numpy as np
from pydantic import Field

from fsbench.arrays import Ints
from fsbench.data.tasks import SUPERVISED, Task, Tasks
from fsbench.data.training import Training
from fsbench.estimator.validating import Folds, Judged
from fsbench.parameters import Count
from fsbench.selectors.base import Returns, Selection, Selector, cut_short
from fsbench.selectors.pareto import import_pymoo
from fsbench.selectors.population.search_state import Converged, SearchState
from fsbench.selectors.sampling import MaxRows, sample_rows
from fsbench.selectors.search.criterion import BudgetSpent, Criterion
from fsbench.selectors.search.validation import Validation

type Individuals = Annotated[int, Field(ge=6)]
type Chance = Annotated[float, Field(ge=0, le=1)]


def budget_spent(budget: int) -> dict[str, Any]:
    note = f"The search ended at its budget of {budget} evaluations. A larger `budget` may find a better subset."
    return cut_short(note)


class PopulationSearch(Selector):
    tasks: ClassVar[Tasks] = SUPERVISED
    returns: ClassVar[Returns] = "own"
    sized: ClassVar[bool] = False
    """Whether the number of features is an objective."""

    population: Individuals = 20
    """How many candidate subsets the search keeps in each generation."""
    budget: Count | None = None
    """The most subsets to evaluate. With None, it is 15 for each feature that varies, up to 800."""
    max_rows: MaxRows = 600
    """The fitness is measured on a seeded sample of at most this many rows. With None, all the rows are used."""

    @property
    def nested(self) -> bool:
        """A requested size limits the search itself, so a smaller selection is not the start of a larger one."""
        return False

    def fitness(self, sample: Training) -> Criterion:
        raise NotImplementedError

    def search(self, state: SearchState, train: Training) -> None:
        """Propose masks to `state`. This may loop for ever, because `state` raises an exception to end the search."""
        raise NotImplementedError

    def candidates(self, sample: Training, varying: Ints) -> Ints:
        return varying

    def describe(self, state: SearchState) -> dict[str, Any]:
        return {"fitness": -float(state.standings()[1][0, 0])}

    def pick(self, train: Training, size: int) -> Selection:
        (varying, constant), scores = self.varying_and_constant(train), np.full(train.width, np.nan)
        fewest = size if self.returns == "subset" else 1
        if not len(varying):
            return Selection(constant[:fewest], scores)
        sample = sample_rows(train, self.max_rows, self.generator("rows"))
        fitness = self.fitness(sample)
        fitness.budget = self.budget or min(15 * len(varying), 800)
        state = SearchState(
            fitness, self.candidates(sample, varying), fewest, size, self.sized, self.generator("search")
        )
        exhaustive = state.try_all()
        # The search starts even if every subset has been tried, and then stops at its first proposal. That way, a
        # warm-up on tiny data loads everything that a real search needs.
        import_pymoo()
        with suppress(BudgetSpent, Converged):
            self.search(state, train)
        masks = state.standings()[0]
        scores[state.columns] = masks[: -(-len(masks) // 10)].mean(axis=0)
        best = state.columns[masks[0]]
        order = np.append(best[np.argsort(-scores[best], kind="stable")], constant[: max(fewest - len(best), 0)])
        details = {"evaluations": fitness.evaluations, "exhaustive": exhaustive, **self.describe(state)}
        return Selection(order, scores, details | (budget_spent(state.budget) if fitness.exhausted else {}))


class Validated(Judged, PopulationSearch):
    """A population search whose fitness is a model's score in inner validation."""

    folds: Folds = 3

    def metrics(self, task: Task) -> list[str | None]:
        return [self.metric]

    def fitness(self, sample: Training) -> Criterion:
        seed = int(self.generator("folds").integers(2**31))
        return Validation(sample, self.judge(sample.task), self.metrics(sample.task), self.folds, seed)


class MultiObjective(Validated):
    """A population search with several objectives, which by default are the error and the number of features."""

    sized: ClassVar[bool] = True

    def metrics(self, task: Task) -> list[str | None]:
        return [self.metric or ("hamming_loss" if task == "multilabel" else None)]

    def describe(self, state: SearchState) -> dict[str, Any]:
        front = state.front()
        assert isinstance(state.criterion, Validation)
        for point in front:
            for metric, merit in zip(state.criterion.metrics, point.pop("merits"), strict=True):
                point[metric.name] = merit if metric.higher_is_better else -merit
        return super().describe(state) | {"front": front}
