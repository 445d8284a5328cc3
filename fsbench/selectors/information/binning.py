"""Where each feature is cut. A value equal to a cut belongs to the lower bin, and missing values have their own."""

from collections.abc import Iterator
from typing import Literal

import numpy as np

from fsbench.arrays import Bools, Floats, Ints
from fsbench.data.label_sets import powerset
from fsbench.data.training import Training, dense, shared, take_columns
from fsbench.selectors.entropy import mdl_codes

type Binning = Literal["equal_frequency", "equal_width", "mdl"]

FEW_CODES = 10
"""A feature of whole numbers with at most this many different values is taken to be coded already."""


def chunks(train: Training, columns: Ints) -> Iterator[Ints]:
    """Few enough columns at a time that a dense copy of them is small. Their number is a multiple of 32."""
    step = 32 * max(1, 2**16 // train.n_rows)
    return (columns[start : start + step] for start in range(0, len(columns), step))


def _equal_frequency(values: Floats, bins: int) -> Bools:
    """A bin ends with the last copy of each quantile element; for two bins, that is the median element."""
    known = (~np.isnan(values)).sum(axis=1, keepdims=True)
    quantiles = np.take_along_axis(values, np.maximum(-(-known * np.arange(1, bins) // bins) - 1, 0), axis=1)
    ends = np.zeros(values.shape, bool)
    for quantile in quantiles.T[:, :, None]:
        up_to = (values <= quantile).sum(axis=1, keepdims=True)
        # Nothing lies above the greatest value, so a bin ends just below it instead.
        up_to = np.where(up_to < known, up_to, (values < quantile).sum(axis=1, keepdims=True))
        np.put_along_axis(ends, up_to - 1, True, axis=1)
    return ends[:, :-1]


def _cut_sorted(train: Training, columns: Ints, bins: int, binning: Binning) -> Floats:
    values = dense(take_columns(train.matrix, columns)).T.copy()
    values.sort(axis=1)
    rises = values[:, :-1] < values[:, 1:]
    distinct = rises.sum(axis=1) + 1
    as_they_are = (distinct <= (2 if binning == "mdl" else bins)) | (train.integral[columns] & (distinct <= FEW_CODES))
    if binning == "equal_width":
        ends = rises & as_they_are[:, None]
    elif binning == "equal_frequency":
        ends = rises & (as_they_are[:, None] | _equal_frequency(values, bins))
    else:
        part = train.with_columns(columns)
        part = powerset(part)[0] if train.task == "multilabel" else part
        codes = np.take_along_axis(mdl_codes(part), part.sorted_rows, axis=1)
        ends = rises & (as_they_are[:, None] | (codes[:, :-1] < codes[:, 1:]))
    feature, position = np.nonzero(ends)
    slot = np.arange(len(feature)) - np.searchsorted(feature, feature)
    cuts = np.full((len(columns), max(bins - 1, slot.max(initial=0) + 1)), np.inf)
    cuts[feature, slot] = values[feature, position]
    if binning == "equal_width":
        low, high = (bound[columns[~as_they_are], None] for bound in train.bounds)
        # An edge opens its bin, as in a histogram. The margin keeps rounding from deciding values that lie on one.
        cuts[~as_they_are, : bins - 1] = low + (high - low) * (np.arange(1, bins) / bins - 1e-12)
    return cuts


@shared
def cut_groups(train: Training, bins: int, binning: Binning) -> list[tuple[Ints, Floats]]:
    """Columns with about as many bins as each other, and their cuts (columns × cuts, filled up with infinity)."""
    low, high = train.bounds
    steps = np.nan_to_num(high - low)
    coded = (train.levels > 0) | train.constant | ((steps < FEW_CODES) & train.integral & (train.whole is None))
    pieces = [(part, _cut_sorted(train, part, bins, binning)) for part in chunks(train, np.flatnonzero(~coded))]
    counts = np.where(coded, steps, 0).astype(np.int64)
    for part, cuts in pieces:
        counts[part] = np.isfinite(cuts).sum(axis=1)
    # An infinite cut parts the known values from the missing ones.
    planes = np.maximum(counts + train.incomplete, 1)
    tiers = np.ceil(np.log(np.maximum(planes, 4)) / np.log(4) - 1e-9)
    groups: list[tuple[Ints, Floats]] = []
    for tier in np.unique(tiers) if tiers.max() > 1 else (1,):
        columns = np.flatnonzero(tiers == tier)
        offsets = np.arange(planes[columns].max())
        cuts = np.where(offsets < counts[columns, None], low[columns, None] + offsets, np.inf)
        for part, own in pieces:
            here, width = tiers[part] == tier, min(own.shape[1], len(offsets))
            cuts[np.searchsorted(columns, part[here]), :width] = own[here, :width]
        groups.append((columns, cuts))
    return groups


@shared
def bin_codes(train: Training, bins: int, binning: Binning) -> Ints:
    """Features × rows: each value's bin as a number, for methods that the bit sets of `tables.py` cannot serve."""
    codes = np.zeros((train.width, train.n_rows), np.int32)
    for columns, cuts in cut_groups(train, bins, binning):
        values, own = train.columns[columns], np.zeros((len(columns), train.n_rows), np.int32)
        for cut in cuts.T:
            own += ~(values <= cut[:, None])
        codes[columns] = own
    return codes
