"""fsbench report"""

from pathlib import Path

import click

from fsbench.cli import options
from fsbench.cli.printing import print_report, say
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
    from fsbench.report.transaction import version
    from fsbench.running import save_redrawn

    if not no_figures:
        options.start_fork_server()
    out = out or (folders[0] if len(folders) == 1 else Path("results", "merged"))
    while True:
        seen, results = version(out), merge(list(folders))
        if baseline is not None:
            if baseline not in results.run["selectors"]:
                raise InputError(f"--baseline: {unknown('selector', baseline, results.run['selectors'])}")
            results.run["config"]["report"]["baseline"] = baseline
        if would_lose(results, out) and version(out) == seen:
            raise InputError(
                f"{out} holds other results. Name it among the folders to merge, or name another with --out."
            )
        prepare(out)
        if drawn := save_redrawn(results, out, not no_figures, jobs, seen):
            break
        changed = f"{out} got newer results while this report was drawn"
        if out.resolve() not in map(Path.resolve, folders):
            raise InputError(f"{changed}, and they were kept. Name another folder with --out.")
        say(f"Note: {changed}, so it is drawn again from those.", err=True)
    print_report(drawn)
    say(f"Results are in {out}; start with report.html.", err=True)
