"""Rankings read from a fitted model."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any, ClassVar, Literal

import numpy as np
from scipy import sparse

from fsbench.arrays import Floats, Ints
from fsbench.classifiers.base import Classifier, single_label
from fsbench.data.preparation import one_hot
from fsbench.data.tasks import NUMERIC, ONE_TARGET, SUPERVISED, Task, Tasks
from fsbench.data.training import Training, dense
from fsbench.errors import InputError, under
from fsbench.estimator import plugins
from fsbench.estimator.external_model import ExternalModel
from fsbench.estimator.missing import call_with_missing, gets_missing
from fsbench.estimator.model import Model, ModelLike, judge_for, model_of_any_kind
from fsbench.parameters import Count
from fsbench.selectors.base import Scorer, Size, resolve_size, selector
from fsbench.selectors.scatter import encoded, per_feature
from fsbench.selectors.shrinking_svm import LARGEST, ShrinkingSVM
from fsbench.selectors.targets import standard_target


def _model_target(train: Training) -> np.ndarray:
    """Standardise a numeric target, and round it so that its units cannot decide between a tree's equal splits."""
    return standard_target(train).astype(np.float32).astype(float) if train.task in NUMERIC else train.y


@selector("tree_importance", cite="breiman2001", fidelity="verified")
class TreeImportance(Scorer):
    """A feature's share of the fall in Gini impurity in scikit-learn's `random_forest` or `extra_trees`.

    With labels, one forest splits on their mean impurity. Each split tries the square root of the features. Like all
    impurity measures it favours features with many values. It costs about O(`n_trees` sqrt(d) n log(n) (log(n) + q)).

    With a numeric target the forest is one of regression trees, and the impurity is the target's variance.
    """

    tasks: ClassVar[Tasks] = SUPERVISED

    forest: Literal["random_forest", "extra_trees"] = "random_forest"
    """Which of scikit-learn's two kinds of forest is fitted."""
    n_trees: Count = 100
    """The number of trees in the forest."""

    def estimator(self, task: Task) -> Any:
        from sklearn import ensemble

        # A 0/1 label's variance is half its Gini impurity, and regression trees take many labels much faster.
        name = self.forest.title().replace("_", "") + ("Classifier" if task == "single" else "Regressor")
        seed = int(self.generator().integers(2**32))
        return getattr(ensemble, name)(self.n_trees, max_features="sqrt", random_state=seed)

    def score_columns(self, train: Training) -> Floats:
        if self.constant(train).all():
            return np.zeros(train.width)
        forest = self.estimator(train.task)
        with_gaps = one_hot(train).with_gaps(train.matrix) if gets_missing(forest, train) else None
        y = _model_target(train)
        call_with_missing(lambda X: forest.fit(X, y), forest, with_gaps, partial(encoded, train))
        return per_feature(train, forest.feature_importances_)

    def learns_from_gaps(self) -> bool:
        return True


@selector("rfe", cite="guyon2002", fidelity="verified", aliases=("svm_rfe",))
class RFE(Scorer):
    """Recursive feature elimination: fit `classifier`, drop the features with the least squared weights, and repeat.

    Any scikit-learn classifier with `coef_` or `feature_importances_` can be used. The default is `linear_svm` for
    classes and `ridge` for a numeric target. In regression `classifier` names a regressor, which is fitted to the
    standardised target.

    `step` is the number of features dropped each time, or a fraction of those left. Elimination runs to the last
    feature, so one ranking serves every size. A feature's score is the number of features dropped before it.

    The default step takes about 10 ln(d) fits, which together cost as much as 10 fits on all features. A step of 1
    takes d fits. On dense data with up to 600 rows or up to 600 features, the default SVM is solved exactly, starting
    each time from the last solution.

    Examples
    --------
    >>> import fsbench
    >>> data = fsbench.load_dataset("sonar")
    >>> selector = fsbench.make_selector("rfe", n_features=10, step=5).fit(data.X, data.y)
    >>> selector.transform(data.X).shape
    (208, 10)
    """

    tasks: ClassVar[Tasks] = ONE_TARGET

    classifier: ModelLike | None = None
    """The model whose `coef_` or `feature_importances_` weighs the features.

    Give a name, `{name: ..., params: {...}}` or an estimator. None means `linear_svm` for classes and `ridge` for a
    numeric target.
    """
    step: Size = 0.1
    """How many features are dropped after each fit, as a count or as a fraction of those that are left."""

    def parts(self) -> list[Model]:
        model = model_of_any_kind(self.classifier if self.classifier is not None else "linear_svm")
        with under("classifier"):
            return [(single_label(model) if isinstance(model, Classifier) else model).seeded(self.random_state)]

    def _model(self, task: Task) -> Model:
        default = "ridge" if task in NUMERIC else "linear_svm"
        model = judge_for(default if self.classifier is None else self.classifier, task)
        if task not in model.tasks:
            raise InputError(f"rfe needs a {task.model_kind} for {task.adjective} data.", "classifier")
        return model.seeded(self.random_state)

    def check(self) -> None:
        super().check()
        if not isinstance(self.parts()[0], ExternalModel):
            raise _unweighted()

    def score_columns(self, train: Training) -> Floats:
        if np.ptp(train.y) == 0:
            return np.zeros(train.width)
        weigh, scores = self._weigher(train), np.zeros(train.width)
        places, left = np.argsort(self.tie_order(train.width)), np.flatnonzero(~self.constant(train))
        while len(left):
            weights = weigh(left) if len(left) > 1 else np.zeros(1)
            count = self.step if isinstance(self.step, int | np.integer) else resolve_size(self.step, len(left))
            worst = np.lexsort((-places[left], weights))[:count]
            scores[left[worst]] = train.width - len(left) + np.arange(len(worst))
            left = np.delete(left, worst)
        return scores

    def _weigher(self, train: Training) -> Callable[[Ints], Floats]:
        """Return a function that fits the model on the features that are left, and gives their weights."""
        if train.task in NUMERIC:
            return partial(_fitted_weights, self._model(train.task), replace(train, y=_model_target(train)))
        X = encoded(train)
        if self.classifier in (None, "linear_svm") and not sparse.issparse(X) and min(X.shape) <= LARGEST:
            return partial(_svm_weights, ShrinkingSVM(X, train.y), train)
        return partial(_fitted_weights, self._model(train.task), train)


def _svm_weights(svm: ShrinkingSVM, train: Training, features: Ints) -> Floats:
    source, wanted = one_hot(train).source, np.zeros(train.width, bool)
    wanted[features] = True
    return np.bincount(source[wanted[source]], svm.squared_weights(wanted[source]))[features].astype(float)


def _fitted_weights(classifier: Any, train: Training, features: Ints) -> Floats:
    part = train.with_columns(features)
    with plugins.running(classifier):
        return _weights_of(getattr(classifier.fitted(part), "estimator", None), part)


def _weights_of(estimator: Any, part: Training) -> Floats:
    if hasattr(estimator, "coef_"):
        return per_feature(part, (np.atleast_2d(dense(estimator.coef_)) ** 2).sum(axis=0))
    if hasattr(estimator, "feature_importances_"):
        return per_feature(part, estimator.feature_importances_)
    raise _unweighted()


def _unweighted() -> InputError:
    remedy = "Use linear_svm, logistic_regression, cart or random_forest, or ridge for a numeric target."
    return InputError(f"rfe needs a classifier that weighs its features. {remedy}", "classifier")
