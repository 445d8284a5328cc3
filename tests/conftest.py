import pytest
import yaml
from click.testing import CliRunner
from support import DATA_DIR

from fsbench.cli import commands
from fsbench.loading.load import to_download
from fsbench.loading.source import Source


@pytest.fixture(autouse=True)
def isolated(monkeypatch, tmp_path, tmp_path_factory):
    """No test reaches the network, the user's cache or the working directory."""
    monkeypatch.setenv("FSBENCH_OFFLINE", "1")
    monkeypatch.setenv("FSBENCH_CACHE_DIR", str(tmp_path_factory.mktemp("cache")))
    if DATA_DIR:
        monkeypatch.setenv("FSBENCH_DATA_DIR", str(DATA_DIR))
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def cli():
    return lambda *args: CliRunner().invoke(commands, list(map(str, args)), catch_exceptions=False)


@pytest.fixture
def config(tmp_path):
    """Writes a config from text, or from keys on top of a small default."""

    def write(text=None, file="config.yaml", **keys):
        keys = {"datasets": ["sonar"], "selectors": ["info_gain"], "validation": {"folds": 3}} | keys
        (tmp_path / file).write_text(text or yaml.safe_dump(keys, allow_unicode=True), encoding="utf-8")
        return tmp_path / file

    return write


@pytest.fixture
def catalogued():
    """Gives back a catalogue name, and skips the test if that data set would need a download."""
    return lambda name: pytest.skip(f"{name} is not under FSBENCH_DATA_DIR") if to_download(Source(name=name)) else name
