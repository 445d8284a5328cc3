"""BoosTexter's two ways of boosting decision stumps for multi-label data."""

from functools import partial
from typing import ClassVar

import numpy as np

from fsbench.arrays import Floats, Ints, Matrix
from fsbench.classifiers.base import classifier
from fsbench.classifiers.label_ranking import pair_weights
from fsbench.classifiers.margins import MarginClassifier, Outputs
from fsbench.classifiers.stumps import Stump, by_column, sorted_entries
from fsbench.kernels.stumps import best_stump
from fsbench.parameters import Count


def _summed(members: list[tuple[Stump, Floats]], q: int, X: Matrix) -> Floats:
    X, total = by_column(X), np.zeros((X.shape[0], q))
    for stump, votes in members:
        total += votes[stump.passes(X).view(np.uint8)]
    return total


class Boosting(MarginClassifier):
    """Boosts decision stumps. Each round adds a stump, which has a vote for each of its sides and each label.

    A subclass says how each row and label is weighted, and how the votes are set.
    """

    iterations: Count = 100
    """The number of boosting rounds. Each round adds one decision stump."""

    def log_weights(self, outputs: Floats, Y: Ints) -> Floats:
        """Return the logarithm of the weight of each row and label, up to a constant."""
        raise NotImplementedError

    def votes(self, have: Floats, lack: Floats, smoothing: float) -> Floats:
        """Return the stump's votes, given the weight on each side of the rows that have and that lack each label."""
        raise NotImplementedError

    def learn_outputs(self, X: Matrix, Y: Ints) -> Outputs:
        entries, X, outputs, members = sorted_entries(X), by_column(X), np.zeros(Y.shape), []
        for _ in range(self.iterations):
            logs = self.log_weights(outputs, Y)
            if logs.max() == -np.inf:  # no row can be ranked wrongly
                break
            weights = np.exp(logs - logs.max())
            weights = np.hstack([weights * Y, weights * (1 - Y)]) / weights.sum()
            stump = Stump.after(entries, best_stump(entries, weights, weights.sum(axis=0), not self.only_ranks))
            passed = stump.passes(X)
            have, lack = np.hsplit(np.array([~passed, passed]) @ weights, 2)
            members.append((stump, votes := self.votes(have, lack, 1 / Y.size)))
            outputs += votes[passed.view(np.uint8)]
        return partial(_summed, members, Y.shape[1])


@classifier("adaboost_mh", cite="schapire2000", fidelity="published", aliases=("boostexter",))
class AdaBoostMH(Boosting):
    """Real AdaBoost.MH: boosts stumps against Hamming loss, with a weight for each row and label.

    On each side of a stump, let W+ and W- be the total weights of the rows with and without a label. Each of
    `iterations` rounds takes the stump with the least sum of sqrt(W+ W-) over its sides and the labels. The stump votes
    ln((W+ + e) / (W- + e)) / 2, with e = 1 / (n q), and each weight is then multiplied by exp(-y * vote). Labels with a
    positive sum of votes are predicted. A round costs O(q) for each nonzero value.

    Mulan's class of this name is another algorithm: it runs AdaBoost.M1 on one copy of each row for each label.
    """

    def log_weights(self, outputs: Floats, Y: Ints) -> Floats:
        return np.where(Y, -outputs, outputs)

    def votes(self, have: Floats, lack: Floats, smoothing: float) -> Floats:
        return np.log((have + smoothing) / (lack + smoothing)) / 2


@classifier("adaboost_mr", cite="schapire2000", fidelity="published")
class AdaBoostMR(Boosting):
    """Discrete AdaBoost.MR: boosts stumps against ranking loss, with a weight for each pair of labels in a row.

    A pair consists of a relevant label a and an irrelevant label b. Each of `iterations` rounds takes the stump h, with
    outputs of ±1, that has the greatest r = sum of weight * (h_a - h_b) / 2. The stump gets the coefficient
    alpha = ln((1 + r + e) / (1 - r + e)) / 2, and each pair's weight is multiplied by exp(-alpha (h_a - h_b) / 2). We
    add e = 1 / (n q) to keep the coefficient of a perfect stump finite.

    The predicted labels are those above a threshold, which is learnt as for `rank_svm`. The pairs are never listed, so
    a round costs O(q) for each nonzero value.
    """

    only_ranks: ClassVar[bool] = True

    def log_weights(self, outputs: Floats, Y: Ints) -> Floats:
        """A pair's weight is a product of one factor for each label, so a label's pairs sum to a product too."""
        own, relevant = np.where(Y, -outputs, outputs) / 2, Y > 0
        upper, lower = (
            np.logaddexp.reduce(own, axis=1, keepdims=True, where=side, initial=-np.inf)
            for side in (relevant, ~relevant)
        )
        return own + np.where(relevant, lower, upper) + np.log(np.maximum(pair_weights(Y), 1e-300))[:, None]

    def votes(self, have: Floats, lack: Floats, smoothing: float) -> Floats:
        r = np.abs(have - lack).sum()
        return np.where(have > lack + 1e-12, 0.5, -0.5) * np.log((1 + r + smoothing) / (1 - r + smoothing))
