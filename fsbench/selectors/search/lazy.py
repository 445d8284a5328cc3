"""Inner validation of kNN and ML-kNN without refitting: each distance is computed once for all the folds."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from fsbench.arrays import Bools, Floats, Ints, Matrix
from fsbench.classifiers.base import Classifier
from fsbench.classifiers.knn import KNN
from fsbench.classifiers.mlknn import MLkNN
from fsbench.classifiers.neighbours import ballots, products_pay
from fsbench.classifiers.votes import Ballots, voters_of
from fsbench.data.limits import stays_sparse
from fsbench.data.training import Training, dense
from fsbench.kernels import simd
from fsbench.kernels.distance import caps_of
from fsbench.kernels.fold_neighbours import step_neighbours, subset_neighbours
from fsbench.kernels.votes import knn_hits, mlknn_scores
from fsbench.selectors.search.columns import filled_columns

FEW = 2
"""Up to this many candidates are scored one at a time, which is quicker than leaving most SIMD lanes idle."""

MOST_VOTES = 2**24
"""Fewer candidates are searched at once if their shared votes would take more cells than this."""


class LazyFolds:
    """Finds the nearest neighbours for every inner fold at once, in arrays of shape subsets × views × rows × k.

    A view says which fold each row must not take its neighbours from. kNN needs one view, in which each row looks
    outside its own fold. ML-kNN also needs the neighbours of the rows that it is fitted on, so it has a view for each
    fold: in view v, all rows look outside fold v.
    """

    def __init__(self, train: Training, judge: KNN | MLkNN, folds: Ints) -> None:
        self.train, self.judge, self.folds, self.sizes = train, judge, folds, np.bincount(folds)
        self.caps, self.squared = caps_of(train.levels), judge.metric == "euclidean"
        spans = np.nan_to_num(train.bounds[1] - train.bounds[0])
        self.greatest_terms = np.minimum(spans**2 if self.squared else spans, self.caps)
        numbers = np.arange(len(self.sizes))[:, None]
        self.held = folds[None] if isinstance(judge, KNN) else numbers.repeat(train.n_rows, axis=1)
        outside = np.zeros((len(numbers), train.n_rows + -train.n_rows % simd.WIDTH), bool)
        outside[:, : train.n_rows] = folds != numbers
        self.outside = outside.reshape(len(numbers), -1, simd.WIDTH) @ (1 << np.arange(simd.WIDTH))
        self.shape = (*self.held.shape, judge.n_neighbors)
        self.batch = simd.WIDTH * int(np.clip(2**19 // np.prod(self.shape), 1, 32))
        self.voters = voters_of(train)
        fitting = max(1, MOST_VOTES // max(1, self.held.size * self.voters.n_labels))
        self._at_once = min(self.batch, fitting - fitting % simd.WIDTH or fitting)

    @classmethod
    def of(cls, train: Training, judge: Classifier, folds: Ints) -> LazyFolds | None:
        """Return the fast validator for this classifier, or None if it does not apply.

        It applies only to unweighted kNN and ML-kNN, and not if a fold leaves too few rows or a distance could
        overflow.
        """
        plain = type(judge) is MLkNN or (type(judge) is KNN and judge.weights == "uniform")
        if plain and isinstance(judge, KNN | MLkNN) and judge.n_neighbors < train.n_rows - np.bincount(folds).max():
            return None if (np.abs(train.bounds) > 1e100).any() else cls(judge.under_tie_rule(train), judge, folds)
        return None

    def _subset(self, X: Matrix, columns: Ints) -> tuple[Any, ...]:
        return simd.blocks(dense(X)), self.caps[columns], self.squared, self.outside, self.held, self.voters

    def _room(self, subsets: int) -> Ballots:
        return Ballots.empty((subsets, *self.held.shape), self.judge.n_neighbors, self.voters, np.float32)

    def neighbours(self, columns: Ints) -> Ballots:
        X, found = filled_columns(self.train, columns), self._room(1)
        m, plain = int(self.sizes.min()), self.squared and int(self.train.levels[columns].max(initial=0)) <= 2
        if stays_sparse(X):
            self._search_each_fold(X.tocsr(), columns, found.at(0))
        elif isinstance(self.judge, KNN) and products_pay((X := dense(X))[m:], m, self.shape[2], [len(columns)], plain):
            self._search_each_fold(np.ascontiguousarray(X), columns, found.at(0))
        else:
            subset_neighbours(*self._subset(X, columns), *found.at(0))
        return found

    def _search_each_fold(self, X: Matrix, columns: Ints, found: Ballots) -> None:
        """Use the classifiers' own search, which finds the same rows.

        That search keeps sparse data sparse, and is quicker when there are many features.
        """
        k, sizes, metric = self.judge.n_neighbors, [len(columns)], self.judge.metric
        for fold in range(len(self.sizes)):
            inside, pool = np.flatnonzero(self.folds == fold), np.flatnonzero(self.folds != fold)
            among = Training(X[pool], self.train.levels[columns], self.train.y[pool], self.train.n_classes, pool)
            among = replace(among, ties_by_position=self.train.ties_by_position)
            searches = (
                [(0, inside, X[inside])]
                if isinstance(self.judge, KNN)
                else [(fold, inside, X[inside]), (fold, pool, None)]
            )
            for view, rows, queries in searches:
                own, _ = next(ballots(among, queries, k, sizes, metric))
                found.rows[view, rows], found.tied[view, rows] = pool[own.rows], own.tied
                found.shared[view, rows[own.tied]] = own.shared[own.tied]

    def can_step(self, base: Ints, candidates: Ints, adding: bool) -> Bools:
        """Find the candidates for which the distances can be updated, instead of being computed again.

        Adding a feature is always safe. Subtracting its term leaves rounding errors, which matter if few terms remain
        or if it is far larger than the others.
        """
        if adding or len(base) <= 8:
            return np.full(len(candidates), adding)
        return self.greatest_terms[candidates] <= 1e4 * np.median(self.greatest_terms[base])

    def neighbours_of_steps(self, base: Ints, candidates: Ints, adding: bool) -> Iterator[Ballots]:
        if adding and len(candidates) <= FEW:
            yield from (self.neighbours(np.append(base, column)) for column in candidates)
            return
        subset = self._subset(filled_columns(self.train, base), base)
        for start in range(0, len(candidates), self._at_once):
            part = candidates[start : start + self._at_once]
            padded = np.resize(part, len(part) + -len(part) % simd.WIDTH)  # idle lanes would never bound their search
            steps = simd.blocks(dense(filled_columns(self.train, padded)).T)
            seeds = min(2 * self.shape[2], self.train.n_rows - int(self.sizes.max()) - 1)
            sign, slack = (1.0, 0.0) if adding else (-1.0, self.greatest_terms[part].max())
            found = self._room(len(part))
            step_neighbours(*subset, steps, self.caps[padded], sign, slack, seeds, *found)
            yield found

    def accuracies(self, found: Ballots) -> Floats:
        """Return kNN's mean accuracy over the folds for each subset."""
        hits = np.zeros((len(found.rows), len(self.sizes)), np.int64)
        only_view = map(np.ascontiguousarray, found.at((slice(None), 0)))
        knn_hits(*only_view, self.train.y, self.train.n_classes, self.folds, hits)
        return (hits / self.sizes).mean(axis=1)

    def scores(self, found: Ballots) -> Iterator[Floats]:
        """Yield scores of shape subsets × rows × classes or labels, in batches that fit in the processor's cache."""
        train, k = self.train, self.judge.n_neighbors
        batch = max(1, 2**16 // (train.n_rows * train.n_classes))
        for start in range(0, len(found.rows), batch):
            part = found.at(slice(start, start + batch))
            if isinstance(self.judge, KNN):
                yield part.votes(train)[:, 0] / k
                continue
            votes, scores = part.whole_votes(train), np.empty((len(part.rows), *train.y.shape))
            mlknn_scores(votes, part.tied, part.shared, train.y, self.folds, k, float(self.judge.smoothing), scores)
            yield scores
