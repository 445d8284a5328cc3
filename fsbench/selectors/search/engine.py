"""The base classes of subset searches. Each search combines a strategy, a criterion and a budget."""

from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, ClassVar, Literal

import numpy as np

from fsbench.arrays import Floats, Ints
from fsbench.data.tasks import SUPERVISED, Tasks
from fsbench.data.training import Training
from fsbench.errors import InputError
from fsbench.estimator.validating import Judged
from fsbench.parameters import Count, Weight
from fsbench.selectors.base import Returns, Selection, Selector
from fsbench.selectors.information.codes import compact_codes
from fsbench.selectors.information.engine import Binned
from fsbench.selectors.search import discrete, linear
from fsbench.selectors.search.criterion import BudgetSpent, Columns, Criterion, exceeds
from fsbench.selectors.search.geometry import CertaintyGain
from fsbench.selectors.search.validation import Validation

type CriterionName = Literal[
    "classifier",
    "consistency",
    "info_gain",
    "separated_pairs",
    "euclidean",
    "mahalanobis",
    "multiple_correlation",
    "canonical_correlation",
    "spanning_tree",
]
_GROUPING = {
    "consistency": discrete.Consistency,
    "info_gain": discrete.InformationGain,
    "separated_pairs": discrete.SeparatedPairs,
}
_CORRELATIONS = {
    "multiple_correlation": linear.MultipleCorrelation,
    "canonical_correlation": linear.CanonicalCorrelation,
}
_MONOTONE = (*_GROUPING, "euclidean", "mahalanobis", *_CORRELATIONS)
_USED_BY = {"classifier": ("classifier",), "metric": ("classifier",), "ridge": ("mahalanobis", *_CORRELATIONS)}

GREEDY, OPEN_ENDED = 3e10, 2e9
"""How many operations a default budget allows: many for a search that will end, and fewer for one that may not."""


@dataclass
class Search:
    """The state of one search. A strategy keeps its best subset here, so that the budget can end it at any moment."""

    J: Criterion
    train: Training
    pool: Ints
    """The columns that vary, in the order in which they win ties."""
    size: int
    supervised: bool
    chosen: Ints = field(default_factory=lambda: np.empty(0, np.int64))
    value: float = -np.inf
    """The criterion's value for `chosen`."""
    runners_up: Ints | None = None
    """The columns that make up the requested size if the search ends early, best first."""
    scores: dict[int, float] = field(default_factory=dict)
    details: dict[str, Any] = field(default_factory=dict)

    @cached_property
    def by_relevance(self) -> Ints:
        """The pool, sorted by each feature's own R² with the targets. This is not charged to the budget."""
        return descending(self.pool, linear.relevance(self.train)[self.pool]) if self.supervised else self.pool

    def among(self, columns: Ints, subset: Columns, inside: bool = True) -> Ints:
        """Return those of `columns` that are in a subset, or outside it if `inside` is false, in the same order."""
        member = np.zeros(self.train.width, bool)
        member[np.asarray(subset, np.int64)] = True
        return columns[member[columns] == inside]

    def moves(self, subset: Columns, adding: bool) -> tuple[Ints, Floats]:
        """Return the columns that can be added or removed, in the order in which they win ties, and J after each."""
        candidates = self.among(self.pool, subset, not adding)
        return candidates, self.J.steps(subset, candidates, adding)

    def keep(self, subset: Columns, value: float) -> None:
        self.chosen, self.value = np.asarray(subset, np.int64), float(value)

    def offer(self, subset: Columns, value: float) -> bool:
        """Keep a subset if it is the best so far."""
        if better := exceeds(value, self.value):
            self.keep(subset, value)
        return better


def descending(columns: Ints, values: Floats) -> Ints:
    return columns[np.argsort(-values, kind="stable")]


class Searching(Selector):
    """A selector that searches within a budget.

    A subclass gives the criterion in `measure`, and implements `search`.
    """

    tasks: ClassVar[Tasks] = SUPERVISED
    returns: ClassVar[Returns] = "subset"
    effort: ClassVar[float] = OPEN_ENDED
    ordered: ClassVar[bool] = False
    """Whether the search orders and scores its features. If not, they are sorted by relevance and get no score."""

    budget: Count | None = None
    """The most subsets to evaluate.

    With None, the limit is a fixed count of arithmetic operations, which is the same on every machine.
    """

    def measure(self, train: Training) -> Criterion:
        raise NotImplementedError

    def search(self, run: Search) -> None:
        raise NotImplementedError

    def allowance(self, J: Criterion) -> float:
        return self.effort

    def pick(self, train: Training, size: int) -> Selection:
        J, (pool, constant) = self.measure(train), self.varying_and_constant(train)
        J.budget, J.allowance = self.budget, self.allowance(J) if self.budget is None else np.inf
        run = Search(J, train, pool, min(size, len(pool)), self.supervised)
        if len(pool):
            with suppress(BudgetSpent):
                self.search(run)
        order = run.chosen if self.ordered else run.among(run.by_relevance, run.chosen)
        wanted = size if self.returns != "own" else 1
        if len(order) < wanted:
            spare = run.by_relevance if run.runners_up is None else run.runners_up
            order = np.concatenate([order, run.among(spare, order, False), constant])[:wanted]
        elif np.isfinite(run.value) and len(order) <= size:
            run.details["criterion"] = run.value
        scores = np.full(train.width, np.nan)
        if self.ordered:
            scores[list(run.scores)] = list(run.scores.values())
        return Selection(order, scores, run.details | J.details())


class SubsetSearch(Judged, Searching, Binned):
    """A search with a choice of criterion. The docstring of `sfs` describes the criteria and their parameters."""

    needs_monotone: ClassVar[bool] = False

    criterion: CriterionName = "classifier"
    """How a subset is scored. The description of `sfs` explains each choice."""
    shuffle: bool = False
    """Whether the `classifier` criterion shuffles the rows before it splits them into inner folds."""
    ridge: Weight = 0.0
    """The penalty added to the diagonal of X'X by the Mahalanobis criterion and the two correlation criteria."""

    def check(self) -> None:
        super().check()
        if self.needs_monotone and self.criterion not in _MONOTONE:
            fault = f"pruning needs a monotone criterion, and '{self.criterion}' can fall when a feature is added."
            raise InputError(f"{fault} Choose from: {', '.join(_MONOTONE)}.", "criterion")
        for name, users in _USED_BY.items():
            if getattr(self, name) not in (None, 0) and self.criterion not in users:
                remedy = f"Remove it, or set `criterion` to {' or '.join(users)}."
                raise InputError(f"the criterion '{self.criterion}' has no use for `{name}`. {remedy}", name)

    def measure(self, train: Training) -> Criterion:
        if self.criterion in _GROUPING:
            counted = self.with_counted_target(train)
            return _GROUPING[self.criterion](counted, compact_codes(counted, self.bins, self.binning))
        if self.criterion in _CORRELATIONS:
            return _CORRELATIONS[self.criterion](train, self.ridge)
        if self.criterion == "mahalanobis":
            return (linear.Mahalanobis if train.task == "single" else linear.LabelMahalanobis)(train, self.ridge)
        if self.criterion == "euclidean":
            return linear.Euclidean(self.with_counted_target(train))
        if self.criterion == "spanning_tree":
            return CertaintyGain(self.with_counted_target(train), self.generator("rows"))
        seed = int(self.generator("folds").integers(2**31)) if self.shuffle else None
        return Validation(train, self.judge(train.task), [self.metric], self.folds, seed)
