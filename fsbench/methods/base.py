"""The base of selectors and classifiers: a scikit-learn estimator whose parameters are annotated attributes."""

import copy
from collections.abc import Collection, Sequence
from dataclasses import dataclass, fields
from typing import Annotated, Any, ClassVar, Self, dataclass_transform

import numpy as np
from pydantic import Field
from sklearn.base import BaseEstimator

from fsbench.data.training import Training
from fsbench.evaluation.seeds import derive_seed
from fsbench.parameters import check_parameters
from fsbench.registry import ANY_TASK, SINGLE, Task


@dataclass_transform(kw_only_default=True, eq_default=False)
class _Parameters(BaseEstimator):
    def __init_subclass__(cls, **kwargs: Any) -> None:
        dataclass(cls, kw_only=True, eq=False, repr=False)
        super().__init_subclass__(**kwargs)


class Method(_Parameters):
    tasks: ClassVar[tuple[Task, ...]] = SINGLE
    foreign: ClassVar[bool] = False
    """Whether it runs code from outside fsbench, which only a worker process may do."""

    random_state: Annotated[int, Field(ge=0)] | None = 0

    def check(self) -> None:
        """Raise InputError if the parameters are invalid. A subclass adds what annotations cannot say."""
        check_parameters(type(self), self.params())
        for part in self.parts():
            part.check()

    def check_data(self, data: Training) -> None:
        """Raise InputError if the parameters cannot suit data of this shape. It runs before any fit."""

    def parts(self) -> Sequence[Method]:
        """The methods that this one is made of."""
        return ()

    def params(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(self)}  # type: ignore[arg-type]

    def but(self, **params: Any) -> Self:
        """A copy with other parameters."""
        changed = copy.copy(self)
        for name, value in params.items():
            setattr(changed, name, value)
        return changed

    def seeded(self, seed: int | None) -> Self:
        """A copy whose random draws depend on `seed` too, as when it runs on one split of many."""
        return self.but(random_state=None if seed is None else derive_seed(seed, self.random_state))

    def generator(self, purpose: str = "") -> np.random.Generator:
        """Random numbers; each purpose has its own stream."""
        return np.random.default_rng(None if self.random_state is None else derive_seed(self.random_state, purpose))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.sparse = True
        return tags


def common_tasks(methods: Collection[Method]) -> tuple[Task, ...]:
    return tuple(task for task in ANY_TASK if all(task in method.tasks for method in methods))
