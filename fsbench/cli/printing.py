"""Messages and tables on a terminal. All that a command prints goes through here, since it may hold users' text."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import click

from fsbench.text import encodable, encoding_of, for_console, json_text, visible, with_stand_ins

if TYPE_CHECKING:
    from fsbench.report.assembly import Report
    from fsbench.report.table import Table


def say(*lines: str, err: bool = False) -> None:
    """Print each of these as one line."""
    for line in lines:
        click.echo(for_console(line, err), err=err)


def print_json(value: Any) -> None:
    click.echo(json_text(value, encoding_of(), indent=1, default=repr))


def _shown(text: str, is_name: bool = False) -> str:
    """A table's text as the console will show it, which must be known before the columns are measured."""
    text, encoding = visible(text), encoding_of()
    return encodable(text if is_name else with_stand_ins(text, encoding), encoding)


def print_tables(tables: Iterable[Table]) -> None:
    from rich import box
    from rich.console import Console
    from rich.measure import Measurement
    from rich.table import Column
    from rich.table import Table as Grid
    from rich.text import Text

    console = Console(markup=False, emoji=False, highlight=False)
    if not console.is_terminal:
        console.width = 400  # a log or a pipe has no edge to wrap at
    for table in tables:
        columns = (Column(Text(_shown(name)), overflow="fold") for name in table.header)
        grid = Grid(*columns, box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
        for row in table.rows:
            texts = (_shown(cell.text, is_name=column < table.labels) for column, cell in enumerate(row))
            grid.add_row(
                *(Text(text, style="bold" if cell.bold else "") for text, cell in zip(texts, row, strict=True))
            )
        console.print(_shown(table.title), style="bold underline")
        if (
            not console.is_terminal
            or Measurement.get(console, console.options.update_width(9999), grid).maximum < 2 * console.width
        ):
            console.print(grid)
        else:
            console.print(f"(Too wide to show here: see tables/{table.name}.md.)" if table.name else grid)
        console.print("".join(f"{_shown(note)}\n" for note in table.notes), style="dim")


def print_report(report: Report) -> None:
    print_tables(table for table in report.tables if table.main)
    for sentence in report.findings:
        click.echo(_shown(sentence))
