"""The information criteria beside the R package praznik, whose conversion to factors is not timed."""

import json
import os
import subprocess
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np

import fsbench
from benchmarks import inputs, shapes
from benchmarks.harness import Row, Timed, race
from fsbench.arrays import Ints, Matrix
from fsbench.data.training import dense

PRAZNIK = """
args <- commandArgs(TRUE); d <- read.csv(args[1], header = FALSE); k <- as.integer(args[2])
y <- factor(d[[ncol(d)]]); X <- as.data.frame(lapply(d[-ncol(d)], factor))
for (method in list(praznik::MRMR, praznik::JMI, praznik::CMIM, praznik::DISR)) {
  times <- replicate(5, { start <- Sys.time(); found <<- method(X, y, k = k, threads = 1); Sys.time() - start })
  cat("[", min(times), ",[", paste(found$selection - 1, collapse = ","), "]]\\n")
}
"""


def praznik(X: Ints, y: Ints, k: int) -> list[Timed]:
    with tempfile.TemporaryDirectory() as folder:
        np.savetxt(data := Path(folder, "data.csv"), np.column_stack([X, y]), "%d", ",")
        (script := Path(folder, "time.R")).write_text(PRAZNIK)
        command = [os.environ.get("RSCRIPT", "Rscript"), str(script), str(data), str(k)]
        done = subprocess.run(command, check=False, capture_output=True, text=True)
    if done.returncode:
        raise ImportError(done.stderr)
    return [Timed(*json.loads(line)) for line in done.stdout.splitlines()]


def order(name: str, k: int, X: Matrix, y: Ints) -> Ints:
    return fsbench.make_selector(name, n_features=k).fit(X, y).order_


def rows() -> Iterator[Row]:
    for data in inputs.single():
        X, k = shapes.discretise(data.X), shapes.n_select(data.X.shape[1])
        for name, theirs in zip(("mrmr", "jmi", "cmim", "disr"), praznik(dense(X), data.y, k), strict=True):
            yield race(f"`{name}`", data, "praznik", partial(order, name, k, X, data.y), lambda t=theirs: t, target=4)
