import csv
import html
import json
import re
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml
from support import REFERENCE, planted, result_files

import fsbench
from fsbench import csvfiles
from fsbench.report.latex import escape

LATIN = ["=1+1", "<script>alert(1)</script>", "a|b", "50%_$x$", "../up", "'quoted", "NA", "007", '[x]*"y", z\\']
SYNTHETIC = [
    {"synthetic": {"kind": "linear", "rows": 150, "features": 12, "relevant": 2, "seed": seed}, "label": f"d{seed}"}
    for seed in range(6)
]


def table(name, folder="out"):
    return pd.read_csv(f"{folder}/tables/{name}.csv", index_col=0)


def named_run(config, names, **options):
    X, y = planted(40, 10)
    pd.DataFrame(X[:, : len(names)], columns=names).assign(y=y).to_csv("t.csv", index=False)
    selectors = [{"name": "random", "label": name, "params": {"random_state": n}} for n, name in enumerate(names)]
    datasets = [{"path": "t.csv", "label": label} for label in (names[4], names[-1])]
    keys = {"datasets": datasets, "selectors": selectors, "n_features": [2, len(names)], "metrics": ["accuracy"]}
    return fsbench.run(config(**keys, name=names[1], stability={"resamples": 3}), out="deep/out", **options)


def test_users_text_stays_text_and_reads_back_exactly(cli, config, tmp_path):
    names = [*LATIN, "特征"]
    results, stored = named_run(config, names), fsbench.load_results("deep/out")
    for name in ("scores", "summary", "stability", "selections", "splits"):
        assert getattr(stored, name).to_csv() == getattr(results, name).to_csv()
    assert set(stored.selections.feature) == set(stored.summary.selector) == set(names)
    assert [path.name for path in (tmp_path / "deep").iterdir()] == ["out"]
    for path in Path("deep/out").rglob("*.csv"):
        cells = {cell for row in csv.reader(path.read_text(encoding="utf-8").splitlines()) for cell in row}
        assert not any(cell.startswith(("=", "@")) for cell in cells)
    page, markdown = (Path(f"deep/out/report.{kind}").read_text(encoding="utf-8") for kind in ("html", "md"))
    assert "<script" not in page + markdown and not re.search(r'(src|href)="(?!data:|#)', page)
    assert set(names) <= set(map(html.unescape, re.findall(r"<td>([^<]*)</td>", page)))
    assert r"| a\|b |" in markdown and r"| 50%\_\$x\$ |" in markdown
    assert cli("report", "deep/out", "--out", "again").exit_code == 0
    assert result_files("again") == result_files("deep/out")
    kinds = {"size", "critical", "stability", "selection", "overlap"}
    assert {path.stem.split("-")[0] for path in Path("again/figures").glob("*.pdf")} == kinds


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_latex_compiles(config):
    named_run(config, LATIN, figures=False)
    done = subprocess.run(
        ["pdflatex", "-halt-on-error", "report.tex"], cwd="deep/out", capture_output=True, check=False
    )
    assert done.returncode == 0, done.stdout[-800:]


def test_latex_escapes():
    assert escape("50%_$x$ a|b") == r"50\%\_\$x\$ a\textbar{}b"


def test_statistics_respect_direction_and_rank_failures_last(config):
    Path("bad.py").write_text("def scores(X, y):\n    return 1 / 0\n")
    datasets = [entry | {"synthetic": entry["synthetic"] | {"kind": "multilabel", "labels": 2}} for entry in SYNTHETIC]
    keys = {
        "selectors": ["mim", {"name": "variance", "params": {"lowest_first": True}}, "bad.py:scores"],
        "n_features": 2,
    }
    fsbench.run(
        config(datasets=datasets, metrics=["hamming_loss", "micro_f1"], report={"baseline": "variance"}, **keys),
        out="out",
        figures=False,
    )
    for metric in ("hamming_loss", "micro_f1"):
        ranks = table(f"{metric}-mlknn--ranks")
        assert ranks.iloc[:, 0].to_dict() == {"mim": 1, "variance": 2, "bad.py:scores": 3}
        assert ranks.loc["mim", "win/tie/loss"] == "6/0/0"
        text = Path(f"out/tables/{metric}-mlknn.md").read_text(encoding="utf-8")
        assert "| mim | **" in text and "●" in text.split("\n")[4] and "ranked last: bad.py:scores on d0" in text
    p = pd.read_csv("out/significance.csv").query("test == 'wilcoxon_holm' and selector == 'mim'")
    assert p.p.tolist() == [2 / 2**6] * 2


def test_too_few_data_sets_conclude_nothing(cli, config):
    assert (
        "too few data sets (2)"
        in cli("run", config(datasets=SYNTHETIC[:2], selectors=["all", "mim"]), "--no-figures").stdout
    )


