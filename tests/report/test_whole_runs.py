"""A results folder is always one whole run, whatever is killed and whatever else runs."""

import errno
import os
import shlex
import shutil
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import filelock
import pytest
from support import ROOT

import fsbench
from fsbench import running
from fsbench.report import folder, stored

STOPPED_AT_EVERY_STEP = """
import itertools, os, shutil, sys
from pathlib import Path
import filelock
from fsbench.report import folder

files = {name: Path("new", name).read_bytes() for name in Path("new/.fsbench-files").read_text().split()}
for step in itertools.count():
    out = shutil.copytree("old", Path("stopped", str(step)))
    if not (child := os.fork()):
        steps = itertools.count()

        def stop(event, _):
            if event in ("open", "os.rename", "os.remove", "os.rmdir") and next(steps) == step:
                os.kill(os.getpid(), int(sys.argv[1]))

        try:
            with folder.writing(out):
                sys.addaudithook(stop)
                folder.write_folder(files, out, drop_failed_run=True)
        finally:
            os._exit(0 if next(steps) <= step else 1)
    if os.waitpid(child, 0)[1] == 0:
        break
"""
OLD = {"selectors": ["variance"], "metrics": ["accuracy"], "predictions": True, "n_features": 2}
NEW = {"selectors": ["variance"], "metrics": ["roc_auc"], "seed": 1, "n_features": 3}
FAILING = OLD | {"selectors": [{"name": "bad.py:scores", "label": "variance"}]}


def contents(path):
    """Every file, but for those with which fsbench guards a change."""
    files = {file.relative_to(path).as_posix(): file for file in Path(path).rglob("*") if file.is_file()}
    guards = (".fsbench-lock", ".fsbench-staging", ".fsbench-pending")
    return {name: file.read_bytes() for name, file in files.items() if not name.startswith(guards)}


def records(results):
    return results.run["config"]["seed"], results.scores.to_csv(), results.splits.to_csv(), len(results.predictions)


@pytest.fixture
def runs(config):
    """Two runs that differ in their records, and in which files they have. They are in the folders old and new."""
    Path("bad.py").write_text("def scores(X, y):\n    return 1 / 0\n")
    return [fsbench.run(config(**keys), out=out, figures=False, jobs=1) for out, keys in (("old", OLD), ("new", NEW))]


def save(results, out):
    return running.save_run(results, Path(out), figures=False, jobs=1)[1]


def while_drawing(monkeypatch, action):
    """Do something once, after a command has its results and before it writes them."""
    assemble = running.assemble

    def interrupted(*arguments):
        monkeypatch.setattr(running, "assemble", assemble)
        action()
        return assemble(*arguments)

    monkeypatch.setattr(running, "assemble", interrupted)


def read_only(*_):
    raise OSError(errno.EROFS, "Read-only file system")


@pytest.mark.skipif(sys.platform == "win32", reason="POSIX signals")
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGKILL"])
def test_a_writer_stopped_at_any_step_leaves_one_whole_run(runs, config, monkeypatch, name):
    fsbench.run(config(**FAILING), out="old", figures=False, jobs=1)
    mine = {"notes.txt": b"mine", "tables/mine.csv": b"mine too"}
    for run in ("old", "old/failed-run", "new"):  # one table will do, and makes fewer steps
        names = Path(run, ".fsbench-files").read_text().split()
        spare = [file for file in names if file.startswith(("tables/", "report.")) and not file.endswith("-knn.md")]
        Path(run, ".fsbench-files").write_text("".join(f"{file}\n" for file in names if file not in spare))
        for file in spare:
            Path(run, file).unlink()
    for file, content in mine.items():
        Path("old", file).write_bytes(content)
    whole = {records(fsbench.load_results(run)): contents(run) | mine for run in ("old", "new")}
    assert "failed-run/run.json" in contents("old")
    subprocess.run([sys.executable, "-c", STOPPED_AT_EVERY_STEP, str(int(getattr(signal, name)))], check=True)
    outcomes, unfinished = set(), 0
    states = {
        (*sorted(contents(out).items()), *sorted(contents(out / ".fsbench-pending"))): out
        for out in Path("stopped").iterdir()
    }
    for out in states.values():
        left = contents(out)
        unfinished += left not in whole.values()
        left.pop(".fsbench-files")
        assert any(left.items() <= files.items() for files in whole.values())
        with monkeypatch.context() as patch:
            patch.setattr(filelock, "FileLock", read_only)
            outcomes.add(read := records(fsbench.load_results(out)))
        assert stored.version(out)[1] == []  # a reader that may write starts with this, and it finishes the move
        assert contents(out) == whole[read]
    assert outcomes == set(whole)
    assert bool(unfinished) == (name == "SIGKILL")


def test_writers_take_turns_and_a_reader_gets_one_run(runs):
    whole = {records(fsbench.load_results(run)): contents(run) for run in ("old", "new")}
    save(runs[0], "out")

    def write(results):
        for _ in range(5):
            folder.prepare(Path("out"))
            save(results, "out")

    with ThreadPoolExecutor(4) as pool:
        writers = [pool.submit(write, results) for results in runs * 2]
        while not all(writer.done() for writer in writers):
            assert records(fsbench.load_results("out")) in whole
        assert [writer.exception() for writer in writers] == [None] * 4
    assert contents("out") in whole.values()


