"""Searches that add or remove one feature at a time."""

import heapq
from collections.abc import Callable
from itertools import count
from typing import ClassVar, Literal

import numpy as np

from fsbench.arrays import Ints
from fsbench.errors import InputError
from fsbench.parameters import Count, Weight
from fsbench.selectors.base import Returns, selector
from fsbench.selectors.search.criterion import Criterion, ascending, exceeds, stepped
from fsbench.selectors.search.engine import GREEDY, CriterionName, Search, SubsetSearch, descending
from fsbench.selectors.search.validation import Validation


def grow(run: Search, size: int, wanted: Callable[[int, float], bool] = lambda column, value: True) -> None:
    """Add the best column until there are `size`, or until `wanted` refuses it. The first column is always added."""
    candidates = values = None
    try:
        while len(run.chosen) < size:
            candidates, values = run.moves(run.chosen, adding=True)
            column, value = int(candidates[best := run.J.best(values)]), values[best]
            if len(run.chosen) and not wanted(column, value):
                return
            run.keep(np.append(run.chosen, column), value)
            run.scores[column] = value
    finally:
        if candidates is not None and values is not None:
            run.runners_up = descending(candidates, values)


class Walk:
    """A subset that gains or loses one feature at a time, with a record of its best value at each size."""

    def __init__(self, run: Search, forward: bool) -> None:
        self.run, self.records = run, dict[int, float]()
        self.subset = ascending([] if forward else run.pool)
        run.keep(self.subset, -np.inf)

    def can(self, adding: bool) -> bool:
        return len(self.subset) < len(self.run.pool) if adding else len(self.subset) > 1

    def step(self, adding: bool, only_to_record: bool = False) -> bool:
        run = self.run
        candidates, values = run.moves(self.subset, adding)
        subset, value = stepped(self.subset, candidates[best := run.J.best(values)], adding), values[best]
        record = exceeds(value, self.records.get(len(subset), -np.inf))
        if record or not only_to_record:
            self.subset = subset
        if record:
            self.records[len(subset)] = value
            if abs(len(subset) - run.size) <= abs(len(run.chosen) - run.size):
                run.keep(subset, value)
        return record


def float_to_size(run: Search, forward: bool) -> None:
    walk = Walk(run, forward)
    start = len(walk.subset)
    while len(walk.subset) != run.size:
        walk.step(forward)
        while abs(len(walk.subset) - start) > 2 and walk.step(not forward, only_to_record=True):
            pass


@selector("sfs", cite="whitney1971", fidelity="verified")
class SFS(SubsetSearch):
    """Sequential forward selection: add the feature that gives the best `criterion`, by default kNN's inner accuracy.

    Every subset search takes these criteria. All but the first and the last are monotone.

    - `classifier`: the mean of `metric` over `folds` inner folds, for any `classifier`. The defaults are kNN's
      accuracy and ML-kNN's average precision. The folds are those of scikit-learn's `cv=5` unless `shuffle` is set.
    - `consistency`, `info_gain`, `separated_pairs`: group the rows by their values on S, cut by `bins` and
      `binning`; then the share of rows in their group's majority class, I(S;y), or the share of the pairs of
      different classes that are parted. Each set of labels counts as a class.
    - `euclidean`, `mahalanobis`: the squared distances between class means, weighted by the product of the two
      priors; that is tr(Sb) and tr(Sw^-1 Sb). With labels, the mean over them.
    - `multiple_correlation`, `canonical_correlation`: R² of a least-squares fit of the class indicators or labels,
      with an intercept, and their first canonical correlation with S. Partial correlation takes the steps of R².
      `ridge` is added to the diagonal of X'X here and in `mahalanobis`; without it, n - 1 features fit any targets.
    - `spanning_tree`: see `mst_hybrid`.

    For a numeric target, `classifier` names a regressor, and the default is the R² of `ridge`, on folds that are
    stratified by the target's quantiles. The two correlations are with the target itself, and `mahalanobis` is
    R² / (1 - R²). The other criteria cut the target into `bins` classes of equal frequency, or into three under
    the binning `mdl`.

    `budget` limits the subsets evaluated. By default it is what a fixed count of operations pays for, which depends
    on the data's shape and never on the machine; for models other than kNN, ML-kNN and ridge, about 30,000 subsets
    in a greedy search and 2,000 in any other. If it runs out, the details say so and the runners-up of the last step
    make up the size. A step costs at most O(n² d) with kNN, and O((n + q) d) with multiple correlation.
    With sparse data, a step makes the features already chosen dense, and refuses if they would not fit in memory.

    Examples
    --------
    >>> import fsbench
    >>> data = fsbench.load_dataset("sonar")
    >>> selector = fsbench.make_selector("sfs", criterion="mahalanobis", n_features=5)
    >>> selector.fit_transform(data.X, data.y).shape
    (208, 5)
    """

    returns: ClassVar[Returns] = "ranking"
    effort: ClassVar[float] = GREEDY
    ordered: ClassVar[bool] = True

    def allowance(self, J: Criterion) -> float:
        # The commonest wrapper of all should finish on anything but very large data.
        return self.effort * (10 if isinstance(J, Validation) and J.lazy and J.train.task == "single" else 1)

    def search(self, run: Search) -> None:
        grow(run, run.size, lambda column, value: self.threshold is None or value >= self.threshold)


