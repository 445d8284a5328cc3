"""The same tasks on a Dask cluster, which needs no shared file system. This is the client's side.

Everything that waits is a coroutine in the Dask client's event loop, so one lost result holds up no other.
"""

import asyncio
import logging
import math
import os
import pickle
import time
import uuid
from collections.abc import Iterator
from concurrent.futures import CancelledError, Future
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from pathlib import Path

import cloudpickle
from distributed import Client, KilledWorker
from rich.console import Console
from rich.control import Control
from rich.segment import ControlType

from fsbench.errors import InputError
from fsbench.execution.cluster_worker import EndWithClient, Run, refuse_mismatch, report_versions, run_batch, versions
from fsbench.execution.pool import Batch, Executor, Setup
from fsbench.execution.stages import Result

_SLICE = 60
"""After this many seconds a worker sends back what it has of a batch, so that a batch may outlast any one worker."""
_QUEUED_BYTES = 256 << 20
"""The scheduler holds every batch that it has been sent. Past this much, batches wait here until workers need them."""
_CARRY_ON = "What finished is cached, and the same command carries on from there."
_SCHEDULER_GONE = f"the scheduler went away. {_CARRY_ON}"


def _worker_timeout() -> float:
    with suppress(ValueError):
        if (seconds := float(os.environ.get("FSBENCH_WORKER_TIMEOUT") or 3600)) >= 0:
            return seconds
    raise InputError("FSBENCH_WORKER_TIMEOUT must be a number of seconds, or inf to wait without a limit.")


def _note(message: str) -> None:
    console = Console(stderr=True, markup=False, emoji=False, highlight=False, soft_wrap=True)
    if console.is_terminal:  # the note takes the progress bar's line, and the bar is drawn again below it
        console.control(Control(ControlType.CARRIAGE_RETURN, (ControlType.ERASE_IN_LINE, 2)))
    console.print(f"Note: {message}")


class _Cluster:
    shares_files = False

    def __init__(self, client: Client, run: str, worker_timeout: float) -> None:
        self._client, self._run, self._worker_timeout = client, run, worker_timeout
        self._threads: dict[str, int] = client.nthreads()
        self._unfinished: dict[asyncio.Task | None, int] = {}
        """The coroutine of each batch that the scheduler has, and the batch's size in bytes."""
        self._gate = asyncio.Lock()
        self._departures = 0
        """How many workers have left since a result last came back."""
        self._reason_to_stop: str | None = None
        self._loop = client.loop.asyncio_loop  # type: ignore[union-attr]
        self._watcher = asyncio.run_coroutine_threadsafe(self._watch(), self._loop)

    @property
    def workers(self) -> int:
        return max(2, sum(self._threads.values()))

    def submit(self, batch: Batch, timeout: float | None) -> Future[list[Result]]:
        return asyncio.run_coroutine_threadsafe(self._complete(batch, timeout), self._loop)

    async def _complete(self, batch: Batch, timeout: float | None) -> list[Result]:
        results: list[Result] = []
        while (done := len(results)) < len(batch.stages):
            rest = replace(batch, stages=batch.stages[done:], keys=batch.keys[done:])
            try:
                outcome = pickle.loads(await self._send(rest, timeout))
            except KilledWorker:  # Dask blames a task that was on several workers when they died, but ours kill none
                continue
            except CancelledError, asyncio.CancelledError:
                raise InputError(self._reason_to_stop or _SCHEDULER_GONE) from None
            except InputError:
                raise
            except Exception as error:
                raise InputError(f"the cluster could not run a task ({error!r}). See its logs. {_CARRY_ON}") from None
            self._departures = 0
            if isinstance(outcome, Exception):
                raise outcome
            results += outcome
        return results

    async def _send(self, batch: Batch, timeout: float | None) -> bytes:
        async with self._gate:
            while len(self._unfinished) > 2 * self.workers and sum(self._unfinished.values()) > _QUEUED_BYTES:
                await asyncio.sleep(0.05)
        if self._reason_to_stop or self._client.status != "running":
            raise CancelledError
        pickled = cloudpickle.dumps(batch)
        future = self._client.submit(run_batch, self._run, pickled, timeout, _SLICE, pure=False)
        self._unfinished[asyncio.current_task()] = len(pickled)
        try:
            return await future
        finally:
            del self._unfinished[asyncio.current_task()]
            future.release()

    async def _watch(self) -> None:
        """Say when tasks have no workers to run on, and end the run if that lasts too long."""
        deadline = None
        while self._reason_to_stop is None:
            await asyncio.sleep(0.25)
            try:
                self._count(await self._client.nthreads())
            except Exception:
                return self._stop(_SCHEDULER_GONE)
            seconds = self._worker_timeout
            if self._threads or not self._unfinished:
                if deadline is not None and self._threads:
                    _note("a worker has joined the cluster.")
                deadline = None
            elif deadline is None:
                deadline = time.monotonic() + seconds
                limit = "without a limit" if math.isinf(seconds) else f"for up to {seconds:g} s"
                _note(f"the cluster has no workers. Waiting for one {limit} (FSBENCH_WORKER_TIMEOUT).")
            elif time.monotonic() > deadline:
                self._stop(
                    f"the cluster had no workers for {seconds:g} s. Start some, or see in their logs why they ended, "
                    f"or raise FSBENCH_WORKER_TIMEOUT. {_CARRY_ON}"
                )

    def _count(self, threads: dict[str, int]) -> None:
        """Record which workers there are, and speak up if they keep leaving while nothing finishes."""
        for _ in self._threads.keys() - threads.keys():
            self._departures += 1
            if self._departures % max(3, 2 * len(self._threads)) == 0:
                _note(
                    f"{self._departures} workers have left since a task last finished. Their tasks run again, but one "
                    "that takes longer than a worker lives never ends. See the workers' logs, or set `timeout`."
                )
        self._threads = threads

    def _stop(self, reason: str) -> None:
        self._reason_to_stop = reason
        for task in filter(None, self._unfinished):
            task.cancel()

    async def close(self) -> None:
        """Drop the batches that are left, and end the run's processes on the workers."""
        self._watcher.cancel()
        self._stop("the run has ended.")
        if self._client.status == "running":
            with suppress(Exception):  # a worker may be leaving, and the scheduler's plugin sees to the rest
                await asyncio.wait_for(self._client.unregister_worker_plugin(self._run), 10)


