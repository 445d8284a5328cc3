"""One split of a data set as a worker prepares it, once for all its tasks."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from fsbench.arrays import Floats, Ints, Matrix
from fsbench.config.plan import Protocol
from fsbench.data.prediction import Prediction
from fsbench.data.preparation import rescaled, scaled
from fsbench.data.recoding import Recoding
from fsbench.data.training import Training, take_columns
from fsbench.evaluation.seeds import derive_seed
from fsbench.evaluation.splits import Split, draw_share


@dataclass(frozen=True, eq=False)
class Fold:
    everything: Training
    split: Split
    protocol: Protocol

    @cached_property
    def seed(self) -> int:
        return derive_seed(self.protocol.seed, self.split.name)

    @cached_property
    def _recoded(self) -> tuple[Training, Recoding]:
        recoding = Recoding.fit(train := self._training_rows())
        return train.task.shown_to_methods(recoding.training(train)), recoding

    @property
    def raw(self) -> Training:
        """The training rows, not scaled. They know nothing of the categories and classes that only other rows have."""
        return self._recoded[0]

    def _training_rows(self) -> Training:
        train = replace(self.everything.with_rows(self.split.train), ties_by_position=self.protocol.ties_by_position)
        if (share := self.protocol.hide_labels) is None:
            return train
        # The copies of a row in a bootstrap sample are hidden together.
        _, first, copy_of = np.unique(train.rows, return_index=True, return_inverse=True)
        hidden = np.isin(
            copy_of, draw_share(train.task.strata(train.y[first]), None, share, derive_seed(self.seed, "hide"))
        )
        return replace(train.with_rows(np.flatnonzero(~hidden)), unlabelled=train.matrix[np.flatnonzero(hidden)])

    @cached_property
    def test(self) -> Training:
        """The test rows. Their features are coded as in `raw`, and their targets as in the data set."""
        assert self.split.test is not None
        test = self.everything.with_rows(self.split.test)
        return replace(test, matrix=self._recoded[1].features(test.matrix), levels=self.raw.levels)

    def with_all_classes(self, prediction: Prediction) -> Prediction:
        """A prediction in the data set's class numbers. A class that the training rows lack scores 0."""
        kept, (labels, scores) = self._recoded[1].kept_classes, prediction
        if len(kept) == self.everything.n_classes:
            return prediction
        all_scores = np.zeros((len(scores), self.everything.n_classes))
        all_scores[:, kept] = scores
        all_scores[np.isnan(scores).all(axis=1)] = np.nan  # from a model that has no scores
        return Prediction(self.raw.task.with_classes_restored(labels, kept, self.everything.n_classes), all_scores)

    @cached_property
    def _seen_by_selectors(self) -> Training:
        if not self.protocol.leaky:
            return self.raw
        return self.raw.task.shown_to_methods(replace(self.everything, ties_by_position=self.raw.ties_by_position))

    @cached_property
    def for_selection(self) -> Training:
        return rescaled(self._seen_by_selectors, self.protocol.scale)

    def as_selected_on(self) -> list[Matrix]:
        """The training and the test rows, on the scale that the selector saw."""
        sides = [self.everything.matrix[s.rows] if self.protocol.leaky else s.matrix for s in (self.raw, self.test)]
        return [scaled(matrix, self._seen_by_selectors, self.protocol.scale) for matrix in sides]

    def reduced(self, columns: Ints, projected: Sequence[Floats]) -> tuple[Training, Matrix]:
        """Some columns of the training and the test rows, both on the training rows' scale, or their new features."""
        if projected:
            return self.raw.with_matrix(projected[0].copy()), projected[1].copy()
        raw, test = self.raw.with_columns(columns), take_columns(self.test.matrix, columns)
        return rescaled(raw, self.protocol.scale), scaled(test, raw, self.protocol.scale)