@pytest.mark.parametrize("before", ["summary", "predictions"])
def test_a_reader_that_is_overtaken_reads_again(runs, monkeypatch, before):
    read_records = stored.read_records

    def overtaken(path, name, coded):
        if name == before:
            monkeypatch.setattr(stored, "read_records", read_records)
            save(runs[1], "old")
        return read_records(path, name, coded)

    monkeypatch.setattr(stored, "read_records", overtaken)
    assert records(fsbench.load_results("old")) == records(fsbench.load_results("new"))


def test_a_report_never_puts_stale_records_over_a_newer_run(runs, cli, monkeypatch):
    shutil.copytree("old", "copy")
    while_drawing(monkeypatch, lambda: save(runs[1], "copy"))
    refused = cli("report", "old", "--out", "copy", "--no-figures")
    assert (refused.exit_code, "got newer results" in refused.stderr) == (2, True)
    while_drawing(monkeypatch, lambda: save(runs[1], "old"))
    assert cli("report", "old", "--no-figures").exit_code == 0
    assert contents("old") == contents("copy") == contents("new")


def test_failures_do_not_replace_good_results_that_arrive_meanwhile(runs, cli, config, monkeypatch):
    while_drawing(monkeypatch, lambda: save(runs[0], "out"))
    assert save(fsbench.run(config(**FAILING), jobs=1), "out") == Path("out/failed-run")
    assert not fsbench.load_results("out").failed and fsbench.load_results("out/failed-run").failed
    assert cli("report", "out/failed-run", "--no-figures").exit_code == 0
    save(runs[1], "out")
    assert not Path("out/failed-run").exists()


def test_a_file_that_cannot_be_replaced_loses_nothing(runs, monkeypatch):
    unlink = Path.unlink

    def open_in_a_spreadsheet(path, **options):
        if path.name == "summary.csv":
            raise PermissionError(errno.EACCES, "Permission denied", str(path))
        unlink(path, **options)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "unlink", open_in_a_spreadsheet)
        with pytest.raises(fsbench.InputError, match=r"are saved, but .*summary.csv cannot be replaced"):
            save(runs[1], "old")
        assert records(fsbench.load_results("old")) == records(fsbench.load_results("new"))
    fsbench.load_results("old")
    assert contents("old") == contents("new")


def test_a_users_file_in_the_way_is_found_before_anything_changes(runs):
    shutil.rmtree("old/tables")
    Path("old/tables").write_text("mine")
    before = contents("old")
    with pytest.raises(fsbench.InputError, match="tables was not written by fsbench"):
        save(runs[1], "old")
    assert contents("old") == before


def test_a_copy_without_hidden_files_is_read_untouched_and_keeps_no_old_record(runs):
    shutil.copytree("old", "copy", ignore=shutil.ignore_patterns(".*"))
    before = sorted(os.listdir("copy"))
    assert len(fsbench.load_results("copy").predictions) and sorted(os.listdir("copy")) == before
    save(runs[1], "copy")
    assert records(fsbench.load_results("copy")) == records(fsbench.load_results("new"))


@pytest.mark.parametrize("name", sorted(path.parent.name for path in ROOT.glob("results/*/report.tex")))
def test_a_committed_folder_says_why_it_does_not_open_and_what_to_run(cli, name):
    shutil.copytree(ROOT / "results" / name, "my copy", ignore=shutil.ignore_patterns("run.json", "scores.csv"))
    with pytest.raises(fsbench.InputError, match=r"lacks run\.json, scores\.csv") as raised:
        fsbench.load_results("my copy")
    refused = cli("report", "my copy")
    assert (refused.exit_code, refused.stderr) == (2, f"Error: {raised.value}\n")
    if (ROOT / "configs" / f"{name}.yaml").exists():
        assert "Git ignores" in refused.stderr
        assert shlex.split(refused.stderr.partition("run: ")[2]) == ["fsbench", "run", name, "--out", "my copy"]


@pytest.mark.parametrize("lost", ["run.json", "splits.csv", "problems.csv"])
def test_the_command_for_an_incomplete_folder_mends_it(cli, config, lost):
    Path("noisy.py").write_text("import warnings\ndef scores(X, y):\n    warnings.warn('hm')\n    return X.std(0)\n")
    fsbench.run(config(selectors=["noisy.py:scores"], file="my_study.yaml"), out="out", figures=False, jobs=1)
    Path("out", lost).unlink()
    said = cli("report", "out").stderr
    assert f"lacks {lost}." in said
    assert cli(*shlex.split(said.partition("run: fsbench")[2]), "--no-figures").exit_code == 0
    assert len(fsbench.load_results("out").problems) == 1


def test_a_path_that_is_no_results_folder_is_told_apart(runs, cli):
    for path, said in (("nowhere", "no such folder"), ("old/run.json", "it is a file"), (".", "such as new.")):
        assert said in cli("report", path).stderr
    assert not Path("nowhere").exists()
