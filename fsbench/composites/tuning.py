"""Choosing a subset size or parameters by validation inside the training rows."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import ClassVar

import numpy as np

from fsbench.arrays import Floats
from fsbench.data.prediction import Prediction
from fsbench.data.tasks import Tasks
from fsbench.data.training import Training
from fsbench.estimator.base import Method, common_tasks
from fsbench.estimator.model import Model, Predictor, without_features
from fsbench.estimator.validating import Judged, Validating
from fsbench.evaluation.inner import InnerFold, inner_folds, inner_metric, validate
from fsbench.parameters import Count
from fsbench.selectors import Selection, Selector


class Tuning(Validating):
    """A method that makes a choice by inner validation, on shuffled folds that all the methods of a split share."""

    def check_data(self, data: Training) -> None:
        super().check_data(data)
        if data.task in self.tasks:
            inner_metric(self.metric, data)

    def inner_folds(self, train: Training) -> list[InnerFold]:
        return inner_folds(train, self.folds, self.random_state or 0)


class Judging(Tuning, Judged, Selector):
    """A selector that judges selections by a model: a classifier, or a regressor for a numeric target."""

    def fitted(self, selector: Selector, train: Training, size: int | None) -> Selection:
        return selector.with_params(n_features=size, ties=self.ties).seeded(self.random_state).select(train)

    def merits(self, selector: Selector, train: Training, sizes: Sequence[int | None]) -> Floats:
        """Return the merit in each inner fold at each size, with shape folds × sizes.

        The selector is fitted again inside each fold, so the figures are not optimistic.
        """
        judge = self.judge(train.task)

        def predict(fitting: Training, held: Training) -> Iterator[Prediction]:
            for batch in [sizes] if selector.nested else [[size] for size in sizes]:
                selection = self.fitted(selector, fitting, batch[-1])
                cuts = [len(selection.order[:size]) for size in batch]
                if distinct := sorted(set(cuts) - {0}):
                    swept = judge.sweep(selection.reduce(fitting), selection.apply(held.matrix), distinct)
                    said = dict(zip(distinct, swept, strict=True))
                yield from (said[cut] if cut else without_features(fitting, held.matrix) for cut in cuts)

        return validate(self.inner_folds(train), predict, inner_metric(self.metric, train))


def size_grid(limit: int) -> list[int]:
    """Return the sizes to try, up to `limit`: every size up to 10, and then sizes that grow by about a quarter."""
    steps = np.geomspace(10, max(limit, 10), 2 + int(np.log(max(limit, 10) / 10) / np.log(1.25))).round()
    return sorted({*range(1, min(limit, 10) + 1), *(int(size) for size in steps if size <= limit)})


class AutoSize(Judging):
    """Runs `selector` at the size that does best in inner validation.

    Sizes up to `max_features` are tried, and a tie goes to the smallest.
    """

    selector: Selector
    """The selector whose number of features is chosen."""
    max_features: Count = 100
    """The largest number of features to try."""

    @property
    def tasks(self) -> Tasks:  # type: ignore[override]
        return self.selector.tasks

    @property
    def sets_own_size(self) -> bool:
        return True

    @property
    def projects(self) -> bool:
        return self.selector.projects

    def parts(self) -> Sequence[Method]:
        return [self.selector, *super().parts()]

    def pick(self, train: Training, size: int) -> Selection:
        sizes = size_grid(min(size, self.max_features, max(1, int(np.sum(~train.constant)))))
        best = sizes[self.merits(self.selector, train, sizes).mean(axis=0).round(12).argmax()]
        selection = self.fitted(self.selector, train, best)
        return replace(selection, details=selection.details | {"size": best})


class TunedSelector(Judging):
    """Runs whichever of `variants` does best in inner validation at the size asked."""

    returns: ClassVar = "subset"

    variants: dict[str, Selector]
    """The selectors to choose from, each under a label. The winner's label is reported in the details as `tuned`."""

    @property
    def tasks(self) -> Tasks:  # type: ignore[override]
        return common_tasks(self.variants.values())

    @property
    def sets_own_size(self) -> bool:
        return self.threshold is not None or all(variant.sets_own_size for variant in self.variants.values())

    @property
    def projects(self) -> bool:
        return any(variant.projects for variant in self.variants.values())

    def parts(self) -> Sequence[Method]:
        return [*self.variants.values(), *super().parts()]

    def pick(self, train: Training, size: int) -> Selection:
        variants = {
            label: v if self.threshold is None else v.with_params(threshold=self.threshold)
            for label, v in self.variants.items()
        }
        best = max(sorted(variants), key=lambda label: self.merits(variants[label], train, [size]).mean().round(12))
        selection = self.fitted(variants[best], train, size)
        return replace(selection, details=selection.details | {"tuned": best})


class TunedModel(Tuning, Model):
    """Fits whichever of `variants` does best in inner validation.

    The features were selected on all the training rows, which flatters every variant; the test rows stay unseen.
    """

    variants: dict[str, Model]
    """The models to choose from, each under a label. A tie goes to the label that sorts first."""

    @property
    def tasks(self) -> Tasks:  # type: ignore[override]
        return common_tasks(self.variants.values())

    def parts(self) -> Sequence[Method]:
        return list(self.variants.values())

    def learn(self, train: Training) -> Predictor:
        variants = [self.variants[label].seeded(self.random_state) for label in sorted(self.variants)]
        merits = validate(
            self.inner_folds(train),
            lambda fitting, held: (variant.trained(fitting)(held.matrix) for variant in variants),
            inner_metric(self.metric, train),
        )
        return variants[merits.mean(axis=0).round(12).argmax()].trained(train)
