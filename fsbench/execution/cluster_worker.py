"""The part of a run that lives on a Dask cluster's workers and scheduler.

Each Dask worker runs its tasks in a pool of its own, so a task that hangs or crashes never costs the worker.
Dask imports this module in its event loops, which must not be held up. So heavy imports wait until a task needs them.
"""

import asyncio
import math
import os
import pickle
import signal
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import dask
import distributed
from dask.utils import format_bytes
from distributed import Reschedule, SchedulerPlugin, WorkerPlugin, get_worker

from fsbench.errors import InputError
from fsbench.processes.child import ChildDied
from fsbench.processes.memory import MemoryLimit, OverLimit
from fsbench.processes.server import stop_unused_fork_server

type Versions = dict[str, str | None]

_KILLED_FROM_OUTSIDE = (None, -signal.SIGTERM, -9)
"""The exit codes of a task's process at the end of a job, when all the job's processes are signalled."""
_GRACE = 3
"""The seconds for which such a task waits to see whether its Dask worker ends too."""


def versions() -> Versions:
    """What must be the same on the client, the scheduler and every worker."""
    from fsbench.execution.fingerprints import environment

    python = f"{sys.version_info.major}.{sys.version_info.minor}"
    return {"Python": python, "dask": dask.__version__, "distributed": distributed.__version__} | environment()


async def report_versions() -> Versions:
    return await asyncio.to_thread(versions)


def refuse_mismatch(ours: Versions, theirs: Versions, who: str) -> None:
    if odd := [
        f"{name} {str(theirs.get(name))[:12]}, not {str(v)[:12]}" for name, v in ours.items() if theirs.get(name) != v
    ]:
        raise InputError(f"{who} has {'; '.join(odd)}. Install the same versions there as here.")


def _relocate_and(moved: dict[str, str], start: Callable[[], None]) -> None:
    from fsbench.estimator import plugins

    plugins.relocated.update(moved)
    start()


def _write_files(files: dict[str, bytes], folder: str) -> dict[str, str]:
    """Write the user's plugin files, and return where each went. They keep their relative places, for their imports."""
    root = os.path.commonpath([os.path.dirname(name) for name in files] or ["."])
    moved = {name: str(Path(folder, os.path.relpath(name, root))) for name in files}
    for name, path in moved.items():
        Path(path).parent.mkdir(parents=True, exist_ok=True)
        Path(path).write_bytes(files[name])
    return moved


def _memory_with_tasks(worker: Any) -> int:
    """The figure that Dask shows and pauses a worker by. Idle pools are left out, or it might never resume."""
    runs = [run for run in worker.plugins.values() if isinstance(run, Run)] if worker.active_threads else []
    return max([worker.monitor.proc.memory_info().rss, *(run.pool.used for run in runs if run.pool)])


class Run(WorkerPlugin):
    """Carries the data and the plugin files to each worker once, also to one that joins later."""

    pool: MemoryLimit | None = None

    def __init__(self, name: str, pickled_setup: bytes, files: dict[str, bytes]) -> None:
        """The setup stays pickled until the worker's versions have been checked."""
        self.name, self._pickled_setup, self._files, self._versions = name, pickled_setup, files, versions()

    def setup(self, worker: Any) -> None:
        self._lock, self._closed, self._resources = threading.Lock(), threading.Event(), ExitStack()
        worker.monitor.get_process_memory = partial(_memory_with_tasks, worker)

    async def teardown(self, worker: Any) -> None:
        self._closed.set()
        await asyncio.to_thread(self._close)

    def _close(self) -> None:
        with self._lock:
            self._resources.close()

    def _open(self, worker: Any) -> MemoryLimit:
        """The first task checks the versions and makes the pool."""
        with self._lock:
            if self._closed.is_set():
                raise Reschedule
            if self.pool is None:
                refuse_mismatch(self._versions, versions(), f"the worker {worker.address}")
                from fsbench.execution.pool import process_pool

                self._resources.callback(stop_unused_fork_server)
                folder = self._resources.enter_context(tempfile.TemporaryDirectory(dir=worker.local_directory))
                setup = pickle.loads(self._pickled_setup)
                setup = replace(setup, start=partial(_relocate_and, _write_files(self._files, folder), setup.start))
                pool = self._resources.enter_context(process_pool(setup, size := worker.state.nthreads))
                share = dask.config.get("distributed.worker.memory.terminate") or math.inf
                limit = share * (worker.memory_manager.memory_limit or math.inf)
                self.pool, self._pickled_setup = MemoryLimit(pool, size, limit, self._closed), b""
            return self.pool

    def outcome(self, worker: Any, batch: bytes, timeout: float | None, seconds: float) -> bytes:
        """Return the pickled results, or the pickled error if it is the batch's own fault."""
        pool = self._open(worker)
        try:
            return pool.call(_work, batch, seconds, timeout=timeout)
        except TimeoutError as error:
            return pickle.dumps(error)
        except OverLimit:
            limit = format_bytes(worker.memory_manager.memory_limit)
            message = f"it needs more memory than the Dask worker's limit of {limit} allows. Give the workers more."
        except Exception as error:
            from_outside = isinstance(error, ChildDied) and error.exit_code in _KILLED_FROM_OUTSIDE
            if self._closed.wait(_GRACE if from_outside else 0):
                raise Reschedule from None
            message = str(error)
        return pickle.dumps(RuntimeError(message))


def _work(batch: bytes, seconds: float) -> bytes:
    from fsbench.execution.pool import work

    return pickle.dumps(work(pickle.loads(batch), seconds))


def run_batch(run: str, batch: bytes, timeout: float | None, seconds: float) -> bytes:
    """The Dask task. What goes in and out is pickled, or Dask would search its arrays and estimators for futures."""
    worker = get_worker()
    if not isinstance(plugin := worker.plugins.get(run), Run):  # the worker is closing
        time.sleep(0.1)
        raise Reschedule
    return plugin.outcome(worker, batch, timeout, seconds)


class EndWithClient(SchedulerPlugin):
    """Takes a run off the workers when its client has gone, even if the client was killed."""

    def __init__(self, run: str, client: str) -> None:
        self.name, self._client = run, client

    def remove_client(self, scheduler: Any, client: str) -> None:
        async def remove_run() -> None:
            with suppress(ValueError, OSError):  # the client has removed it, or a worker is leaving
                await scheduler.unregister_worker_plugin(None, self.name)

        if client == self._client:
            scheduler.remove_plugin(self.name)
            scheduler.loop.add_callback(remove_run)
