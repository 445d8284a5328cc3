"""Worker processes that can be killed, behind the small interface that any executor has."""

import math
import time
import typing
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from dataclasses import dataclass
from functools import partial

from fsbench.data.training import Training
from fsbench.evaluation.splits import Split
from fsbench.execution.cache import Cache
from fsbench.execution.fold import Fold, Protocol
from fsbench.execution.stages import Result, Stage, attempt
from fsbench.processes.pool import ProcessPool


@dataclass(frozen=True)
class Batch:
    """Stages on one split, run by one worker so that they share its derived data."""

    dataset: int
    split: Split
    protocol: Protocol
    stages: Sequence[Stage]
    keys: Sequence[str]
    cache: Cache | None
    """Where the worker stores each result as soon as it has it."""


@dataclass(frozen=True)
class Setup:
    """What every worker needs before its first task."""

    datasets: Sequence[Training]
    warm_up: Callable[[], None]
    """Loads the kernels. It runs no code of the user's."""
    start: Callable[[], None]
    """Loads the user's code, in each worker."""


class Executor(typing.Protocol):
    @property
    def workers(self) -> int: ...

    @property
    def shares_files(self) -> bool:
        """Whether its workers can write to this machine's cache."""

    def submit(self, batch: Batch, timeout: float | None) -> Future[list[Result]]:
        """The future raises TimeoutError if the time ran out, and any other error if its worker died."""


def store(cache: Cache, key: str, stage: Stage, result: Result) -> Result:
    """Cache a result, unless it is a failure, and return what the run needs of it."""
    if result.status != "ok":
        return result
    cache.put(key, result[1:])
    return result._replace(value=stage.slim(result.value))


_datasets: Sequence[Training] = ()
_last_fold: dict[tuple[int, str, Protocol], Fold] = {}


def _share(datasets: Sequence[Training]) -> None:
    global _datasets
    _datasets = datasets


def work(batch: Batch, seconds: float = math.inf) -> list[Result]:
    """In a worker, run a batch's stages. After `seconds` no further stage is begun, so the list may be shorter."""
    deadline = time.monotonic() + seconds
    if (place := (batch.dataset, batch.split.name, batch.protocol)) not in _last_fold:
        _last_fold.clear()
        _last_fold[place] = Fold(_datasets[batch.dataset], batch.split, batch.protocol)
    results = []
    for stage, key in zip(batch.stages, batch.keys, strict=True):
        result = attempt(stage, _last_fold[place])
        results.append(store(batch.cache, key, stage, result) if batch.cache else result)
        if time.monotonic() >= deadline:
            break
    return results


def process_pool(setup: Setup, workers: int) -> ProcessPool:
    """Make a pool whose workers can run `work`."""
    return ProcessPool(workers, warm_up=setup.warm_up, share=partial(_share, setup.datasets), start=setup.start)


class Pool:
    """Processes on this machine. They start with the first task."""

    shares_files = True

    def __init__(self, setup: Setup, workers: int) -> None:
        self.workers, self._pool = workers, process_pool(setup, workers)

    def submit(self, batch: Batch, timeout: float | None) -> Future[list[Result]]:
        return self._pool.submit(work, batch, timeout=timeout)

    def close(self) -> None:
        self._pool.close()
