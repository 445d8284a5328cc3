"""Reading files. pandas makes none of our checks, so reading CSV may take half as long again."""

import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import arff
import numpy as np
import pandas as pd
from scipy import sparse

import fsbench
from benchmarks import inputs, weka
from benchmarks.harness import Row, race
from benchmarks.inputs import Input
from fsbench.arrays import Floats, Matrix
from fsbench.data.training import dense


def ours(path: Path) -> Floats:
    return fsbench.load_dataset(path).matrix


def by_liac(path: Path, kind: int) -> list[object]:
    with path.open() as file:
        return arff.load(file, return_type=kind)["data"]


def same(matrix: Floats, table: object) -> bool:
    return np.allclose(dense(matrix), pd.DataFrame(table).iloc[:, :-1])


def same_entries(matrix: Matrix, found: list[dict[int, float]]) -> bool:
    return [list(row) for row in matrix.tolil().rows] == [[j for j in row if j < matrix.shape[1]] for row in found]


def sparse_arff(data: Input, path: Path) -> None:
    table = sparse.hstack([data.X, data.y[:, None]]).tolil()
    lines = (
        "{" + ",".join(map("{} {:.6g}".format, *row, strict=False)) + "}"
        for row in zip(table.rows, table.data, strict=True)
    )
    header = [f"@attribute f{j} numeric" for j in range(data.X.shape[1])]
    header += [f"@attribute class {{{','.join(map(str, range(data.y.max() + 1)))}}}"]
    path.write_text("\n".join(["@relation sparse", *header, "@data", *lines]))


def rows() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        for data in inputs.single():
            if data.kind == "sparse":
                sparse_arff(data, path := Path(folder, "sparse.arff"))
                theirs = partial(by_liac, path, arff.LOD)
                yield race("Reading ARFF", data, "liac-arff", partial(ours, path), theirs, same_entries)
                continue
            data.write_csv(path := Path(folder, "data.csv"))
            yield race("Reading CSV", data, "pandas", partial(ours, path), partial(pd.read_csv, path), same, 1 / 1.5)
            path = weka.write_arff(data.X, data.y, digits=7)
            yield race("Reading ARFF", data, "liac-arff", partial(ours, path), partial(by_liac, path, arff.DENSE), same)
