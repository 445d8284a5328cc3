"""Tables laid out as the papers do: methods by data sets, and stability for each data set."""

from collections.abc import Iterator

import numpy as np

from fsbench.data.tasks import task_named
from fsbench.report.overview import REDUCTION, Figure, Key, Overview, in_order
from fsbench.report.protocol import fidelity_notes, replicates, stability_protocol, validation_protocol
from fsbench.report.rank_tests import RankTests
from fsbench.report.table import Cell, Table, by_rows, file_name

DIGITS = 4
_MARKS = {1: " ●", 0: "", -1: " ○"}


def shown(figure: Figure | None) -> str:
    if figure is None or figure.status != "ok":
        return "" if figure is None else "n/a" if figure.status == "unsupported" else figure.status
    spread = f" ± {figure.std:.{DIGITS}f}" if figure.std >= 0 else ""
    interval = f" ({figure.low:z.3f}, {figure.high:z.3f})" if figure.low >= -1 else ""
    return f"{figure.value:z.{DIGITS}f}{spread}{interval}"


def _column(figures: list[Figure | None], sign: int, rivals: list[bool] | None = None) -> list[Cell]:
    """The best are bold, as far as the printed digits tell them apart."""
    merits = [
        sign * round(figure.value, DIGITS) if figure and figure.status == "ok" and rival else None
        for figure, rival in zip(figures, rivals or [True] * len(figures), strict=True)
    ]
    best = max((merit for merit in merits if merit is not None), default=np.nan)
    return [Cell(shown(figure), merit == best) for figure, merit in zip(figures, merits, strict=True)]


def data_sets(overview: Overview) -> Table:
    about, names = overview.run["datasets"], overview.datasets
    header = {"rows": "rows", "features": "features"}
    if outputs := sorted({task_named(about[name]["task"]).outputs for name in names} - {""}):
        header["classes"] = " or ".join(outputs)
    columns = [[Cell(str(about[name][key] or "")) for name in names] for key in header]
    notes = [f"{name}: {note}" for name in names for note in about[name]["notes"]]
    return Table("datasets", "Data sets", ["data set", *header.values()], by_rows(names, *columns), notes, False)


def _several_sizes(ranking: RankTests) -> bool:
    keys = (ranking.key(dataset, selector) for dataset in ranking.datasets for selector in ranking.shown)
    return any(len(ranking.overview.sized.get(key, ())) > 1 for key in keys)


def _unequal_sizes(ranking: RankTests) -> list[str]:
    """A note of the counts, if the selectors that were given some were not given the same."""
    for dataset in ranking.datasets:
        by_sizes: dict[str, list[str]] = {}
        for selector in in_order(ranking.shown):
            sizes = sorted(
                n for n in ranking.overview.sized.get(ranking.key(dataset, selector), ()) if isinstance(n, int)
            )
            if sizes and ranking.overview.removes_features(dataset, selector):
                listed = ", ".join(map(str, sizes)) if len(sizes) < 6 else f"{len(sizes)} sizes to {sizes[-1]}"
                by_sizes.setdefault(listed, []).append(selector)
        if len(by_sizes) > 1:
            said = "; ".join(f"{sizes} for {', '.join(names)}" for sizes, names in by_sizes.items())
            return [f"The selectors keep different numbers of features. On {dataset}: {said}."]
    return []


def performance(ranking: RankTests) -> Table:
    overview, selectors, columns = ranking.overview, ranking.shown, []
    for dataset, ranks in zip(ranking.datasets, ranking.ranks, strict=True):
        rank = {name: f" ({value:g})" for name, value in zip(ranking.ranked, ranks, strict=True) if len(ranks) > 1}
        cells = _column([overview.figures.get(ranking.key(dataset, s)) for s in selectors], ranking.sign)
        splits = [overview.by_split.get(ranking.key(dataset, s), np.empty(0))[:100] for s in selectors]
        columns.append(
            [
                Cell(
                    text + rank.get(s, "") + _MARKS[ranking.verdict(dataset, s)],
                    bold,
                    " ".join(f"{v:.4f}" for v in own),
                )
                for s, (text, bold, _), own in zip(selectors, cells, splits, strict=True)
            ]
        )
    if ranking.comparable:
        best = min(ranking.mean_rank.values())
        means = map(ranking.mean_rank.get, selectors)
        columns.append([Cell("") if rank is None else Cell(f"{rank:.2f}", rank == best) for rank in means])
    over = replicates(overview, ranking.datasets)
    what = f"Mean ± standard deviation over {over}"
    if _several_sizes(ranking):
        what = f"Mean over subset sizes ± standard deviation over {over}, or over sizes where there is one {over[:-1]}"
    rerun = [dataset for dataset in ranking.datasets if not overview.holds_out_rows(dataset)]
    untested = [dataset for dataset in ranking.datasets if dataset not in (*ranking.within, *rerun)]
    tests = [
        f"● better and ○ worse than '{ranking.baseline}' by the corrected resampled t-test with Holm's correction, "
        f"at {ranking.alpha:g}."
    ] * bool(ranking.within)
    tests += [f"No test within {', '.join(untested)}: that takes several splits, each with every class."] * bool(
        untested
    )
    if rerun:
        tests.append(f"No test within {', '.join(rerun)}: the runs differ in their random start, and not in the data.")
    notes = [
        " ".join([f"{what}, and (rank). The best is bold.", *(tests if len(selectors) > 1 else ())]),
        *ranking.caveats(),
        *_unequal_sizes(ranking),
        validation_protocol(overview, ranking.datasets),
        *fidelity_notes(overview, [*selectors, ranking.classifier]),
    ]
    header = ["selector", *ranking.datasets, *["mean rank"] * ranking.comparable]
    return Table(
        file_name(ranking.metric, ranking.classifier), ranking.title, header, by_rows(selectors, *columns), notes
    )


