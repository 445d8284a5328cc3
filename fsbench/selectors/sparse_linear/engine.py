"""What the sparse regressions share: a method yields its iterates, and this runs them and ranks the features."""

from collections.abc import Iterator
from itertools import islice
from typing import Annotated, Any, ClassVar, NamedTuple

import numpy as np
from pydantic import Field

from fsbench.arrays import Floats
from fsbench.data.tasks import CLASSIFICATION, Tasks
from fsbench.data.training import Training
from fsbench.parameters import Count, Real, Weight
from fsbench.selectors.base import Selection, Selector, cut_short
from fsbench.selectors.sparse_linear.design import row_norms, row_squares, sources
from fsbench.selectors.targets import varied_targets

type Positive = Annotated[Real, Field(gt=0)]


class Iterate(NamedTuple):
    W: Floats
    objective: float
    nearness: Floats | None = None
    """From a solver that makes rows of W exactly 0: how near each is to leaving 0, from -1 (far) to 0."""


def targets(train: Training) -> Floats:
    """The 0/1 labels, the class indicators or the standardised numeric target, without those that never vary."""
    return varied_targets(train)


def centred(values: Floats) -> Floats:
    return values - np.ones(len(values)) @ values / len(values)  # `mean` is slow down few columns


def squared(values: Floats) -> float:
    return float(np.vdot(values, values))


def default_penalty(pull: Floats) -> float:
    """A tenth of the least l2,1 penalty that makes W zero, given the gradient of the loss there."""
    return 0.1 * float(row_norms(pull).max()) or 1.0


class SparseRegression(Selector):
    """Ranks features by their weights W in a sparse regression. A subclass implements `iterates`.

    The objective after each iteration is kept in `details["objective"]`.
    """

    tasks: ClassVar[Tasks] = CLASSIFICATION
    scores_all: ClassVar[bool] = True

    iterations: Count = 300
    """The greatest number of iterations of the solver. `details_` has a note if they were not enough."""
    tolerance: Weight = 1e-5
    """It stops when an iteration lowers the objective by no more than this share."""

    def iterates(self, train: Training) -> Iterator[Iterate]:
        """Yield ever better solutions, without end.

        It is called only if some feature varies and, for a supervised method, some label does too.
        """
        raise NotImplementedError

    def pick(self, train: Training, size: int) -> Selection:
        objective: list[float] = []
        details: dict[str, Any] = {"objective": objective}
        scores: Floats = np.zeros(train.width)
        if not train.constant.all() and (not self.supervised or targets(train).size):
            for last in islice(self.iterates(train), self.iterations):
                objective.append(float(last.objective))
                if len(objective) > 1 and objective[-2] - objective[-1] <= self.tolerance * abs(objective[-2]):
                    break
            else:
                note = (
                    f"{type(self).__name__} had not converged after {self.iterations} iterations. Raise `iterations`."
                )
                details |= cut_short(note)
            scores = _by_feature(train, last)
        return Selection(self.rank(scores, train).order, scores, details)


def _by_feature(train: Training, solution: Iterate) -> Floats:
    """The norm of each feature's rows of W. Those at exactly 0 would all tie, so they score their nearness."""
    norms = np.sqrt(np.bincount(sources(train), row_squares(solution.W), train.width))
    if solution.nearness is None:
        return norms
    nearness = np.full(train.width, -1.0)
    np.maximum.at(nearness, sources(train), solution.nearness)
    return np.where(norms > 0, norms, nearness)
