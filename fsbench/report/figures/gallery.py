"""Which figures a report has, and drawing them on all cores."""

import io
import logging
import warnings
from collections.abc import Callable, Iterator
from functools import partial

import matplotlib
import numpy as np
import pandas as pd
import pebble
from matplotlib.backends import backend_agg, backend_pdf  # noqa: F401  (imported once, before workers are forked)
from matplotlib.figure import Figure

from fsbench.processes import can_fork, process_context, watch_parent
from fsbench.report.figures import Picture, plots
from fsbench.report.figures.style import fonts_for, settings
from fsbench.report.findings import main_measure
from fsbench.report.overview import Overview
from fsbench.report.standings import Standings
from fsbench.report.table import file_name

Sketch = tuple[str, str, Callable[[], Figure]]
PANELS = 12


def _subsets(overview: Overview) -> pd.DataFrame:
    """Each selector's subsets at its middle size, on the resamples if there are any, without those that keep all."""
    rows = overview.results.selections
    kept, sizes = np.zeros(len(rows), bool), rows["n_features"].to_numpy()
    for who, at in rows.groupby(["dataset", "selector"], observed=True).indices.items():
        if overview.removes_features(*who):
            own = sorted(pd.unique(sizes[at]))
            kept[at] = sizes[at] == own[(len(own) - 1) // 2]
    rows = rows.loc[kept, ["dataset", "selector", "split", "feature"]].astype(str)
    resampled = rows["split"].str.startswith("resample")
    return rows[resampled | ~rows["dataset"].isin(rows["dataset"][resampled].unique())]


def _pages(name: str, datasets: list[str]) -> Iterator[tuple[str, list[str]]]:
    for start in range(0, len(datasets), PANELS):
        yield name + (f"-{start // PANELS + 1}" if start else ""), datasets[start : start + PANELS]


def _sketches(overview: Overview, standings: list[Standings], subsets: pd.DataFrame) -> Iterator[Sketch]:
    measure = main_measure(overview)
    for own in standings:
        stem, what = file_name(own.metric, own.classifier), f"{own.metric} with {own.classifier}"
        swept = [d for d in own.datasets if any(len(overview.sized.get(own.key(d, s), ())) > 1 for s in own.shown)]
        for name, datasets in _pages(f"size-{stem}", swept):
            caption = f"{what} against subset size. A level line is a method with one size of its own."
            yield name, caption, partial(plots.size_curves, own, datasets)
        if own.comparable:
            caption = (
                f"Mean ranks by {what}; lower is better. A bar joins methods that Nemenyi's test cannot tell apart."
            )
            yield (
                f"critical-difference-{stem}",
                f"{caption} {own.conclusion()}",
                partial(plots.critical_difference, own),
            )
        for name, datasets in _pages(f"stability-{stem}", [d for d in own.datasets if measure in overview.measures(d)]):
            caption = f"{what} against {measure} stability. A dotted line marks the figure with all features."
            yield name, caption, partial(plots.stability_against_performance, own, measure or "", datasets)
    for dataset, chosen in subsets.groupby("dataset"):
        caption = (
            f"How often each selector chose the commonest features of {dataset}, at its middle size, "
            "over resamples or, without them, over splits."
        )
        yield file_name("selection-frequency", dataset), caption, partial(plots.selection_frequency, chosen)
    if subsets["selector"].nunique() > 1:
        caption = "Overlap between selectors' subsets of the same rows, averaged over splits and data sets."
        yield "overlap", caption, partial(plots.overlap, subsets)
    if overview.results.timings["seconds"].notna().any():
        caption = "The median time of one selection on each data set (ticks), and their geometric mean (dots)."
        yield "selection-time", caption, partial(plots.selection_time, overview)


_waiting: list[Sketch] = []
"""Forked workers find the sketches here, which spares pickling the records."""


def _draw(number: int) -> Picture:
    name, caption, draw = _waiting[number]
    figure, pdf, png = draw(), io.BytesIO(), io.BytesIO()
    figure.savefig(pdf, format="pdf", metadata={"CreationDate": None, "Creator": "fsbench", "Producer": None})
    figure.savefig(png, format="png", dpi=200, metadata={"Software": "fsbench"})
    return Picture(name, caption, pdf.getvalue(), png.getvalue(), figure.get_figwidth())


def draw_all(overview: Overview, standings: list[Standings], jobs: int) -> tuple[list[Picture], str]:
    """The figures, and the characters for which no font is installed."""
    subsets = _subsets(overview)
    texts = [*overview.selectors, *overview.datasets, *overview.run["metrics"], *subsets["feature"].unique()]
    families, missing = fonts_for(texts)
    logging.getLogger("matplotlib.font_manager").setLevel(logging.ERROR)
    _waiting[:] = _sketches(overview, standings, subsets)
    try:
        with (
            matplotlib.rc_context({**matplotlib.rcParamsDefault, **settings(families)}),
            warnings.catch_warnings(action="ignore"),
        ):
            if jobs == 1 or len(_waiting) < 3 or not can_fork():
                return list(map(_draw, range(len(_waiting)))), missing
            with pebble.ProcessPool(
                min(jobs, len(_waiting)), initializer=watch_parent, context=process_context(True)
            ) as pool:
                return list(pool.map(_draw, range(len(_waiting))).result()), missing
    finally:
        _waiting.clear()
