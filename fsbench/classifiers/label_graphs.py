"""Chains that are laid out along a graph of how the labels depend on each other."""

from typing import Literal

import numpy as np
from scipy import special
from scipy.sparse import csgraph

from fsbench.arrays import Bools, Floats, Ints
from fsbench.classifiers.base import classifier
from fsbench.classifiers.chains import Chained
from fsbench.data.training import Training
from fsbench.parameters import Count


def _entropy(have: Floats, sizes: Floats) -> Floats:
    """Return a label's entropy within groups, in nats and summed over rows. The first axis counts the groups."""
    return (special.entr(have) + special.entr(sizes - have) - special.entr(sizes)).sum(axis=0)


def information(Y: Floats, label: int, given: Ints) -> Floats:
    """n I(label; other | given), in nats, for every other label."""
    groups = np.unique(Y[:, given] @ 2.0 ** np.arange(len(given)), return_inverse=True)[1]
    members = (groups == np.arange(groups.max() + 1)[:, None]).astype(float)
    positives = members * Y[:, label]
    sizes, have = members.sum(axis=1, keepdims=True), positives.sum(axis=1, keepdims=True)
    other, both = members @ Y, positives @ Y
    # Rounded, so that an edge ties with its reverse on any machine.
    return (_entropy(have, sizes) - _entropy(both, other) - _entropy(have - both, sizes - other)).round(8)


@classifier("tcc", cite="zhou2022", fidelity="adapted")
class TCC(Chained):
    """A tree of classifiers along the maximum spanning tree of the labels' mutual information.

    Each label's classifier sees the features and the label's ancestors. We root the tree at the label that shares
    most information with the others. The tree costs O(n q²).
    """

    def layout(self, train: Training) -> list[tuple[int, Ints]]:
        Y, nobody = train.y.astype(float), np.arange(0)
        shared = np.array([information(Y, label, nobody) for label in range(train.n_classes)])
        np.fill_diagonal(shared, 0)
        tree = csgraph.minimum_spanning_tree(np.triu(1 + shared.max() - shared, 1))  # a 0 would mean no edge
        order, parent = csgraph.breadth_first_order(tree, shared.sum(axis=1).argmax(), directed=False)
        ancestors = {order[0]: nobody}
        for label in order[1:]:
            ancestors[label] = np.append(ancestors[parent[label]], parent[label])
        return list(ancestors.items())


@classifier("bncc", cite="wang2021bncc", fidelity="adapted")
class BNCC(Chained):
    """A classifier chain in the topological order of a Bayesian network over the labels.

    Each classifier sees the features and either all `earlier` labels or only its `parents`. The paper has its own score
    and search, which we have not seen. We keep adding the edge that raises the Bayesian information criterion (BIC)
    most and makes no cycle, up to `max_parents` for each label. If both directions of an edge are equally good, it
    points to the label of lower entropy. The network costs O(n q² 2^max_parents).
    """

    max_parents: Count = 3
    """The greatest number of parents that a label may have in the Bayesian network."""
    inputs: Literal["earlier", "parents"] = "earlier"
    """Whether each label's classifier sees all the labels before it in the chain, or only its parents."""

    def network(self, train: Training) -> tuple[Bools, Bools]:
        """Return two masks for each label: one of its parents, and one of its ancestors and itself."""
        Y, n, q = train.y.astype(float), train.n_rows, train.n_classes
        parents, ancestors = np.zeros((q, q), bool), np.eye(q, dtype=bool)

        def gains_of(child: int) -> Floats:
            given = np.flatnonzero(parents[child])
            if len(given) == self.max_parents:
                return np.zeros(q)
            return information(Y, child, given) - 2 ** len(given) * np.log(n) / 2

        gains = np.array([gains_of(child) for child in range(q)])
        by_entropy = np.argsort(np.minimum(train.class_sizes, n - train.class_sizes), kind="stable")
        while (allowed := np.where(ancestors.T, 0, gains)[by_entropy]).max() > 0:
            place, parent = divmod(int(allowed.argmax()), q)
            child = by_entropy[place]
            parents[child, parent] = True
            ancestors[ancestors[:, child]] |= ancestors[parent]
            gains[child] = gains_of(child)
        return parents, ancestors

    def layout(self, train: Training) -> list[tuple[int, Ints]]:
        parents, ancestors = self.network(train)
        order = np.argsort(ancestors.sum(axis=1), kind="stable")
        if self.inputs == "parents":
            return [(label, np.flatnonzero(parents[label])) for label in order]
        return [(label, order[:position]) for position, label in enumerate(order)]
