"""The base of selectors and models: a scikit-learn estimator whose parameters are annotated attributes."""

import copy
from annotationlib import Format, get_annotations
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, fields, is_dataclass, replace
from functools import partial
from typing import Annotated, Any, ClassVar, Literal, Self, dataclass_transform

import numpy as np
from pydantic import Field
from sklearn.base import BaseEstimator

from fsbench.data.preparation import EVERY_INPUT, Input
from fsbench.data.row_order import in_neutral_order
from fsbench.data.tasks import ANY_TASK, SINGLE, Tasks
from fsbench.data.training import Training
from fsbench.estimator.manual import Documented
from fsbench.evaluation.seeds import derive_seed
from fsbench.parameters import check_parameters, parameters_of

type Ties = Literal["first", "random", "weka"]


def _declare_overridden_defaults(cls: type) -> None:
    """Make `n_neighbors = 3` in a subclass or a mixin the new default. A dataclass ignores it without an annotation."""
    annotations = get_annotations(cls, format=Format.FORWARDREF)
    inherited = {own.name: own for base in reversed(cls.__mro__[1:]) if is_dataclass(base) for own in fields(base)}
    for name, parameter in inherited.items():
        setters = (base for base in cls.__mro__ if name in vars(base) or _annotates(base, name))
        if name in vars(owner := next(setters)) and vars(owner)[name] is not parameter.default:
            annotations.setdefault(name, parameter.type)
            cls.__annotations__, default = annotations, vars(owner)[name]
            mutable = isinstance(default, list | dict | set | np.ndarray)
            setattr(cls, name, field(default_factory=partial(copy.deepcopy, default)) if mutable else default)


def _annotates(cls: type, name: str) -> bool:
    return name in get_annotations(cls, format=Format.FORWARDREF)


@dataclass_transform(kw_only_default=True, eq_default=False)
class _Parameters(BaseEstimator, metaclass=Documented):
    def __init_subclass__(cls, **kwargs: Any) -> None:
        _declare_overridden_defaults(cls)
        dataclass(cls, kw_only=True, eq=False, repr=False)
        super().__init_subclass__(**kwargs)


class Method(_Parameters):
    tasks: ClassVar[Tasks] = SINGLE
    """The tasks that it serves."""
    takes: ClassVar[tuple[Input, ...]] = EVERY_INPUT
    """What it takes as it is. Otherwise missing values are imputed, nominal features one-hot encoded and a sparse
    matrix made dense before it sees them."""
    fitted_attributes: ClassVar[dict[str, str]] = {
        "task_ : str": "The task that it was fitted for, such as 'single' or 'regression'.",
        "n_features_in_ : int": "The number of columns of X.",
        "feature_names_in_ : ndarray of str": "The names of those columns, if X had names.",
    }
    """What `fit` sets, for `help()`."""
    foreign: ClassVar[bool] = False
    """Whether it runs code from outside fsbench, which only a worker process may do."""

    random_state: Annotated[int, Field(ge=0)] | None = 0
    """The seed of every random draw. With None, each fit draws differently."""
    ties: Ties | None = None
    """With `first` or `weka`, the earlier of two equally near rows wins. Otherwise the order of the rows has no say.

    Of two features with equal scores, the lower column wins, unless `random` draws an order or `weka` asks for Weka's.
    """

    def check(self) -> None:
        """Raise InputError if the parameters are invalid. A subclass adds what annotations cannot say."""
        kind: Any = type(self)  # a subclass with its own `__init__` may take only some of the parameters
        check_parameters(kind, {name: value for name, value in self.params().items() if name in parameters_of(kind)})
        for part in self.parts():
            part.check()

    def check_data(self, data: Training) -> None:
        """Raise InputError if the parameters cannot suit data of this shape. It runs before any fit."""

    def check_classes(self, data: Training) -> None:
        """Raise InputError if a parameter, of this method or of a part, names a class that the data does not have."""
        for part in self.parts() if data.task in SINGLE else ():  # otherwise a part may get a derived problem
            part.check_classes(data)

    def parts(self) -> Sequence[Method]:
        """The methods that this one is made of."""
        return ()

    def learns_from_gaps(self) -> bool:
        """Whether it, or a model inside it, can learn from where values are missing."""
        return any(part.learns_from_gaps() for part in self.parts())

    def params(self) -> dict[str, Any]:
        return {own.name: getattr(self, own.name) for own in fields(self)}  # type: ignore[arg-type]

    def with_params(self, **params: Any) -> Self:
        """A copy with other parameters."""
        changed = copy.copy(self)
        for name, value in params.items():
            setattr(changed, name, value)
        return changed

    def seeded(self, seed: int | None) -> Self:
        """A copy whose random draws depend on `seed` too, as when it runs on one split of many."""
        return self.with_params(random_state=None if seed is None else derive_seed(seed, self.random_state))

    def generator(self, purpose: str = "") -> np.random.Generator:
        """Random numbers; each purpose has its own stream."""
        return np.random.default_rng(None if self.random_state is None else derive_seed(self.random_state, purpose))

    def under_tie_rule(self, train: Training) -> Training:
        """The rows with this method's rule for ties. Without one, it follows the run or the method around it."""
        if self.ties is None or train.ties_by_position == (self.ties != "random"):
            return train
        return replace(train, ties_by_position=self.ties != "random")

    def in_fair_order(self, train: Training) -> Training:
        """The rows for a method that reads their order: as they came if `ties` says so, or else in a neutral order."""
        return in_neutral_order(self.under_tie_rule(train))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.sparse = True
        return tags


def common_tasks(methods: Collection[Method]) -> Tasks:
    return tuple(task for task in ANY_TASK if all(task in method.tasks for method in methods))
