"""Backward elimination by how much a fitted classifier relies on each feature."""

from collections.abc import Iterator
from typing import Annotated, ClassVar

import numpy as np
from pydantic import Field

from fsbench.arrays import Floats, Ints
from fsbench.composites.masking import masked_predictions
from fsbench.composites.tuning import Judging
from fsbench.data.prediction import Prediction
from fsbench.data.preparation import typical_values
from fsbench.data.row_order import in_neutral_order
from fsbench.data.tasks import MULTILABEL, Tasks
from fsbench.data.training import Training, take_columns
from fsbench.errors import InputError
from fsbench.estimator.model import ModelLike
from fsbench.evaluation.inner import inner_metric, validate
from fsbench.selectors import Selection, selector


@selector("mefs", cite="you2012mefs", fidelity="adapted")
class MEFS(Judging):
    """Backward elimination by prediction risk: what a classifier loses when a feature is replaced by its mean.

    Each round fits `classifier` (ML-kNN) in every inner fold, measures the fall in `metric` (average precision) on the
    validation rows with each feature masked in turn, and drops the features of least risk. A nominal feature is masked
    by its commonest value. To be affordable a round drops a `share` of those left, rounded down but at least one;
    `share: 0` drops them singly. A feature scores its risk in its last round, so scores need not fall along the order.
    A round costs O(n²d) with ML-kNN, and with another classifier a fit and d predictions in each fold. It holds the
    rows dense, with each validation row's neighbours under every mask, and refuses data for which these would not
    fit in memory.
    """

    tasks: ClassVar[Tasks] = MULTILABEL
    scores_all: ClassVar[bool] = True

    share: Annotated[float, Field(ge=0, lt=1)] = 0.25
    """The share of the remaining features that each round drops. It is rounded down, but at least one is dropped."""

    def check(self) -> None:
        super().check()
        if "multilabel" not in self.judge(MULTILABEL[0]).tasks:
            raise InputError(
                "a multi-label classifier is needed here, such as mlknn or binary_relevance.", "classifier"
            )

    def risks(self, train: Training, columns: Ints) -> Floats:
        judge = self.judge(train.task)

        def predict(fitting: Training, held: Training) -> Iterator[Prediction]:
            fitting = in_neutral_order(fitting.with_columns(columns))  # the quick search takes the earliest of equals
            return masked_predictions(
                judge.trained(fitting), take_columns(held.matrix, columns), typical_values(fitting)
            )

        merits = validate(self.inner_folds(train), predict, inner_metric(self.metric, train))
        return (merits[:, :1] - merits[:, 1:]).mean(axis=0).round(12)

    def pick(self, train: Training, size: int) -> Selection:
        ties = self.tie_order(train.width)
        order, left = ties[np.argsort(train.constant[ties], kind="stable")], int(np.sum(~train.constant))
        scores = np.zeros(train.width)
        while left:
            columns = np.sort(order[:left])
            scores[columns] = self.risks(train, columns)
            # Features with equal risks keep their order from the previous round.
            order[:left] = order[np.argsort(-scores[order[:left]], kind="stable")]
            left -= max(1, int(self.share * left))
        return Selection(order, scores)


@selector("precomn", cite="li2010comn", fidelity="adapted")
class PRECOMN(MEFS):
    """Semi-supervised: `mefs` around the co-training classifier `comn`, which also learns from the unlabelled rows.

    Risk is measured on labelled validation rows. A round costs two of `mefs`, plus the co-training, and
    its memory is as for `mefs`.
    """

    classifier: ModelLike | None = "comn"
