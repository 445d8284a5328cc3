"""FCBF and CFS, which weigh a feature's symmetrical uncertainty with the class against that with other features.

SU(a,b) = 2 I(a;b) / (H(a) + H(b)).
"""

from collections.abc import Callable
from functools import cache
from typing import ClassVar, NamedTuple

import numpy as np
from scipy import sparse

from fsbench.arrays import Floats, Ints
from fsbench.data.preparation import one_hot
from fsbench.data.tasks import NUMERIC, ONE_TARGET, Tasks
from fsbench.data.training import Training, shared
from fsbench.kernels.contingency import uncertainties
from fsbench.parameters import Count
from fsbench.selectors.base import Returns, Selection, selector
from fsbench.selectors.entropy import mdl_codes
from fsbench.selectors.information.binning import Binning, chunks
from fsbench.selectors.information.criteria import share
from fsbench.selectors.information.engine import Binned
from fsbench.selectors.information.forward import TIE
from fsbench.selectors.information.tables import Tables
from fsbench.selectors.scatter import encoded, per_feature
from fsbench.selectors.similarity import Correlations
from fsbench.selectors.targets import target_correlations, value_shares


class Uncertainties(NamedTuple):
    relevance: Floats
    """SU(f,l) for every feature, averaged over the targets."""
    redundancy: Callable[[int, Ints], Floats]
    """SU(s,f) for one feature s and some others."""


def of_tables(info: Tables) -> Uncertainties:
    def redundancy(pivot: int, others: Ints) -> Floats:
        pair = info.with_feature(pivot, targets=False)
        return share(2 * pair.redundancy, info.entropy + pair.pivot_entropy)[others]

    return Uncertainties(share(2 * info.information, info.entropy + info.target_entropy).mean(axis=0), redundancy)


@shared
def as_weka(train: Training) -> Uncertainties:
    """After MDL discretisation, with missing values spread over the known ones."""
    pieces = [train]
    if sparse.issparse(train.matrix):
        pieces = map(train.with_columns, chunks(train, np.arange(train.width)))  # type: ignore[assignment]
    # MDL leaves most features of a wide table in one bin. Those have no SU with anything, so they share row 0.
    kept: list[Ints] = [np.zeros((1, train.n_rows), np.int32)]
    counts = []
    for own in map(mdl_codes, pieces):
        counts.append(own.max(axis=1) + 1)
        kept.append(own[counts[-1] > 1])
    codes, count = np.concatenate(kept), np.concatenate(counts)
    bins, home = np.append(1, count[count > 1]), np.cumsum(count > 1) * (count > 1)

    def against(pivot: Ints, pivot_bins: int, others: Ints | slice) -> Floats:
        found, rows = np.zeros(len(codes)), home[others]
        if pivot_bins > 1:
            uncertainties(codes, bins, rows[rows > 0], pivot, pivot_bins, found)
        return found[rows]

    relevance = against(train.y.astype(np.int32), train.n_classes, slice(None))
    return Uncertainties(relevance, lambda s, others: against(codes[home[s]], bins[home[s]], others))


def of_correlations(train: Training) -> Uncertainties:
    """Put absolute Pearson correlations in place of SU. A nominal feature averages over its values' indicators."""
    correlations, shares, source = Correlations.of(encoded(train)), value_shares(train), one_hot(train).source

    def redundancy(pivot: int, others: Ints) -> Floats:
        own = slice(*np.searchsorted(source, [pivot, pivot + 1]))
        return per_feature(train, shares[own] @ np.abs(correlations.rows(own)) * shares)[others]

    return Uncertainties(target_correlations(train), redundancy)


class UncertaintyFilter(Binned):
    """The base of FCBF and CFS, which choose their own number of features by symmetrical uncertainty."""

    tasks: ClassVar[Tasks] = ONE_TARGET
    returns: ClassVar[Returns] = "own"

    binning: Binning = "mdl"

    def uncertainties(self, train: Training) -> Uncertainties:
        return as_weka(self.with_counted_target(train)) if self.binning == "mdl" else of_tables(self.tables(train))

    def candidates(self, train: Training) -> Ints:
        return self.tie_order(train.width) if self.ties == "weka" else self.varying_and_constant(train)[0]


