"""Looking for features that matter only together, which no forward step can see."""

import numpy as np

from fsbench.arrays import Floats, Ints
from fsbench.composites.auto.forward import SHORTLIST
from fsbench.composites.auto.judges import Neighbours
from fsbench.data.row_order import in_neutral_order
from fsbench.data.training import Training
from fsbench.selectors.relief.regression import RReliefF
from fsbench.selectors.relief.single_label import ReliefF


def _by_relief(train: Training, columns: Ints) -> Ints:
    """The best few columns. Dropping the worse half again and again sharpens the distances that Relief rests on."""
    relief = ReliefF() if train.task == "single" else RReliefF()
    while True:
        columns = columns[np.argsort(-relief.score_columns(train.with_columns(columns)), kind="stable")]
        if len(columns) <= SHORTLIST:
            return columns
        columns = columns[: np.clip(len(columns) // 2, SHORTLIST, 1000)]


def interacting(neighbours: Neighbours, columns: Ints, rival: Floats) -> list[Ints]:
    """An opening for `forward`, if Relief's best features clearly beat as many of a ranking with skills `rival`.

    Relief makes the first pick. The fewest of its features that are about as good as any number come next, in the
    order that the search likes. Those that do no harm after them follow in Relief's order.
    """
    train = in_neutral_order(neighbours.lazy.train)
    suspects = _by_relief(train, columns)
    skills = np.array([neighbours.skill(suspects[:size]) for size in range(1, len(suspects) + 1)])
    margin = 1 / np.sqrt(train.n_rows)  # roughly a skill's standard error; the rival's is already flattered
    good = np.flatnonzero(skills >= skills.max() - margin)
    if not (skills[good] > rival[good] + margin).any():
        return []
    return [suspects[: 1 + (step and max(step, good[0]))] for step in range(good[-1] + 1)]
