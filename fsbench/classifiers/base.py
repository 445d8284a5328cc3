"""What every classifier is: `learn` makes a model of the training rows, and the rest derives from that."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, Self

import numpy as np
from sklearn.base import ClassifierMixin
from sklearn.utils.validation import check_is_fitted

from fsbench.arrays import Floats, Matrix
from fsbench.data.training import Training, take_columns
from fsbench.evaluation.outcome import Prediction
from fsbench.methods.base import Method
from fsbench.methods.declaration import Methods
from fsbench.methods.inputs import read_features, read_training

type Model = Callable[[Matrix], Prediction]
"""It must pickle, so it is a `functools.partial` or an instance, not a closure."""

CLASSIFIERS = Methods("classifier")
classifier = CLASSIFIERS.declare


class Classifier(ClassifierMixin, Method):
    def learn(self, train: Training) -> Model:
        raise NotImplementedError

    def sweep(self, train: Training, test: Matrix, sizes: Sequence[int]) -> Iterator[Prediction]:
        """Predict from the first `size` features, for each of some ascending sizes."""
        for size in sizes:
            if size == train.width:
                yield self.learn(train)(test)
            else:
                yield self.learn(train.with_columns(np.arange(size)))(take_columns(test, np.arange(size)))

    def fit(self, X: Any, y: Any, groups: Any = None, unlabelled: Any = None) -> Self:
        train, classes = read_training(self, X, y, groups, unlabelled)
        self.model_, self.classes_ = self.learn(train), classes
        return self

    def predict(self, X: Any) -> np.ndarray:
        labels = self._apply(X).labels
        return self.classes_[labels] if labels.ndim == 1 else labels.astype(np.int64)

    def predict_proba(self, X: Any) -> Floats:
        """A score from 0 to 1 for each of `classes_`, or for each label."""
        return self._apply(X).scores

    def _apply(self, X: Any) -> Prediction:
        check_is_fitted(self, "model_")
        labels, scores = self.model_(read_features(self, X, fitting=False))
        if labels.ndim == 2 and not self.multilabel_:  # a multi-label method that was fitted on classes
            scores = scores + 1e-12
            return decide(scores / scores.sum(axis=1, keepdims=True), multilabel=False)
        return Prediction(labels, scores)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_label = "single" not in self.tasks
        return tags


def decide(scores: Floats, multilabel: bool) -> Prediction:
    """The labels that score above one half, or the best class (the first of equals)."""
    return Prediction((scores > 0.5).view(np.uint8) if multilabel else scores.argmax(axis=1), scores)


def by_frequency(train: Training, test: Matrix) -> Prediction:
    """What can be predicted from no feature at all."""
    return decide(np.tile(train.class_sizes / train.n_rows, (test.shape[0], 1)), train.task == "multilabel")
