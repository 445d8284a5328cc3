"""Ways to make sure that no process outlives the one that it works for, which may be killed without notice."""

import ctypes
import signal
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress

import psutil

_INTERVAL = 0.2
"""The seconds between two looks at whether the owner is still there."""
_PR_SET_CHILD_SUBREAPER = 36


def is_alive(process: psutil.Process) -> bool:
    with suppress(psutil.Error):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


def tree(root: psutil.Process) -> list[psutil.Process]:
    """A process's descendants, and then the process itself."""
    with suppress(psutil.Error):
        return [*root.children(recursive=True), root]
    return []


def kill_tree(root: psutil.Process) -> None:
    """Kill a process and its descendants."""
    for process in tree(root):
        with suppress(psutil.Error):
            process.kill()


def end_with(owner: int) -> None:
    """From now on, end this process and its descendants when the owner has gone. This starts a thread."""

    def watch(process: psutil.Process) -> None:
        while is_alive(process):
            time.sleep(_INTERVAL)
        kill_tree(psutil.Process())

    threading.Thread(target=watch, args=(psutil.Process(owner),), daemon=True).start()


def perform_for(owner: int, step: Callable[[], object]) -> None:
    """Perform a long step, and end if the owner goes meanwhile. A timer keeps watch, so the process may still fork."""
    process = psutil.Process(owner)

    def look(*_: object) -> None:
        if not is_alive(process):
            kill_tree(psutil.Process())

    before = signal.signal(signal.SIGALRM, look)
    signal.siginterrupt(signal.SIGALRM, False)
    signal.setitimer(signal.ITIMER_REAL, _INTERVAL, _INTERVAL)
    try:
        step()
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, before)


def adopt_orphans() -> None:
    """On Linux, become the parent of whatever a crashed descendant leaves running, so that `kill_tree` finds it."""
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, *map(ctypes.c_ulong, (1, 0, 0, 0)))
