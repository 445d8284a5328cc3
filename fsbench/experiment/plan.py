"""Everything that a run will do."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from fsbench.data.dataset import Dataset
from fsbench.evaluation.outcome import Ranks, rankable
from fsbench.evaluation.splits import Split
from fsbench.experiment.config import Config
from fsbench.experiment.entries import NamedClassifier, NamedMetric, NamedSelector
from fsbench.experiment.fold import Protocol
from fsbench.methods.base import Method
from fsbench.registry import TASK_WORDS
from fsbench.selectors import Selector


@dataclass(frozen=True, eq=False)
class Contender:
    """A selector as it runs on one data set: one fit for each split serves all of `sizes`."""

    label: str
    selector: Selector
    sizes: tuple[int | str, ...]
    left_out: tuple[int, ...] = ()
    """Listed sizes for which the data set is too narrow."""

    def cut(self, size: int | str) -> slice:
        return slice(size if isinstance(size, int) else None)


@dataclass(frozen=True, eq=False)
class Part:
    """The work on one data set."""

    dataset: Dataset
    validation: str
    splits: list[Split]
    resamples: list[Split]
    contenders: list[Contender]
    classifiers: list[NamedClassifier]
    metrics: list[NamedMetric]
    protocol: Protocol
    check: str | None = None
    """The check that this part belongs to, if it is not part of the experiment proper."""

    def supports(self, *methods: Method) -> bool:
        return all(self.dataset.task in method.tasks for method in methods)

    @cached_property
    def pools(self) -> bool:
        """Whether a test fold lacks a class, so that metrics which need every class take a repeat at a time."""
        everything = self.dataset.everything
        y, present = everything.y, np.count_nonzero(everything.class_sizes)
        seen = (len(np.unique(y[split.test])) if y.ndim == 1 else y[split.test].any(0).sum() for split in self.splits)
        return any(split.fold > 1 for split in self.splits) and bool(min(seen) < present)

    @property
    def notes(self) -> list[str]:
        notes = list(self.dataset.notes)
        sizes, folds = self.dataset.everything.class_sizes, max((split.fold for split in self.splits), default=1)
        if self.dataset.task == "single" and len(rare := np.flatnonzero((sizes > 0) & (sizes < max(folds, 3)))):
            listed = ", ".join(f"'{self.dataset.class_names[c]}' ({sizes[c]})" for c in rare[:8])
            notes.append(f"some classes have too few rows for every split: {listed}. Are they meant to be classes?")
        if left_out := sorted({size for contender in self.contenders for size in contender.left_out}):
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
        unfit = [c.label for c in self.contenders if not self.supports(c.selector)]
        if unfit := sorted({*unfit, *(c.label for c in self.classifiers if not self.supports(c.classifier))}):
            advice = " Wrap them in binary_relevance, label_powerset or ppt." if self.dataset.task != "single" else ""
            notes.append(f"unsupported on {TASK_WORDS[self.dataset.task]} data: {', '.join(unfit)}.{advice}")
        return notes


@dataclass(frozen=True)
class Plan:
    config: Config
    selectors: list[NamedSelector]
    parts: list[Part]
    to_download: list[str]
