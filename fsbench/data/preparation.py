"""Scaling, imputation and one-hot encoding. Each is fitted on training rows and applies to any rows."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from scipy import sparse

from fsbench.arrays import Bools, Floats, Ints, Matrix
from fsbench.data.training import Training, dense, shared, shared_by_labels

type Scale = Literal["minmax", "standard", "none"]


@shared_by_labels
def moments(train: Training) -> tuple[Floats, Floats]:
    """Each feature's mean and population variance over its known values; 0 and 0 if it has none."""
    X = train.matrix
    if sparse.issparse(X):
        from sklearn.utils.sparsefuncs import mean_variance_axis

        mean, variance = (np.nan_to_num(moment) for moment in mean_variance_axis(X, axis=0))
    elif train.complete:
        mean, variance = X.mean(axis=0), X.var(axis=0)
    else:
        known = np.maximum((~np.isnan(X)).sum(axis=0), 1)
        mean = np.nansum(X, axis=0) / known
        variance = np.nansum((X - mean) ** 2, axis=0) / known
    return np.where(train.constant, np.nan_to_num(train.bounds[0]), mean), np.where(train.constant, 0, variance)


def scaled(matrix: Matrix, train: Training, scale: Scale) -> Matrix:
    """`matrix` with its numeric features on the training rows' scale. Sparse data is not shifted."""
    if scale == "none":
        return matrix
    if scale == "minmax":
        shift, unit = np.nan_to_num(train.bounds[0]), train.bounds[1] - train.bounds[0]
    else:
        shift, unit = moments(train)[0], np.sqrt(moments(train)[1])
    numeric = train.levels == 0
    shift, unit = np.where(numeric, shift, 0), np.where(numeric & (unit > 0), unit, 1)
    if sparse.issparse(matrix):
        return _with_data(matrix, matrix.data / unit[matrix.indices])
    return (matrix - shift) / unit


def rescaled(train: Training, scale: Scale) -> Training:
    if scale == "none":
        return train
    unlabelled = None if train.unlabelled is None else scaled(train.unlabelled, train, scale)
    return replace(train, matrix=scaled(train.matrix, train, scale), unlabelled=unlabelled, whole=train.integral)


@shared_by_labels
def typical_values(train: Training) -> Floats:
    """What stands in for a missing value: the mean, or a nominal feature's commonest value."""
    values = moments(train)[0].copy()
    binary = (train.levels > 0) & (train.levels <= 2)
    values[binary] = values[binary] > 0.5
    for f in np.flatnonzero(train.levels > 2):
        column = dense(train.matrix[:, [f]])
        values[f] = np.bincount(column[~np.isnan(column)].astype(int), minlength=1).argmax()
    return values


def imputed(matrix: Matrix, typical: Floats) -> Matrix:
    if sparse.issparse(matrix):
        return _with_data(matrix, np.where(np.isnan(matrix.data), typical[matrix.indices], matrix.data))
    missing = np.isnan(matrix)
    return np.where(missing, typical, matrix) if missing.any() else matrix


@shared_by_labels
def filled(train: Training) -> Matrix:
    """The training matrix with no missing value."""
    return train.matrix if train.complete else imputed(train.matrix, typical_values(train))


def blank(train: Training) -> Bools:
    """The features that tell nothing even to a model that sees missing values: constant, with no gaps or only gaps."""
    return train.constant & (~train.incomplete | np.isnan(train.bounds[0]))


@dataclass(frozen=True)
class OneHot:
    """Makes plain numbers of any rows: imputes, and gives a column to each value of a nominal feature.

    A feature with two values is already an indicator and stays one column.
    """

    typical: Floats
    source: Ints
    """The feature that each output column comes from."""
    value: Floats
    """The code that each output column indicates; NaN for a column that is copied."""

    def apply(self, matrix: Matrix) -> Matrix:
        return self.with_gaps(imputed(matrix, self.typical))

    def with_gaps(self, matrix: Matrix) -> Matrix:
        """Encode without imputing. A missing nominal value is missing in each of its feature's columns."""
        copied = np.isnan(self.value)
        if copied.all():
            return matrix
        codes = dense(matrix[:, self.source[~copied]])
        indicators = np.equal(codes, self.value[~copied], out=codes, where=~np.isnan(codes))
        if sparse.issparse(matrix):
            both = sparse.hstack([matrix[:, self.source[copied]], sparse.csr_array(indicators)], format="csr")
            return both[:, np.argsort(np.argsort(~copied, kind="stable"))]
        out = np.take(matrix, self.source, axis=1)
        out[:, ~copied] = indicators
        return out


@shared_by_labels
def one_hot(train: Training) -> OneHot:
    spans = np.where(train.levels > 2, train.levels, 1)
    source = np.repeat(np.arange(train.width), spans)
    code = np.arange(len(source)) - (np.cumsum(spans) - spans)[source]
    return OneHot(typical_values(train), source, np.where(train.levels[source] > 2, code, np.nan))


def _with_data(matrix: Matrix, data: Floats) -> Matrix:
    return sparse.csr_array((data, matrix.indices, matrix.indptr), shape=matrix.shape)


type Input = Literal["missing", "nominal", "sparse"]

EVERY_INPUT: tuple[Input, ...] = "missing", "nominal", "sparse"


@dataclass(frozen=True)
class Preparation:
    """Removes from any rows the kinds of input that a method does not take."""

    typical: Floats | None
    """What stands in for missing values, unless the method takes them."""
    encoding: OneHot | None
    """The one-hot columns, unless the method takes nominal features or none has more than two values."""
    takes_nominal: bool
    takes_sparse: bool

    def apply(self, matrix: Matrix) -> Matrix:
        matrix = matrix if self.typical is None else imputed(matrix, self.typical)
        matrix = matrix if self.encoding is None else self.encoding.with_gaps(matrix)
        return matrix if self.takes_sparse else dense(matrix)

    def training(self, train: Training) -> Training:
        source = np.arange(train.width) if self.encoding is None else self.encoding.source
        return replace(
            train,
            matrix=self.apply(train.matrix),
            levels=train.levels if self.takes_nominal else np.zeros(len(source), np.int64),
            whole=None if train.whole is None else train.whole[source],
            unlabelled=None if train.unlabelled is None else self.apply(train.unlabelled),
        )


def preparation_for(train: Training, inputs: tuple[Input, ...]) -> Preparation | None:
    """Fit the preparation for a method that takes these inputs. Return None if it takes them all."""
    if set(inputs) == set(EVERY_INPUT):
        return None
    typical = None if "missing" in inputs else typical_values(train)
    encoding = one_hot(train) if "nominal" not in inputs and (train.levels > 2).any() else None
    return Preparation(typical, encoding, "nominal" in inputs, "sparse" in inputs)


def prepared(train: Training, inputs: tuple[Input, ...]) -> tuple[Training, Preparation | None]:
    """Return the training rows with only these inputs, and how they were made so. Usually nothing need be done."""
    unwanted = (
        ("sparse" not in inputs and sparse.issparse(train.matrix))
        or ("nominal" not in inputs and train.levels.any())
        or ("missing" not in inputs and (not train.complete or train.unlabelled is not None))
    )
    return _prepared(train, inputs) if unwanted else (train, None)


@shared
def _prepared(train: Training, inputs: tuple[Input, ...]) -> tuple[Training, Preparation | None]:
    preparation = preparation_for(train, inputs)
    return (train if preparation is None else preparation.training(train)), preparation
