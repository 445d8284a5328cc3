"""Users' text on a terminal and in reports: shown as codes where it must be, and exact in the records."""

import html
import json
import os
import re
import subprocess
import sys
from itertools import product
from pathlib import Path

import pandas as pd
import pytest
import yaml
from click.testing import CliRunner
from matplotlib.text import Text
from support import planted

import fsbench
from fsbench.cli import commands
from fsbench.text import encodable, visible

RAW = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
SHOWN = {
    "a\x1b[31mb": r"a\x1b[31mb",
    r"a\x1b[31mb": r"a\x5cx1b[31mb",
    "a\x9b\x7f\x07b": r"a\x9b\x7f\x07b",
    "a\u202eb\u2066c": r"a\u202eb\u2066c",
    "a\nb": r"a\x0ab",
}
EVIL, EVIL_SHOWN = "e\x1b]0;t\x07\x9b\u202ee", r"e\x1b]0;t\x07\x9b\u202ee"
PLUGIN = f"""
import warnings
warnings.warn({EVIL!r})

def warns(X, y):
    warnings.warn({EVIL!r})
    return X.std(axis=0)

def fails(X, y):
    raise ValueError({EVIL!r})
"""


def command(*arguments, charset="utf-8"):
    """With `color`, click passes escape codes on, as it does to a terminal."""
    return CliRunner(charset=charset).invoke(commands, list(map(str, arguments)), catch_exceptions=False, color=True)


def write_table(names, target="y"):
    X, y = planted(60, 8)
    frame = pd.DataFrame(X[:, : len(names)], columns=list(names))
    frame.assign(**{target: [f"{target}{code}" for code in y]}).to_parquet("t.parquet")


def test_no_two_texts_are_shown_alike():
    pieces = ["\\", "x1b", "x5c", "\x1b", "\n", "n", "u202e", "\u202e", "é", "xe9", "U0001f600", "😀"]
    texts = {"".join(chosen) for count in range(5) for chosen in product(pieces, repeat=count)}
    shown = {encodable(visible(text), "ascii") for text in texts}
    assert len(shown) == len(texts) and all(text.isprintable() for text in shown)
    for ordinary in ("特征", r"$\tau$", r"C:\new\users", "می\u200cروم", "a  b"):
        assert visible(ordinary) == ordinary


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_a_run_shows_control_characters_and_records_them_exactly(config, monkeypatch):
    write_table(SHOWN, target=EVIL)
    Path("mine.py").write_text(PLUGIN, encoding="utf-8")
    drawn, set_text = set(), Text.set_text
    monkeypatch.setattr(Text, "set_text", lambda self, text: (drawn.add(str(text)), set_text(self, text))[1])
    keys = {
        "name": EVIL,
        "description": f"{EVIL}\nsecond line",
        "datasets": [{"path": "t.parquet", "label": EVIL}],
        "selectors": [*({"name": "random", "label": name} for name in SHOWN), "mine.py:warns", "mine.py:fails"],
        "classifiers": [{"name": "knn", "label": EVIL}],
        "metrics": [{"name": "accuracy", "label": EVIL}],
        "n_features": [2, 4],
        "validation": {"folds": 2},
    }
    done = command("run", config(yaml.safe_dump(keys)), "--out", "out", "--jobs", 1)
    assert f"ValueError: {EVIL_SHOWN}" in done.stderr and f"(2 task(s)): {EVIL_SHOWN}" in done.stderr
    texts = {
        path.name: path.read_bytes().decode()
        for path in Path("out").rglob("*")
        if path.suffix in (".md", ".tex", ".html")
    }
    assert not [name for name, text in (texts | {"": done.output, "drawn": "".join(drawn)}).items() if RAW.search(text)]
    cells = set(map(html.unescape, re.findall("<td>([^<]*)</td>", texts["report.html"])))
    for shown in SHOWN.values():
        assert f"\n{shown} " in done.stdout.replace("\n ", "\n") and shown in cells and shown in drawn
    assert r"| a\\x0ab |" in texts["report.md"] and "e<br>second line" in texts["report.md"]
    assert r"a\textbackslash{}x0ab &" in texts["reduction.tex"]
    assert f"{EVIL_SHOWN}\nsecond line" in texts["report.html"]
    results = fsbench.load_results("out")
    assert set(results.selections.feature) == set(SHOWN) <= set(results.summary.selector)
    assert EVIL in set(results.problems.message) and results.run["config"]["name"] == EVIL


