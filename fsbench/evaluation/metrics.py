"""Performance metrics. Each is a function of an Outcome, with its parameters as keywords; NaN if undefined."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field
from scipy import optimize, stats

from fsbench.arrays import Floats, Ints
from fsbench.data.tasks import CLASSIFICATION, CLUSTERING, MULTILABEL, REGRESSION, SINGLE, Tasks
from fsbench.evaluation.outcome import Outcome
from fsbench.registry import Registry

type ZeroDivision = Literal[0, 1]


@dataclass(frozen=True)
class Metric:
    name: str
    compute: Callable[..., float]
    tasks: Tasks
    higher_is_better: bool
    pooled: bool
    """Whether it needs every class, so that folds are pooled when one of them lacks a class."""


METRICS = Registry[Metric]("metric")


def metric[Function: Callable[..., float]](
    tasks: Tasks, higher: bool = True, pooled: bool = False
) -> Callable[[Function], Function]:
    def register(compute: Function) -> Function:
        METRICS.add(Metric(compute.__name__, compute, tasks, higher, pooled))
        return compute

    return register


def _ratio(above: Any, below: Any, zero_division: int) -> Floats:
    return np.divide(above, below, out=np.full(np.shape(below), float(zero_division)), where=below > 0)


@metric(SINGLE)
def accuracy(outcome: Outcome, /) -> float:
    """Share of rows classified correctly."""
    return float(np.mean(outcome.truth == outcome.labels))


@metric(SINGLE, pooled=True)
def balanced_accuracy(outcome: Outcome, /) -> float:
    """Mean recall of the classes that have test rows."""
    hits, true, _ = outcome.by_class
    return float(np.mean(hits[true > 0] / true[true > 0]))


@metric(CLASSIFICATION, pooled=True)
def macro_f1(outcome: Outcome, /, *, zero_division: ZeroDivision = 0) -> float:
    """Mean F1 of the classes or labels."""
    hits, true, predicted = outcome.by_class
    return float(_ratio(2 * hits, true + predicted, zero_division).mean())


@metric(CLASSIFICATION)
def micro_f1(outcome: Outcome, /, *, zero_division: ZeroDivision = 0) -> float:
    """F1 of the counts summed over classes or labels."""
    hits, true, predicted = (counts.sum() for counts in outcome.by_class)
    return float(_ratio(2 * hits, true + predicted, zero_division))


@metric(CLASSIFICATION, pooled=True)
def roc_auc(outcome: Outcome, /) -> float:
    """Mean area under the ROC curve of each class or label against the rest."""
    truth, (n, width) = outcome.truth, outcome.scores.shape
    positive = truth[:, None] == np.arange(width) if truth.ndim == 1 else truth > 0
    sizes = positive.sum(axis=0)
    if not (both := (sizes > 0) & (sizes < n)).any():
        return np.nan
    wins = (stats.rankdata(outcome.scores, axis=0) * positive).sum(axis=0) - sizes * (sizes + 1) / 2
    return float(np.mean(wins[both] / (sizes * (n - sizes))[both]))


@metric(MULTILABEL)
def subset_accuracy(outcome: Outcome, /) -> float:
    """Share of rows whose predicted set is exactly the true one."""
    hits, true, predicted = outcome.by_row
    return float(np.mean(2 * hits == true + predicted))


@metric(MULTILABEL, higher=False)
def hamming_loss(outcome: Outcome, /) -> float:
    """Share of the row-label pairs that are wrong."""
    return np.count_nonzero(outcome.truth != outcome.labels) / outcome.truth.size


@metric(MULTILABEL)
def jaccard(outcome: Outcome, /, *, zero_division: ZeroDivision = 0) -> float:
    """Mean over rows of the intersection over the union of the two sets; also called example-based accuracy."""
    hits, true, predicted = outcome.by_row
    return float(_ratio(hits, true + predicted - hits, zero_division).mean())


@metric(MULTILABEL)
def precision(outcome: Outcome, /, *, zero_division: ZeroDivision = 0) -> float:
    """Mean over rows of the share of the predicted labels that are true."""
    return float(_ratio(outcome.by_row.hits, outcome.by_row.predicted, zero_division).mean())


@metric(MULTILABEL)
def recall(outcome: Outcome, /, *, zero_division: ZeroDivision = 0) -> float:
    """Mean over rows of the share of the true labels that are predicted."""
    return float(_ratio(outcome.by_row.hits, outcome.by_row.true, zero_division).mean())


@metric(MULTILABEL)
def f_beta(
    outcome: Outcome,
    /,
    *,
    beta: Annotated[float, Field(gt=0)] = 1.0,
    form: Literal["per_row", "of_means"] = "per_row",
    zero_division: ZeroDivision = 0,
) -> float:
    """Mean over rows of the F measure or, with `form: of_means`, the F measure of mean precision and mean recall."""
    hits, true, predicted = outcome.by_row
    if form == "per_row":
        return float(_ratio((1 + beta**2) * hits, beta**2 * true + predicted, zero_division).mean())
    p, r = (part(outcome, zero_division=zero_division) for part in (precision, recall))
    return float(_ratio((1 + beta**2) * p * r, beta**2 * p + r, 0))


def _mean(values: Floats) -> float:
    return float(values.mean()) if len(values) else np.nan


@metric(MULTILABEL, higher=False)
def one_error(outcome: Outcome, /) -> float:
    """Share of rows in which a false label has the top score, alone or tied."""
    return _mean(outcome.by_rank.one_error)


@metric(MULTILABEL, higher=False)
def coverage(outcome: Outcome, /, *, normalise: bool = False) -> float:
    """Mean rank of a row's lowest true label, minus 1; with `normalise`, divided by the number of labels."""
    return _mean(outcome.by_rank.coverage) / (outcome.truth.shape[1] if normalise else 1)


