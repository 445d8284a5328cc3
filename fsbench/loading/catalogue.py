"""The data sets that fsbench knows by name, and where their files are."""

from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

import yaml

from fsbench.bundled import DATASETS
from fsbench.loading.downloads import Remote
from fsbench.loading.source import Source
from fsbench.registry import Registry


@dataclass(frozen=True)
class Listing:
    name: str
    task: str
    rows: int
    features: int
    classes: int
    credit: str
    source: dict[str, Any]
    files: dict[str, dict[str, str]] = field(default_factory=dict)
    """The address and checksum of each file that is not bundled."""

    @property
    def bundled(self) -> bool:
        return not self.files

    @property
    def remotes(self) -> list[Remote]:
        return [Remote(name, about["url"], f"sha256:{about['sha256']}") for name, about in self.files.items()]

    def locate(self) -> Source:
        source = Source(**self.source)
        if self.bundled:
            return source.relative_to(DATASETS)
        paths = {remote.name: remote.fetch() for remote in self.remotes}
        return source.model_copy(update={key: paths[file.name] for key, file in source if isinstance(file, Path)})


@cache
def catalogue() -> Registry[Listing]:
    registry = Registry[Listing]("data set")
    content = (DATASETS / "catalogue.yaml").read_bytes()
    for name, keys in yaml.load(content, getattr(yaml, "CSafeLoader", yaml.SafeLoader)).items():
        # A set also answers to the name of its one file, such as ALLAML or yahoo-arts, and with _ for -.
        stem = Path(keys["source"]["path"]).name.partition(".")[0].removesuffix("-train")
        spellings = {spelling for word in (name, stem) for spelling in (word, word.replace("-", "_"))}
        registry.add(Listing(name, **keys), aliases=tuple(spellings - {name}))
    return registry
