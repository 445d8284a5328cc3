"""Which figures a report has, and how one becomes a PDF and a PNG."""

import io
import logging
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from itertools import batched

import matplotlib
import pandas as pd
from matplotlib.backends import backend_agg, backend_pdf  # noqa: F401  (imported once, before workers are forked)
from matplotlib.figure import Figure

from fsbench.report.figures import Picture, plots
from fsbench.report.figures.style import fonts_for, settings
from fsbench.report.findings import main_measure
from fsbench.report.overview import Overview
from fsbench.report.rank_tests import RankTests
from fsbench.report.table import file_name
from fsbench.text import visible

type Sketch = tuple[str, str, Callable[[], Figure]]
PANELS = 12


def _pages(name: str, datasets: list[str]) -> Iterator[tuple[str, list[str]]]:
    for page, panels in enumerate(batched(datasets, PANELS, strict=False), 1):
        yield name + (f"-{page}" if page > 1 else ""), list(panels)


def _sketches(overview: Overview, rankings: list[RankTests], subsets: pd.DataFrame) -> Iterator[Sketch]:
    measure = main_measure(overview)
    for own in rankings:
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


class Gallery:
    """The figures of one report, ready to be drawn one at a time."""

    def __init__(self, overview: Overview, rankings: list[RankTests], subsets: pd.DataFrame) -> None:
        texts = [*overview.selectors, *overview.datasets, *overview.run["metrics"], *subsets["feature"].unique()]
        self.families, self.missing_characters = fonts_for(map(visible, texts))
        logging.getLogger("matplotlib.font_manager").setLevel(logging.ERROR)
        self.sketches = list(_sketches(overview, rankings, subsets))

    def draw(self, number: int) -> Picture:
        name, caption, draw = self.sketches[number]
        with (
            matplotlib.rc_context({**matplotlib.rcParamsDefault, **settings(self.families)}),
            warnings.catch_warnings(action="ignore", category=UserWarning),  # such as one for each missing character
        ):
            figure, pdf, png = draw(), io.BytesIO(), io.BytesIO()
            figure.savefig(pdf, format="pdf", metadata={"CreationDate": None, "Creator": "fsbench", "Producer": None})
            figure.savefig(png, format="png", dpi=200, metadata={"Software": "fsbench"})
        return Picture(name, caption, pdf.getvalue(), png.getvalue(), figure.get_figwidth())
