"""A Dask cluster on loopback whose workers come late, leave, differ or run out of memory."""

import json
import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import psutil
import pytest
from process_support import descendants, survivors, wait_until
from support import result_files

import fsbench
from fsbench.processes.lifetime import is_alive

distributed = pytest.importorskip("distributed")
pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="these tests signal process groups")

PLUGIN = """
import os, time
from pathlib import Path

def waits(X, y):
    Path(f"busy-{os.getpid()}").touch()
    while not Path("go").exists():
        time.sleep(0.02)
    return X.var(axis=0)

def spins(X, y):
    Path(f"busy-{os.getpid()}").touch()
    sum(range(10**13))  # this never lets another thread run

def grows(X, y):
    block = b"x" * (400 << 20)
    waits(X, y)
    block += b"x" * (1000 << 20)
    time.sleep(60)
"""
LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


@pytest.fixture
def study(config):
    Path("my.py").write_text(PLUGIN)
    keys = {"metrics": ["accuracy"], "validation": {"method": "holdout"}}
    return lambda *selectors, **others: config(selectors=list(selectors), **keys | others)


def local_cluster(**worker_options):
    """A scheduler in this process, with no workers yet."""
    return distributed.LocalCluster(
        n_workers=0,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address=None,
        worker_dashboard_address="127.0.0.1:0",
        scheduler_kwargs={"dashboard_address": "127.0.0.1:0", "allowed_failures": 0},
        **worker_options,
    )


@pytest.fixture
def cluster():
    with local_cluster() as made:
        yield made


@pytest.fixture
def start():
    """Starts a Python module in a process group of its own, which is killed after the test."""
    started = []

    def start(*arguments, **options):
        started.append(psutil.Popen([sys.executable, "-m", *map(str, arguments)], process_group=0, **options))
        return started[-1]

    yield start
    for process in started:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.communicate()


@pytest.fixture
def start_worker(start, cluster):
    def start_worker(*options):
        return start("dask", "worker", cluster.scheduler_address, *LOOPBACK, "--nthreads", 1, *options)

    return start_worker


@pytest.fixture
def start_scheduler(start):
    def start_scheduler(*options):
        process = start("dask", "scheduler", *LOOPBACK, "--port", 0, "--scheduler-file", "scheduler.json", *options)
        file = Path("scheduler.json")
        return process, json.loads(wait_until(lambda: file.exists() and file.read_text()))["address"]

    return start_scheduler


@pytest.fixture
def run_in_background(cluster, monkeypatch):
    monkeypatch.setenv("FSBENCH_WORKER_TIMEOUT", "120")
    threads = ThreadPoolExecutor(1)
    yield lambda path: threads.submit(fsbench.run, path, scheduler=cluster.scheduler_address)
    threads.shutdown(wait=False)


def busy_process():
    """Wait until a task of the plugin has begun, and return its process."""
    [marker] = wait_until(lambda: list(Path().glob("busy-*")))
    marker.unlink()
    return psutil.Process(int(marker.name.removeprefix("busy-")))


def test_without_workers_the_run_says_so_and_ends(cluster, cli, config, monkeypatch):
    monkeypatch.setenv("FSBENCH_WORKER_TIMEOUT", "1")
    result = cli("run", config(), "--scheduler", cluster.scheduler_address)
    assert result.exit_code == 2
    assert "Note: the cluster has no workers. Waiting for one for up to 1 s" in result.stderr
    assert "Error: the cluster had no workers for 1 s" in result.stderr
    wait_until(lambda: not cluster.scheduler.tasks and not any("fsbench" in n for n in cluster.scheduler.plugins))
    assert not any("fsbench" in name for name in cluster.scheduler.worker_plugins)


def test_a_cached_run_needs_no_workers(cluster, config, monkeypatch):
    monkeypatch.setenv("FSBENCH_WORKER_TIMEOUT", "0")
    expected = fsbench.run(config()).summary["mean"].tolist()
    assert fsbench.run(config(), scheduler=cluster.scheduler_address).summary["mean"].tolist() == expected


