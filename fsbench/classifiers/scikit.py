"""Other people's classifiers, scikit-learn's among them, on one-hot encoded features.

Missing values are imputed, unless the classifier takes them itself.
"""

import copy
import inspect
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from scipy import special
from sklearn.base import OutlierMixin
from sklearn.utils import get_tags

from fsbench.arrays import Floats, Matrix
from fsbench.classifiers.base import CLASSIFIERS, Classifier, Model, by_frequency
from fsbench.data.limits import stays_sparse
from fsbench.data.preparation import OneHot, blank, one_hot
from fsbench.data.training import Training, dense
from fsbench.errors import InputError
from fsbench.evaluation.outcome import Prediction
from fsbench.methods import plugins
from fsbench.methods.bibliography import BIBLIOGRAPHY
from fsbench.methods.by_class import Numbering
from fsbench.methods.foreign import Adopted, construct, seeded
from fsbench.methods.missing import call_with_missing, gets_missing, takes_missing
from fsbench.registry import ANY_TASK, MULTILABEL, SINGLE, Task


@dataclass(frozen=True)
class _Fitted:
    estimator: Any
    encoding: OneHot
    n_classes: int
    multilabel: bool
    present: np.ndarray
    """The estimator was given these classes as 0, 1, 2..."""
    keeps_gaps: bool

    def __call__(self, test: Matrix) -> Prediction:
        with_gaps = self.encoding.with_gaps(test) if self.keeps_gaps else None
        return call_with_missing(self._predict, self.estimator, with_gaps, partial(self.encoding.apply, test))[0]

    def _predict(self, X: Matrix) -> Prediction:
        said, name = np.asarray(dense(self.estimator.predict(X.copy()))), type(self.estimator).__name__
        shape = (X.shape[0], self.n_classes) if self.multilabel else X.shape[:1]
        if said.shape != shape or not np.isin(said, np.arange(2 if self.multilabel else len(self.present))).all():
            raise InputError(f"{name}.predict must return an array of shape {shape} with the values that y had.")
        if self.multilabel:
            return Prediction(np.ascontiguousarray(said, np.uint8), self._label_scores(X, said))
        labels, scores = self.present[said.astype(np.int64)], np.zeros((len(said), self.n_classes))
        if hasattr(self.estimator, "predict_proba"):
            scores[:, self.present] = self.estimator.predict_proba(X)
        elif hasattr(self.estimator, "decision_function"):
            margins = self.estimator.decision_function(X)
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

    def estimator(self, numbering: Numbering | None = None) -> Any:
        """A new estimator. With a `numbering`, its parameters name the classes by their numbers."""
        if not isinstance(self.source, str):
            estimator = copy.deepcopy(self.source)
            return numbering.estimator(estimator) if numbering else estimator
        kind = plugins.load_reference(self.source)
        if inspect.isclass(kind) and hasattr(kind, "fit_predict") and not hasattr(kind, "predict"):
            raise _not_a_classifier(
                kind.__name__, "outlier_detector" if issubclass(kind, OutlierMixin) else "clusterer"
            )
        if not (inspect.isclass(kind) and hasattr(kind, "predict")):
            raise InputError(f"'{self.source}' is no classifier. Name a class with `fit` and `predict`.")
        options = self.options or {}
        if numbering and issubclass(kind, Classifier):  # the methods inside it translate their own parameters
            options, numbering = numbering.params(options, nested=False), None
        with plugins.running(self):
            return construct(kind, options, bare_classifier, numbering)

    @property
    def tasks(self) -> tuple[Task, ...]:  # type: ignore[override]
        return _tasks_of(self.estimator())

    def check(self) -> None:
        super().check()
        if role := _other_role(estimator := self.estimator()):
            raise _not_a_classifier(type(estimator).__name__, role)

    def learns_from_gaps(self) -> bool:
        return takes_missing(self.estimator())

    def check_classes(self, data: Training) -> None:
        self.estimator(Numbering.of(data))

    def set_params(self, **params: Any) -> ScikitClassifier:
        """The estimator's own parameters can be set too, as in `GridSearchCV(svm, {"C": [1, 10]})`."""
        theirs = {key: params.pop(key) for key in list(params) if key.partition("__")[0] not in self.params()}
        super().set_params(**params)
        if theirs:
            self.options = (self.options or {}) | theirs
        return self

    def learn(self, train: Training) -> Model:
        with plugins.running(self):
            return plugins.bound(self, self.fitted(train))

    def fitted(self, train: Training) -> Model:
        """The model itself, which holds the estimator. A plugin's must be used within `plugins.running`."""
        multilabel, present = train.task == "multilabel", np.flatnonzero(train.class_sizes)
        native = isinstance(self.source, str) and issubclass(plugins.load_reference(self.source), Classifier)
        estimator, encoding = self.estimator(Numbering.of(train, gapless=not native)), one_hot(train)
        keeps_gaps = not isinstance(estimator, Classifier) and gets_missing(estimator, train)
        if (len(present) == 1 and not multilabel) or (blank(train) if keeps_gaps else train.constant).all():
            return partial(by_frequency, train)  # most estimators refuse such rows, or answer NaN
        if self.source == "sklearn.naive_bayes:GaussianNB" and stays_sparse(train.matrix):
            from fsbench.classifiers.naive_bayes import SparseGaussianNB

            estimator = SparseGaussianNB(**estimator.get_params())
        with seeded(estimator, self.random_state):
            if isinstance(estimator, Classifier):
                return estimator.seeded(self.random_state).learn(train)
            y = train.y.astype(np.int64) if multilabel else np.searchsorted(present, train.y)
            with_gaps = encoding.with_gaps(train.matrix) if keeps_gaps else None
            _, keeps_gaps = call_with_missing(
                lambda X: estimator.fit(X, y), estimator, with_gaps, partial(encoding.apply, train.matrix)
            )
        return _Fitted(estimator, encoding, train.n_classes, multilabel, present, keeps_gaps)


_OTHER_ROLES = {
    "clusterer": "it is for clustering, and the numbers of its clusters are not classes",
    "density_estimator": "it is for clustering or densities, and the numbers of its components are not classes",
    "regressor": "it is a regressor, which would take the numbers of the classes for amounts",
    "outlier_detector": "it is an outlier detector, which never looks at the classes",
}


def _other_role(estimator: Any) -> str | None:
    """What an estimator says that it is, if that is not a classifier."""
    role = getattr(estimator, "_estimator_type", None)
    with suppress(AttributeError):  # it has no tags
        role = get_tags(estimator).estimator_type or role
    if role is None and hasattr(estimator, "fit_predict") and not hasattr(estimator, "predict_proba"):
        return "clusterer"
    return role if role in _OTHER_ROLES else None


def _not_a_classifier(name: str, role: str) -> InputError:
    return InputError(f"{name} is no classifier: {_OTHER_ROLES[role]}. Name a classifier, such as knn or svm.")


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
