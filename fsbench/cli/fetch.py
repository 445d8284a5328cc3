"""fsbench fetch"""

from pathlib import Path

import click

from fsbench.cli import options
from fsbench.cli.printing import say


@click.command()
@click.argument("names", nargs=-1, required=True, metavar="NAME-OR-CONFIG...")
def fetch(names: tuple[str, ...]) -> None:
    """Download data sets ahead of time: catalogue names, OpenML ids, or all those of a config or an experiment."""
    from fsbench.bundled import experiments
    from fsbench.config.document import load_document
    from fsbench.config.paths import with_paths
    from fsbench.config.schema import Config
    from fsbench.errors import under
    from fsbench.loading.load import localised
    from fsbench.parameters import validated

    for name in names:
        if name not in experiments() and Path(name).suffix.lower() not in (".yaml", ".yml"):
            say(f"{name}: {localised(options.source_of(name, {})).path}")
            continue
        document = load_document(name)
        with document.locating():
            for position, source in enumerate(with_paths(validated(Config, document.data), document).datasets):
                if source.name or source.openml:
                    with under("datasets", position):
                        say(f"{source.name or source.openml}: {localised(source).path}")
