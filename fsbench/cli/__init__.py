"""The command line. Each command parses, calls and prints; it imports what it needs only when it runs."""

import gc
import os
import sys
import warnings
from typing import Any

import click

from fsbench import __version__
from fsbench.cli.cache import cache
from fsbench.cli.check import check
from fsbench.cli.fetch import fetch
from fsbench.cli.init import init
from fsbench.cli.list import list_
from fsbench.cli.printing import say
from fsbench.cli.report import report
from fsbench.cli.run import run
from fsbench.cli.select import select
from fsbench.errors import InputError
from fsbench.processes import ONE_THREAD
from fsbench.text import for_console


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except InputError as error:
            say(f"Error: {error}", err=True)
            ctx.exit(2)
        except click.ClickException as error:
            error.message = for_console(error.message, err=True)  # type: ignore[misc]
            raise
        except KeyboardInterrupt:
            say("Interrupted. The same command carries on from what finished.", err=True)
            ctx.exit(130)


@click.group(
    cls=_Commands,
    commands=[run, select, check, report, list_, fetch, init, cache],
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(__version__, prog_name="fsbench")
def commands() -> None:
    """Fast, leak-free feature-selection benchmarks.

    Try `fsbench run zhao2019`, or `fsbench list experiments`.
    """


def _format_warning(message: Warning | str, category: type[Warning], *place: Any, **line: Any) -> str:
    """A warning from outside a task, as when a plugin is imported."""
    return for_console(f"{category.__name__}: {message}", err=True) + "\n"


def main() -> None:
    # Start-up is most of a short run. The collector would scan the libraries' objects over and over as they are
    # imported and again at exit, and a process with threads could not become the workers' fork server.
    gc.set_threshold(500_000, 20, 20)
    os.environ.update(ONE_THREAD)
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    warnings.formatwarning = _format_warning  # type: ignore[assignment]
    try:
        commands(prog_name="fsbench")
    finally:
        gc.freeze()