def test_select_init_and_errors_show_control_characters(config):
    write_table(SHOWN, target=EVIL)
    pd.read_parquet("t.parquet").assign(**{f"id{EVIL}": [f"p{n}" for n in range(60)]}).to_parquet("t.parquet")
    select = "select", "t.parquet", "--target", EVIL, "--selector", "variance", "-k", 5, "--no-evaluate"
    for arguments in (
        select,
        ("init", "t.parquet", "--target", EVIL),
        ("select", "t.parquet", "--target", "nothing like it"),
        ("run", config(yaml.safe_dump({"datasets": ["sonar"], "selectors": [EVIL]}))),
        ("list", "selectors", EVIL),
        ("cache", "show", EVIL),
        ("report", EVIL),
    ):
        said = command(*arguments).output
        assert EVIL_SHOWN in said and not RAW.search(said), arguments
    as_json = command(*select, "--json").stdout
    assert set(json.loads(as_json)["selected"]) == set(SHOWN) and not RAW.search(as_json)
    starter = Path("fsbench.yaml").read_text(encoding="utf-8")
    assert yaml.safe_load(starter)["datasets"][0]["target"] == EVIL and not RAW.search(starter)


def test_python_gets_no_control_characters_in_errors_or_warnings():
    write_table(["a", "b"])
    pd.read_parquet("t.parquet").assign(**{EVIL: [f"p{n}" for n in range(60)]}).to_parquet("t.parquet")
    with pytest.warns(UserWarning, match=re.escape(EVIL_SHOWN)):
        fsbench.load_dataset("t.parquet", target="y")
    with pytest.raises(fsbench.InputError, match=re.escape(EVIL_SHOWN)):
        fsbench.make_selector(EVIL)


@pytest.mark.parametrize(("charset", "spread"), [("cp1252", "±"), ("ascii", "+/-")])
def test_better_and_worse_differ_on_any_console(config, charset, spread):
    Path("mine.py").write_text("def scores(X, y, best):\n    return [best.count(j) + 0.5 for j in '0123456789ab']\n")
    X, y = planted(600)
    pd.DataFrame(X).add_prefix("f").assign(y=y).to_csv("t.csv", index=False)
    picks = {"特": "147", "征": "023", "base": "012"}
    selectors = [{"name": "mine.py:scores", "params": {"best": best}, "label": name} for name, best in picks.items()]
    keys = {"n_features": 3, "metrics": ["accuracy"], "report": {"baseline": "base"}, "validation": {"folds": 10}}
    path = config(datasets=["t.csv"], selectors=selectors, **keys)
    done = command("run", path, "--no-figures", "--jobs", 1, charset=charset)
    assert done.exit_code == 0, done.stderr
    said = done.stdout_bytes.decode(charset)
    assert re.search(rf"\\u7279 .* {re.escape(spread)} .*\(\+\)", said) and re.search(r"\\u5f81 .*\(-\)", said)
    assert "(+) better and (-) worse" in said and "accuracy (^)" in said and "?" not in said


@pytest.mark.parametrize("encoding", ["cp1252", "ascii"])
def test_json_and_a_plugins_warning_on_a_real_narrow_stream(encoding):
    names = ["é", "特", "😀", "a ●", EVIL]
    write_table(names)
    Path("mine.py").write_text(PLUGIN, encoding="utf-8")
    arguments = [
        "select",
        "t.parquet",
        "--selector",
        "mine.py:warns",
        "-k",
        "5",
        "--no-evaluate",
        "--json",
        "--jobs",
        "1",
    ]
    environment = os.environ | {"PYTHONIOENCODING": encoding}
    done = subprocess.run(
        [sys.executable, "-m", "fsbench", *arguments], env=environment, capture_output=True, check=True
    )
    assert set(json.loads(done.stdout)["selected"]) == set(names)
    assert EVIL_SHOWN in done.stderr.decode(encoding) and not RAW.search(done.stderr.decode(encoding).replace("\r", ""))
