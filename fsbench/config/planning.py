"""From a config to a plan, with everything checked before any of it runs."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from typing import Any

from fsbench.composites.tuning import AutoSize, Tuning
from fsbench.config.document import Document
from fsbench.config.paths import with_paths
from fsbench.config.plan import DatasetPlan, Plan, PlannedSelector, Protocol
from fsbench.config.resolution import NamedSelector, Resolved, check_labels, resolve
from fsbench.config.schema import Config, Validation
from fsbench.config.sizes import beyond, resolve_sizes
from fsbench.config.splitting import (
    fixed_training_rows,
    make_resamples,
    make_splits,
    method_of,
    repeats_of,
    shuffled_targets,
)
from fsbench.data.dataset import Dataset, FixedSplit, given_split
from fsbench.errors import InputError, suggest, under, unknown
from fsbench.estimator.base import Method
from fsbench.estimator.plugins import forget_edited
from fsbench.evaluation.metrics import METRICS
from fsbench.evaluation.seeds import derive_seed
from fsbench.loading.load import load, to_download
from fsbench.loading.screening import screened
from fsbench.loading.source import Source
from fsbench.parameters import validated
from fsbench.selectors.baselines import All
from fsbench.selectors.plugin import PluginSelector

MAX_TASKS = 2_000_000
MAX_SPLIT_ROWS = 200_000_000


@contextmanager
def _on(dataset: Dataset) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"on the data set '{dataset.name}', {error}", *error.keys) from None


def _tunes(method: Method) -> bool:
    return isinstance(method, Tuning) or any(map(_tunes, method.parts()))


def _check_data(method: Method, dataset: Dataset) -> None:
    if dataset.task in method.tasks:
        if not dataset.task.supervised and _tunes(method):
            raise InputError(
                f"`n_features: auto` and `tune` choose by the labels, which are hidden in {dataset.task.adjective}. "
                "Give the number of features (with `select`, as -k), and do not tune."
            )
        method.check_data(dataset.everything)
        method.check_classes(dataset.everything)


def _planned_selectors(named: NamedSelector, config: Config, dataset: Dataset) -> list[PlannedSelector]:
    selector, width = named.selector.with_params(ties=config.ties), dataset.shape[1]
    asked = named.sizes or config.n_features
    if named.sizes is None and selector.sets_own_size:
        selectors = [PlannedSelector(named.label, selector, (width if isinstance(selector, All) else "own",))]
    elif asked == "auto":
        sizing = AutoSize(selector=selector, ties=config.ties, **config.inner.model_dump())
        selectors = [PlannedSelector(named.label, sizing, ("auto",))]
    else:
        with under(*(() if named.sizes is None else named.keys)):
            sizes, left_out = resolve_sizes(asked, width), tuple(beyond(asked, width))
        batches = [sizes] if selector.nested else [[size] for size in sizes]
        if isinstance(selector, PluginSelector) and len(batches[0]) > 1:
            selector = selector.with_params(fewest=sizes[0])
        selectors = [
            PlannedSelector(named.label, selector.with_params(n_features=own[-1]), tuple(own), left_out)
            for own in batches
        ]
    with under(*named.keys):
        _check_data(selectors[-1].selector, dataset)
    return selectors


def _check_tasks(resolved: Resolved, datasets: list[Dataset]) -> None:
    """Refuse a metric or a kind of model that no data set uses, and a data set that no metric fits."""
    tasks = {dataset.task for dataset in datasets}
    for dataset in datasets:
        task = dataset.task
        for named in resolved.metrics or ():
            if not resolved.metrics_for(task) or tasks.isdisjoint(named.metric.tasks):
                advice = suggest(named.metric.name, (metric.name for metric in METRICS if task in metric.tasks))
                raise InputError(f"'{named.metric.name}' does not fit {task.adjective} data. {advice}", *named.keys)
        for kind in resolved.models.keys() - {task.model_kind for task in tasks}:
            raise InputError(
                f"no data set takes {kind}s: '{dataset.name}' is {task.adjective} data. "
                f"Write `{task.model_kind}s` instead, or set the data set's `task`.",
                f"{kind}s",
            )


def _plan_dataset(resolved: Resolved, dataset: Dataset) -> DatasetPlan:
    config, models = resolved.config, resolved.models_for(dataset.task)
    own = [named for named in resolved.selectors if named.datasets is None or dataset.name in named.datasets]
    check_labels("selectors", ((named.label, named.keys) for named in own))
    with _on(dataset):
        selectors = [planned for named in own for planned in _planned_selectors(named, config, dataset)]
        for judge in models:
            with under(*judge.keys):
                _check_data(judge.model, dataset)
        with under("validation"):
            method = method_of(config.validation, dataset, dataset.task)
            splits, dataset = make_splits(config.validation, dataset, config.seed, as_weka=config.ties == "weka")
        with under("stability"):
            resamples = make_resamples(config.stability, dataset, config.seed) if config.stability else []
    hide_labels = config.hide_labels if dataset.task.supervised else None  # otherwise all are hidden anyway
    return DatasetPlan(
        dataset,
        method,
        splits,
        resamples,
        selectors,
        models,
        resolved.metrics_for(dataset.task),
        Protocol(config.scale, config.seed, hide_labels, ties_by_position=config.ties != "random"),
    )


def _checks(config: Config, part: DatasetPlan) -> Iterator[DatasetPlan]:
    def again(check: str, **changes: Any) -> DatasetPlan:
        return replace(part, check=check, selectors=[replace(planned) for planned in part.selectors], **changes)

    if config.checks.shuffled_labels:
        targets = shuffled_targets(part.dataset, derive_seed(config.seed, "shuffle"))
        yield again("shuffled_labels", dataset=replace(part.dataset, targets=targets))
    if config.checks.selection_bias and part.holds_out_rows:
        yield again("selection_bias", protocol=part.protocol._replace(leaky=True), resamples=[])


def _check_size(config: Config, selectors: list[NamedSelector], models: int, datasets: list[Dataset]) -> None:
    """Estimated before any split is drawn, so that the refusal is quick."""
    validation, resamples = config.validation, config.stability.resamples if config.stability else 0
    tasks = rows = 0
    for dataset in datasets:
        with under("validation"):
            method = method_of(validation, dataset, dataset.task)
        repeats = repeats_of(validation, method)
        splits = repeats * (validation.folds if method == "kfold" else 1)
        with suppress(InputError):  # an impossible size is reported with its place later
            fits = sum(_fits(named, config, dataset.shape[1]) for named in selectors)
            tasks += fits * (splits * (1 + models) + resamples)
        rows += dataset.shape[0] * (min(splits, repeats * dataset.shape[0]) + resamples)
    if tasks > MAX_TASKS or rows > MAX_SPLIT_ROWS:
        raise InputError(
            f"this makes {tasks:,} tasks on splits of {rows:,} rows in all, and the limits are {MAX_TASKS:,} and "
            f"{MAX_SPLIT_ROWS:,}. Use fewer repeats, resamples or variants, or run it in parts and merge them.",
            "validation",
        )


def _fits(named: NamedSelector, config: Config, width: int) -> int:
    sizes = named.sizes or config.n_features
    return 1 if named.selector.nested or sizes == "auto" else len(resolve_sizes(sizes, width))


def load_screened(source: Source, fixed_split: FixedSplit = given_split) -> Dataset:
    return screened(load(source, fixed_split))


def _load_for(validation: Validation, source: Source) -> Dataset:
    return load_screened(source, partial(fixed_training_rows, validation, source.task))


def _load(resolved: Resolved, loader: Callable[[Source], Dataset], download: bool) -> tuple[list[Dataset], list[str]]:
    """Return the data sets and, if they may not be downloaded, what would have to be."""
    datasets, absent = [], []
    for position, source in enumerate(resolved.config.datasets):
        with under("datasets", position):
            if missing := [] if download else to_download(source):
                absent += missing
            else:
                datasets.append(loader(source))
    names = [dataset.name for dataset in datasets]
    check_labels("data sets", ((name, ("datasets", position)) for position, name in enumerate(names)))
    for named in resolved.selectors:
        for name in named.datasets or ():
            if name not in names and not absent:
                raise InputError(unknown("data set", name, names), *named.keys, "datasets")
    return datasets, absent


def make_plan(document: Document, download: bool = True, loader: Callable[[Source], Dataset] | None = None) -> Plan:
    """Validate a config that has been read, resolve its names, load its data and plan the work.

    Without `download`, the plan leaves out the data sets that would need one.
    """
    with document.locating():
        forget_edited()
        config = with_paths(validated(Config, document.data), document)
        resolved = resolve(config)
        loader = loader or partial(_load_for, config.validation)
        datasets, absent = _load(resolved, loader, download)
        if not absent:
            _check_tasks(resolved, datasets)
        _check_size(config, resolved.selectors, max(map(len, resolved.models.values()), default=1), datasets)
        parts = [_plan_dataset(resolved, dataset) for dataset in datasets]
        checks = [check for part in parts for check in _checks(config, part)]
        return Plan(config, resolved.selectors, parts + checks, absent)
