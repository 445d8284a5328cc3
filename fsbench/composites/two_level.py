"""Li's two-level filters: ReliefF against irrelevant features and KNNC against redundant ones."""

from typing import ClassVar

import numpy as np

from fsbench.composites.chain import Chain
from fsbench.data.training import Training
from fsbench.parameters import Count, Real
from fsbench.selectors import Selection, Selector, selector
from fsbench.selectors.base import Returns, Size
from fsbench.selectors.knnc import KNNC, Measure
from fsbench.selectors.relief import ReliefF


class TwoLevel(Selector):
    returns: ClassVar[Returns] = "own"

    k: Size = 0.5
    """How many nearest features KNNC discards at first around each one that it keeps, as a count or a fraction."""
    measure: Measure = "compression"
    """How KNNC measures the dissimilarity of two features. The description of `knnc` explains each choice."""
    min_weight: Real = 0.01
    """ReliefF keeps the features whose weight is at least this."""
    n_neighbors: Count = 10
    """How many nearest neighbours ReliefF uses from each class."""

    @property
    def knnc(self) -> KNNC:
        return KNNC(k=self.k, measure=self.measure, ties=self.ties, random_state=self.random_state)

    @property
    def relieff(self) -> ReliefF:
        common = {"ties": self.ties, "random_state": self.random_state}
        return ReliefF(n_neighbors=self.n_neighbors, threshold=self.min_weight).with_params(**common)

    def check_data(self, data: Training) -> None:
        super().check_data(data)
        self.knnc.check_data(data)


@selector("knnc_relieff", cite="li2004", fidelity="published")
class KNNCReliefF(TwoLevel):
    """K+R: KNNC, then ReliefF on its survivors, keeping weights of at least `min_weight`. For tall data.

    `k` and `measure` are those of `knnc`. KNNC costs O(n d²), and ReliefF costs O(n² s) for s survivors. It needs as
    much memory as `knnc` does.
    """

    def pick(self, train: Training, size: int) -> Selection:
        chain = Chain(steps=[self.knnc, self.relieff], ties=self.ties, random_state=self.random_state)
        return chain.select(train)


@selector("relieff_knnc", cite="li2004", fidelity="published")
class ReliefFKNNC(TwoLevel):
    """R+K: ReliefF at `min_weight`, then KNNC on its survivors, then the rescue rule. For wide data.

    The rule restores each feature that KNNC discarded whose weight exceeds the largest weight that KNNC kept.
    That largest weight is fixed beforehand. The scores are ReliefF's weights. `k` and `measure` are those of `knnc`.
    ReliefF costs O(n² d), and KNNC costs O(n s²) for s survivors, with the memory that `knnc` needs for that many.
    """

    rescue: bool = True
    """Whether to restore each feature that KNNC discarded whose ReliefF weight exceeds all those that it kept."""

    def pick(self, train: Training, size: int) -> Selection:
        relevant = self.relieff.select(train)
        columns, weights = np.sort(relevant.order), relevant.scores
        if len(columns) == 0:
            return relevant
        kept = columns[self.knnc.select(train.with_columns(columns)).order]
        rescued = self.rescue & (weights[relevant.order] > weights[kept].max(initial=-np.inf))
        return Selection(relevant.order[np.isin(relevant.order, kept) | rescued], weights)
