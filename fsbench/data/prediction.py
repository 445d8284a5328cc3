"""What a model says about some rows."""

from typing import NamedTuple

import numpy as np

from fsbench.arrays import Floats


class Prediction(NamedTuple):
    labels: np.ndarray
    """The predicted targets, encoded as the task encodes them: class numbers, a 0/1 matrix, values or clusters."""
    scores: Floats
    """A column for each class or label, higher being likelier, or one column of values. NaN if a model has none."""
