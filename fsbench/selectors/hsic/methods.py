"""Rankings, greedy searches and Pareto fronts by HSIC. The genetic search, CGAHSIC, is with the other populations."""

from dataclasses import replace
from typing import Annotated, ClassVar, Literal

import numpy as np
from pydantic import Field

from fsbench.arrays import Floats, Ints
from fsbench.data.tasks import CLASSIFICATION, NUMERIC, SUPERVISED, Tasks
from fsbench.data.training import Training
from fsbench.selectors.base import Returns, Scorer, Selection, Selector, selector
from fsbench.selectors.hsic.dependence import (
    Dependence,
    Estimator,
    Kernel,
    LabelKernel,
    linear_dependence,
    pair_weights,
)
from fsbench.selectors.pareto import front_numbers
from fsbench.selectors.sampling import MaxRows, sample_rows
from fsbench.selectors.targets import unitless_targets


class Kernelised(Selector):
    tasks: ClassVar[Tasks] = CLASSIFICATION

    kernel: Kernel = "gaussian"
    """The kernel that measures how similar two rows are in their standardised features."""
    estimator: Estimator = "unbiased"
    """Which estimator of HSIC is used. With fewer than four rows it is always the biased one."""
    max_rows: MaxRows = 1000
    """With more rows than this, the kernel matrices are built on a seeded sample. None uses every row."""

    def dependence(self, train: Training) -> Dependence:
        return Dependence(sample_rows(train, self.max_rows, self.generator("rows")), self.kernel)


class AllLabels(Kernelised):
    tasks: ClassVar[Tasks] = SUPERVISED

    label_kernel: LabelKernel | None = None
    """The kernel that measures how similar two rows are in their targets.

    None means `linear` for classes and labels, and `gaussian` for a numeric target.
    """

    def target_kernel(self, train: Training) -> LabelKernel:
        return self.label_kernel or ("gaussian" if train.task in NUMERIC else "linear")

    def weights(self, dependence: Dependence) -> Floats:
        train = dependence.train
        return pair_weights(unitless_targets(train), self.target_kernel(train), self.estimator)


class OfSubsets(AllLabels):
    """With a linear kernel HSIC is a sum over features, so any search would return the ranking `hsic`."""

    kernel: Literal["gaussian", "laplacian"] = "gaussian"
    """The kernel on the standardised features. It cannot be linear, which would give the ranking of `hsic`."""


@selector("hsic", cite="gretton2005", fidelity="published")
class HSIC(AllLabels, Scorer):
    """The Hilbert-Schmidt independence criterion between each feature and the targets.

    Let K be the kernel matrix of the features, L that of the labels, and C the centring matrix. The `biased` estimator
    is tr(KCLC) / (n - 1)². The `unbiased` one (Song et al. 2012) sets both diagonals to 0, and is
    [tr(KL) + (1'K1)(1'L1) / ((n - 1)(n - 2)) - 2 * 1'KL1 / (n - 2)] / (n(n - 3)). It can be negative, and with fewer
    than four rows the biased one is used instead.

    On a set S of standardised features, the `kernel` `gaussian` is exp(-|x - x'|² / 2|S|), `laplacian` is
    exp(-|x - x'|₁ / |S|), and `linear` is the inner product. Missing values are imputed, and the values of a nominal
    feature are all equally far apart.

    The `label_kernel` `linear` is the number of labels that two rows share, and is the default for classes and labels.
    `delta` is 1 for equal sets of labels and otherwise 0. `gaussian` is exp(-h / mean h), where h is the number of
    labels in which two rows differ. A numeric target is standardised, and its default is `gaussian`,
    exp(-(y - y')² / 2).

    If both kernels are linear, it costs O(n d q) and uses every row. Otherwise it costs O(n² (d + q)), or less for
    sparse features, on a seeded sample of `max_rows` rows. Set that to null to use all rows. These kernels need
    n × n matrices for the sample, and it refuses a sample for which they would not fit in memory.
    """

    def score_columns(self, train: Training) -> Floats:
        if self.kernel == self.target_kernel(train) == "linear":
            return linear_dependence(train, self.estimator).sum(axis=0)
        dependence = self.dependence(train)
        return dependence.alone([self.weights(dependence)])[0]


