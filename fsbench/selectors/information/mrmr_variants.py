"""Variants of mRMR from Zhou's survey."""

from collections.abc import Iterator
from typing import ClassVar, Literal

import numpy as np
from scipy import sparse

from fsbench.arrays import Floats, Ints, Matrix
from fsbench.data.label_sets import one_per_label
from fsbench.data.tasks import MULTILABEL, NUMERIC, SUPERVISED, Tasks
from fsbench.data.training import Training, shared
from fsbench.parameters import Count
from fsbench.selectors.base import Selection, selector
from fsbench.selectors.information.engine import Binned
from fsbench.selectors.information.forward import Forward, MeanRedundancy, Progress, Redundancies
from fsbench.selectors.information.multilabel import MLMRMR
from fsbench.selectors.information.tables import Tables
from fsbench.selectors.information.uncertainty import of_tables
from fsbench.selectors.scatter import class_scatter
from fsbench.selectors.similarity import Correlations, as_numbers
from fsbench.selectors.targets import explained_variance, regression_f


def _mutual_information(info: Tables) -> Redundancies:
    return lambda s, others: info.with_feature(s, targets=False).redundancy[others]


@selector("cmi_mrmr", cite="gu2022", fidelity="adapted")
class CMIMRMR(Binned, Forward):
    """The mean over selected s of I(f,s;y) - the mean over pairs of selected features of I(f;s,s').

    The abstract and the survey say that relevance is joint information and that redundancy involves three features;
    these two means are our reading. While one feature is selected, redundancy is I(f;s). Relevance is summed over
    labels. Selecting k features costs O(n d k (k + q)), so ask for few from a wide table.
    """

    tasks: ClassVar[Tasks] = SUPERVISED

    def criteria(self, train: Training, progress: Progress) -> Iterator[Floats]:
        info, masks = self.tables(train), list[Ints]()
        yield info.relevance[progress.waiting]
        joint, overlap = np.zeros((2, train.width))
        while True:
            pair, newest = info.with_feature(progress.picked[-1]), info.masks(progress.picked[-1])
            joint += pair.joint.sum(axis=0)
            overlap += sum(info.with_both(newest, earlier) for earlier in masks)
            masks.append(newest)
            k = len(masks)
            yield (joint / k - (overlap / (k * (k - 1) / 2) if k > 1 else pair.redundancy))[progress.waiting]


@shared
def _all_rows(train: Training) -> Training:
    """The labelled and the unlabelled rows, as one class."""
    parts: list[Matrix] = [train.matrix, train.unlabelled]
    matrix = sparse.csr_array(sparse.vstack(parts)) if any(map(sparse.issparse, parts)) else np.vstack(parts)
    n = matrix.shape[0]
    return Training(matrix, train.levels, np.zeros(n, np.int64), 1, np.arange(n), whole=train.whole)


@selector("s2r2", cite="zhang2021s2r2", fidelity="adapted")
class S2R2(Binned, MeanRedundancy):
    """Semi-supervised mRMR, which also uses unlabelled rows to measure the information between features.

    It adds the feature f with the highest b I(f;y) + (1 - b) mean I(f;g) - mean I(f;s), where g runs over all other
    features and s over the selected ones. I(f;y) is counted on the labelled rows and averaged over labels. Information
    between features is counted on all rows, which are binned afresh.

    The abstract says that information gain is combined with an unsupervised relevance. We chose the mean of I(f;g) as
    that relevance, and the labelled share of the rows as b. Without unlabelled rows this is `ml_mrmr`, which on
    single-label data is `mrmr`. With them it costs O(n d²).
    """

    tasks: ClassVar[Tasks] = SUPERVISED

    binning: Literal["equal_frequency", "equal_width"] = "equal_frequency"
    """Whether bins hold equally many rows or are equally wide. The MDL rule cannot cut unlabelled rows."""

    def measures(self, train: Training) -> tuple[Floats, Redundancies]:
        labelled = self.tables(train)
        relevance = labelled.information.mean(axis=0)
        if train.unlabelled is None:
            return relevance, _mutual_information(labelled)
        everyone = _all_rows(train)
        info, varying = self.tables(everyone), np.flatnonzero(~everyone.constant)
        redundancy, typical = _mutual_information(info), np.zeros(train.width)
        for f in varying.tolist():
            typical[f] = (redundancy(f, varying).sum() - info.entropy[f]) / max(len(varying) - 1, 1)
        b = train.n_rows / everyone.n_rows
        return b * relevance + (1 - b) * typical, redundancy


def _analysis_of_variance(problem: Training, as_f: bool) -> Floats:
    """The F statistic, or the correlation ratio. A class that no row has does not count."""
    sizes, within, between = class_scatter(problem)
    total, classes = within.sum(axis=0) + between, int(np.count_nonzero(sizes))
    explained = between / np.where(total > 0, total, np.inf)
    if not as_f:
        return np.sqrt(explained)
    return explained / np.maximum(1 - explained, 1e-15) * (problem.n_rows - classes) / max(classes - 1, 1)


