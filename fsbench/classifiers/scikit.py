"""Wraps classifiers from scikit-learn and other libraries."""

from functools import partial
from typing import Any, ClassVar

import numpy as np
from scipy import special
from sklearn.utils import get_tags

from fsbench.arrays import Floats, Ints, Matrix
from fsbench.classifiers.base import CLASSIFIERS, Classifier
from fsbench.data.limits import stays_sparse
from fsbench.data.prediction import Prediction
from fsbench.data.tasks import CLASSIFICATION, MULTILABEL, SINGLE, Tasks
from fsbench.data.training import Training, dense
from fsbench.errors import InputError
from fsbench.estimator.external_model import ExternalModel, ReadPrediction, ShortName, declare_external


def _said(estimator: Any, X: Matrix, shape: tuple[int, ...], values: int) -> np.ndarray:
    said = np.asarray(dense(estimator.predict(X.copy())))
    if said.shape != shape or not np.isin(said, np.arange(values)).all():
        name = type(estimator).__name__
        raise InputError(f"{name}.predict must return an array of shape {shape} with the values that y had.")
    return said


def _predict_classes(present: Ints, n_classes: int, estimator: Any, X: Matrix) -> Prediction:
    """The estimator was given the classes `present` as 0, 1, 2 and so on."""
    labels = present[_said(estimator, X, X.shape[:1], len(present)).astype(np.int64)]
    scores = np.zeros((len(labels), n_classes))
    if hasattr(estimator, "predict_proba"):
        scores[:, present] = estimator.predict_proba(X)
    elif hasattr(estimator, "decision_function"):
        margins = estimator.decision_function(X)
        margins = np.column_stack([0 * margins, margins]) if margins.ndim == 1 else margins
        scores[:, present] = special.softmax(margins, axis=1)
    else:
        scores[:] = np.nan
    return Prediction(labels, scores)


def _predict_labels(n_labels: int, estimator: Any, X: Matrix) -> Prediction:
    said = np.ascontiguousarray(_said(estimator, X, (X.shape[0], n_labels), 2), np.uint8)
    return Prediction(said, _label_scores(estimator, X, said.shape))


def _label_scores(estimator: Any, X: Matrix, shape: tuple[int, ...]) -> Floats:
    """Return NaN if the estimator has none. Ranking metrics are then unsupported, not computed from hard labels."""
    try:
        scores = estimator.predict_proba(X)
    except AttributeError, NotImplementedError:
        if not hasattr(estimator, "decision_function"):
            return np.full(shape, np.nan)
        return special.expit(estimator.decision_function(X))
    if isinstance(scores, list):  # one array for each label, with a column for each value that it had
        return np.column_stack([each @ values for each, values in zip(scores, estimator.classes_, strict=True)])
    return np.asarray(dense(scores), float)


class ScikitClassifier(ExternalModel, Classifier):
    """Any classifier in scikit-learn's style: an estimator, or a reference to a class with its `options`.

    One with margins but no probabilities gives the softmax of its margins as scores.
    """

    kind: ClassVar[str] = "classifier"
    short_names: ClassVar[dict[str, ShortName]] = {
        "cart": ShortName("tree:DecisionTreeClassifier", "breiman1984", CLASSIFICATION, {}),
        "linear_svm": ShortName("svm:LinearSVC", "cortes1995", SINGLE, {}),
        "logistic_regression": ShortName(
            "linear_model:LogisticRegression", "pedregosa2011", SINGLE, {"max_iter": 1000}
        ),
        "naive_bayes": ShortName("naive_bayes:GaussianNB", "pedregosa2011", SINGLE, {}),
        "random_forest": ShortName("ensemble:RandomForestClassifier", "breiman2001", CLASSIFICATION, {}),
        "svm": ShortName("svm:SVC", "cortes1995", SINGLE, {"break_ties": True}),
    }

    @property
    def tasks(self) -> Tasks:  # type: ignore[override]
        estimator = self.estimator()
        if hasattr(estimator, "tasks"):
            return tuple(estimator.tasks)
        if any(kind.__module__.startswith("skmultilearn") for kind in type(estimator).__mro__):
            return MULTILABEL
        if not type(estimator).__module__.startswith("sklearn"):
            return CLASSIFICATION
        tags = get_tags(estimator)
        if not tags.target_tags.single_output:
            return MULTILABEL
        return CLASSIFICATION if tags.classifier_tags and tags.classifier_tags.multi_label else SINGLE

    def estimator_for(self, train: Training) -> Any:
        estimator = super().estimator_for(train)
        if self.source == "sklearn.naive_bayes:GaussianNB" and stays_sparse(train.matrix):
            from fsbench.classifiers.naive_bayes import SparseGaussianNB

            return SparseGaussianNB(**estimator.get_params())
        return estimator

    def nothing_to_learn(self, train: Training, keeps_gaps: bool) -> bool:
        one_class = train.task in SINGLE and np.count_nonzero(train.class_sizes) == 1
        return bool(one_class) or super().nothing_to_learn(train, keeps_gaps)

    def reading(self, train: Training) -> tuple[np.ndarray, ReadPrediction]:
        if train.task in MULTILABEL:
            return train.y.astype(np.int64), partial(_predict_labels, train.n_classes)
        present = np.flatnonzero(train.class_sizes)
        return np.searchsorted(present, train.y), partial(_predict_classes, present, train.n_classes)


declare_external(CLASSIFIERS, ScikitClassifier)
