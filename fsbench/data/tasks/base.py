"""What a task is: everything that differs between predicting classes, labels, numbers and so on."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, Protocol, Self

import numpy as np

from fsbench.arrays import Bools, Floats, Ints
from fsbench.data.prediction import Prediction

if TYPE_CHECKING:
    from fsbench.data.training import Training


class Targets(NamedTuple):
    values: np.ndarray
    """One entry or row for each row of the data, as the task encodes them."""
    classes: Sequence[Any] | np.ndarray
    """The classes or labels as the user wrote them. It is empty if the task has none."""
    known: Bools
    """Which rows have a target."""


class TargetSource(Protocol):
    """The target columns of a file, or the `y` of a fit. A task asks for the reading that it needs."""

    def as_classes(self) -> Targets:
        """Return a class number for each row."""

    def as_labels(self) -> Targets:
        """Return a 0/1 matrix, with a column for each label."""

    def as_numbers(self, columns: int) -> Targets:
        """Return so many columns of numbers."""


class PredictionRows(NamedTuple):
    """The columns of predictions.csv for some test rows. Each has a row for each test row, and a column per output."""

    true: np.ndarray
    predicted: np.ndarray
    score: Floats
    classes: Ints | None = None
    """With one column, the number of the class that each row names, if it names one."""


class Task(str):
    """A kind of problem. It equals its name, so it can be compared with text and written to a file as it is.

    To add one, write a subclass in a new file of this folder, and end the file with `TASK = MyTask()`.
    The defaults here suit a target that is one number for each row.
    """

    name: ClassVar[str]
    position: ClassVar[int] = 100
    """Tasks are listed in this order."""
    supervised: ClassVar[bool] = True
    """Whether methods may see the targets."""

    adjective: ClassVar[str]
    """It completes "... data" in a message."""
    outputs: ClassVar[str] = ""
    """What `Targets.classes` are called, in the plural."""
    advice_if_unsupported: ClassVar[str] = ""

    model_kind: ClassVar[str]
    """The kind of model that judges a selection. Its plural is a key of the config, and a package of fsbench."""
    default_model: ClassVar[str]
    default_validation: ClassVar[str | None] = None
    """The method of validation if the config implies none. None means the given split, or else cross-validation."""
    default_metrics: ClassVar[tuple[str, ...]]
    inner_metric: ClassVar[str]
    """The default metric of validation inside the training rows."""
    select_metrics: ClassVar[tuple[str, ...]]
    """What `fsbench select` reports. Its verdict rests on the first, for which higher must be better."""
    size_metric: ClassVar[str]
    """By which `fsbench select` chooses a size with the default model."""
    starter_selectors: ClassVar[tuple[str, ...]]
    """What `fsbench init` suggests."""

    def __new__(cls) -> Self:
        return super().__new__(cls, cls.name)

    def __reduce__(self) -> tuple[type, tuple[()]]:
        return type(self), ()

    # Reading and showing targets

    def read(self, source: TargetSource) -> Targets:
        """Read and encode the targets."""
        raise NotImplementedError

    def as_table(self, y: np.ndarray, classes: Sequence[str], name: str) -> Any:
        """Return the targets as the columns of a table: a pandas series or data frame."""
        import pandas as pd

        return pd.Series(y, name=name)

    def for_python(self, y: np.ndarray, classes: Sequence[str], name: str) -> Any:
        """Return the targets as a loaded data set's `y`."""
        return self.as_table(y, classes, name)

    def for_libraries(self, y: np.ndarray) -> np.ndarray | None:
        """Return a copy of the targets as other people's code expects them."""
        return y.copy()

    def target_columns(self, classes: Sequence[str], name: str) -> str | list[str]:
        """Return the name of the target, or the names if it has several columns."""
        return name

    def describe(self, data: Training, name: str) -> str:
        """Say in a few words what is to be predicted."""
        return f"'{name}'"

    def example_targets(self, signal: Floats) -> tuple[np.ndarray, int]:
        """Make targets, and their number of classes, from two columns of numbers around 0."""
        raise NotImplementedError

    # What methods ask of the training rows

    def shown_to_methods(self, train: Training) -> Training:
        """Return the training rows without whatever methods must not see."""
        return train

    def class_sizes(self, train: Training) -> Ints:
        """Count the rows that have each class or label."""
        return np.zeros(0, np.int64)

    def indicators(self, train: Training) -> Ints:
        """Return a 0/1 matrix with a column for each class or label."""
        raise TypeError(f"{self.adjective} data has no classes. Use `target_matrix` or `discretised`.")

    def target_matrix(self, train: Training) -> Floats:
        """Return the targets as columns of numbers, for a method that fits or correlates them."""
        raise NotImplementedError

    def discretised(self, train: Training) -> Training:
        """Return the same rows with classes or labels as their targets, for a method that counts."""
        raise NotImplementedError

    def target_distances(self, train: Training, others: Ints) -> Floats:
        """Say how far, from 0 to 1, the target of row i is from that of each of the rows `others[i]`."""
        raise NotImplementedError

    # Splitting and screening

    def strata(self, y: np.ndarray) -> Ints:
        """Return what a split should keep in proportion: a stratum for each row, or a 0/1 matrix of labels."""
        raise NotImplementedError

    def class_numbers(self, y: np.ndarray) -> Ints | None:
        """Return each row's one class, if it has one, to tell columns of codes from features."""
        return None

    def copies_of_target(self, data: Training) -> Bools:
        """Find the features that are the target in another form. They are left out."""
        return np.zeros(data.width, bool)

    def possible_copies(self, data: Training) -> Bools:
        """Find the features that equal one of the targets, but may be honest. They stay, with a note."""
        return np.zeros(data.width, bool)

    def classes_present(self, y: np.ndarray) -> int:
        """Count the classes or labels that some row has."""
        return 0

    def count_outputs(self, data: Training) -> int:
        """Return the number of classes or labels that a table of data sets shows."""
        return self.classes_present(data.y)

    def notes(self, data: Training, folds: int) -> list[str]:
        """Say what the user should know about these targets under so many folds."""
        return []

    def with_classes_kept(self, y: np.ndarray, kept: Ints) -> np.ndarray:
        """Encode the targets as if the data had only the classes or labels `kept`."""
        return y

    def with_classes_restored(self, y: np.ndarray, kept: Ints, count: int) -> np.ndarray:
        """Undo `with_classes_kept`, for data with `count` classes or labels."""
        return y

    # Predictions

    def decide(self, scores: Floats) -> Prediction:
        """Turn a model's estimate of `target_matrix` into a prediction."""
        raise NotImplementedError

    def without_features(self, train: Training, n_rows: int) -> Prediction:
        """Predict for so many rows from no feature at all."""
        return self.decide(np.tile(train.target_matrix.mean(axis=0), (n_rows, 1)))

    def chance_level(self, data: Training, measured: float) -> tuple[float, float]:
        """Return the first of `select_metrics` if nothing can be learnt, and its standard error.

        `measured` is its figure with no features.
        """
        return measured, 0.25 / np.sqrt(data.n_rows)

    def prediction_rows(self, truth: np.ndarray, prediction: Prediction) -> PredictionRows:
        """Lay out predictions for predictions.csv."""
        return PredictionRows(truth[:, None], prediction.labels[:, None], prediction.scores[:, :1])
