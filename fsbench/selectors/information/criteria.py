"""The classic mutual-information criteria.

In the formulas, f is a candidate feature, s a selected feature and y the class. I is mutual information and H is
entropy. With several labels, whatever involves the class is summed over the labels.
"""

from collections.abc import Iterator
from typing import ClassVar

import numpy as np

from fsbench.arrays import Floats
from fsbench.data.tasks import SUPERVISED, Tasks
from fsbench.data.training import Training
from fsbench.parameters import Weight
from fsbench.selectors.base import Scorer, selector
from fsbench.selectors.information.engine import Binned, GreedyInformation
from fsbench.selectors.information.forward import TIE, Progress
from fsbench.selectors.information.tables import Pair, Tables


def share(part: Floats | np.floating, whole: Floats | float) -> Floats:
    """Divide by an entropy, giving 0 where the entropy is 0."""
    return part / np.where(whole > TIE, whole, np.inf)


@selector("mim", cite="brown2012", fidelity="verified", aliases=("ef_mlfs",))
class MIM(Binned, Scorer):
    """Ranks each feature by its mutual information with the class, I(f;y).

    With several labels the information is summed over them, which is Xu and Sun's EF-MLFS. It costs O(n d (log n + q)).
    A numeric target is cut into `bins` classes of equal frequency.
    """

    tasks: ClassVar[Tasks] = SUPERVISED

    def score_columns(self, train: Training) -> Floats:
        return self.tables(train).relevance


class Redundancy(GreedyInformation):
    """A criterion whose total is the sum over selected s of I(f;s)."""

    needs_targets: ClassVar[bool] = False

    def term(self, pair: Pair) -> Floats:
        return pair.redundancy


@selector("mifs", cite="battiti1994", fidelity="published")
class MIFS(Redundancy):
    """Adds the feature f with the highest I(f;y) - beta * the sum over selected features s of I(f;s).

    Each pick costs O(n d).
    """

    beta: Weight = 0.5
    """The weight of redundancy with the selected features. With 0, features are ranked by I(f;y) alone."""

    def criterion(self, info: Tables, relevance: Floats, total: Floats, picked: int) -> Floats:
        return relevance - self.beta * total


@selector("mifs_u", cite="kwak2002", fidelity="published")
class MIFSU(GreedyInformation):
    """Adds the feature f with the highest I(f;y) - beta * the sum over selected s of I(f;s) * I(s;y) / H(s).

    Each pick costs O(n d q).
    """

    beta: Weight = 1.0
    """The weight of redundancy with the selected features. With 0, features are ranked by I(f;y) alone."""

    def term(self, pair: Pair) -> Floats:
        return self.beta * share(pair.pivot_information.sum(), pair.pivot_entropy) * pair.redundancy


@selector("mrmr", cite="peng2005", fidelity="verified")
class MRMR(Redundancy):
    """Minimum redundancy, maximum relevance: adds the feature f with the highest I(f;y) - mean I(f;s).

    I is mutual information, y is the class, and the mean is over the selected features s. Each pick costs O(n d). A
    numeric target is cut into `bins` classes of equal frequency, here and in the other information criteria.

    Examples
    --------
    >>> import fsbench
    >>> data = fsbench.load_dataset("sonar")
    >>> selector = fsbench.make_selector("mrmr", n_features=10).fit(data.X, data.y)
    >>> selector.transform(data.X).shape
    (208, 10)
    """

    def criterion(self, info: Tables, relevance: Floats, total: Floats, picked: int) -> Floats:
        return relevance - total / picked


@selector("jmi", cite="yang1999", fidelity="verified")
class JMI(GreedyInformation):
    """Joint mutual information: adds the feature f with the highest sum of I(f,s;y) over the selected features s.

    I(f,s;y) is the information that f and s together have on the class y. Each pick costs O(n d q).

    Examples
    --------
    >>> import fsbench
    >>> data = fsbench.load_dataset("sonar")
    >>> selector = fsbench.make_selector("jmi", n_features=10, bins=3).fit(data.X, data.y)
    >>> selector.transform(data.X).shape
    (208, 10)
    """

    def term(self, pair: Pair) -> Floats:
        return pair.joint

    def criterion(self, info: Tables, relevance: Floats, total: Floats, picked: int) -> Floats:
        return over_targets(total)


@selector("disr", cite="meyer2006", fidelity="verified")
class DISR(JMI):
    """Adds the feature f with the highest sum of I(f,s;y) / H(f,s,y) over the selected features s.

    Each pick costs O(n d q).
    """

    def term(self, pair: Pair) -> Floats:
        return share(pair.joint, pair.entropy)


@selector("cmim", cite="fleuret2004", fidelity="verified")
class CMIM(GreedyInformation):
    """Adds the feature f that maximises the least of I(f;y) and of I(f;y|s) over the selected features s.

    Each pick costs at most O(n d q).
    """

    def term(self, pair: Pair) -> Floats:
        return pair.conditional

    def combine(self, total: Floats, term: Floats) -> Floats:
        return np.minimum(total, term)

    def criterion(self, info: Tables, relevance: Floats, total: Floats, picked: int) -> Floats:
        return over_targets(np.minimum(total, info.information))

    def criteria(self, train: Training, progress: Progress) -> Iterator[Floats]:
        """The criterion can only fall, so with one target a feature is brought up to date only if it might win."""
        if train.task == "multilabel":
            yield from super().criteria(train, progress)
        info = self.tables(train)
        lower, order = info.bound_lowering(), np.argsort(-info.relevance)
        bounds, applied = np.where(progress.waiting, info.relevance, -np.inf), np.zeros(train.width, np.int64)
        applied[~progress.waiting] = train.width
        while True:
            yield bounds[progress.waiting]
            bounds[progress.picked[-1]], applied[progress.picked[-1]] = -np.inf, train.width
            lower(np.array(progress.picked), order, info.relevance, TIE, applied, bounds)


def over_targets(values: Floats) -> Floats:
    return values[0] if len(values) == 1 else values.sum(axis=0)
