"""Drawing a report's figures on all cores. Only the processes that draw import Matplotlib."""

from functools import partial
from importlib import import_module
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from fsbench.processes.pool import ProcessPool
from fsbench.processes.server import start_method
from fsbench.report.figures import Picture
from fsbench.report.overview import Overview
from fsbench.report.rank_tests import RankTests

if TYPE_CHECKING:
    from fsbench.report.figures.gallery import Gallery

_gallery: Gallery
"""In a worker, the figures that it may be asked to draw."""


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


def _make_gallery(overview: Overview, rankings: list[RankTests], subsets: pd.DataFrame) -> Gallery:
    from fsbench.report.figures.gallery import Gallery

    return Gallery(overview, rankings, subsets)


def _share_gallery(overview: Overview, rankings: list[RankTests], subsets: pd.DataFrame) -> None:
    global _gallery
    _gallery = _make_gallery(overview, rankings, subsets)


def _contents() -> tuple[int, str]:
    return len(_gallery.sketches), _gallery.missing_characters


def _draw(number: int) -> Picture:
    return _gallery.draw(number)


def draw_all(overview: Overview, rankings: list[RankTests], jobs: int) -> tuple[list[Picture], str]:
    """Return the figures, and the characters for which no font is installed."""
    contents = overview, rankings, _subsets(overview)
    if jobs == 1 or start_method() == "spawn":  # a spawned worker takes longer to start than the figures to draw
        gallery = _make_gallery(*contents)
        return [gallery.draw(number) for number in range(len(gallery.sketches))], gallery.missing_characters
    warm_up = partial(import_module, "fsbench.report.figures.gallery")
    with ProcessPool(jobs, warm_up=warm_up, share=partial(_share_gallery, *contents)) as pool:
        count, missing = pool.submit(_contents).result()
        drawn = [pool.submit(_draw, number) for number in range(count)]
        return [future.result() for future in drawn], missing
