"""Everything that a run will do."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from fsbench.config.resolution import NamedMetric, NamedModel, NamedSelector
from fsbench.config.schema import Config
from fsbench.data.dataset import Dataset
from fsbench.data.preparation import Scale
from fsbench.estimator.base import Method
from fsbench.evaluation.outcome import Ranks, rankable
from fsbench.evaluation.splits import Split
from fsbench.selectors import Selector


class Protocol(NamedTuple):
    """The settings of a run that every stage depends on."""

    scale: Scale = "minmax"
    seed: int = 0
    hide_labels: float | None = None
    ties_by_position: bool = False
    leaky: bool = False
    """For the selection-bias audit only: select on all rows, the test rows among them."""


@dataclass(frozen=True, eq=False)
class PlannedSelector:
    """A selector as it runs on one data set: one fit for each split serves all of `sizes`."""

    label: str
    selector: Selector
    sizes: tuple[int | str, ...]
    left_out: tuple[int, ...] = ()
    """Listed sizes for which the data set is too narrow."""

    def cut(self, size: int | str) -> slice:
        return slice(size if isinstance(size, int) else None)


@dataclass(frozen=True, eq=False)
class DatasetPlan:
    """The work on one data set."""

    dataset: Dataset
    validation: str
    splits: list[Split]
    resamples: list[Split]
    selectors: list[PlannedSelector]
    models: list[NamedModel]
    metrics: list[NamedMetric]
    protocol: Protocol
    check: str | None = None
    """The check that this part belongs to, if it is not part of the experiment proper."""

    def supports(self, *methods: Method) -> bool:
        return all(self.dataset.task in method.tasks for method in methods)

    @property
    def holds_out_rows(self) -> bool:
        """Whether test rows differ from training rows. If not, the splits are runs that share one selection."""
        return self.validation != "all_rows"

    @property
    def selection_splits(self) -> list[Split]:
        """The splits on which features are selected."""
        return self.splits if self.holds_out_rows else self.splits[:1]

    def selected_on(self, split: Split) -> Split:
        """Return the split whose selection serves this split or resample."""
        return split if self.holds_out_rows or split.test is None else self.splits[0]

    @cached_property
    def pools(self) -> bool:
        """Whether a test fold lacks a class, so that metrics which need every class take a repeat at a time."""
        task, targets = self.dataset.task, self.dataset.targets
        present, seen = task.classes_present(targets), (task.classes_present(targets[s.test]) for s in self.splits)
        return any(split.fold > 1 for split in self.splits) and bool(min(seen) < present)

    @property
    def notes(self) -> list[str]:
        task, folds = self.dataset.task, max((split.fold for split in self.splits), default=1)
        notes = [*self.dataset.notes, *task.notes(self.dataset.everything, folds)]
        if left_out := sorted({size for planned in self.selectors for size in planned.left_out}):
            listed = ", ".join(map(str, left_out))
            notes.append(f"it has {self.dataset.shape[1]} features, so these sizes are left out: {listed}.")
        if self.pools and (pooled := sorted(named.label for named in self.metrics if named.metric.pooled)):
            notes.append(
                "some test folds lack a class or label, so these metrics "
                f"pool the folds of each repeat: {', '.join(pooled)}."
            )
        if any(named.metric.name in Ranks._fields for named in self.metrics):
            tested = np.unique(np.concatenate([split.test for split in self.splits]))  # type: ignore[arg-type]
            if skipped := np.count_nonzero(~rankable(self.dataset.targets[tested])):
                notes.append(f"ranking metrics skip the {skipped} test row(s) with no label or with all labels.")
        unfit = [c.label for c in self.selectors if not self.supports(c.selector)]
        if unfit := sorted({*unfit, *(c.label for c in self.models if not self.supports(c.model))}):
            notes.append(
                f"unsupported on {task.adjective} data: {', '.join(unfit)}. {task.advice_if_unsupported}".strip()
            )
        return notes


@dataclass(frozen=True)
class Plan:
    config: Config
    selectors: list[NamedSelector]
    parts: list[DatasetPlan]
    to_download: list[str]
