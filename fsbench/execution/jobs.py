"""The tasks of a plan, each with the key under which its result is cached."""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from fsbench.config.plan import DatasetPlan, PlannedSelector
from fsbench.evaluation.splits import Split
from fsbench.execution.fingerprints import digest, fingerprint
from fsbench.execution.stages import Predict, Result, Select, Stage


class ResultKey(NamedTuple):
    """Which task a result belongs to. A selection has no classifier."""

    planned: PlannedSelector
    split: Split
    classifier: str | None = None


class Job(NamedTuple):
    cell: ResultKey
    part: DatasetPlan
    stage: Stage
    key: str


class Jobs:
    """The tasks on one data set. Without `keyed`, nothing is hashed."""

    def __init__(self, part: DatasetPlan, keyed: bool) -> None:
        self.part, self.keyed = part, keyed
        self.selectors = [planned for planned in part.selectors if part.supports(planned.selector)]
        self.models = [named for named in part.models if part.supports(named.model)]
        self._fingerprint, self._fold = cache(fingerprint), cache(self._describe)
        # All are taken now, so that a plugin that is edited during the run cannot lend its key to the old code.
        for method in [*(c.selector for c in self.selectors), *(c.model for c in self.models)] * keyed:
            self._fingerprint(method)

    def __len__(self) -> int:
        resampled = sum(not planned.selector.projects for planned in self.selectors)
        for_each_selector = len(self.part.selection_splits) + len(self.models) * len(self.part.splits)
        return len(self.selectors) * for_each_selector + resampled * len(self.part.resamples)

    def _describe(self, split: Split) -> str:
        data = self.part.dataset.digest, self.part.dataset.task, *(self.part.dataset.declared or ())
        return digest(*data, tuple(self.part.protocol), split.name, split.train, split.test)

    def selections(self) -> Iterator[Job]:
        stages = [(planned, Select(planned.selector), planned.selector.projects) for planned in self.selectors]
        for split in self.part.selection_splits + self.part.resamples:
            for planned, stage, projects in stages:
                if split.test is not None or not projects:  # new features have no stability
                    key = digest(self._fold(split), self._fingerprint(stage.selector)) if self.keyed else ""
                    yield Job(ResultKey(planned, split), self.part, stage, key)

    def predictions(self, results: dict[ResultKey, Result], keep: bool) -> Iterator[Job]:
        """For the selections that `results` has."""
        part = self.part
        keep = keep or (part.pools and any(named.metric.pooled for named in part.metrics))
        for split in part.splits:
            for planned in self.selectors:
                selected = results.get(ResultKey(planned, part.selected_on(split)))
                if selected is None or selected.status != "ok":
                    continue
                order, _, _, projected = selected.value
                sizes = tuple(len(order[planned.cut(size)]) for size in planned.sizes)
                given = digest(self._fold(split), order, sizes, *projected) if self.keyed else ""
                for named in self.models:
                    stage = Predict(named.model, order, sizes, part.metrics, keep, projected)
                    key = digest(given, self._fingerprint(named.model)) if self.keyed else ""
                    yield Job(ResultKey(planned, split, named.label), part, stage, key)
