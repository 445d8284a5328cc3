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

import psutil

from fsbench.processes.child import Child, ChildDied
from fsbench.processes.lifetime import adopt_orphans, end_with, perform_for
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
        self._threads = ThreadPoolExecutor(size, "fsbench")
        self._template: Child | None = None
        self._workers: set[Child] = set()
        self._idle: list[Child] = []
        self._lock, self._closed = threading.Lock(), False
        self._preparing, self._prepared = threading.Lock(), False  # a lock of its own, so that closing never waits

    def _prepare(self) -> None:
        """Make the template, or make it again if it has died."""
        with self._preparing:
            if self._template and not self._template.is_alive():
                self._template.stop()
                # Under the start method `fork`, this process has threads by now, so later workers are spawned.
                self._template, self._prepared = None, start_method() == "fork"
            if self._prepared or self._closed:
                return
            try:
                self._template = self._make_template()
            except ChildDied:  # the fork server may have been killed, and then a new one serves
                if self._closed:
                    raise
                self._template = self._make_template()
            self._prepared = True
            if self._closed and self._template:
                self._template.stop()

    def _make_template(self) -> Child | None:
        """Make the process that workers are forked from, or return None if each must be a fresh interpreter."""
        if server := fork_server():
            server.call(perform_for, os.getpid(), self._warm_up)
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
            template.call(adopt_orphans)
            template.call(perform_for, os.getpid(), self._share)
        except BaseException:
            template.stop()
            raise
        if start_method() == "fork" or has_one_thread(template.process):
            return template
        template.stop()
        return None

    def _new_worker(self) -> Child:
        self._prepare()
        with self._lock:
            if self._closed:
                raise ChildDied(None)
            template = self._template
            worker = template.fork() if template else Child.spawned()
            self._workers.add(worker)
        unshared = () if template else (self._surroundings, self._warm_up, self._share)
        try:
            for step in (partial(end_with, os.getpid()), *unshared, self._start):
                worker.call(_perform, step)
        except BaseException:
            self._dismiss(worker)
            raise
        return worker

    def _idle_worker(self) -> Child | None:
        """Take the living worker that was busy last, since it is the likeliest to hold what the next call needs."""
        with suppress(IndexError):
            while not (worker := self._idle.pop()).is_alive():
                self._dismiss(worker)
            return worker
        return None

    def _dismiss(self, worker: Child) -> None:
        worker.stop()
        with self._lock:
            self._workers.discard(worker)

    def call[Value](self, function: Callable[..., Value], *arguments: Any, timeout: float | None = None) -> Value:
        """Make a call in a worker and wait for it. This is for callers with threads of their own, and ignores `size`.

        It raises what the function raised, TimeoutError if the time ran out, or else ChildDied.
        """
        worker = self._idle_worker() or self._new_worker()
        try:
            return worker.call(function, *arguments, timeout=timeout)
        finally:
            if worker.is_alive():
                self._idle.append(worker)
            else:
                self._dismiss(worker)

    def submit[Value](
        self, function: Callable[..., Value], *arguments: Any, timeout: float | None = None
    ) -> Future[Value]:
        """Queue a `call`, and return its future."""
        if not self._prepared:
            self._prepare()  # in the caller's thread, where Ctrl-C can end a long warm-up
        return self._threads.submit(self.call, function, *arguments, timeout=timeout)

    def processes(self) -> list[psutil.Process]:
        """The workers, both busy and idle."""
        with self._lock:
            return [worker.process for worker in self._workers]

    def dismiss_idle_worker(self) -> bool:
        """Stop one worker that has nothing to do, to free its memory. Return whether there was one."""
        if worker := self._idle_worker():
            self._dismiss(worker)
        return worker is not None

    def close(self) -> None:
        """Drop the calls that are waiting, and kill the workers."""
        self._threads.shutdown(wait=False, cancel_futures=True)
        with self._lock:
            self._closed, workers = True, list(self._workers)
        for worker in workers:
            worker.kill()  # all at once, since each takes a while to give its memory back
        for worker in workers:
            worker.stop()
        if template := self._template:
            template.stop()
        self._threads.shutdown()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()
