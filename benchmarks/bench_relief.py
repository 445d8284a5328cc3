"""ReliefF and MultiSURF beside fast-select, and RReliefF beside Weka.

fast-select works in float32, so a row that nearly ties may change sides,
and scores are compared to 1% of the largest.
"""

import json
import subprocess
from collections.abc import Iterator
from functools import partial

import numpy as np

import fsbench
from benchmarks import inputs, weka
from benchmarks.harness import Row, Timed, race, same_ranking
from fsbench.arrays import Floats, Ints, Matrix


def fitted(name: str, X: Matrix, y: Ints) -> Floats:
    return fsbench.make_selector(name, n_features=1.0).fit(X, y).scores_


def close(ours: Floats, theirs: Floats) -> bool:
    return np.abs(ours - theirs).max() <= 0.01 * np.abs(ours).max()


def regression_in_weka(X: Floats, y: Ints) -> Timed:
    """Weka's ReliefF is RReliefF when the class is numeric."""
    path = weka.write_arff(X, y)
    path.write_text(path.read_text().replace("@attribute class {0,1}", "@attribute class numeric"))
    done = subprocess.run([*weka.java(), "Fit", "ReliefF", str(path)], check=True, capture_output=True, text=True)
    return Timed(*map(json.loads, done.stdout.splitlines()[-2:]))


def rows() -> Iterator[Row]:
    from fast_select import MultiSURF, ReliefF

    peers = ("relieff", partial(ReliefF, n_neighbors=10), 3), ("multisurf", MultiSURF, 2)
    for data in inputs.single():
        for name, peer, target in peers:

            def theirs(X: Floats, y: Ints = data.y, peer: type = peer) -> Floats:
                return peer(1, discrete_limit=0, backend="cpu", n_jobs=1).fit(X, y).feature_importances_

            theirs(data.dense[:, :2].copy())  # compiles
            ours = partial(fitted, name, data.X, data.y)
            yield race(f"`{name}`", data, "fast-select", ours, partial(theirs, data.dense), close, target)
        part = data.corner(500, 2000)
        ours, in_weka = (
            partial(fitted, "rrelieff", part.X, part.y % 2),
            partial(regression_in_weka, part.dense, part.y % 2),
        )
        yield race("`rrelieff`, on at most 500 × 2,000", part, "Weka", ours, in_weka, same_ranking)
