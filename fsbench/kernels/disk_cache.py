"""Numba's cache of machine code, changed so that its state can slow a run down but never stop or mislead it.

Numba itself raises an error if its files are damaged or cannot be written, runs damaged machine code if the file
still unpickles, and notices edits to a kernel's own source file only.
"""

import hashlib
import inspect
import pickle
import re
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from numba.core import caching
from numba.core.serialize import dumps


@cache
def source_digest(file: Path) -> bytes:
    """A digest of a source file and of the kernel modules that it imports, since their code is compiled into it."""
    source = file.read_bytes()
    imported = re.findall(rb"^from fsbench\.kernels\.(\w+) import", source, re.MULTILINE)
    digests = (source_digest(Path(__file__).with_name(f"{name.decode()}.py")) for name in imported)
    return hashlib.sha256(source + b"".join(digests)).digest()


class _CheckedFiles(caching.IndexDataCacheFile):
    """One kernel's index and data files. Each data file has a checksum, and says what it was compiled from.

    The index alone cannot be trusted. It is written first, so after a full disk it can point to the code of an older
    version, and two processes that compile at once can give one file name to different signatures.
    """

    def load(self, key: Any) -> Any:
        if (stored := super().load(repr(key))) is None:
            return None
        checksum, content = stored
        if hashlib.sha256(self._source_stamp + content).digest() != checksum:
            return None
        compiled_for, code = pickle.loads(content)
        return code if compiled_for == key else None

    def save(self, key: Any, code: Any) -> None:
        content = dumps((key, code))
        stored = hashlib.sha256(self._source_stamp + content).digest(), content
        try:
            super().save(repr(key), stored)
        except Exception:  # a damaged index can raise anything when it is unpickled
            self.flush()
            super().save(repr(key), stored)


class _ReadOnlyLocator(caching.InTreeCacheLocator):
    """The last resort, when no folder can be written: code that was compiled beside the source can still be read."""

    @classmethod
    def from_function(cls, function: Callable[..., Any], file: str) -> _ReadOnlyLocator:
        return cls(function, file)


class _Locations(caching.CompileResultCacheImpl):
    _locator_classes = (
        caching.UserProvidedCacheLocator,
        caching.InTreeCacheLocator,
        caching.UserWideCacheLocator,
        _ReadOnlyLocator,
    )


@cache
def _say_once(reason: str | None) -> None:
    """This is no warning, because a method's warnings become part of the results."""
    with suppress(OSError):  # the log may be on the same full disk
        print(
            f"Note: compiled code cannot be saved ({reason}), so every run will compile it again. "
            "Set NUMBA_CACHE_DIR to a folder that can be written.",
            file=sys.stderr,
        )


class KernelCache(caching.FunctionCache):
    """The cache of one kernel. Code that cannot be loaded is compiled again, and saved in its place if possible."""

    _impl_class = _Locations

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        stamp = source_digest(Path(inspect.getfile(function)))
        self._cache_file = _CheckedFiles(self.cache_path, self._impl.filename_base, stamp)

    def load_overload(self, signature: Any, context: Any) -> Any:
        with suppress(Exception):  # a damaged file can raise anything when it is unpickled
            return super().load_overload(signature, context)
        return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        try:
            super().save_overload(signature, compiled)
        except OSError as error:
            _say_once(error.strerror)
