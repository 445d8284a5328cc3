"""Files of bare arrays: MATLAB, as feature-selection papers share it, NumPy and svmlight."""

import io
import zipfile
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from fsbench.data.training import dense
from fsbench.errors import InputError
from fsbench.loading.files import read_bytes, read_text
from fsbench.loading.sheet import Sheet
from fsbench.loading.source import Source

MAX_SPARSE_WIDTH = 5_000_000
_SPLIT = (("train_data", "train_target"), ("test_data", "test_target"))
_WHOLE = (
    ("x", "y"),
    ("data", "target"),
    ("data", "targets"),
    ("data", "labels"),
    ("features", "labels"),
    ("fea", "gnd"),
)


def read_matlab(path: Path, source: Source) -> Sheet:
    from scipy.io import loadmat

    content = io.BytesIO(read_bytes(path))
    try:
        variables = loadmat(content, spmatrix=False)
    except Exception as error:  # SciPy raises many kinds on a damaged file
        raise InputError(f"{path}: cannot be read as a MATLAB file ({error}). Save it with `save -v7`.") from None
    return sheet_of_arrays(path, {name: value for name, value in variables.items() if not name.startswith("__")})


def sheet_of_arrays(path: Path, variables: dict[str, Any]) -> Sheet:
    """Features and targets by their usual names. Label matrices may be rows × labels or labels × rows."""
    arrays = {name.lower(): value for name, value in variables.items()}
    layouts = [_SPLIT, *((pair,) for pair in _WHOLE)]
    layout = next((pairs for pairs in layouts if all(name in arrays for pair in pairs for name in pair)), None)
    if layout is None:
        raise InputError(
            f"{path}: it holds {', '.join(variables) or 'nothing'}. Name the arrays X and Y, or train_data, "
            "train_target, test_data and test_target."
        )
    features, targets = zip(*(_pair(path, arrays[x], arrays[y], y) for x, y in layout), strict=True)
    if len({(x.shape[1], y.shape[1]) for x, y in zip(features, targets, strict=True)}) > 1:
        raise InputError(f"{path}: the training and the test arrays differ in width. Give both the same columns.")
    y, levels = np.concatenate(targets), None
    if y.dtype.kind in "OSU":
        text = np.array(
            [str(np.ravel(value)[0]).strip() for value in y.astype(object if y.dtype.kind == "O" else str).flat]
        )
        values, codes = np.unique(text, return_inverse=True)
        y, levels = codes.reshape(y.shape), tuple(values.tolist())
    if sparse.issparse(features[0]):
        matrix = sparse.csr_array(
            sparse.hstack([sparse.vstack([sparse.csr_array(x) for x in features]), sparse.csr_array(y)]), dtype=float
        )
    else:
        matrix = np.hstack([np.vstack([dense(x) for x in features]), y], dtype=float)
    d, q = features[0].shape[1], y.shape[1]
    labels = [f"y{j}" for j in range(q)] if q > 1 else []
    return Sheet(
        path,
        [f"x{j}" for j in range(d)] + (labels or ["class"]),
        [None if j < d else levels for j in range(d + q)],
        matrix,
        place=lambda row: f"{path}, row {row + 1}",
        labels=labels,
        n_train=features[0].shape[0] if len(features) > 1 else None,
    )


def _pair(path: Path, X: Any, y: Any, name: str) -> tuple[Any, np.ndarray]:
    if X.ndim != 2 or X.dtype.kind not in "biuf" or 0 in X.shape:
        raise InputError(f"{path}: the features must be a matrix of numbers, with a row for each sample.")
    y, n = np.atleast_2d(dense(y)), X.shape[0]
    if y.ndim > 2 or n not in y.shape:
        raise InputError(f"{path}: {name} is {y.shape} for {n} rows of features. Give each sample a row, and a target.")
    if y.shape[0] == y.shape[1] > 1 and name != "y":
        raise InputError(
            f"{path}: {name} is square, so its rows could be samples or labels. Save the data as ARFF or CSV."
        )
    return X, y if len(y) == n else y.T


def read_numpy(path: Path, source: Source) -> Sheet:
    """An .npz file names its arrays as a MATLAB file does. An .npy file is one matrix, with the target in a column."""
    content = io.BytesIO(read_bytes(path))
    try:
        loaded = np.load(content, allow_pickle=False)
        arrays = loaded if isinstance(loaded, np.ndarray) else dict(loaded)
    except (ValueError, OSError, EOFError, MemoryError, zipfile.BadZipFile) as error:
        raise InputError(
            f"{path}: cannot be read ({error}). Save arrays of numbers or strings with numpy.savez."
        ) from None
    if isinstance(arrays, dict):
        return sheet_of_arrays(path, arrays)
    if arrays.ndim != 2:
        raise InputError(f"{path}: it must hold a matrix, with the target in the last column.")
    return sheet_of_arrays(path, {"X": arrays[:, :-1], "y": arrays[:, -1]})


def _svmlight_arrays(path: Path) -> tuple[Any, Any]:
    from sklearn.datasets import load_svmlight_file

    text = read_text(path)
    try:
        return load_svmlight_file(io.BytesIO(text.encode()), multilabel=True, zero_based=True)
    except (ValueError, OverflowError) as error:
        for number, line in enumerate(text.split("\n"), 1):
            try:
                load_svmlight_file(io.BytesIO(line.encode()), multilabel=True, zero_based=True)
            except ValueError, OverflowError:
                raise InputError(
                    f"{path}:{number}: {error}. A row is TARGET INDEX:VALUE ..., by rising index."
                ) from None
        raise


def read_svmlight(path: Path, source: Source) -> Sheet:
    """A test file is read here too, because only the two together show how many features and labels there are."""
    parts = [_svmlight_arrays(file) for file in (path, source.test) if file is not None]
    width, sets = max(X.shape[1] for X, _ in parts), [labels for _, own in parts for labels in own]
    if width > MAX_SPARSE_WIDTH:
        raise InputError(
            f"{path}: it has the index {width - 1:,}, and the limit is {MAX_SPARSE_WIDTH:,}. Renumber them."
        )
    X = sparse.vstack([sparse.csr_array((X.data, X.indices, X.indptr), (X.shape[0], width)) for X, _ in parts], "csr")
    training, training_sets = parts[0]
    if all(len(labels) == 1 for labels in training_sets):
        if any(len(labels) > 1 for labels in sets):
            raise InputError(f"{source.test}: a row has several targets, but those of {path} have one each. Keep one.")
        y = np.array([labels or (np.nan,) for labels in sets])
    else:
        from sklearn.preprocessing import MultiLabelBinarizer

        y = MultiLabelBinarizer().fit_transform(sets)
    one_based = training.nnz and training.indices.min() > 0
    unknown = bool(one_based and X.indices.min() == 0)
    return replace(
        sheet_of_arrays(path, {"X": X[:, 1:] if one_based else X, "y": y}),
        n_train=training.shape[0] if source.test else None,
        includes_test=True,
        notes=["left out the index 0, which only the test file uses."] * unknown,
        open_ended=True,
    )
