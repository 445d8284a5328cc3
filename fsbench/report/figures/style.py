"""How figures look: legible at column width, in grey and to colour-blind readers."""

from collections.abc import Iterable
from typing import Any

from matplotlib import font_manager

_COLOURS = ["#0072B2", "#D55E00", "#009E73", "#000000", "#CC79A7", "#E69F00", "#56B4E9"]  # Okabe and Ito's
_MARKERS = "osD^vPX*<>h"
_DASHES = ["-", "--", "-.", ":"]


def look(number: int) -> dict[str, Any]:
    """Shape and fill alone tell 22 methods apart, so colour is never needed."""
    colour = _COLOURS[number % len(_COLOURS)]
    face = colour if number // len(_MARKERS) % 2 == 0 else "white"
    return {
        "color": colour,
        "marker": _MARKERS[number % len(_MARKERS)],
        "mfc": face,
        "ls": _DASHES[number % len(_DASHES)],
    }


def fonts_for(texts: Iterable[str]) -> tuple[list[str], str]:
    """Matplotlib's font, then any installed ones that users' text needs; and the characters that none has."""
    families, wanted = ["DejaVu Sans"], {ord(char) for text in texts for char in text if ord(char) > 0x17F}
    wanted -= font_manager.get_font(font_manager.findfont(families[0])).get_charmap().keys()
    preferred = sorted(font_manager.findSystemFonts() if wanted else (), key=lambda path: ("Regular" not in path, path))
    for path in preferred:
        try:
            font = font_manager.get_font(path)
            if has := wanted & font.get_charmap().keys():
                font_manager.fontManager.addfont(path)
                families, wanted = [*families, font.family_name], wanted - has
        except RuntimeError, OSError:  # a bitmap or damaged font
            continue
        if not wanted:
            break
    return families, "".join(map(chr, sorted(wanted)))


def settings(families: list[str]) -> dict[Any, Any]:
    return {
        **dict.fromkeys(("font.size", "axes.labelsize", "legend.fontsize", "xtick.labelsize", "ytick.labelsize"), 7),
        **dict.fromkeys(("axes.linewidth", "xtick.major.width", "ytick.major.width"), 0.6),
        **dict.fromkeys(("axes.spines.top", "axes.spines.right", "legend.frameon"), False),
        "axes.formatter.limits": (-99, 99),  # ticks say their whole value, with no factor or offset in a corner
        "axes.formatter.useoffset": False,
        "axes.titlesize": 8,
        "axes.titley": 1.0,
        "font.family": families,
        "lines.linewidth": 0.9,
        "lines.markersize": 3.6,
        "lines.markeredgewidth": 0.7,
        "pdf.fonttype": 42 if len(families) == 1 else 3,
        "text.parse_math": False,  # a name with $ in it is text
    }
