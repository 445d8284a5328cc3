"""An ensemble of different classifiers."""

from collections.abc import Sequence
from functools import partial
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from fsbench.arrays import Matrix
from fsbench.classifiers.base import Classifier, best_class, classifier, single_label
from fsbench.data.prediction import Prediction
from fsbench.data.training import Training
from fsbench.errors import under
from fsbench.estimator.model import ModelLike, Predictor


def _vote(models: list[Predictor], hard: bool, test: Matrix) -> Prediction:
    predictions = [model(test) for model in models]
    ballots = [
        np.eye(scores.shape[1])[labels] if hard or np.isnan(scores).any() else scores for labels, scores in predictions
    ]
    return best_class(np.mean(ballots, axis=0))


@classifier("voting", cite="kittler1998", fidelity="verified")
class Voting(Classifier):
    """The majority (`hard`) or the mean score (`soft`) of its members. A tie goes to the earlier class.

    It costs a fit of each member.
    """

    members: Annotated[Sequence[ModelLike], Field(min_length=1)] = ("c45", "knn", "naive_bayes")
    """The classifiers that vote. Each is a name, `{name: ..., params: {...}}` or an estimator."""
    voting: Literal["hard", "soft"] = "hard"
    """Whether the members' predicted classes are counted (`hard`) or their scores are averaged (`soft`)."""

    def parts(self) -> list[Classifier]:
        with under("members"):
            return [single_label(member) for member in self.members]

    def learn(self, train: Training) -> Predictor:
        models = [member.seeded(self.random_state).trained(train) for member in self.parts()]
        return partial(_vote, models, self.voting == "hard")
