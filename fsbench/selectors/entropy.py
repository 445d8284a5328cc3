"""Weka's three entropy rankers, on features cut by Fayyad and Irani's MDL rule."""

from typing import ClassVar

import numpy as np

from fsbench.arrays import Floats, Ints
from fsbench.data.pieces import dense_pieces
from fsbench.data.tasks import ONE_TARGET, Tasks
from fsbench.data.training import Training, shared
from fsbench.kernels import entropy
from fsbench.selectors.base import Scorer, selector
from fsbench.selectors.targets import MDL_TARGET_BINS, with_binned_target


@shared
def mdl_codes(train: Training) -> Ints:
    """Features × rows: each value's bin, or -1 if it is missing. A feature with no accepted cut has one bin."""
    codes = np.empty((train.width, train.n_rows), np.int32)
    entropy.mdl_codes(train.columns, train.sorted_rows, train.levels, train.y, train.n_classes, codes)
    return codes


def _piece_scores(train: Training) -> Floats:
    codes, scores = mdl_codes(train), np.zeros((3, train.width))
    entropy.entropy_scores(codes, codes.max(axis=1) + 1, train.y, train.n_classes, scores)
    return scores


@shared
def _scores(train: Training) -> Floats:
    return np.hstack([_piece_scores(piece) for piece in dense_pieces(with_binned_target(train, MDL_TARGET_BINS))])


@selector("info_gain", cite="quinlan1993", fidelity="verified")
class InfoGain(Scorer):
    """Information gain: the mutual information I(f;y) of a feature and the class, in bits.

    Numeric features are first discretised by Fayyad and Irani's minimum description length (MDL) rule. Missing values
    are spread over the known ones. A numeric target is first cut into three classes of equal frequency.

    Examples
    --------
    >>> import fsbench
    >>> data = fsbench.load_dataset("sonar")
    >>> selector = fsbench.make_selector("info_gain", n_features=10).fit(data.X, data.y)
    >>> selector.transform(data.X).shape
    (208, 10)
    """

    tasks: ClassVar[Tasks] = ONE_TARGET

    def score_columns(self, train: Training) -> Floats:
        return _scores(train)[0]


@selector("gain_ratio", cite="quinlan1993", fidelity="verified")
class GainRatio(Scorer):
    """Information gain divided by the feature's entropy, I(f;y) / H(f), after MDL discretisation.

    A numeric target is first cut into three classes of equal frequency.
    """

    tasks: ClassVar[Tasks] = ONE_TARGET

    def score_columns(self, train: Training) -> Floats:
        return _scores(train)[1]


@selector("symmetrical_uncertainty", cite="hall1999", fidelity="verified")
class SymmetricalUncertainty(Scorer):
    """Information gain scaled to lie from 0 to 1, 2 I(f;y) / (H(f) + H(y)), after MDL discretisation.

    A numeric target is first cut into three classes of equal frequency.
    """

    tasks: ClassVar[Tasks] = ONE_TARGET

    def score_columns(self, train: Training) -> Floats:
        return _scores(train)[2]
