"""From a config's entries to labelled selectors, classifiers and metrics."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import product
from math import prod
from typing import Any, NamedTuple

from fsbench.classifiers import CLASSIFIERS, Classifier
from fsbench.composites import Chain
from fsbench.composites.tuning import TunedClassifier, TunedSelector
from fsbench.errors import InputError, Keys, under
from fsbench.evaluation.metrics import METRICS, Metric
from fsbench.evaluation.outcome import Outcome
from fsbench.experiment.config import ClassifierEntry, Entry, Inner, SelectorEntry
from fsbench.experiment.paths import Located
from fsbench.methods.base import Method
from fsbench.methods.by_class import is_one_for_each_class
from fsbench.methods.declaration import Declaration
from fsbench.parameters import check_parameters
from fsbench.selectors import SELECTORS, Selector
from fsbench.selectors.plugin import declared

MAX_VARIANTS = 1000


@dataclass(frozen=True)
class NamedSelector:
    label: str
    selector: Selector
    sizes: Any
    """Its own `n_features`, if it has any."""
    datasets: list[str] | None
    declarations: list[Declaration]
    keys: Keys


@dataclass(frozen=True)
class NamedClassifier:
    label: str
    classifier: Classifier
    declarations: list[Declaration]
    keys: Keys


@dataclass(frozen=True)
class NamedMetric:
    label: str
    metric: Metric
    params: dict[str, Any]
    keys: Keys

    @cached_property
    def key(self) -> str:
        return f"{self.metric.name}{sorted(self.params.items())}"

    def __call__(self, outcome: Outcome) -> float:
        return self.metric.compute(outcome, **self.params)


class Variant(NamedTuple):
    """One point of a grid of parameters. `setting` names the values that vary, as in "bins=2, beta=0.5"."""

    setting: str
    method: Any


def _is_one_value(declaration: Declaration, params: dict[str, Any], key: str) -> bool:
    """Whether a list is what the parameter takes, rather than a list of values to try."""
    if (by_class := is_one_for_each_class(key, params[key])) is not None:
        return by_class
    if isinstance(declaration.parameters.get(key), list | tuple):
        return not all(isinstance(value, list) for value in params[key])
    if declaration.fidelity == "external" and not declaration.name.startswith("sklearn."):
        return False
    others = {name: value for name, value in params.items() if not isinstance(value, list)}
    try:
        declaration.build(others | {key: params[key]})
    except InputError:
        return False
    return True


def _grid(declaration: Declaration, params: dict[str, Any], tune: bool) -> list[Variant]:
    lists = (key for key in sorted(params) if isinstance(params[key], list) and params[key])
    varied = [key for key in lists if (tune and key == "class_weight") or not _is_one_value(declaration, params, key)]
    _check_grid_size(prod(len(params[key]) for key in varied))
    points = (dict(zip(varied, values, strict=True)) for values in product(*(params[key] for key in varied)))
    return [
        Variant(
            ", ".join(f"{key}={_as_written(value)}" for key, value in point.items()), declaration.build(params | point)
        )
        for point in points
    ]


def _check_grid_size(count: int) -> None:
    if count > MAX_VARIANTS:
        raise InputError(
            f"these lists make {count:,} variants, and the limit is {MAX_VARIANTS:,}. Shorten them.", "params"
        )


def _as_written(value: Any) -> str:
    return value.written if isinstance(value, Located) else str(value)


def _tuned(entry: ClassifierEntry, variants: list[Variant], make: Callable[..., Method]) -> list[Variant]:
    if not entry.tune:
        return variants
    if len(variants) < 2:
        raise InputError("there is nothing to tune. Give a parameter a list of values.", "tune")
    return [Variant("", make(variants=dict(variants)))]


def _labelled(label: str, variant: Variant) -> str:
    return f"{label}({variant.setting})" if variant.setting else label


def _build_selectors(entry: SelectorEntry, inner: Inner) -> tuple[str, list[Variant], list[Declaration]]:
    if (entry.name is None) == (entry.steps is None):
        raise InputError("give a selector either a `name` or `steps`.")
    if entry.threshold is not None and entry.n_features is not None:
        raise InputError("give a selector either `n_features` or a `threshold`, not both.", "threshold")
    if entry.name == "all" and (entry.threshold, entry.n_features) != (None, None):
        raise InputError("'all' keeps every feature. Remove its size.", "n_features")
    if entry.name is None:
        label, variants, declarations = _build_chains(entry, inner)
    else:
        label, declarations = _as_written(entry.name), [SELECTORS[entry.name]]
        for key in sorted(entry.params.keys() & {"n_features", "threshold", "ties"}):
            if declarations[0].fidelity != "external":
                where = "at the top of the config" if key == "ties" else "beside `name`"
                raise InputError(f"'{key}' does not go under `params`. Write it {where}.", "params", key)
        grid = _grid(declarations[0], entry.params, entry.tune)
        variants = [Variant(text, declared(method, entry.returns)) for text, method in grid]
    tuned = partial(TunedSelector, **inner.model_dump(exclude={"max_features"}))
    variants = [Variant(text, method.but(threshold=entry.threshold)) for text, method in _tuned(entry, variants, tuned)]
    return entry.label or label, variants, declarations


def _build_chains(entry: SelectorEntry, inner: Inner) -> tuple[str, list[Variant], list[Declaration]]:
    if entry.params:
        raise InputError("a chain has no parameters of its own. Give them to its steps.", "params")
    if entry.returns:
        raise InputError("`returns` describes one plugin. Write it in that step.", "returns")
    labels, steps, declarations = [], [], []
    for position, step in enumerate(entry.steps or []):
        with under("steps", position):
            if not isinstance(step.n_features, int | float | None) or step.datasets is not None:
                raise InputError("a step takes one size. Put other sizes and `datasets` beside `steps`.", "n_features")
            label, variants, used = _build_selectors(step, inner)
        labels.append(label)
        steps.append([Variant(text, method.but(n_features=step.n_features)) for text, method in variants])
        declarations += used
    _check_grid_size(prod(map(len, steps)))
    chains = [
        Variant(
            ", ".join(step.setting for step in chosen if step.setting), Chain(steps=[step.method for step in chosen])
        )
        for chosen in product(*steps)
    ]
    return "+".join(labels), chains, declarations


def named_selectors(entry: SelectorEntry, keys: Keys, inner: Inner) -> list[NamedSelector]:
    with under(*keys):
        label, variants, declarations = _build_selectors(entry, inner)
    sizes = entry.n_features
    if sizes is None and entry.steps and isinstance(entry.steps[-1].n_features, int):
        sizes = entry.steps[-1].n_features
    return [NamedSelector(_labelled(label, v), v.method, sizes, entry.datasets, declarations, keys) for v in variants]


def named_classifiers(entry: ClassifierEntry, keys: Keys, inner: Inner) -> list[NamedClassifier]:
    with under(*keys):
        declaration = CLASSIFIERS[entry.name]
        tuned = partial(TunedClassifier, metric=inner.metric, folds=inner.folds)
        variants = _tuned(entry, _grid(declaration, entry.params, entry.tune), tuned)
    label = entry.label or _as_written(entry.name)
    return [NamedClassifier(_labelled(label, variant), variant.method, [declaration], keys) for variant in variants]


def named_metric(entry: Entry, keys: Keys) -> NamedMetric:
    with under(*keys):
        metric = METRICS[entry.name]
        with under("params"):
            check_parameters(metric.compute, entry.params)
    return NamedMetric(entry.label or entry.name, metric, entry.params, keys)


def check_labels(kind: str, labelled: Iterable[tuple[str, Keys]]) -> None:
    seen = set()
    for label, keys in labelled:
        if label in seen:
            raise InputError(f"two {kind} are labelled '{label}'. Give one of them another `label`.", *keys)
        seen.add(label)
