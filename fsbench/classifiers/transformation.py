"""Multi-label classifiers that hand single-label problems to a base classifier."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import combinations
from math import comb
from typing import Annotated, ClassVar

import numpy as np
from pydantic import Field

from fsbench.arrays import Floats, Ints, Matrix
from fsbench.classifiers.base import Classifier, best_class, classifier, single_label
from fsbench.classifiers.knn import KNN
from fsbench.data.label_sets import one_per_label, powerset, pruned_sets
from fsbench.data.prediction import Prediction
from fsbench.data.tasks import MULTILABEL, Tasks
from fsbench.data.training import Training
from fsbench.errors import under
from fsbench.estimator.model import ModelLike, Predictor
from fsbench.parameters import Count, Share

type Combine = Callable[[Sequence[Prediction]], Prediction]


class OverBase(Classifier):
    """A multi-label classifier with a single-label one as its `base`."""

    tasks: ClassVar[Tasks] = MULTILABEL

    base: ModelLike = "logistic_regression"
    """The single-label classifier to build on, as a name, `{name: ..., params: {...}}` or an estimator."""

    @property
    def learner(self) -> Classifier:
        with under("base"):
            learner = single_label(self.base).seeded(self.random_state)
        return learner if self.ties is None or learner.ties is not None else learner.with_params(ties=self.ties)

    def parts(self) -> list[Classifier]:
        return [self.learner]


class Transformation(OverBase):
    """Turns a multi-label problem into single-label ones. A subclass implements `transform_problem`."""

    def transform_problem(self, train: Training) -> tuple[list[Training], Combine]:
        """Return the single-label problems, and a function that turns their predictions into labels.

        If there are several problems, each must have every row.
        """
        raise NotImplementedError

    def learn(self, train: Training) -> Predictor:
        (problems, combine), learner = self.transform_problem(train), self.learner
        return partial(_predict, [learner.trained(problem) for problem in problems], combine)

    def sweep(self, train: Training, test: Matrix, sizes: Sequence[int]) -> Iterator[Prediction]:
        (problems, combine), learner = self.transform_problem(train), self.learner
        if not isinstance(learner, KNN):  # only it gains by seeing all sizes at once
            return super().sweep(train, test, sizes)
        if len(problems) == 1:
            return (combine([said]) for said in learner.sweep(problems[0], test, sizes))
        # The problems have the same neighbours, so one search serves them all, with every class as a label.
        classes, ends = np.hstack([problem.Y for problem in problems]), np.cumsum([p.n_classes for p in problems])
        votes = learner.sweep(train.with_labels(classes), test, sizes)
        return (combine([best_class(own) for own in np.hsplit(scores, ends[:-1])]) for _, scores in votes)


def _predict(models: list[Predictor], combine: Combine, test: Matrix) -> Prediction:
    return combine([model(test) for model in models])


def side_by_side(predictions: Sequence[Prediction]) -> Prediction:
    """Join a two-class prediction for each label into one multi-label prediction."""
    labels = np.column_stack([labels for labels, _ in predictions]).astype(np.uint8)
    return Prediction(labels, np.column_stack([scores[:, 1] for _, scores in predictions]))


def _from_sets(sets: Ints, threshold: float | None, predictions: Sequence[Prediction]) -> Prediction:
    ((labels, scores),) = predictions
    summed = np.minimum(scores @ sets, 1)
    return Prediction(sets[labels] if threshold is None else (summed >= threshold).view(np.uint8), summed)


@classifier("binary_relevance", cite="boutell2004", fidelity="verified")
class BinaryRelevance(Transformation):
    """One two-class classifier for each label.

    It costs q fits.
    """

    def transform_problem(self, train: Training) -> tuple[list[Training], Combine]:
        return list(one_per_label(train)), side_by_side

    def sweep(self, train: Training, test: Matrix, sizes: Sequence[int]) -> Iterator[Prediction]:
        learner = self.learner  # kNN votes on all labels with one search
        return learner.sweep(train, test, sizes) if isinstance(learner, KNN) else super().sweep(train, test, sizes)


@classifier("label_powerset", cite="boutell2004", fidelity="verified")
class LabelPowerset(Transformation):
    """Each set of labels is a class. A label's score is the summed score of the sets that hold it.

    It costs one fit, with as many classes as there are sets.
    """

    def transform_problem(self, train: Training) -> tuple[list[Training], Combine]:
        problem, sets = powerset(train)
        return [problem], partial(_from_sets, sets, None)


@classifier("ppt", cite="read2008", fidelity="published", aliases=("pruned_sets",))
class PrunedSets(Transformation):
    """Label powerset without the sets that occur `prune` times or fewer.

    With `reinsert`, a pruned row comes back once for each disjoint frequent subset of its labels, largest first.
    The best set is predicted or, with a `threshold`, every label that scores at least that. It costs one fit, with a
    class for each frequent set.
    """

    prune: Annotated[int, Field(ge=0)] = 3
    """Label sets that occur this many times or fewer are pruned, unless fewer than two sets would remain."""
    reinsert: bool = True
    """Whether a pruned row is put back once for each disjoint frequent subset of its labels."""
    threshold: Share | None = None
    """Every label that scores at least this is predicted. None predicts the single best label set."""

    def transform_problem(self, train: Training) -> tuple[list[Training], Combine]:
        problem, sets = pruned_sets(train, self.prune, self.reinsert)
        return [problem], partial(_from_sets, sets, self.threshold)


def member_votes(q: int, subsets: list[Ints], sets: list[Ints], predictions: Sequence[Prediction]) -> Floats:
    """Each label's mean vote over the members whose subset holds it; 0 if there is none."""
    votes, voters = np.zeros((len(predictions[0].labels), q)), np.zeros(q)
    for subset, own, (labels, _) in zip(subsets, sets, predictions, strict=True):
        votes[:, subset] += own[labels]
        voters[subset] += 1
    return votes / np.maximum(voters, 1)


