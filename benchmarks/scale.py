"""The runner and the reports at scale, against their goals: `python -m benchmarks.scale [NAME...]`."""

import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import pandas as pd
import yaml

from benchmarks import shapes
from benchmarks.harness import FSBENCH, Timed, command

type Line = tuple[str, str, str]
FOLDER = Path((_scratch := tempfile.TemporaryDirectory()).name)


def fsbench(*words: object) -> Timed:
    return command([*FSBENCH, *map(str, words)], FSBENCH_CACHE_DIR=str(FOLDER / "cache"))


def run(config: object, *words: object) -> Timed:
    if not isinstance(config, str):
        (FOLDER / "config.yaml").write_text(yaml.safe_dump(config))
    return fsbench(
        "run", config if isinstance(config, str) else FOLDER / "config.yaml", "--out", FOLDER / "out", *words
    )


def shown(timed: Timed) -> str:
    return f"{timed.seconds:.3g} s, {timed.megabytes:,.0f} MB"


def start_up() -> Iterator[Line]:
    yield "`fsbench --help`", f"{min(fsbench('--help').seconds for _ in range(5)):.2f} s", "0.3 s"


def zhao() -> Iterator[Line]:
    yield "`zhao2019`, 6,400 tasks, with figures", shown(run("zhao2019")), ""
    tables, whole = (min(run("zhao2019", *words) for _ in range(2)) for words in (["--no-figures"], []))
    yield "The same, cached, without figures", shown(tables), "3 s"
    yield "What its figures add", f"{whole.seconds - tables.seconds:.2g} s", "5 s"


def two_workers() -> Iterator[Line]:
    config = {
        "datasets": ["satellite"],
        "selectors": ["relieff"],
        "classifiers": ["c45"],
        "validation": {"repeats": 90},
    }
    one, two = (run(config, "--jobs", jobs, "--no-cache", "--no-figures").seconds for jobs in (1, 2))
    yield "Two workers against one", f"{one / two:.2f}× ({one:.0f} s, {two:.0f} s)", "1.8×"


def many_tasks() -> Iterator[Line]:
    config = {
        "datasets": [{"synthetic": {"kind": "linear", "rows": 20, "features": 5}}],
        "selectors": [{"name": "random", "params": {"random_state": list(range(50))}}],
        "metrics": ["accuracy"],
        "validation": {"repeats": 100},
    }
    timed = run(config, "--no-figures")
    yield (
        "100,000 trivial tasks, cache on",
        f"{timed.seconds / 100:.2f} ms a task, {timed.megabytes:,.0f} MB",
        "1 ms, 1 GB",
    )


def million_scores() -> Iterator[Line]:
    config = {
        "datasets": [
            {"synthetic": {"kind": "multilabel", "rows": 40, "seed": n}, "label": f"set {n}"} for n in range(20)
        ],
        "selectors": [{"name": "random", "params": {"random_state": list(range(20))}}],
        "n_features": "1..42",
        "metrics": ["hamming_loss", "ranking_loss", "coverage", "average_precision", "micro_f1", "jaccard"],
    }
    run(config, "--no-figures", "--no-cache")
    yield (
        "`fsbench report` on 1,008,000 scores: 20 data sets, 20 selectors, 6 metrics",
        shown(fsbench("report", FOLDER / "out")),
        "60 s",
    )


def wide_select() -> Iterator[Line]:
    X, y = shapes.single((100, 50_000, 2))
    pd.DataFrame(X.round(5)).add_prefix("g").assign(kind=y).to_csv(FOLDER / "wide.csv", index=False)
    yield "`fsbench select` on a 100 × 50,000 CSV", shown(fsbench("select", FOLDER / "wide.csv")), "60 s, 2 GB"


def large_fits() -> Iterator[Line]:
    config = {
        "datasets": [{"synthetic": {"kind": "linear", "rows": 50_000, "features": 100}}],
        "selectors": ["relieff"],
    }
    config |= {"classifiers": ["c45"], "n_features": 5, "validation": {"test_size": 0.001}}
    yield "A run of `relieff` on 50,000 × 100", shown(run(config, "--no-figures", "--no-cache")), "1 GB"
    config = {"datasets": ["bibtex"], "selectors": ["all", "pmu"], "n_features": "1..50"}
    yield "`all` and `pmu` on bibtex, with ML-kNN at 50 sizes", shown(run(config, "--no-figures", "--no-cache")), "2 GB"
    seconds = pd.read_csv(FOLDER / "out/timings.csv").query("selector == 'pmu' and stage == 'select'")["seconds"]
    yield "`pmu` picking 50 there", f"{seconds.item():.2g} s", "5 s"
    run(config | {"datasets": ["yeast"]}, "--no-figures", "--no-cache")
    seconds = pd.read_csv(FOLDER / "out/timings.csv").query("selector == 'pmu' and stage == 'select'")["seconds"]
    yield "`pmu` picking 50 on yeast", f"{seconds.item():.2g} s", "0.1 s"


if __name__ == "__main__":
    print("| Work | Measured | Goal |\n| --- | --- | --- |")
    for part in (start_up, zhao, two_workers, many_tasks, million_scores, wide_select, large_fits):
        for line in part() if part.__name__ in sys.argv[1:] or not sys.argv[1:] else ():
            print("|", " | ".join(line), "|", flush=True)
