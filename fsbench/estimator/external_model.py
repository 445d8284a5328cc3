"""The adapter of other people's models, scikit-learn's among them, whatever their kind.

They get one-hot encoded features. Missing values are imputed, unless the model takes them itself.
"""

import copy
import inspect
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
from sklearn.base import OutlierMixin
from sklearn.utils import get_tags

from fsbench.arrays import Matrix
from fsbench.data.prediction import Prediction
from fsbench.data.preparation import OneHot, blank, one_hot
from fsbench.data.tasks import ANY_TASK, Tasks
from fsbench.data.training import Training
from fsbench.errors import InputError
from fsbench.estimator import plugins
from fsbench.estimator.bibliography import BIBLIOGRAPHY
from fsbench.estimator.by_class import Numbering
from fsbench.estimator.external import ExternalMethod, construct, seeded
from fsbench.estimator.missing import call_with_missing, gets_missing, takes_missing
from fsbench.estimator.model import MODEL_KINDS, Model, Models, Predictor, models_of, most_telling, without_features

type ReadPrediction = Callable[[Any, Matrix], Prediction]
"""Given a fitted estimator and encoded rows, it returns the prediction in fsbench's form. It must pickle."""

_ROLES = {
    "classifier": "it is a classifier, which would take each value of the target for a class",
    "clusterer": "it is for clustering, and the numbers of its clusters are not classes or amounts",
    "density_estimator": "it is for clustering or densities, and the numbers of its components are not classes",
    "regressor": "it is a regressor, which predicts amounts",
    "outlier_detector": "it is an outlier detector, which never looks at the targets",
}


class ShortName(NamedTuple):
    """A class of scikit-learn's that a config can name by a word."""

    path: str
    cite: str
    tasks: Tasks
    defaults: dict[str, Any]


@dataclass(frozen=True)
class FittedEstimator:
    estimator: Any
    encoding: OneHot
    keeps_gaps: bool
    read: ReadPrediction

    def __call__(self, test: Matrix) -> Prediction:
        with_gaps = self.encoding.with_gaps(test) if self.keeps_gaps else None
        predict = partial(self.read, self.estimator)
        return call_with_missing(predict, self.estimator, with_gaps, partial(self.encoding.apply, test))[0]


def bare_model(kind: str | None, name: str, params: dict[str, Any]) -> Any:
    """Make one of our names into a foreign estimator's parameter. For a short name, the bare estimator serves best.

    Before the task is known there is no `kind`, and the name may be that of any kind of model.
    """
    if kind is None:
        errors = []
        for possible in MODEL_KINDS:
            try:
                return bare_model(possible, name, params)
            except InputError as error:
                errors.append(error)
        raise most_telling(errors)
    method = models_of(kind)[name].build(params)
    return method.estimator() if isinstance(method, ExternalModel) else method


def _role_of(estimator: Any) -> str | None:
    """Return what an estimator says that it is, if it says."""
    role = getattr(estimator, "_estimator_type", None)
    with suppress(AttributeError):  # it has no tags
        role = get_tags(estimator).estimator_type or role
    if role is None and hasattr(estimator, "fit_predict") and not hasattr(estimator, "predict_proba"):
        return "outlier_detector" if isinstance(estimator, OutlierMixin) else "clusterer"
    return role if role in _ROLES else None