@selector("sbs", cite="marill1963", fidelity="verified")
class SBS(SubsetSearch):
    """Sequential backward selection: remove the feature without which the `criterion` is best. See `sfs`.

    The feature that stays longest ranks first. A feature's score is the criterion of that feature together with all
    those ranked ahead of it. If the budget runs out, the features left are ranked by how much their removal cost in
    the last step. It takes d²/2 evaluations, which with kNN is O(n² d²) in all.
    """

    returns: ClassVar[Returns] = "ranking"
    effort: ClassVar[float] = GREEDY
    ordered: ClassVar[bool] = True

    def search(self, run: Search) -> None:
        left, order, value = run.pool, run.by_relevance.copy(), run.J(run.pool)
        run.keep(order, -np.inf)
        while len(left) > 1:
            candidates, values = run.moves(left, adding=False)
            column = int(candidates[best := run.J.best(values)])
            left, run.scores[column], value = np.delete(candidates, best), value, values[best]
            run.chosen[: len(left) + 1] = np.append(descending(left, -np.delete(values, best)), column)
        run.scores[int(left[0])] = value


@selector("plus_l_minus_r", cite="stearns1976", fidelity="published")
class PlusLMinusR(SubsetSearch):
    """Alternate `plus` forward steps and `minus` backward ones. See `sfs` for the criteria and the budget.

    It starts from no feature if `plus` is the greater and from all of them otherwise, and returns the best subset of
    the size asked that it passed. It takes (plus + minus) / |plus - minus| steps, of up to d evaluations, per feature.
    A step costs what one of `sfs` does.
    """

    effort: ClassVar[float] = GREEDY

    plus: Count = 2
    """How many features each round adds, one at a time. It must differ from `minus`."""
    minus: Count = 1
    """How many features each round removes, one at a time."""

    def check(self) -> None:
        super().check()
        if self.plus == self.minus:
            raise InputError("with `plus` equal to `minus` the subset never changes size. Make them differ.", "plus")

    def search(self, run: Search) -> None:
        walk = Walk(run, forward := self.plus > self.minus)
        while len(walk.subset) < run.size if forward else len(walk.subset) > run.size:
            for adding in (forward, not forward):
                for _ in range(self.plus if adding else self.minus):
                    if not walk.can(adding):
                        return
                    walk.step(adding)


@selector("sffs", cite="pudil1994", fidelity="published", aliases=("floating",))
class SFFS(SubsetSearch):
    """Floating search: after each step, step back as long as that gives the best subset yet of its size.

    `direction: backward` is SBFS, which starts from all features. See `sfs` for the criteria and the budget.
    It usually takes a few times the evaluations of `sfs`. A step costs what one of `sfs` does.
    """

    effort: ClassVar[float] = GREEDY

    direction: Literal["forward", "backward"] = "forward"
    """Whether the search starts with no features and adds them, or starts with all of them and removes them."""

    def search(self, run: Search) -> None:
        float_to_size(run, self.direction == "forward")


@selector("best_first", cite="kohavi1997", fidelity="published", aliases=("kohavi_john",))
class BestFirst(SubsetSearch):
    """Kohavi and John's wrapper: expand the best subset not yet expanded, until `patience` expansions gain nothing.

    An expansion adds each feature in turn (`forward`), removes each (`backward`, from all features) or does `both`,
    at up to d evaluations. A subset replaces the best one if it gains more than `min_gain`, or is smaller and no
    worse. There are no compound operators, and the folds are not repeated. See `sfs` for the criteria and the budget.
    An expansion costs a step of `sfs`.
    """

    returns: ClassVar[Returns] = "own"
    effort: ClassVar[float] = GREEDY

    direction: Literal["forward", "backward", "both"] = "forward"
    """Whether an expansion adds features, removes them or does both. Only `backward` starts from all the features."""
    patience: Count = 5
    """The search stops after this many expansions in a row that do not improve on the best subset."""
    min_gain: Weight = 1e-5
    """A subset must beat the best one by more than this to replace it, unless it is smaller and no worse."""

    def search(self, run: Search) -> None:
        subset, ways = ascending([]), {"forward": [True], "backward": [False], "both": [True, False]}[self.direction]
        if self.direction == "backward":
            run.keep(subset := ascending(run.pool), run.J(run.pool))
        waiting, expanded, stale, age = list[tuple[float, int, Ints, int, bool]](), set[bytes](), 0, count()
        while stale < self.patience:
            expanded.add(subset.tobytes())
            stale += 1
            for adding in ways if len(subset) > 1 else set(ways) - {False}:
                for column, value in zip(*(part.tolist() for part in run.moves(subset, adding)), strict=True):
                    heapq.heappush(waiting, (-value, next(age), subset, column, adding))
                    smaller = len(subset) + (1 if adding else -1) < len(run.chosen)
                    if exceeds(value, run.value + self.min_gain) or (smaller and not exceeds(run.value, value)):
                        run.keep(stepped(subset, column, adding), value)
                        stale = 0
            while subset.tobytes() in expanded:
                if not waiting:
                    return
                subset = stepped(*heapq.heappop(waiting)[2:])


@selector("mst_hybrid", cite="sebban2002", fidelity="adapted")
class MSTHybrid(SubsetSearch):
    """Sebban and Nock's hybrid: forward selection while the certainty gain in the minimum spanning tree rises.

    A row's neighbourhood is itself and its neighbours in the Euclidean tree on S: n_i rows with class shares p_ic.
    U = sum_i n_i / (3n - 2) sum_c p_ic (1 - p_ic), U0 is the same of the priors, and J = (U0 - U) / U0. The paper
    also asks that a gain be significant; we ask that it exceed `min_gain`. Copies of a row count once, and equal
    distances are decided at random. An evaluation costs O(n² |S|).
    """

    returns: ClassVar[Returns] = "own"
    effort: ClassVar[float] = GREEDY
    ordered: ClassVar[bool] = True

    criterion: CriterionName = "spanning_tree"
    min_gain: Weight = 0.0
    """The search stops when the best feature to add raises the criterion by no more than this."""

    def search(self, run: Search) -> None:
        grow(run, run.size, lambda column, value: exceeds(value, run.value + self.min_gain))
