"""Which of a user's own modules a file imports, found by reading it, so that imports inside functions count too."""

import ast
import site
import sysconfig
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

_LIBRARIES = [
    Path(folder).resolve()
    for folder in (
        *map(sysconfig.get_path, ("stdlib", "purelib", "platlib")),
        *site.getsitepackages(),
        site.getusersitepackages(),
    )
]
_FSBENCH = Path(__file__).resolve().parent.parent


def is_library(file: Path) -> bool:
    return any(file.is_relative_to(folder) for folder in _LIBRARIES)


def is_users(file: Path) -> bool:
    """Whether a file is code that no version number stands for."""
    return not (is_library(file := file.resolve()) or file.is_relative_to(_FSBENCH))


class Imports(NamedTuple):
    files: set[Path]
    """The file itself, and each local module that it imports, directly or not."""
    packages: set[str]
    """The other top-level names."""


def _names(file: Path, text: bytes) -> Iterator[tuple[int, list[str]]]:
    """What each import statement may load: how many levels up it starts, and a dotted name."""
    for node in ast.walk(ast.parse(text, str(file))):
        if isinstance(node, ast.Import):
            yield from ((0, alias.name.split(".")) for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (
                (node.level, [*filter(None, (node.module or "").split(".")), alias.name]) for alias in node.names
            )
        elif isinstance(node, ast.Call) and ast.unparse(node.func).endswith(("import_module", "__import__")):
            names = (first.value for first in node.args[:1] if isinstance(first, ast.Constant))
            yield from ((0, name.split(".")) for name in names if isinstance(name, str) and name[:1].isidentifier())


def _files(root: Path, parts: list[str]) -> list[Path]:
    places = (root.joinpath(*parts[: depth + 1]) for depth in range(len(parts)))
    return [
        file.resolve()
        for place in places
        for file in (place.with_name(f"{place.name}.py"), place / "__init__.py")
        if file.is_file()
    ]


def imports_of(file: Path, folders: list[str], read: Callable[[Path], bytes]) -> Imports:
    """A module is local if it lies under one of `folders`."""
    roots = [Path(folder).resolve() for folder in folders if not is_library(Path(folder).resolve())]
    found, pending = Imports({file}, set()), [file]
    while pending:
        for level, parts in _names(current := pending.pop(), read(current)):
            places = current.parents[level - 1 : level] if level else () if parts[0] == "fsbench" else roots
            root = next((place for place in places if _files(place, parts)), None)
            if root is not None:
                pending += set(_files(root, parts)) - found.files
                found.files.update(pending)
            elif not level:
                found.packages.add(parts[0])
    return found
