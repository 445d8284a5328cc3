"""Each path in a config is relative to the file in which it was written."""

from pathlib import Path
from typing import Any

from pydantic import BaseModel

from fsbench.config.document import Document
from fsbench.config.schema import Config
from fsbench.estimator.model import MODEL_KINDS
from fsbench.estimator.plugins import LOCAL


class Located(str):
    """A reference to a plugin file with its full path, which remembers how it was written, for labels."""

    written: str


def _locate_plugins(value: Any, folder: Path) -> Any:
    if isinstance(value, str) and (match := LOCAL.fullmatch(value)):
        located = Located(f"{(folder / Path(match[1]).expanduser()).resolve()}:{match[2]}")
        located.written = value
        return located
    if isinstance(value, list):
        return [_locate_plugins(item, folder) for item in value]
    if isinstance(value, dict):
        return {key: item if key == "label" else _locate_plugins(item, folder) for key, item in value.items()}
    return value.model_copy(update=_locate_plugins(dict(value), folder)) if isinstance(value, BaseModel) else value


def with_paths(config: Config, document: Document) -> Config:
    config.datasets = [source.relative_to(document.folder("datasets", n)) for n, source in enumerate(config.datasets)]
    for key in ("selectors", *(f"{kind}s" for kind in MODEL_KINDS), "inner"):
        setattr(config, key, _locate_plugins(getattr(config, key), document.folder(key)))
    if config.validation.path is not None:
        config.validation.path = document.folder("validation", "path") / config.validation.path
    if config.expected and config.expected.pinned:
        config.expected.pinned = document.folder("expected", "pinned") / config.expected.pinned
    return config
