"""What a cached result depends on: data, split, parameters, seed, code and the versions of libraries."""

import hashlib
import json
import os
import sys
from functools import cache
from importlib import metadata, util
from pathlib import Path
from typing import Any

import numpy as np

import fsbench
from fsbench.estimator import plugins
from fsbench.estimator.base import Method
from fsbench.estimator.imports import is_library

LIBRARIES = ("numpy", "scipy", "pandas", "scikit-learn", "numba", "pymoo", "neat-python")


def digest(*parts: Any) -> str:
    hashed = hashlib.sha256()
    for part in parts:
        hashed.update(np.ascontiguousarray(part).data if isinstance(part, np.ndarray) else str(part).encode())
        hashed.update(b"\0")
    return hashed.hexdigest()


def _version(distribution: str) -> str | None:
    try:
        return metadata.version(distribution)
    except metadata.PackageNotFoundError:
        return None


def _code(root: Path, skip: tuple[str, ...] = ()) -> str:
    files = sorted(root.rglob("*.py")) if root.is_dir() else [root]
    return digest(*(file.read_text("utf-8", "replace") for file in files if file.parent.name not in skip))


@cache
def environment() -> dict[str, str | None]:
    """The versions, and a digest of all fsbench's own code that computes."""
    code = _code(Path(fsbench.__file__).parent, skip=("cli", "report"))
    return {"fsbench": fsbench.__version__, "code": code} | {name: _version(name) for name in LIBRARIES}


_distributions = cache(metadata.packages_distributions)


def _package(name: str) -> str:
    """An installed package's version or, for one that may be edited in place, its code."""
    if name in ("fsbench", "numpy", "scipy", "pandas", "sklearn", "numba") or name in sys.stdlib_module_names:
        return ""
    if not (spec := util.find_spec(name)) or not (
        origin := spec.origin or next(iter(spec.submodule_search_locations or ()), None)
    ):
        return "absent"
    if is_library(path := Path(origin).resolve()):
        return str([_version(distribution) for distribution in sorted(_distributions().get(name, ()))])
    return _code(path.parent if path.name == "__init__.py" else path)


def _reference(reference: str) -> list[Any]:
    """A plugin is known by its content, so moving its folder changes nothing."""
    if (file := plugins.local_file(reference)) is None:
        return [reference, _package(reference.partition(":")[0].partition(".")[0])]
    plugin = plugins.plugin_at(file)
    digests = {path: hashlib.sha256(text).hexdigest() for path, text in plugin.code.items()}
    places = sorted((os.path.relpath(path, file.parent), found) for path, found in digests.items() if path != file)
    packages = [(name, _package(name)) for name in sorted(plugin.packages)]
    return [reference.rpartition(":")[2], digests[file], places, packages]


def _plain(value: Any) -> Any:
    if isinstance(value, Method):
        return [type(value).__module__, type(value).__name__, _plain(value.params()), _plain(list(value.parts()))]
    if isinstance(value, dict):
        return sorted((repr(key), _plain(item)) for key, item in value.items())
    if isinstance(value, list | tuple | np.ndarray):
        return [_plain(item) for item in value]
    if isinstance(value, str) and ("." in value or "/" in value) and os.path.isfile(value):  # one that a plugin reads
        return [value, hashlib.sha256(Path(value).read_bytes()).hexdigest()]
    return _reference(value) if plugins.is_reference(value) else repr(value)


def fingerprint(method: Method, code: bool = True) -> str:
    """Without `code`, it stays the same across versions of fsbench and its libraries."""
    return digest(json.dumps([code and environment(), _plain(method)]))


def plugin_code(value: Any) -> dict[Path, bytes]:
    """The local files that a method needs, with the modules that they import, as its fingerprint has them."""
    return {file: text for plugin in plugins.plugins_of(value) for file, text in plugin.code.items()}


def plugin_files(value: Any) -> set[Path]:
    return set(plugin_code(value))
