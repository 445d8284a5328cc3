"""The cache of machine code may be in any state. One small kernel is tried, in a scratch folder."""

import errno
import runpy
import shutil
import tempfile
from pathlib import Path

import numba
import numpy as np
import pytest
from numba.core.caching import IndexDataCacheFile
from support import ROOT

from fsbench.kernels import disk_cache

SOURCE = "from fsbench.kernels.jit import kernel\n\n@kernel\ndef times(x):\n    return x * {}\n"


@pytest.fixture(autouse=True)
def scratch(monkeypatch):
    monkeypatch.setattr(numba.config, "CACHE_DIR", "")
    disk_cache._say_once.cache_clear()
    Path("small.py").write_text(SOURCE.format(2))


def call(x=21):
    """Define the kernel anew, as another process would. Return its answer, and whether it came from the cache."""
    disk_cache.source_digest.cache_clear()
    times = runpy.run_path(str(Path("small.py").absolute()))["times"]
    return times(x), bool(times.stats.cache_hits)


def flip(content, at):
    return content[:at] + bytes([content[at] ^ 0x40]) + content[at + 1 :]


def failing(code):
    def fail(*_, **__):
        raise OSError(code, "no luck")

    return fail


@pytest.mark.parametrize("suffix", ["nbi", "nbc"])
def test_a_damaged_file_is_replaced(suffix):
    assert [call(), call()] == [(42, False), (42, True)]
    [file] = Path("__pycache__").glob(f"*.{suffix}")
    good, rng = file.read_bytes(), np.random.default_rng(0)
    damaged = [b"", good[:20], good[:-1], bytes(len(good)), rng.bytes(len(good)), b"\x80\x04K\x01."]
    if suffix == "nbc":  # these still unpickle, and Numba alone would run them
        damaged += [flip(good, at) for at in rng.integers(100, len(good) - 100, 5)]
    for content in damaged:
        file.write_bytes(content)
        assert [call(), call()] == [(42, False), (42, True)]


def test_the_code_of_another_signature_is_not_run():
    call(21), call(0.25)
    shutil.copy(*sorted(Path("__pycache__").glob("*.nbc")))
    assert [call(0.25), call(0.25)] == [(0.5, False), (0.5, True)]


def test_a_full_disk_stops_nothing_and_leaves_no_stale_code(monkeypatch, capsys):
    call()
    Path("small.py").write_text(SOURCE.format(3))
    with monkeypatch.context() as patch:
        patch.setattr(IndexDataCacheFile, "_save_data", failing(errno.ENOSPC))  # there was room for the index
        assert [call(), call()] == [(63, False)] * 2
    assert capsys.readouterr().err.count("Set NUMBA_CACHE_DIR") == 1
    assert [call(), call()] == [(63, False), (63, True)]


def test_with_no_place_to_write_what_is_there_is_still_used(monkeypatch):
    call()
    monkeypatch.setenv("XDG_CACHE_HOME", str(Path("user").absolute()))
    monkeypatch.setattr(tempfile, "TemporaryFile", failing(errno.EROFS))
    assert [call(21), call(0.25), call(0.25)] == [(42, True), (0.5, False), (0.5, False)]


def test_an_edit_to_an_imported_module_outdates_the_code(monkeypatch):
    kernels = shutil.copytree(ROOT / "fsbench/kernels", Path("kernels"), ignore=shutil.ignore_patterns("__pycache__"))
    monkeypatch.setattr(disk_cache, "__file__", str(kernels / "disk_cache.py"))
    Path("small.py").write_text("from fsbench.kernels.distance import term\n" + SOURCE.format(2))
    call()
    for edited, cached in (("distance.py", False), ("simd.py", False), ("tree.py", True)):
        with (kernels / edited).open("a") as file:
            file.write("# an edit\n")
        assert call() == (42, cached)
    disk_cache.source_digest.cache_clear()
