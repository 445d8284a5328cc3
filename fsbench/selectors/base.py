"""What every selector is. The base classes resolve sizes and break ties, so that no method does."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Annotated, Any, ClassVar, Literal, Self

import numpy as np
from pydantic import Field
from sklearn.feature_selection import SelectorMixin
from sklearn.utils.validation import check_is_fitted

from fsbench.arrays import Bools, Floats, Ints, Matrix
from fsbench.data.preparation import Preparation, blank, prepared
from fsbench.data.training import Training, take_columns
from fsbench.errors import InputError
from fsbench.estimator.base import Method
from fsbench.estimator.declaration import Methods
from fsbench.estimator.inputs import read_features, read_training
from fsbench.parameters import Count, Real
from fsbench.selectors.ties import weka_ranking

SELECTORS = Methods("selector")
selector = SELECTORS.declare

type Size = Count | Annotated[float, Field(gt=0, le=1)]
"""An integer is a count, and a float a fraction."""

type Returns = Literal["ranking", "subset", "own", "projection"]
"""A ranking serves every size with one fit, a subset is fitted again for each, and `own` sets its own size.
A projection makes new features; it is fitted again for each size unless the method says that it is `nested`."""


def resolve_size(size: float, width: int) -> int:
    """A count as it is; a fraction of `width` rounded down, and at least 1."""
    if isinstance(size, float | np.floating):
        return max(1, int(round(size * width, 9)))
    if size > width:
        raise InputError(
            f"n_features={size} is more than the {width} feature(s) there are. Ask for fewer.", "n_features"
        )
    return int(size)


@dataclass(frozen=True)
class Selection:
    order: Ints
    """The selected columns, best first."""
    scores: Floats
    """One for each column, higher being better; NaN where the method gives none."""
    details: dict[str, Any] = field(default_factory=dict)
    """Whatever else the method has to report, as plain JSON values. A `note` is also shown to the user."""
    project: Callable[[Matrix], Floats] | None = None
    """For a projection: makes the new features, to which `order` and `scores` then refer. It must pickle."""

    @classmethod
    def of_new_features(cls, project: Callable[[Matrix], Floats], count: int) -> Selection:
        return cls(np.arange(count), np.full(count, np.nan), project=project)

    def apply(self, matrix: Matrix) -> Matrix:
        """The selected features of any rows, best first."""
        return take_columns(matrix if self.project is None else self.project(matrix), self.order)

    def reduce(self, train: Training) -> Training:
        return train.with_columns(self.order) if self.project is None else train.with_matrix(self.apply(train.matrix))


def _of_original_features(picked: Selection, preparation: Preparation, width: int) -> Selection:
    """Refer a selection on prepared rows to the features as given. A nominal one stands where its best value does."""
    if picked.project is not None:
        return replace(picked, project=partial(_prepare_and_project, preparation, picked.project))
    if preparation.encoding is None:
        return picked
    source, scores = preparation.encoding.source, np.full(width, np.nan)
    np.fmax.at(scores, source, picked.scores)
    features, first = np.unique(source[picked.order], return_index=True)
    return replace(picked, order=features[np.argsort(first)], scores=scores)


def _prepare_and_project(preparation: Preparation, project: Callable[[Matrix], Floats], matrix: Matrix) -> Floats:
    return project(preparation.apply(matrix))


def cut_short(note: str) -> dict[str, Any]:
    """The `details` of a selection that a budget or a limit on iterations ended."""
    return {"budget_exhausted": True, "note": note}


class Selector(SelectorMixin, Method):
    """A method that chooses features. A subclass implements `pick`."""

    returns: ClassVar[Returns] = "ranking"
    supervised: ClassVar[bool] = True
    scores_all: ClassVar[bool] = False
    """Whether it gives every feature a score, whatever the size."""
    reads_row_order: ClassVar[bool] = False
    """Whether the order of the rows could sway it, as when it takes the earliest of equally near rows."""
    discrete_targets: ClassVar[bool] = False
    """Whether it counts classes or labels. It then gets a numeric target cut into bins."""
    fitted_attributes: ClassVar[dict[str, str]] = {
        "order_ : ndarray of int": "The selected columns, best first. A method that makes new features has none.",
        "scores_ : ndarray of float": "A score for each column, higher being better, or NaN where it gives none.",
        "details_ : dict": "Whatever else the method reports.",
    } | Method.fitted_attributes

    n_features: Size | None = None
    """How many features to keep, as a count or a fraction. By default it keeps half.

    For a method that sets its own size, this is an upper limit.
    """
    threshold: Real | None = None
    """Instead of a size, keep the features that score at least this."""
    task: str | None = None
    """The task of `fit`, such as "regression" for a quantity in whole numbers. By default it follows from y."""

    def pick(self, train: Training, size: int) -> Selection:
        """The best `size` columns in order. More are cut off; fewer mean that the method wants no more."""
        raise NotImplementedError

    @property
    def sets_own_size(self) -> bool:
        return self.returns == "own" or self.threshold is not None

    @property
    def nested(self) -> bool:
        """Whether a smaller selection is the start of a larger one."""
        return self.returns in ("ranking", "own")

    @property
    def projects(self) -> bool:
        return self.returns == "projection"

    def size_limit(self, width: int) -> int:
        """The most features that this can select from `width`."""
        if self.n_features is None:
            return width if self.sets_own_size else resolve_size(0.5, width)
        return resolve_size(self.n_features, width)

    def select(self, train: Training) -> Selection:
        size = self.size_limit(train.width)
        train = self.in_fair_order(train) if self.reads_row_order else self.under_tie_rule(train)
        given, preparation = prepared(train.discretised if self.discrete_targets else train, self.takes)
        picked = self.pick(given, size if self.projects else size + given.width - train.width)
        if preparation is not None:
            picked = _of_original_features(picked, preparation, train.width)
        order = picked.order[:size]
        if self.threshold is not None:
            if len(order) and np.isnan(picked.scores[order]).all():
                raise InputError(f"{type(self).__name__} gives no scores to compare with a threshold. Give a size.")
            order = order[np.logical_and.accumulate(picked.scores[order] >= self.threshold)]
        return replace(picked, order=order)

    def tie_order(self, width: int) -> Ints:
        """The columns in the order in which they win ties."""
        return self.generator("ties").permutation(width) if self.ties == "random" else np.arange(width)

    def constant(self, train: Training) -> Bools:
        """The columns that do not vary. To a method that learns from gaps, a column with one value and gaps does."""
        matters = not train.complete and (train.constant & train.incomplete).any()
        return blank(train) if matters and self.learns_from_gaps() else train.constant

    def varying_and_constant(self, train: Training) -> tuple[Ints, Ints]:
        """The two kinds of column, each in `tie_order`."""
        columns, constant = self.tie_order(train.width), self.constant(train)
        return columns[~constant[columns]], columns[constant[columns]]

    def rank(self, scores: Floats, train: Training, last: Bools | None = None) -> Selection:
        """All columns by descending score. Constant ones, or those in `last`, come last, except as Weka does it."""
        last = self.constant(train) if last is None else last
        keys = np.where(np.isnan(scores), -np.inf, scores)
        if self.ties == "weka":
            return Selection(weka_ranking(keys), scores)
        order = np.argsort(keys)[::-1].copy()
        if (keys[order[1:]] < keys[order[:-1]]).all() and not last.any():  # no ties, as is usual
            return Selection(order, scores)
        columns = self.tie_order(train.width)
        return Selection(columns[np.lexsort((-keys[columns], last[columns]))], scores)

    def check_data(self, data: Training) -> None:
        self.size_limit(data.width)

    def fit(self, X: Any, y: Any = None, groups: Any = None, unlabelled: Any = None) -> Self:
        """`groups` keeps rows together in inner validation; `unlabelled` are more rows for a semi-supervised method."""
        train, _ = read_training(self, X, y if self.supervised else None, groups, unlabelled)
        self.selection_ = selection = self.select(train)
        self.details_ = selection.details
        if selection.project is None:
            self.order_, self.scores_ = selection.order, selection.scores.copy()
        return self

    def transform(self, X: Any) -> Any:
        check_is_fitted(self, "selection_")
        if self.selection_.project is not None:
            return self.selection_.apply(read_features(self, X, fitting=False))
        if self.categories_ and hasattr(X, "iloc"):  # stays a frame, so that nominal columns stay nominal
            read_features(self, X.iloc[:1], fitting=False)
            return X.iloc[:, self.get_support(indices=True)]
        return super().transform(X)

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        check_is_fitted(self, "selection_")
        if self.selection_.project is None:
            return super().get_feature_names_out(input_features)
        return np.array([f"{type(self).__name__.lower()}{j}" for j in range(len(self.selection_.order))], dtype=object)

    def _get_support_mask(self) -> Bools:
        check_is_fitted(self, "selection_")
        if self.selection_.project is not None:
            raise InputError(f"{type(self).__name__} makes new features, so it selects no columns. Use `transform`.")
        return np.isin(np.arange(self.n_features_in_), self.order_)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = self.supervised
        tags.transformer_tags.preserves_dtype = ["float64"]
        return tags


class Scorer(Selector):
    """A selector that scores every column. A subclass implements `score_columns`."""

    scores_all: ClassVar[bool] = True

    def score_columns(self, train: Training) -> Floats:
        """One score for each column, higher being better."""
        raise NotImplementedError

    def pick(self, train: Training, size: int) -> Selection:
        return self.rank(self.score_columns(train), train)
