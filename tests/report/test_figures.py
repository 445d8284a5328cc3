from itertools import combinations

import matplotlib
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.text import Text

import fsbench
from fsbench.report.figures import gallery, layout, style

LONG = "a name that goes on and on, as those of a grid or a questionnaire do (alpha=0.001, beta=0.01, gamma=10)"


def clashes(figure, monkeypatch):
    """The texts that leave the figure or touch each other, as matplotlib draws them."""
    drawn, draw = {}, Text.draw

    def record(text, renderer):
        draw(text, renderer)
        if text.get_visible() and text.get_text().strip():
            drawn[text] = text.get_window_extent(renderer).padded(-0.5)

    with monkeypatch.context() as patch:
        patch.setattr(Text, "draw", record)
        figure.set_dpi(200)
        FigureCanvasAgg(figure).draw()
    assert drawn
    outside = [text for text, box in drawn.items() if figure.bbox.count_contains(box.corners()) < 4]
    return outside + [(a, b) for a, b in combinations(drawn, 2) if drawn[a].overlaps(drawn[b])]


@pytest.mark.parametrize("count", [1, 2, 5])
@pytest.mark.parametrize(
    ("x", "y", "name"),
    [
        ((1, 50), (0.00941, 0.00953), "a"),
        ((1, 60_000), (0.999991, 0.999997), LONG),
        ((0.9991, 0.9999), (0, 900), "W" * 90),
    ],
)
def test_panels_make_room_for_their_text(monkeypatch, count, x, y, name):
    looks = {f"{name}{n}": style.look(n) for n in range(9)}
    with matplotlib.rc_context(style.settings(["DejaVu Sans"])):
        titles = [f"{name}{n}" for n in range(count)]
        figure = layout.panels(titles, lambda _, plot: plot.plot(x, y), "size", f"{name} ↓", looks, whole=x[0] == 1)
        assert not clashes(figure, monkeypatch)
    assert "".join(figure.axes[0].get_title().split()) == "".join(titles[0].split())


@pytest.mark.parametrize("names", [["a", "b"], [LONG, "two\nlines", "three\nmore\nlines"]])
def test_no_figure_of_a_report_has_clashing_text(monkeypatch, names):
    found = {}

    def check(self, number):
        name, _, draw = self.sketches[number]
        with matplotlib.rc_context({**matplotlib.rcParamsDefault, **gallery.settings(self.families)}):
            found[name] = clashes(draw(), monkeypatch)
        return gallery.Picture(name, "", b"", b"", 1)

    monkeypatch.setattr(gallery.Gallery, "draw", check)
    config = {
        "datasets": [{"synthetic": {"kind": "xor", "rows": 40, "features": 3}, "label": name} for name in names],
        "selectors": [{"name": "random", "params": {"random_state": n}, "label": name} for n, name in enumerate(names)],
        "metrics": [{"name": "accuracy", "label": names[0]}],
    }
    keys = {"n_features": [1, 2], "validation": {"folds": 2}, "stability": {"resamples": 3}}
    fsbench.run(config | keys, out="out", jobs=1)
    assert {name.split("-")[0] for name in found} == {"size", "critical", "stability", "selection", "overlap"}
    assert not any(found.values()), found
