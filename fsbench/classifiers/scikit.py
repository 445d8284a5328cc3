"""Other people's classifiers, scikit-learn's among them, on imputed and one-hot encoded features."""

import copy
import inspect
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from scipy import special
from sklearn.utils import get_tags

from fsbench.arrays import Floats, Matrix
from fsbench.classifiers.base import CLASSIFIERS, Classifier, Model, by_frequency
from fsbench.data.limits import stays_sparse
from fsbench.data.preparation import OneHot, one_hot
from fsbench.data.training import Training, dense
from fsbench.errors import InputError
from fsbench.evaluation.outcome import Prediction
from fsbench.methods.bibliography import BIBLIOGRAPHY
from fsbench.methods.foreign import Adopted, construct, own_copy, seeded
from fsbench.methods.plugins import load_reference
from fsbench.registry import ANY_TASK, MULTILABEL, SINGLE, Task


@dataclass(frozen=True)
class _Fitted:
    estimator: Any
    encoding: OneHot
    n_classes: int
    multilabel: bool
    present: np.ndarray
    """The estimator was given these classes as 0, 1, 2..."""

    def __call__(self, test: Matrix) -> Prediction:
        X, name = self.encoding.apply(test), type(self.estimator).__name__
        said = np.asarray(dense(self.estimator.predict(own_copy(self.estimator, X))))
        shape = (X.shape[0], self.n_classes) if self.multilabel else X.shape[:1]
        if said.shape != shape or not np.isin(said, np.arange(2 if self.multilabel else len(self.present))).all():
            raise InputError(f"{name}.predict must return an array of shape {shape} with the values that y had.")
        if self.multilabel:
            return Prediction(
                np.ascontiguousarray(said, np.uint8), self._label_scores(own_copy(self.estimator, X), said)
            )
        labels, scores = self.present[said.astype(np.int64)], np.zeros((len(said), self.n_classes))
        if hasattr(self.estimator, "predict_proba"):
            scores[:, self.present] = self.estimator.predict_proba(own_copy(self.estimator, X))
        elif hasattr(self.estimator, "decision_function"):
            margins = self.estimator.decision_function(own_copy(self.estimator, X))
            margins = np.column_stack([0 * margins, margins]) if margins.ndim == 1 else margins
            scores[:, self.present] = special.softmax(margins, axis=1)
        else:
            scores[:] = np.nan
        return Prediction(labels, scores)

    def _label_scores(self, X: Matrix, said: np.ndarray) -> Floats:
        """NaN if the estimator has none: ranking metrics are then unsupported, not computed from hard labels."""
        try:
            scores = self.estimator.predict_proba(X)
        except AttributeError, NotImplementedError:
            if not hasattr(self.estimator, "decision_function"):
                return np.full(said.shape, np.nan)
            return special.expit(self.estimator.decision_function(X))
        if isinstance(scores, list):  # one array for each label, with a column for each value that it had
            return np.column_stack(
                [each @ values for each, values in zip(scores, self.estimator.classes_, strict=True)]
            )
        return np.asarray(dense(scores), float)


def bare_classifier(name: str, params: dict[str, Any]) -> Any:
    """One of our names as a foreign estimator's parameter. For a short name, the bare estimator serves best."""
    method = CLASSIFIERS[name].build(params)
    return method.estimator() if isinstance(method, ScikitClassifier) else method


class ScikitClassifier(Classifier):
    """Any scikit-learn-style classifier: an estimator, or a reference to a class with its `options`.

    One with margins but no probabilities gives the softmax of its margins as scores.
    """

    source: Any
    options: dict[str, Any] | None = None

    @property
    def foreign(self) -> bool:  # type: ignore[override]
        """scikit-learn's classes at the settings of our short names are known to end."""
        return not any(self.source == f"sklearn.{path}" and self.options == own for _, path, _, _, own in _SHORT_NAMES)

    def estimator(self) -> Any:
        if not isinstance(self.source, str):
            return copy.deepcopy(self.source)
        kind = load_reference(self.source)
        if not (inspect.isclass(kind) and hasattr(kind, "predict")):
            raise InputError(f"'{self.source}' is no classifier. Name a class with `fit` and `predict`.")
        return construct(kind, self.options or {}, bare_classifier)

    @property
    def tasks(self) -> tuple[Task, ...]:  # type: ignore[override]
        return _tasks_of(self.estimator())

    def check(self) -> None:
        super().check()
        self.estimator()

    def set_params(self, **params: Any) -> ScikitClassifier:
        """The estimator's own parameters can be set too, as in `GridSearchCV(svm, {"C": [1, 10]})`."""
        theirs = {key: params.pop(key) for key in list(params) if key.partition("__")[0] not in self.params()}
        super().set_params(**params)
        if theirs:
            self.options = (self.options or {}) | theirs
        return self

    def learn(self, train: Training) -> Model:
        multilabel, present = train.task == "multilabel", np.flatnonzero(train.class_sizes)
        if (len(present) == 1 and not multilabel) or train.constant.all():
            return partial(by_frequency, train)  # most estimators refuse such rows, or answer NaN
        estimator, encoding = self.estimator(), one_hot(train)
        if self.source == "sklearn.naive_bayes:GaussianNB" and stays_sparse(train.matrix):
            from fsbench.classifiers.naive_bayes import SparseGaussianNB

            estimator = SparseGaussianNB(**estimator.get_params())
        with seeded(estimator, self.random_state):
            if isinstance(estimator, Classifier):
                return estimator.seeded(self.random_state).learn(train)
            y = train.y.astype(np.int64) if multilabel else np.searchsorted(present, train.y)
            estimator.fit(own_copy(estimator, encoding.apply(train.matrix)), y)
        return _Fitted(estimator, encoding, train.n_classes, multilabel, present)


def _tasks_of(estimator: Any) -> tuple[Task, ...]:
    if hasattr(estimator, "tasks"):
        return tuple(estimator.tasks)
    if any(kind.__module__.startswith("skmultilearn") for kind in type(estimator).__mro__):
        return MULTILABEL
    if not type(estimator).__module__.startswith("sklearn"):
        return ANY_TASK
    tags = get_tags(estimator)
    if not tags.target_tags.single_output:
        return MULTILABEL
    return ANY_TASK if tags.classifier_tags and tags.classifier_tags.multi_label else SINGLE


CLASSIFIERS.adapter = lambda name, reference: Adopted(
    name, ScikitClassifier, reference, "external", ANY_TASK, reference, {}
)

_SHORT_NAMES: list[tuple[str, str, str, tuple[Task, ...], dict[str, Any]]] = [
    ("cart", "tree:DecisionTreeClassifier", "breiman1984", ANY_TASK, {}),
    ("linear_svm", "svm:LinearSVC", "cortes1995", SINGLE, {}),
    ("logistic_regression", "linear_model:LogisticRegression", "pedregosa2011", SINGLE, {"max_iter": 1000}),
    ("naive_bayes", "naive_bayes:GaussianNB", "pedregosa2011", SINGLE, {}),
    ("random_forest", "ensemble:RandomForestClassifier", "breiman2001", ANY_TASK, {}),
    ("svm", "svm:SVC", "cortes1995", SINGLE, {"break_ties": True}),
]
for _name, _path, _cite, _tasks, _defaults in _SHORT_NAMES:
    CLASSIFIERS.add(
        Adopted(_name, ScikitClassifier, BIBLIOGRAPHY[_cite], "verified", _tasks, f"sklearn.{_path}", _defaults)
    )
