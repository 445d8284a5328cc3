"""The two stages, select and predict, as pure functions that a worker runs on one split."""

import json
import sys
import warnings
from collections.abc import Sequence
from contextlib import redirect_stdout
from dataclasses import dataclass
from time import perf_counter
from typing import Any, NamedTuple

import numpy as np

from fsbench.arrays import Floats, Ints
from fsbench.config.resolution import NamedMetric
from fsbench.data.prediction import Prediction
from fsbench.errors import InputError
from fsbench.estimator.model import Model, without_features
from fsbench.estimator.plugins import where
from fsbench.evaluation.outcome import Outcome
from fsbench.execution.fold import Fold
from fsbench.execution.late_imports import Digests, late_imports
from fsbench.execution.results import Status
from fsbench.selectors import Selector

SMALL = 2**20
"""Predictions of up to this many bytes are cached, so that a new metric does not fit the classifier again."""

_REPORTED = UserWarning, RuntimeWarning, FutureWarning, DeprecationWarning
"""The warnings that go into the results. Python's filters hide a DeprecationWarning unless it is asked for."""


class Result(NamedTuple):
    status: Status
    value: Any = None
    seconds: float = np.nan
    messages: Sequence[str] = ()
    """Why it failed or, if it did not, its warnings."""
    imported: Digests | None = None
    """The files of the user's that it ran, beyond those in its cache key."""


class Selected(NamedTuple):
    order: Ints
    scores: Floats
    details: dict[str, Any]
    projected: Sequence[Floats]
    """From a projection, the new features of the training rows and of the test rows."""


@dataclass(frozen=True)
class Select:
    selector: Selector

    @property
    def method(self) -> Selector:
        return self.selector

    def run(self, fold: Fold) -> tuple[Selected, float]:
        train, selector = fold.for_selection, self.selector.seeded(fold.seed)
        selection, seconds = train.memo.timed(lambda: selector.select(train))
        projected = () if selection.project is None else tuple(map(selection.apply, fold.as_selected_on()))
        if "note" in selection.details:
            warnings.warn(selection.details["note"], stacklevel=1)
        details = json.loads(json.dumps(selection.details, default=lambda array: array.tolist()))
        return Selected(selection.order, selection.scores, details, projected), seconds

    def restore(self, stored: Any) -> Selected:
        return Selected(*stored)

    def slim(self, value: Selected) -> Selected:
        return value


class Evaluation(NamedTuple):
    values: dict[str, list[float]]
    """Each metric at each size, by the metric's `key`."""
    predictions: Sequence[Prediction]
    """One for each size; none if they are large and nobody asked for them."""


@dataclass(frozen=True)
class Predict:
    model: Model
    order: Ints
    sizes: tuple[int, ...]
    metrics: Sequence[NamedMetric]
    keep: bool
    """Whether the run needs the predictions themselves."""
    projected: Sequence[Floats] = ()
    earlier: Result | None = None
    """A cached result with predictions, which lacks only a metric."""

    @property
    def method(self) -> Model:
        return self.model

    def run(self, fold: Fold) -> tuple[Evaluation, float]:
        start, distinct, values, kept = perf_counter(), sorted(set(self.sizes)), {}, {}
        if self.earlier:
            known = dict(zip(self.sizes, self.earlier.value.predictions, strict=True))
            predictions = (known[size] for size in distinct)
            for message in self.earlier.messages:
                warnings.warn(message, stacklevel=1)
        elif len(self.order):
            predictions = self.model.seeded(fold.seed).sweep(*fold.reduced(self.order, self.projected), distinct)  # type: ignore[assignment]
        else:
            predictions = (without_features(fold.raw, fold.test.matrix) for _ in distinct)
        for size, predicted in zip(distinct, predictions, strict=True):
            prediction = predicted if self.earlier else fold.with_all_classes(predicted)
            outcome = Outcome(fold.test.y, *prediction)
            values[size] = {metric.key: metric(outcome) for metric in self.metrics}
            if self.keep or prediction.scores.nbytes * len(self.sizes) <= SMALL:
                kept[size] = prediction
        by_metric = {metric.key: [values[size][metric.key] for size in self.sizes] for metric in self.metrics}
        evaluation = Evaluation(by_metric, [kept[size] for size in self.sizes if kept])
        return evaluation, self.earlier.seconds if self.earlier else perf_counter() - start

    def restore(self, stored: Any) -> Evaluation:
        return Evaluation(stored[0], [Prediction(*prediction) for prediction in stored[1]])

    def is_served_by(self, value: Evaluation) -> bool:
        return all(metric.key in value.values for metric in self.metrics) and bool(value.predictions or not self.keep)

    def slim(self, value: Evaluation) -> Evaluation:
        """Without what only the cache wants."""
        return value if self.keep else value._replace(predictions=())


type Stage = Select | Predict


def attempt(stage: Stage, fold: Fold) -> Result:
    """Run one stage. Whatever it raises, warns of or prints stays its own."""
    with warnings.catch_warnings(record=True) as caught, redirect_stdout(sys.stderr):
        warnings.simplefilter("default", UserWarning)
        try:
            value, seconds = stage.run(fold)
            earlier = stage.earlier if isinstance(stage, Predict) else None
            imported = earlier.imported if earlier else late_imports(stage.method)
        except (Exception, SystemExit) as error:
            kind = "" if isinstance(error, InputError) else f"{type(error).__name__}: "
            return Result("failed", messages=(f"{kind}{error}{where(error)}",))
    said = (str(warning.message) for warning in caught if issubclass(warning.category, _REPORTED))
    return Result("ok", value, seconds, tuple(dict.fromkeys(said)), imported)
