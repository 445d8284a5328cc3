"""The docs' examples run, their links lead somewhere, and the methods page is the registry's."""

import re
import runpy
import shlex
from pathlib import Path

import pytest
from support import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page):
    """A block that starts with "# save as NAME" is a file; other `python` and `console` blocks are run."""
    found = re.findall(r"^```(\w+)\n(.*?)^```", page.read_text(encoding="utf-8"), re.MULTILINE | re.DOTALL)
    return [(kind, text) for kind, text in found if kind in ("python", "console") or text.startswith("# save as")]


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page)], ids=lambda page: page.name)
def test_examples_run(page, cli):
    for kind, text in blocks(page):
        if saved := re.match(r"# save as (\S+)", text):
            Path(saved[1]).write_text(text, encoding="utf-8")
        elif kind == "python":
            exec(text, {})
        for command in re.findall(r"^\$ fsbench (.*)", text, re.MULTILINE):
            result = cli(*shlex.split(command, comments=True))
            assert (result.exit_code, bool(result.stdout)) == (0, True), (command, result.stderr)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    targets = re.findall(r"(?<!\\)\]\((?!http)([\w./-]+)(?:#[\w-]+)?\)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_methods_page_is_current():
    text = (ROOT / "docs/methods.md").read_text(encoding="utf-8")
    assert runpy.run_path(ROOT / "tools/update_methods.py")["updated"](text) == text, "run `make index`"


def test_the_index_of_methods_is_current():
    text = (ROOT / "fsbench/estimator/index.py").read_text(encoding="utf-8")
    assert runpy.run_path(ROOT / "tools/update_index.py")["current"]() == text, "run `make index`"


@pytest.mark.parametrize("name", sorted(path.stem for path in (ROOT / "configs").glob("*.yaml")))
def test_every_bundled_config_is_valid(name, cli):
    assert cli("run", name, "--dry-run", "--no-cache").exit_code == 0