@selector("new_mrmr", cite="zhou2022", fidelity="adapted")
class NewMRMR(Binned, MeanRedundancy):
    """mRMR with a choice of measures for `relevance` and `redundancy`, combined as a difference or a quotient.

    The survey names none of the paper's four relevance measures and two redundancy measures, so the choice is ours.
    Either may be `mutual_information`, `symmetrical_uncertainty` or `correlation`. Between features, `correlation` is
    |r|. With the class it is the correlation ratio, which is |r| for two classes. Relevance is averaged over labels,
    and redundancy over the selected features.

    Relevance may also be `anova_f`. That is not on the scale of any redundancy, so it goes with the `scheme`
    `quotient`. The quotient takes each pair's redundancy to be at least 0.001, as mrmrs does. Each pick costs O(n d).

    With a numeric target, `correlation` is |r| and `anova_f` is the F-test of regression. The other two measures cut
    the target into `bins` classes of equal frequency.
    """

    tasks: ClassVar[Tasks] = SUPERVISED

    relevance: Literal["symmetrical_uncertainty", "mutual_information", "correlation", "anova_f"] = (
        "symmetrical_uncertainty"
    )
    """The measure of how much a feature says about the target. `anova_f` suits the scheme `quotient`."""
    redundancy: Literal["symmetrical_uncertainty", "mutual_information", "correlation"] = "symmetrical_uncertainty"
    """The measure of how much two features overlap."""
    scheme: Literal["difference", "quotient"] = "difference"
    """Whether the mean redundancy is subtracted from the relevance, or divides it."""

    def _relevance(self, train: Training) -> Floats:
        if self.relevance == "mutual_information":
            return self.tables(train).information.mean(axis=0)
        if self.relevance == "symmetrical_uncertainty":
            return of_tables(self.tables(train)).relevance
        if train.task in NUMERIC:
            return (
                np.minimum(regression_f(train), 1e15)
                if self.relevance == "anova_f"
                else explained_variance(train) ** 0.5
            )
        problems = [train] if train.task == "single" else one_per_label(train)
        return np.mean([_analysis_of_variance(problem, self.relevance == "anova_f") for problem in problems], axis=0)

    def _redundancy(self, train: Training) -> Redundancies:
        if self.redundancy == "mutual_information":
            return _mutual_information(self.tables(train))
        if self.redundancy == "symmetrical_uncertainty":
            return of_tables(self.tables(train)).redundancy
        correlations = Correlations.of(as_numbers(train))
        if train.width <= 128:  # one matrix product then costs less than a few passes over the data
            whole = np.abs(correlations.rows(slice(None)))
            return lambda s, others: whole[s, others]
        return lambda s, others: np.abs(correlations.rows(slice(s, s + 1))[0, others])

    def measures(self, train: Training) -> tuple[Floats, Redundancies]:
        redundancy, floor = self._redundancy(train), 1e-3 if self.scheme == "quotient" else -np.inf
        return self._relevance(train), lambda s, others: np.maximum(redundancy(s, others), floor)

    def weigh(self, relevance: Floats, redundancy: Floats) -> Floats:
        return relevance - redundancy if self.scheme == "difference" else relevance / redundancy


def balanced_clusters(points: Floats, count: int, rng: np.random.Generator) -> Ints:
    """k-means whose clusters differ in size by at most 1, so that each assignment is a matching. Best of ten starts."""
    from scipy.optimize import linear_sum_assignment

    products, seats = points @ points.T, np.arange(len(points)) % count
    best, least = seats, np.inf
    for _ in range(10):
        weights, cost = np.eye(len(points))[rng.choice(len(points), count, replace=False)], np.inf
        while True:
            # Squared distances to the centres, less each point's own square, which no assignment changes.
            costs = (((weights @ products) * weights).sum(axis=1) - 2 * products @ weights.T)[:, seats]
            matching = linear_sum_assignment(costs)
            if (lower := costs[matching].sum()) > cost - 1e-9:
                break
            clusters, cost = seats[matching[1]], lower
            weights = (clusters == np.arange(count)[:, None]) / np.bincount(seats)[:, None]
        if cost < least - 1e-9:
            best, least = clusters, cost
    return best


@selector("granular_mrmr", cite="li2017granular", fidelity="adapted")
class GranularMRMR(Binned):
    """Groups the labels into granules by balanced k-means, runs `ml_mrmr` for each, and interleaves the rankings.

    We chose to interleave so that there is one ranking. It takes every granule's best feature, then every granule's
    second best, and so on. Within each turn, the higher criterion comes first. We also chose the default `n_granules`,
    which is the rounded square root of the number of labels that vary. `details_` lists the granules. Each pick costs
    O(n d) for each granule.
    """

    tasks: ClassVar[Tasks] = MULTILABEL

    n_granules: Count | None = None
    """The number of groups of labels. None means the rounded square root of the number of labels that vary."""

    def granules(self, train: Training) -> list[Ints]:
        labels = np.flatnonzero((train.class_sizes > 0) & (train.class_sizes < train.n_rows))
        if len(labels) == 0:
            return [np.arange(train.n_classes)]
        count = min(self.n_granules or round(len(labels) ** 0.5), len(labels))
        clusters = balanced_clusters(train.y[:, labels].T.astype(float), count, self.generator("granules"))
        return sorted((labels[clusters == c] for c in range(count)), key=min)

    def pick(self, train: Training, size: int) -> Selection:
        inner = MLMRMR(bins=self.bins, binning=self.binning, ties=self.ties, random_state=self.random_state)
        granules = self.granules(train)
        found = [inner.pick(train.with_labels(train.y[:, g]), size) for g in granules]
        features = np.concatenate([each.order for each in found])
        criteria = np.concatenate([each.scores[each.order] for each in found])
        turns = np.lexsort((-criteria.round(11), np.concatenate([np.arange(len(each.order)) for each in found])))
        turns = turns[np.sort(np.unique(features[turns], return_index=True)[1])][:size]
        scores = np.full(train.width, np.nan)
        scores[features[turns]] = criteria[turns]
        return Selection(features[turns], scores, {"granules": [g.tolist() for g in granules]})