def _by_majority(q: int, subsets: list[Ints], sets: list[Ints], predictions: Sequence[Prediction]) -> Prediction:
    votes = member_votes(q, subsets, sets, predictions)
    return Prediction((votes >= 0.5).view(np.uint8), votes)


class OnLabelSubsets(OverBase):
    """An ensemble with a member for each of some random subsets of the labels."""

    subset_size: Count = 3
    """The number of labels in each member's subset. It is cut to the number of labels there are."""
    n_models: Count | None = None
    """The number of members, each with a different subset. None means twice the number of labels.

    If there are not that many different subsets, each is used once.
    """

    def label_subsets(self, q: int) -> list[Ints]:
        size, rng = min(self.subset_size, q), self.generator()
        wanted, drawn = self.n_models or 2 * q, dict[tuple[int, ...], None]()
        if wanted >= comb(q, size):
            return [np.array(subset) for subset in combinations(range(q), size)]
        while len(drawn) < wanted:
            drawn[tuple(sorted(rng.choice(q, size, replace=False)))] = None
        return [np.array(subset) for subset in drawn]


@classifier("rakel", cite="tsoumakas2007", fidelity="published")
class RAkEL(OnLabelSubsets, Transformation):
    """Label powerset on each of `n_models` distinct random subsets of the labels; by default twice as many as labels.

    A label's score is its mean vote, and it is predicted at 0.5 or more. One that is in no subset scores 0. It costs
    `n_models` fits.
    """

    def transform_problem(self, train: Training) -> tuple[list[Training], Combine]:
        subsets = self.label_subsets(train.n_classes)
        problems, sets = zip(*(powerset(train, subset) for subset in subsets), strict=True)
        return list(problems), partial(_by_majority, train.n_classes, subsets, list(sets))
