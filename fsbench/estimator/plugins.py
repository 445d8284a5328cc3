"""Loading a user's method from `file.py:name`, `package.module:Class` or an entry point.

A config can run the code in a local file that it names. It can call nothing else but estimator classes.
"""

import inspect
import re
import sys
import traceback
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cache, partial
from importlib import import_module, metadata
from pathlib import Path
from types import ModuleType
from typing import Any

from fsbench.errors import InputError, unknown
from fsbench.estimator import loader
from fsbench.estimator.base import Method
from fsbench.estimator.imports import is_library, is_users
from fsbench.estimator.loader import Plugin

LOCAL = re.compile(r"(.+\.py):(\w+)")
IMPORTED = re.compile(r"([A-Za-z_]\w*(?:\.\w+)*):(\w+)")

_loaded: dict[Path, Plugin] = {}
relocated: dict[str, str] = {}
"""On a cluster's worker, where its copy of each local file is."""


def is_reference(value: object) -> bool:
    return isinstance(value, str) and bool(LOCAL.fullmatch(value) or IMPORTED.fullmatch(value))


def local_file(reference: str) -> Path | None:
    match = LOCAL.fullmatch(reference)
    return Path(relocated.get(match[1], match[1])).expanduser().resolve() if match else None


def is_editable(reference: str) -> bool:
    """Whether a method that has been loaded is the user's own code, and not an installed library's."""
    home = getattr(sys.modules.get(reference.partition(":")[0]), "__file__", None)
    return bool(LOCAL.fullmatch(reference) or (home and is_users(Path(home))))


def references(value: Any) -> Iterator[str]:
    """The references anywhere in a method's parameters."""
    if isinstance(value, Method):
        value = value.params()
    if isinstance(value, dict | list | tuple):
        for item in value.values() if isinstance(value, dict) else value:
            yield from references(item)
    elif is_reference(value):
        yield value


@cache
def entry_points(group: str) -> dict[str, str]:
    return {point.name: point.value for point in metadata.entry_points(group=group)}


def pin(code: dict[Path, bytes]) -> None:
    """In a worker: run this code, under whose digests the results are cached, whatever the files hold by now."""
    _loaded.clear()
    loader.pinned.update({Path(relocated.get(str(file), file)).resolve(): text for file, text in code.items()})


def forget_edited() -> None:
    """Have the plugins that were edited loaded again, as a notebook needs. Nothing calls this during a run."""
    for file, plugin in list(_loaded.items()):
        if plugin not in loader.active and plugin.is_edited():
            del _loaded[file]


def where(error: BaseException) -> str:
    """The last line of the user's own code that an error passed through, if any."""
    own = {file for plugin in _loaded.values() for file in plugin.texts}
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if Path(frame.filename).resolve() in own]
    return f" ({Path(frames[-1].filename).name}, line {frames[-1].lineno})" if frames else ""


def plugin_at(file: Path) -> Plugin:
    """The plugin in a file, which is run the first time."""
    if file in _loaded:
        return _loaded[file]
    if loader.current_text(file) is None:
        raise InputError(f"{file}: {unknown('file', file.name, (other.name for other in file.parent.glob('*.py')))}")
    if is_library(file):
        raise InputError(f"{file} belongs to a library. Name an estimator class in it as package.module:Class.")
    _loaded[file] = plugin = Plugin(file)
    try:
        plugin.load()
    except BaseException as error:
        message = f"{file} does not run: {type(error).__name__}: {error}{where(error)}. Mend it there."
        del _loaded[file]
        if isinstance(error, KeyboardInterrupt):
            raise
        raise InputError(message) from None
    return plugin


def plugins_of(value: Any) -> list[Plugin]:
    """The local files that a method names, at any depth."""
    return [plugin_at(file) for file in dict.fromkeys(map(local_file, references(value))) if file]


@contextmanager
def running(value: Any) -> Iterator[None]:
    """For the while, the local files that a method names can import the modules beside them."""
    with ExitStack() as stack:
        for plugin in reversed(plugins_of(value)):
            stack.enter_context(plugin.running())
        yield


def _call_within(named: list[str], function: Callable[..., Any], *arguments: Any) -> Any:
    with running(named):
        return function(*arguments)


def bound[Value](method: Method, function: Callable[..., Value]) -> Callable[..., Value]:
    """What a method has fitted, such as a model, made to run as the method's own code does."""
    named = list(filter(LOCAL.fullmatch, references(method)))
    return partial(_call_within, named, function) if named else function


def _import(name: str) -> ModuleType:
    if name.partition(".")[0] in sys.stdlib_module_names or "__main__" in name:
        raise InputError(
            f"'{name}' has no estimator classes. Put a function in a file, and name it as file.py:function."
        )
    try:
        return import_module(name)
    except Exception as error:
        raise InputError(
            f"cannot import '{name}': {error}. Install its package, or name a file as file.py:name."
        ) from None


def load_reference(reference: str, trusted: bool = False) -> Any:
    """The estimator class, or a function if it comes from a local file or is `trusted`. Nothing is called."""
    match = LOCAL.fullmatch(reference) or IMPORTED.fullmatch(reference)
    if match is None:
        raise InputError(f"write '{reference}' as file.py:name or package.module:Class.")
    file, name = local_file(reference), match[2]
    module = plugin_at(file).module if file else _import(match[1])
    if not hasattr(module, name):
        public = (key for key, value in vars(module).items() if callable(value) and key[0] != "_")
        raise InputError(f"{match[1]}: {unknown('function or class', name, public)}")
    found = getattr(module, name)
    own = file is not None and getattr(found, "__module__", "") in (module.__name__, *plugin_at(file).modules)
    if inspect.isclass(found):
        if hasattr(found, "fit") and (own or hasattr(found, "get_params")):
            return found
    elif callable(found) and (own or trusted):
        return found
    raise InputError(
        f"'{reference}' is not an estimator class, with `fit` and `get_params`. "
        "A function must be defined in a local file, and named as file.py:function."
    )
