"""Clare and King's decision tree for multi-label data."""

from dataclasses import dataclass
from typing import Annotated, ClassVar

import numpy as np
from pydantic import Field
from scipy import special

from fsbench.arrays import Floats, Ints, Matrix
from fsbench.classifiers.base import Classifier, classifier, likely_labels
from fsbench.classifiers.stumps import Stump, by_column, sorted_entries
from fsbench.data.prediction import Prediction
from fsbench.data.preparation import OneHot, one_hot
from fsbench.data.tasks import MULTILABEL, Tasks
from fsbench.data.training import Training
from fsbench.kernels.stumps import Entries, best_ratio, deal_entries, entropy_cuts
from fsbench.parameters import Count

type Tests = dict[int, tuple[Stump, int]]
"""For each inner node, its test and the child for the rows that pass. The next node is the child for the rest."""


@dataclass(frozen=True)
class LabelTree:
    encoding: OneHot
    tests: Tests
    frequencies: Floats
    """Nodes × labels."""

    def __call__(self, test: Matrix) -> Prediction:
        X, leaves = by_column(self.encoding.apply(test)), np.empty(test.shape[0], np.int64)
        pending = [(0, np.arange(len(leaves)))]
        while pending:
            node, rows = pending.pop()
            leaves[rows] = node
            if node in self.tests and len(rows):
                stump, child = self.tests[node]
                passed = stump.passes(X, rows)
                pending += [(child, rows[passed]), (child + 1, rows[~passed])]
        return likely_labels(self.frequencies[leaves])


@classifier("ml_dt", cite="clare2001", fidelity="adapted")
class MLDT(Classifier):
    """C4.5 for label sets: impurity is the sum of the labels' entropies, and a leaf takes a vote on each label.

    Splits are chosen as in C4.5. Each feature offers its cut of highest gain, and that gain is reduced by log2(cuts
    tried) / rows. Among the features that reach the mean positive gain, the one with the best gain ratio wins.

    The rest is our choice. Tests are binary, on imputed and one-hot encoded features. A subtree is pruned to a leaf if
    that does not raise the upper `confidence` limit of its errors, where each row and label counts as one case. Each
    level of the tree costs O(q) for each nonzero value.
    """

    tasks: ClassVar[Tasks] = MULTILABEL

    confidence: Annotated[float, Field(gt=0, le=0.5)] | None = 0.25
    """The confidence factor for pruning. A smaller value prunes more, and None turns pruning off."""
    min_samples_leaf: Count = 2
    """The least number of training rows on each side of a split."""

    def learn(self, train: Training) -> LabelTree:
        encoding, Y = one_hot(train), train.y
        X = encoding.apply(train.matrix)
        entries, X, whole = sorted_entries(X), by_column(X), np.arange(train.n_rows + 1.0)
        spare, xlogx = tuple(map(np.empty_like, entries)), special.xlogy(whole, whole) / np.log(2)
        nodes, tests, sizes, counts = [(np.arange(len(Y)), entries)], dict[int, tuple[Stump, int]](), [], []
        first, mixed = np.zeros(len(Y), np.uint8), np.empty(Y.size, np.uint8)
        for node, (rows, entries) in enumerate(nodes):  # the loop appends the children to `nodes`
            labels, n = Y[rows], len(rows)
            sizes.append(n)
            counts.append(totals := labels.sum(axis=0, dtype=np.int64))
            varies = (totals % n).nonzero()[0]
            if n < 2 * self.min_samples_leaf or not len(varies):
                continue
            # Deep in the tree few labels vary, and only those need counting.
            own, offers = mixed[: len(Y) * len(varies)].reshape(len(Y), -1), np.zeros((4, X.shape[1]))
            own[rows] = labels[:, varies]
            entropy_cuts(entries, own, totals[varies], n, int(self.min_samples_leaf), xlogx, offers)
            if (entry := best_ratio(offers, n, xlogx)) >= 0:
                stump = Stump.after(entries, entry)
                first[rows] = passed = stump.passes(X, rows)
                kept = deal_entries(entries, first, spare)
                tests[node] = stump, len(nodes)
                nodes += [
                    (rows[passed], _part(entries, slice(kept))),
                    (rows[~passed], _part(entries, slice(kept, None))),
                ]
        if self.confidence is not None:
            _prune(tests, np.array(sizes), np.array(counts), self.confidence)
        return LabelTree(encoding, tests, np.array(counts) / np.array(sizes)[:, None])


def _part(entries: Entries, span: slice) -> Entries:
    return entries[0][span], entries[1][span], entries[2][span]


def _prune(tests: Tests, sizes: Ints, counts: Ints, confidence: float) -> None:
    cases, errors = sizes * counts.shape[1], np.minimum(counts, sizes[:, None] - counts).sum(axis=1)
    feared = cases * special.betaincinv(errors + 1, cases - errors, 1 - confidence)  # the binomial's exact limit
    for node, (_, child) in reversed(list(tests.items())):
        if feared[node] <= (below := feared[child] + feared[child + 1]):
            del tests[node]
        else:
            feared[node] = below
