"""Clustering: methods see no labels, and the clusters that are found are compared with the classes afterwards.

The protocol is that of Li et al. (2017), Feature selection: a data perspective, ACM Computing Surveys 50(6).
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from fsbench.arrays import Bools, Floats, Ints
from fsbench.data.prediction import Prediction
from fsbench.data.tasks import single
from fsbench.data.tasks.base import PredictionRows, Targets, TargetSource, Task

if TYPE_CHECKING:
    from fsbench.data.training import Training


class Clustering(Task):
    name = "clustering"
    position = 4
    supervised = False
    adjective = "clustering"
    outputs = "classes"
    advice_if_unsupported = "The labels are hidden, so use a selector that needs none, such as laplacian_score."
    model_kind = "clusterer"
    default_model = "kmeans"
    default_validation = "all_rows"
    default_metrics = "clustering_accuracy", "nmi", "ari"
    inner_metric = size_metric = "ari"
    select_metrics = "ari", "nmi", "clustering_accuracy"
    starter_selectors = "variance", "laplacian_score"

    def read(self, source: TargetSource) -> Targets:
        """A class that is declared but has no row is left out, so that it does not add a cluster."""
        codes, classes, known = source.as_classes()
        present = np.unique(codes[known])
        return Targets(np.where(known, np.searchsorted(present, codes), -1), [classes[c] for c in present], known)

    def as_table(self, y: Ints, classes: Sequence[str], name: str) -> Any:
        return single.TASK.as_table(y, classes, name)

    def for_libraries(self, y: Ints) -> None:
        return None

    def describe(self, data: Training, name: str) -> str:
        return f"{data.n_classes} clusters ('{name}' is hidden)"

    def example_targets(self, signal: Floats) -> tuple[Ints, int]:
        return single.TASK.example_targets(signal)

    def shown_to_methods(self, train: Training) -> Training:
        """Keep the number of classes, and nothing else of the labels."""
        return replace(train, y=np.zeros_like(train.y), classes=None, all_classes=None)

    def class_sizes(self, train: Training) -> Ints:
        """The sizes are hidden too. Each class counts once, so that every resample keeps the number of classes."""
        return np.ones(train.n_classes, np.int64)

    def strata(self, y: Ints) -> Ints:
        """Use one stratum, so that the labels have no say in which rows are drawn."""
        return np.zeros(len(y), np.int64)

    def copies_of_target(self, data: Training) -> Bools:
        return single.TASK.copies_of_target(data.with_classes(data.y, data.n_classes))

    def classes_present(self, y: Ints) -> int:
        return single.TASK.classes_present(y)

    def without_features(self, train: Training, n_rows: int) -> Prediction:
        """Put all rows in one cluster."""
        return Prediction(np.zeros(n_rows, np.int64), np.full((n_rows, 1), np.nan))

    def chance_level(self, data: Training, measured: float) -> tuple[float, float]:
        """By chance, the ARI of m rows is 0 ± about √2 / m. The mean of ten folds then has an error of √20 / n."""
        return 0.0, np.sqrt(20) / data.n_rows

    def prediction_rows(self, truth: Ints, prediction: Prediction) -> PredictionRows:
        return super().prediction_rows(truth, prediction)._replace(classes=truth)


TASK = Clustering()
