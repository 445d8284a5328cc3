"""The recommended selector."""

from typing import Any, ClassVar

import numpy as np

from fsbench.arrays import Ints
from fsbench.composites.auto.forward import forward
from fsbench.composites.auto.interactions import interacting
from fsbench.composites.auto.judges import Neighbours, Regression
from fsbench.data.tasks import SUPERVISED, Tasks
from fsbench.data.training import Training
from fsbench.parameters import Count
from fsbench.selectors import Selection, Selector
from fsbench.selectors.base import selector


def _account(neighbours: Neighbours | None, leading: Ints) -> dict[str, Any]:
    method, found = "forward ridge regression", "none found"
    if neighbours is None:
        method, found = f"{method} alone, as nearest neighbours cannot be validated on these rows", "not looked for"
    else:
        method += f", refined by the {neighbours.k} nearest neighbours among {neighbours.lazy.train.n_rows:,} rows"
    if len(leading):
        found = f"Relief's best {len(leading)} feature(s) beat as many forward picks, so they lead the ranking"
    return {"method": method, "interactions": found, "interacting": leading.tolist()}


@selector("auto", cite="fsbench_auto", fidelity="published")
class Auto(Selector):
    """The recommended selector: forward ridge regression, refined by nearest neighbours and checked for interactions.

    At each step a ridge regression of all the classes or labels shortlists the 32 features that add most to its R².
    The one picked has the highest sum of 0.7 times that gain and 0.3 times the gain in the leave-one-out skill of the
    nearest neighbours' votes, where a row's own group is left out with it. The first 50 picks are made in this way.
    The regression makes the next 50 alone, and ranks the rest at once. With over 20 features per row, the ridge grows
    and the neighbours' weight shrinks in proportion, so as not to fit noise.

    To find interactions, ReliefF (RReliefF for labels) halves the features until 32 remain. If its best features give
    the neighbours clearly more skill than the same number of forward picks, they go first and the search is run again.

    For a numeric target, the regression fits the target itself. The neighbours and RReliefF see it as up to nine
    labels, each of which says whether the target lies above one of its deciles.

    A score is the greatest gain of that feature or any later one, so scores never rise along the ranking. The ranking
    does not depend on the size asked for. Neighbours are found on the features as they are given, so scale them as the
    classifier will see them. With m = min(n, `max_rows`), the cost is O(ndq + m²d), and q more for each vote counted.

    Examples
    --------
    >>> import fsbench
    >>> data = fsbench.load_dataset("sonar")
    >>> selector = fsbench.make_selector("auto", n_features=10)
    >>> selector.fit_transform(data.X, data.y).shape
    (208, 10)
    """

    tasks: ClassVar[Tasks] = SUPERVISED
    scores_all: ClassVar[bool] = True

    max_rows: Count = 2000
    """The neighbours and Relief see a random sample of at most this many rows. The regression sees them all."""

    def _sample(self, train: Training) -> Training:
        """Sample at most `max_rows` distinct rows. Copies made by a bootstrap would be each other's neighbours."""
        rows = np.sort(np.unique(train.rows, return_index=True)[1])
        if len(rows) > self.max_rows:
            rows = np.sort(self.generator("rows").choice(rows, self.max_rows, replace=False))
        return train if len(rows) == train.n_rows else train.with_rows(rows)

    def pick(self, train: Training, size: int) -> Selection:
        columns, constant = self.varying_and_constant(train)
        regression, neighbours = Regression(train), Neighbours.of(self._sample(train))
        path, opening = forward(regression, neighbours, columns), list[Ints]()
        if neighbours is not None and len(columns) > 1:
            opening = interacting(neighbours, columns, path.skills)
        if opening:
            path = forward(regression, neighbours, columns, opening)
        scores = np.zeros(train.width)
        scores[path.order] = np.maximum.accumulate(path.gains[::-1])[::-1].clip(0)
        details = _account(neighbours, path.order[: len(opening)])
        return Selection(np.r_[path.order, constant], scores, details)
