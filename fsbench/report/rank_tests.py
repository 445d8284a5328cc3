"""How the selectors stand on one metric with one classifier: ranks, and the tests of their differences."""

from collections.abc import Iterator
from functools import cached_property
from itertools import combinations
from typing import Any

import numpy as np

from fsbench.evaluation import significance
from fsbench.evaluation.significance import ENOUGH_DATASETS, Test
from fsbench.report.overview import Key, Overview, in_order

type Adjusted = tuple[Test, float]
"""A test, and its p-value after Holm's correction."""

COLUMNS = ["metric", "classifier", "test", "dataset", "selector", "against", "statistic", "p", "p_adjusted"]


def _adjusted(tests: dict[Any, Test]) -> dict[Any, Adjusted]:
    p = significance.holm(np.array([test.p for test in tests.values()], float))
    return dict(zip(tests, zip(tests.values(), p.tolist(), strict=True), strict=True))


class RankTests:
    """A failed cell ranks last. A selector that did not run on every data set is shown, but not ranked."""

    def __init__(self, overview: Overview, metric: str, classifier: str) -> None:
        self.overview, self.metric, self.classifier = overview, metric, classifier
        self.title = f"{overview.with_arrow(metric)} with {classifier}"
        self.alpha, self.sign = overview.config["report"]["alpha"], 1 if overview.higher_is_better(metric) else -1
        status = {
            (dataset, selector): figure.status
            for dataset in overview.datasets
            for selector in overview.selectors
            if (figure := overview.figures.get(self.key(dataset, selector)))
        }
        ran = {cell for cell, word in status.items() if word != "unsupported"}
        self.datasets = in_order({dataset for dataset, _ in ran})
        self.shown = [s for s in overview.selectors if any((d, s) in status for d in self.datasets)]
        self.ranked = in_order(s for s in self.shown if all((d, s) in ran for d in self.datasets))
        self.failures = sorted(cell for cell in ran if status[cell] != "ok")
        values = [[overview.value(self.key(d, s)) for s in self.ranked] for d in self.datasets]
        self.merits = self.sign * np.array(values)
        self.ranks = significance.ranks(self.merits)
        self.mean_rank = dict(zip(self.ranked, self.ranks.mean(axis=0).tolist(), strict=True))
        self.best_first = sorted(self.ranked, key=self.mean_rank.__getitem__)
        candidates = overview.config["report"]["baseline"], "all", *self.best_first
        self.baseline = next((name for name in candidates if name in self.ranked), "")

    def key(self, dataset: str, selector: str) -> Key:
        return Key(dataset, selector, self.classifier, self.metric)

    @property
    def comparable(self) -> bool:
        """Whether there is anything to test across data sets."""
        return len(self.datasets) > 1 and len(self.ranked) > 1

    @property
    def conclusive(self) -> bool:
        return len(self.datasets) >= ENOUGH_DATASETS

    @cached_property
    def friedman(self) -> Test:
        return significance.iman_davenport(self.ranks)

    @property
    def critical_difference(self) -> float:
        return significance.critical_difference(len(self.datasets), len(self.ranked), self.alpha)

    def nemenyi(self, a: str, b: str) -> Test:
        return significance.nemenyi(round(abs(self.mean_rank[a] - self.mean_rank[b]), 9), *self.ranks.shape)

    def differences(self, a: str, b: str) -> np.ndarray:
        return self.merits[:, self.ranked.index(a)] - self.merits[:, self.ranked.index(b)]

    @cached_property
    def wilcoxon(self) -> dict[str, Adjusted]:
        """Each selector against the baseline."""
        others = (name for name in self.ranked if name != self.baseline)
        return _adjusted({name: significance.wilcoxon(self.differences(name, self.baseline)) for name in others})

    @cached_property
    def within(self) -> dict[str, dict[str, Adjusted]]:
        """On each data set with several splits, each selector against the baseline.

        Runs on the same rows get no test, since enough of them would make any difference significant.
        """
        found, by_split = {}, self.overview.by_split
        for dataset in filter(self.overview.holds_out_rows, self.datasets):
            base = by_split.get(self.key(dataset, self.baseline))
            if base is None or len(base) < 2 or (dataset, self.metric) in self.overview.pooled:
                continue
            share = self.overview.run["datasets"][dataset]["test_share"]
            rivals = (s for s in in_order(self.shown) if s != self.baseline and self.key(dataset, s) in by_split)
            gaps = {
                s: self.sign * (by_split[self.key(dataset, s)] - base)
                for s in rivals
                if (dataset, s) not in self.failures
            }
            found[dataset] = _adjusted({s: significance.corrected_t(gap, share) for s, gap in gaps.items()})
        return found

    def verdict(self, dataset: str, selector: str) -> int:
        """1 if significantly better than the baseline, -1 if significantly worse, else 0."""
        test, p = self.within.get(dataset, {}).get(selector, (Test(0, 1), 1))
        return int(np.sign(test.statistic)) if p < self.alpha else 0

    def wins(self, selector: str) -> list[int]:
        """The data sets on which its mean is better than, equal to and worse than the baseline's."""
        lead = self.ranks[:, self.ranked.index(self.baseline)] - self.ranks[:, self.ranked.index(selector)]
        return [int((np.sign(lead) == sign).sum()) for sign in (1, 0, -1)]

    def p_values(self) -> Iterator[tuple[Any, ...]]:
        """Rows of significance.csv."""
        about = self.metric, self.classifier
        if self.comparable:
            yield *about, "friedman_iman_davenport", "", "", "", *self.friedman, self.friedman.p
            for a, b in combinations(self.ranked, 2):
                yield *about, "nemenyi", "", a, b, *self.nemenyi(a, b), self.nemenyi(a, b).p
            for selector, (test, p) in self.wilcoxon.items():
                yield *about, "wilcoxon_holm", "", selector, self.baseline, *test, p
        for dataset, tests in self.within.items():
            for selector, (test, p) in tests.items():
                yield *about, "corrected_resampled_t_holm", dataset, selector, self.baseline, *test, p

    def conclusion(self) -> str:
        n, (f, p) = len(self.datasets), self.friedman
        if not self.conclusive:
            return f"There are too few data sets ({n}) to conclude anything across them; that takes {ENOUGH_DATASETS}."
        if np.isnan(p):
            return "Friedman's test needs three selectors that differ, so only Wilcoxon's applies."
        said = f"Friedman's test (Iman-Davenport F = {f:.4g}, p = {p:.2g})"
        if p >= self.alpha:
            return f"{said} finds no difference among the selectors at {self.alpha:g}."
        bar = f"Nemenyi's critical difference at {self.alpha:g} is {self.critical_difference:.3f}"
        return f"{said} finds a difference; {bar}."

    def caveats(self) -> list[str]:
        failed = ", ".join(f"{selector} on {dataset}" for dataset, selector in self.failures)
        unranked = ", ".join(in_order(set(self.shown) - set(self.ranked)))
        notes = [f"Failed or timed out, and ranked last: {failed}."] * bool(failed)
        return notes + [f"Not ranked, for want of a figure on every data set: {unranked}."] * bool(unranked)