def test_large_batches_are_not_all_sent_to_the_scheduler_at_once(cluster, config, monkeypatch):
    monkeypatch.setattr("fsbench.execution.cluster._QUEUED_BYTES", 0)
    monkeypatch.setenv("FSBENCH_WORKER_TIMEOUT", "1")
    with pytest.raises(fsbench.InputError, match="no workers"):
        fsbench.run(config(stability={"resamples": 50}), scheduler=cluster.scheduler_address)
    assert 0 < len({transition.key for transition in cluster.scheduler.transition_log}) <= 5


@pytest.mark.parametrize("value", ["soon", "-1", "nan"])
def test_a_bad_worker_timeout_is_refused(value, cluster, config, monkeypatch):
    monkeypatch.setenv("FSBENCH_WORKER_TIMEOUT", value)
    with pytest.raises(fsbench.InputError, match="FSBENCH_WORKER_TIMEOUT must be"):
        fsbench.run(config(), scheduler=cluster.scheduler_address)


@pytest.mark.slow
def test_the_run_ends_when_the_last_worker_has_gone(cluster, start_worker, run_in_background, study, monkeypatch):
    worker = start_worker("--no-nanny")
    wait_until(lambda: cluster.scheduler.workers)
    monkeypatch.setenv("FSBENCH_WORKER_TIMEOUT", "1")
    run = run_in_background(study("my.py:waits"))
    busy_process()
    worker.kill()
    with pytest.raises(fsbench.InputError, match="no workers for 1 s"):
        run.result(120)


@pytest.mark.slow
def test_a_task_outlives_any_number_of_workers(start_worker, run_in_background, study, capsys):
    run = run_in_background(study("my.py:waits"))
    for _ in range(3):  # as at the end of a job, when the task's process may be signalled first
        worker = start_worker("--no-nanny")
        task = busy_process()
        task.terminate()
        wait_until(lambda: not is_alive(task))  # noqa: B023
        os.killpg(worker.pid, signal.SIGTERM)
        worker.wait(60)
    Path("go").touch()
    start_worker()
    assert run.result(180).summary.status.tolist() == ["ok"]
    said = capsys.readouterr().err
    assert "has no workers" in said and "has joined" in said and "3 workers have left" in said


@pytest.mark.slow
@pytest.mark.parametrize("name", ["SIGTERM", "SIGKILL"])
@pytest.mark.parametrize("target", ["nanny", "worker under a nanny", "worker alone"])
def test_a_signal_to_a_worker_leaves_no_process(target, name, cluster, start, start_worker, study):
    top = start_worker("--no-nanny" if target == "worker alone" else "--nanny")
    start("fsbench", "run", study("my.py:spins"), "--scheduler", cluster.scheduler_address)
    task = busy_process()
    [worker] = [psutil.Process(state.pid) for state in cluster.scheduler.workers.values()]
    ours = descendants(worker.pid)
    (top if target == "nanny" else worker).send_signal(getattr(signal, name))
    assert task in ours and survivors([worker, *ours]) == []


@pytest.mark.slow
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGKILL"])
def test_a_signal_to_the_client_leaves_the_worker_as_it_was(name, cluster, start, start_worker, study):
    worker = start_worker("--no-nanny")
    client = start("fsbench", "run", study("my.py:spins"), "--scheduler", cluster.scheduler_address)
    task = busy_process()
    ours = [*descendants(worker.pid), *descendants(client.pid)]
    client.send_signal(getattr(signal, name))
    assert task in ours and survivors([client, *ours]) == []
    assert is_alive(worker) and not any("fsbench" in name for name in cluster.scheduler.worker_plugins)


@pytest.mark.slow
def test_the_memory_limit_covers_tasks(cluster, start_worker, run_in_background, study):
    start_worker("--memory-limit", "1400MiB")
    run = run_in_background(study("my.py:grows", "info_gain"))
    busy_process()
    [state] = cluster.scheduler.workers.values()
    wait_until(lambda: state.metrics["memory"] > psutil.Process(state.pid).memory_info().rss + (400 << 20))
    Path("go").touch()
    results = run.result(180)
    assert results.summary.status.tolist() == ["failed", "ok"]
    assert "more memory than the Dask worker's limit of 1.37 GiB" in results.problems.message[0]
    assert list(cluster.scheduler.workers.values()) == [state]