def _check_versions(client: Client) -> None:
    """Check the scheduler and the present workers. A worker that joins later checks itself before its first task."""
    try:
        answers = {"the scheduler": client.run_on_scheduler(report_versions)}
    except Exception as error:
        answers = {"the scheduler": error}
    for worker, answer in client.run(report_versions, on_error="return").items():
        if not isinstance(answer, OSError):  # which means that it has just left
            answers[f"the worker {worker}"] = answer
    for who, answer in answers.items():
        if isinstance(answer, Exception):
            raise InputError(f"{who} cannot run this fsbench ({answer}). Install the same version there as here.")
        refuse_mismatch(versions(), answer, who)


def _register(client: Client, run: Run) -> None:
    client.register_plugin(EndWithClient(run.name, client.id))
    for _ in range(3):
        with suppress(OSError):  # Dask gives up on the other workers when one leaves meanwhile
            return client.register_plugin(run)
    client.register_plugin(run)


@contextmanager
def cluster(address: str, setup: Setup, files: set[Path]) -> Iterator[Executor]:
    worker_timeout = _worker_timeout()
    try:
        client = Client(address, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"--scheduler {address}: {error}. Check the address, and that the scheduler runs.") from None
    with ExitStack() as after_closing, client:
        name = f"fsbench-{uuid.uuid4().hex}"
        try:
            _check_versions(client)
            _register(client, Run(name, cloudpickle.dumps(setup), {str(file): file.read_bytes() for file in files}))
            executor = _Cluster(client, name, worker_timeout)
        except OSError as error:
            raise InputError(f"the run could not be sent to the cluster ({error}). See the scheduler's log.") from None
        try:
            yield executor
        finally:
            client.sync(executor.close)
            if client.status != "running":  # Dask logs tracebacks when it is closed while it tries to reconnect
                log = logging.getLogger("distributed.client")
                after_closing.callback(log.setLevel, log.level)
                log.setLevel(logging.CRITICAL)
