"""Finished tasks on disk, one file each, named by what the result depends on.

An entry is a checksum, a line of JSON and the bytes of its arrays: nothing in it is ever executed.
It appears whole or not at all, so runs can share a cache and be killed at any moment.
"""

import json
import shutil
import zlib
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from fsbench.storage import cache_folder, write_atomically


def _encode(value: Any) -> bytes:
    arrays: list[bytes] = []

    def set_aside(array: np.ndarray | np.generic) -> Any:
        if isinstance(array, np.generic):
            return array.item()
        arrays.append(array.tobytes())
        return {"\0": [array.dtype.str, array.shape]}

    return b"".join([json.dumps(value, default=set_aside).encode(), b"\n", *arrays])


def _decode(content: bytes) -> Any:
    offset = content.index(b"\n") + 1

    def restore(found: dict[str, Any]) -> Any:
        nonlocal offset
        if "\0" not in found:
            return found
        array = np.ndarray(found["\0"][1], np.dtype(found["\0"][0]), content, offset)
        if array.dtype.kind not in "biuf":
            raise ValueError("only numbers are stored")
        offset += array.nbytes
        return array.copy()

    return json.loads(content[:offset], object_hook=restore)


def _checksum(key: str, body: bytes) -> bytes:
    return b"%08x" % zlib.crc32(body, zlib.crc32(key.encode()))


@dataclass(frozen=True)
class Cache:
    folder: Path

    @classmethod
    def default(cls) -> Cache:
        return cls(cache_folder() / "tasks")

    def _path(self, key: str) -> Path:
        return Path(f"{self.folder}/{key[:2]}/{key[2:40]}")

    def get(self, key: str) -> Any:
        """The stored value, with lists for tuples; None if it is absent or damaged."""
        try:
            content = self._path(key).read_bytes()
            return _decode(content[8:]) if content[:8] == _checksum(key, content[8:]) else None
        except OSError, ValueError, TypeError:
            return None

    def put(self, key: str, value: Any) -> bool:
        """Whether it was stored. A full or read-only disk does not stop a run."""
        with suppress(OSError):
            body = _encode(value)
            write_atomically(self._path(key), _checksum(key, body) + body)
            return True
        return False

    def clear(self) -> None:
        for part in self.folder.glob("[0-9a-f][0-9a-f]"):
            shutil.rmtree(part, ignore_errors=True)
