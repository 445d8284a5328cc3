"""Classifier chains: each label's classifier also sees some of the labels before it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Literal

import numpy as np
from scipy import sparse

from fsbench.arrays import Ints, Matrix
from fsbench.classifiers.base import classifier, likely_labels
from fsbench.classifiers.knn import KNN
from fsbench.classifiers.transformation import OverBase
from fsbench.data.limits import stays_sparse
from fsbench.data.prediction import Prediction
from fsbench.data.preparation import filled, imputed, typical_values
from fsbench.data.training import Training, dense
from fsbench.estimator.model import Predictor
from fsbench.kernels import simd
from fsbench.kernels.chain import chain_votes
from fsbench.kernels.distance import caps_of
from fsbench.kernels.tied_votes import voters


@dataclass(frozen=True)
class Link:
    label: int
    inputs: Ints
    """The earlier labels that it sees, after the features."""
    model: Predictor


def extended(matrix: Matrix, labels: Ints) -> Matrix:
    if sparse.issparse(matrix):
        return sparse.hstack([matrix, sparse.csr_array(labels, dtype=float)], format="csr")
    return np.ascontiguousarray(np.hstack([matrix, labels]))


def seeing_labels(train: Training, labels: Ints) -> Training:
    """Return the same rows with some labels added as nominal features."""
    levels = np.append(train.levels, np.full(labels.shape[1], 2))
    whole = np.append(train.integral, np.ones(labels.shape[1], bool))
    return replace(train, matrix=extended(train.matrix, labels), levels=levels, whole=whole, unlabelled=None)


def _follow(links: list[Link], test: Matrix) -> Prediction:
    labels, scores = np.zeros((test.shape[0], len(links)), np.uint8), np.zeros((test.shape[0], len(links)))
    for link in links:
        said = link.model(extended(test, labels[:, link.inputs]))
        labels[:, link.label], scores[:, link.label] = said.labels, said.scores[:, 1]
    return Prediction(labels, scores)


def _sweep_knn(knn: KNN, order: Ints, train: Training, test: Matrix, sizes: Sequence[int]) -> Iterator[Prediction]:
    """Predict with a whole chain of kNN links at once, so that each link extends the distances of the last."""
    known, labels = simd.blocks(dense(filled(train))), simd.blocks(train.y[:, order].astype(float))
    queries, caps = dense(imputed(test, typical_values(train))), caps_of(train.levels)
    k, votes = int(min(knn.n_neighbors, train.n_rows)), np.empty((len(sizes), len(queries), len(order)))
    bits = np.empty((0, 0, 0), np.int64)
    if not knn.under_tie_rule(train).ties_by_position:
        carriers = (np.append(0, train.y[:, label].cumsum(dtype=np.int64)) for label in order)
        bits = np.array([voters(starts, np.zeros(starts[-1], np.int64), 1).bits for starts in carriers])
    chain_votes(known, labels, caps, knn.metric == "euclidean", queries, np.array(sizes, np.int64), k, bits, votes)
    return (likely_labels(np.take(counts, np.argsort(order), axis=1) / k) for counts in votes)


class Chained(OverBase):
    """A chain of classifiers. Each learns from the true earlier labels, and predicts from the predicted ones."""

    def layout(self, train: Training) -> list[tuple[int, Ints]]:
        """Return each label, in the order of the chain, with the earlier labels that its classifier sees."""
        raise NotImplementedError

    def learn_link(self, problem: Training) -> Predictor:
        return self.learner.trained(problem)

    def learn(self, train: Training) -> Predictor:
        links = []
        for label, inputs in self.layout(train):
            problem = seeing_labels(train, train.y[:, inputs])
            links.append(Link(label, inputs, self.learn_link(problem.with_classes(train.y[:, label], 2))))
        return partial(_follow, links)

    def sweep(self, train: Training, test: Matrix, sizes: Sequence[int]) -> Iterator[Prediction]:
        knn, plain = self.learner, type(self).learn_link is Chained.learn_link
        can_be_dense = not (stays_sparse(train.matrix) or stays_sparse(test))
        if plain and can_be_dense and isinstance(knn, KNN) and knn.weights == "uniform":
            order, inputs = zip(*self.layout(train), strict=True)
            if all(np.array_equal(own, order[:position]) for position, own in enumerate(inputs)):
                return _sweep_knn(knn, np.array(order), train, test, sizes)
        return super().sweep(train, test, sizes)


@classifier("classifier_chain", cite="read2009", fidelity="verified")
class ClassifierChain(Chained):
    """Each label's classifier sees the features and all the labels before it, in the `given` or a `random` order.

    It costs q fits, on up to d + q features.
    """

    order: Literal["given", "random"] = "given"
    """Whether the chain takes the labels in the order of the data set, or in a seeded random order."""

    def layout(self, train: Training) -> list[tuple[int, Ints]]:
        q = train.n_classes
        order = self.generator().permutation(q) if self.order == "random" else np.arange(q)
        return [(label, order[:position]) for position, label in enumerate(order)]
