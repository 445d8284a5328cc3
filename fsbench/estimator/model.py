"""What classifiers, regressors and clusterers share: `learn` makes a predictor, and the rest derives from that."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from importlib import import_module
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from fsbench.arrays import Matrix
from fsbench.data.prediction import Prediction
from fsbench.data.preparation import Preparation, preparation_for
from fsbench.data.tasks import ANY_TASK, Task
from fsbench.data.training import Training, take_columns
from fsbench.errors import InputError, under
from fsbench.estimator.base import Method
from fsbench.estimator.declaration import Methods, name_and_params
from fsbench.estimator.inputs import read_features, read_training

type Predictor = Callable[[Matrix], Prediction]
"""It must pickle, so it is a `functools.partial` or an instance, not a closure."""

type ModelLike = str | dict[str, Any] | BaseEstimator
"""A name, `{name: ..., params: {...}}` or an estimator."""

MODEL_KINDS = tuple(dict.fromkeys(task.model_kind for task in ANY_TASK))


class Model(Method):
    """A method that predicts. A subclass implements `learn`."""

    def learn(self, train: Training) -> Predictor:
        """Fit on the training rows, which come with only what this model says that it `takes`."""
        raise NotImplementedError

    def trained(self, train: Training) -> Predictor:
        """Prepare the rows as this model declares, and learn. The predictor prepares new rows in the same way."""
        if (preparation := preparation_for(train, self.takes)) is None:
            return self.learn(train)
        return partial(_prepare_and_predict, preparation, self.learn(preparation.training(train)))

    def sweep(self, train: Training, test: Matrix, sizes: Sequence[int]) -> Iterator[Prediction]:
        """Predict from the first `size` features, for each of some ascending sizes."""
        for size in sizes:
            if size == train.width:
                yield self.trained(train)(test)
            else:
                yield self.trained(train.with_columns(np.arange(size)))(take_columns(test, np.arange(size)))

    def fit(self, X: Any, y: Any, groups: Any = None, unlabelled: Any = None) -> Self:
        """Fit on X and y. `groups` keeps rows together in inner validation; `unlabelled` are rows without targets."""
        train, classes = read_training(self, X, y, groups, unlabelled)
        self.model_ = self.trained(train)
        if len(classes):
            self.classes_ = classes
        return self

    def prediction_for(self, X: Any) -> Prediction:
        """Check X as scikit-learn does, and apply the fitted model."""
        check_is_fitted(self, "model_")
        return self.model_(read_features(self, X, fitting=False))


def _prepare_and_predict(preparation: Preparation, predictor: Predictor, test: Matrix) -> Prediction:
    return predictor(preparation.apply(test))


def without_features(train: Training, test: Matrix) -> Prediction:
    """Predict from no feature at all, such as the commonest class or the mean."""
    return train.task.without_features(train, test.shape[0])


class Models(Methods):
    """The models of one kind."""

    wrap: Callable[..., Model]
    """Given `source=`, it makes a model of somebody else's estimator."""

    def make(self, given: ModelLike) -> Any:
        if isinstance(given, str | dict):
            name, params = name_and_params(given)
            return self[name].build(params)
        return given if isinstance(given, Model) else self.wrap(source=given)


def models_of(kind: str) -> Models:
    """Return the registry of a kind of model: `fsbench.classifiers.CLASSIFIERS` for "classifier", and so on."""
    return getattr(import_module(f"fsbench.{kind}s"), f"{kind.upper()}S")


def judge_for(given: ModelLike | None, task: Task) -> Model:
    """Return the model that a method's `classifier` names for this task, or the task's default."""
    with under("classifier"):
        return models_of(task.model_kind).make(task.default_model if given is None else given)


def model_of_any_kind(given: ModelLike) -> Model:
    """Read a `classifier` before the task is known. It must be valid as some kind of model."""
    errors = []
    for kind in MODEL_KINDS:
        try:
            with under("classifier"):
                (model := models_of(kind).make(given)).check()
            return model
        except InputError as error:
            errors.append(error)
    raise most_telling(errors)


def most_telling(errors: list[InputError]) -> InputError:
    """Choose among the errors of each kind of model. A kind that knows the name has more to say than the others."""
    return next((error for error in errors if "params" in error.keys), errors[0])