def test_merging_equals_one_run_and_refuses_what_differs(cli, config):
    for out, keys in {
        "a": {"selectors": ["all", "mim"]},
        "b": {"selectors": ["mim", "random"]},
        "both": {"selectors": ["all", "mim", "random"]},
        "seed": {"seed": 1},
        "auto": {"selectors": ["mim"], "n_features": "auto"},
        "data": {"datasets": [{"name": "vehicle", "label": "sonar"}]},
        "method": {"selectors": [{"name": "jmi", "label": "mim"}]},
    }.items():
        fsbench.run(config(**keys), out=out, figures=False)
    assert cli("report", "a", "b", "--out", "merged", "--no-figures").exit_code == 0
    merged, both = result_files("merged"), result_files("both")
    assert {name for name in both if merged[name] != both[name]} <= {"report.html"}
    assert "holds other results" in cli("report", "a", "--out", "b").stderr
    for other, what in (
        ("seed", "the splits of 'sonar'"),
        ("auto", "'mim' has the size `auto` in one"),
        ("data", "the data of 'sonar'"),
        ("method", "what 'mim' means"),
    ):
        refused = cli("report", "a", other, "--out", "no")
        assert (refused.exit_code, what in refused.stderr) == (2, True)


def test_the_config_in_the_report_keeps_what_was_switched_off(config):
    params = {"constant_last": False, "random_state": None}
    fsbench.run(config(selectors=[{"name": "mrmr", "params": params}]), out="out", figures=False)
    shown = re.search("<pre>(.*)</pre>", Path("out/report.html").read_text(encoding="utf-8"), re.DOTALL)[1]
    assert yaml.safe_load(html.unescape(shown))["selectors"] == [{"name": "mrmr", "params": params}]


def test_long_records_are_written_in_pieces_that_join_up(monkeypatch):
    monkeypatch.setattr(csvfiles, "PIECE", 3)
    frame = pd.DataFrame({"name": ["a", "b,c", "", 'd"', "e\nf", "a", "g"], "x": [0.1, np.nan, 1e-9, 2, 3, 4, np.nan]})
    assert csvfiles.csv_bytes(frame).decode() == frame.to_csv(index=False, lineterminator="\n")


def test_a_folder_of_format_1_opens_whole(cli):
    results = fsbench.load_results(REFERENCE / "format-1")
    assert (results.summary.n_features.unique().tolist(), len(results.checks) > 0) == ([6, 2, 3], True)
    assert cli("report", REFERENCE / "format-1", "--out", "out", "--no-figures").exit_code == 0
    assert all(
        path.read_bytes() == Path("out", path.name).read_bytes() for path in (REFERENCE / "format-1").glob("*.csv")
    )


def test_recovery_of_the_true_features(config):
    datasets = [{"synthetic": {"kind": kind, "features": 15, "relevant": 2}} for kind in ("linear", "xor", "madelon")]
    checks = fsbench.run(config(datasets=datasets, selectors=["relieff", "correlation"], n_features=2)).checks
    recall = checks.query("quantity == 'recall'").set_index(["selector", "dataset"]).value
    assert recall["relieff", "linear"] == recall["relieff", "xor"] == recall["correlation", "linear"] == 1
    assert recall["correlation", "xor"] < 0.7


def test_the_audit_shows_the_leak_and_nothing_else_does(config):
    np.savez("noise.npz", X=np.random.default_rng(0).normal(size=(60, 2000)), y=np.arange(60) % 2)
    keys = {
        "datasets": ["noise.npz", "ionosphere"],
        "selectors": ["correlation"],
        "n_features": 30,
        "metrics": ["accuracy"],
    }
    results = fsbench.run(config(**keys, checks=["selection_bias", "shuffled_labels"]), out="out", figures=False)
    honest, checks = results.summary.set_index("dataset")["mean"], results.checks.set_index(["check", "dataset"]).value
    assert honest["noise"] < 0.68 < 0.85 < checks["selection_bias", "noise"]
    assert checks["shuffled_labels", "ionosphere"] < 0.68 < 0.8 < honest["ionosphere"]
    pd.testing.assert_frame_equal(results.scores, fsbench.run(config(**keys)).scores)
    assert "LEAKY" in Path("out/tables/selection-bias.md").read_text(encoding="utf-8")


def test_a_folder_of_an_earlier_release_merges_with_a_new_run_unless_a_label_means_something_else(cli):
    old = REFERENCE / "format-1"
    config = json.loads((old / "run.json").read_text())["config"]
    config = {key: config[key] for key in ("datasets", "n_features", "classifiers", "scale", "ties")} | {
        "validation": {"folds": config["validation"]["folds"]},
        "stability": {"resamples": config["stability"]["resamples"]},
    }
    fsbench.run(config | {"selectors": ["info_gain", "anova_f"]}, out="new", figures=False)
    assert cli("report", old, "new", "--out", "both", "--no-figures").exit_code == 0
    assert {"all", "info_gain", "anova_f"} <= set(fsbench.load_results("both").summary.selector)
    other = {"selectors": ["anova_f"], "classifiers": [{"name": "c45", "params": {"confidence": 0.1}}]}
    fsbench.run(config | other, out="other", figures=False)
    assert "what the classifier 'c45' means" in cli("report", old, "other", "--out", "no", "--no-figures").stderr