@metric(MULTILABEL, higher=False)
def ranking_loss(outcome: Outcome, /) -> float:
    """Mean share of a row's (true, false) label pairs in which the true one does not score higher."""
    return _mean(outcome.by_rank.ranking_loss)


@metric(MULTILABEL)
def average_precision(outcome: Outcome, /) -> float:
    """Mean over a row's true labels of the share of true ones among the labels ranked at or above it."""
    return _mean(outcome.by_rank.average_precision)


@metric(REGRESSION)
def r2(outcome: Outcome, /) -> float:
    """One minus the squared error, as a share of the test rows' variance. It is 1 for perfect predictions."""
    error, spread = (np.sum((outcome.truth - other) ** 2) for other in (outcome.labels, outcome.truth.mean()))
    if len(outcome.truth) < 2:
        return np.nan
    return float(1 - error / spread) if spread else float(not error)


@metric(REGRESSION, higher=False)
def rmse(outcome: Outcome, /) -> float:
    """Root of the mean squared error, in the target's units."""
    return float(np.sqrt(np.mean((outcome.truth - outcome.labels) ** 2)))


@metric(REGRESSION, higher=False)
def mae(outcome: Outcome, /) -> float:
    """Mean absolute error, in the target's units."""
    return float(np.mean(np.abs(outcome.truth - outcome.labels)))


@metric(CLUSTERING)
def clustering_accuracy(outcome: Outcome, /) -> float:
    """Share of rows in the right cluster, under the best one-to-one matching of clusters to classes."""
    table = outcome.contingency
    return float(table[optimize.linear_sum_assignment(table, maximize=True)].sum() / table.sum())


def _entropy(counts: Ints) -> float:
    shares = counts[counts > 0] / counts.sum()
    return float(-shares @ np.log(shares))


@metric(CLUSTERING)
def nmi(outcome: Outcome, /, *, average: Literal["arithmetic", "geometric", "max"] = "arithmetic") -> float:
    """Mutual information of clusters and classes, divided by the average of their entropies."""
    table = outcome.contingency
    if 1 in table.shape:
        return float(table.size == 1)
    classes, clusters = _entropy(table.sum(axis=1)), _entropy(table.sum(axis=0))
    averages = {
        "arithmetic": (classes + clusters) / 2,
        "geometric": (classes * clusters) ** 0.5,
        "max": max(classes, clusters),
    }
    return max(classes + clusters - _entropy(table), 0) / averages[average]


@metric(CLUSTERING)
def ari(outcome: Outcome, /) -> float:
    """Adjusted Rand index: the agreement of clusters and classes on pairs of rows. It is 0 by chance, and at most 1."""
    table = outcome.contingency
    both, same_class, same_cluster, pairs = (
        int(np.sum(counts * (counts - 1) // 2)) for counts in (table, table.sum(axis=1), table.sum(axis=0), table.sum())
    )
    if both == same_class == same_cluster:
        return 1.0
    expected = same_class * same_cluster / pairs
    return (both - expected) / ((same_class + same_cluster) / 2 - expected)
