"""Regression: each row has one number."""

from typing import TYPE_CHECKING

import numpy as np

from fsbench.arrays import Bools, Floats, Ints
from fsbench.data.prediction import Prediction
from fsbench.data.tasks.base import Targets, TargetSource, Task

if TYPE_CHECKING:
    from fsbench.data.training import Training


def quantile_bins(y: Floats, most: int) -> Ints:
    """Number up to so many ranges of the target that hold about as many rows each. Equal values stay together."""
    values, place, counts = np.unique(y, return_inverse=True, return_counts=True)
    if len(values) <= most:
        return place
    middles = counts.cumsum() - counts / 2
    return np.unique((middles * most // len(y)).astype(np.int64), return_inverse=True)[1][place]


class Regression(Task):
    name = "regression"
    position = 3
    adjective = "regression"
    model_kind = "regressor"
    default_model = "ridge"
    default_metrics = "r2", "rmse", "mae"
    inner_metric = size_metric = "r2"
    select_metrics = "r2", "rmse"
    starter_selectors = "anova_f", "rrelieff", "mrmr", "lasso"

    def read(self, source: TargetSource) -> Targets:
        found = source.as_numbers(1)
        return found._replace(values=np.ascontiguousarray(found.values[:, 0]))

    def describe(self, data: Training, name: str) -> str:
        return f"'{name}' (a number, from {data.y.min():.4g} to {data.y.max():.4g})"

    def example_targets(self, signal: Floats) -> tuple[Floats, int]:
        return signal[:, 0].copy(), 0

    def target_matrix(self, train: Training) -> Floats:
        return train.y[:, None].astype(float)

    def discretised(self, train: Training) -> Training:
        """Cut the target into bins of equal frequency: a third as many as there are rows, from 2 to 10."""
        bins = quantile_bins(train.y, max(2, min(10, train.n_rows // 3)))
        return train.with_classes(bins, int(bins.max()) + 1)

    def target_distances(self, train: Training, others: Ints) -> Floats:
        """Return the difference as a share of the target's range, as RReliefF does."""
        return np.abs(train.y[:, None] - train.y[others]) / (np.ptp(train.y) or 1)

    def strata(self, y: Floats) -> Ints:
        """Stratify by quantiles, so that a table that is sorted by its target gives fair folds too."""
        return quantile_bins(y, max(1, min(10, len(y) // 20)))

    def copies_of_target(self, data: Training) -> Bools:
        from fsbench.data.target_copies import copies_of_quantity

        return copies_of_quantity(data)

    def decide(self, scores: Floats) -> Prediction:
        return Prediction(scores[:, 0], scores)

    def chance_level(self, data: Training, measured: float) -> tuple[float, float]:
        """By chance, the correlation of predictions and targets has the standard error 1 / √n, and R² is its square."""
        return 0.0, 2 / data.n_rows


TASK = Regression()
