"""Minimises <W, H(W)> / 2 - <B, W> + l1 |W|1 + l21 |W|21, which sets entries and whole rows of W to exactly 0.

Each round solves the problem on a working set: the rows that are not 0 and those that are closest to leaving 0.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from fsbench.arrays import Floats, Ints
from fsbench.kernels.group_lasso import descend_rows
from fsbench.selectors.sparse_linear.design import Design, Operator, row_norms, row_squares
from fsbench.selectors.sparse_linear.engine import Iterate

_STEPS = 200
"""The greatest number of steps in a round."""


def _shrink(values: Floats, by: Floats | float) -> Floats:
    return values - np.clip(values, -by, by)


@dataclass(frozen=True, kw_only=True)
class Lasso:
    """With H(W) = X'XW, this is least squares. A subclass adds to H."""

    X: Design
    B: Floats
    constant: float
    l1: float = 0.0
    l21: float = 0.0
    tabulate: bool = False

    def hessian(self) -> Operator:
        return self.X.normal(self.tabulate)

    def curvatures(self) -> Floats:
        """Roughly how steeply H rises along each row of W, up to a common factor."""
        return self.X.squares

    @cached_property
    def _apply(self) -> Operator:
        return self.hessian()

    def _value(self, W: Floats, HW: Floats) -> float:
        smooth = np.vdot(W, HW / 2 - self.B) + self.constant
        return float(smooth + self.l1 * np.abs(W).sum() + self.l21 * row_norms(W).sum())

    def _restricted(self, rows: Ints) -> Self:
        X = self.X.take(rows).settled()
        return replace(self, X=X, B=self.B[rows], tabulate=X.narrow)

    def _beyond(self, part: Self, rows: Ints, W: Floats) -> Floats:
        """H(W) for all the rows, where W is 0 outside the working set."""
        return self._apply(W)

    def iterates(self) -> Iterator[Iterate]:
        W = np.zeros(self.B.shape)
        HW: Floats = np.zeros(self.B.shape)
        rows, part = np.arange(0), self
        while True:
            excess = row_norms(_shrink(self.B - HW, self.l1)) - self.l21
            excess[rows] = 0
            if len(entering := np.flatnonzero(excess > 0)):
                staying = np.flatnonzero(W.any(axis=1))
                room = max(64, len(staying))
                rows = np.union1d(staying, entering[np.argsort(-excess[entering], kind="stable")[:room]])
                if self.X.narrow and 2 * len(rows) > self.X.width:
                    rows = np.arange(self.X.width)
                part = self._restricted(rows)
            if len(rows):
                W = W.copy()
                W[rows] = part.improve(W[rows])
                HW = part._apply(W) if len(rows) == len(W) else self._beyond(part, rows, W)
            yield Iterate(W, self._value(W, HW), self._nearness(self.B - HW))

    def _nearness(self, pull: Floats) -> Floats:
        """A row leaves 0 when its pull, shrunk by l1, exceeds l21."""
        if not self.l1:
            return np.minimum(row_norms(pull) / self.l21 - 1, 0)
        reach = np.minimum(np.abs(pull).max(axis=1), self.l1) + row_norms(_shrink(pull, self.l1))
        return np.minimum(reach / (self.l1 + self.l21) - 1, 0)

    def improve(self, W: Floats) -> Floats:
        """Accelerated proximal gradient, with a step for each row. A step that would rise drops the momentum."""
        scale = self.curvatures()[:, None]
        scale = np.where(scale > 0, scale, 1)
        HW = self._apply(W)
        value, ahead, H_ahead, run, first = self._value(W, HW), W, HW, 0, 0.0
        for _ in range(_STEPS):
            new = self._proximal(ahead - (H_ahead - self.B) / scale, scale)
            H_new, move = self._apply(new), new - ahead
            length = float(row_squares(move) @ scale[:, 0])
            if length <= 1e-4 * first or length <= 1e-20 * self.constant:
                return new if self._value(new, H_new) <= value else W
            if (steepness := np.vdot(move, H_new - H_ahead) / length) > 1.001:  # the step was too long
                scale = scale * max(steepness, 1.5)
            elif (new_value := self._value(new, H_new)) > value:
                ahead, H_ahead, run = W, HW, 0
            else:
                momentum, first = run / (run + 3), first or length
                ahead, H_ahead = new + momentum * (new - W), H_new + momentum * (H_new - HW)
                W, HW, value, run = new, H_new, new_value, run + 1
        return W

    def _proximal(self, W: Floats, scale: Floats) -> Floats:
        W = _shrink(W, self.l1 / scale) if self.l1 else W
        if not self.l21:
            return W
        cut = self.l21 / scale
        return W * (1 - cut / np.maximum(row_norms(W)[:, None], cut))


class GroupLasso(Lasso):
    """Least squares with the l2,1 penalty alone, where each row of W has a closed form given the others."""

    def _beyond(self, part: Self, rows: Ints, W: Floats) -> Floats:
        return self.X.back(part.X.times(W[rows]))

    def improve(self, W: Floats) -> Floats:
        if not self.tabulate:
            return super().improve(W)
        pull = np.ascontiguousarray((self.B - self._apply(W)).T)
        descend_rows(self.X.gram, self.l21, _STEPS, W, pull)
        return W
