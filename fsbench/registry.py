"""The one declaration of a selector, classifier or metric, which listing, validation and docs all read."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Protocol

from fsbench.errors import InputError, unknown


class Named(Protocol):
    @property
    def name(self) -> str: ...


@dataclass
class Registry[Item: Named]:
    kind: str

    def __post_init__(self) -> None:
        self.items: dict[str, Item] = {}

    def add(self, item: Item, aliases: tuple[str, ...] = ()) -> None:
        for name in (item.name, *aliases):
            if name in self.items:
                raise ValueError(f"two {self.kind}s are named '{name}'")
            self.items[name] = item

    def __getitem__(self, name: str) -> Item:
        if name not in self.items:
            raise InputError(unknown(self.kind, name, sorted(self.items)), "name")
        return self.items[name]

    def __iter__(self) -> Iterator[Item]:
        return (self.items[name] for name in sorted(self.items) if name == self.items[name].name)


def first_paragraph(text: str) -> str:
    return " ".join(text.split("\n\n")[0].split())
