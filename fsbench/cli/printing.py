"""Tables on a terminal."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from fsbench.report.assembly import Report
    from fsbench.report.table import Table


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
        columns = (Column(Text(name), overflow="fold") for name in table.header)
        grid = Grid(*columns, box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
        for row in table.rows:
            grid.add_row(*(Text(cell.text, style="bold" if cell.bold else "") for cell in row))
        console.print(table.title, style="bold underline")
        if (
            not console.is_terminal
            or Measurement.get(console, console.options.update_width(9999), grid).maximum < 2 * console.width
        ):
            console.print(grid)
        else:
            console.print(f"(Too wide to show here: see tables/{table.name}.md.)" if table.name else grid)
        console.print("".join(f"{note}\n" for note in table.notes), style="dim")


def print_report(report: Report) -> None:
    print_tables(table for table in report.tables if table.main)
    for sentence in report.findings:
        click.echo(sentence)
