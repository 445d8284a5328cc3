"""The cache, bad cells, interruptions and the output folder."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
import pytest
from support import result_files

import fsbench
from fsbench.execution import cache, fingerprints

LOGGED = """
import os, time
import numpy as np
from sklearn.naive_bayes import GaussianNB
from helper import POWER

def log(word):
    with open(os.environ["CALLS"], "a") as file:
        file.write(word + "\\n")

def scores(X, y, pause=0):
    time.sleep(pause)
    log("select")
    return X.var(axis=0) ** POWER + np.random.rand(X.shape[1]) / 100

class Bayes(GaussianNB):
    def fit(self, X, y):
        log("fit")
        return super().fit(X, y)
"""
BAD = """
import os, signal, time
import numpy as np

def raises(X, y):
    if len(y) == 138:  # one fold of the three
        raise ValueError("no luck")
    return X[0]

def hangs(X, y):
    time.sleep(600)

def crashes(X, y):
    os.kill(os.getpid(), signal.SIGKILL)

def exits(X, y):
    raise SystemExit(3)

def hoards(X, y):
    return np.ones(10**15)

def once(X, y):
    return X[0] if os.path.exists(os.environ["CALLS"]) else 1 / 0
"""


@pytest.fixture(autouse=True)
def calls(tmp_path, monkeypatch):
    """Gives the selections and fits since it was last asked."""
    for name, text in (
        ("logged", LOGGED),
        ("other", LOGGED.replace("from helper import POWER", "POWER = 3")),
        ("helper", "POWER = 1"),
        ("bad", BAD),
    ):
        (tmp_path / f"{name}.py").write_text(text)
    monkeypatch.setenv("CALLS", str(log := tmp_path / "calls"))

    def since():
        words = log.read_text().split() if log.exists() else []
        log.write_text("")
        return words.count("select"), words.count("fit")

    return since


def test_only_what_changed_is_run_again(config, calls, monkeypatch):
    keys = {"selectors": ["logged.py:scores", "all"], "classifiers": ["other.py:Bayes"], "metrics": ["accuracy"]}

    def run(**changes):
        keys.update(changes)
        fsbench.run(config(**keys))
        return calls()

    assert run() == (3, 6)
    assert run() == (0, 0)
    assert run(
        selectors=["all", {"name": "logged.py:scores", "label": "x"}], datasets=[{"name": "sonar", "label": "y"}]
    ) == (0, 0)
    assert run(metrics=["roc_auc", "accuracy"], classifiers=["knn", "other.py:Bayes"]) == (0, 0)
    assert run(selectors=[*keys["selectors"], "other.py:scores"]) == (3, 3)
    Path("helper.py").write_text("POWER = 2")
    assert run() == (3, 3)
    Path("logged.py").write_text(LOGGED + "# a comment, which changes no selection\n")
    assert run() == (3, 0)
    assert run(seed=1) == run(scale="standard") == run(datasets=[{"name": "sonar", "drop": "attribute_1"}]) == (6, 9)
    versions = fingerprints.environment() | {"numpy": "99"}
    monkeypatch.setattr(fingerprints, "environment", lambda: versions)
    assert run() == (6, 9)


def test_the_cache_serves_the_same_files_and_damage_is_repaired(cli, config, calls):
    path = config(selectors=["logged.py:scores", "knnc"], stability={"resamples": 3}, predictions=True)
    assert cli("run", path, "--dry-run").stdout.startswith("18 tasks, 0 cached")
    fsbench.run(path, out="cold", figures=False)
    assert cli("run", path, "--dry-run").stdout.startswith("18 tasks, 18 cached")
    fsbench.run(path, out="warm", figures=False)
    assert calls() == (6, 0)
    entries = [entry for entry in cache.Cache.default().folder.rglob("*") if entry.is_file()]
    for number, entry in enumerate(entries):
        content = entry.read_bytes()
        assert content[8:9] == b"["  # JSON, not a pickle
        entry.write_bytes(
            [b"", content[:-1], content[:-1] + bytes([content[-1] ^ 1]), entries[0].name.encode()][number % 4]
        )
    fsbench.run(path, out="repaired", figures=False)
    assert calls() == (6, 0)
    assert result_files("cold") == result_files("warm") == result_files("repaired")
    assert "18 files" in cli("cache").stdout and "tasks: 0 files" in cli("cache", "clear").stdout


def test_one_bad_cell_costs_one_cell(cli, config):
    kinds = {"raises": "no luck", "crashes": "died with code -9", "exits": "SystemExit", "hoards": "MemoryError"}
    for bad, keys in ((kinds, {}), ({"hangs": "not done after 1.5 s"}, {"timeout": 1.5})):
        selectors = ["variance", *(f"bad.py:{kind}" for kind in bad), "info_gain"]
        result = cli(
            "run", config(selectors=selectors, metrics=["accuracy"], **keys), "--no-figures", "--out", len(bad)
        )
        results = fsbench.load_results(str(len(bad)))
        assert result.exit_code == 1
        assert results.summary.status.tolist() == ["ok", *["timeout" if keys else "failed"] * len(bad), "ok"]
        assert results.summary["mean"].isna().tolist() == [False, *[True] * len(bad), False]
        assert [reason in said for reason, said in zip(bad.values(), results.problems.message, strict=True)] == [
            True
        ] * len(bad)


def test_a_failure_is_tried_again(config, calls):
    assert fsbench.run(config(selectors=["bad.py:once"])).failed
    calls()
    assert not fsbench.run(config(selectors=["bad.py:once"])).failed


def start(path, out):
    command = [sys.executable, "-m", "fsbench", "run", path, "--out", out, "--no-figures", "--jobs", "2"]
    return subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, start_new_session=True)


@pytest.mark.skipif(sys.platform == "win32", reason="POSIX signals")
def test_a_killed_run_carries_on_and_two_runs_share_a_cache(config, calls, tmp_path):
    slow = {"name": "logged.py:scores", "params": {"pause": 0.05}}
    path, done = config(selectors=[slow, "relieff"], validation={"folds": 10}, stability={"resamples": 50}), 0
    fsbench.run(path, out="unbroken", cache=False, figures=False)
    calls()
    for moment, kind in zip(
        np.random.default_rng(0).integers(3, 12, 3), (signal.SIGKILL, signal.SIGINT, signal.SIGKILL), strict=True
    ):
        process = start(path, "broken")
        while len((tmp_path / "calls").read_text().split()) < moment:
            assert process.poll() is None
            time.sleep(0.01)
        workers = psutil.Process(process.pid).children(recursive=True)
        (os.killpg if kind == signal.SIGINT else os.kill)(process.pid, kind)
        assert process.wait(20) == (130 if kind == signal.SIGINT else -9)
        while any(worker.is_running() and worker.status() != psutil.STATUS_ZOMBIE for worker in workers):
            assert time.time() - workers[0].create_time() < 60
            time.sleep(0.05)
        done += calls()[0]
    assert cache.Cache.default().folder.exists() and not Path("broken/run.json").exists()
    assert [process.wait(120) for process in [start(path, "broken"), start(path, "beside")]] == [0, 0]
    assert calls()[0] <= 2 * (60 - done + 6)  # each kill may cost each worker the task in hand
    assert result_files("broken") == result_files("beside") == result_files("unbroken")


def test_a_full_disk_loses_nothing(cli, config, calls, monkeypatch):
    fsbench.run(config(), out="out", figures=False)
    before, path, opened = result_files("out"), config(selectors=["logged.py:scores"]), Path.open

    def full(file, mode="r", *args, **options):
        if "w" not in mode:
            return opened(file, mode, *args, **options)
        with opened(file, "wb") as partial:
            partial.write(b"the start")
        raise OSError(28, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(Path, "open", full)
        assert "No space left" in cli("run", path, "--out", "out", "--no-figures").stderr
    assert result_files("out") == before
    fsbench.run(path, out="out", figures=False)
    fsbench.run(path, out="fresh", cache=False, figures=False)
    assert result_files("out") == result_files("fresh")


def test_the_output_folder_is_safe(cli, config):
    def run(**keys):
        return cli("run", config(**keys), "--out", "out", "--no-figures").exit_code

    assert run(stability={"resamples": 2}) == 0
    Path("out/tables/mine.csv").write_text("mine")
    assert run() == 0 and not Path("out/tables/stability-sonar.md").exists()
    good = Path("out/summary.csv").read_bytes()
    assert run(selectors=[{"name": "bad.py:exits", "label": "info_gain"}]) == 1
    assert Path("out/summary.csv").read_bytes() == good
    assert set(pd.read_csv("out/failed-run/summary.csv").status) == {"failed"}
    assert run() == 0 and not Path("out/failed-run").exists()
    assert Path("out/tables/mine.csv").read_text() == "mine"
    Path("summary.csv").write_text("mine")
    assert cli("run", config(), "--out", ".").exit_code == 2 and Path("summary.csv").read_text() == "mine"
