"""The base of subset criteria, which caches the scores and charges each evaluation to a budget."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from fsbench.arrays import Floats, Ints
from fsbench.selectors.base import cut_short

type Columns = Ints | Sequence[int]

CALL = 10_000
"""The fixed overhead of any evaluation, in the units of `Criterion.cost`."""
_STEPS_KEPT = 64


class BudgetSpent(Exception):
    """A subset that is not in the cache was asked for, and no evaluation is left."""


def ascending(columns: Columns) -> Ints:
    return np.sort(np.asarray(columns, np.int64))


def stepped(base: Ints, column: int, adding: bool) -> Ints:
    return np.sort(np.append(base, column)) if adding else base[base != column]


class Criterion:
    """A score J(S) for a subset S of the features, where higher is better.

    A subclass implements `measure`, and may override `measure_steps` if it can score many candidates more quickly.
    """

    rounding = 1e-12
    """Values closer than this share of the greater one are tied."""

    def __init__(self, budget: int | None = None) -> None:
        self.budget, self.evaluations, self.exhausted = budget, 0, False
        self.allowance, self._work = np.inf, 0.0
        self._known: dict[bytes, Any] = {}
        self._steps: dict[tuple[bytes, bytes, bool], Floats] = {}

    def measure(self, columns: Ints) -> Any:
        """Return J of columns given in ascending order, or several figures of which J is the first."""
        raise NotImplementedError

    def measure_steps(self, base: Ints, candidates: Ints, adding: bool) -> Floats:
        """Return J for each candidate when it is added to `base`, or removed from it."""
        return np.array([np.ravel(self.measure(stepped(base, column, adding)))[0] for column in candidates])

    def ceilings(self, columns: Ints, starts: Ints) -> Floats:
        """Return an upper bound on J for each row of `starts`, which holds ascending positions in `columns`.

        The bound holds for the columns at those positions together with any one later column.
        """
        return np.full(len(starts), np.inf)

    def cost(self, size: int) -> float:
        """Return a rough count of the operations in one evaluation.

        `allowance` limits the total of these counts. They depend only on the shape of the data, so a default budget
        that rests on them is the same on every machine.
        """
        return 0.0

    def cost_of_steps(self, base: Ints, candidates: Ints, adding: bool) -> float:
        return len(candidates) * (CALL + self.cost(len(base) + adding))

    @property
    def remaining(self) -> float:
        return np.inf if self.budget is None else self.budget - self.evaluations

    @property
    def share_spent(self) -> float:
        return max(self._work / self.allowance, self.evaluations / (self.budget or np.inf))

    def spend(self, count: int, cost: float = 0.0) -> None:
        if count > self.remaining or self._work + cost > self.allowance:
            self.exhausted = True
            raise BudgetSpent
        self.evaluations, self._work = self.evaluations + count, self._work + CALL + cost

    def merits(self, columns: Columns) -> Floats:
        """Return every figure that `measure` gives for a subset. Only the first request for a subset is charged."""
        columns = ascending(columns)
        if (key := columns.astype(np.int32).tobytes()) not in self._known:
            self.spend(1, self.cost(len(columns)))
            self._known[key] = self.measure(columns)
        return np.array(self._known[key], float, ndmin=1)

    def __call__(self, columns: Columns) -> float:
        return float(self.merits(columns)[0])

    def steps(self, base: Columns, candidates: Columns, adding: bool) -> Floats:
        """Return `measure_steps` through the cache. If the budget cannot pay for all candidates, none is charged."""
        base, candidates = ascending(base), np.asarray(candidates, np.int64)
        if not len(candidates):
            return np.empty(0)
        if (key := (base.tobytes(), candidates.tobytes(), adding)) not in self._steps:
            self.spend(len(candidates), self.cost_of_steps(base, candidates, adding))
            if len(self._steps) == _STEPS_KEPT:  # keeping them all would take features × picks numbers
                del self._steps[next(iter(self._steps))]
            self._steps[key] = self.measure_steps(base, candidates, adding)
        return self._steps[key].copy()

    def added(self, base: Columns, candidates: Columns) -> Floats:
        return self.steps(base, candidates, True)

    def removed(self, base: Columns, candidates: Columns) -> Floats:
        return self.steps(base, candidates, False)

    def best(self, values: Floats) -> int:
        """Return the position of the greatest value. Of values that tie to within rounding, the first wins."""
        top = values.max()
        return int((values >= top - self.rounding * abs(top)).argmax())

    def details(self) -> dict[str, Any]:
        """Report the evaluations used, and whether the budget ran out, for `Selection.details`."""
        found: dict[str, Any] = {"evaluations": self.evaluations}
        if self.exhausted:
            note = (
                f"The budget ended the search after {self.evaluations:,} evaluations. Set a higher `budget` to go on."
            )
            found |= cut_short(note)
        return found


def exceeds(value: float, other: float) -> bool:
    """Tell whether `value` is greater than `other` by more than a rounding error."""
    return value - 1e-12 * abs(value) > other
