"""Watching the processes that a test has started."""

import time
from contextlib import suppress

import psutil

from fsbench.processes.lifetime import is_alive


def wait_until(condition, seconds=180):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "it did not happen in time"
        time.sleep(0.02)
    return value


def descendants(pid):
    return psutil.Process(pid).children(recursive=True)


def survivors(processes):
    """Return those that do not end soon, and kill them so that a failing test leaves nothing running."""
    with suppress(AssertionError):
        wait_until(lambda: not any(map(is_alive, processes)), 30)
    left = [(process, process.cmdline()) for process in processes if is_alive(process)]
    for process, _ in left:
        process.kill()
    return left
