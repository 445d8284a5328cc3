"""What kNN and ML-kNN make of their neighbours' votes.

A row's votes are whole numbers, unless it is marked as `tied`. Then they are in `shared`, and may be fractions, as
`tied_votes.py` explains. ML-kNN counts such a row partly with the whole number below and partly with the one above.
Rounding instead would split equal rows by their own label, which is left out of their vote.
"""

import numpy as np

from fsbench.arrays import Bools, Floats, Ints
from fsbench.kernels.jit import helper, kernel


@kernel
def count_votes(neighbours: Ints, labels: Ints, votes: Ints) -> None:
    """Set `votes[i]` to the sum of the `labels` of row i's neighbours."""
    for i in range(len(neighbours)):
        for column in range(labels.shape[1]):
            total = 0
            for slot in range(neighbours.shape[1]):
                total += labels[neighbours[i, slot] & 0x7FFFFFFF, column]
            votes[i, column] = total


@kernel
def knn_hits(found: Ints, tied: Bools, shared: Floats, y: Ints, n_classes: int, folds: Ints, hits: Ints) -> None:
    """Count in `hits[s, fold]` the rows whose neighbours `found[s]` vote for their class; ties go to the lowest."""
    subsets, n, k = found.shape
    votes = np.zeros(n_classes, np.int64)
    for s in range(subsets):
        for i in range(n):
            best = 0
            if tied[s, i]:
                for label in range(n_classes):
                    best = label if shared[s, i, label] > shared[s, i, best] else best
                hits[s, folds[i]] += best == y[i]
                continue
            for slot in range(k):
                label = y[found[s, i, slot] & 0x7FFFFFFF] & 0x7FFFFFFF
                votes[label] += 1
                best = max(best, votes[label] << 32 | (n_classes - label))
            for slot in range(k):
                votes[y[found[s, i, slot] & 0x7FFFFFFF] & 0x7FFFFFFF] = 0
            hits[s, folds[i]] += n_classes - (best & 0xFFFFFFFF) == y[i]


@helper
def _split(votes: float, k: int) -> tuple[int, float]:
    """The whole number of votes below, and the weight of the one above. It is rounded so that sums are exact."""
    lower = min(int(votes), k - 1)
    return lower, np.rint((votes - lower) * 16384.0) / 16384.0


@helper
def _tally(votes: Ints, tied: Bools, shared: Floats, labels: Ints, folds: Ints, held: int, tally: Floats) -> None:
    for i in range(len(labels)):
        if len(folds) and folds[i] == held:
            continue
        if tied[i]:
            for label in range(labels.shape[1]):
                lower, above = _split(shared[i, label], tally.shape[2] - 1)
                tally[label, labels[i, label], lower] += 1 - above
                tally[label, labels[i, label], lower + 1] += above
        else:
            for label in range(labels.shape[1]):
                tally[label, labels[i, label], votes[i, label]] += 1


@helper
def _look_up(votes: Ints, tied: Bools, shared: Floats, i: int, table: Floats, scores: Floats) -> None:
    if tied[i]:
        for label in range(scores.shape[1]):
            lower, above = _split(shared[i, label], table.shape[1] - 1)
            scores[i, label] = (1 - above) * table[label, lower] + above * table[label, lower + 1]
    else:
        for label in range(scores.shape[1]):
            scores[i, label] = table[label, votes[i, label]]


@kernel
def tally_votes(votes: Ints, tied: Bools, shared: Floats, labels: Ints, tally: Floats) -> None:
    """Count in `tally[label, has, v]` the rows that have, or lack, a label and get v votes for it."""
    _tally(votes, tied, shared, labels, np.empty(0, np.int64), 0, tally)


@kernel
def look_up_votes(votes: Ints, tied: Bools, shared: Floats, table: Floats, scores: Floats) -> None:
    """Set `scores[i, label]` to the entry of `table[label]` for row i's votes."""
    for i in range(len(scores)):
        _look_up(votes, tied, shared, i, table, scores)


@kernel
def mlknn_scores(
    votes: Ints, tied: Bools, shared: Floats, y: Ints, folds: Ints, k: int, smoothing: float, scores: Floats
) -> None:
    """Set `scores[s, i]` to ML-kNN's posteriors for row i, fitted on the other folds.

    `votes[s, fold, i]` counts the labels of row i's neighbours outside a fold.
    """
    subsets, n, q = scores.shape
    tally, posterior = np.empty((q, 2, k + 1)), np.empty((q, k + 1))
    for s in range(subsets):
        for fold in range(votes.shape[1]):
            own_votes, own_tied, own_shared, own_scores = votes[s, fold], tied[s, fold], shared[s, fold], scores[s]
            tally.fill(0)
            _tally(own_votes, own_tied, own_shared, y, folds, fold, tally)
            for label in range(q):
                without = having = 0.0
                for v in range(k + 1):
                    without, having = without + tally[label, 0, v], having + tally[label, 1, v]
                prior = (smoothing + having) / (2 * smoothing + having + without)
                for v in range(k + 1):
                    has = prior * ((smoothing + tally[label, 1, v]) / (smoothing * (k + 1) + having))
                    lacks = (1 - prior) * ((smoothing + tally[label, 0, v]) / (smoothing * (k + 1) + without))
                    posterior[label, v] = has / (has + lacks)
            for i in range(n):
                if folds[i] == fold:
                    _look_up(own_votes, own_tied, own_shared, i, posterior, own_scores)
