"""Selectors by name or import path, also where one is another method's parameter."""

from typing import Any

from fsbench.methods.declaration import name_and_params
from fsbench.selectors import SELECTORS, Selector

type SelectorLike = str | dict[str, Any] | Selector
"""A name, `{name: ..., params: {...}}` or a selector."""


def make_selector(name: str, **params: Any) -> Selector:
    """A selector by its name in `fsbench list selectors`. `n_features` and `threshold` are parameters too."""
    return SELECTORS[name].build(params)


def as_selector(given: SelectorLike) -> Selector:
    if isinstance(given, Selector):
        return given
    name, params = name_and_params(given)
    return make_selector(name, **params)
