"""I-RELIEF, which finds neighbours under the weights that it is learning."""

from typing import Annotated, ClassVar, Literal

import numpy as np
from pydantic import Field

from fsbench.arrays import Floats, Ints
from fsbench.data.training import Training
from fsbench.parameters import Count, Real, Weight
from fsbench.selectors.base import Selection, Selector, cut_short, selector
from fsbench.selectors.relief.single_label import miss_shares
from fsbench.selectors.relief.space import Pairs, relief_space


def _shares(logs: Floats) -> Floats:
    """exp(logs) with each column scaled to sum to 1, or all 0 if it has no mass."""
    mass = np.exp(logs - logs.max(axis=0, initial=-1e308))
    return mass / np.maximum(mass.sum(axis=0), 1)


def _normalised(margin: Floats) -> Floats:
    """Scale the margins so that their positive part, which becomes the weights, has length 1."""
    return margin / (np.linalg.norm(np.maximum(margin, 0)) or 1)


class _Margins:
    """The coefficients of a row's expected margin: its misses by their chance of being nearest, less its hits."""

    def __init__(self, train: Training, sigma: float, pooled: bool) -> None:
        self.train, self.sigma, self.pooled = train, sigma, pooled
        self.present, self.classes, sizes = np.unique(train.y, return_inverse=True, return_counts=True)
        self.order, self.starts = np.argsort(train.y, kind="stable"), sizes.cumsum() - sizes

    def __call__(self, block: Ints, distances: Floats) -> Floats:
        # The kernel is taken relative to each class's nearest row, so that a narrow one cannot underflow to 0/0.
        nearest = np.minimum.reduceat(distances.take(self.order, axis=0), self.starts)
        kernel = np.where(np.isfinite(nearest), nearest, 0).take(self.classes, axis=0)
        kernel -= distances
        kernel /= self.sigma
        np.exp(kernel, out=kernel)
        sums = np.maximum(np.add.reduceat(kernel.take(self.order, axis=0), self.starts), 1)
        mass, own = np.log(sums) - nearest / self.sigma, self.present[:, None] == self.train.y[block]
        inlier = _shares(mass)[self.classes[block], np.arange(len(block))]
        if self.pooled:
            misses = _shares(np.where(own, -np.inf, mass))
        else:
            misses = miss_shares(self.train, self.train.y[block]).T[self.present]
        kernel *= (inlier * np.where(own, -1, misses) / sums).take(self.classes, axis=0)
        return kernel


class Iterative(Selector):
    scores_all: ClassVar[bool] = True

    sigma: Annotated[Real, Field(gt=0)] = 1.0
    """The width of the kernel that weights neighbours by distance. A smaller value favours the nearest rows."""
    misses: Literal["pooled", "by_class"] = "pooled"
    """Whether the other classes count as one (`pooled`), or each is weighted by its prior (`by_class`)."""

    def margins(self, train: Training) -> _Margins:
        return _Margins(train, self.sigma, self.misses == "pooled")


@selector("irelief", cite="sun2007", fidelity="verified")
class IRelief(Iterative):
    """I-RELIEF: Relief with soft neighbours, found again under the learnt weights until those settle.

    A row's hits are the rows of its own class, and its misses those of other classes. Each gets the kernel weight
    K = exp(-weighted Manhattan distance / `sigma`), on values scaled by their range. A smaller `sigma` is more local,
    which is needed to find interactions. The row's margin is its K-weighted mean difference to the misses minus that to
    the hits. It is multiplied by the hits' share of K, which discounts outliers.

    The feature weights start at 1/d. Each iteration replaces them by the positive part of the mean margin, scaled to
    length 1. They have settled when they move by less than `tolerance` in all.

    With more than two classes, `pooled` takes all other classes as one (I-RELIEF-2), and `by_class` weights each by its
    prior as ReliefF does. The scores are the weights, except that a feature of weight 0 keeps its negative margin, so
    that such features are ranked too. An iteration costs O(n² d).
    """

    iterations: Count = 30
    """The greatest number of times that the weights are updated."""
    tolerance: Weight = 0.01
    """It stops when the absolute changes of the weights in an iteration sum to less than this."""

    def pick(self, train: Training, size: int) -> Selection:
        space, margins, weights = relief_space(train), self.margins(train), np.full(train.width, 1 / train.width)
        for done in range(1, self.iterations + 1):
            scores = _normalised(space.sweep(margins, weights) / train.n_rows)
            weights, before = np.maximum(scores, 0), weights
            if np.abs(weights - before).sum() < self.tolerance or not weights.any():
                return Selection(self.rank(scores, train).order, scores, {"iterations": done})
        note = f"The weights had not settled after {done} iterations. Raise `iterations` or `sigma`."
        details = {"iterations": done} | cut_short(note)
        return Selection(self.rank(scores, train).order, scores, details)


@selector("irelief_online", cite="sun2007", fidelity="adapted")
class OnlineIRelief(Iterative):
    """Online I-RELIEF, which updates the weights after every row.

    At step t the mean margin moves towards that of the next row by 1 / (`damping` * t). The rows are visited in one
    random order, `passes` times; margins, scores and the other parameters are those of `irelief`. We chose a damping
    of 1, which makes a running mean: a larger one lets the first few rows decide the result. A pass
    costs O(n² d).
    """

    passes: Count = 1
    """The number of passes over the training rows."""
    damping: Annotated[Real, Field(ge=1)] = 1.0
    """The learning rate at step t is 1 / (damping * t), so a larger value gives later rows less influence."""

    def pick(self, train: Training, size: int) -> Selection:
        space, margins, weights = relief_space(train), self.margins(train), np.full(train.width, 1 / train.width)
        mean = np.zeros(train.width)
        for step, row in enumerate(np.tile(self.generator().permutation(train.n_rows), self.passes), 1):
            block, distances = np.array([row]), space.from_row(row, weights)[:, None]
            distances[row] = np.inf
            margin = space.total([Pairs.of_block(block, margins(block, distances))])
            mean += (margin - mean) / (self.damping * step)
            weights = np.maximum(_normalised(mean), 0)
        return self.rank(_normalised(mean), train)
