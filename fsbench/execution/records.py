"""From the results of tasks to the rows of the records."""

import json
from collections import Counter
from collections.abc import Iterator
from itertools import groupby
from typing import Any

import numpy as np
import pandas as pd

from fsbench.arrays import Floats
from fsbench.config.plan import DatasetPlan, Plan, PlannedSelector
from fsbench.config.resolution import NamedMetric, NamedModel
from fsbench.config.schema import Config
from fsbench.evaluation.outcome import Outcome
from fsbench.evaluation.splits import Split
from fsbench.evaluation.stability import ON_SCORES, Resampled, estimate
from fsbench.execution.jobs import ResultKey
from fsbench.execution.provenance import provenance
from fsbench.execution.results import COLUMNS, Results, Status, worst
from fsbench.execution.stages import Result


class _Rows:
    """Builds a frame from blocks of rows. A column is one value for each block, or one for each row."""

    def __init__(self, columns: str) -> None:
        self.columns, self.blocks, self.lengths = columns.split(), list[tuple[Any, ...]](), list[int]()

    def add(self, *values: Any) -> None:
        self.blocks.append(values)
        self.lengths.append(len(values[-1]) if isinstance(values[-1], np.ndarray | list) else 1)

    def frame(self) -> pd.DataFrame:
        if not self.blocks:
            return pd.DataFrame(columns=self.columns)
        return pd.DataFrame(dict(zip(self.columns, map(self._column, zip(*self.blocks, strict=True)), strict=True)))

    def _column(self, values: tuple[Any, ...]) -> Any:
        if isinstance(values[0], np.ndarray | list):
            return np.concatenate(values)
        return pd.Series(values).array.repeat(self.lengths)


def _status(results: list[Result]) -> Status:
    return worst(result.status for result in results)


def _summarised(values: Floats) -> tuple[float, float, int]:
    n = len(values)
    return float(values.mean()) if n else np.nan, float(values.std(ddof=1)) if n > 1 else np.nan, n


class _Recorder:
    """Writes the rows of one planned."""

    def __init__(
        self, part: DatasetPlan, planned: PlannedSelector, results: dict[ResultKey, Result], rows: dict[str, _Rows]
    ) -> None:
        self.part, self.planned, self.results, self.rows = part, planned, results, rows
        self.who = part.dataset.name, planned.label

    def result(self, split: Split, classifier: str | None = None) -> Result:
        """A prediction that did not run takes the status of its selection, or is unsupported."""
        ran_on = split if classifier else self.part.selected_on(split)
        if found := self.results.get(ResultKey(self.planned, ran_on, classifier)):
            return found
        return self.result(split) if classifier and self.result(split).status != "ok" else Result("unsupported")

    def selections(self) -> None:
        tried = self.part.selection_splits + self.part.resamples
        done = [split for split in tried if self.result(split).status == "ok"]
        chosen = [self.result(split).value for split in done]
        for split, selected in zip(done, chosen, strict=True):
            for key, value in selected.details.items():
                self.rows["details"].add(*self.who, self.planned.sizes[-1], split.name, key, json.dumps(value))
        if not chosen or self.planned.selector.projects:
            return
        lengths = [len(selection.order) for selection in chosen]
        splits = np.repeat(np.array([split.name for split in done], dtype=object), lengths)
        ranks = np.concatenate([np.arange(1, length + 1) for length in lengths])
        names = np.array(self.part.dataset.feature_names, dtype=object)[np.concatenate([s.order for s in chosen])]
        scores = np.concatenate([selection.scores[selection.order] for selection in chosen])
        for size in self.planned.sizes:
            kept = ranks <= size if isinstance(size, int) else slice(None)
            self.rows["selections"].add(*self.who, size, splits[kept], ranks[kept], names[kept], scores[kept])

    def recovery(self) -> None:
        """On synthetic data: how much of the true set each selection holds. A redundant copy stands for its source."""
        dataset, results = self.part.dataset, [self.result(split) for split in self.part.selection_splits]
        if not dataset.sources or self.planned.selector.projects:
            return
        source, status = np.array([dataset.sources.get(name, -1) for name in dataset.feature_names]), _status(results)
        for size in self.planned.sizes:
            picks = [source[result.value.order[self.planned.cut(size)]] for result in results if status == "ok"]
            found = np.array([len(set(own.tolist()) - {-1}) for own in picks])
            for quantity, wholes in (("recall", source.max() + 1), ("precision", [max(len(own), 1) for own in picks])):
                self.rows["checks"].add("recovery", *self.who, size, "", quantity, *_summarised(found / wholes), status)

    def stability(self, measures: list[str]) -> None:
        results = [self.result(split) for split in self.part.resamples]
        status, found, scores = _status(results), {}, None
        if status == "ok" and np.isnan(scores := np.array([result.value.scores for result in results])).any():
            scores = None
        for size in self.planned.sizes:
            subsets = [result.value.order[self.planned.cut(size)] for result in results if status == "ok"]
            runs = Resampled(subsets, scores, self.part.dataset.shape[1])
            for measure in measures:
                if status == "ok" and (measure not in found or measure not in ON_SCORES):
                    found[measure] = estimate(measure, runs)
                verdict = "unsupported" if status == "ok" and found[measure] is None else status
                self.rows["stability"].add(*self.who, size, measure, *(found.get(measure) or [np.nan] * 3), verdict)

    def scores(self, named: NamedModel) -> None:
        splits = self.part.splits
        results = [self.result(split, named.label) for split in splits]
        status = _status(results)
        if status == "ok":
            values = {m.key: np.array([result.value.values[m.key] for result in results]) for m in self.part.metrics}
            lengths = np.array([len(self.result(split).value.order) for split in splits])
            repeats, folds = np.array([(split.repeat, split.fold) for split in splits]).T
        for s, size in enumerate(self.planned.sizes):
            for metric in self.part.metrics:
                cell = *self.who, size, named.label, metric.label
                if status != "ok":
                    self.rows["summary"].add(*cell, np.nan, np.nan, 0, status)
                    continue
                selected = np.minimum(lengths, size) if isinstance(size, int) else lengths
                rows = selected, repeats, folds, values[metric.key][:, s]
                if self.part.pools and metric.metric.pooled:
                    rows = tuple(map(np.array, zip(*self._pooled(metric, s, results, selected), strict=True)))  # type: ignore[assignment]
                selected, repeat, fold, value = rows
                if np.isnan(value).any():
                    self.rows["summary"].add(*cell, np.nan, np.nan, 0, "unsupported")
                    continue
                self.rows["scores"].add(*self.who, size, selected, named.label, repeat, fold, metric.label, value)
                self.rows["summary"].add(*cell, *_summarised(value), "ok")

    def _pooled(
        self, metric: NamedMetric, s: int, results: list[Result], selected: Floats
    ) -> Iterator[tuple[Any, ...]]:
        """A row for each repeat, with no fold."""
        splits = self.part.splits
        for repeat, positions in groupby(range(len(splits)), key=lambda position: splits[position].repeat):
            folds = list(positions)
            truth = self.part.dataset.targets[np.concatenate([splits[fold].test for fold in folds])]  # type: ignore[arg-type]
            predictions = zip(*(results[fold].value.predictions[s] for fold in folds), strict=True)
            yield (
                round(selected[folds].mean()),
                repeat,
                np.nan,
                metric(Outcome(truth, *map(np.concatenate, predictions))),
            )

    def predictions(self, named: NamedModel) -> None:
        """A row for each test row and each class or label; or, where the task scores none, for each test row."""
        dataset, names = self.part.dataset, np.array(self.part.dataset.class_names, dtype=object)
        for split in self.part.splits:
            if (result := self.result(split, named.label)).status == "ok" and (test := split.test) is not None:
                for size, prediction in zip(self.planned.sizes, result.value.predictions, strict=True):
                    columns = dataset.task.prediction_rows(dataset.targets[test], prediction)
                    width = columns.true.shape[1]
                    if columns.classes is None:
                        classes = np.tile(names if width > 1 else np.array([""], dtype=object), len(test))
                    else:
                        classes = names[columns.classes]
                    place = named.label, split.name, np.repeat(test, width), classes
                    values = (column.ravel() for column in (columns.true, columns.predicted, columns.score))
                    self.rows["predictions"].add(*self.who, size, *place, *values)

    def costs_and_problems(self, classifier: str | None) -> None:
        cells = (ResultKey(self.planned, split, classifier) for split in self.part.splits + self.part.resamples)
        ran = {cell.split.name: self.results[cell] for cell in cells if cell in self.results}
        if ran:
            stage, seconds = "predict" if classifier else "select", [result.seconds for result in ran.values()]
            names = np.array(list(ran), dtype=object)
            self.rows["timings"].add(*self.who, self.planned.sizes[-1], classifier or "", names, stage, seconds)
        said = Counter((result.status, message) for result in ran.values() for message in result.messages)
        for (status, message), count in sorted(said.items()):
            self.rows["problems"].add(*self.who, classifier or "", status.replace("ok", "warning"), count, message)


