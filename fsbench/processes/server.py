"""The fork server: when there is one, how it starts, and what it loads."""

import atexit
import gc
import multiprocessing
import os
import sys
import threading
from contextlib import suppress
from importlib import import_module

import psutil

from fsbench.processes import ONE_THREAD
from fsbench.processes.child import Child
from fsbench.processes.lifetime import tree

_servers: dict[int, Child] = {}
"""The server of each process, by process id, so that a user's own forked child never shares its parent's."""
_lock = threading.Lock()


def start_method() -> str:
    """The start method that the user chose in `multiprocessing`. Without a choice, a fork server serves on Linux."""
    default = "forkserver" if sys.platform == "linux" else "spawn"
    if multiprocessing.parent_process():  # as in a Dask worker: the method that started this process is not a choice
        return default
    return multiprocessing.get_start_method(allow_none=True) or default


def has_one_thread(process: psutil.Process) -> bool:
    """Whether it is safe for a process to fork. Threads that C libraries started count too."""
    with suppress(psutil.NoSuchProcess):
        return process.num_threads() == 1
    return False


def limit_threads() -> None:
    """Keep the numerical libraries of this process to one thread, both those that are loaded and those to come.

    The workers fill the cores, and a sum that is split among threads would round differently for each --jobs.
    """
    from threadpoolctl import threadpool_limits

    os.environ.update(ONE_THREAD)
    threadpool_limits(1)


def _preload() -> None:
    gc.disable()  # the collector would scan the libraries' objects over and over as they are imported
    import_module("fsbench.execution.warmup").start_numba()
    gc.freeze()
    gc.enable()
    limit_threads()


def fork_server(*, from_this_process: bool = False) -> Child | None:
    """Return this process's fork server, or None if workers start in another way.

    A new server does its imports in the background, so it pays to ask for it early. The command line passes
    `from_this_process` once it has done the same imports: while it has one thread, a fork of it saves repeating them.
    """
    if start_method() != "forkserver":
        return None
    with _lock:
        if (server := _servers.get(os.getpid())) is None or not server.is_alive():
            _stop_server()
            can_fork = from_this_process and sys.platform == "linux" and has_one_thread(psutil.Process())
            server = _servers[os.getpid()] = Child.forked(_preload) if can_fork else Child.spawned(_preload)
            server.spares_descendants = True  # Ctrl-C in one thread's warm-up must not cost another thread its pool
        return server


def stop_unused_fork_server() -> None:
    """Give the server's memory back, unless a pool still has processes under it."""
    with _lock:
        if (server := _servers.get(os.getpid())) and len(tree(server.process)) <= 1:
            _stop_server()


@atexit.register
def _stop_server() -> None:
    if server := _servers.pop(os.getpid(), None):
        server.stop()
