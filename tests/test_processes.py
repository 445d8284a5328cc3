"""Workers start without forking a process that has threads, whichever way fsbench is called."""

import os
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
import pytest
from process_support import descendants, survivors, wait_until

import fsbench
from fsbench.processes.child import ChildDied
from fsbench.processes.memory import MemoryLimit, OverLimit
from fsbench.processes.pool import ProcessPool
from fsbench.processes.server import fork_server

STRICT = ["-W", "error::DeprecationWarning", "-W", "error::FutureWarning"]
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="only Linux has the fork server")

TWO_THREADS = """
from sklearn.ensemble import HistGradientBoostingClassifier
from threadpoolctl import threadpool_limits

def scores(X, y):
    with threadpool_limits(2):
        HistGradientBoostingClassifier(max_iter=3).fit(X, y)
    return X.var(axis=0)
"""
WITNESS = """
import sys

def scores(X, y):
    with open("seen", "a") as file:
        print(hasattr(sys, "set_by_the_script"), file=file)
    return X.var(axis=0)
"""


def python(*arguments):
    done = subprocess.run([sys.executable, *map(str, arguments)], capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, done.stderr
    return done


def test_a_plugin_may_use_threads_after_the_caller_has(config):
    Path("threaded.py").write_text(TWO_THREADS)
    path = config(selectors=["threaded.py:scores"], timeout=30)
    Path("script.py").write_text(
        "import numpy as np, fsbench, threaded\n"
        "threaded.scores(np.random.rand(200, 5), np.arange(200) % 2)\n"
        f"print(set(fsbench.run({str(path)!r}).summary.status))\n"
    )
    done = python(*STRICT, "script.py")
    assert done.stdout == "{'ok'}\n" and "Warning" not in done.stderr


@pytest.mark.parametrize("command", ["run", "select"])
def test_a_plain_command_raises_no_deprecation_warning(command, config):
    Path("t.csv").write_text("a,b,y\n" + "".join(f"{i % 7},{i % 3},{'pq'[i % 2]}\n" for i in range(60)))
    arguments = [config(datasets=["t.csv"], selectors=["all", "relieff"])] if command == "run" else ["t.csv"]
    # Python reports a fork among threads only as a printed warning, even when warnings are errors.
    assert "Warning" not in python("-W", "always::DeprecationWarning", "-m", "fsbench", command, *arguments).stderr


@linux_only
@pytest.mark.parametrize("method", [None, "fork", "forkserver", "spawn"])
def test_the_users_start_method_is_respected_and_no_main_guard_is_needed(method, config):
    Path("witness.py").write_text(WITNESS)
    path = config(selectors=["witness.py:scores"])
    Path("script.py").write_text(
        "import multiprocessing, sys, fsbench, psutil\n"
        + f"multiprocessing.set_start_method({method!r})\n" * bool(method)
        + "sys.set_by_the_script = True\n"
        f"mean = fsbench.run({str(path)!r}, jobs=1, cache=False).summary['mean'][0]\n"
        "servers = [child for child in psutil.Process().children() if 'fsbench.processes' in str(child.cmdline())]\n"
        "print(mean, multiprocessing.get_start_method(allow_none=True), len(servers))\n"
    )
    mean, left_as, servers = python("script.py").stdout.split()
    assert set(Path("seen").read_text().split("\n")[:-1]) == {str(method == "fork")}
    assert (left_as, servers) == (str(method), "1" if method in (None, "forkserver") else "0")
    assert float(mean) == fsbench.run(path).summary["mean"][0]


def test_workers_see_the_callers_present_surroundings(monkeypatch, tmp_path):
    for name in ("first", "second"):
        (tmp_path / name).mkdir()
        monkeypatch.chdir(tmp_path / name)
        monkeypatch.setenv("WORD", name)
        with ProcessPool(1) as pool:
            assert pool.submit(os.getcwd).result() == str(tmp_path / name)
            assert pool.submit(os.getenv, "WORD").result() == name


def test_the_warm_up_has_one_thread():
    def note_threads():
        import threadpoolctl

        threadpoolctl.seen = {library["num_threads"] for library in threadpoolctl.threadpool_info()}

    with ProcessPool(1, warm_up=note_threads) as pool:
        assert pool.submit(lambda: sys.modules["threadpoolctl"].seen).result() == {1}


def test_a_timeout_or_a_crash_costs_one_call_and_leaves_no_process(tmp_path):
    def start_a_process_and_hang(record):
        record.write_text(str(subprocess.Popen([sys.executable, "-c", "import time; time.sleep(600)"]).pid))
        time.sleep(600)

    with ProcessPool(1) as pool:
        with pytest.raises(TimeoutError):
            pool.submit(start_a_process_and_hang, tmp_path / "pid", timeout=2).result()
        with pytest.raises(ChildDied, match="code 7"):
            pool.submit(os._exit, 7).result()
        with pytest.raises(ZeroDivisionError):
            pool.submit(divmod, 1, 0).result()
        worker = pool.submit(os.getpid).result()
    started = int((tmp_path / "pid").read_text())
    assert not psutil.pid_exists(worker)
    assert not psutil.pid_exists(started) or psutil.Process(started).status() == psutil.STATUS_ZOMBIE


BUSY = """
import subprocess, sys
from pathlib import Path
from fsbench.processes.pool import ProcessPool

def task():
    subprocess.Popen([sys.executable, "-c", "import time; time.sleep(600)"])
    Path("busy").touch()
    sum(range(10**13))  # this never lets another thread run

def warm_up(marker=Path("busy").absolute()):
    import time
    marker.touch()
    time.sleep(600)

try:
    with ProcessPool(1, **{sys.argv[1]: warm_up} if sys.argv[1] != "task" else {}) as pool:
        pool.submit(task).result()
except KeyboardInterrupt:
    pass
"""


@linux_only
@pytest.mark.parametrize(
    ("during", "name"), [("task", "SIGKILL"), ("task", "SIGINT"), ("warm_up", "SIGTERM"), ("share", "SIGKILL")]
)
def test_a_signal_to_the_caller_leaves_no_process(during, name):
    with subprocess.Popen([sys.executable, "-c", BUSY, during], stderr=subprocess.PIPE, text=True) as caller:
        wait_until(Path("busy").exists)
        started = descendants(caller.pid)
        caller.send_signal(getattr(signal, name))
        assert started and survivors([*started, psutil.Process(caller.pid)]) == []
        assert caller.stderr.read() == ""


@linux_only
def test_ctrl_c_does_not_disturb_a_server_that_is_starting():
    script = (
        "import os, signal, time\nfrom fsbench.processes.server import fork_server\nserver = fork_server()\n"
        "for _ in range(100):\n    server.process.send_signal(signal.SIGINT)\n    time.sleep(0.002)\n"
        "print(server.call(abs, -1))"
    )
    done = python("-c", script)
    assert (done.stdout, done.stderr) == ("1\n", "")


@linux_only
def test_what_a_crashed_worker_started_ends_with_the_pool():
    with ProcessPool(1) as pool:
        orphan = psutil.Process(pool.submit(lambda: subprocess.Popen(["sleep", "600"]).pid).result())
        with pytest.raises(ChildDied):
            pool.submit(os._exit, 1).result()
    assert survivors([orphan]) == []


@linux_only
def test_the_death_of_the_server_and_the_template_costs_no_call(tmp_path):
    def wait_for_go():
        (tmp_path / "busy").touch()
        while not (tmp_path / "go").exists():
            time.sleep(0.02)
        time.sleep(0.5)
        return "done"

    with ProcessPool(2, share=lambda: os.environ.update(SHARED="yes")) as pool:
        template, server = psutil.Process(pool.submit(os.getppid).result()), fork_server().process
        running = pool.submit(wait_for_go)
        wait_until((tmp_path / "busy").exists)
        server.kill()
        template.kill()
        assert survivors([server, template]) == []
        assert pool.submit(os.getenv, "SHARED").result() == "yes"
        (tmp_path / "go").touch()
        assert running.result() == "done"
    assert not server.is_running()  # not even as a zombie


@linux_only
def test_an_interrupted_warm_up_spares_other_pools():
    def interrupt(caller=os.getpid()):  # noqa: B008
        os.kill(caller, signal.SIGINT)
        time.sleep(600)

    with ProcessPool(1) as other:
        worker = other.call(os.getpid)
        before = signal.signal(signal.SIGINT, signal.default_int_handler)
        with pytest.raises(KeyboardInterrupt), ProcessPool(1, warm_up=interrupt) as pool:
            pool.submit(abs, 1)
        signal.signal(signal.SIGINT, before)
        assert other.call(os.getpid) == worker


@linux_only
def test_pools_leave_no_descriptor_or_process_however_they_are_closed():
    def use(number):
        with ProcessPool(2, start=lambda: 1 / (number % 4)) as pool:
            for call in [(os._exit, 1), (time.sleep, 600), (abs, 1)]:
                pool.submit(*call)
            time.sleep(0.005 * number)

    use(1)
    server = fork_server().process
    before = psutil.Process().num_fds(), server.num_fds(), server.children(recursive=True)
    with ThreadPoolExecutor(2) as threads:
        list(threads.map(use, range(24)))
    assert (psutil.Process().num_fds(), server.num_fds(), server.children(recursive=True)) == before


def test_two_threads_may_run_at_once(config):
    paths = [config(file=f"{name}.yaml", selectors=[name]) for name in ("info_gain", "relieff")]
    with ThreadPoolExecutor(2) as threads:
        together = list(threads.map(lambda path: fsbench.run(path, cache=False).summary["mean"].tolist(), paths))
    assert together == [fsbench.run(path, cache=False).summary["mean"].tolist() for path in paths]


def test_a_script_on_standard_input_may_be_a_daemon_with_odd_streams(config):
    script = (
        "import io, multiprocessing, sys, fsbench\n"
        "multiprocessing.current_process().daemon = True\n"
        "sys.stdout, sys.stderr = None, io.StringIO()\n"
        f"print(set(fsbench.run({str(config())!r}).summary.status), file=sys.__stdout__)\n"
    )
    for _ in ("computed", "cached"):
        done = subprocess.run([sys.executable, "-W", "always", "-"], input=script, capture_output=True, text=True)
        assert (done.stdout, done.stderr) == ("{'ok'}\n", "")


def test_calls_that_fit_into_the_memory_limit_only_one_at_a_time_both_succeed(tmp_path):
    def hold(megabytes, name):
        first_try = not (tmp_path / name).exists()
        (tmp_path / name).touch()
        block = b"x" * (megabytes << 20)
        while name == "huge" or (first_try and not (tmp_path / "stopped").exists()):
            time.sleep(0.02)
        return len(block) >> 20

    closed = threading.Event()
    with ThreadPoolExecutor(2) as threads, ProcessPool(2) as pool:
        pool.call(abs, 1)
        gauge = MemoryLimit(pool, 2, float("inf"), closed)
        limited = MemoryLimit(pool, 2, wait_until(lambda: gauge.used) + (600 << 20), closed)
        try:
            calls = [threads.submit(limited.call, hold, 400, name, timeout=None) for name in "ab"]
            workers = wait_until(lambda: len(now := pool.processes()) == 2 and now)
            wait_until(lambda: set(workers) - set(pool.processes()))
            (tmp_path / "stopped").touch()
            assert [call.result() for call in calls] == [400, 400]
            with pytest.raises(OverLimit):
                limited.call(hold, 900, "huge", timeout=120)
        finally:
            closed.set()
