"""Problem transformations, which apply any single-label selector to multi-label data."""

from typing import Annotated, ClassVar, Literal

import numpy as np
from pydantic import Field

from fsbench.arrays import Floats
from fsbench.composites.wrapper import Wrapper
from fsbench.data.label_sets import one_per_label, powerset, pruned_sets
from fsbench.data.tasks import MULTILABEL, Tasks
from fsbench.data.training import Training
from fsbench.errors import InputError
from fsbench.selectors import Selection, selector


def points(selection: Selection) -> Floats:
    """Return Borda counts: d points for the first of d features, one fewer for each later pick, and 0 if not picked."""
    width = len(selection.scores)
    counts = np.zeros(width)
    counts[selection.order] = width - np.arange(len(selection.order))
    return counts


@selector("binary_relevance", cite="spolaor2013", fidelity="published")
class BinaryRelevance(Wrapper):
    """Runs `selector` for each label that varies, and ranks by the `mean`, `max` or `min` of the scores.

    A selector that does not score every feature gives points by rank instead. `round_robin` takes every label's
    best feature, then every label's second, and so on. It costs q fits.
    """

    tasks: ClassVar[Tasks] = MULTILABEL

    combine: Literal["mean", "max", "min", "round_robin"] = "mean"
    """How the labels' results are merged: by each feature's mean, greatest or least score, or by taking turns."""

    @property
    def nested(self) -> bool:
        """Points by rank depend on how many features each label picks, but scores of every feature do not."""
        return self.inner.scores_all or (self.combine == "round_robin" and self.inner.nested)

    def check(self) -> None:
        super().check()
        if self.inner.projects:
            raise InputError("new features cannot be combined across labels. Use label_powerset or ppt.", "selector")

    def pick(self, train: Training, size: int) -> Selection:
        inner = self.inner.with_params(n_features=size)
        found = [inner.select(problem) for problem in one_per_label(train) if problem.class_sizes.all()]
        if not found:
            return self.rank(np.zeros(train.width), train)
        by_rank = self.combine == "round_robin" or not inner.scores_all
        values = np.array([points(selection) if by_rank else selection.scores for selection in found])
        ranked = self.rank(getattr(values, self.combine.replace("round_robin", "max"))(axis=0), train)
        if inner.sets_own_size:
            return Selection(
                ranked.order[np.isin(ranked.order, np.concatenate([s.order for s in found]))], ranked.scores
            )
        return ranked


@selector("label_powerset", cite="spolaor2013", fidelity="published")
class LabelPowerset(Wrapper):
    """Runs `selector` with each set of labels as a class.

    It costs one fit, with as many classes as there are sets.
    """

    tasks: ClassVar[Tasks] = MULTILABEL

    def pick(self, train: Training, size: int) -> Selection:
        return self.inner.with_params(n_features=size).select(powerset(train)[0])


@selector("ppt", cite="read2008", fidelity="published", aliases=("ppt_relieff",))
class PPT(Wrapper):
    """Runs `selector` on the label powerset without the sets that occur `prune` times or fewer.

    With the default selector this is PPT+ReliefF. `reinsert` is as for the classifier `ppt`. It costs one fit.
    """

    tasks: ClassVar[Tasks] = MULTILABEL

    prune: Annotated[int, Field(ge=0)] = 3
    """A set of labels that occurs in this many rows or fewer is pruned."""
    reinsert: bool = False
    """Whether the rows of a pruned set are put back under frequent subsets of their labels, instead of dropped."""

    def pick(self, train: Training, size: int) -> Selection:
        return self.inner.with_params(n_features=size).select(pruned_sets(train, self.prune, self.reinsert)[0])
