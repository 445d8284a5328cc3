"""Whole multi-label runs against figures from elsewhere."""

import numpy as np
import pytest
from sklearn.preprocessing import minmax_scale

import fsbench
from fsbench.config.document import load_document

METRICS = [
    "hamming_loss",
    "jaccard",
    "subset_accuracy",
    "micro_f1",
    "macro_f1",
    "one_error",
    "coverage",
    "ranking_loss",
    "average_precision",
]


# ML-kNN on Mulan's splits, by an independent implementation.
@pytest.mark.parametrize(
    ("name", "scale", "figures"),
    [
        ("emotions", "none", "0.2937 0.3193 0.0842 0.4573 0.3853 0.4059 2.4901 0.2829 0.6938"),
        ("emotions", "minmax", "0.2087 0.5058 0.2624 0.6501 0.6071 0.2822 1.8762 0.1586 0.7965"),
        ("scene", "none", "0.0989 0.6293 0.5727 0.6986 0.6916 0.2425 0.5686 0.0931 0.8512"),
        ("scene", "minmax", "0.0953 0.6614 0.6012 0.7183 0.7189 0.2425 0.5652 0.0925 0.8513"),
        ("yeast", "none", "0.1980 0.4920 0.1592 0.6250 0.3361 0.2345 6.4144 0.1715 0.7585"),
        ("yeast", "minmax", "0.1980 0.5052 0.1658 0.6360 0.3567 0.2421 6.3642 0.1707 0.7574"),
        ("medical", "none", "0.0187 0.4266 0.3581 0.5648 0.1316 0.3504 3.5628 0.0585 0.7256"),
    ],
)
def test_mlknn(name, scale, figures, catalogued):
    summary = fsbench.run(
        {"datasets": [catalogued(name)], "selectors": ["all"], "scale": scale, "metrics": METRICS, "ties": "first"}
    ).summary
    assert [f"{value:.4f}" for value in summary["mean"]] == figures.split()


def test_zhangs_emotions_figures_when_its_rows_are_scaled_as_the_paper_did(catalogued, tmp_path):
    data, config = fsbench.load_dataset(catalogued("emotions")), load_document("zhang2020-full").data
    arrays = {}
    for part, rows in (("train", slice(data.n_train)), ("test", slice(data.n_train, None))):
        arrays |= {f"{part}_data": minmax_scale(data.X[rows]), f"{part}_target": data.y[rows]}
    np.savez(tmp_path / "emotions.npz", **arrays)
    summary = fsbench.run(config | {"datasets": ["emotions.npz"], "selectors": config["selectors"][:4]}).summary
    ours = summary.groupby(["selector", "metric"])["mean"].mean()
    published = {
        entry["selector"]: entry["published"]
        for entry in config["expected"]["figures"]
        if entry["dataset"] == "emotions"
    }
    assert len(ours) == 24
    for (selector, metric), value in ours.items():
        assert value == pytest.approx(published[selector][metric], abs=0.01 if metric == "coverage" else 0.0005), (
            selector,
            metric,
        )
