"""The names under which other people's selectors take a size, and under which they keep what they found."""

import dis
import inspect
import re
from functools import cache
from typing import Any

import numpy as np

from fsbench.data.training import dense
from fsbench.errors import InputError
from fsbench.parameters import parameters_of
from fsbench.selectors.answers import Answer, Form, Reader
from fsbench.selectors.plugin_targets import target_parameter

_SIZE = re.compile(
    r"(n|nb|num|number|k|top)_?(of_)?(selected_|top_|best_)?(features?|feats?|fea|variables|vars|columns|cols)"
    r"(_to_select|_to_keep|_selected)?|(n|num)_?(to_)?(select|selected|keep|top|best)|top_?[kn]|k_?best|subset_size",
    re.IGNORECASE,
)
_BEST_SUBSET_SIZES = ("support_size", "n_nonzero_coefs")
_SUBSETS = (
    "support_",
    "support_mask_",
    "features_to_drop_",
    "k_feature_idx_",
    "best_idx_",
    "selected_features_",
    "selected_indices_",
    "selected_",
)
_SCORES = (
    "scores_",
    "feature_importances_",
    "variances_",
    "ranking_",
    "coef_",
    "feature_performance_",
    "performance_drifts_",
    "information_values_",
    "relevance_",
)
_ORDERS = (
    "order_",
    "ranking_",
    "top_features_",
    *(name for name in _SUBSETS if name.startswith("selected")),
    "scores_",
)


def is_surely_size(name: str) -> bool:
    """Whether a parameter's name can mean nothing else. `k` may also count neighbours or clusters."""
    return bool(_SIZE.fullmatch(name))


@cache
def size_parameter(target: Any) -> str | None:
    """The parameter by which a function or class is told how many features to select."""
    is_class = inspect.isclass(target)
    own = dict(list(parameters_of(target).items())[0 if is_class else 2 if target_parameter(target) else 1 :])
    names = list(own)
    if (code := getattr(target, "__code__", None)) and code.co_flags & inspect.CO_VARKEYWORDS:
        names += [text for text in code.co_consts if isinstance(text, str)]  # as in kwargs["n_selected_features"]
    sure = sorted(filter(is_surely_size, names), key=lambda name: "select" not in name)
    likely = [name for name in ("k", "K", *["n_components"] * is_class) if name in own]
    required = [name for name in ("n", "size", "max_features") if name in own and own[name].default is own[name].empty]
    return next(iter([*sure, *likely, *required]), None)


@cache
def chooses_subset(target: Any) -> bool:
    """Whether a class keeps some columns and rejects the rest. A plan must know before any fit, so its code is read."""
    names = parameters_of(target).keys()
    if not inspect.isclass(target):
        return False
    if hasattr(target, "get_support") or not names.isdisjoint(_BEST_SUBSET_SIZES):
        return True
    methods = (
        inspect.unwrap(member)
        for kind in target.__mro__
        for member in vars(kind).values()
        if inspect.isfunction(member)
    )
    steps = (step for method in methods if inspect.isfunction(method) for step in dis.get_instructions(method))
    attributes = {*dir(target), *(step.argval for step in steps if step.opname == "STORE_ATTR")}
    return "support_vectors_" not in attributes and not attributes.isdisjoint(_SUBSETS)


def optional_size_parameter(target: Any) -> str | None:
    """The parameter by which a class that finds its own size can be told one."""
    names = (*_BEST_SUBSET_SIZES, "max_features") if chooses_subset(target) else ()
    return next((name for name in names if name in parameters_of(target)), None)


def read_estimator(estimator: Any, width: int, form: Form | None) -> Answer:
    """Read the scores, order or subset from a fitted estimator's attributes."""
    kind = type(estimator).__name__

    def first(names: tuple[str, ...]) -> tuple[str | None, Any, Reader]:
        name = next((name for name in names if getattr(estimator, name, None) is not None), None)
        reader = Reader(f"{kind}.{name}", width, list(getattr(estimator, "feature_names_in_", ())))
        return name, name and getattr(estimator, name), reader

    if form in ("order", "order1"):
        name, value, reader = first(_ORDERS)
        if name is None:
            raise InputError(f"after `fit`, {kind} must have its order of columns in `order_` or `ranking_`.")
        return reader.read(value, form)
    subset = Answer()
    if form != "scores" and not hasattr(estimator, "support_vectors_"):  # an SVM's `support_` lists rows
        subset = _subset(*first(("get_support", *_SUBSETS)))
    scored = _scores(*first(_SCORES), form, beside_subset=subset.columns is not None)
    if scored.scores is None and scored.columns is None and subset.columns is None:
        raise InputError(f"after `fit`, {kind} must have `scores_` (one for each column) or `get_support()`.")
    if form == "mask" and subset.columns is None and scored.columns is None:
        return first(_SCORES)[2].read(scored.scores, form)
    if scored.scores is not None and np.shape(history := getattr(estimator, "importance_history_", ()))[1:] == (width,):
        # Boruta gives the rank 1 to all that it confirms, so their importances decide among them.
        scored = Answer(scored.scores + np.nansum(history, axis=0).argsort().argsort() / width)
    return scored if subset.columns is None else Answer(scored.scores, subset.columns)


def _subset(name: str | None, value: Any, reader: Reader) -> Answer:
    if name == "features_to_drop_":
        return Answer(columns=np.setdiff1d(np.arange(reader.width), reader.columns(value)))
    return Answer() if name is None else reader.subset(value() if name == "get_support" else value)


def _scores(name: str | None, value: Any, reader: Reader, form: Form | None, beside_subset: bool) -> Answer:
    if name is None or (name == "relevance_" and len(value) != reader.width):
        return Answer()
    if name == "coef_":  # a column with no weight is not in the model
        weights = np.atleast_2d(dense(value))
        scores: Any = reader.scores(np.linalg.norm(weights, axis=0 if weights.shape[1] == reader.width else 1)).scores
        return Answer(scores, None if form == "scores" or np.all(scores) else np.flatnonzero(scores))
    if name == "ranking_" and beside_subset and np.shape(value) != (reader.width,):
        return Answer()
    if name == "ranking_":
        if (ranks := reader.scores(value).scores) is None or ranks.min() < 1:
            raise InputError(
                f"{reader.who} must give each column's rank, from 1, as scikit-learn's RFE does. "
                "If it lists columns in order, write `returns: order` beside its `name`."
            )
        return Answer(-ranks)
    return reader.read(value, None) if name == "scores_" and not (form or beside_subset) else reader.scores(value)
