"""One figure for each data set, selector, classifier and quantity: the mean over splits and subset sizes."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from fsbench.arrays import Floats
from fsbench.evaluation.stability import MEASURES
from fsbench.execution.results import Results, Status, worst

REDUCTION = "reduction"


class Key(NamedTuple):
    dataset: str
    selector: str
    classifier: str
    """Empty for a quantity that needs none."""
    quantity: str
    """A metric, a stability measure or `reduction`."""


class Figure(NamedTuple):
    value: float
    status: Status
    std: float = np.nan
    low: float = np.nan
    high: float = np.nan


def over_sizes(figures: list[Figure]) -> Figure:
    if len(figures) == 1:
        return figures[0]
    values = [figure.value for figure in figures]
    status = worst(figure.status for figure in figures)
    return Figure(float(np.mean(values)), status, float(np.std(values, ddof=1)))


def in_order(names: Iterable[str]) -> list[str]:
    return sorted(names, key=lambda name: (name.casefold(), name))


class Overview:
    """Data sets and metrics are sorted, so that the order of a config changes only the order of rows."""

    def __init__(self, results: Results) -> None:
        self.results, self.run, self.config = results, results.run, results.run["config"]
        self.selectors, self.datasets = list(self.run["selectors"]), in_order(self.run["datasets"])

    def __getstate__(self) -> dict[str, Any]:
        """The copy that goes to the workers that draw figures leaves out the bulky records that they do not read."""
        bulky = {name: getattr(self.results, name).iloc[:0].copy() for name in ("selections", "splits", "predictions")}
        return vars(self) | {"results": replace(self.results, **bulky)}

    @cached_property
    def sized(self) -> dict[Key, dict[int | str, Figure]]:
        found: dict[Key, dict[int | str, Figure]] = defaultdict(dict)
        for dataset, selector, size, classifier, metric, mean, std, _, status in self.results.summary.values.tolist():
            found[Key(dataset, selector, classifier, metric)][size] = Figure(mean, status, std)
        for dataset, selector, size, measure, value, low, high, status in self.results.stability.values.tolist():
            found[Key(dataset, selector, "", measure)][size] = Figure(value, status, low=low, high=high)
        kept = self.results.scores.groupby(["dataset", "selector", "n_features"], sort=False)["n_selected"].mean()
        for (dataset, selector, size), count in kept.items():
            share = 1 - count / self.run["datasets"][dataset]["features"]
            found[Key(dataset, selector, "", REDUCTION)][size] = Figure(share, "ok")
        return dict(found)

    @cached_property
    def by_split(self) -> dict[Key, Floats]:
        """Each split's mean over sizes."""
        cell = ["dataset", "selector", "classifier", "metric"]
        means = self.results.scores.groupby([*cell, "repeat", "fold"], dropna=False)["value"].mean()
        values = means.to_numpy()
        return {Key(*key): values[at] for key, at in means.groupby(cell).indices.items()} if len(means) else {}

    @cached_property
    def pooled(self) -> set[tuple[str, str]]:
        """The data sets and metrics whose folds were pooled."""
        rows = self.results.scores[self.results.scores["fold"].isna()]
        return set(zip(rows["dataset"], rows["metric"], strict=True))

    @cached_property
    def figures(self) -> dict[Key, Figure]:
        """Over several sizes, `std` is across splits, or across the sizes if there is only one split."""
        figures = {key: over_sizes(list(sizes.values())) for key, sizes in self.sized.items()}
        for key, values in self.by_split.items():
            if len(values) > 1 and len(self.sized[key]) > 1:
                figures[key] = figures[key]._replace(std=float(values.std(ddof=1)))
        return figures

    @cached_property
    def outcomes(self) -> list[tuple[str, str]]:
        """Each metric with each classifier that has a figure, or a failure, for it."""
        found = (key for key, figure in self.figures.items() if key.classifier and figure.status != "unsupported")
        return sorted({(key.quantity, key.classifier) for key in found})

    def measures(self, dataset: str) -> list[str]:
        return [m for m in MEASURES if any(Key(dataset, s, "", m) in self.figures for s in self.selectors)]

    def value(self, key: Key) -> float:
        return self.figures[key].value if key in self.figures else np.nan

    def holds_out_rows(self, dataset: str) -> bool:
        """If not, the splits of this data set are runs of the model on the same rows and features."""
        return self.run["datasets"][dataset]["validation"] != "all_rows"

    def removes_features(self, dataset: str, selector: str) -> bool:
        return self.value(Key(dataset, selector, "", REDUCTION)) != 0

    def higher_is_better(self, quantity: str) -> bool:
        return self.run["metrics"].get(quantity, {}).get("higher_is_better", True)

    def with_arrow(self, quantity: str) -> str:
        return f"{quantity} {'↑' if self.higher_is_better(quantity) else '↓'}"
