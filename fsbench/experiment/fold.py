"""One split of a data set as a worker prepares it, once for all its tasks."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from fsbench.arrays import Floats, Ints, Matrix
from fsbench.data.preparation import Scale, rescaled, scaled
from fsbench.data.training import Training, take_columns
from fsbench.evaluation.seeds import derive_seed
from fsbench.evaluation.splits import Split, draw_share


class Protocol(NamedTuple):
    """The settings of a run that every stage depends on."""

    scale: Scale = "minmax"
    seed: int = 0
    hide_labels: float | None = None
    ties_by_position: bool = False
    leaky: bool = False
    """For the selection-bias audit only: select on all rows, the test rows among them."""


@dataclass(frozen=True, eq=False)
class Fold:
    everything: Training
    split: Split
    protocol: Protocol

    @cached_property
    def seed(self) -> int:
        return derive_seed(self.protocol.seed, self.split.name)

    @cached_property
    def raw(self) -> Training:
        train = replace(self.everything.with_rows(self.split.train), ties_by_position=self.protocol.ties_by_position)
        if (share := self.protocol.hide_labels) is None:
            return train
        # The copies of a row in a bootstrap sample are hidden together.
        _, first, copy_of = np.unique(train.rows, return_index=True, return_inverse=True)
        hidden = np.isin(copy_of, draw_share(train.y[first], None, share, derive_seed(self.seed, "hide")))
        return replace(train.with_rows(np.flatnonzero(~hidden)), unlabelled=train.matrix[np.flatnonzero(hidden)])

    @cached_property
    def test(self) -> Training:
        assert self.split.test is not None
        return self.everything.with_rows(self.split.test)

    @cached_property
    def _seen_by_selectors(self) -> Training:
        return replace(self.everything, ties_by_position=self.raw.ties_by_position) if self.protocol.leaky else self.raw

    @cached_property
    def for_selection(self) -> Training:
        return rescaled(self._seen_by_selectors, self.protocol.scale)

    def as_selected_on(self) -> list[Matrix]:
        """The training and the test rows, on the scale that the selector saw."""
        return [scaled(rows.matrix, self._seen_by_selectors, self.protocol.scale) for rows in (self.raw, self.test)]

    def reduced(self, columns: Ints, projected: Sequence[Floats]) -> tuple[Training, Matrix]:
        """Some columns of the training and the test rows, both on the training rows' scale, or their new features."""
        if projected:
            return self.raw.with_matrix(projected[0].copy()), projected[1].copy()
        raw, test = self.raw.with_columns(columns), take_columns(self.test.matrix, columns)
        return rescaled(raw, self.protocol.scale), scaled(test, raw, self.protocol.scale)
