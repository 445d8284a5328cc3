"""The bases of methods that try something out inside the training rows."""

from collections.abc import Sequence
from typing import Annotated

from pydantic import Field

from fsbench.classifiers.base import Classifier
from fsbench.classifiers.build import ClassifierLike, judge_for
from fsbench.errors import under
from fsbench.evaluation.metrics import METRICS
from fsbench.methods.base import Method
from fsbench.registry import Task

type Folds = Annotated[int, Field(ge=2)]


class Validating(Method):
    """The parameters of inner validation. By default the metric is accuracy, or average precision for labels."""

    metric: str | None = None
    folds: Folds = 5

    def check(self) -> None:
        super().check()
        for name, value in self.params().items():
            if name.endswith("metric") and value is not None:
                with under(name):
                    METRICS[value]


class Judged(Validating):
    """It tries subsets out on a classifier, by default kNN, or ML-kNN for labels."""

    classifier: ClassifierLike | None = None

    def judge(self, task: Task) -> Classifier:
        return judge_for(self.classifier, task).seeded(self.random_state)

    def parts(self) -> Sequence[Method]:
        return [] if self.classifier is None else [judge_for(self.classifier, "single")]
