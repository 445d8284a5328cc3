"""A pool of worker processes in which a call that crashes or runs out of time costs only its own worker."""

import os
import sys
import threading
import warnings
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from typing import Any, Self

from fsbench.processes.child import Child, ChildDied, end_with_parent
from fsbench.processes.server import fork_server, has_one_thread, limit_threads, start_method

type Step = Callable[[], object]


def _nothing() -> None:
    pass


def _perform(step: Step) -> None:
    """Whatever a step returns stays in its process."""
    step()


def _adopt(environment: dict[str, str], folder: str | None, import_path: list[str], filters: list[Any]) -> None:
    """Take over the caller's surroundings, which may have changed since the fork server started."""
    os.environ.clear()
    os.environ.update(environment)
    if folder is not None:
        os.chdir(folder)
    sys.path[:] = import_path
    warnings.resetwarnings()
    warnings.filters.extend(filters)  # type: ignore[attr-defined]
    limit_threads()


def _surroundings() -> Step:
    folder = None
    with suppress(FileNotFoundError):  # the working folder has been deleted
        folder = os.getcwd()
    filters = [entry for entry in warnings.filters if entry[2].__module__ == "builtins"]
    return partial(_adopt, dict(os.environ), folder, list(sys.path), filters)


class ProcessPool:
    """Runs calls in up to `size` worker processes, which start when they are first needed.

    Three steps come before a worker's first call, and none counts toward a timeout. Where workers are forked, the
    first two are done once for all of them.

    - `warm_up` imports modules and loads kernels. Its effects stay in the fork server, for later pools too.
    - `share` sets up the data that this pool's workers read.
    - `start` runs in each worker. Only here may code run that could start a thread, such as a user's.
    """

    def __init__(self, size: int, *, warm_up: Step = _nothing, share: Step = _nothing, start: Step = _nothing) -> None:
        self._surroundings, self._warm_up, self._share, self._start = _surroundings(), warm_up, share, start
        self._template = self._make_template()
        self._threads, self._of_thread = ThreadPoolExecutor(size, "fsbench"), threading.local()
        self._workers: set[Child] = set()
        self._lock, self._closed = threading.Lock(), False

    def _make_template(self) -> Child | None:
        """Make the process that workers are forked from, or return None if each must be a fresh interpreter."""
        if server := fork_server():
            server.call(_perform, self._warm_up)
            if not has_one_thread(server.process):
                return None
            template = server.fork()
        else:
            from threadpoolctl import threadpool_limits

            with threadpool_limits(1):
                self._warm_up()  # this compiles the kernels once, and spawned workers then find them on disk
            if start_method() != "fork":
                return None
            template = Child.forked()
        try:
            template.call(self._surroundings)
            template.call(_perform, self._share)
        except BaseException:
            template.stop()
            raise
        if start_method() == "fork" or has_one_thread(template.process):
            return template
        template.stop()
        return None

    def _new_worker(self) -> Child:
        with self._lock:
            if self._closed:
                raise ChildDied(None)
            worker = self._template.fork() if self._template else Child.spawned()
            self._workers.add(worker)
        unshared = () if self._template else (self._surroundings, self._warm_up, self._share)
        for step in (end_with_parent, *unshared, self._start):
            worker.call(_perform, step)
        return worker

    def _call(self, call: Callable[[], Any], timeout: float | None) -> Any:
        """Each of the pool's threads looks after one worker, and replaces it when it has died."""
        worker: Child | None = getattr(self._of_thread, "worker", None)
        if worker is not None and not worker.is_alive():
            worker.stop()
            with self._lock:
                self._workers.discard(worker)
            worker = self._of_thread.worker = None
        if worker is None:
            worker = self._of_thread.worker = self._new_worker()
        return worker.call(call, timeout=timeout)

    def submit[Value](
        self, function: Callable[..., Value], *arguments: Any, timeout: float | None = None
    ) -> Future[Value]:
        """The future raises what the function raised, TimeoutError if the time ran out, or else ChildDied."""
        return self._threads.submit(self._call, partial(function, *arguments), timeout)

    def close(self) -> None:
        """Drop the calls that are waiting, and kill the workers."""
        self._threads.shutdown(wait=False, cancel_futures=True)
        with self._lock:
            self._closed, workers = True, list(self._workers)
        for worker in workers:
            worker.kill()  # all at once, since each takes a while to give its memory back
        for worker in workers:
            worker.stop()
        self._threads.shutdown()
        if self._template:
            self._template.stop()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()
