"""fsbench cache"""

from contextlib import suppress
from pathlib import Path

import click

from fsbench.cli.printing import say


def _size(folder: Path) -> str:
    sizes = []
    for file in folder.rglob("*"):
        with suppress(OSError):  # another run may be writing here
            sizes += [file.stat().st_size] * file.is_file()
    return f"{len(sizes):,} files, {sum(sizes) / 1e6:,.1f} MB in {folder}"


@click.command()
@click.argument("action", type=click.Choice(["show", "clear"]), default="show")
@click.option("--clear", is_flag=True, help="The same as the action `clear`.")
@click.option("--downloads", is_flag=True, help="Clear the downloaded data too.")
def cache(action: str, clear: bool, downloads: bool) -> None:
    """Show the size of the cache, or clear it of finished tasks."""
    from fsbench.execution.cache import Cache
    from fsbench.loading.downloads import clear_downloads, download_folder

    if clear or action == "clear":
        Cache.default().clear()
        if downloads:
            clear_downloads()
    say(f"Finished tasks: {_size(Cache.default().folder)}", f"Downloads: {_size(download_folder())}")
