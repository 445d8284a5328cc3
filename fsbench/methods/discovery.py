"""Finding the methods, so that adding one takes a file and nothing else.

Importing them all would add a third of a second to every run, so a module is imported when its method is named.
"""

import re
from collections.abc import Callable
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any

_ROOT = Path(__file__).parent.parent
_DECLARED = re.compile(r"""^@(selector|classifier)\(\s*["'](\w+)["'].*?^class (\w+)""", re.MULTILINE | re.DOTALL)


@cache
def _declared() -> list[tuple[str, ...]]:
    """Each method's kind, name, class and module."""
    files = (
        file
        for package in ("classifiers", "selectors", "composites")
        for file in sorted((_ROOT / package).rglob("*.py"))
    )
    return [
        (*found, ".".join(file.relative_to(_ROOT.parent).with_suffix("").parts))
        for file in files
        for found in _DECLARED.findall(file.read_text(encoding="utf-8"))
    ]


def import_methods(kind: str, name: str | None = None) -> None:
    """Import the module that declares a name, or all of a kind."""
    for own_kind, own_name, _, module in _declared():
        if own_kind == kind and name in (None, own_name):
            import_module(module)


def exports(package: str) -> tuple[Callable[[str], Any], list[str]]:
    """A package's `__getattr__`, which gives any class declared under it, and those classes' names."""
    homes = {name: module for _, _, name, module in _declared() if module.startswith(f"{package}.")}

    def find(name: str) -> Any:
        if name not in homes:
            raise AttributeError(f"module {package!r} has no attribute {name!r}")
        return getattr(import_module(homes[name]), name)

    return find, sorted(homes)
