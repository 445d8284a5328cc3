"""The order of features that score the same."""

import numpy as np

from fsbench.arrays import Floats, Ints
from fsbench.kernels.quicksort import sort_as_weka


def weka_ranking(scores: Floats) -> Ints:
    """Descending order as Weka's Ranker gives it: equal scores lie where a median-of-three quicksort leaves them."""
    order = np.arange(len(scores))
    sort_as_weka(scores, order)
    return order[::-1].copy()
