"""The user's code that a task ran, beyond what its cache key could know beforehand.

A plugin may import a module only while it runs. A worker notes each such file, the result carries their digests,
and the cache serves that result only as long as the files still have them.
"""

import hashlib
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from fsbench.estimator import loader, plugins
from fsbench.estimator.base import Method
from fsbench.estimator.imports import is_users

type Digests = Mapping[str, str]

_shared: dict[Path, bytes] = {}
"""Modules that belong to no one plugin, such as those on PYTHONPATH. Python runs them once, so any may be in use."""


def _digest(text: bytes | None) -> str:
    return "absent" if text is None else hashlib.sha256(text).hexdigest()


def _note_file(event: str, arguments: tuple[Any, ...]) -> None:
    if event != "exec" or not (name := getattr(arguments[0], "co_filename", "")).endswith(".py"):
        return
    if not is_users(file := Path(name).resolve()) or any(file in plugin.texts for plugin in loader.active):
        return
    # A module that is being imported is the newest in sys.modules. One that is loaded by its path is run anew for
    # each plugin that wants it.
    imported = getattr(next(reversed(sys.modules.values())), "__file__", None) == name
    if (text := loader.current_text(file)) is not None:
        (loader.active[-1].texts if loader.active and not imported else _shared).setdefault(file, text)


def watch() -> None:
    """Note every file of the user's that runs from now on. This cannot be undone, so it is for workers only."""
    sys.addaudithook(_note_file)


def late_imports(method: Method) -> Digests:
    """In a worker, the files that this method may have run and that its key does not cover."""
    if not (_shared or loader.pinned) or not any(map(plugins.is_editable, plugins.references(method))):
        return {}
    used = plugins.plugins_of(method)
    texts = _shared | {file: text for own in used for file, text in own.texts.items() if file not in loader.pinned}
    if texts:  # a copy of the plugin in another folder has the same key, but it would import other files
        texts |= {own.file: own.texts[own.file] for own in used}
    originals = {Path(copy).resolve(): original for original, copy in plugins.relocated.items()}
    return {originals.get(file, str(file)): _digest(text) for file, text in texts.items()}


class Versions:
    """The version of each late import that one run goes by: the first that it meets."""

    def __init__(self) -> None:
        self._digests: dict[str, str] = {}

    def serves(self, imported: Digests | None, method: Method) -> bool:
        """Whether a cached result with these imports is what the method would give now."""
        if not imported:
            return True
        for file in imported.keys() - self._digests.keys():
            self._digests[file] = _digest(loader.current_text(Path(file)))
        return not self.edited(imported) and all(str(own.file) in imported for own in plugins.plugins_of(method))

    def edited(self, imported: Digests | None) -> list[str]:
        """The files of which a result ran another version."""
        return [file for file, digest in (imported or {}).items() if self._digests.setdefault(file, digest) != digest]
