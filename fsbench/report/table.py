"""The one table model, and its forms as markdown and CSV."""

import hashlib
import re
from dataclasses import dataclass, field
from typing import NamedTuple

import pandas as pd

from fsbench.text import visible


class Cell(NamedTuple):
    text: str
    bold: bool = False
    detail: str = ""
    """What the HTML report shows when the pointer rests on it."""


@dataclass(frozen=True)
class Table:
    name: str
    title: str
    header: list[str]
    rows: list[list[Cell]]
    notes: list[str] = field(default_factory=list)
    main: bool = True
    """Whether it is printed at the end of a run."""
    labels: int = 1
    """How many leading columns say what a row is."""

    def frame(self) -> pd.DataFrame:
        return pd.DataFrame([self.header, *([cell.text for cell in row] for row in self.rows)], dtype=object)

    def markdown(self) -> str:
        rows = [[f"**{escape(c.text)}**" if c.bold else escape(c.text) for c in row] for row in self.rows]
        lines = [list(map(escape, self.header)), ["---"] * len(self.header), *rows]
        grid = "".join(f"| {' | '.join(line)} |\n" for line in lines)
        return f"## {escape(self.title)}\n\n{grid}" + "".join(f"\n{escape(note)}\n" for note in self.notes)


def by_rows(names: list[str], *columns: list[Cell]) -> list[list[Cell]]:
    return [[Cell(name), *cells] for name, *cells in zip(names, *columns, strict=True)]


_MARKUP = re.compile(r"[\\`*\[|~$]|(?<![^\W_])_|_(?![^\W_])|^[#>]|^[-+](?= )")


def escape(text: str) -> str:
    """Text that markdown shows as it is written. An underscore inside a word needs no backslash."""
    return _MARKUP.sub(r"\\\g<0>", visible(text)).replace("&", "&amp;").replace("<", "&lt;")


def folder_name(name: str) -> str:
    """An experiment's own name, unless it could lead out of the folder that it goes in."""
    return name if re.fullmatch(r"\w[\w.+ -]{0,80}(?<![. ])", name) else file_name(name)


def file_name(*words: str) -> str:
    """A name that is safe on any file system. A digest keeps words apart that had to be changed."""

    def safe(word: str) -> str:
        plain = re.sub(r"[^a-z0-9_]+", "-", word.lower()).strip("-")[:50]
        return word if plain == word else f"{plain}-{hashlib.sha256(word.encode()).hexdigest()[:6]}".lstrip("-")

    return "-".join(map(safe, words))
