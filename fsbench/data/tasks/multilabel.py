"""Multi-label classification: each row has any number of labels, encoded as a 0/1 matrix of bytes."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from fsbench.arrays import Bools, Floats, Ints
from fsbench.data.prediction import Prediction
from fsbench.data.tasks.base import PredictionRows, Targets, TargetSource, Task

if TYPE_CHECKING:
    from fsbench.data.training import Training


class MultiLabel(Task):
    name = "multilabel"
    position = 2
    adjective = "multi-label"
    outputs = "labels"
    advice_if_unsupported = "Wrap them in binary_relevance, label_powerset or ppt."
    model_kind = "classifier"
    default_model = "mlknn"
    default_metrics = "hamming_loss", "ranking_loss", "average_precision", "micro_f1"
    inner_metric = size_metric = "average_precision"
    select_metrics = "average_precision", "hamming_loss"
    starter_selectors = "mim", "mdmr", "scls"

    def read(self, source: TargetSource) -> Targets:
        return source.as_labels()

    def as_table(self, y: Ints, classes: Sequence[str], name: str) -> Any:
        return pd.DataFrame(y.astype(np.int64), columns=classes)

    def for_python(self, y: Ints, classes: Sequence[str], name: str) -> Ints:
        return y.astype(np.int64)

    def for_libraries(self, y: Ints) -> Ints:
        return y.astype(np.int64)

    def target_columns(self, classes: Sequence[str], name: str) -> list[str]:
        return list(classes)

    def describe(self, data: Training, name: str) -> str:
        return f"its {data.n_classes} labels"

    def example_targets(self, signal: Floats) -> tuple[Ints, int]:
        return (signal > 0).astype(np.uint8), signal.shape[1]

    def class_sizes(self, train: Training) -> Ints:
        return train.y.sum(0, dtype=np.int64)

    def indicators(self, train: Training) -> Ints:
        return train.y

    def target_matrix(self, train: Training) -> Floats:
        return train.y.astype(float)

    def discretised(self, train: Training) -> Training:
        return train

    def target_distances(self, train: Training, others: Ints) -> Floats:
        """Return the share of the labels on which two rows disagree."""
        return np.column_stack([(train.y[rows] != train.y).sum(axis=1) for rows in others.T]) / train.n_classes

    def strata(self, y: Ints) -> Ints:
        return y

    def possible_copies(self, data: Training) -> Bools:
        """A rare label may truly follow one word or motif, so a feature that equals a label is not left out."""
        from fsbench.data.target_copies import copies_of_labels

        return copies_of_labels(data)

    def classes_present(self, y: Ints) -> int:
        return int(y.any(axis=0).sum())

    def count_outputs(self, data: Training) -> int:
        return data.n_classes

    def with_classes_kept(self, y: Ints, kept: Ints) -> Ints:
        return np.take(y, kept, axis=1)

    def with_classes_restored(self, y: Ints, kept: Ints, count: int) -> Ints:
        restored = np.zeros((len(y), count), y.dtype)
        restored[:, kept] = y
        return restored

    def decide(self, scores: Floats) -> Prediction:
        """Predict the labels that score above one half."""
        return Prediction((scores > 0.5).view(np.uint8), scores)

    def without_features(self, train: Training, n_rows: int) -> Prediction:
        return self.decide(np.tile(train.class_sizes / train.n_rows, (n_rows, 1)))

    def prediction_rows(self, truth: Ints, prediction: Prediction) -> PredictionRows:
        return PredictionRows(truth, *prediction)


TASK = MultiLabel()
