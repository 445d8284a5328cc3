"""Rewrites the parts of methods.md that come from the registry: its tables of methods, and the fidelities."""

import re
from pathlib import Path

from fsbench.classifiers import CLASSIFIERS
from fsbench.data.tasks import ANY_TASK
from fsbench.estimator.declaration import Methods
from fsbench.estimator.model import MODEL_KINDS, models_of
from fsbench.report.table import escape
from fsbench.selectors import SELECTORS

PAGE = Path(__file__).parent.parent / "docs" / "methods.md"


def table(registry: Methods) -> str:
    lines = ["| Name | Tasks | Fidelity | What it does | Source |", "| --- " * 5 + "|"]
    for method in registry:
        names = ", ".join(f"`{name}`" for name in (method.name, *method.aliases))
        tasks = "any" if set(method.tasks) == set(ANY_TASK) else ", ".join(method.tasks)
        summary = "`".join(part if n % 2 else escape(part) for n, part in enumerate(method.summary.split("`")))
        source = re.match(r".*?\d{4}[^)]*\)|", method.citation)[0]  # type: ignore[index]
        lines.append(f"| {names} | {tasks} | {method.fidelity} | {summary} | {source} |")
    return "\n".join(lines)


def updated(text: str) -> str:
    for registry in (SELECTORS, *map(models_of, MODEL_KINDS)):
        heading = f"## {registry.kind.capitalize()}s\n\n"
        before, _, rest = text.partition(heading)
        text = before + heading + table(registry) + rest[rest.index("\n\n## ") :]

    def status(match: re.Match[str]) -> str:
        method = (CLASSIFIERS if match[2] else SELECTORS)[match[3]]
        return f"| {match[1] or ''}{match[2] or ''}`{method.name}` ({method.fidelity}) |"

    head, heading, accounts = text.partition("## Every method of the three papers")
    return head + heading + re.sub(r"\| (covered by )?(classifier )?`(\w+)` \(\w*\) \|", status, accounts)


if __name__ == "__main__":
    PAGE.write_text(updated(PAGE.read_text(encoding="utf-8")), encoding="utf-8")
