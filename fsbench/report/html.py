"""report.html: one file, with no script and no request."""

import base64
from pathlib import Path, PurePath
from typing import Any

import yaml
from jinja2 import Environment

from fsbench.report.figures import Picture
from fsbench.report.overview import Overview
from fsbench.report.table import Cell, Table
from fsbench.text import printable, visible

MOST_CELLS = 4000
"""A larger table, such as one by subset size, stays in its own files."""

_SWITCHES = ("tune", "swap", "transpose")
"""Every entry has these, so they are shown only when on."""


def _is_unset(key: str, value: Any) -> bool:
    return value in (None, [], {}, "") or (key in _SWITCHES and not value)


def _portable(value: Any, whole: bool = False) -> Any:
    """Without unset keys, and with file names for paths: a report is passed on, and the folders are private.

    `params` stay `whole`, since they hold only what the user wrote.
    """
    if isinstance(value, dict):
        keys = (key for key in value if whole or not _is_unset(key, value[key]))
        return {key: _portable(value[key], whole or key == "params") for key in keys}
    if isinstance(value, list):
        return [_portable(item, whole) for item in value]
    return PurePath(value).name if isinstance(value, str) and PurePath(value).is_absolute() else value


def _provenance(overview: Overview) -> list[Table]:
    run = overview.run
    hashes = [
        (name, run["datasets"][name]["sha256"], run["datasets"][name]["splits_sha256"][:16])
        for name in overview.datasets
    ]
    methods = [
        (label, _portable(part["name"]), part["fidelity"], "" if part["fidelity"] == "external" else part["citation"])
        for kind in ("selectors", "classifiers")
        for label, parts in sorted(run[kind].items())
        for part in parts
    ]
    versions = [(name, version[:16]) for name, version in run["versions"].items() if version]
    return [
        Table(name, title, header, [list(map(Cell, row)) for row in rows])
        for name, title, header, rows in (
            ("methods", "Methods", ["label", "method", "fidelity", "source"], methods),
            ("hashes", "Data and splits", ["data set", "SHA-256 of the content", "of the splits"], hashes),
            ("versions", "Versions", ["package", "version"], versions),
        )
    ]


def _shown(value: Any) -> Any:
    """Applied to all that the template prints. What a macro returns is markup, and has been through this already."""
    return visible(value) if isinstance(value, str) and not hasattr(value, "__html__") else value


def html(overview: Overview, findings: list[str], sections: dict[str, list[Table]], pictures: list[Picture]) -> str:
    config = overview.config
    steady = [picture for picture in pictures if picture.name != "selection-time" or config["report"]["timings"]]
    small = {
        title: [t for t in tables if len(t.rows) * len(t.header) <= MOST_CELLS] for title, tables in sections.items()
    }
    published, data = small.pop("Published"), small.pop("Data")
    figures = [(picture, base64.b64encode(picture.png).decode()) for picture in steady]
    parts: dict[str, Any] = small | {
        "Figures": figures,
        "Published": published,
        "Provenance": data + _provenance(overview),
    }
    resolved = yaml.safe_dump(_portable(config | {"expected": None}), allow_unicode=True, sort_keys=False)
    template = Path(__file__).with_name("report.html.jinja").read_text(encoding="utf-8")
    return (
        Environment(autoescape=True, finalize=_shown)
        .from_string(template)
        .render(
            name=config["name"],
            description=config["description"],
            findings=findings,
            sections={title: items for title, items in parts.items() if items},
            left_out=len(steady) < len(pictures),
            config="\n".join(map(printable, resolved.split("\n"))),
        )
    )
