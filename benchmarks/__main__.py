"""Races fsbench against its peers. Each race goes to standard error, and then the table to standard output."""

import os
import sys
import warnings
from importlib import import_module
from pathlib import Path

import click

for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "NUMBA_NUM_THREADS", "RAYON_NUM_THREADS"):
    os.environ[variable] = "1"

NAMES = sorted(path.stem.removeprefix("bench_") for path in Path(__file__).parent.glob("bench_*.py"))


@click.command(help=__doc__)
@click.argument("names", nargs=-1, type=click.Choice(NAMES))
@click.option("--input", "wanted", multiple=True, help="Only this kind of input, or this data set.")
def main(names: tuple[str, ...], wanted: tuple[str, ...]) -> None:
    from benchmarks import inputs, table

    warnings.simplefilter("ignore")  # the peers' solvers warn at every repeat
    inputs.wanted += wanted
    rows = []
    for name in names or NAMES:
        try:
            for row in import_module(f"benchmarks.bench_{name}").rows():
                rows.append(row)
                print(table.detail(row), file=sys.stderr)
        except (ImportError, FileNotFoundError) as error:
            print(f"{name}: skipped, for want of a peer: {error}", file=sys.stderr)
    print(table.table(rows))
    sys.exit(any(row.agreement == "DIFFERENT" for row in rows))


main()
