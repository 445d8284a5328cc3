"""Forward selection in which a ridge regression shortlists features and nearest neighbours help to pick one."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from fsbench.arrays import Floats, Ints
from fsbench.composites.auto.judges import Neighbours, Regression
from fsbench.kernels.simd import WIDTH

VALIDATED = 50
"""How many of the first picks are also scored by the nearest neighbours."""
GREEDY = 100
"""How many picks are made one at a time. The other features are ranked at once, by what each would add to these."""
SHORTLIST = WIDTH
"""How many candidates are shortlisted at each step. The SIMD search for neighbours scores them all at once."""
SAY = 0.3
"""The weight of the neighbours' gain. They detect more than the regression does, but their score is noisier."""


@dataclass(frozen=True)
class Path:
    order: Ints
    gains: Floats
    """The gain that each feature of `order` brought."""
    skills: Floats
    """The neighbours' skill after each of the picks that they helped to make."""


def forward(regression: Regression, neighbours: Neighbours | None, columns: Ints, opening: Sequence[Ints] = ()) -> Path:
    """Rank `columns` by forward selection. A tie goes to the earlier column.

    For as long as `opening` lasts, pick i is chosen from the columns in `opening[i]`.
    """
    order, gains, skills = list[int](), list[float](), list[float]()
    while len(columns) and len(order) < GREEDY:
        gain = regression.gains(order, columns)
        if len(order) < len(opening):
            listed = np.flatnonzero(np.isin(columns, opening[len(order)]))
        else:  # sorting them all would take longer than the rest of the step
            listed = np.flatnonzero(gain >= np.partition(gain, last := -min(SHORTLIST, len(gain)))[last])
        listed = listed[np.argsort(-gain[listed], kind="stable")[:SHORTLIST]]
        best, gain = 0, gain[listed]
        if neighbours is not None and len(order) < VALIDATED:
            skill = neighbours.skills(order, columns[listed])
            gain = (1 - SAY) * gain + SAY / regression.crowding * (skill - (skills[-1] if skills else 0))
            best = int(gain.argmax())
            skills.append(skill[best])
        order.append(int(columns[listed[best]]))
        gains.append(gain[best])
        columns = np.delete(columns, listed[best])
    gain = regression.gains(order, columns)
    rest = np.argsort(-gain, kind="stable")
    return Path(np.r_[np.array(order, np.int64), columns[rest]], np.r_[gains, gain[rest]], np.array(skills))
