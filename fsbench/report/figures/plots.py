"""One function for each kind of figure. Selectors are sorted by name, so a config's order changes nothing."""

from collections.abc import Iterator
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, NullLocator

from fsbench.arrays import Floats
from fsbench.report.comparison import selection_seconds
from fsbench.report.figures.layout import COLUMN, canvas, extent, one_line, panels
from fsbench.report.figures.style import look
from fsbench.report.overview import REDUCTION, Key, Overview, in_order
from fsbench.report.rank_tests import RankTests

MOST_FEATURES = 30
MOST_WRITTEN = 8
"""With more columns than this, a heat map has no figures in its cells."""


def _looks(overview: Overview, selectors: list[str]) -> dict[str, Any]:
    return {name: look(number) for number, name in enumerate(in_order(overview.selectors)) if name in selectors}


def size_curves(ranking: RankTests, datasets: list[str]) -> Figure:
    overview, looks = ranking.overview, _looks(ranking.overview, ranking.shown)

    def draw(dataset: str, plot: Axes) -> None:
        sized = {name: overview.sized.get(ranking.key(dataset, name), {}) for name in looks}
        sizes = [int(size) for own in sized.values() if len(own) > 1 for size in own]
        for number, (name, own) in enumerate(sized.items()):
            x, y = sorted(own), [own[size].value for size in sorted(own)]
            if len(own) == 1:  # one size, such as all features: a level to compare with
                plot.plot(np.linspace(min(sizes), max(sizes), 3), y * 3, **looks[name])
            elif own:
                step = max(1, len(x) // 5)
                plot.plot(x, y, markevery=(number % step, step), **looks[name])

    return panels(datasets, draw, "features selected", overview.with_arrow(ranking.metric), looks, whole=True)


def stability_against_performance(ranking: RankTests, measure: str, datasets: list[str]) -> Figure:
    overview = ranking.overview
    measured = [s for s in ranking.shown if any(overview.value(Key(d, s, "", measure)) >= -1 for d in datasets)]
    looks = {name: own | {"ls": "", "markersize": 5} for name, own in _looks(overview, measured).items()}
    levels: dict[str, dict[str, Any]] = {
        name: {"color": "0.5", "linewidth": 0.6, "ls": ":", "zorder": 0}
        for name in in_order(ranking.shown)
        if all(overview.value(Key(dataset, name, "", REDUCTION)) == 0 for dataset in datasets)
    }

    def draw(dataset: str, plot: Axes) -> None:
        for name, own in looks.items():
            plot.plot(
                overview.value(Key(dataset, name, "", measure)), overview.value(ranking.key(dataset, name)), **own
            )
        for name, own in levels.items():
            plot.axhline(overview.value(ranking.key(dataset, name)), **own)
        plot.margins(0.08)

    return panels(datasets, draw, f"stability ({measure}) ↑", overview.with_arrow(ranking.metric), looks | levels)


def _cliques(ranks: list[float], difference: float) -> Iterator[tuple[float, float]]:
    """The longest runs of sorted mean ranks that lie within the critical difference."""
    reached = 0
    for start, rank in enumerate(ranks):
        end = int(np.searchsorted(ranks, rank + difference)) - 1
        if end > max(start, reached):
            yield rank, ranks[reached := end]


def critical_difference(ranking: RankTests) -> Figure:
    names, k, difference = ranking.best_first, len(ranking.ranked), ranking.critical_difference
    ranks = [ranking.mean_rank[name] for name in names]
    bars = list(_cliques(ranks, difference))
    labels = [f"{one_line(name)} ({rank:.2f})" for name, rank in zip(names, ranks, strict=True)]
    half, first = (k + 1) // 2, 0.1 + 0.06 * len(bars)
    margins, depth = (extent(labels[:half]) + 0.1, extent(labels[half:]) + 0.1), first + 0.14 * half
    figure, plot = canvas(max(1.7, COLUMN - sum(margins), 0.13 * k), depth, margins[0], 0.02, margins[1], 0.5)
    plot.set(xlim=(1, k), ylim=(depth, 0), yticks=[], xticks=range(1, k + 1, 1 + k // 13))
    plot.spines[["left", "bottom"]].set_visible(False)
    plot.spines["top"].set_visible(True)
    plot.xaxis.tick_top()
    line: dict[str, Any] = {"color": "black", "clip_on": False, "linewidth": 0.6}
    for number, (label, rank) in enumerate(zip(labels, ranks, strict=True)):
        edge, y = (1, first + 0.14 * number) if number < half else (k, first + 0.14 * (k - 1 - number))
        plot.plot([rank, rank, edge], [0, y, y], **line)
        plot.text(edge, y, f" {label} ", ha="right" if number < half else "left", va="center")
    for number, (low, high) in enumerate(bars):
        plot.plot([low, high], [0.07 + 0.06 * number] * 2, color="black", clip_on=False, linewidth=2.4)
    plot.plot([1, 1 + min(difference, k - 1)], [-0.28] * 2, marker="|", **line)
    plot.text(1, -0.35, f"critical difference {difference:.2f}{', beyond the axis' * bool(difference > k - 1)}")
    return figure


def _heat_map(values: Floats, rows: list[str], columns: list[str], scale: str) -> tuple[Figure, Axes]:
    rows, columns = list(map(one_line, rows)), list(map(one_line, columns))
    left, cell = extent(rows) + 0.08, 0.13
    narrowest = 0.2 if len(columns) <= MOST_WRITTEN else cell
    width = float(np.clip(COLUMN - left - 0.65, narrowest * len(columns), 0.3 * len(columns)))
    height = max(width if rows == columns else cell * len(rows), extent([scale]))
    figure, plot = canvas(width, height, left, extent(columns) + 0.08, 0.65)
    image = plot.pcolormesh(values, cmap="Blues", vmin=0, vmax=1)
    plot.set_xticks(np.arange(len(columns)) + 0.5, columns, rotation=90)
    plot.set_yticks(np.arange(len(rows)) + 0.5, rows)
    plot.tick_params(length=0)
    plot.invert_yaxis()
    plot.spines[:].set_visible(True)
    tall = min(1, 1.5 / height)
    figure.colorbar(
        image, plot.inset_axes((1 + 0.08 / width, 1 - tall, 0.08 / width, tall)), label=scale, ticks=[0, 0.5, 1]
    )
    return figure, plot


def selection_frequency(chosen: pd.DataFrame) -> Figure:
    """`chosen` is one data set's rows of `subsets`."""
    share = pd.crosstab(chosen["feature"], chosen["selector"]) / chosen.groupby("selector")["split"].nunique()
    top = share.loc[share.mean(axis=1).round(9).sort_values(ascending=False, kind="stable").index[:MOST_FEATURES]]
    return _heat_map(top.to_numpy(), list(top.index), list(top.columns), "selection frequency")[0]


def overlap(chosen: pd.DataFrame) -> Figure:
    """The mean Jaccard index of two selectors' subsets of the same split."""
    codes, names = pd.factorize(chosen["selector"], sort=True)
    totals, counts = np.zeros((2, len(names), len(names)))
    features = pd.factorize(chosen["feature"])[0]
    for at in chosen.groupby(["dataset", "split"]).indices.values():
        used, columns = np.unique(features[at], return_inverse=True)
        members = np.zeros((len(names), len(used)))
        members[codes[at], columns] = 1
        shared, sizes = members @ members.T, members.sum(axis=1)
        totals += shared / np.maximum(sizes[:, None] + sizes - shared, 1)
        counts += np.outer(sizes, sizes) > 0
    values = totals / np.where(counts > 0, counts, np.nan)
    figure, plot = _heat_map(values, list(names), list(names), "Jaccard index")
    for i, j in combinations(range(len(names)), 2) if len(names) <= MOST_WRITTEN else ():
        colour = "white" if values[i, j] > 0.6 else "black"
        plot.text(i + 0.5, j + 0.5, f"{values[i, j]:.2f}".lstrip("0"), ha="center", va="center", color=colour, size=6)
    return figure


def selection_time(overview: Overview) -> Figure:
    seconds = pd.Series(selection_seconds(overview)).clip(lower=1e-6)
    typical = np.exp(np.log(seconds).groupby(level=1).mean()).sort_values()
    names = list(typical.index)
    left = extent(labels := list(map(one_line, names))) + 0.1
    figure, plot = canvas(max(2, COLUMN - left - 0.2), 0.14 * len(names) + 0.1, left, 0.42, 0.28)
    plot.plot(seconds.to_numpy(), [names.index(name) for _, name in seconds.index], "|", color="0.45")
    plot.plot(typical.to_numpy(), range(len(names)), "o", color="#0072B2")
    limits = 10 ** np.floor(np.log10(seconds.min() * 0.9)), 10 ** np.ceil(np.log10(seconds.max() * 1.1))
    plot.set(xscale="log", xlim=limits, xlabel="time of one selection ↓", ylim=(len(names) - 0.4, -0.6))
    plot.xaxis.set_major_formatter(
        FuncFormatter(lambda s, _: f"{s:g} s" if s >= 1 else f"{1e3 * s:g} ms" if s >= 1e-3 else f"{1e6 * s:g} µs")
    )
    plot.xaxis.set_major_locator(LogLocator(numticks=6))
    plot.xaxis.set_minor_locator(NullLocator())
    plot.set_yticks(range(len(names)), labels)
    plot.grid(color="0.92", linewidth=0.5)
    return figure
