"""Our figures beside the published ones, and whether the published claims hold."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from fsbench.report.overview import Key, Overview
from fsbench.report.table import Cell, Table

UNEXPLAINED = "MISSED"
ABSENT = "not run"


@dataclass(frozen=True)
class Verdict:
    about: list[str]
    status: str
    reason: str
    said: str
    """The same as `about`, for a line without headings."""

    @property
    def passes(self) -> bool:
        return self.status not in (UNEXPLAINED, ABSENT)

    def __str__(self) -> str:
        return f"{self.status}: {self.said}"


class Expectations:
    def __init__(self, overview: Overview) -> None:
        self.overview, self.figures = overview, overview.figures
        self.expected = overview.config["expected"] or {"figures": [], "claims": []}

    def _value(self, entry: dict[str, Any], selector: str, quantity: str) -> float:
        """With no classifier named, a metric is that of the only classifier there is."""
        classifiers = [entry["classifier"]] if entry["classifier"] else list(self.overview.run["classifiers"])
        keys = (Key(entry["dataset"], selector, classifier, quantity) for classifier in ["", *classifiers])
        found, size = [key for key in keys if key in self.figures], entry.get("n_features")
        if len(found) != 1:
            return np.nan
        figure = self.figures[found[0]] if size is None else self.overview.sized[found[0]].get(size)
        return np.nan if figure is None else figure.value

    def published(self) -> Iterator[Verdict]:
        for entry in self.expected["figures"]:
            for quantity, published in entry["published"].items():
                ours, allowed = (
                    self._value(entry, entry["selector"], quantity),
                    entry["tolerance"].get(quantity, _rounding(published)),
                )
                tolerance = float(allowed[:-1]) / 100 * abs(published) if isinstance(allowed, str) else allowed
                status, reason = _status(
                    ours, abs(ours - published) <= tolerance + 1e-12, entry["differs"].get(quantity)
                )
                shown = [f"{published:.4f}", "" if np.isnan(ours) else f"{ours:.4f}", f"±{allowed}"]
                selector = entry["selector"] + (f" at {size}" if (size := entry.get("n_features")) else "")
                said = f"{entry['dataset']}, {selector}: {quantity} is {ours:.4f}; published {shown[0]} {shown[2]}"
                yield Verdict([entry["dataset"], selector, quantity, *shown], status or "reproduced", reason, said)

    def claims(self) -> Iterator[Verdict]:
        for claim in self.expected["claims"]:
            needed, evidence, counts = claim["at_least"] or len(claim["than"]), [], []
            for quantity in claim["by"]:
                sign = 1 if self.overview.higher_is_better(quantity) == (claim["are"] == "better") else -1
                rivals = np.array([self._value(claim, rival, quantity) for rival in claim["than"]])
                gaps = sign * (np.array([[self._value(claim, name, quantity)] for name in claim["these"]]) - rivals)
                counts.append(np.nan if np.isnan(gaps).any() else (gaps > 0).sum(axis=1).min())
                evidence.append(f"{counts[-1]} of {len(rivals)} by {quantity}")
            status, reason = _status(np.min(counts), np.min(counts) >= needed, claim["differs"])
            found = "" if status == ABSENT else f"{claim['are']} than {', '.join(evidence)}"
            about = [claim["dataset"], claim["says"], found]
            yield Verdict(about, status or "holds", reason, ", ".join(about))

    def tables(self) -> Iterator[Table]:
        source = f" ({self.expected['source']})" if self.expected.get("source") else ""
        figures = ["data set", "selector", "quantity", "published", "ours", "tolerance"]
        for name, title, header, verdicts in (
            ("published", "Published beside reproduced", figures, self.published()),
            ("claims", "Published claims", ["data set", "claim", "found"], self.claims()),
        ):
            if ran := [verdict for verdict in verdicts if verdict.status != ABSENT]:
                reasons = list(dict.fromkeys(verdict.reason for verdict in ran if verdict.reason))
                marks = {reason: f" ({number})" for number, reason in enumerate(reasons, 1)}
                rows = [[*map(Cell, v.about), Cell(v.status + marks.get(v.reason, ""), not v.passes)] for v in ran]
                notes = [f"{mark.strip()} {reason}" for reason, mark in marks.items()]
                yield Table(
                    name, title + source, [*header, "status"], rows, notes, len(rows) <= 60, labels=len(header) // 2
                )


def _rounding(published: float) -> float:
    """Half of the last digit. A config cannot show trailing zeros, so it is taken to have at least three."""
    return float(f"5e-{1 + max(3, len(np.format_float_positional(published).partition('.')[2]))}")


def _status(ours: float, agrees: bool, reason: str | None) -> tuple[str, str]:
    """Nothing if our figure agrees; else the status, and the declared reason."""
    if np.isnan(ours):
        return ABSENT, ""
    return ("", "") if agrees else ("differs", reason) if reason else (UNEXPLAINED, "")