class Stepwise(OfSubsets):
    step: Annotated[float, Field(ge=0, le=1)] = 0.1
    """How many features a round adds or drops, as a share of those in the current set, and at least one."""

    def best_first(self, columns: Ints, scores: Floats) -> Ints:
        """Columns that are given in the order of ties keep it where their scores differ only by rounding."""
        return columns[np.argsort(-scores[columns].round(13), kind="stable")]

    def count(self, selected: int) -> int:
        return max(1, int(round(self.step * selected, 9)))

    def search(self, dependence: Dependence, columns: Ints, size: int, scores: Floats) -> Ints:
        """At least the best `size` of `columns` in order, or all of them. It fills in their `scores`."""
        raise NotImplementedError

    def pick(self, train: Training, size: int) -> Selection:
        (varying, constant), scores = self.varying_and_constant(train), np.full(train.width, np.nan)
        order = self.search(self.dependence(train), varying, size, scores)
        return Selection(np.concatenate([order, constant]), scores)


@selector("fohsic", cite="song2012", fidelity="published")
class FOHSIC(Stepwise):
    """Forward selection: adds the features with which HSIC of the selected set is highest.

    A round adds `step` times as many features as are selected already, and at least one; with `step: 0` it is always
    one. A feature's score is what it added. Kernels, estimators and `max_rows` are as for `hsic`: the kernel's width
    follows the size of the set and is not optimised. Selecting k features costs O(n² d log k).
    """

    def search(self, dependence: Dependence, columns: Ints, size: int, scores: Floats) -> Ints:
        order, weights = columns[:0], self.weights(dependence)
        while len(columns) and len(order) < size:
            gains = np.full(len(scores), np.nan)
            gains[columns] = dependence.gains(order, columns, weights)
            added = self.best_first(columns, gains)[: self.count(len(order))]
            scores[added] = gains[added]
            order, columns = np.concatenate([order, added]), columns[~np.isin(columns, added)]
        return order


@selector("bahsic", cite="song2012", fidelity="published")
class BAHSIC(Stepwise):
    """Backward elimination: drops the features without which HSIC of the rest is highest, and ranks in reverse.

    A round drops the share `step` of those left, and at least one. A feature's score is what HSIC lost with it.
    It sees features that matter only together. Kernels, estimators and `max_rows` are as for `hsic`: the kernel's
    width follows the size of the set and is not optimised. It costs O(n² d / step).
    """

    def search(self, dependence: Dependence, columns: Ints, size: int, scores: Floats) -> Ints:
        order, weights = columns[:0], self.weights(dependence)
        while len(columns):
            scores[columns] = dependence.losses(columns, weights)
            dropped = self.best_first(columns, scores)[-self.count(len(columns)) :]
            order, columns = np.concatenate([dropped, order]), columns[~np.isin(columns, dropped)]
        return order


class ByFronts(Kernelised, Scorer):
    estimator: Estimator = "biased"

    def score_columns(self, train: Training) -> Floats:
        if self.kernel == "linear":
            table = linear_dependence(train, self.estimator)
        else:
            dependence = self.dependence(train)
            labels = dependence.train.Y.T[:, :, None]
            table = dependence.alone(pair_weights(label, "linear", self.estimator) for label in labels)
        table = table.round(13)
        total = train.class_sizes @ table
        table[:, train.constant] = table.min() - 1  # an unbiased estimate can be below a constant's 0
        return (total - total.min()) / (2 * np.ptp(total) or 1) - front_numbers(-table.T)


@selector("mlfspo", cite="li2021mlfspo", fidelity="adapted")
class MLFSPO(ByFronts):
    """Ranks by Pareto front of each feature's HSIC with each label, and within a front by a weighted sum over labels.

    A feature dominates another if it depends at least as much on every label, and more on one. Only the paper's
    abstract was available: we weight a label by the number of rows that have it, and take each class as a label. The
    score is that sum scaled to [0, 0.5], minus the number of fronts ahead. Kernels, estimators and `max_rows` are as
    for `hsic`. It costs O(n² d q), or O(n d q) with the linear kernel, and up to O(d² q) for the fronts.
    """


@selector("un_mlfspo", cite="zhou2022", fidelity="adapted")
class UNMLFSPO(ByFronts):
    """The first Pareto front of `mlfspo`: the features that no other beats on every label. It needs no size.

    With many labels that is nearly every feature, and with two classes it is the single best one. The cost is as for
    `mlfspo`.
    """

    returns: ClassVar[Returns] = "own"

    def pick(self, train: Training, size: int) -> Selection:
        ranked = super().pick(train, size)
        return replace(ranked, order=ranked.order[ranked.scores[ranked.order] >= 0])