@selector("fcbf", cite="yu2003", fidelity="verified")
class FCBF(UncertaintyFilter):
    """The fast correlation-based filter, which removes each feature that a better feature makes redundant.

    Features are taken in descending order of SU(f,y), their symmetrical uncertainty with the class. Each feature s that
    is kept removes every later f with SU(s,f) ≥ SU(f,y). The scores are SU(f,y), so `threshold` is the paper's delta.

    With the default binning, features are cut and missing values spread as for `symmetrical_uncertainty`. After binning
    it costs O(n d) for each feature that it keeps. A numeric target is cut into three classes of equal frequency, or
    into `bins` under another binning.
    """

    def pick(self, train: Training, size: int) -> Selection:
        relevance, redundancy = self.uncertainties(train)
        scores, left, kept = np.maximum(relevance, 0).round(12), self.candidates(train), list[int]()
        left = left[np.argsort(-scores[left], kind="stable")]
        while len(left) and len(kept) < size:
            kept.append(left[0])
            left = left[1:][redundancy(left[0], left[1:]) < scores[left[1:]] - TIE]
        return Selection(np.array(kept, np.int64), scores)


class _Subset(NamedTuple):
    merit: float
    members: list[int]
    overlap: Floats
    """For every feature, the sum of its r with all members but the last."""
    pairs: float
    """The sum of r over pairs of members."""


def _best_first(relevance: Floats, between: Callable[[int], Floats], patience: int) -> tuple[list[int], float]:
    """Weka's forward search: an open list of `patience` subsets, no closed list, and a margin for a new best."""
    waiting = [_Subset(0.0, [], np.zeros(len(relevance)), 0.0)]
    best, record, stale = list[int](), 0.0, 0
    while waiting and stale < patience:
        _, members, overlap, pairs = waiting.pop(0)
        overlap = overlap + between(members[-1]) if members else overlap
        at = np.array(members, np.int64)
        merits = (relevance[at].sum() + relevance) / np.sqrt(len(members) + 1 + 2 * pairs + 2 * overlap)
        merits[at] = -1
        stale += 1
        for f in (merits > record).nonzero()[0].tolist():
            if merits[f] - record > 1e-5:
                best, record, stale = [*members, f], merits[f], 0
        for f in (-merits).argsort(kind="stable")[: min(patience, len(merits) - len(members))].tolist():
            waiting.append(_Subset(merits[f], [*members, f], overlap, pairs + overlap[f]))
        waiting = sorted(waiting, key=lambda subset: -subset.merit)[:patience]
    return best, float(record)


def _rounded(values: Floats, instead_of_zero: float) -> Floats:
    return np.where(values < 1e-6, instead_of_zero, values.astype(np.float32))


@selector("cfs", cite="hall1999", fidelity="verified")
class CFS(UncertaintyFilter):
    """Correlation-based selection: searches for features that correlate with the class but not with each other.

    A best-first search looks for the subset S with the highest merit, Σ r(f,y) / sqrt(|S| + 2 Σ r(f,g)), where r is
    symmetrical uncertainty. The defaults give the subsets of Weka's CfsSubsetEval with BestFirst. As in Weka, r is
    rounded to float32, and two independent features have r = 1.

    The search ends after `patience` steps without a better subset. With `locally_predictive`, the other features are
    then tried in descending order of r(f,y). Each is added unless its r with a selected feature is greater than that.

    The subset is ordered by the scores, r(f,y), and `details_` has the search's own subset and merit. After binning it
    costs O(n d) for each feature that the search expands, and keeps no d × d matrix.

    With a numeric target nothing is binned, and r is the absolute Pearson correlation, which is Hall's form for
    regression. Every feature counts as standardised, and two uncorrelated features have r = 0.

    Examples
    --------
    >>> import fsbench
    >>> data = fsbench.load_dataset("sonar")
    >>> selector = fsbench.make_selector("cfs").fit(data.X, data.y)  # it chooses the number of features
    >>> selector.transform(data.X).shape
    (208, 19)
    """

    patience: Count = 5
    """The best-first search stops after this many steps in a row without a better subset."""
    locally_predictive: bool = True
    """Whether a last pass adds each feature that correlates at least as much with the target as with any chosen one."""

    def pick(self, train: Training, size: int) -> Selection:
        numeric, columns = train.task in NUMERIC, self.candidates(train)
        scores, redundancy = of_correlations(train) if numeric else self.uncertainties(train)
        scores = _rounded(scores, 0).astype(float)
        relevance = scores[columns]
        between = cache(lambda s: _rounded(redundancy(int(columns[s]), columns), 0 if numeric else 1))
        found, merit = _best_first(relevance, between, self.patience)
        ranking, chosen = np.argsort(-relevance, kind="stable"), np.zeros(len(columns), bool)
        chosen[found] = True
        left, unapplied = ranking[~chosen[ranking]], list(found)
        while self.locally_predictive and len(left):
            if unapplied:
                left = left[between(unapplied.pop())[left] <= relevance[left]]
            else:
                chosen[left[0]], unapplied, left = True, [left[0]], left[1:]
        details = {"search_subset": sorted(columns[found].tolist()), "search_merit": merit}
        return Selection(columns[ranking[chosen[ranking]]], scores, details)
