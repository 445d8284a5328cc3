"""CFS, FCBF and the F-test form of mRMR beside their peers."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

import fsbench
from benchmarks import inputs, shapes, weka
from benchmarks.harness import Row, race
from fsbench.arrays import Floats, Ints, Matrix
from fsbench.data.training import dense

OTHER_BINS = "it cuts into equal widths, which is less work than MDL"
FEW_VALUES = "it also bins columns of at most ten values, which we leave as they are"
TRUNCATES = "it truncates SU to an integer before ranking"
F_OVER_R = {"relevance": "anova_f", "redundancy": "correlation", "scheme": "quotient"}


def subset(name: str, X: Matrix, y: Ints, **params: Any) -> Ints:
    return np.sort(fsbench.make_selector(name, **params).fit(X, y).order_)


def fast_select_cfs(X: Floats, y: Ints) -> Ints:
    from fast_select import CFS

    return CFS(backend="cpu", n_jobs=1).fit(X, y).selected_indices_


def skfeature_fcbf(X: Ints, y: Ints) -> Ints:
    from skfeature.function.information_theoretical_based.FCBF import fcbf

    return fcbf(X, y, mode="index")


def mufs_fcbf(X: Ints, y: Ints) -> Ints:
    from mufs import MUFS

    return np.sort(MUFS(max_features=X.shape[1], discrete=True).fcbf(X, y, 1e-7).get_results())


def mrmrs_quotient(X: Floats, y: Ints, k: int) -> Ints:
    import polars
    from mrmrs import mrmr

    found = mrmr(X=polars.DataFrame(X), y=polars.Series("y", y), number_of_features=k, task_type="classification")
    return np.sort([int(feature.name.split("_")[-1]) for feature in found])


def rows() -> Iterator[Row]:
    for data in inputs.single():
        part, work = data.corner(columns=1000), "`cfs`, on at most 1,000 columns"
        cfs = partial(subset, "cfs", part.X, part.y)
        yield race(work, part, "Weka", cfs, partial(weka.fit, "CFS", part.dense, part.y), target=3)
        theirs = partial(fast_select_cfs, part.dense, part.y)
        yield race(work, part, "fast-select", cfs, theirs, OTHER_BINS, 3)
        cfs = partial(cfs, binning="equal_width", bins=10, locally_predictive=False)
        same: Any = FEW_VALUES if data.name in ("pcmac", "prostate_ge") else np.array_equal
        yield race("The same, with fast-select's settings", part, "fast-select", cfs, theirs, same, 3)
        part, work = data.corner(columns=60), "`fcbf`, on at most 60 columns"
        codes, y = shapes.discretise(part.X), data.y
        fcbf = partial(subset, "fcbf", codes, y, binning="equal_width")
        yield race(work, part, "scikit-feature", fcbf, partial(skfeature_fcbf, dense(codes), y), TRUNCATES, 3)
        yield race(work, part, "mufs", fcbf, partial(mufs_fcbf, dense(codes), y), target=3)
        k = shapes.n_select(data.X.shape[1])
        ours = partial(subset, "new_mrmr", data.X, y, n_features=k, **F_OVER_R)
        yield race("`new_mrmr`", data, "mrmrs", ours, partial(mrmrs_quotient, data.dense, y, k))
