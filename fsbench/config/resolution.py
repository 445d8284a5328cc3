"""Resolving a config's names into labelled selectors, models and metrics. No data is needed for that."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import product
from math import prod
from typing import Any, NamedTuple

from fsbench.composites import Chain
from fsbench.composites.tuning import AutoSize, TunedModel, TunedSelector
from fsbench.config.paths import Located
from fsbench.config.schema import Config, Entry, Inner, ModelEntry, SelectorEntry
from fsbench.data.tasks import Task
from fsbench.errors import InputError, Keys, under, unknown
from fsbench.estimator.base import Method
from fsbench.estimator.by_class import is_one_for_each_class
from fsbench.estimator.declaration import Declaration
from fsbench.estimator.model import MODEL_KINDS, Model, models_of
from fsbench.evaluation.metrics import METRICS, Metric
from fsbench.evaluation.outcome import Outcome
from fsbench.parameters import check_parameters
from fsbench.selectors import SELECTORS, Selector
from fsbench.selectors.baselines import All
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
class NamedModel:
    label: str
    model: Model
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


def _tuned(entry: ModelEntry, variants: list[Variant], make: Callable[..., Method]) -> list[Variant]:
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
    variants = [
        Variant(text, method.with_params(threshold=entry.threshold)) for text, method in _tuned(entry, variants, tuned)
    ]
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
        steps.append([Variant(text, method.with_params(n_features=step.n_features)) for text, method in variants])
        declarations += used
    _check_grid_size(prod(map(len, steps)))
    chains = [
        Variant(
            ", ".join(step.setting for step in chosen if step.setting), Chain(steps=[step.method for step in chosen])
        )
        for chosen in product(*steps)
    ]
    return "+".join(labels), chains, declarations


def _named_selectors(entry: SelectorEntry, keys: Keys, inner: Inner) -> list[NamedSelector]:
    with under(*keys):
        label, variants, declarations = _build_selectors(entry, inner)
    sizes = entry.n_features
    if sizes is None and entry.steps and isinstance(entry.steps[-1].n_features, int):
        sizes = entry.steps[-1].n_features
    return [NamedSelector(_labelled(label, v), v.method, sizes, entry.datasets, declarations, keys) for v in variants]


def _named_models(kind: str, entry: ModelEntry, keys: Keys, inner: Inner) -> list[NamedModel]:
    with under(*keys):
        declaration = models_of(kind)[entry.name]
        tuned = partial(TunedModel, metric=inner.metric, folds=inner.folds)
        variants = _tuned(entry, _grid(declaration, entry.params, entry.tune), tuned)
    label = entry.label or _as_written(entry.name)
    return [NamedModel(_labelled(label, variant), variant.method, [declaration], keys) for variant in variants]


def _named_metric(entry: Entry, keys: Keys) -> NamedMetric:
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


@dataclass(frozen=True)
class Resolved:
    """The methods and metrics that a config names. Where it names none, a task's defaults stand in."""

    config: Config
    selectors: list[NamedSelector]
    models: dict[str, list[NamedModel]]
    """By kind. A kind for which the config names no model is absent."""
    metrics: list[NamedMetric] | None

    def models_for(self, task: Task) -> list[NamedModel]:
        kind = task.model_kind
        default = ModelEntry(name=task.default_model)
        return self.models.get(kind) or _named_models(kind, default, (f"{kind}s",), self.config.inner)

    def metrics_for(self, task: Task) -> list[NamedMetric]:
        """In a config that mixes tasks, a metric serves the data sets that it fits."""
        metrics = self.metrics or [_named_metric(Entry(name=name), ("metrics",)) for name in task.default_metrics]
        return [named for named in metrics if task in named.metric.tasks]


def resolve(config: Config) -> Resolved:
    """Look up every name and check every parameter, so that a misspelling does not wait for the data to load."""
    with under("inner"):
        AutoSize(selector=All(), **config.inner.model_dump()).check()
    selectors = [
        named
        for position, entry in enumerate(config.selectors)
        for named in _named_selectors(entry, ("selectors", position), config.inner)
    ]
    models: dict[str, list[NamedModel]] = {}
    for kind in MODEL_KINDS:
        for position, entry in enumerate(getattr(config, f"{kind}s") or ()):
            models.setdefault(kind, []).extend(_named_models(kind, entry, (f"{kind}s", position), config.inner))
        check_labels(f"{kind}s", ((named.label, named.keys) for named in models.get(kind, ())))
    metrics = [_named_metric(entry, ("metrics", position)) for position, entry in enumerate(config.metrics or ())]
    check_labels("metrics", ((named.label, named.keys) for named in metrics))
    labels = [named.label for named in selectors]
    if config.report.baseline not in (None, *labels):
        raise InputError(unknown("selector", config.report.baseline, labels), "report", "baseline")
    return Resolved(config, selectors, models, metrics or None)
