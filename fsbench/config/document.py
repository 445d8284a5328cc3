"""A config as plain data that remembers the file and line of every entry."""

import copy
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ClassVar

import yaml

from fsbench.bundled import experiments
from fsbench.errors import InputError, Keys, suggest
from fsbench.loading.files import read_text

MAX_BYTES = 1_000_000
MAX_ENTRIES = 200_000
MAX_DEPTH = 40


class _Loader(yaml.SafeLoader):
    """Reads scalars as YAML 1.2 does: `1e-3` is a number, and `no`, `007` and `2020-01-01` are text."""

    yaml_implicit_resolvers: ClassVar[dict[Any, Any]] = {}  # type: ignore[misc]


for _tag, _pattern in {
    "null": r"~|null|Null|NULL",
    "bool": r"true|True|TRUE|false|False|FALSE",
    "int": r"[-+]?(0|[1-9][0-9]{0,30})",
    "float": r"[-+]?(([0-9]+\.[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?|[0-9]+[eE][-+]?[0-9]+)",
    "merge": "<<",
}.items():
    _Loader.add_implicit_resolver(f"tag:yaml.org,2002:{_tag}", re.compile(f"({_pattern})$"), None)


@dataclass(frozen=True)
class Place:
    text: str
    file: Path | None = None


@dataclass
class Document:
    data: dict[str, Any]
    places: dict[Keys, Place] = field(default_factory=dict)
    """The place of each entry, by the keys that lead to it. () is the config itself."""

    def place(self, *keys: str | int) -> Place:
        """Where the entry is or, if it was not written, the nearest one around it."""
        while keys not in self.places:
            keys = keys[:-1]
        return self.places[keys]

    def folder(self, *keys: str | int) -> Path:
        """What a path in this entry is relative to."""
        file = self.place(*keys).file
        return Path.cwd() if file is None else file.parent

    @contextmanager
    def locating(self) -> Iterator[None]:
        """Start the message of any InputError with the place of the entry at fault."""
        try:
            yield
        except InputError as error:
            place = self.place(*error.keys)
            trail = "".join(f"[{key}]" if isinstance(key, int) else f".{key}" for key in error.keys)
            raise InputError(f"{place.text}{'' if place.file or place.text != 'config' else trail}: {error}") from None

    def set(self, assignment: str) -> None:
        """Apply `KEY=VALUE`, where the key may be dotted (`validation.folds=5`, `selectors.0=jmi`)."""
        dotted, equals, text = assignment.partition("=")
        place = Place(f"--set {dotted}")
        if not equals or not dotted:
            raise InputError(f"--set {assignment}: write KEY=VALUE, such as validation.folds=5.")
        keys: list[str | int] = []
        holder: Any = self.data
        parts = dotted.strip().split(".")
        for depth, part in enumerate(parts, 1):
            if isinstance(holder, list) and part.isdecimal() and int(part) < len(holder):
                keys.append(int(part))
            elif isinstance(holder, dict):
                keys.append(part)
                if not holder.get(part):
                    holder[part], self.places[tuple(keys)] = {}, place
            else:
                raise InputError(f"{place.text}: '{'.'.join(parts[: depth - 1])}' has no entry '{part}'. Set it whole.")
            if depth < len(parts):
                holder = holder[keys[-1]]
        holder[keys[-1]] = parse_value(text, place.text)
        self._forget(tuple(keys))
        self.places[tuple(keys)] = place

    def _forget(self, keys: Keys) -> None:
        self.places = {path: place for path, place in self.places.items() if path[: len(keys)] != keys}


