"""Running a plan and saving its results, for both Python and the command line."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from joblib import cpu_count
from rich.console import Console

from fsbench.config.plan import Plan
from fsbench.errors import InputError
from fsbench.execution.cache import Cache
from fsbench.execution.records import collect
from fsbench.execution.results import Results
from fsbench.execution.runner import Progress, Runner
from fsbench.report import folder
from fsbench.report.assembly import Report, assemble
from fsbench.report.stored import record_files
from fsbench.report.transaction import ASIDE, Version, version
from fsbench.text import for_console


def _console() -> Console:
    return Console(stderr=True, markup=False, emoji=False, highlight=False, soft_wrap=True)


def run_plan(plan: Plan, jobs: int | None, cache: bool, scheduler: str | None = None) -> Results:
    if jobs is not None and jobs < 1:
        raise InputError(f"jobs is the number of processes, so it cannot be {jobs}. Leave it out to use all cores.")
    console, runner = _console(), Runner(plan, Cache.default() if cache else None)
    for part in plan.parts:
        for note in [] if part.check else part.notes:
            console.print(for_console(f"Note: {part.dataset.name}: {note}", err=True))
    with _progress_bar(console, for_console(plan.config.name, err=True)) as progress:
        results = collect(plan, runner.run(jobs or cpu_count(), scheduler, progress))
    if runner.cached:
        console.print(f"{runner.cached:,} of {runner.total:,} tasks came from the cache.")
    for row in results.problems.itertuples():
        who = ", ".join(filter(None, (row.dataset, row.selector, row.classifier)))
        console.print(for_console(f"{row.status.capitalize()}: {who} ({row.tasks} task(s)): {row.message}", err=True))
    return results


def save_run(results: Results, out: Path, figures: bool, jobs: int | None) -> tuple[Report, Path]:
    """Write the records, and all that derives from them, as a results folder. Also return where they went.

    Failures never take the place of good results: they go to a folder inside, until a later run takes the folder.
    """
    report = assemble(results, figures, jobs or cpu_count())
    with folder.writing(out):
        destination = out / ASIDE if results.failed and folder.would_lose(results, out) else out
        folder.write_folder(record_files(results) | report.files, destination, drop_failed_run=True)
    return report, destination


def save_redrawn(results: Results, out: Path, figures: bool, jobs: int | None, seen: Version) -> Report | None:
    """Write stored records again with a new report, unless the folder has changed since its version was `seen`."""
    report = assemble(results, figures, jobs or cpu_count())
    with folder.writing(out):
        if version(out) != seen:
            return None
        folder.write_folder(record_files(results) | report.files, out)
    return report


@contextmanager
def _progress_bar(console: Console, name: str) -> Iterator[Progress]:
    """It is redrawn from this thread only, since a user who chose the start method `fork` must get no other."""
    from rich import progress as rich

    columns = rich.TextColumn("{task.description}", markup=False), rich.BarColumn(), rich.MofNCompleteColumn()
    live = console.is_terminal or console.is_jupyter
    options = {"auto_refresh": False, "redirect_stdout": False, "redirect_stderr": False, "transient": True}
    with rich.Progress(*columns, rich.TimeElapsedColumn(), console=console, disable=not live, **options) as bar:  # type: ignore[arg-type]
        task, drawn = bar.add_task(name), -1e9

        def update(done: int, total: int) -> None:
            nonlocal drawn
            if bar.get_time() - drawn > (0.1 if live else 30):
                bar.update(task, completed=done, total=total, refresh=True)
                drawn = bar.get_time()
                if not live:
                    console.print(f"{name}: {done:,} of {total:,} tasks done")

        yield update
