"""fsbench report"""

from pathlib import Path

import click

from fsbench.cli import options
from fsbench.cli.printing import print_report
from fsbench.errors import InputError, unknown


@click.command()
@click.argument("folders", nargs=-1, required=True, type=click.Path(path_type=Path), metavar="DIR...")
@click.option("--out", type=click.Path(path_type=Path), metavar="DIR", help="[default: the folder, or results/merged]")
@click.option("--baseline", metavar="SELECTOR", help="Compare the other selectors with this one.")
@options.jobs
@options.no_figures
def report(
    folders: tuple[Path, ...], out: Path | None, baseline: str | None, jobs: int | None, no_figures: bool
) -> None:
    """Redraw stored results, merging them if there are several. Nothing is run."""
    from fsbench.report.folder import prepare, would_lose
    from fsbench.report.merging import merge
    from fsbench.running import save

    if not no_figures:
        options.start_fork_server()
    results = merge(list(folders))
    if baseline is not None:
        if baseline not in results.run["selectors"]:
            raise InputError(f"--baseline: {unknown('selector', baseline, results.run['selectors'])}")
        results.run["config"]["report"]["baseline"] = baseline
    out = out or (folders[0] if len(folders) == 1 else Path("results", "merged"))
    if would_lose(results, out):
        raise InputError(f"{out} holds other results. Name it among the folders to merge, or name another with --out.")
    prepare(out)
    print_report(save(results, out, not no_figures, jobs))
    click.echo(f"Results are in {out}; start with report.html.", err=True)
