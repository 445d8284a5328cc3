"""Applies several selectors in sequence."""

from collections.abc import Sequence
from functools import partial
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from fsbench.arrays import Floats, Ints, Matrix
from fsbench.data.tasks import Tasks
from fsbench.data.training import Training, take_columns
from fsbench.errors import InputError, under
from fsbench.estimator.base import common_tasks
from fsbench.selectors import Selection, Selector


class Chain(Selector):
    """Each step selects among what the step before it kept, and the last one gives the order and the scores.

    If a step's size is a fraction, it is a fraction of the features that reach that step. The chain's own size or
    threshold applies to the last step.
    """

    steps: Annotated[Sequence[Selector], Field(min_length=1)]
    """The selectors to apply, in order. Each one sees only the features that the one before it kept."""

    @property
    def tasks(self) -> Tasks:  # type: ignore[override]
        return common_tasks(self.steps)

    @property
    def supervised(self) -> bool:  # type: ignore[override]
        return any(step.supervised for step in self.steps)

    @property
    def sets_own_size(self) -> bool:
        last = self.steps[-1]
        return self.threshold is not None or last.sets_own_size or last.n_features is not None

    @property
    def nested(self) -> bool:
        return self.steps[-1].nested

    @property
    def projects(self) -> bool:
        return any(step.projects for step in self.steps)

    def parts(self) -> Sequence[Selector]:
        return self.steps

    def check_data(self, data: Training) -> None:
        super().check_data(data)
        wanted = 0 if self.n_features is None else self.size_limit(data.width)
        if isinstance(own := self.steps[-1].n_features, int) and wanted > own:
            raise InputError(
                f"{wanted} features are wanted, but the last step keeps {own}. Remove one size.", "n_features"
            )
        for position, step in enumerate(self.steps):
            if position + 1 < len(self.steps) and isinstance(step.n_features, int):
                step = step.with_params(n_features=min(step.n_features, data.width))  # a shortlist may hold everything
            with under("steps", position):
                step.check_data(data)
            if position + 1 < len(self.steps):
                data = data.with_columns(np.arange(step.size_limit(data.width)))
        if wanted > data.width:
            raise InputError(
                f"{wanted} features are wanted, but at most {data.width} reach the last step. "
                "Ask for fewer, or let the earlier steps keep more.",
                "n_features",
            )

    def pick(self, train: Training, size: int) -> Selection:
        """Run the steps. `columns` indexes `space`, which holds the original features or a projection's new ones."""
        space, columns, details = train, np.arange(train.width), dict[str, Any]()
        projections: list[tuple[Ints, Selection]] = []
        for position, step in enumerate(self.steps, 1):
            columns, scores = np.sort(columns), np.full(space.width, np.nan)
            if len(columns) == 0:
                break
            wanted = size if position == len(self.steps) and step.n_features is None else step.n_features
            if isinstance(wanted, int):  # an earlier step with a size of its own may leave fewer than that
                wanted = min(wanted, len(columns))
            given = space if len(columns) == space.width else space.with_columns(columns)
            selection = step.with_params(n_features=wanted, ties=self.ties).seeded(self.random_state).select(given)
            details |= selection.details
            if selection.project is None:
                scores[columns], columns = selection.scores, columns[selection.order]
            else:
                projections.append((columns, selection))
                space = selection.reduce(given)
                columns, scores = np.arange(space.width), np.full(space.width, np.nan)
        return Selection(columns, scores, details, partial(_project, projections) if projections else None)


def _project(projections: list[tuple[Ints, Selection]], matrix: Matrix) -> Floats:
    for columns, selection in projections:
        matrix = selection.apply(take_columns(matrix, columns))
    return matrix