@pytest.mark.slow
def test_a_scheduler_with_other_versions_is_refused(start_scheduler, config):
    Path("old.py").write_text("from fsbench.execution.fingerprints import environment\nenvironment()['scipy'] = '0.1'")
    _, address = start_scheduler("--preload", "old.py")
    with pytest.raises(fsbench.InputError, match=r"the scheduler has scipy 0\.1, not"):
        fsbench.run(config(), scheduler=address)


@pytest.mark.slow
def test_a_scheduler_without_fsbench_is_refused(start_scheduler, config):
    Path("without.py").write_text("import sys\nsys.modules['fsbench'] = None")
    _, address = start_scheduler("--preload", "without.py")
    with pytest.raises(fsbench.InputError, match="the scheduler cannot run this fsbench"):
        fsbench.run(config(), scheduler=address)


@pytest.mark.slow
def test_a_late_worker_with_another_python_is_refused(cluster, start_worker, run_in_background, config):
    Path("old.py").write_text(
        "from types import SimpleNamespace as Stub\nfrom fsbench.execution import cluster_worker\n"
        "cluster_worker.sys = Stub(version_info=Stub(major=3, minor=1))"
    )
    run = run_in_background(config())
    wait_until(lambda: cluster.scheduler.tasks)
    start_worker("--no-nanny", "--preload", "old.py")
    with pytest.raises(fsbench.InputError, match=r"the worker tcp://\S+ has Python 3\.1, not"):
        run.result(120)


@pytest.mark.slow
def test_the_run_ends_when_the_scheduler_dies(start, start_scheduler, config):
    scheduler, address = start_scheduler()
    client = start("fsbench", "run", config(), "--scheduler", address, stderr=subprocess.PIPE, text=True)
    assert any("has no workers" in line for line in client.stderr)
    scheduler.kill()
    assert client.wait(120) == 2
    said = client.stderr.read()
    assert "Error: the scheduler went away" in said and "Traceback" not in said


@pytest.mark.slow
def test_an_adaptive_cluster_with_short_lifetimes_equals_a_local_run(study, monkeypatch):
    """The SLURM recipe. No task can finish until two workers have retired with tasks in hand."""
    monkeypatch.setenv("FSBENCH_WORKER_TIMEOUT", "120")
    path = study("my.py:waits", stability={"resamples": 5})
    with ThreadPoolExecutor(1) as threads, local_cluster(lifetime="10s", lifetime_stagger="1s") as cluster:

        def retired_with_tasks():
            events = [event for _, event in cluster.scheduler.get_events("all")]
            return sum(bool(event.get("expected") and event.get("processing-tasks")) for event in events)

        cluster.adapt(minimum=0, maximum=1)
        run = threads.submit(fsbench.run, path, out="remote", figures=False, scheduler=cluster.scheduler_address)
        wait_until(lambda: retired_with_tasks() >= 2)
        cluster.new_spec["options"]["lifetime"] = "1h"  # a busy machine may need more than 10 s to start a task
        Path("go").touch()
        assert not run.result(180).failed
    fsbench.run(path, out="local", cache=False, figures=False)
    assert result_files("remote") == result_files("local")


@pytest.mark.slow
def test_a_worker_that_retires_in_the_middle_of_a_task_hands_it_on(cluster, start_worker, run_in_background, study):
    async def retire(dask_worker):
        dask_worker.loop.add_callback(dask_worker.close_gracefully)  # this is what the end of its lifetime does

    worker = start_worker()
    run = run_in_background(study("my.py:waits"))
    busy_process()
    started = descendants(worker.pid)
    with distributed.Client(cluster.scheduler_address, set_as_default=False) as client:
        client.run(retire)
    assert survivors([worker, *started]) == []
    Path("go").touch()
    start_worker("--no-nanny")
    assert run.result(180).summary.status.tolist() == ["ok"]
