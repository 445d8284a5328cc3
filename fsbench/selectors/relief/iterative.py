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
    """The margins over the length of their positive part, which then is the weights."""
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
    misses: Literal["pooled", "by_class"] = "pooled"

    def margins(self, train: Training) -> _Margins:
        return _Margins(train, self.sigma, self.misses == "pooled")


@selector("irelief", cite="sun2007", fidelity="verified")
class IRelief(Iterative):
    """I-RELIEF: Relief with soft neighbours, found again under the learnt weights until those settle.

    With K = exp(-weighted Manhattan distance / `sigma`) on range-scaled values, a row's margin is the K-weighted mean
    difference to its misses minus that to its hits, times the hits' share of K, which discounts outliers. The new
    weights are the positive part of the mean margin at unit length. They start at 1/d, and have settled when they
    move by less than `tolerance` in all. A smaller `sigma` is more local, as interactions need.

    With more than two classes, `pooled` takes all other classes as one (I-RELIEF-2), and `by_class` weights each by
    its prior as ReliefF does. The scores are the weights, except that a feature of weight 0 keeps its negative
    margin, so that these are ranked too. Cost: O(n²d) an iteration.
    """

    iterations: Count = 30
    tolerance: Weight = 0.01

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
    of 1, which makes a running mean: a larger one lets the first few rows decide the result. Cost: O(n²d) a pass.
    """

    passes: Count = 1
    damping: Annotated[Real, Field(ge=1)] = 1.0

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
