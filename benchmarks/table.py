"""From the races to one table: a line for each work, a column for each kind of input."""

from collections import defaultdict

from benchmarks.harness import Row
from benchmarks.inputs import KINDS


def _seconds(value: float) -> str:
    return f"{value * 1000:.3g} ms" if value < 0.999 else f"{value:,.0f} s" if value >= 100 else f"{value:.3g} s"


def _ratio(row: Row) -> str:
    text = f"{row.ratio:.2g}" if row.ratio < 1 else f"{row.ratio:.1f}" if row.ratio < 10 else f"{row.ratio:,.0f}"
    if row.agreement == "DIFFERENT":
        return f"{text} DIFFERENT"
    return text if row.ratio >= row.target else rf"{text}\*" if row.ours < 1e-3 else f"**{text}**"


def detail(row: Row) -> str:
    times = f"{_seconds(row.ours)} against {_seconds(row.theirs)}"
    return " | ".join([row.work, str(row.data), row.peer, times, _ratio(row), f"{row.megabytes:.0f} MB", row.agreement])


def table(rows: list[Row]) -> str:
    """Each ratio is that of the fastest peer on that input."""
    works: dict[str, dict[tuple[str, str], Row]] = defaultdict(dict)
    for row in sorted(rows, key=lambda row: -row.ratio):
        works[row.work][row.data.kind, row.data.name] = row
    lines = [["Work", "Fastest peer", *KINDS, "Goal", "Peak MB"], ["---"] * (len(KINDS) + 4)]
    for work in dict.fromkeys(row.work for row in rows):
        own = sorted(works[work].values(), key=lambda row: row.data.name != "synthetic")
        ratios = [" / ".join(_ratio(row) for row in own if row.data.kind == kind) for kind in KINDS]
        goals = "; ".join(f"{target:.3g}" for target in sorted({row.target for row in own}) if target)
        peers = ", ".join(sorted({row.peer for row in own}))
        lines.append([work, peers, *ratios, goals, f"{max(row.megabytes for row in own):,.0f}"])
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)
