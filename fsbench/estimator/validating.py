"""The bases of methods that try something out inside the training rows."""

from collections.abc import Sequence
from typing import Annotated

from pydantic import Field

from fsbench.data.tasks import Task
from fsbench.errors import under
from fsbench.estimator.base import Method
from fsbench.estimator.model import Model, ModelLike, judge_for, model_of_any_kind
from fsbench.evaluation.metrics import METRICS

type Folds = Annotated[int, Field(ge=2)]


class Validating(Method):
    """The parameters of inner validation. The default metric is the task's, such as accuracy or R²."""

    metric: str | None = None
    """The metric of the validation inside the training rows. None means the task's, such as accuracy or R²."""
    folds: Folds = 5
    """The number of folds of that validation."""

    def check(self) -> None:
        super().check()
        for name, value in self.params().items():
            if name.endswith("metric") and value is not None:
                with under(name):
                    METRICS[value]


class Judged(Validating):
    """It tries subsets out on a model, by default the task's: kNN, ML-kNN for labels, or ridge for regression."""

    classifier: ModelLike | None = None
    """The model that judges a subset, as a name, `{name: ..., params: ...}` or an estimator. None means the task's."""

    def judge(self, task: Task) -> Model:
        return judge_for(self.classifier, task).seeded(self.random_state)

    def parts(self) -> Sequence[Method]:
        return [] if self.classifier is None else [model_of_any_kind(self.classifier)]
