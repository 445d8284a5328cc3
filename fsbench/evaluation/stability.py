"""How alike a selector's results are across resamples.

Pairs of resamples are dependent, so each interval comes from a jackknife that leaves out one resample at a time.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from scipy import special, stats

from fsbench.arrays import Floats, Ints

type Jackknife = tuple[float, Floats] | None
"""A value and its leave-one-out values; None where the measure is not defined."""


@dataclass(frozen=True)
class Resampled:
    """One selector's result on each resample."""

    subsets: Sequence[Ints]
    scores: Floats | None
    """Resamples × features; None unless the method scores every feature."""
    width: int

    @cached_property
    def sizes(self) -> Floats:
        return np.array([len(subset) for subset in self.subsets], dtype=float)

    @cached_property
    def overlaps(self) -> Floats:
        """The number of features that each two resamples share."""
        used, columns = np.unique(np.concatenate(self.subsets), return_inverse=True)
        chosen = np.zeros((len(self.subsets), len(used)))
        chosen[np.repeat(np.arange(len(chosen)), self.sizes.astype(int)), columns] = 1
        return chosen @ chosen.T


class Estimate(NamedTuple):
    value: float
    low: float
    high: float


def _mean_over_pairs(similarity: Floats) -> Jackknife:
    m = len(similarity)
    sums = similarity.sum(axis=1) - similarity.diagonal()
    return sums.sum() / (m * (m - 1)), (sums.sum() - 2 * sums) / ((m - 1) * (m - 2))


def _mean_correlation(vectors: Floats) -> Jackknife:
    """A resample in which all features score the same agrees with no other: its pairs count as 0."""
    if vectors.shape[1] < 2 or (varied := np.ptp(vectors, axis=1) > 0).sum() < 2:
        return None
    centred = vectors - vectors.mean(axis=1, keepdims=True)
    unit = centred / np.where(varied, np.linalg.norm(centred, axis=1), np.inf)[:, None]
    return _mean_over_pairs(unit @ unit.T)


def pearson(runs: Resampled) -> Jackknife:
    """Mean correlation of the scores."""
    return None if runs.scores is None else _mean_correlation(runs.scores[:, np.isfinite(runs.scores).all(axis=0)])


def spearman(runs: Resampled) -> Jackknife:
    """Mean correlation of the scores' average ranks."""
    return None if runs.scores is None else _mean_correlation(stats.rankdata(runs.scores, axis=1))


def tanimoto(runs: Resampled) -> Jackknife:
    """Mean size of the intersection over that of the union."""
    union = runs.sizes[:, None] + runs.sizes - runs.overlaps
    return _mean_over_pairs(np.where(union > 0, runs.overlaps / union, 1)) if runs.sizes.any() else None


def nogueira(runs: Resampled) -> Jackknife:
    """1 - the variance of the selection frequencies over what random subsets of the mean size would give."""

    def index(m: int, picks: Any, squares: Any) -> Floats:
        share = picks / (m * runs.width)
        return 1 - (picks / m - squares / m**2) * m / (m - 1) / (runs.width * share * (1 - share))

    m, picks, squares = len(runs.sizes), runs.sizes.sum(), runs.overlaps.sum()
    if picks in (0, m * runs.width):
        return None
    without = squares - 2 * runs.overlaps.sum(axis=1) + runs.sizes
    return float(index(m, picks, squares)), index(m - 1, picks - runs.sizes, without)


def kuncheva(runs: Resampled) -> Jackknife:
    """Mean overlap, corrected for chance. It is defined for subsets of one size, where it equals Nogueira's."""
    return nogueira(runs) if np.ptp(runs.sizes) == 0 else None


MEASURES: dict[str, Callable[[Resampled], Jackknife]] = {
    measure.__name__: measure for measure in (pearson, spearman, tanimoto, nogueira, kuncheva)
}
ON_SCORES = ("pearson", "spearman")


def estimate(measure: str, runs: Resampled) -> Estimate | None:
    """A measure with its 95% interval, or None if these results cannot support it."""
    with np.errstate(divide="ignore", invalid="ignore"):  # two resamples have a value but no interval
        if (found := MEASURES[measure](runs)) is None:
            return None
        value, left_out = found
        m = len(left_out)
        margin = special.stdtrit(m - 1, 0.975) * np.sqrt((m - 1) * left_out.var()) if m > 2 else np.nan
    value = min(value, 1.0)
    return Estimate(*np.clip([value, value - margin, value + margin], 0 if measure == "tanimoto" else -1, 1).tolist())
