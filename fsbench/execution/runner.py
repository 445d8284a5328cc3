"""Carry out a plan: every selection, then every prediction, taking from the cache what it has."""

from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from contextlib import AbstractContextManager, closing, suppress
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import batched
from queue import Empty, SimpleQueue

from scipy import sparse

from fsbench.config.plan import Plan
from fsbench.errors import InputError
from fsbench.execution.cache import Cache
from fsbench.execution.fingerprints import plugin_code, plugin_files
from fsbench.execution.jobs import Job, Jobs, ResultKey
from fsbench.execution.late_imports import Versions
from fsbench.execution.pool import Batch, Executor, Pool, Setup, store
from fsbench.execution.stages import Predict, Result
from fsbench.execution.warmup import Kind, is_ours, load_plugins, warm_up_for

type Progress = Callable[[int, int], None]
"""Told how many tasks are done, and how many there are."""


def _batched(tasks: list[Job], workers: int, alone: bool) -> deque[list[Job]]:
    """By split, but small enough to keep every worker busy. A task with a time limit goes alone."""
    by_split = defaultdict(list)
    for task in tasks:
        by_split[task.part, task.cell.split].append(task)
    size = 1 if alone else max(1, min(200, len(tasks) // (8 * workers)))
    return deque(list(batch) for group in by_split.values() for batch in batched(group, size, strict=False))


@dataclass
class Runner:
    plan: Plan
    cache: Cache | None
    results: dict[ResultKey, Result] = field(default_factory=dict)
    cached: int = 0
    """How many results came from the cache."""

    def __post_init__(self) -> None:
        self._tasks = [Jobs(part, keyed=self.cache is not None) for part in self.plan.parts]
        self.total, self._versions = sum(map(len, self._tasks)), Versions()
        self._methods = [
            (method, Kind(tasks.part.dataset.task, sparse.issparse(tasks.part.dataset.matrix)), tasks.part.metrics)
            for tasks in self._tasks
            for method in [*(c.selector for c in tasks.selectors), *(c.model for c in tasks.models)]
        ]
        self._code = plugin_code([method for method, _, _ in self._methods])

    def _phases(self) -> Iterator[list[Job]]:
        """The tasks that are not cached: selections, and then, when those are done, predictions."""
        yield self._uncached(task for tasks in self._tasks for task in tasks.selections())
        keep = self.plan.config.predictions
        yield self._uncached(task for tasks in self._tasks for task in tasks.predictions(self.results, keep))

    def _uncached(self, tasks: Iterable[Job]) -> list[Job]:
        left = []
        for task in tasks:
            if self.cache is None or (stored := self.cache.get(task.key)) is None:
                left.append(task)
                continue
            stage, result = task.stage, Result("ok", task.stage.restore(stored[0]), *stored[1:])
            if not self._versions.serves(result.imported, stage.method):
                left.append(task)
            elif isinstance(stage, Predict) and not stage.is_served_by(result.value):
                left.append(task._replace(stage=replace(stage, earlier=result)) if result.value.predictions else task)
            else:
                self.results[task.cell] = result._replace(value=stage.slim(result.value))
                self.cached += 1
        return left

    def look_up(self) -> None:
        """Find what is cached, and run nothing."""
        deque(self._phases(), maxlen=0)

    def run(self, jobs: int, scheduler: str | None, progress: Progress) -> dict[ResultKey, Result]:
        progress(0, self.total)
        with self._executor(jobs, scheduler) as executor:
            for tasks in self._phases():
                self._dispatch(tasks, executor, progress)
        return self.results

    def _executor(self, jobs: int, scheduler: str | None) -> AbstractContextManager[Executor]:
        datasets = [part.dataset.everything for part in self.plan.parts]
        foreign = [method for method, _, _ in self._methods if not is_ours(method)]
        setup = Setup(datasets, warm_up_for(self._methods), partial(load_plugins, foreign, self._code))
        if scheduler is None:
            return closing(Pool(setup, max(1, min(jobs, self.total))))
        try:
            from fsbench.execution.cluster import cluster
        except ImportError:
            raise InputError('--scheduler needs Dask. In the fsbench folder, run: pip install ".[cluster]"') from None
        return cluster(scheduler, setup, plugin_files(foreign))

    def _dispatch(self, tasks: list[Job], executor: Executor, progress: Progress) -> None:
        timeout, workers = self.plan.config.timeout, executor.workers
        # A remote worker's results are stored only when its batch comes back, so its batches are kept short.
        waiting = _batched(tasks, workers if executor.shares_files else 8 * workers, alone=timeout is not None)
        running: dict[Future[list[Result]], list[Job]] = {}
        finished, numbers = SimpleQueue[Future[list[Result]]](), {part: n for n, part in enumerate(self.plan.parts)}
        while waiting or running:
            while waiting and len(running) < (4 * workers if executor.shares_files else 2000):
                group = waiting.popleft()
                part, split, cache = group[0].part, group[0].cell.split, self.cache if executor.shares_files else None
                batch = Batch(
                    numbers[part], split, part.protocol, [t.stage for t in group], [t.key for t in group], cache
                )
                running[future := executor.submit(batch, timeout)] = group
                future.add_done_callback(finished.put)
            with suppress(Empty):
                future = finished.get(timeout=0.5)
                waiting.extendleft([task] for task in self._settle(running.pop(future), future, executor))
            progress(len(self.results), self.total)

    def _settle(self, group: list[Job], future: Future[list[Result]], executor: Executor) -> list[Job]:
        """Record a batch's results, and return the tasks to try again, each by itself."""
        if (error := future.exception()) is None:
            for task, result in zip(group, future.result(), strict=True):
                if self.cache and not executor.shares_files:
                    result = store(self.cache, task.key, task.stage, result)
                if edited := self._versions.edited(result.imported):
                    result = Result("failed", messages=[f"{edited[0]} was edited during the run. Run it again."])
                self.results[task.cell] = result._replace(value=result.value and task.stage.slim(result.value))
        elif isinstance(error, InputError):
            raise error
        elif len(group) > 1:  # one of them killed the worker: find out which
            return self._uncached(group)
        elif isinstance(error, TimeoutError):
            self.results[group[0].cell] = Result("timeout", messages=[f"not done after {self.plan.config.timeout:g} s"])
        else:
            self.results[group[0].cell] = Result("failed", messages=[str(error)])
        return []
