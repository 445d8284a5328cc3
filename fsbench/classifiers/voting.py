"""An ensemble of different classifiers."""

from collections.abc import Sequence
from functools import partial
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from fsbench.arrays import Matrix
from fsbench.classifiers.base import Classifier, Model, classifier, decide
from fsbench.classifiers.build import ClassifierLike, single_label
from fsbench.data.training import Training
from fsbench.errors import under
from fsbench.evaluation.outcome import Prediction


def _vote(models: list[Model], hard: bool, test: Matrix) -> Prediction:
    predictions = [model(test) for model in models]
    ballots = [
        np.eye(scores.shape[1])[labels] if hard or np.isnan(scores).any() else scores for labels, scores in predictions
    ]
    return decide(np.mean(ballots, axis=0), multilabel=False)


@classifier("voting", cite="kittler1998", fidelity="verified")
class Voting(Classifier):
    """The majority (`hard`) or the mean score (`soft`) of its members. A tie goes to the earlier class.

    It costs a fit of each member.
    """

    members: Annotated[Sequence[ClassifierLike], Field(min_length=1)] = ("c45", "knn", "naive_bayes")
    voting: Literal["hard", "soft"] = "hard"

    def parts(self) -> list[Classifier]:
        with under("members"):
            return [single_label(member) for member in self.members]

    def learn(self, train: Training) -> Model:
        models = [member.seeded(self.random_state).learn(train) for member in self.parts()]
        return partial(_vote, models, self.voting == "hard")
