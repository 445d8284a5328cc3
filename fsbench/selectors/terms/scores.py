"""The term scores, and the strategies that make one ranking of a score for each class."""

from dataclasses import replace
from typing import Annotated, ClassVar, Literal

import numpy as np
from pydantic import Field

from fsbench.arrays import Floats, Ints
from fsbench.data.tasks import ANY_TASK, CLASSIFICATION, SUPERVISED, Tasks
from fsbench.data.training import Training
from fsbench.parameters import Real, Weight
from fsbench.selectors.base import Scorer, Selection, selector
from fsbench.selectors.terms.tables import Presence, Tables, frequencies, holds_counts, term_tables, varied_classes

type Smoothing = Annotated[Real, Field(ge=1e-6)]


class TermSelector(Scorer):
    tasks: ClassVar[Tasks] = CLASSIFICATION

    presence: Presence = "auto"
    """Whether a row holds a term where its value is `positive`, or where it is `above_mean`.

    `auto` means `positive` if a tenth or more of all values are 0, and otherwise `above_mean`.
    """

    def select(self, train: Training) -> Selection:
        selection = super().select(train)
        if self.presence != "auto" or holds_counts(train):
            return selection
        note = "few values are 0, so a term counts as present above its mean. Set `presence` to choose."
        return replace(selection, details=selection.details | {"note": note})

    def class_lists(self, scores: Floats, train: Training) -> Ints:
        """For each class, the terms that are not constant, by descending score."""
        columns = self.varying_and_constant(train)[0]
        return columns[np.argsort(-scores[:, columns], axis=1, kind="stable")]


def union_scores(lists: Ints, width: int) -> Floats:
    """Minus each term's best place in any list, so that the highest scores are the union of the lists' heads."""
    places = np.full(width, float(width))
    for terms in lists:
        places[terms] = np.minimum(places[terms], np.arange(1, len(terms) + 1))
    return -places


@selector("document_frequency", cite="yang1997", fidelity="published", aliases=("df",))
class DocumentFrequency(TermSelector):
    """The number of rows that hold the term. It uses no targets.

    For every term score, `presence` says when a row holds a term: where its value is `positive`, or `above_mean`,
    which suits measurements. `auto` takes the first if a tenth or more of all values are 0. A nominal feature is
    present unless it has its first value, and a missing value is absent. The cost is one pass over the stored values.
    """

    tasks: ClassVar[Tasks] = ANY_TASK
    supervised: ClassVar[bool] = False

    def score_columns(self, train: Training) -> Floats:
        return frequencies(train, self.presence)


class TermScore(TermSelector):
    """Scores each term for each class, and makes one ranking of that. A subclass implements `score_tables`."""

    strategy: Literal["max", "mean", "local"] = "max"
    """How a term's scores for the classes become one ranking.

    `max` takes the highest, `mean` weights them by the classes' priors, and `local` unites each class's best terms.
    """

    def score_tables(self, tables: Tables) -> Floats:
        """Return the scores as a matrix of classes × terms."""
        raise NotImplementedError

    def score_columns(self, train: Training) -> Floats:
        if not len(classes := varied_classes(train)):
            return np.zeros(train.width)
        scores = self.score_tables(term_tables(train, self.presence))
        if self.strategy == "local":
            return union_scores(self.class_lists(scores, train), train.width)
        if self.strategy == "max":
            return scores.max(axis=0)
        return np.average(scores, axis=0, weights=train.class_sizes[classes])


@selector("chi_square", cite="yang1997", fidelity="verified", aliases=("chi",))
class ChiSquare(TermScore):
    """Pearson's statistic for a term and a class: N (AD - BC)^2 / ((A + B)(C + D)(A + C)(B + D)).

    Of N rows, A have the term and the class or label, B the term only, C the class only and D neither.
    scikit-learn's `chi2` is another statistic, which ignores the rows that lack the term.

    For every term score, `strategy` ranks by the `max` over classes, by their prior-weighted `mean`, or is `local`:
    the union of each class's best terms, scored by minus a term's best place. `presence` is as for
    `document_frequency`. Sparse data stays sparse, and the cost is O(stored values × labels of a row + d q).

    This score also takes a numeric target, which it cuts into up to ten classes of equal frequency.
    """

    tasks: ClassVar[Tasks] = SUPERVISED
    discrete_targets: ClassVar[bool] = True

    def score_tables(self, tables: Tables) -> Floats:
        return tables.correlation**2


@selector("term_info_gain", cite="yang1997", fidelity="verified")
class TermInfoGain(TermScore):
    """The mutual information, in bits, between a term's presence and a class's.

    Unlike `info_gain` it searches for no cuts and takes one class at a time. Parameters and cost are as for
    `chi_square`.
    """

    def score_tables(self, tables: Tables) -> Floats:
        return tables.information_gain


@selector("pointwise_mi", cite="yang1997", fidelity="published", aliases=("pmi",))
class PointwiseMI(TermScore):
    """Pointwise mutual information of a term and a class: ln(A N / ((A + B)(A + C))). It favours rare terms.

    It is minus infinity where they never meet, which also decides a `mean`, unless `smoothing` is added to each
    count. The counts, the other parameters and the cost are as for `chi_square`.
    """

    smoothing: Weight = 0.0
    """What is added to each of the four counts. Above 0, it keeps every score finite."""

    def score_tables(self, tables: Tables) -> Floats:
        return tables.smoothed(self.smoothing).pointwise_information


@selector("correlation_coefficient", cite="ng1997", fidelity="verified", aliases=("ngl",))
class CorrelationCoefficient(TermScore):
    """The square root of chi-square, negative for a term that speaks against the class.

    With two classes each score is minus the other, so `max` ranks as `chi_square` does and `mean` cancels.
    Parameters and cost are as for `chi_square`.
    """

    def score_tables(self, tables: Tables) -> Floats:
        return tables.correlation


@selector("odds_ratio", cite="mladenic1998", fidelity="verified")
class OddsRatio(TermScore):
    """The log odds ratio of a term and a class, ln(AD / BC), after adding `smoothing` to each count.

    The counts, the other parameters and the cost are as for `chi_square`.
    """

    smoothing: Smoothing = 0.5
    """What is added to each of the four counts, so that every score is finite."""

    def score_tables(self, tables: Tables) -> Floats:
        return tables.smoothed(self.smoothing).log_odds_ratio
