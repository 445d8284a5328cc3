"""Zheng's combination of the terms that speak for a class with those that speak against it."""

from dataclasses import replace
from typing import Annotated, Literal

import numpy as np
from pydantic import Field
from scipy import sparse

from fsbench.arrays import Floats, Ints
from fsbench.data.training import Training
from fsbench.selectors.base import Selection, selector
from fsbench.selectors.terms.scores import Smoothing, TermSelector, union_scores
from fsbench.selectors.terms.tables import Tables, occurrences, term_tables, varied_classes

SHARES = np.linspace(1, 0, 11)


def _from_both_ends(count: int, share: float) -> Ints:
    """Order the places of a ranking so that, of any first k, `share` (rounded) come from its top."""
    places = np.arange(count) + 0.5
    with np.errstate(divide="ignore"):
        return np.argsort(np.minimum(places / share, places[::-1] / (1 - share)), kind="stable")


@selector("positive_negative", cite="zheng2004", fidelity="adapted")
class PositiveNegative(TermSelector):
    """Selects, for each class, both the terms that speak for it and the terms that speak against it.

    Each class has a list, of which the share `ratio` comes from its highest-scoring terms and the rest from its lowest.
    `measure` is a signed term score, and `signed_info_gain` is `term_info_gain` with the sign of AD - BC (see
    `chi_square`). The lists grow together until their union has the size asked for, and that union is the selection. A
    term scores minus its best place in any list. A `ratio` of 1 is the `local` strategy.

    By default each class gets the ratio among 0, 0.1 ... 1 with the best F1 on the training rows, and the highest of
    equally good ratios. We chose to measure F1 with Bernoulli naive Bayes, on lists as long as they are at a ratio of
    one half. `details_` has the ratios. Beyond the cost of `chi_square`, each class sorts the terms and reads the
    columns of its lists.
    """

    measure: Literal["correlation_coefficient", "odds_ratio", "signed_info_gain"] = "correlation_coefficient"
    """The signed score that ranks the terms for each class. It is negative for a term that speaks against it."""
    ratio: Annotated[float, Field(ge=0, le=1)] | None = None
    """The share of each class's list that comes from its highest-scoring terms, the rest being its lowest.

    None chooses a share for each class, by the F1 of naive Bayes on the training rows.
    """
    smoothing: Smoothing = 0.5
    """What is added to each count for the odds ratio, and for the naive Bayes that chooses `ratio`."""

    @property
    def nested(self) -> bool:
        return self.ratio is not None

    @property
    def scores_all(self) -> bool:  # type: ignore[override]
        return self.nested

    def signed_scores(self, tables: Tables) -> Floats:
        if self.measure == "odds_ratio":
            return tables.smoothed(self.smoothing).log_odds_ratio
        if self.measure == "signed_info_gain":
            return np.sign(tables.association) * tables.information_gain
        return tables.correlation

    def pick(self, train: Training, size: int) -> Selection:
        lists = self.class_lists(self.signed_scores(term_tables(train, self.presence)), train)
        count = lists.shape[1]
        scores = union_scores(lists[:, _from_both_ends(count, 0.5 if self.ratio is None else self.ratio)], train.width)
        if self.ratio is not None or lists.size == 0:
            return self.rank(scores, train)
        orders = np.array([_from_both_ends(count, share) for share in SHARES])
        length = int(np.sort(-scores)[size - 1])
        best = self._best_heads(train, lists, orders[:, :length])
        scores = union_scores(np.take_along_axis(lists, orders[best], axis=1), train.width)
        return replace(self.rank(scores, train), details={"ratios": SHARES[best].round(1).tolist()})

    def _best_heads(self, train: Training, lists: Ints, heads: Ints) -> Ints:
        """For each class, which of some sets of places in its list gives naive Bayes the best training F1."""
        present, tables = occurrences(train, self.presence), term_tables(train, self.presence)
        present = present.tocsc() if sparse.issparse(present) else present
        places = np.unique(heads)
        chosen = np.column_stack([np.isin(places, head) for head in heads])
        best = []
        for c, truth in enumerate(train.Y[:, varied_classes(train)].T):
            terms, size = lists[c, places], int(truth.sum())
            table = Tables(tables.A[c, terms], tables.with_term[terms], tables.in_class[c], tables.N)
            A, B, C, D = (table := table.smoothed(self.smoothing)).cells
            if_absent = np.log(C / (A + C) * (B + D) / D)
            evidence = present[:, terms] @ (table.log_odds_ratio[:, None] * chosen) + if_absent @ chosen
            said = evidence > np.log((train.n_rows - size) / size)
            best.append(np.argmax(said[truth > 0].sum(axis=0) / (said.sum(axis=0) + size)))
        return np.array(best)
