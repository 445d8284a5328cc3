"""Where plots go in a figure, in inches. Measuring the text is much quicker than a layout engine."""

import math
import textwrap
from collections.abc import Callable, Iterable
from functools import cache
from typing import Any

import numpy as np
from matplotlib import rcParams
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.lines import Line2D
from matplotlib.textpath import text_to_path
from matplotlib.ticker import MaxNLocator

from fsbench.text import visible

COLUMN = 3.4
LINE = 0.125
"""The height of a line of text."""


@cache
def _points(text: str, font: FontProperties) -> float:
    return text_to_path.get_text_width_height_descent(text, font, ismath=False)[0]


def extent(texts: Iterable[str], size: float = 7) -> float:
    """The width that the longest line of any needs, with a little room."""
    font = FontProperties(size=size)
    return 1.04 * max((_points(line, font) for text in texts for line in text.split("\n")), default=0) / 72 + 0.08


def one_line(text: str) -> str:
    """A name as a figure shows it."""
    return " ".join(visible(text).split())


def wrapped(text: str, width: float, size: float = 7) -> str:
    lines = [one_line(text)]
    while (needed := extent(lines, size)) > width and (longest := max(map(len, lines))) > 1:
        lines = textwrap.wrap(one_line(text), max(1, int(longest * width / needed)))
    return "\n".join(lines)


def _height(texts: Iterable[str]) -> float:
    return LINE * max((text.count("\n") + 1 for text in texts), default=0)


def canvas(
    width: float, height: float, left: float, bottom: float, right: float = 0.1, top: float = 0.1
) -> tuple[Figure, Axes]:
    """One plot of the given size with margins around it."""
    across, down = left + width + right, bottom + height + top
    figure = Figure((across, down))
    return figure, figure.add_axes((left / across, bottom / down, width / across, height / down))


def _ticks(axis: Axis, bins: int, whole: bool = False) -> float:
    """Divide the axis into at most so many parts, and return the extent of their labels."""
    axis.set_major_locator(locator := MaxNLocator(bins, integer=whole, steps=[1, 2, 5, 10]))
    return extent(axis.get_major_formatter().format_ticks(list(locator())))


def _thin_ticks(plot: Axes, across: float) -> None:
    """Keep every second or third tick, if the labels would touch."""
    (low, high), ticks = plot.get_xlim(), plot.xaxis.get_majorticklocs()
    needed = extent(plot.xaxis.get_major_formatter().format_ticks(list(ticks))) - 0.05
    if (every := math.ceil(needed / across * (high - low) / (ticks[1] - ticks[0]))) > 1:
        plot.set_xticks(ticks[(low <= ticks) & (ticks <= high)][::every])


def _legend(figure: Figure, looks: dict[str, dict[str, Any]], width: float) -> float:
    """Put it at the foot of the figure, and return its height."""
    labels = [wrapped(name, width - 0.5) for name in looks]
    per_line = max(1, int(width / (extent(labels) + 0.5)))
    handles = [Line2D(np.empty(0), np.empty(0), **own) for own in looks.values()]
    figure.legend(
        handles, labels, loc="lower center", ncols=per_line, columnspacing=1.2, labelspacing=0.35, handlelength=2.6
    )
    columns = np.array_split([_height([label]) + 0.015 for label in labels], per_line)
    return max(map(sum, columns)) + 0.12


def panels(
    titles: list[str], draw: Callable[[str, Axes], None], x: str, y: str, looks: dict[str, Any], whole: bool = False
) -> Figure:
    """A plot for each title, over one legend: a column wide for one, and a page wide for more.

    The margins are set after `draw` has filled each plot, when its ticks are known. `whole` is for an x that counts.
    """
    columns = 1 if len(titles) == 1 else 2 if len(titles) in (2, 4) else 3
    rows, width = -(-len(titles) // columns), COLUMN if columns == 1 else 2 * COLUMN + 0.2
    figure, down = Figure(), 1.68 if columns < 3 else 1.28
    plots = [figure.add_axes((0, 0, 1, 1)) for _ in titles]
    for title, plot in zip(titles, plots, strict=True):
        draw(title, plot)
    y = wrapped(y, down + 0.3)
    ticks = max(_ticks(plot.yaxis, 5) for plot in plots) + 0.04
    right = max(_ticks(plot.xaxis, 6 if whole else 5, whole) for plot in plots) / 2
    left = 0.06 + _height([y]) + ticks
    across = max(1, (width - left + ticks) / columns - ticks - right)
    width = left - ticks + columns * (ticks + across + right)
    titles = [wrapped(title, across + 2 * right, rcParams["axes.titlesize"]) for title in titles]
    cell = 0.38 + down + 0.1 + 1.15 * _height(titles)
    figure.set_size_inches(width, height := rows * cell + _legend(figure, looks, width))
    for number, (title, plot) in enumerate(zip(titles, plots, strict=True)):
        row, column = divmod(number, columns)
        start, bottom = left + column * (across + right + ticks), height - (row + 1) * cell + 0.38
        plot.set_position((start / width, bottom / height, across / width, down / height))
        plot.set(title=title, xlabel=x, ylabel="" if column else y)
        plot.xaxis.set_label_coords(0.5, -0.22 / down)
        plot.yaxis.set_label_coords(-ticks / across, 0.5)
        _thin_ticks(plot, across)
    return figure
