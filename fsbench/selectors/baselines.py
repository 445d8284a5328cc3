"""Baselines that any selector should beat: all features, random features, and ranking by variance."""

from typing import ClassVar

import numpy as np

from fsbench.arrays import Floats
from fsbench.data.tasks import ANY_TASK, Tasks
from fsbench.data.training import Training
from fsbench.selectors.base import Returns, Scorer, Selection, Selector, selector
from fsbench.selectors.scatter import total_scatter


@selector("all", cite="baseline", fidelity="published")
class All(Selector):
    """No selection: every feature, in its own order, whatever size is asked."""

    tasks: ClassVar[Tasks] = ANY_TASK
    returns: ClassVar[Returns] = "own"
    supervised: ClassVar[bool] = False

    def size_limit(self, width: int) -> int:
        return width

    def pick(self, train: Training, size: int) -> Selection:
        return Selection(np.arange(train.width), np.full(train.width, np.nan))


@selector("random", cite="baseline", fidelity="published")
class Random(Scorer):
    """A uniform random score for each feature, drawn anew for each split."""

    tasks: ClassVar[Tasks] = ANY_TASK
    supervised: ClassVar[bool] = False

    def score_columns(self, train: Training) -> Floats:
        return self.generator().random(train.width)


@selector("variance", cite="baseline", fidelity="verified")
class Variance(Scorer):
    """Ranks features by their population variance, highest first unless `lowest_first` is set.

    For a nominal feature the variance is half the chance that two rows differ, which is the usual variance if the
    feature is 0/1. It costs O(n d).
    """

    tasks: ClassVar[Tasks] = ANY_TASK
    supervised: ClassVar[bool] = False

    lowest_first: bool = False
    """Whether to prefer the features that vary least. The scores are then the negated variances."""

    def score_columns(self, train: Training) -> Floats:
        variance = total_scatter(train) / train.n_rows
        return -variance if self.lowest_first else variance
