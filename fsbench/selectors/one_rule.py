"""Weka's OneR ranker."""

from typing import Annotated, ClassVar

import numpy as np
from pydantic import Field

from fsbench.arrays import Floats, Ints
from fsbench.data.pieces import dense_pieces
from fsbench.data.tasks import ONE_TARGET, Tasks
from fsbench.data.training import Training
from fsbench.evaluation.splits import assign_folds
from fsbench.kernels import one_rule
from fsbench.parameters import Count
from fsbench.selectors.base import Scorer, selector


@selector("one_r", cite="holte1993", fidelity="verified")
class OneR(Scorer):
    """The cross-validated accuracy, in percent, of a rule on the one feature.

    The folds are the ones Weka draws, unless the rows have groups: then a group stays in one fold. It costs O(n d (log
    n + `folds`)). A numeric target is first cut into up to ten classes of equal frequency.
    """

    tasks: ClassVar[Tasks] = ONE_TARGET
    discrete_targets: ClassVar[bool] = True

    folds: Annotated[int, Field(ge=2)] = 10
    """The number of folds of the cross-validation that measures each rule's accuracy."""
    min_bucket: Count = 6
    """An interval of a numeric feature is closed only once its majority class has this many rows."""

    def score_columns(self, train: Training) -> Floats:
        folds, errors = self._folds(train), []
        by_fold, starts = np.argsort(folds), np.append(0, np.bincount(folds).cumsum())
        for piece in dense_pieces(train):
            errors.append(np.zeros(piece.width, np.int64))
            data = piece.columns, piece.sorted_rows, piece.levels, train.y, train.n_classes
            one_rule.count_errors(*data, by_fold, starts, int(self.min_bucket), errors[-1])
        return (1 - np.concatenate(errors) / train.n_rows) * 100

    def _folds(self, train: Training) -> Ints:
        if train.groups is not None and (n_groups := len(np.unique(train.groups))) > 1:
            return assign_folds(train.y, train.groups, min(self.folds, n_groups), seed=1)
        order = np.arange(train.n_rows)
        one_rule.weka_fold_order(train.y, order)
        return np.argsort(order) % self.folds
