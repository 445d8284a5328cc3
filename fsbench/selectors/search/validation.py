"""The wrapper's criterion: how well a model does on a subset, by validation inside the training rows."""

from collections.abc import Iterable, Sequence
from contextlib import suppress

import numpy as np

from fsbench.arrays import Floats, Ints
from fsbench.classifiers.votes import Ballots
from fsbench.data.prediction import Prediction
from fsbench.data.training import Training, take_columns
from fsbench.errors import InputError
from fsbench.estimator.model import ModelLike, judge_for, without_features
from fsbench.evaluation.inner import inner_fold_numbers, inner_folds, inner_metric, merit
from fsbench.evaluation.outcome import Outcome, Ranks, rankable
from fsbench.selectors.search.criterion import CALL, Criterion
from fsbench.selectors.search.lazy import LazyFolds
from fsbench.selectors.search.ridge_folds import RidgeFolds


class Validation(Criterion):
    """Scores a subset by each metric's mean over the inner folds, signed so that higher is better.

    J is the first metric. `seed` shuffles the folds, and None leaves the rows in order. With no features, the
    prediction comes from the class frequencies, or is the mean of a numeric target. For kNN and ML-kNN, missing values
    are imputed once from all the training rows, and not again in each fold.
    """

    rounding = 0.0  # scikit-learn compares the means exactly, and so lets rounding decide some ties

    def __init__(
        self,
        train: Training,
        classifier: ModelLike | None = None,
        metrics: Sequence[str | None] = (None,),
        folds: int = 5,
        seed: int | None = None,
    ) -> None:
        super().__init__()
        self.train, self.judge, self.splitting = train, judge_for(classifier, train.task), (folds, seed)
        if train.task not in self.judge.tasks:
            remedy = "Leave `classifier` out, or choose one that does."
            raise InputError(f"{type(self.judge).__name__} does not fit this data's targets. {remedy}", "classifier")
        self.metrics = [inner_metric(name, train) for name in metrics]
        numbers = inner_fold_numbers(train, folds, seed)
        self.tested = [np.flatnonzero(numbers == fold) for fold in range(numbers.max() + 1)]
        self.lazy = LazyFolds.of(train, self.judge, numbers)
        self.ridge = RidgeFolds.of(train, self.judge, folds, seed)
        if self.ridge is not None:
            self.rounding = Criterion.rounding  # copies of a feature must tie, wherever they stand in a matrix product
        self._counts_hits = [metric.name for metric in self.metrics] == ["accuracy"]
        self._by_rank = all(metric.name in Ranks._fields for metric in self.metrics)
        if self._by_rank:
            ranked = numbers[rankable(train.y)]
            self._row_weights = 1 / (np.bincount(ranked)[ranked] * len(self.tested))

    def _of_predictions(self, predictions: Iterable[Prediction]) -> Floats:
        pairs = zip((self.train.y[rows] for rows in self.tested), predictions, strict=True)
        return np.mean([[merit(metric, truth, said) for metric in self.metrics] for truth, said in pairs], axis=0)

    def _of_scores(self, scores: Floats) -> Floats:
        """Return the merits, with shape subsets × metrics.

        A metric that is a mean over the rows is computed for all folds and subsets at once.
        """
        if not self._by_rank:
            decide = self.train.task.decide
            return np.array([self._of_predictions(decide(s[rows]) for rows in self.tested) for s in scores])
        truth = np.tile(self.train.y, (len(scores), 1))
        ranks = Outcome(truth, truth, scores.reshape(truth.shape)).by_rank
        by_row = np.array([getattr(ranks, m.name) * (1 if m.higher_is_better else -1) for m in self.metrics])
        weighted = by_row.reshape(len(self.metrics), len(scores), len(self._row_weights)) * self._row_weights
        return weighted.sum(axis=2).T

    def _of_neighbours(self, lazy: LazyFolds, found: Ballots) -> Floats:
        if self._counts_hits:
            return lazy.accuracies(found)[:, None]
        return np.concatenate([self._of_scores(scores) for scores in lazy.scores(found)])

    def measure(self, columns: Ints) -> Floats:
        if self.ridge is not None and len(columns):
            with suppress(np.linalg.LinAlgError):
                return self._of_predictions(self.train.task.decide(said) for said in self.ridge.predictions(columns))
        # Over many columns, kNN's own search by matrix products is quicker, and finds the same neighbours.
        large = len(columns) >= 16 and self.train.n_rows**2 * len(columns) >= 2e7
        by_products = large and self._counts_hits and self.train.complete
        if self.lazy is not None and len(columns) and not by_products:
            return self._of_neighbours(self.lazy, self.lazy.neighbours(columns))[0]
        return self._of_predictions(
            self.judge.trained(fitting.with_columns(columns))(take_columns(held.matrix, columns))
            if len(columns)
            else without_features(fitting, held.matrix)
            for fitting, held in inner_folds(self.train, *self.splitting)
        )

    def measure_steps(self, base: Ints, candidates: Ints, adding: bool) -> Floats:
        if self.ridge is not None:
            values = self.ridge.merits_of_steps(base, candidates, adding, self.metrics[0])
            left = np.isnan(values)
            values[left] = super().measure_steps(base, candidates[left], adding)
            return values
        if self.lazy is None:
            return super().measure_steps(base, candidates, adding)
        quick, values = self.lazy.can_step(base, candidates, adding), np.empty(len(candidates))
        if quick.any():
            batches = self.lazy.neighbours_of_steps(base, candidates[quick], adding)
            values[quick] = np.concatenate([self._of_neighbours(self.lazy, found)[:, 0] for found in batches])
        values[~quick] = super().measure_steps(base, candidates[~quick], adding)
        return values

    def _cost_of_votes(self, lazy: LazyFolds) -> float:
        per_row = 6 * lazy.judge.n_neighbors + (0 if self._counts_hits else 2 * self.train.n_classes)
        return lazy.held.size * per_row + (0 if self._counts_hits or self._by_rank else 20 * CALL)

    def _cost_of_distances(self, lazy: LazyFolds, size: int) -> float:
        return 5 * CALL + self.train.n_rows**2 * size / 10 + 40 * lazy.held.size * lazy.judge.n_neighbors

    def cost(self, size: int) -> float:
        if self.ridge is not None:
            return self.ridge.cost(size)
        if self.lazy is None:  # nothing is known of the classifier, so the default budget is a plain count
            return 1e6
        return self._cost_of_distances(self.lazy, size) + self._cost_of_votes(self.lazy)

    def cost_of_steps(self, base: Ints, candidates: Ints, adding: bool) -> float:
        if self.ridge is not None:
            quick = self.ridge.can_step(base, candidates)
            together = self.ridge.cost_of_steps(len(base), int(quick.sum()), self.metrics[0])
            return together + super().cost_of_steps(base, candidates[~quick], adding)
        if self.lazy is None:
            return super().cost_of_steps(base, candidates, adding)
        batches, lanes = -(-len(candidates) // self.lazy.batch), max(len(candidates), 16)
        return batches * self._cost_of_distances(self.lazy, len(base)) + lanes * self._cost_of_votes(self.lazy)
