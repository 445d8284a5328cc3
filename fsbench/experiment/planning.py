"""From a config to a plan, with everything checked before any of it runs."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from typing import Any

from fsbench.classifiers.build import DEFAULT_CLASSIFIER
from fsbench.composites.tuning import AutoSize
from fsbench.data.dataset import Dataset, FixedSplit, given_split
from fsbench.data.load import load, to_download
from fsbench.data.screening import screened
from fsbench.data.source import Source
from fsbench.errors import InputError, suggest, under, unknown
from fsbench.evaluation.metrics import METRICS
from fsbench.evaluation.seeds import derive_seed
from fsbench.experiment.config import ClassifierEntry, Config, Entry
from fsbench.experiment.document import Document
from fsbench.experiment.entries import (
    NamedClassifier,
    NamedMetric,
    NamedSelector,
    check_labels,
    named_classifiers,
    named_metric,
    named_selectors,
)
from fsbench.experiment.fold import Protocol
from fsbench.experiment.paths import with_paths
from fsbench.experiment.plan import Contender, Part, Plan
from fsbench.experiment.sizes import beyond, resolve_sizes
from fsbench.experiment.splitting import fixed_training_rows, make_resamples, make_splits, method_of, shuffled_targets
from fsbench.methods.base import Method
from fsbench.methods.plugins import forget_edited
from fsbench.parameters import validated
from fsbench.registry import TASK_WORDS, Task
from fsbench.selectors.baselines import All
from fsbench.selectors.plugin import PluginSelector

DEFAULT_METRICS = {
    "single": ["accuracy", "balanced_accuracy", "macro_f1"],
    "multilabel": ["hamming_loss", "ranking_loss", "average_precision", "micro_f1"],
}
MAX_TASKS = 2_000_000
MAX_SPLIT_ROWS = 200_000_000


@contextmanager
def _on(dataset: Dataset) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"on the data set '{dataset.name}', {error}", *error.keys) from None


def _classifiers(config: Config, default: list[str]) -> list[NamedClassifier]:
    entries = config.classifiers or [ClassifierEntry(name=name) for name in default]
    return [
        named for n, entry in enumerate(entries) for named in named_classifiers(entry, ("classifiers", n), config.inner)
    ]


def _named_metrics(config: Config, default: list[str]) -> list[NamedMetric]:
    entries = config.metrics or [Entry(name=name) for name in default]
    return [named_metric(entry, ("metrics", position)) for position, entry in enumerate(entries)]


def _check_data(method: Method, dataset: Dataset) -> None:
    method.check_data(dataset.everything)
    if dataset.task in method.tasks:
        method.check_classes(dataset.everything)


def _contenders(named: NamedSelector, config: Config, dataset: Dataset) -> list[Contender]:
    selector, width = named.selector.but(ties=config.ties), dataset.shape[1]
    asked = named.sizes or config.n_features
    if named.sizes is None and selector.sets_own_size:
        contenders = [Contender(named.label, selector, (width if isinstance(selector, All) else "own",))]
    elif asked == "auto":
        sizing = AutoSize(selector=selector, ties=config.ties, **config.inner.model_dump())
        contenders = [Contender(named.label, sizing, ("auto",))]
    else:
        with under(*(() if named.sizes is None else named.keys)):
            sizes, left_out = resolve_sizes(asked, width), tuple(beyond(asked, width))
        batches = [sizes] if selector.nested else [[size] for size in sizes]
        if isinstance(selector, PluginSelector) and len(batches[0]) > 1:
            selector = selector.but(fewest=sizes[0])
        contenders = [Contender(named.label, selector.but(n_features=own[-1]), tuple(own), left_out) for own in batches]
    with under(*named.keys):
        _check_data(contenders[-1].selector, dataset)
    return contenders


def _metrics(config: Config, task: Task, tasks: set[Task]) -> list[NamedMetric]:
    """In a config that mixes tasks, a metric serves the data sets that it fits."""
    metrics = _named_metrics(config, DEFAULT_METRICS[task])
    check_labels("metrics", ((named.label, named.keys) for named in metrics))
    fitting = [named for named in metrics if task in named.metric.tasks]
    for named in metrics:
        if not fitting or tasks.isdisjoint(named.metric.tasks):
            advice = suggest(named.metric.name, (metric.name for metric in METRICS if task in metric.tasks))
            raise InputError(f"'{named.metric.name}' does not fit {TASK_WORDS[task]} data. {advice}", *named.keys)
    return fitting


def _part(config: Config, dataset: Dataset, selectors: list[NamedSelector], tasks: set[Task]) -> Part:
    own = [named for named in selectors if named.datasets is None or dataset.name in named.datasets]
    check_labels("selectors", ((named.label, named.keys) for named in own))
    classifiers = _classifiers(config, [DEFAULT_CLASSIFIER[dataset.task]])
    check_labels("classifiers", ((named.label, named.keys) for named in classifiers))
    metrics = _metrics(config, dataset.task, tasks)
    with _on(dataset):
        contenders = [contender for named in own for contender in _contenders(named, config, dataset)]
        for judged in classifiers:
            with under(*judged.keys):
                _check_data(judged.classifier, dataset)
        with under("validation"):
            method = method_of(config.validation, dataset)
            splits, dataset = make_splits(config.validation, dataset, config.seed, as_weka=config.ties == "weka")
        with under("stability"):
            resamples = make_resamples(config.stability, dataset, config.seed) if config.stability else []
    return Part(
        dataset,
        method,
        splits,
        resamples,
        contenders,
        classifiers,
        metrics,
        Protocol(config.scale, config.seed, config.hide_labels, ties_by_position=config.ties != "random"),
    )


def _checks(config: Config, part: Part) -> Iterator[Part]:
    def again(check: str, **changes: Any) -> Part:
        return replace(part, check=check, contenders=[replace(contender) for contender in part.contenders], **changes)

    if config.checks.shuffled_labels:
        targets = shuffled_targets(part.dataset, derive_seed(config.seed, "shuffle"))
        yield again("shuffled_labels", dataset=replace(part.dataset, targets=targets))
    if config.checks.selection_bias:
        yield again("selection_bias", protocol=part.protocol._replace(leaky=True), resamples=[])


def _check_size(config: Config, selectors: list[NamedSelector], classifiers: int, datasets: list[Dataset]) -> None:
    """Estimated before any split is drawn, so that the refusal is quick."""
    validation, resamples = config.validation, config.stability.resamples if config.stability else 0
    tasks = rows = 0
    for dataset in datasets:
        with under("validation"):
            splits = validation.repeats * (validation.folds if method_of(validation, dataset) == "kfold" else 1)
        with suppress(InputError):  # an impossible size is reported with its place later
            fits = sum(_fits(named, config, dataset.shape[1]) for named in selectors)
            tasks += fits * (splits * (1 + classifiers) + resamples)
        rows += dataset.shape[0] * (min(splits, validation.repeats * dataset.shape[0]) + resamples)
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


def make_plan(document: Document, download: bool = True, loader: Callable[[Source], Dataset] | None = None) -> Plan:
    """Without `download`, the plan leaves out the data sets that would need one."""
    with document.locating():
        forget_edited()
        config = with_paths(validated(Config, document.data), document)
        # Names and parameters are checked first, so that a misspelling does not wait for the data to load.
        with under("inner"):
            AutoSize(selector=All(), **config.inner.model_dump()).check()
        selectors = [
            named
            for n, entry in enumerate(config.selectors)
            for named in named_selectors(entry, ("selectors", n), config.inner)
        ]
        classifiers = _classifiers(config, [])
        _named_metrics(config, [])
        loader = loader or partial(load_screened, fixed_split=partial(fixed_training_rows, config.validation))
        datasets, absent = [], []
        for position, source in enumerate(config.datasets):
            with under("datasets", position):
                if missing := [] if download else to_download(source):
                    absent += missing
                else:
                    datasets.append(loader(source))
        names = [dataset.name for dataset in datasets]
        check_labels("data sets", ((name, ("datasets", position)) for position, name in enumerate(names)))
        for named in selectors:
            for name in named.datasets or ():
                if name not in names and not absent:
                    raise InputError(unknown("data set", name, names), *named.keys, "datasets")
        tasks = {dataset.task for dataset in datasets}
        labels = [named.label for named in selectors]
        if config.report.baseline not in (None, *labels):
            raise InputError(unknown("selector", config.report.baseline, labels), "report", "baseline")
        _check_size(config, selectors, len(classifiers) or 1, datasets)
        parts = [_part(config, dataset, selectors, tasks) for dataset in datasets]
        return Plan(config, selectors, parts + [check for part in parts for check in _checks(config, part)], absent)
