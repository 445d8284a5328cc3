"""What a plugin imports is its own affair, and counts in the cache."""

import shutil
import sys
from pathlib import Path
from types import ModuleType

import pytest
from support import planted

import fsbench

PICK = "    return [2.0 * (j == best) for j in range(X.shape[1])]\n"
OPENING = (
    "import importlib, importlib.util, os, runpy, sys, time\nHERE = os.path.dirname(__file__)\ndef scores(X, y):\n"
)
LATE = {
    "import_module": ("a/helper.py", "best = importlib.import_module('hel' + 'per').BEST"),
    "added folder": ("lib/helper.py", "sys.path.append(HERE + '/../lib'); from helper import BEST as best"),
    "by its path": (
        "lib/helper.py",
        "spec = importlib.util.spec_from_file_location('h', HERE + '/../lib/helper.py'); "
        "spec.loader.exec_module(h := importlib.util.module_from_spec(spec)); best = h.BEST",
    ),
    "on the import path": ("shared/helper.py", "best = importlib.import_module('hel' + 'per').BEST"),
}


def write(file, text):
    Path(file).parent.mkdir(parents=True, exist_ok=True)
    Path(file).write_text(text)


def picked(config, name="a/my.py:scores", **keys):
    results = fsbench.run(config(selectors=[name], n_features=1, metrics=["accuracy"], **keys), jobs=1)
    return [int(feature.removeprefix("attribute_")) - 1 for feature in results.selections.feature]


def test_the_callers_process_is_left_as_it_was(config, monkeypatch):
    write("a/helper.py", "BEST = 3")
    write("a/my.py", "import sys; sys.path.append('more')\n" + OPENING + "    from helper import BEST as best\n" + PICK)
    monkeypatch.setitem(sys.modules, "helper", theirs := ModuleType("helper"))
    monkeypatch.setattr(sys, "dont_write_bytecode", False)
    theirs.__file__ = str(Path("helper.py").resolve())
    before = list(sys.path), list(sys.meta_path), False, theirs
    assert fsbench.make_selector("a/my.py:scores", n_features=1).fit(*planted()).order_.tolist() == [3]
    assert picked(config) == [3] * 3
    assert (sys.path, sys.meta_path, sys.dont_write_bytecode, sys.modules["helper"]) == before


@pytest.mark.parametrize("way", LATE)
def test_an_edit_to_a_module_imported_while_running_counts(config, monkeypatch, capsys, way):
    helper, line = LATE[way]
    monkeypatch.syspath_prepend(Path("shared").resolve())
    write("a/my.py", f"{OPENING}    {line}\n{PICK}")
    for best, cached in [(1, False), (1, True), (5, False)]:
        write(helper, f"BEST = {best}")
        assert picked(config) == [best] * 3
        assert ("6 of 6 tasks came from the cache" in capsys.readouterr().err) == cached


def test_a_copy_of_a_plugin_has_its_own_late_imports(config):
    write("a/my.py", f"{OPENING}    {LATE['import_module'][1]}\n{PICK}")
    write("a/helper.py", "BEST = 1")
    shutil.copytree("a", "b")
    write("b/helper.py", "BEST = 2")
    assert (picked(config), picked(config, "b/my.py:scores")) == ([1] * 3, [2] * 3)


@pytest.mark.parametrize(
    ("line", "known"), [("from helper import BEST as best", True), (LATE["import_module"][1], False)]
)
def test_an_edit_during_a_run_reaches_neither_its_results_nor_the_cache(config, line, known):
    """The second task edits the code and kills its worker, whose successor finds the new files."""
    sabotage = (
        "    open('calls', 'a').write('.')\n"
        "    if os.path.getsize('calls') == 2:\n"
        "        open(HERE + '/helper.py', 'w').write('BEST = 5')\n"
        "        open(__file__, 'w').write('def scores(:')\n"
        "        os._exit(1)\n"
    )
    write("a/my.py", text := f"{OPENING}    {line}\n{sabotage}{PICK}")
    write("a/helper.py", "BEST = 1")
    results = fsbench.run(config(selectors=["a/my.py:scores"], n_features=1, timeout=600), jobs=1)
    assert "attribute_6" not in set(results.selections.feature)
    assert results.problems.tasks.sum() == (1 if known else 2)
    assert results.problems.message.str.contains("edited during the run").any() != known
    write("a/my.py", text)
    for best in (1, 5):
        write("a/helper.py", f"BEST = {best}")
        assert picked(config) == [best] * 3


def test_a_classifier_may_import_while_it_predicts():
    write("a/helper.py", "def answer(X):\n    return (X[:, 0] > 0).astype(int)\n")
    write(
        "a/my.py",
        "class Sign:\n    def fit(self, X, y):\n        pass\n"
        "    def predict(self, X):\n        import helper\n        return helper.answer(X)\n",
    )
    X, _ = planted()
    assert fsbench.make_classifier("a/my.py:Sign").fit(X, X[:, 0] > 0).score(X, X[:, 0] > 0) == 1
