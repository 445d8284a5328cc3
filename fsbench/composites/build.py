"""Builds selectors from names or import paths, including those that are given as another method's parameter."""

from typing import Any

from fsbench.estimator.declaration import name_and_params
from fsbench.estimator.plugins import forget_edited
from fsbench.selectors import SELECTORS, Selector
from fsbench.selectors.plugin import ExternalSelector, declared

type SelectorLike = str | dict[str, Any] | Selector
"""A selector's name, a mapping `{name: ..., params: {...}, returns: ...}`, or a selector itself."""


def make_selector(name: str, **params: Any) -> Selector:
    """Build a selector from its name in `fsbench list selectors`, or from `file.py:name` or `package.module:Class`.

    `n_features` and `threshold` are parameters too, and so is a plugin's `returns`.
    """
    forget_edited()
    declaration = SELECTORS[name]
    if not isinstance(declaration, ExternalSelector):
        return declaration.build(params)
    common = (key for key in ("threshold", "ties", "random_state") if key in params and not declaration.takes(key))
    ours = {key: params.pop(key) for key in [*common, *params.keys() & {"n_features"}]}
    selector = declaration.build(params).with_params(**ours)
    selector.check()
    return selector


def as_selector(given: SelectorLike) -> Selector:
    if isinstance(given, Selector):
        return given
    if isinstance(given, dict) and "returns" in given:
        return declared(as_selector({key: given[key] for key in given.keys() - {"returns"}}), given["returns"])
    name, params = name_and_params(given)
    return SELECTORS[name].build(params)
