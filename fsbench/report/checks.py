"""Tables of the checks on the benchmark itself."""

from collections import defaultdict
from collections.abc import Iterator

from fsbench.report.comparison import shown
from fsbench.report.overview import Figure, Key, Overview, over_sizes
from fsbench.report.table import Cell, Table

_BESIDE = {
    "selection_bias": (
        "Selection-bias audit: LEAKY figures, not results",
        ["honest", "leaky", "gap (leaky - honest)"],
        "The leaky protocol selects on all rows, the test rows among them, and then validates on the same splits, "
        "as many papers have done. The gap is what it adds. Never report a leaky figure as a result.",
    ),
    "shuffled_labels": (
        "Shuffled-label control",
        ["real labels", "shuffled labels", "difference"],
        "With the targets shuffled nothing can be learnt, so performance should be at chance. "
        "Stability on shuffled labels is the floor that resampling and the features alone produce.",
    ),
}


def check_figures(overview: Overview, check: str) -> dict[Key, Figure]:
    sized, rows = defaultdict(list), overview.results.checks
    for row in rows[rows["check"] == check].itertuples():
        key = Key(row.dataset, row.selector, row.classifier, row.quantity)
        sized[key].append(Figure(row.value, row.status, row.std))
    return {key: over_sizes(figures) for key, figures in sorted(sized.items())}


def check_tables(overview: Overview) -> Iterator[Table]:
    for check, (title, header, note) in _BESIDE.items():
        rows = []
        for key, figure in check_figures(overview, check).items():
            real = overview.figures[key]
            if real.status != "unsupported":
                gap = f"{figure.value - real.value:+z.4f}" if figure.status == real.status == "ok" else ""
                what = overview.with_arrow(key.quantity) + (f" with {key.classifier}" if key.classifier else "")
                plain = (shown(Figure(own.value, own.status)) for own in (real, figure))
                rows.append([*map(Cell, (key.dataset, key.selector, what, *plain, gap))])
        if rows:
            name, header = check.replace("_", "-"), ["data set", "selector", "quantity", *header]
            yield Table(name, title, header, rows, [note], main=len(rows) <= 60, labels=3)
    recovery = check_figures(overview, "recovery")
    rows = [
        [*map(Cell, (key.dataset, key.selector, shown(figure), shown(recovery[key._replace(quantity="precision")])))]
        for key, figure in recovery.items()
        if key.quantity == "recall"
    ]
    if rows:
        note = (
            "Recall is the share of the relevant features that were selected, themselves or through a redundant copy. "
            "Precision is the share of the selected features that were neither noise nor a second copy."
        )
        header = ["data set", "selector", "recall ↑", "precision ↑"]
        yield Table("recovery", "Recovery of the true features", header, rows, [note], labels=2)
