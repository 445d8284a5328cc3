"""The tasks of a plan, each with the key under which its result is cached."""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from fsbench.evaluation.splits import Split
from fsbench.experiment.fingerprints import digest, fingerprint
from fsbench.experiment.plan import Contender, Part
from fsbench.experiment.stages import Predict, Result, Select, Stage


class Cell(NamedTuple):
    """Which task a result belongs to. A selection has no classifier."""

    contender: Contender
    split: Split
    classifier: str | None = None


class Task(NamedTuple):
    cell: Cell
    part: Part
    stage: Stage
    key: str


class Tasks:
    """The tasks on one data set. Without `keyed`, nothing is hashed."""

    def __init__(self, part: Part, keyed: bool) -> None:
        self.part, self.keyed = part, keyed
        self.contenders = [contender for contender in part.contenders if part.supports(contender.selector)]
        self.classifiers = [named for named in part.classifiers if part.supports(named.classifier)]
        self._fingerprint, self._fold = cache(fingerprint), cache(self._describe)
        # All are taken now, so that a plugin that is edited during the run cannot lend its key to the old code.
        for method in [*(c.selector for c in self.contenders), *(c.classifier for c in self.classifiers)] * keyed:
            self._fingerprint(method)

    def __len__(self) -> int:
        resampled = sum(not contender.selector.projects for contender in self.contenders)
        evaluated = len(self.contenders) * (1 + len(self.classifiers))
        return evaluated * len(self.part.splits) + resampled * len(self.part.resamples)

    def _describe(self, split: Split) -> str:
        data = self.part.dataset.digest, *(self.part.dataset.declared or ())
        return digest(*data, tuple(self.part.protocol), split.name, split.train, split.test)

    def selections(self) -> Iterator[Task]:
        stages = [(contender, Select(contender.selector), contender.selector.projects) for contender in self.contenders]
        for split in self.part.splits + self.part.resamples:
            for contender, stage, projects in stages:
                if split.test is not None or not projects:  # new features have no stability
                    key = digest(self._fold(split), self._fingerprint(stage.selector)) if self.keyed else ""
                    yield Task(Cell(contender, split), self.part, stage, key)

    def predictions(self, results: dict[Cell, Result], keep: bool) -> Iterator[Task]:
        """For the selections that `results` has."""
        part = self.part
        keep = keep or (part.pools and any(named.metric.pooled for named in part.metrics))
        for split in part.splits:
            for contender in self.contenders:
                if (selected := results.get(Cell(contender, split))) is None or selected.status != "ok":
                    continue
                order, _, _, projected = selected.value
                sizes = tuple(len(order[contender.cut(size)]) for size in contender.sizes)
                given = digest(self._fold(split), order, sizes, *projected) if self.keyed else ""
                for named in self.classifiers:
                    stage = Predict(named.classifier, order, sizes, part.metrics, keep, projected)
                    key = digest(given, self._fingerprint(named.classifier)) if self.keyed else ""
                    yield Task(Cell(contender, split, named.label), part, stage, key)
