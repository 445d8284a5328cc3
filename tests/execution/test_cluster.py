"""A real scheduler and two workers on loopback."""

import threading
import time
from pathlib import Path

import psutil
import pytest
from support import result_files

import fsbench
from fsbench.execution import cache

distributed = pytest.importorskip("distributed")

PLUGIN = """
import os, time
from helper import POWER

def scores(X, y):
    time.sleep(0.05)
    return X.var(axis=0) ** POWER

def where(X, y):
    assert "dask-scratch" in __file__ or "worker-" in __file__, "not the worker's own copy"
    return X[0]

def crashes(X, y):
    os._exit(1)
"""


@pytest.fixture(scope="module")
def cluster():
    options = {"host": "127.0.0.1", "dashboard_address": None, "worker_dashboard_address": "127.0.0.1:0"}
    with distributed.LocalCluster(
        n_workers=2, threads_per_worker=1, scheduler_kwargs={"dashboard_address": "127.0.0.1:0"}, **options
    ) as made:
        yield made


@pytest.fixture(autouse=True)
def plugin(tmp_path):
    (tmp_path / "my.py").write_text(PLUGIN)
    (tmp_path / "helper.py").write_text("POWER = 2")


@pytest.mark.slow
def test_equals_a_local_run_also_when_a_worker_is_killed(cluster, config):
    path = config(selectors=["my.py:scores", "relieff", "random"], stability={"resamples": 40})
    fsbench.run(path, out="local", cache=False, figures=False)
    victim, stored, killed = psutil.Process(cluster.workers[0].pid), cache.Cache.default().folder, []

    def kill_midway():
        deadline = time.time() + 120
        while len(list(stored.glob("*/*"))) < 10 and time.time() < deadline:
            time.sleep(0.01)
        killed.append(len(list(stored.glob("*/*"))))
        victim.kill()

    threading.Thread(target=kill_midway, daemon=True).start()
    fsbench.run(path, out="remote", figures=False, scheduler=cluster.scheduler_address)
    assert 10 <= killed[0] < 129
    assert result_files("remote") == result_files("local")


@pytest.mark.slow
def test_batches_that_come_back_in_parts_equal_a_local_run(cluster, config, monkeypatch):
    monkeypatch.setattr("fsbench.execution.cluster._SLICE", 0)
    path = config(selectors=["info_gain", "relieff", "random"], stability={"resamples": 90})  # two tasks in a batch
    fsbench.run(path, out="local", cache=False, figures=False)
    fsbench.run(path, out="remote", figures=False, scheduler=cluster.scheduler_address)
    assert result_files("remote") == result_files("local")


def test_plugin_files_travel_and_a_crash_costs_one_cell(cluster, config):
    path = config(selectors=["my.py:where", "my.py:crashes"], metrics=["accuracy"], validation={"method": "holdout"})
    assert fsbench.run(path, scheduler=cluster.scheduler_address).summary.status.tolist() == ["ok", "failed"]


def test_a_version_mismatch_is_refused(cluster, cli, config, monkeypatch):
    from fsbench.execution import fingerprints

    monkeypatch.setitem(fingerprints.environment(), "numpy", "0.1")
    result = cli("run", config(), "--scheduler", cluster.scheduler_address)
    assert (result.exit_code, "not 0.1" in result.stderr, Path("results/config/run.json").exists()) == (2, True, False)
