"""Runs one selector many times and aggregates the results."""

from collections.abc import Iterator
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from fsbench.composites.build import SelectorLike
from fsbench.composites.transformation import points
from fsbench.composites.wrapper import Wrapper
from fsbench.data.tasks import ANY_TASK, Tasks
from fsbench.data.training import Training
from fsbench.errors import InputError, under
from fsbench.evaluation.splits import bootstraps, subsamples
from fsbench.parameters import Count
from fsbench.selectors import Selection, selector
from fsbench.selectors.base import Size, resolve_size


class _InnerTasks:
    """Stands in for `tasks`. The class supports every task, and an instance supports those of its inner selector."""

    def __get__(self, wrapper: Wrapper | None, owner: type) -> Tasks:
        return ANY_TASK if wrapper is None else wrapper.inner.tasks


@selector("ensemble", cite="saeys2008", fidelity="published")
class Ensemble(Wrapper):
    """Runs `selector` on `members` resamples, or with as many seeds, and ranks by mean rank, score or frequency.

    `resample` is `bootstrap`, `subsample` (a `fraction` of the rows) or `none`: the same rows with a new seed, as for
    new draws of constraints. Groups are drawn whole.

    `combine: rank` scores the mean of d points for a member's first feature, d - 1 for its second and so on; `score`
    is the members' mean score; `frequency` is the share of members that select the feature, with ties going by rank.
    A member whose selector scores every feature ranks them all, and any other selects `member_features`. If the
    members set their own size, the ensemble takes their mean size. It costs `members` fits.

    Examples
    --------
    >>> import fsbench
    >>> data = fsbench.load_dataset("sonar")
    >>> selector = fsbench.make_selector("ensemble", selector="anova_f", members=10, n_features=5)
    >>> selector.fit_transform(data.X, data.y).shape
    (208, 5)
    """

    tasks = _InnerTasks()  # type: ignore[assignment]

    selector: SelectorLike = "anova_f"
    """The selector that every member runs, given as a name, a mapping with `name` and `params`, or an instance."""
    members: Count = 20
    """How many times the selector is run."""
    resample: Literal["bootstrap", "subsample", "none"] = "bootstrap"
    """Which rows each member gets: a bootstrap sample, a subsample, or all of them with only the seed changed."""
    fraction: Annotated[float, Field(gt=0, lt=1)] = 0.5
    """The share of the rows in each subsample. It is used only when `resample` is `subsample`."""
    combine: Literal["rank", "score", "frequency"] = "rank"
    """Whether features are ranked by their mean rank, their mean score, or how often the members select them."""
    member_features: Size | None = None
    """How many features each member selects, as a count or a fraction.

    With None, it is the size asked of the ensemble, or half the features under a `threshold`.
    """

    @property
    def supervised(self) -> bool:  # type: ignore[override]
        return self.inner.supervised

    @property
    def nested(self) -> bool:
        """Whether the members' work is the same at every size."""
        ranks_all = self.inner.scores_all and self.combine != "frequency"
        return ranks_all or self.member_features is not None or self.inner.sets_own_size

    @property
    def scores_all(self) -> bool:  # type: ignore[override]
        return self.nested

    def check(self) -> None:
        super().check()
        if self.inner.projects:
            raise InputError("new features cannot be combined across members. Name a selector of columns.", "selector")
        if self.combine == "score" and not self.inner.scores_all:
            raise InputError("this selector does not score every feature. Combine by rank or frequency.", "combine")

    def check_data(self, data: Training) -> None:
        super().check_data(data)
        with under("params", "selector"):
            self.inner.check_data(data)
        if isinstance(self.member_features, int) and self.member_features > data.width:
            message = f"`member_features` is more than the {data.width} feature(s) there are. Ask for fewer."
            raise InputError(message, "params", "member_features")

    def samples(self, train: Training) -> Iterator[Training]:
        if self.resample == "none":
            return (train for _ in range(self.members))
        seed, units = int(self.generator("rows").integers(2**32)), train.groups
        if units is None and len(np.unique(train.rows)) < train.n_rows:
            units = train.rows  # these rows are a bootstrap sample themselves, and copies are drawn together
        strata = train.task.strata(train.y)
        if self.resample == "bootstrap":
            splits = bootstraps(strata, units, self.members, seed)
        else:
            splits = subsamples(strata, units, self.fraction, self.members, seed)
        return (train.with_rows(split.train) for split in splits)

    def pick(self, train: Training, size: int) -> Selection:
        inner = self.inner
        if self.member_features is not None:
            size = resolve_size(self.member_features, train.width)
        elif self.sets_own_size:
            size = inner.size_limit(train.width)
        member = inner.with_params(n_features=train.width if inner.scores_all and not inner.sets_own_size else size)
        seeds = self.generator("members").integers(2**32, size=self.members).tolist()
        found = [member.seeded(seed).select(rows) for seed, rows in zip(seeds, self.samples(train), strict=True)]

        ranks = np.array([points(selection) for selection in found])
        keys = scores = ranks.mean(axis=0)
        if self.combine == "score":
            with np.errstate(invalid="ignore"):  # opposite infinities have no mean, and rank last
                keys = scores = np.mean([selection.scores for selection in found], axis=0)
        elif self.combine == "frequency":
            votes = (ranks > train.width - size).sum(axis=0)
            keys, scores = votes + scores / (train.width + 1), votes / self.members
        order = self.rank(keys, train).order
        if inner.sets_own_size and self.threshold is None:
            order = order[: round(np.mean([len(selection.order) for selection in found]))]
        cut_short = next((selection.details for selection in found if selection.details.get("budget_exhausted")), {})
        return Selection(
            order, scores, {key: cut_short[key] for key in cut_short.keys() & {"budget_exhausted", "note"}}
        )
