"""Whether other people's selectors take the targets, and whether they can do without them."""

import inspect
from collections.abc import Callable
from typing import Any

from sklearn.utils import get_tags

from fsbench.parameters import signature_of

_POSITIONAL = (
    inspect.Parameter.POSITIONAL_ONLY,
    inspect.Parameter.POSITIONAL_OR_KEYWORD,
    inspect.Parameter.VAR_POSITIONAL,
)
_NEVER_TARGETS = "k", "K", "n_features", "n_features_to_select", "n_selected_features", "random_state"
_SCORES_OF_CLASSES = "f_classif", "chi2", "mutual_info_classif"


def target_parameter(function: Callable[..., Any]) -> inspect.Parameter | None:
    """Return the parameter after X, unless its name or its default shows that it is a setting."""
    positional = [own for own in signature_of(function).parameters.values() if own.kind in _POSITIONAL]
    if positional and positional[0].kind is inspect.Parameter.VAR_POSITIONAL:
        return positional[0]
    if len(positional) < 2 or (second := positional[1]).name in _NEVER_TARGETS:
        return None
    return second if second.name in ("y", "Y") or second.default is None or second.default is second.empty else None


def call_with_data(function: Callable[..., Any], X: Any, y: Any, /, **options: Any) -> Any:
    """Call a function or a `fit` with X, and with y if it takes that."""
    return function(X, y, **options) if target_parameter(function) else function(X, **options)


def function_needs_targets(function: Callable[..., Any]) -> bool:
    parameter = target_parameter(function)
    return parameter is not None and parameter.default is parameter.empty


def estimator_needs_targets(estimator: Any) -> bool:
    """`SelectKBest` and `SelectFromModel` say that y is optional, so what they hold is asked too."""
    if function_needs_targets(estimator.fit):
        return True
    if hasattr(estimator, "__sklearn_tags__") and get_tags(estimator).target_tags.required:
        return True
    if callable(score := getattr(estimator, "score_func", None)):
        return function_needs_targets(score)
    return hasattr(inner := getattr(estimator, "estimator", None), "fit") and estimator_needs_targets(inner)


def scores_classes(estimator: Any) -> bool:
    """Whether it uses one of scikit-learn's scores that would take each value of a quantity for a class."""
    return getattr(getattr(estimator, "score_func", None), "__name__", "") in _SCORES_OF_CLASSES