class ExternalModel(Model):
    """A subclass names its `kind` and its `short_names`, and implements `reading`."""

    kind: ClassVar[str]
    short_names: ClassVar[dict[str, ShortName]]
    other_roles: ClassVar[tuple[str, ...]] = ()
    """What else an estimator may say that it is, and still serve as this kind."""

    source: Any
    """An estimator, or a reference to its class such as `sklearn.svm:SVC`."""
    options: dict[str, Any] | None = None
    """The parameters of that class."""

    def reading(self, train: Training) -> tuple[np.ndarray | None, ReadPrediction]:
        """Return the targets that the estimator is fitted on, and how its predictions are read."""
        raise NotImplementedError

    @property
    def foreign(self) -> bool:  # type: ignore[override]
        """scikit-learn's classes at the settings of our short names are known to end."""
        known = self.short_names.values()
        return not any(self.source == f"sklearn.{own.path}" and self.options == own.defaults for own in known)

    def estimator(self, numbering: Numbering | None = None) -> Any:
        """Make a new estimator. With a `numbering`, its parameters name the classes by their numbers."""
        if not isinstance(self.source, str):
            estimator = copy.deepcopy(self.source)
            return numbering.estimator(estimator) if numbering else estimator
        found = plugins.load_reference(self.source)
        if not (inspect.isclass(found) and (hasattr(found, "predict") or hasattr(found, "fit_predict"))):
            raise InputError(f"'{self.source}' is no {self.kind}. Name a class with `fit` and `predict`.")
        options = self.options or {}
        if numbering and issubclass(found, Model):  # the methods inside it translate their own parameters
            options, numbering = numbering.params(options, nested=False), None
        with plugins.running(self):
            return construct(found, options, partial(bare_model, self.kind), numbering)

    def check(self) -> None:
        super().check()
        if (role := _role_of(estimator := self.estimator())) not in (None, self.kind, *self.other_roles):
            name, other = type(estimator).__name__, " or ".join(list(self.short_names)[-2:])
            raise InputError(f"{name} is no {self.kind}: {_ROLES[role or '']}. Name a {self.kind}, such as {other}.")

    def learns_from_gaps(self) -> bool:
        return takes_missing(self.estimator())

    def check_classes(self, data: Training) -> None:
        self.estimator(Numbering.of(data))

    def set_params(self, **params: Any) -> Self:
        """The estimator's own parameters can be set too, as in `GridSearchCV(svm, {"C": [1, 10]})`."""
        theirs = {key: params.pop(key) for key in list(params) if key.partition("__")[0] not in self.params()}
        super().set_params(**params)
        if theirs:
            self.options = (self.options or {}) | theirs
        return self

    def learn(self, train: Training) -> Predictor:
        with plugins.running(self):
            return plugins.bound(self, self.fitted(train))

    def estimator_for(self, train: Training) -> Any:
        """Make the estimator that is fitted on these rows."""
        native = isinstance(self.source, str) and issubclass(plugins.load_reference(self.source), Model)
        return self.estimator(Numbering.of(train, gapless=not native))

    def fit_estimator(self, estimator: Any, X: Matrix, y: np.ndarray | None) -> None:
        estimator.fit(X, y)

    def nothing_to_learn(self, train: Training, keeps_gaps: bool) -> bool:
        """Most estimators refuse such rows, or answer NaN."""
        return bool((blank(train) if keeps_gaps else train.constant).all())

    def fitted(self, train: Training) -> Predictor:
        """Return the predictor itself, which holds the estimator. A plugin's must be used within `plugins.running`."""
        estimator, encoding = self.estimator_for(train), one_hot(train)
        keeps_gaps = not isinstance(estimator, Model) and gets_missing(estimator, train)
        if self.nothing_to_learn(train, keeps_gaps):
            return partial(without_features, train)
        with seeded(estimator, self.random_state):
            if isinstance(estimator, Model):
                return estimator.seeded(self.random_state).trained(train)
            (y, read), with_gaps = self.reading(train), encoding.with_gaps(train.matrix) if keeps_gaps else None
            _, keeps_gaps = call_with_missing(
                lambda X: self.fit_estimator(estimator, X, y),
                estimator,
                with_gaps,
                partial(encoding.apply, train.matrix),
            )
        return FittedEstimator(estimator, encoding, keeps_gaps, read)


def declare_external(registry: Models, adapter: type[ExternalModel]) -> None:
    """Let a registry take references and estimators through this adapter, and add the adapter's short names."""
    tasks = tuple(task for task in ANY_TASK if task.model_kind == registry.kind)
    registry.wrap = adapter
    registry.adapter = lambda name, source: ExternalMethod(name, adapter, source, "external", tasks, source, {})
    for name, (path, cite, own_tasks, defaults) in adapter.short_names.items():
        registry.add(
            ExternalMethod(name, adapter, BIBLIOGRAPHY[cite], "verified", own_tasks, f"sklearn.{path}", defaults)
        )
