"""fsbench check"""

from collections import Counter

import click

from fsbench.cli import options
from fsbench.cli.printing import print_tables, say
from fsbench.errors import InputError

PUBLISHED = ("zhao2019", "hu2008", "zhang2020")
"""zhou2022 takes minutes, so it is checked by name."""


@click.command()
@click.argument("configs", nargs=-1, metavar="[CONFIG]...")
@options.jobs
@click.option("--show", is_flag=True, help="Print each published figure and claim beside ours.")
@click.option("--pin", is_flag=True, help="Rewrite each config's pinned figures with today's.")
def check(configs: tuple[str, ...], jobs: int | None, show: bool, pin: bool) -> None:
    """Run experiments afresh and compare them with their expected figures.

    By default, the published experiments on bundled data. A difference that the config declares passes.
    An undeclared one does not, and nor does drift from a pinned figure.
    """
    from fsbench.bundled import experiments
    from fsbench.config.document import load_document
    from fsbench.config.expectations import check_expected
    from fsbench.config.planning import make_plan
    from fsbench.report.expected import Expectations
    from fsbench.report.overview import Overview
    from fsbench.report.pins import drifted, read_pins, write_pins
    from fsbench.running import run_plan

    options.start_fork_server()
    passed = True
    for config in configs or [experiments()[name] for name in PUBLISHED]:
        document = load_document(config)
        plan = make_plan(document)
        expected = plan.config.expected
        with document.locating():
            if expected is None or not (expected.pinned or expected.figures or expected.claims):
                raise InputError("there is nothing to check. Add `expected`, with `figures`, `claims` or `pinned`.")
            if pin and (expected.pinned is None or document.place("expected").file != document.place().file):
                raise InputError("--pin needs `expected: {pinned: FILE.csv}` in this config itself.")
            check_expected(plan)
        pins = read_pins(expected.pinned) if expected.pinned and not pin else {}
        results = run_plan(plan, jobs, cache=False)
        overview = Overview(results)
        if pin and expected.pinned and not results.failed:
            write_pins(overview, expected.pinned)
        expectations = Expectations(overview)
        verdicts = [*expectations.published(), *expectations.claims()]
        drift = drifted(overview, pins)
        misses = [*(str(verdict) for verdict in verdicts if not verdict.passes), *drift]
        good = not misses and not results.failed
        counts = [f"{count} {status}" for status, count in Counter(verdict.status for verdict in verdicts).items()]
        counts += [f"{len(pins) - len(drift)} of {len(pins)} pinned figures unchanged"] * bool(pins) + ["pinned"] * pin
        print_tables(expectations.tables() if show else ())
        say(
            f"{plan.config.name}: {'ok' if good else 'FAILED'} ({', '.join(counts)})", *(f"  {miss}" for miss in misses)
        )
        passed &= good
    if not show:
        say("--show prints each published figure beside ours.", err=True)
    if not passed:
        raise SystemExit(1)
