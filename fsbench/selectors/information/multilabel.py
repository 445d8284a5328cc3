"""Criteria published for multi-label data. Rel(f) is the sum over labels l of I(f;l), and s runs over the selected."""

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
    """Rel(f) - the sum over s and l of I(f;s;l) - the sum over pairs of labels of I(f;l;l').

    The first pick costs O(n d q²), and each later one O(n d q).
    """

    def relevance(self, info: Tables) -> Floats:
        return _less_label_interactions(info)

    def term(self, pair: Pair) -> Floats:
        return pair.interaction.sum(axis=0)


@selector("fimf", cite="lee2015fimf", fidelity="verified")
class FIMF(Binned, Scorer):
    """Rel(f) - the sum over pairs of labels of I(f;l;l').

    With `n_labels`, only the pairs that involve one of that many labels of highest entropy count. It costs O(n d q²).
    """

    n_labels: Count | None = None

    def score_columns(self, train: Training) -> Floats:
        return _less_label_interactions(self.tables(train), self.n_labels).round(11)


@selector("mdmr", cite="lin2015", fidelity="verified")
class MDMR(GreedyInformation):
    """Rel(f) - the sum over s and l of I(f;s;l), which reproduces the MDMR figures of Zhang et al. (2020).

    The variant `conditional` is another reading of the paper: Rel(f) - mean over s of [I(f;s) - Σ I(f;l|s)]. Each pick
    costs O(n d q).
    """

    variant: Literal["interaction", "conditional"] = "interaction"

    def term(self, pair: Pair) -> Floats:
        if self.variant == "interaction":
            return pair.interaction.sum(axis=0)
        return pair.redundancy - pair.conditional.sum(axis=0)

    def criterion(self, info: Tables, relevance: Floats, total: Floats, picked: int) -> Floats:
        return relevance - (total if self.variant == "interaction" else total / picked)


@selector("scls", cite="lee2017", fidelity="verified")
class SCLS(Redundancy):
    """Rel(f) * (1 - the sum over s of I(f;s) / H(f)).

    Each pick costs O(n d).
    """

    def criterion(self, info: Tables, relevance: Floats, total: Floats, picked: int) -> Floats:
        return relevance * (1 - share(total, info.entropy))


@selector("ml_mrmr", cite="zhou2022", fidelity="adapted")
class MLMRMR(MRMR):
    """The mean over labels of I(f;l) - the mean over s of I(f;s). The survey's feature weights are left out.

    Each pick costs O(n d).
    """

    def relevance(self, info: Tables) -> Floats:
        return info.relevance / info.n_targets


@selector("lsmfs", cite="zhang2021", fidelity="adapted")
class LSMFS(Redundancy):
    """Rel(f) + the sum over l and l' ≠ l of g(l,l') - the sum over s of I(f;s).

    g(l,l') = max(0, I(f;l|l') - I(f;l)) is what l' adds to what f says of l. The paper was not available, and
    PyIT-MLFS takes the interaction with the opposite sign. The first pick costs O(n d q²), and each later one O(n d).
    """

    tasks: ClassVar[Tasks] = CLASSIFICATION

    def relevance(self, info: Tables) -> Floats:
        gains = (np.maximum(-pair.interaction, 0).sum(axis=0) for _, pair in info.label_pairs())
        return info.relevance + 2 * sum(gains)


@selector("mlsmfs", cite="zhang2021", fidelity="adapted")
class MLSMFS(Redundancy):
    """Rel(f) + the sum over l of the largest g(l,l') - the sum over s of I(f;s), with g as in `lsmfs`.

    The first pick costs O(n d q²), and each later one O(n d).
    """

    tasks: ClassVar[Tasks] = CLASSIFICATION

    def relevance(self, info: Tables) -> Floats:
        best = np.zeros_like(info.information)
        for label, pair in info.label_pairs():
            gains = -pair.interaction
            best[label] = np.maximum(best[label], gains.max(axis=0))
            best[label + 1 :] = np.maximum(best[label + 1 :], gains)
        return info.relevance + best.sum(axis=0)
