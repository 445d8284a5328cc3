"""Everything that is derived from the records, as the files of a results folder."""

import sys
from dataclasses import dataclass

import pandas as pd

from fsbench.csvfiles import csv_bytes
from fsbench.execution.results import Results
from fsbench.report import comparison, latex, rank_tests
from fsbench.report.checks import check_tables
from fsbench.report.expected import Expectations
from fsbench.report.figures import Picture
from fsbench.report.figures.drawing import draw_all
from fsbench.report.findings import findings
from fsbench.report.html import html
from fsbench.report.overview import Overview
from fsbench.report.rank_tests import RankTests
from fsbench.report.table import Table, escape
from fsbench.text import for_console


@dataclass(frozen=True)
class Report:
    findings: list[str]
    tables: list[Table]
    files: dict[str, bytes]


def _sections(overview: Overview, everyone: list[RankTests]) -> dict[str, list[Table]]:
    timed = [comparison.selection_time(overview)] if overview.config["report"]["timings"] else []
    return {
        "Data": [comparison.data_sets(overview)],
        "Performance": [*map(comparison.performance, everyone), comparison.reduction(overview), *timed],
        "Statistics": [table for own in everyone for table in comparison.statistics(own)],
        "Stability": list(comparison.stability(overview)),
        "By size": [table for own in everyone for table in comparison.by_size(own)],
        "Checks": list(check_tables(overview)),
        "Published": list(Expectations(overview).tables()),
    }


def _pictures(overview: Overview, everyone: list[RankTests], jobs: int) -> list[Picture]:
    pictures, missing = draw_all(overview, everyone, jobs)
    if missing:
        advice = "Install one, such as Noto Sans CJK, and run `fsbench report`."
        note = f"Note: no font here has '{missing[:10]}', so the figures show boxes. {advice}"
        print(for_console(note, err=True), file=sys.stderr)
    return pictures


def assemble(results: Results, figures: bool, jobs: int) -> Report:
    overview = Overview(results)
    everyone = [RankTests(overview, metric, classifier) for metric, classifier in overview.outcomes]
    said, sections = findings(overview, everyone), _sections(overview, everyone)
    pictures = _pictures(overview, everyone, jobs) if figures else []
    tables = [table for section in sections.values() for table in section]
    brief = [table for title, section in sections.items() if title != "By size" for table in section]
    name, description = overview.config["name"], overview.config["description"].strip()
    description = "<br>".join(map(escape, description.split("\n")))
    opening = [f"# {escape(name)}\n", f"{description}\n", "".join(f"- {escape(line)}\n" for line in said)]
    texts = {
        "report.md": "\n".join([part for part in opening if part.strip()] + [table.markdown() for table in brief]),
        "report.tex": latex.document(name, brief),
        "report.html": html(overview, said, sections, pictures),
    }
    p_values = pd.DataFrame([row for own in everyone for row in own.p_values()], columns=rank_tests.COLUMNS)
    files = {"significance.csv": csv_bytes(p_values)}
    for table in tables:
        files[f"tables/{table.name}.csv"] = csv_bytes(table.frame(), header=False)
        texts |= {f"tables/{table.name}.md": table.markdown(), f"tables/{table.name}.tex": latex.latex(table)}
    for picture in pictures:
        files |= {f"figures/{picture.name}.pdf": picture.pdf, f"figures/{picture.name}.png": picture.png}
    return Report(said, tables, files | {file: text.encode() for file, text in texts.items()})
