"""Finding the declared methods.

Importing them all would add a third of a second to every run, so `index.py` says which module declares each name.
A method that is not in the index yet is still found, by importing every module.
"""

import pkgutil
from collections.abc import Callable
from functools import cache
from importlib import import_module
from typing import Any

from fsbench.estimator.index import INDEX


@cache
def import_all(kind: str) -> None:
    """Import every module that may declare a method of this kind."""
    for name in (f"fsbench.{kind}s", "fsbench.composites"):
        for module in pkgutil.walk_packages(import_module(name).__path__, f"{name}."):
            import_module(module.name)


def import_indexed(kind: str, name: str) -> None:
    """Import the module that the index gives for a name, if it gives one."""
    if reference := INDEX.get(kind, {}).get(name):
        import_module(reference.partition(":")[0])


def exports(package: str) -> tuple[Callable[[str], Any], list[str]]:
    """Return a package's `__getattr__`, which gives any class declared under it, and those classes' names."""
    references = (reference.split(":") for names in INDEX.values() for reference in names.values())
    homes = {name: module for module, name in references if module.startswith(f"{package}.")}

    def find(name: str) -> Any:
        if name not in homes:
            raise AttributeError(f"module {package!r} has no attribute {name!r}")
        return getattr(import_module(homes[name]), name)

    return find, sorted(homes)
