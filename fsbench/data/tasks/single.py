"""Single-label classification: each row has one class, encoded as a number from 0."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from fsbench.arrays import Bools, Floats, Ints
from fsbench.data.prediction import Prediction
from fsbench.data.tasks.base import PredictionRows, Targets, TargetSource, Task

if TYPE_CHECKING:
    from fsbench.data.training import Training


def _indicators(y: Ints, n_classes: int) -> Ints:
    return (y[:, None] == np.arange(n_classes)).view(np.uint8)


class SingleLabel(Task):
    name = "single"
    position = 1
    adjective = "single-label"
    outputs = "classes"
    model_kind = "classifier"
    default_model = "knn"
    default_metrics = "accuracy", "balanced_accuracy", "macro_f1"
    inner_metric = "accuracy"
    select_metrics = "balanced_accuracy", "accuracy"
    size_metric = "roc_auc"  # a feature can sharpen kNN's probabilities without changing its decisions
    starter_selectors = "info_gain", "relieff", "mrmr"

    def read(self, source: TargetSource) -> Targets:
        return source.as_classes()

    def as_table(self, y: Ints, classes: Sequence[str], name: str) -> Any:
        return pd.Series(pd.Categorical.from_codes(y, classes), name=name)

    def describe(self, data: Training, name: str) -> str:
        sizes = [f"{own}: {size}" for own, size in zip(data.classes or (), data.class_sizes, strict=True)]
        return f"'{name}' ({', '.join(sizes) if len(sizes) <= 5 else f'{len(sizes)} classes'})"

    def example_targets(self, signal: Floats) -> tuple[Ints, int]:
        return (signal[:, 0] > 0).astype(np.int64), 2

    def class_sizes(self, train: Training) -> Ints:
        return np.bincount(train.y, minlength=train.n_classes)

    def indicators(self, train: Training) -> Ints:
        return _indicators(train.y, train.n_classes)

    def target_matrix(self, train: Training) -> Floats:
        return train.Y.astype(float)

    def discretised(self, train: Training) -> Training:
        return train

    def target_distances(self, train: Training, others: Ints) -> Floats:
        return (train.y[:, None] != train.y[others]).astype(float)

    def strata(self, y: Ints) -> Ints:
        return y

    def class_numbers(self, y: Ints) -> Ints:
        return y

    def copies_of_target(self, data: Training) -> Bools:
        from fsbench.data.target_copies import copies_of_classes

        enough_rows = data.n_rows >= 2 * data.n_classes + 6
        return copies_of_classes(data) if enough_rows else super().copies_of_target(data)

    def classes_present(self, y: Ints) -> int:
        return len(np.unique(y))

    def notes(self, data: Training, folds: int) -> list[str]:
        sizes, names = data.class_sizes, data.classes or ()
        if not len(rare := np.flatnonzero((sizes > 0) & (sizes < max(folds, 3)))):
            return []
        listed = ", ".join(f"'{names[c]}' ({sizes[c]})" for c in rare[:8])
        return [f"some classes have too few rows for every split: {listed}. Are they meant to be classes?"]

    def with_classes_kept(self, y: Ints, kept: Ints) -> Ints:
        return np.searchsorted(kept, y)

    def with_classes_restored(self, y: Ints, kept: Ints, count: int) -> Ints:
        return kept[y]

    def decide(self, scores: Floats) -> Prediction:
        """Predict the class with the best score, and the first of equals."""
        return Prediction(scores.argmax(axis=1), scores)

    def without_features(self, train: Training, n_rows: int) -> Prediction:
        return self.decide(np.tile(train.class_sizes / train.n_rows, (n_rows, 1)))

    def chance_level(self, data: Training, measured: float) -> tuple[float, float]:
        sizes = data.class_sizes[data.class_sizes > 0]
        return 1 / len(sizes), np.sqrt((len(sizes) - 1) * (1 / sizes).sum()) / len(sizes) ** 2

    def prediction_rows(self, truth: Ints, prediction: Prediction) -> PredictionRows:
        labels, scores = prediction
        return PredictionRows(_indicators(truth, scores.shape[1]), _indicators(labels, scores.shape[1]), scores)


TASK = SingleLabel()
