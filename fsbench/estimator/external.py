"""What adapters of other people's estimators and functions share."""

import inspect
import random
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.utils import get_tags

from fsbench.arrays import Matrix
from fsbench.data.training import dense
from fsbench.errors import InputError, under, unknown
from fsbench.estimator.by_class import Numbering
from fsbench.estimator.declaration import Declaration, name_and_params
from fsbench.estimator.plugins import is_reference, load_reference
from fsbench.parameters import parameters_of, settle_annotations, signature_of


@dataclass(frozen=True)
class ExternalMethod(Declaration):
    """A method from outside fsbench. Its `factory` is an adapter, which holds a reference and its parameters."""

    reference: str
    defaults: dict[str, Any]
    trusted: bool = False

    @property
    def summary(self) -> str:
        return f"{self.reference}{''.join(f', {key}={value}' for key, value in self.defaults.items())}."

    @property
    def description(self) -> str:
        return self.summary

    @property
    def parameters(self) -> dict[str, Any]:
        found = parameters_of(load_reference(self.reference, self.trusted))
        return {name: p.default for name, p in found.items() if p.default is not p.empty} | self.defaults

    def build(self, params: dict[str, Any]) -> Any:
        with under("name"):
            load_reference(self.reference, self.trusted)
        with under("params"):
            method = self.factory(source=self.reference, options=self.defaults | params)
            method.check()
        return method


def check_names(target: Callable[..., Any], options: dict[str, Any], skip: int = 0) -> None:
    """`skip` leading parameters take the data."""
    signature = signature_of(target).parameters.values()
    own = dict(list(parameters_of(target).items())[skip:])
    if not any(p.kind is p.VAR_KEYWORD for p in signature):
        for key in options.keys() - own.keys():
            raise InputError(unknown("parameter", key, own), key)
    for key in sorted(key for key, p in own.items() if p.default is p.empty and key not in options):
        raise InputError(f"{target.__name__} needs the parameter '{key}'. Add it under `params`.")


def _resolved(value: Any, named: Callable[[str, dict[str, Any]], Any]) -> Any:
    """A parameter that names a method becomes that estimator, or scoring function."""
    if type(value) in (list, tuple):  # such as the steps of a pipeline, each a name and an estimator
        return type(value)(_resolved(item, named) for item in value)
    if not is_reference(value) and not (isinstance(value, dict) and "name" in value):
        return value
    name, params = name_and_params(value)
    if not is_reference(name):
        return named(name, params)
    found = load_reference(name, trusted=name.startswith("sklearn.feature_selection:"))
    return construct(found, params, named) if inspect.isclass(found) else found


def construct(
    kind: type, options: dict[str, Any], named: Callable[[str, dict[str, Any]], Any], numbering: Numbering | None = None
) -> Any:
    """An estimator with checked parameters. `named` makes the classifiers that they name.

    With a `numbering`, the parameters that are keyed by class get the numbers that the estimator will see.
    """
    settle_annotations(kind)
    check_names(kind, options)
    resolved = {}
    for key, value in options.items():
        with under(key):
            wants_one = key in ("estimator", "classifier", "base_classifier") and isinstance(value, str)
            resolved[key] = _resolved({"name": value} if wants_one else value, named)
    if numbering and not hasattr(kind, "set_params"):
        resolved = numbering.params(resolved)
    try:
        estimator = kind(**resolved)
        if hasattr(estimator, "_parameter_constraints"):
            estimator._validate_params()
    except Exception as error:
        raise InputError(f"{error}", *(key for key in options if f"'{key}'" in str(error))) from None
    return numbering.estimator(estimator) if numbering else estimator


def takes_sparse(estimator: Any) -> bool:
    return hasattr(estimator, "__sklearn_tags__") and get_tags(estimator).input_tags.sparse


def own_copy(estimator: Any, X: Matrix) -> Matrix:
    """A copy that foreign code may alter; sparse only for an estimator that says it takes sparse input."""
    if sparse.issparse(X) and takes_sparse(estimator):
        # LinearSVC and the forests refuse 64-bit indices, so they are narrowed wherever they fit.
        index_type = sparse.get_index_dtype(maxval=max(X.nnz, *X.shape))
        return sparse.csr_array((X.data.copy(), X.indices.astype(index_type), X.indptr.astype(index_type)), X.shape)
    return dense(X) if sparse.issparse(X) else X.copy()


@contextmanager
def seeded(estimator: Any, seed: int | None) -> Iterator[None]:
    """Seed an estimator that has no seed, and for the while the global generators that foreign code may use."""
    if hasattr(estimator, "get_params"):
        unset = (key for key, value in estimator.get_params().items() if key.endswith("random_state") and value is None)
        if params := dict.fromkeys(unset, seed):
            estimator.set_params(**params)
    states = random.getstate(), np.random.get_state()
    random.seed(seed)
    np.random.seed(seed)
    try:
        yield
    finally:
        random.setstate(states[0])
        np.random.set_state(states[1])
