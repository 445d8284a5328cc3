"""Running an experiment from Python."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from fsbench.processes.server import fork_server

if TYPE_CHECKING:
    from fsbench.execution.results import Results


def run(
    config: str | Path | Mapping[str, Any],
    *,
    out: str | Path | None = None,
    jobs: int | None = None,
    cache: bool = True,
    figures: bool = True,
    scheduler: str | None = None,
) -> Results:
    """Run a config file, a bundled experiment or a dict, on `jobs` processes (all cores by default).

    A results folder is written only if `out` names one. A failed cell does not raise: see `.failed` and `.problems`.
    """
    if scheduler is None:
        fork_server()  # it does its imports while this process does those below
    from fsbench.config.document import load_document
    from fsbench.config.planning import make_plan
    from fsbench.report import folder
    from fsbench.running import run_plan, save_run

    plan = make_plan(load_document(config))
    if out is not None:
        folder.prepare(Path(out))
    results = run_plan(plan, jobs, cache, scheduler)
    if out is not None:
        save_run(results, Path(out), figures, jobs)
    return results
