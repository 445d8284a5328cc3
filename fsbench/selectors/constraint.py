"""Constraint Score: selection from must-link and cannot-link pairs of rows."""

from collections.abc import Sequence
from itertools import product
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from fsbench.arrays import Floats, Ints
from fsbench.data.training import Training
from fsbench.errors import InputError
from fsbench.parameters import Count, Weight
from fsbench.selectors.base import Scorer, selector
from fsbench.selectors.scatter import class_scatter, pair_scatter

type Pair = Annotated[Sequence[Annotated[int, Field(ge=0)]], Field(min_length=2, max_length=2)]


@selector("constraint_score", cite="zhang2008", fidelity="verified")
class ConstraintScore(Scorer):
    """Prefers features that differ little within must-link pairs of rows, and much within cannot-link pairs.

    Let m and c be a feature's sums of squared differences over the must-link and the cannot-link pairs. The score is
    m / c (variant 1) or m - lam * c (variant 2), negated so that higher is better. In variant 1, a feature with c = 0
    ranks last. Variant 2 depends on the features' scale, and with a small `lam` it is nearly a ranking by lowest
    variance.

    By default every pair of training rows is a constraint, and the sums are computed in closed form. `n_pairs` draws
    that many pairs at random or, written as `{must_link: 5, cannot_link: 5}`, that many of each kind. You can give your
    own pairs as `must_link` and `cannot_link`, in row numbers from 0. A split then uses the pairs that have both rows
    in its training part. It costs O(n d), or O(d) for each pair that is drawn or given.
    """

    variant: Literal[1, 2] = 2
    """Whether the must-link and cannot-link sums are compared by their ratio (1) or their difference (2)."""
    lam: Weight = 0.1
    """The weight of the cannot-link sum in variant 2. Variant 1 does not use it."""
    n_pairs: Count | Annotated[dict[Literal["must_link", "cannot_link"], Count], Field(min_length=2)] | None = None
    """How many pairs of rows to draw at random, in all or as `{must_link: 5, cannot_link: 5}`.

    None uses every pair of training rows, unless you give pairs of your own.
    """
    must_link: Sequence[Pair] | None = None
    """Your own pairs of rows that belong together, as row numbers from 0.

    If this and `cannot_link` are both None, the pairs come from the classes.
    """
    cannot_link: Sequence[Pair] | None = None
    """Your own pairs of rows that belong apart, as row numbers from 0. None gives no such pairs of your own."""

    @property
    def supervised(self) -> bool:  # type: ignore[override]
        return self.must_link is None and self.cannot_link is None

    def check(self) -> None:
        super().check()
        if not self.supervised and self.n_pairs is not None:
            raise InputError("`n_pairs` draws pairs, so it cannot go with pairs of your own. Remove one.", "n_pairs")

    def check_data(self, data: Training) -> None:
        super().check_data(data)
        for key in ("must_link", "cannot_link"):
            if (pairs := getattr(self, key)) is not None and (last := np.max(pairs, initial=0)) >= data.n_rows:
                raise InputError(f"`{key}` names row {last}, but rows run from 0 to {data.n_rows - 1}.", "params", key)

    def score_columns(self, train: Training) -> Floats:
        if self.supervised and self.n_pairs is None:
            sizes, within, between = class_scatter(train)
            must: Floats = (sizes[:, None] * within).sum(axis=0)
            cannot: Floats = ((train.n_rows - sizes)[:, None] * within).sum(axis=0) + train.n_rows * between
        else:
            must, cannot = (pair_scatter(train, pairs) for pairs in self._pairs(train))
        if self.variant == 2:
            return self.lam * cannot - must
        return -np.divide(must, cannot, out=np.full(train.width, np.inf), where=cannot > 0)

    def _pairs(self, train: Training) -> tuple[Ints, Ints]:
        if not self.supervised:
            must, cannot = _among(train, self.must_link), _among(train, self.cannot_link)
            if len(must) + len(cannot) == 0:
                raise InputError("none of the given pairs has both its rows in the training rows. Give more pairs.")
            return must, cannot
        rng, classes = self.generator(), train.y
        if isinstance(counts := self.n_pairs or 0, dict):
            return _draw(classes, counts["must_link"], rng, True), _draw(classes, counts["cannot_link"], rng, False)
        pairs = _draw(np.zeros_like(classes), counts, rng, same=True)
        linked = classes[pairs[:, 0]] == classes[pairs[:, 1]]
        return pairs[linked], pairs[~linked]


def _among(train: Training, pairs: Sequence[Pair] | None) -> Ints:
    """The positions of the pairs whose rows are both in `train`, once for each copy of them."""
    copies: dict[int, list[int]] = {}
    for position, row in enumerate(train.rows.tolist()):
        copies.setdefault(row, []).append(position)
    given = () if pairs is None else pairs
    found = [pair for a, b in given for pair in product(copies.get(a, ()), copies.get(b, ()))]
    return np.array(found, dtype=np.int64).reshape(-1, 2)


def _draw(classes: Ints, count: int, rng: np.random.Generator, same: bool) -> Ints:
    """Pairs of positions, uniform with replacement over all those of the same class, or of different classes."""
    by_class, sizes = np.argsort(classes, kind="stable"), np.bincount(classes)
    size, start = sizes[classes[by_class]], (sizes.cumsum() - sizes)[classes[by_class]]
    partners = size - 1 if same else len(classes) - size
    if not partners.any():
        return np.empty((0, 2), np.int64)
    first = rng.choice(len(classes), count, p=partners / partners.sum())
    second = rng.integers(partners[first])
    if same:
        second += start[first]
        second += second >= first
    else:
        second += np.where(second >= start[first], size[first], 0)
    return by_class[np.column_stack([first, second])]