def _parse(text: str, name: str, file: Path | None) -> Document:
    places: dict[Keys, Place] = {}

    def at(mark: Any) -> str:
        return f"{name}:{mark.line + 1}" if file and mark else name

    def build(node: yaml.Node, keys: Keys, written: yaml.Node) -> Any:
        places[keys] = Place(at(written.start_mark), file)
        if len(places) > MAX_ENTRIES or len(keys) > MAX_DEPTH:
            limits = f"{MAX_ENTRIES:,} entries or {MAX_DEPTH} levels"
            raise InputError(
                f"{places[keys].text}: with its aliases expanded, the config passes {limits}. Simplify it."
            )
        if isinstance(node, yaml.SequenceNode):
            return [build(item, (*keys, position), item) for position, item in enumerate(node.value)]
        if not isinstance(node, yaml.MappingNode):
            return loader.construct_object(node) if node.value or node.style else {}  # type: ignore[attr-defined]
        merged, own, lines = {}, {}, dict[Any, int]()
        for key_node, value in node.value:
            if not isinstance(key_node, yaml.ScalarNode):
                raise InputError(f"{at(key_node.start_mark)}: a key must be a word. Check the brackets and colons.")
            key = key_node.value if key_node.value == "<<" else loader.construct_object(key_node)
            if key in lines:
                raise InputError(
                    f"{at(key_node.start_mark)}: duplicate key '{key}', first on line {lines[key]}. Keep one."
                )
            lines[key], own[key] = key_node.start_mark.line + 1, build(value, (*keys, key), key_node)
        bases = own.pop("<<", [])
        for base in reversed(bases if isinstance(bases, list) else [bases]):
            merged.update(base)
        return merged | own

    try:
        loader = _Loader(text)
        root = loader.get_single_node()
        data = {} if root is None else build(root, (), root)
    except yaml.MarkedYAMLError as error:
        context = f" ({error.context}, from {at(error.context_mark)})" if error.context else ""
        raise InputError(
            f"{at(error.problem_mark)}: not valid YAML: {error.problem}{context}. "
            "Check the indents, brackets and quotes."
        ) from None
    except InputError:
        raise
    except (yaml.YAMLError, ValueError, TypeError, LookupError, AttributeError, RecursionError) as error:
        raise InputError(f"{name}: not valid YAML: {error}. Check the tags, aliases and special characters.") from None
    return Document(data, places | {(): Place(name, file)})


def parse_value(text: str, origin: str) -> Any:
    """A value given on the command line, read as it would be in a config."""
    return _parse(text, origin, None).data


def _find(name: str | Path, folder: Path) -> Path:
    path = folder / Path(name).expanduser()
    if path.is_file():
        return path
    if str(name) in experiments():
        return experiments()[str(name)]
    known = [*experiments(), *(str(Path(name).parent / other.name) for other in path.parent.glob("*.y*ml"))]
    raise InputError(f"there is no config file or bundled experiment '{name}'. {suggest(name, known)}")


def _read(path: Path) -> Document:
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"{path}: a config may have at most {MAX_BYTES:,} bytes. Is this a data file?")
    document = _parse(read_text(path), str(path), path.resolve())
    if not isinstance(document.data, dict):
        raise InputError(f"{path}:1: a config is a mapping with the keys `datasets` and `selectors`.")
    document.data.setdefault("name", path.stem)
    return document


def _extend(document: Document, seen: tuple[Path | None, ...] = ()) -> Document:
    if "extends" not in document.data:
        return document
    seen = (*seen, document.place().file)
    with document.locating():
        try:
            path = _find(str(document.data.pop("extends")), document.folder("extends"))
        except InputError as error:
            raise InputError(str(error), "extends") from None
        if path.resolve() in seen:
            raise InputError(f"{path.name} ends up extending itself. Remove one `extends`.", "extends")
    base = _extend(_read(path), seen)
    for key in document.data:
        base._forget((key,))
    return Document(base.data | document.data, base.places | document.places)


def load_document(config: str | Path | Mapping[str, Any], assignments: tuple[str, ...] = ()) -> Document:
    """Read a file, a bundled experiment or a dict, with what it extends and any `KEY=VALUE` applied."""
    if isinstance(config, Mapping):
        document = Document({"name": "experiment", **copy.deepcopy(dict(config))}, {(): Place("config")})
    else:
        document = _read(_find(config, Path()))
    document = _extend(document)
    for assignment in assignments:
        document.set(assignment)
    return document
