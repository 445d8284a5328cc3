"""What a search asks of a subset criterion: cached scores, within a budget of evaluations."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from fsbench.arrays import Floats, Ints
from fsbench.selectors.base import cut_short

type Columns = Ints | Sequence[int]

CALL = 10_000
"""The cost of any request, in the units of `Criterion.cost`."""
_STEPS_KEPT = 64


class BudgetSpent(Exception):
    """A subset that is not in the cache was asked for, and no evaluation is left."""


def ascending(columns: Columns) -> Ints:
    return np.sort(np.asarray(columns, np.int64))


def stepped(base: Ints, column: int, adding: bool) -> Ints:
    return np.sort(np.append(base, column)) if adding else base[base != column]


class Criterion:
    """J(S), higher being better. A subclass implements `measure`, and may have a quicker `measure_steps`."""

    rounding = 1e-12
    """Values closer than this share of the greater one are tied."""

    def __init__(self, budget: int | None = None) -> None:
        self.budget, self.evaluations, self.exhausted = budget, 0, False
        self.allowance, self._work = np.inf, 0.0
        self._known: dict[bytes, Any] = {}
        self._steps: dict[tuple[bytes, bytes, bool], Floats] = {}

    def measure(self, columns: Ints) -> Any:
        """J of some ascending columns, or several figures of which J is the first."""
        raise NotImplementedError

    def measure_steps(self, base: Ints, candidates: Ints, adding: bool) -> Floats:
        """J with each candidate added to `base`, or removed from it."""
        return np.array([np.ravel(self.measure(stepped(base, column, adding)))[0] for column in candidates])

    def ceilings(self, columns: Ints, starts: Ints) -> Floats:
        """For each row of ascending places in `columns`, a limit to J of those columns with any later one."""
        return np.full(len(starts), np.inf)

    def cost(self, size: int) -> float:
        """A rough count of the operations in one evaluation. `allowance` limits their total.

        It depends on shapes alone, so a default budget that rests on it is the same on every machine.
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
        """Every figure that `measure` gives for a subset. Only the first request for a subset is charged."""
        columns = ascending(columns)
        if (key := columns.astype(np.int32).tobytes()) not in self._known:
            self.spend(1, self.cost(len(columns)))
            self._known[key] = self.measure(columns)
        return np.array(self._known[key], float, ndmin=1)

    def __call__(self, columns: Columns) -> float:
        return float(self.merits(columns)[0])

    def steps(self, base: Columns, candidates: Columns, adding: bool) -> Floats:
        """As `measure_steps`. If the budget cannot pay for all the candidates, none is charged."""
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
        """The position of the first of the greatest values."""
        top = values.max()
        return int((values >= top - self.rounding * abs(top)).argmax())

    def details(self) -> dict[str, Any]:
        """For `Selection.details`."""
        found: dict[str, Any] = {"evaluations": self.evaluations}
        if self.exhausted:
            note = (
                f"The budget ended the search after {self.evaluations:,} evaluations. Set a higher `budget` to go on."
            )
            found |= cut_short(note)
        return found


def exceeds(value: float, other: float) -> bool:
    """Greater by more than rounding."""
    return value - 1e-12 * abs(value) > other
