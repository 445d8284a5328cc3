"""A child process that makes the calls that it is sent, one at a time."""

import os
import pickle
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from multiprocessing import Pipe, current_process, reduction
from multiprocessing.connection import Connection
from typing import Any

import cloudpickle
import psutil

from fsbench.processes import ONE_THREAD
from fsbench.processes.lifetime import is_alive, kill_tree

_BOOT = "import sys; sys.path[:] = sys.argv[2:]; from fsbench.processes.child import _main; _main()"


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

    spares_descendants = False
    """Whether killing the child leaves its descendants alone, because they work for others."""

    def __init__(self, connection: Connection, pid: int, wait: Callable[[], int | None]) -> None:
        self.process = psutil.Process(pid)
        self._connection, self._wait, self._lock = connection, wait, threading.RLock()
        self._exit_code: int | None = None

    @classmethod
    def spawned(cls, first: Callable[[], object] | None = None) -> Child:
        """Start a fresh interpreter, which calls `first` in the background. The user's script is not run again."""
        ours, theirs = Pipe()
        with theirs:
            ours.send(first)
            if sys.platform == "win32":  # where a connection is not a descriptor that a command can inherit
                from loky.backend import get_context

                current_process().daemon = False
                process = get_context("loky").Process(target=_boot, args=(theirs,), daemon=True, env=ONE_THREAD)
                process.start()
                return cls(ours, process.pid, lambda: process.join() or process.exitcode)
            command = [sys.executable, "-c", _BOOT, str(theirs.fileno()), *map(str, sys.path)]
            with _ctrl_c_held_back():
                process = subprocess.Popen(
                    command, stdin=subprocess.DEVNULL, pass_fds=[theirs.fileno()], env=os.environ | ONE_THREAD
                )
                return cls(ours, process.pid, process.wait)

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
        return is_alive(self.process)

    def kill(self) -> None:
        """Kill the child and all that it started. A call that is waiting for it raises ChildDied."""
        if not self.spares_descendants:
            return kill_tree(self.process)
        with suppress(psutil.Error):
            self.process.kill()

    def stop(self) -> None:
        """Kill the child, wait until it has gone, and close the connection."""
        self.kill()
        with self._lock:
            if not self._connection.closed:
                self._connection.close()
                with suppress(ChildDied, ChildProcessError):  # its own parent has gone, and nobody can say how it ended
                    self._exit_code = self._wait()


@contextmanager
def _ctrl_c_held_back() -> Iterator[None]:
    """A child that starts in here cannot be interrupted before it has begun to ignore Ctrl-C."""
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


_to_parent: Any = None
"""In a child, its end of the connection."""


def _main() -> None:
    descriptor = int(sys.argv[1])
    del sys.argv[1:]
    _boot(Connection(descriptor))


def _boot(connection: Connection) -> None:
    _serve(connection, connection.recv())


def _serve(connection: Connection, first: Callable[[], object] | None) -> None:
    """Answer calls until the parent closes the connection or dies, and then end with all that was started here."""
    global _to_parent
    _to_parent = connection
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches the whole group, and the parent decides what ends
    signal.signal(signal.SIGTERM, signal.SIG_DFL)  # a fork inherits the handler of the user's program
    if sys.platform != "win32":
        signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGINT])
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
    kill_tree(psutil.Process())  # a descendant that is busy in compiled code would not notice that it is an orphan


def _fork(connection: Connection, unwanted: Connection, first: Callable[[], object] | None = None) -> int:
    """Fork a child that serves `connection` and closes `unwanted`, and return its process id."""
    for stream in (sys.stdout, sys.stderr):
        with suppress(AttributeError, ValueError, OSError):  # a program may have no such stream, or have closed it
            stream.flush()
    with _ctrl_c_held_back():
        if pid := os.fork():
            connection.close()
            return pid
        try:
            unwanted.close()
            _serve(connection, first)
        finally:
            os._exit(1)


def _fork_on_request() -> int:
    return _fork(Connection(reduction.recv_handle(_to_parent)), _to_parent)


def _exit_code(pid: int) -> int:
    return os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
