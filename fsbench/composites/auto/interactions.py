"""Looks for features that matter only together, which forward selection cannot see one at a time."""

import numpy as np

from fsbench.arrays import Floats, Ints
from fsbench.composites.auto.forward import SHORTLIST
from fsbench.composites.auto.judges import Neighbours
from fsbench.data.row_order import in_neutral_order
from fsbench.data.training import Training
from fsbench.selectors.relief.regression import RReliefF
from fsbench.selectors.relief.single_label import ReliefF


def _by_relief(train: Training, columns: Ints) -> Ints:
    """Return the few columns that Relief ranks best.

    The worse half is dropped again and again, because fewer irrelevant columns make Relief's distances more telling.
    """
    relief = ReliefF() if train.task == "single" else RReliefF()
    while True:
        columns = columns[np.argsort(-relief.score_columns(train.with_columns(columns)), kind="stable")]
        if len(columns) <= SHORTLIST:
            return columns
        columns = columns[: np.clip(len(columns) // 2, SHORTLIST, 1000)]


def interacting(neighbours: Neighbours, columns: Ints, rival: Floats) -> list[Ints]:
    """Return the candidates for each of the first picks of `forward`, or an empty list if no interaction is found.

    `rival` holds the neighbours' skill after each pick of a forward ranking. An interaction is found if Relief's best
    features clearly beat the same number of those picks.

    Relief's best feature is then the first pick. Next comes the shortest run of Relief's features whose skill is close
    to the best, in the order that the forward search prefers. Further features follow in Relief's order, as far as the
    skill stays close to the best.
    """
    train = in_neutral_order(neighbours.lazy.train)
    suspects = _by_relief(train, columns)
    skills = np.array([neighbours.skill(suspects[:size]) for size in range(1, len(suspects) + 1)])
    margin = 1 / np.sqrt(train.n_rows)  # about a skill's standard error; `rival` is already optimistic
    good = np.flatnonzero(skills >= skills.max() - margin)
    if not (skills[good] > rival[good] + margin).any():
        return []
    return [suspects[: 1 + (step and max(step, good[0]))] for step in range(good[-1] + 1)]
