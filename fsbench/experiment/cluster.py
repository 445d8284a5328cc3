"""The same tasks on a Dask cluster, which needs no shared file system.

Each Dask worker runs its tasks in a pool of its own, so a task that hangs or crashes never costs the worker.
"""

import multiprocessing
import os
import pickle
import tempfile
import threading
import uuid
from collections.abc import Iterator
from concurrent.futures import CancelledError, Future
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from distributed import Client, WorkerPlugin, get_worker

from fsbench.errors import InputError
from fsbench.experiment.fingerprints import environment
from fsbench.experiment.pool import Batch, Executor, Pool, Setup
from fsbench.experiment.stages import Result
from fsbench.methods import plugins


def _refuse_mismatch(ours: dict[str, Any], theirs: dict[str, Any], worker: str) -> None:
    if odd := [
        f"{name} {str(theirs.get(name))[:12]}, not {str(v)[:12]}" for name, v in ours.items() if theirs.get(name) != v
    ]:
        raise InputError(f"the worker {worker} has {'; '.join(odd)}. Install the same versions there as here.")


def _relocate_and(moved: dict[str, str], start: Any) -> None:
    plugins.relocated.update(moved)
    start()


class _Run(WorkerPlugin):
    """Carries the data and the plugin files to each worker once, also to one that joins later."""

    def __init__(self, setup: Setup, files: dict[str, bytes]) -> None:
        self.name, self.prepared, self.files, self.versions = f"fsbench-{uuid.uuid4().hex}", setup, files, environment()

    def setup(self, worker: Any) -> None:
        self.folder, self.lock = tempfile.TemporaryDirectory(dir=worker.local_directory), threading.Lock()
        # The files keep their places relative to each other, so that their imports work.
        root = os.path.commonpath([os.path.dirname(name) for name in self.files] or ["."])
        moved = {name: str(Path(self.folder.name, os.path.relpath(name, root))) for name in self.files}
        for name, path in moved.items():
            Path(path).parent.mkdir(parents=True, exist_ok=True)
            Path(path).write_bytes(self.files[name])
        multiprocessing.current_process().daemon = False  # a nanny starts its worker as one that may have no children
        setup = replace(self.prepared, start=partial(_relocate_and, moved, self.prepared.start))
        self.pool = Pool(setup, worker.state.nthreads)

    def teardown(self, worker: Any) -> None:
        self.pool.close()
        self.folder.cleanup()


def _on_worker(run: str, batch: bytes, timeout: float | None) -> list[Result]:
    """The batch comes pickled, or Dask would search its arrays and estimators for futures."""
    worker = get_worker()
    plugin: Any = worker.plugins[run]
    _refuse_mismatch(plugin.versions, environment(), worker.address)
    with plugin.lock:
        future = plugin.pool.submit(pickle.loads(batch), timeout)
    if (error := future.exception()) is None:
        return future.result()
    raise TimeoutError() if isinstance(error, TimeoutError) else RuntimeError(str(error))


@dataclass(frozen=True)
class _Cluster:
    client: Client
    run: str
    shares_files = False

    @property
    def workers(self) -> int:
        return max(2, sum(self.client.nthreads().values()))

    def submit(self, batch: Batch, timeout: float | None) -> Future[list[Result]]:
        relay = Future[list[Result]]()

        def settle(done: Any) -> None:
            try:
                relay.set_result(done.result())
            except CancelledError:
                relay.set_exception(InputError("the scheduler went away. What finished is cached: run this again."))
            except Exception as error:
                relay.set_exception(error)

        self.client.submit(_on_worker, self.run, pickle.dumps(batch), timeout, pure=False).add_done_callback(settle)
        return relay


@contextmanager
def cluster(address: str, setup: Setup, files: set[Path]) -> Iterator[Executor]:
    try:
        client = Client(address, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"--scheduler {address}: {error}. Check the address, and that the scheduler runs.") from None
    with client:
        for worker, versions in client.run(environment, on_error="return").items():
            if isinstance(versions, Exception):
                raise InputError(
                    f"the worker {worker} cannot run fsbench ({versions}). Install the same version there."
                )
            _refuse_mismatch(environment(), versions, worker)
        run = _Run(setup, {str(file): file.read_bytes() for file in files})
        client.register_plugin(run)
        try:
            yield _Cluster(client, run.name)
        finally:
            with suppress(Exception):  # the scheduler may be gone
                client.unregister_worker_plugin(run.name)
