"""A child process that makes the calls that it is sent, one at a time."""

import os
import pickle
import signal
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from multiprocessing import Pipe, current_process, reduction
from multiprocessing.connection import Connection
from typing import Any

import cloudpickle
import psutil

from fsbench.processes import ONE_THREAD


class ChildDied(RuntimeError):
    """A child process ended in the middle of a call."""

    def __init__(self, exit_code: int | None) -> None:
        super().__init__(exit_code)
        self.exit_code = exit_code

    def __str__(self) -> str:
        code = "" if self.exit_code is None else f" with code {self.exit_code}"
        return f"its process died{code}: a crash, or out of memory"


class Child:
    """The parent's handle on a child process. Any thread may use it."""

    def __init__(self, connection: Connection, pid: int, wait: Callable[[], int | None]) -> None:
        self.process = psutil.Process(pid)
        self._connection, self._wait, self._lock = connection, wait, threading.RLock()
        self._exit_code: int | None = None

    @classmethod
    def spawned(cls, first: Callable[[], object] | None = None) -> Child:
        """Start a fresh interpreter, which calls `first` in the background. The user's script is not run again."""
        from loky.backend import get_context

        ours, theirs = Pipe()
        process = get_context("loky").Process(target=_serve, args=(theirs, first), daemon=True, env=ONE_THREAD)
        with theirs:
            process.start()

        def wait() -> int | None:
            process.join()
            return process.exitcode

        return cls(ours, process.pid, wait)

    @classmethod
    def forked(cls, first: Callable[[], object] | None = None) -> Child:
        """Fork this process. The copy calls `first` in the background."""
        ours, theirs = Pipe()
        pid = _fork(theirs, ours, first)
        return cls(ours, pid, partial(_exit_code, pid))

    def fork(self) -> Child:
        """Have this child fork itself, and return a handle on the copy."""
        ours, theirs = Pipe()
        with theirs:
            pid = self._exchange(_fork_on_request, handle=theirs.fileno())
        return Child(ours, pid, partial(self.call, _exit_code, pid))

    def call(self, function: Callable[..., Any], *arguments: Any, timeout: float | None = None) -> Any:
        """Return or raise what the function does in the child. If it runs out of time, the child is killed."""
        return self._exchange(partial(function, *arguments), timeout)

    def _exchange(self, call: Callable[[], Any], timeout: float | None = None, handle: int | None = None) -> Any:
        request = cloudpickle.dumps(call)
        with self._lock:
            try:
                self._connection.send_bytes(request)
                if handle is not None:
                    reduction.send_handle(self._connection, handle, self.process.pid)
                reply = self._await_reply(timeout)
            except BaseException as error:  # even after Ctrl-C, since the next call would get this one's reply
                self.stop()
                if isinstance(error, EOFError | OSError) and not isinstance(error, TimeoutError):
                    raise ChildDied(self._exit_code) from None
                raise
        succeeded, value = pickle.loads(reply)
        if not succeeded:
            raise value
        return value

    def _await_reply(self, timeout: float | None) -> bytes:
        deadline = time.monotonic() + (float("inf") if timeout is None else timeout)
        while not self._connection.poll(max(0, min(0.5, deadline - time.monotonic()))):
            if time.monotonic() >= deadline:
                raise TimeoutError
            if not self.is_alive():  # a process that it started may be holding the connection open
                raise EOFError
        return self._connection.recv_bytes()

    def is_alive(self) -> bool:
        with suppress(psutil.Error):
            return self.process.is_running() and self.process.status() != psutil.STATUS_ZOMBIE
        return False

    def kill(self) -> None:
        """Kill the child and all that it started. A call that is waiting for it raises ChildDied."""
        kill_tree(self.process)

    def stop(self) -> None:
        """Kill the child, wait until it has gone, and close the connection."""
        self.kill()
        with self._lock:
            if not self._connection.closed:
                self._connection.close()
                with suppress(ChildDied, ChildProcessError):  # its own parent has gone, and nobody can say how it ended
                    self._exit_code = self._wait()


def kill_tree(root: psutil.Process) -> None:
    """Kill a process and its descendants."""
    with suppress(psutil.Error):
        for process in [*root.children(recursive=True), root]:
            with suppress(psutil.Error):
                process.kill()


def end_with_parent() -> None:
    """In a child that will be busy for long: end when the parent does, even if the parent could tell no one."""

    def watch(parent: int) -> None:
        while os.getppid() == parent and psutil.pid_exists(parent):
            time.sleep(0.2)
        kill_tree(psutil.Process())

    threading.Thread(target=watch, args=(os.getppid(),), daemon=True).start()


_to_parent: Any = None
"""In a child, its end of the connection."""


def _serve(connection: Connection, first: Callable[[], object] | None) -> None:
    """Answer calls until the parent closes the connection or dies."""
    global _to_parent
    _to_parent = connection
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches the whole group, and the parent decides what ends
    current_process().daemon = False  # so that a user's method may start processes of its own
    if first is not None:
        first()
    with suppress(EOFError, OSError):
        while True:
            request = connection.recv_bytes()
            try:
                call, request = pickle.loads(request), b""
                reply = cloudpickle.dumps((True, call()))
            except Exception as error:
                reply = cloudpickle.dumps((False, error))
            connection.send_bytes(reply)


def _fork(connection: Connection, unwanted: Connection, first: Callable[[], object] | None = None) -> int:
    """Fork a child that serves `connection` and closes `unwanted`, and return its process id."""
    for stream in (sys.stdout, sys.stderr):
        stream.flush()
    if pid := os.fork():
        connection.close()
        return pid
    try:
        unwanted.close()
        _serve(connection, first)
    finally:
        os._exit(0)


def _fork_on_request() -> int:
    return _fork(Connection(reduction.recv_handle(_to_parent)), _to_parent)


def _exit_code(pid: int) -> int:
    return os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
