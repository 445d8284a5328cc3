"""fsbench run"""

from pathlib import Path

import click

from fsbench.cli import options
from fsbench.cli.printing import print_report, say


@click.command()
@click.argument("config")
@click.option("--out", type=click.Path(path_type=Path), metavar="DIR", help="Results folder. [default: results/NAME]")
@options.jobs
@click.option("--scheduler", metavar="ADDRESS", help="Run on the Dask cluster at this address.")
@click.option("--set", "assignments", multiple=True, metavar="KEY=VALUE", help="Override a key of the config.")
@options.no_cache
@options.no_figures
@click.option("--dry-run", is_flag=True, help="Count the tasks, those cached, and the downloads. Run nothing.")
def run(
    config: str,
    out: Path | None,
    jobs: int | None,
    scheduler: str | None,
    assignments: tuple[str, ...],
    no_cache: bool,
    no_figures: bool,
    dry_run: bool,
) -> None:
    """Run a config file, or a bundled experiment by name."""
    from fsbench.config.document import load_document
    from fsbench.config.planning import make_plan
    from fsbench.execution.cache import Cache
    from fsbench.execution.runner import Runner
    from fsbench.report import folder
    from fsbench.report.table import folder_name
    from fsbench.running import run_plan, save_run

    if not dry_run:
        options.start_fork_server()
    plan = make_plan(load_document(config, assignments), download=not dry_run)
    if dry_run:
        runner = Runner(plan, None if no_cache else Cache.default())
        runner.look_up()
        say(f"{runner.total} tasks, {runner.cached} cached, {runner.total - runner.cached} to run")
        heading = "To download first (their tasks are not counted):" if plan.to_download else "Nothing to download."
        say(heading, *(f"  {download}" for download in plan.to_download))
        return
    out = out or Path("results", folder_name(plan.config.name))
    folder.prepare(out)
    results = run_plan(plan, jobs, not no_cache, scheduler)
    report, destination = save_run(results, out, not no_figures, jobs)
    print_report(report)
    kept = f" The earlier results in {out} were kept, since they have cells that this run lacks." * (destination != out)
    say(f"Results are in {destination}; start with report.html.{kept}", err=True)
    if results.failed:
        raise SystemExit(1)