def by_size(ranking: RankTests) -> Iterator[Table]:
    if not _several_sizes(ranking):
        return
    overview, datasets = ranking.overview, ranking.datasets
    sized = {(d, s): overview.sized.get(ranking.key(d, s), {}) for d in datasets for s in ranking.shown}
    sizes = {s: {size for d in datasets for size in sized[d, s]} for s in ranking.shown}
    lines = [(s, size) for s in ranking.shown for size in sorted(sizes[s], key=lambda size: f"{size:>9}")]
    columns = [_column([sized[d, s].get(size) for s, size in lines], ranking.sign) for d in datasets]
    rows = by_rows([s for s, _ in lines], [Cell(str(size)) for _, size in lines], *columns)
    name, title = f"{file_name(ranking.metric, ranking.classifier)}--by-size", f"{ranking.title}, by subset size"
    notes = [
        f"Mean ± standard deviation over {replicates(overview, datasets)}. The best is bold.",
        validation_protocol(overview, datasets),
    ]
    yield Table(name, title, ["selector", "n_features", *datasets], rows, notes, main=False, labels=2)


def statistics(ranking: RankTests) -> Iterator[Table]:
    if not ranking.comparable:
        return
    rows, baseline = [], ranking.baseline
    for selector in ranking.best_first:
        texts = [selector, f"{ranking.mean_rank[selector]:.2f}", "", "", "", ""]
        if selector != baseline:
            verdicts = [ranking.verdict(dataset, selector) for dataset in ranking.within]
            counts = ranking.wins(selector), [verdicts.count(sign) for sign in (1, 0, -1)]
            p = ranking.nemenyi(selector, baseline).p, ranking.wilcoxon[selector][1]
            texts[2:] = (
                *("/".join(map(str, own)) if sum(own) else "n/a" for own in counts),
                *("n/a" if np.isnan(v) else f"{v:.2g}" for v in p),
            )
        rows.append(list(map(Cell, texts)))
    header = ["selector", "mean rank ↓", "win/tie/loss", "significant W/T/L", "Nemenyi p", "Wilcoxon-Holm p"]
    notes = [
        f"Against '{baseline}'. Win/tie/loss compares means; significance is by the corrected resampled t-test.",
        ranking.conclusion(),
        *ranking.caveats(),
    ]
    name = f"{file_name(ranking.metric, ranking.classifier)}--ranks"
    yield Table(name, f"{ranking.title}, across data sets", header, rows, notes, main=False)


def reduction(overview: Overview) -> Table:
    def cell(dataset: str, selector: str) -> Cell:
        share = overview.value(Key(dataset, selector, "", REDUCTION))
        return Cell("" if np.isnan(share) else f"{share:.1%}")

    columns = [[cell(dataset, selector) for selector in overview.selectors] for dataset in overview.datasets]
    own = any(isinstance(size, str) for sizes in overview.sized.values() for size in sizes)
    notes = ["The share of features removed, averaged over splits and subset sizes."]
    return Table(
        REDUCTION, "Reduction rate", ["selector", *overview.datasets], by_rows(overview.selectors, *columns), notes, own
    )


def stability(overview: Overview) -> Iterator[Table]:
    for dataset in overview.datasets:
        if not (measures := overview.measures(dataset)):
            continue
        selectors = [s for s in overview.selectors if any(Key(dataset, s, "", m) in overview.figures for m in measures)]
        rivals = [overview.removes_features(dataset, s) for s in selectors]  # keeping everything is perfectly stable
        figures = [[overview.figures.get(Key(dataset, s, "", m)) for s in selectors] for m in measures]
        columns = [_column([figure and figure._replace(std=np.nan) for figure in own], 1, rivals) for own in figures]
        header = ["selector", *map(overview.with_arrow, measures)]
        notes = [stability_protocol(overview), *fidelity_notes(overview, selectors)]
        yield Table(
            file_name("stability", dataset), f"Stability on {dataset}", header, by_rows(selectors, *columns), notes
        )


def selection_seconds(overview: Overview) -> dict[tuple[str, str], float]:
    """The median time of one fit, by data set and selector."""
    timings = overview.results.timings
    return timings[timings["stage"] == "select"].groupby(["dataset", "selector"])["seconds"].median().dropna().to_dict()


def selection_time(overview: Overview) -> Table:
    seconds = selection_seconds(overview)
    columns = [
        [Cell(f"{seconds[d, s]:.2g}" if (d, s) in seconds else "") for s in overview.selectors]
        for d in overview.datasets
    ]
    notes = [
        "The median over splits of one fit on one core, with the shared work that it used. It varies between runs."
    ]
    header = ["selector", *overview.datasets]
    return Table("selection-time", "Selection time ↓, in seconds", header, by_rows(overview.selectors, *columns), notes)
