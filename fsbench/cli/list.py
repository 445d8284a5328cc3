"""fsbench list"""

from typing import Any

import click

from fsbench.cli.printing import print_json, print_tables, say
from fsbench.errors import InputError, unknown
from fsbench.text import encoding_of, with_stand_ins


def _methods(kind: str) -> list[dict[str, Any]]:
    from fsbench.estimator.model import models_of
    from fsbench.selectors import SELECTORS

    keys = "name", "tasks", "fidelity", "summary", "citation", "parameters", "aliases", "description"
    registry = SELECTORS if kind == "selectors" else models_of(kind[:-1])
    declarations = [*registry, *(registry[name] for name in registry.installed())]
    return [{key: getattr(declaration, key) for key in keys} for declaration in declarations]


def _metrics(kind: str) -> list[dict[str, Any]]:
    from fsbench.evaluation.metrics import METRICS
    from fsbench.registry import first_paragraph

    return [
        {
            "name": m.name,
            "tasks": m.tasks,
            "better": "higher" if m.higher_is_better else "lower",
            "summary": first_paragraph(m.compute.__doc__ or ""),
        }
        for m in METRICS
    ]


def _datasets(kind: str) -> list[dict[str, Any]]:
    from fsbench.loading.catalogue import catalogue

    keys = "name", "task", "rows", "features", "classes", "bundled", "credit"
    return [{key: getattr(listing, key) for key in keys} for listing in catalogue()]


def _experiments(kind: str) -> list[dict[str, Any]]:
    import yaml

    from fsbench.bundled import experiments

    return [
        {
            "name": name,
            "description": yaml.safe_load(path.read_bytes()).get("description", "").strip(),
            "path": str(path),
        }
        for name, path in experiments().items()
    ]


KINDS = {
    "selectors": _methods,
    "classifiers": _methods,
    "regressors": _methods,
    "clusterers": _methods,
    "metrics": _metrics,
    "datasets": _datasets,
    "experiments": _experiments,
}


def _shown(value: Any) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, dict):
        return ", ".join(f"{key}={item!r}" for key, item in value.items())
    text = ", ".join(value) if isinstance(value, tuple) else str(value)
    return with_stand_ins(text, encoding_of(), anywhere=True)


@click.command("list")
@click.argument("kind", type=click.Choice(list(KINDS)))
@click.argument("name", required=False)
@click.option("--json", "as_json", is_flag=True, help="Print JSON, which adds citations, parameters and paths.")
def list_(kind: str, name: str | None, as_json: bool) -> None:
    """List what a config can name or, with NAME, describe one of them."""
    items = KINDS[kind](kind)
    if name is not None:
        named = {word: item for item in items for word in (item["name"], *item.get("aliases", ()))}
        if name not in named:
            raise InputError(unknown(kind[:-1], name, named))
        items = [named[name]]
    if as_json:
        print_json(items)
        return
    if name is not None:
        entries = (f"{key}: {_shown(value)}" for key, value in items[0].items() if value and key != "summary")
        say(*(line for entry in entries for line in entry.split("\n")))
        return
    from fsbench.report.table import Cell, Table

    long = ("citation", "parameters", "aliases", "path", *(["description"] if "summary" in items[0] else []))
    header = [key for key in items[0] if key not in long]
    print_tables(
        [
            Table(
                "",
                kind.capitalize(),
                header,
                [[Cell(_shown(item[key]).replace("\n", " ")) for key in header] for item in items],
            )
        ]
    )
