"""Mutual-information criteria that were published for multi-label data.

In the formulas, f is a candidate feature, s runs over the selected features, and l and l' over the labels. Rel(f) is
the relevance of f, which is the sum of I(f;l).
"""

from typing import ClassVar, Literal

import numpy as np

from fsbench.arrays import Floats
from fsbench.data.tasks import CLASSIFICATION, Tasks
from fsbench.data.training import Training
from fsbench.parameters import Count
from fsbench.selectors.base import Scorer, selector
from fsbench.selectors.information.criteria import MRMR, Redundancy, share
from fsbench.selectors.information.engine import Binned, GreedyInformation
from fsbench.selectors.information.tables import Pair, Tables


def _less_label_interactions(info: Tables, among: int | None = None) -> Floats:
    """Rel(f) - the sum of I(f;l;l') over the pairs of labels that involve one of the `among` of highest entropy."""
    leading = np.zeros(info.n_targets, bool)
    leading[np.argsort(-info.target_entropy[:, 0].round(14), kind="stable")[:among]] = True
    scores = info.relevance.copy()
    for label, pair in info.label_pairs():
        scores -= pair.interaction[slice(None) if leading[label] else leading[label + 1 :]].sum(axis=0)
    return scores


@selector("pmu", cite="lee2013", fidelity="verified")
class PMU(GreedyInformation):
    """Pairwise multi-label utility: adds the feature with the most relevance less its three-way interactions.

    The criterion of a feature f is Σ I(f;l) - Σ I(f;s;l) - Σ I(f;l;l'). The sums are over the labels l, the selected
    features s and the pairs of labels, and I(f;s;l) = I(f;l) - I(f;l|s) is the interaction information. The first pick
    costs O(n d q²), and each later one O(n d q).
    """

    def relevance(self, info: Tables) -> Floats:
        return _less_label_interactions(info)

    def term(self, pair: Pair) -> Floats:
        return pair.interaction.sum(axis=0)


@selector("fimf", cite="lee2015fimf", fidelity="verified")
class FIMF(Binned, Scorer):
    """Scores a feature by its information on each label, less its interactions with pairs of labels.

    The score of a feature f is the sum over labels of I(f;l) - the sum over pairs of labels of I(f;l;l'). With
    `n_labels`, a pair counts only if it involves one of that many labels of highest entropy. It costs O(n d q²).
    """

    n_labels: Count | None = None
    """Only pairs that involve one of this many labels of highest entropy count. None counts every pair."""

    def score_columns(self, train: Training) -> Floats:
        return _less_label_interactions(self.tables(train), self.n_labels).round(11)


@selector("mdmr", cite="lin2015", fidelity="verified")
class MDMR(GreedyInformation):
    """Max-dependency and min-redundancy: adds the feature with the most information on the labels that is new.

    Let Rel(f) be the sum over labels l of I(f;l), and let s run over the selected features. The criterion is
    Rel(f) - the sum over s and l of I(f;s;l), which reproduces the MDMR figures of Zhang et al. (2020). The variant
    `conditional` is another reading of the paper: Rel(f) - the mean over s of [I(f;s) - Σ I(f;l|s)]. Each pick costs
    O(n d q).
    """

    variant: Literal["interaction", "conditional"] = "interaction"
    """Which reading of the paper is used: the sum of I(f;s;l), or the mean of I(f;s) - Σ I(f;l|s), as the penalty."""

    def term(self, pair: Pair) -> Floats:
        if self.variant == "interaction":
            return pair.interaction.sum(axis=0)
        return pair.redundancy - pair.conditional.sum(axis=0)

    def criterion(self, info: Tables, relevance: Floats, total: Floats, picked: int) -> Floats:
        return relevance - (total if self.variant == "interaction" else total / picked)


@selector("scls", cite="lee2017", fidelity="verified")
class SCLS(Redundancy):
    """Adds the feature with the most information on the labels, scaled down by its overlap with the selected ones.

    The criterion of a feature f is Rel(f) * (1 - the sum over selected s of I(f;s) / H(f)), where Rel(f) is the sum
    over labels l of I(f;l). Each pick costs O(n d).
    """

    def criterion(self, info: Tables, relevance: Floats, total: Floats, picked: int) -> Floats:
        return relevance * (1 - share(total, info.entropy))


@selector("ml_mrmr", cite="zhou2022", fidelity="adapted")
class MLMRMR(MRMR):
    """Multi-label mRMR: the mean over labels l of I(f;l) - the mean over selected features s of I(f;s).

    The survey's feature weights are left out. Each pick costs O(n d).
    """

    def relevance(self, info: Tables) -> Floats:
        return info.relevance / info.n_targets


@selector("lsmfs", cite="zhang2021", fidelity="adapted")
class LSMFS(Redundancy):
    """Adds the feature with the most relevance less redundancy, with credit for labels that supplement each other.

    The criterion of a feature f is the sum over labels l of I(f;l) + the sum over l and l' ≠ l of g(l,l') - the sum
    over selected s of I(f;s). Here g(l,l') = max(0, I(f;l|l') - I(f;l)) is what knowing l' adds to the information that
    f has on l.

    The paper was not available, and PyIT-MLFS takes the interaction with the opposite sign. The first pick costs
    O(n d q²), and each later one O(n d).
    """

    tasks: ClassVar[Tasks] = CLASSIFICATION

    def relevance(self, info: Tables) -> Floats:
        gains = (np.maximum(-pair.interaction, 0).sum(axis=0) for _, pair in info.label_pairs())
        return info.relevance + 2 * sum(gains)


@selector("mlsmfs", cite="zhang2021", fidelity="adapted")
class MLSMFS(Redundancy):
    """Like `lsmfs`, but each label gets credit only for the other label that supplements it most.

    The criterion of a feature f is the sum over labels l of I(f;l) + the sum over l of the largest g(l,l') - the sum
    over selected s of I(f;s), with g as in `lsmfs`. The first pick costs O(n d q²), and each later one O(n d).
    """

    tasks: ClassVar[Tasks] = CLASSIFICATION

    def relevance(self, info: Tables) -> Floats:
        best = np.zeros_like(info.information)
        for label, pair in info.label_pairs():
            gains = -pair.interaction
            best[label] = np.maximum(best[label], gains.max(axis=0))
            best[label + 1 :] = np.maximum(best[label + 1 :], gains)
        return info.relevance + best.sum(axis=0)
