"""Other people's selectors: a scoring function, or a scikit-learn-style class."""

import inspect
import warnings
from dataclasses import field
from functools import partial
from typing import Any, ClassVar, cast

import numpy as np

from fsbench.arrays import Floats, Matrix
from fsbench.classifiers.scikit import bare_classifier
from fsbench.data.preparation import filled, imputed, typical_values
from fsbench.data.training import Training, dense
from fsbench.errors import InputError
from fsbench.methods.foreign import Adopted, check_names, construct, own_copy, seeded
from fsbench.methods.plugins import entry_points, load_reference
from fsbench.parameters import parameters_of, signature_of
from fsbench.registry import ANY_TASK, Task
from fsbench.selectors.base import SELECTORS, Selection, Selector

_SIZE_PARAMETERS = ("n_features_to_select", "n_features", "k", "n_components")
_SCORE_ATTRIBUTES = ("scores_", "feature_importances_", "variances_", "ranking_", "coef_")


def _checked(returned: Any, width: int, who: str) -> Floats:
    if isinstance(returned, tuple) and len(returned) == 2 and np.ndim(returned[0]):  # scores and p-values
        returned = returned[0]
    wanted = f"it must give one number for each of the {width} columns of X, higher being better."
    try:
        scores = np.array(returned, dtype=float).squeeze().reshape(-1 if width == 1 else np.squeeze(returned).shape)
    except TypeError, ValueError:
        raise InputError(f"{who} gave a {type(returned).__name__} that is not an array of numbers; {wanted}") from None
    if returned is None or scores.shape != (width,):
        raise InputError(f"{who} gave {'None' if returned is None else f'an array of shape {scores.shape}'}; {wanted}")
    if np.isnan(scores).all():
        raise InputError(f"{who} gave only NaN; {wanted}")
    return np.where(np.isnan(scores), -np.inf, scores)


def _transformed(estimator: Any, typical: Floats, X: Matrix) -> Floats:
    return np.ascontiguousarray(dense(estimator.transform(own_copy(estimator, imputed(X, typical)))), float)


class PluginSelector(Selector):
    """Foreign code gets its own copy of the data: missing values imputed, nominal values as their numbers.

    A class with a size parameter (`k`, `n_features_to_select`...) is fitted again for each size. One without
    sets its own size if it has `get_support`, and otherwise ranks by its scores, importances or coefficients.
    """

    foreign: ClassVar[bool] = True

    source: str
    options: dict[str, Any] = field(default_factory=dict)

    @property
    def target(self) -> Any:
        return load_reference(self.source, trusted=self.source in entry_points("fsbench.selectors").values())

    @property
    def native(self) -> Selector | None:
        """The method itself, if it is written on fsbench's own base classes."""
        if not (inspect.isclass(self.target) and issubclass(self.target, Selector)):
            return None
        return construct(self.target, self.options, bare_classifier)

    @property
    def size_parameter(self) -> str | None:
        if not inspect.isclass(self.target):
            return None
        name = next((name for name in _SIZE_PARAMETERS if name in parameters_of(cast(Any, self.target))), None)
        return None if name in self.options else name

    @property
    def tasks(self) -> tuple[Task, ...]:  # type: ignore[override]
        return tuple(getattr(self.native or self.target, "tasks", ANY_TASK))

    @property
    def scores_all(self) -> bool:  # type: ignore[override]
        return self.native.scores_all if self.native else not inspect.isclass(self.target)

    @property
    def projects(self) -> bool:
        if self.native:
            return self.native.projects
        return "n_components" in parameters_of(self.target) and hasattr(self.target, "transform")

    @property
    def sets_own_size(self) -> bool:
        if self.threshold is not None or self.native:
            return self.threshold is not None or self.native.sets_own_size  # type: ignore[union-attr]
        return (hasattr(self.target, "get_support") or self.projects) and self.size_parameter is None

    @property
    def nested(self) -> bool:
        return self.native.nested if self.native else self.size_parameter is None

    def check(self) -> None:
        super().check()
        if self.native:
            self.native.check()
        elif inspect.isclass(self.target):
            construct(self.target, self._sized(1), bare_classifier)
        else:
            if len(signature_of(self.target).parameters) < 2:
                raise InputError(f"write {self.target.__name__} to take the features and the targets: (X, y).")
            check_names(self.target, self.options, skip=2)

    def _sized(self, size: int) -> dict[str, Any]:
        return self.options | ({self.size_parameter: size} if self.size_parameter else {})

    def pick(self, train: Training, size: int) -> Selection:
        target, y = self.target, train.y.astype(np.int64)
        if native := self.native:
            with seeded(None, self.random_state):
                return native.but(n_features=size, ties=self.ties).seeded(self.random_state).select(train.private())
        if inspect.isclass(target):
            estimator = construct(target, self._sized(size), bare_classifier)
            with seeded(estimator, self.random_state):
                estimator.fit(own_copy(estimator, filled(train)), y)
            return self._read(estimator, train, size)
        seed = {"random_state": self.random_state} if "random_state" in parameters_of(target) else {}
        with seeded(None, self.random_state):
            returned = target(own_copy(None, filled(train)), y, **seed | self.options)
        scores = _checked(returned, train.width, target.__name__)
        if train.width > 3 and np.asarray(returned).dtype.kind in "iu" and set(scores) == set(range(train.width)):
            warnings.warn(
                f"{target.__name__} gave each column number once. They are read as scores, not as an order.",
                stacklevel=1,
            )
        return self.rank(scores, train)

    def _read(self, estimator: Any, train: Training, size: int) -> Selection:
        name = type(estimator).__name__
        if self.projects:
            project = partial(_transformed, estimator, typical_values(train))
            return Selection.of_new_features(project, project(train.matrix[:1]).shape[1])
        scores = np.full(train.width, np.nan)
        if attribute := next((key for key in _SCORE_ATTRIBUTES if hasattr(estimator, key)), None):
            values = getattr(estimator, attribute)
            if attribute == "coef_":
                values = np.linalg.norm(np.atleast_2d(dense(values)), axis=0)
            if attribute == "ranking_" and np.min(values) < 1:
                raise InputError(
                    f"{name}.ranking_ must give each column's rank, from 1, as scikit-learn's RFE does. "
                    "If it lists columns in order, give `scores_` instead."
                )
            scores = _checked(values, train.width, f"{name}.{attribute}") * (-1 if attribute == "ranking_" else 1)
        ranked = self.rank(scores, train)
        if not hasattr(estimator, "get_support"):
            if attribute is None:
                raise InputError(f"after `fit`, {name} must have `scores_` (one for each column) or `get_support()`.")
            return ranked
        support = np.asarray(estimator.get_support())
        if support.dtype != bool or support.shape != (train.width,):
            raise InputError(f"{name}.get_support() must give True or False for each of the {train.width} columns.")
        return Selection(ranked.order[support[ranked.order]], scores)


SELECTORS.adapter = lambda name, reference: Adopted(
    name, PluginSelector, reference, "external", ANY_TASK, reference, {}, trusted=name != reference
)
