"""A limit on the memory that a process and its pool use together."""

import sys
import threading
import time
from collections.abc import Callable, Iterable
from contextlib import ExitStack, suppress
from typing import Any

import psutil

from fsbench.processes.child import ChildDied
from fsbench.processes.lifetime import is_alive, kill_tree, tree
from fsbench.processes.pool import ProcessPool


def _memory(processes: Iterable[psutil.Process], *, exact: bool = True) -> int:
    """The bytes in use. Forks share pages, which the exact figure counts once, and the quick one for each process."""
    total = 0
    for process in processes:
        with suppress(psutil.Error):
            total += process.memory_full_info().pss if exact and sys.platform == "linux" else process.memory_info().rss
    return total


class OverLimit(Exception):
    """A call needs more memory than the limit allows, even with no other call beside it."""


class MemoryLimit:
    """Makes up to `size` calls at once in a pool, and keeps this process and all its descendants under a limit.

    Past the limit, idle workers are stopped first, and then the largest busy one. A call that is stopped while
    others may be running is made again by itself, so that it fails only if it is too large alone.
    """

    def __init__(self, pool: ProcessPool, size: int, limit: float, closed: threading.Event) -> None:
        self._pool, self._size, self._limit = pool, size, limit
        self._slots, self._queue = threading.Semaphore(size), threading.Lock()
        self._stopped = 0
        """How many busy workers have been killed for their memory."""
        self.used = 0
        """The bytes in use at the last measurement."""
        threading.Thread(target=self._watch, args=(closed,), daemon=True).start()

    def call[Value](self, function: Callable[..., Value], *arguments: Any, timeout: float | None) -> Value:
        """As `ProcessPool.call`, and it raises OverLimit if the call passes the limit."""
        for slots in sorted({1, self._size}):
            with ExitStack() as held:
                with self._queue:
                    for _ in range(slots):
                        held.enter_context(self._slots)
                stopped = self._stopped
                try:
                    return self._pool.call(function, *arguments, timeout=timeout)
                except ChildDied:
                    if self._stopped == stopped:
                        raise
        raise OverLimit

    def _watch(self, closed: threading.Event) -> None:
        others, measured = [psutil.Process()], 0.0
        while not closed.wait(0.1):
            workers = self._pool.processes()
            # Listing descendants and measuring exactly take time, so far below the limit it is done once a second.
            if time.monotonic() < measured + 1 and _memory({*others, *workers}, exact=False) <= self._limit:
                continue
            others, measured = tree(psutil.Process()), time.monotonic()
            self.used = _memory({*others, *workers})
            if self.used > self._limit and not self._pool.dismiss_idle_worker() and workers:
                largest = max(workers, key=lambda worker: _memory(tree(worker)))
                self._stopped += 1
                kill_tree(largest)
                while is_alive(largest):  # its memory is not free yet, and no other worker should pay for that
                    time.sleep(0.02)
