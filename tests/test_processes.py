"""Workers start without forking a process that has threads, whichever way fsbench is called."""

import os
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

import fsbench
from fsbench.processes.child import ChildDied
from fsbench.processes.pool import ProcessPool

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
        "servers = [child for child in psutil.Process().children() if 'popen_loky' in str(child.cmdline())]\n"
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