def _record(part: DatasetPlan, config: Config, results: dict[ResultKey, Result], rows: dict[str, _Rows]) -> None:
    for planned in part.selectors:
        recorder = _Recorder(part, planned, results, rows)
        if part.check is None:
            recorder.selections()
            recorder.recovery()
        recorder.costs_and_problems(None)
        if config.stability and part.resamples:
            recorder.stability(list(dict.fromkeys(config.stability.measures)))
        for named in part.models:
            recorder.scores(named)
            recorder.costs_and_problems(named.label)
            if config.predictions and part.check is None:
                recorder.predictions(named)


def _record_check(part: DatasetPlan, config: Config, results: dict[ResultKey, Result], rows: dict[str, _Rows]) -> None:
    """Its figures go to `checks` alone, so that a leaky one is never found among the results."""
    aside = {name: _Rows(columns) for name, columns in COLUMNS.items()}
    _record(part, config, results, aside)
    for cell in aside["summary"].blocks:
        rows["checks"].add(part.check, *cell)
    for *who, measure, value, _, _, status in aside["stability"].blocks:
        rows["checks"].add(part.check, *who, "", measure, value, np.nan, len(part.resamples), status)
    for *who, status, count, message in aside["problems"].blocks:
        if status != "warning":
            rows["problems"].add(*who, status, count, f"in the check {part.check}: {message}")


def collect(plan: Plan, results: dict[ResultKey, Result]) -> Results:
    rows = {name: _Rows(columns) for name, columns in COLUMNS.items()}
    for part in plan.parts:
        (_record_check if part.check else _record)(part, plan.config, results, rows)
        for split in [] if part.check else part.splits + part.resamples:
            for role, numbers in (("train", split.train), ("test", split.test)):
                if numbers is not None:
                    rows["splits"].add(part.dataset.name, split.name, role, numbers)
    frames = {name: builder.frame() for name, builder in rows.items()}
    frames["scores"]["fold"] = frames["scores"]["fold"].astype("Int64")
    return Results(**frames, run=provenance(plan))
