"""What a fitted model predicts when one feature at a time is replaced by its mean, or its commonest value."""

from collections.abc import Iterator

import numpy as np
from scipy import sparse

from fsbench.arrays import Floats, Matrix
from fsbench.classifiers.cotraining import MeanPosterior
from fsbench.classifiers.mlknn import MLkNNModel
from fsbench.classifiers.votes import Ballots
from fsbench.data.limits import check_room
from fsbench.data.prediction import Prediction
from fsbench.data.preparation import filled, imputed, typical_values
from fsbench.data.training import dense
from fsbench.estimator.model import Predictor
from fsbench.kernels.distance import caps_of
from fsbench.kernels.masking import add_distances, nearest_when_masked

_CELLS = 2**22
"""The number of cells in a batch's working arrays."""


def masked_predictions(model: Predictor, test: Matrix, typical: Floats) -> Iterator[Prediction]:
    """Yield the prediction for the rows as they are, and then one prediction with each feature masked in turn."""
    if members := mlknn_members(model):
        scores = (map(member.scores, _masked_neighbours(member, test, typical)) for member in members)
        yield from map(MeanPosterior.combine, zip(*scores, strict=True))
        return
    yield model(test)
    rows, m = dense(test), test.shape[0]
    # Many copies go in one call, since a lazy classifier prepares its rows again for each.
    for batch in np.array_split(np.arange(len(typical)), min(len(typical), 1 + rows.size * len(typical) // _CELLS)):
        copies = np.tile(rows, (len(batch), 1, 1))
        copies[np.arange(len(batch)), :, batch] = typical[batch, None]
        stacked = copies.reshape(len(batch) * m, -1)
        labels, said = model(sparse.csr_array(stacked) if sparse.issparse(test) else stacked)
        yield from map(Prediction, np.split(labels, len(batch)), np.split(said, len(batch)), strict=False)


def mlknn_members(model: Predictor) -> list[MLkNNModel]:
    """Return the ML-kNN models whose mean this model is, if the fast search for neighbours applies to them.

    The list is empty for any other model, and unless every member has neighbours and breaks ties by row position.
    """
    members = model.members if isinstance(model, MeanPosterior) else [model] if isinstance(model, MLkNNModel) else []
    return members if all(member.k and member.train.ties_by_position for member in members) else []


def _masked_neighbours(model: MLkNNModel, test: Matrix, typical: Floats) -> Iterator[Ballots]:
    """Find each test row's neighbours with no feature masked, and then with each feature masked in turn.

    Masking changes only one term of each distance, so all d searches cost about as much as one.
    """
    train, k, squared = model.train, model.k, model.metric == "euclidean"
    check_room(train.width * (2 * train.n_rows + (k + 6) * test.shape[0]), f"masking each of {train.width:,} features")
    columns, queries = np.ascontiguousarray(dense(filled(train)).T), dense(imputed(test, typical_values(train)))
    caps, power = caps_of(train.levels), 2 if squared else 1
    # `reach` bounds how far masking can lower a distance. A numeric term falls most at one end of the feature's range.
    ends = np.array([columns.min(axis=1), columns.max(axis=1)])[:, None]
    reach = (np.abs(ends - queries) ** power - np.abs(ends - typical) ** power).max(axis=0)
    reach = np.where(train.levels > 0, queries != typical, reach + 1e-9 * np.abs(reach))
    found, step = np.empty((len(queries), 1 + train.width, k), np.int32), max(1, _CELLS // train.n_rows)
    for start in range(0, len(queries), step):
        batch = slice(start, start + step)
        distances = np.zeros((len(queries[batch]), train.n_rows))
        add_distances(columns, caps, squared, queries[batch], distances)
        order = np.argsort(distances, axis=1, kind="stable")
        masked = np.empty((len(order), train.width, k), np.int32)
        nearest_when_masked(columns, caps, squared, queries[batch], typical, reach[batch], distances, order, masked)
        found[batch, 0], found[batch, 1:] = order[:, :k], masked
    return (Ballots.untied(np.ascontiguousarray(rows)) for rows in found.swapaxes(0, 1))
