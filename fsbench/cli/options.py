"""Options that several commands take."""

import re
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any

import click

from fsbench.cli.printing import say

if TYPE_CHECKING:
    from fsbench.loading.source import Source

jobs = click.option("--jobs", "-j", type=click.IntRange(min=1), help="Worker processes. [default: all cores]")
no_cache = click.option("--no-cache", is_flag=True, help="Neither read nor write the cache of finished tasks.")
no_figures = click.option("--no-figures", is_flag=True, help="Write tables only, and remove earlier figures.")


def data_keys(command: Callable[..., Any]) -> Callable[..., Any]:
    """The keys of a config's data set, for `source_of`."""
    for option in reversed(
        [
            click.option("--target", multiple=True, metavar="COLUMN", help="Repeat it for labels. [default: the last]"),
            click.option("--task", metavar="NAME", help="single, multilabel, regression or clustering."),
            click.option("--groups", metavar="COLUMN", help="Rows with the same value stay on one side of a split."),
            click.option("--drop", multiple=True, metavar="COLUMN", help="Not a feature. May be repeated."),
            click.option(
                "--keep", multiple=True, metavar="COLUMN", help="A feature, however it looks. May be repeated."
            ),
            click.option("--labels", metavar="FILE", help="Mulan's XML, or a table of targets by sample id."),
            click.option("--transpose", is_flag=True, help="The file has features in rows."),
            click.option("--data", "others", multiple=True, metavar="KEY=VALUE", help="Any other key of a data set."),
        ]
    ):
        command = option(command)
    return command


def print_notes(notes: Iterable[str]) -> None:
    """The loader's notes, with a config's keys as the options that stand for them."""

    def option(match: re.Match[str]) -> str:
        if match[1] is None:  # the user's own words, in quotes
            return match[0]
        own = match[1] in ("target", "task", "groups", "drop", "keep", "labels")
        return f"--{match[1]} {match[2] or ''}".strip() if own else f"--data {match[1]}={match[2] or '...'}"

    for note in notes:
        say("Note: " + re.sub(r"\B'.*?'\B|`(\w+)(?:: (\w+))?`", option, note, flags=re.DOTALL), err=True)


def assignments(texts: tuple[str, ...], option: str) -> dict[str, Any]:
    from fsbench.config.document import parse_value
    from fsbench.errors import InputError

    for text in texts:
        if "=" not in text:
            raise InputError(f"{option} {text}: write KEY=VALUE.")
    pairs = (text.split("=", 1) for text in texts)
    return {
        key: value if len(value) == 1 and not value.isalnum() else parse_value(value, f"{option} {key}")
        for key, value in pairs
    }


def entry_of(data: str, keys: dict[str, Any]) -> dict[str, Any]:
    """The entry of a config's `datasets` that a command's arguments stand for."""
    from fsbench.loading.source import Source

    named = {"openml": int(data)} if data.isdecimal() else Source.keys_of(data)
    given = {
        key: list(value) if isinstance(value, tuple) else value
        for key, value in keys.items()
        if value and key != "others"
    }
    return named | given | assignments(keys.get("others", ()), "--data")


def source_of(data: str, keys: dict[str, Any]) -> Source:
    from pathlib import Path

    from fsbench.loading.source import Source
    from fsbench.parameters import validated

    return validated(Source, entry_of(data, keys)).relative_to(Path())


def start_fork_server() -> None:
    """Call this after a command's imports and before it reads a file, since Arrow starts threads to do that."""
    from fsbench.processes.server import fork_server

    fork_server(from_this_process=True)
