"""Running a user's Python file as if it were a script, without leaving a trace in the process that runs it.

Its folder is on the import path, and its own modules are in `sys.modules`, only while its code runs.
So two plugins may each have a `utils.py`, and so may the program that calls fsbench.
"""

import hashlib
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from importlib import invalidate_caches
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from importlib.util import module_from_spec
from pathlib import Path
from pkgutil import iter_modules
from types import CodeType, ModuleType

from fsbench.estimator.imports import imports_of, is_users

pinned: dict[Path, bytes] = {}
"""In a worker, the code that the run started with. It stands in for the files, which may be edited meanwhile."""
active: list[Plugin] = []
"""The plugins whose code is running, the innermost last."""
_lock = threading.RLock()


def current_text(file: Path) -> bytes | None:
    return pinned[file] if file in pinned else file.read_bytes() if file.is_file() else None


class _Loader(SourceFileLoader):
    """Compiles the very text that the plugin has on record. Cached bytecode could hide an edit."""

    plugin: Plugin

    def get_code(self, fullname: str) -> CodeType:
        return compile(self.plugin.read(Path(self.path).resolve()), self.path, "exec", dont_inherit=True)


class Plugin:
    def __init__(self, file: Path) -> None:
        self.file = file
        loader = _Loader(f"fsbench_plugin_{hashlib.sha256(bytes(file)).hexdigest()[:12]}", str(file))
        loader.plugin, self._loader = self, loader
        self.module = module_from_spec(ModuleSpec(loader.name, loader, origin=str(file)))
        self.folders = [str(file.parent)]
        """Its own folder, and those that it has put on the import path."""
        self.modules: dict[str, ModuleType | None] = {}
        """What it has imported from those folders."""
        self.texts: dict[Path, bytes] = {}
        """Each of its files, as it was when first read."""
        self._outer_path: list[str] = []

    def read(self, file: Path) -> bytes:
        if file not in self.texts:
            self.texts[file] = current_text(file) or b""
        return self.texts[file]

    def load(self) -> None:
        """Run the file. Then `code` holds the files that are known to be its own, and `packages` its other imports."""
        invalidate_caches()
        self.module.__file__, sys.modules[self.module.__name__] = str(self.file), self.module
        with self.running():
            self._loader.exec_module(self.module)
        self.packages = imports_of(self.file, self.folders, self.read).packages
        self.code = dict(self.texts)

    def is_edited(self) -> bool:
        """Whether a file has changed, or one has appeared that it tries to import."""
        if any(current_text(file) != text for file, text in self.texts.items()):
            return True
        return not imports_of(self.file, self.folders, lambda file: self.texts.get(file, b"")).files <= set(self.texts)

    @contextmanager
    def running(self) -> Iterator[None]:
        with _lock:
            if self in active:
                yield
                return
            hidden = {name: sys.modules.pop(name) for name in self._namesakes()}
            sys.modules.update({name: module for name, module in self.modules.items() if module})
            self._outer_path, bytecode = list(sys.path), sys.dont_write_bytecode
            sys.path[:0], sys.dont_write_bytecode = self.folders, True
            sys.meta_path.insert(sys.meta_path.index(PathFinder), self)
            active.append(self)
            try:
                yield
            finally:
                active.pop()
                sys.meta_path.remove(self)
                self.folders = self._own_folders()
                sys.path[:], sys.dont_write_bytecode = self._outer_path, bytecode
                self.modules = {name: sys.modules.pop(name, None) for name in self.modules}
                sys.modules.update(hidden)

    def _own_folders(self) -> list[str]:
        entries = dict.fromkeys(map(str, [*sys.path, *self.folders]))
        return [entry for entry in entries if entry in self.folders or entry not in self._outer_path]

    @cached_property
    def _neighbours(self) -> set[str]:
        """The names that can be imported from the file's own folder."""
        return {module.name for module in iter_modules([self.file.parent])} - {"fsbench", "__main__"}

    def _namesakes(self) -> list[str]:
        """The modules of the user's that are imported already, and have the name of one of this plugin's."""
        homes = {name: getattr(sys.modules.get(name), "__file__", None) for name in self._neighbours}
        taken = {name for name, home in homes.items() if home and is_users(Path(home))}
        taken |= self.modules.keys() & sys.modules.keys()
        return [name for name in list(sys.modules) if name.partition(".")[0] in taken] if taken else []

    def find_spec(self, name: str, path: Sequence[str] | None, target: object = None) -> ModuleSpec | None:
        """Python asks this for each new import. The plugin takes over those that come from its folders."""
        if path is None:
            own = PathFinder.find_spec(name, self._own_folders())
            spec = own and PathFinder.find_spec(name)
            if not (own and spec and spec.origin == own.origin and is_users(Path(spec.origin or self.file))):
                return None
        elif name.partition(".")[0] not in self.modules or not (spec := PathFinder.find_spec(name, path)):
            return None
        self.modules[name] = None
        if isinstance(spec.loader, SourceFileLoader):
            spec.loader = _Loader(name, spec.loader.path)
            spec.loader.plugin = self
        return spec
