"""The inputs that every race runs on: for each kind of table, a synthetic one and a public one."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

import fsbench
from benchmarks import shapes
from fsbench.arrays import Floats, Ints, Matrix
from fsbench.data.training import dense

KINDS = ("small", "tall", "square", "wide", "sparse", "untuned")
"""No code was tuned on the last. If some ever is, put other inputs there."""

SINGLE = {
    "small": ((208, 60, 2), "sonar"),
    "tall": ((6435, 36, 6), "satellite"),
    "square": ((2000, 500, 2), "madelon"),
    "wide": ((100, 10_000, 2), "prostate_ge"),
    "sparse": ((4000, 2500, 8), "pcmac"),
    "untuned": ((3100, 170, 4), "warpar10p"),
}
MULTI = {
    "small": ((208, 60, 6), "emotions"),
    "tall": ((2417, 103, 14), "yeast"),
    "square": ((1500, 500, 8), "scene"),
    "wide": ((150, 3000, 5), None),
    "sparse": ("ml_sparse", "enron"),
    "untuned": ((3100, 170, 4), "birds"),
}

wanted: list[str] = []
"""Kinds or names of inputs. If there are any, the other inputs are left out."""


class Input(NamedTuple):
    kind: str
    name: str
    X: Matrix
    y: Ints

    def __str__(self) -> str:
        return f"{self.kind}: {self.name}, {self.X.shape[0]:,} × {self.X.shape[1]:,}"

    @property
    def dense(self) -> Floats:
        """For a peer that takes no sparse matrix. Making it is never timed."""
        return dense(self.X)

    def write_csv(self, path: Path) -> None:
        pd.DataFrame(self.dense.round(6)).add_prefix("f").assign(kind=self.y).to_csv(path, index=False)

    def corner(self, rows: int | None = None, columns: int | None = None) -> Input:
        """For a peer that is too slow for the whole."""
        return self._replace(X=self.X[:rows, :columns].copy(), y=self.y[:rows])


def _each(table: dict[str, tuple[shapes.Shape, str | None]], multilabel: bool) -> Iterator[Input]:
    for kind, (shape, public) in table.items():
        for name in filter(None, ("synthetic", public)):
            if wanted and not {kind, name} & set(wanted):
                continue
            if name == "synthetic":
                X, y = (shapes.multi if multilabel else shapes.text if kind == "sparse" else shapes.single)(shape)
            else:  # shuffled, since some are sorted by class
                data = fsbench.load_dataset(name)
                rows = np.random.default_rng(0).permutation(data.shape[0])
                X, y = data.matrix[rows], data.targets[rows].astype(np.int64)
                y = y if multilabel else np.unique(y, return_inverse=True)[1]
            yield Input(kind, name, sparse.csr_array(dense(X)) if kind == "sparse" else dense(X), y)


def single() -> Iterator[Input]:
    return _each(SINGLE, multilabel=False)


def multi() -> Iterator[Input]:
    return _each(MULTI, multilabel=True)
