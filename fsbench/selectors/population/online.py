"""Paul et al.'s selection from features that arrive in groups."""

from typing import Annotated, ClassVar

import numpy as np
from pydantic import Field

from fsbench.arrays import Bools, Floats, Ints
from fsbench.data.label_sets import powerset
from fsbench.data.tasks import SUPERVISED, Tasks
from fsbench.data.training import Training
from fsbench.kernels.rough_sets import positive_region
from fsbench.parameters import Count
from fsbench.selectors.base import Returns, Selection, selector
from fsbench.selectors.information.binning import bin_codes
from fsbench.selectors.information.criteria import share
from fsbench.selectors.information.engine import Binned
from fsbench.selectors.pareto import front_numbers
from fsbench.selectors.population.engine import Individuals
from fsbench.selectors.population.search_state import cut
from fsbench.selectors.population.swarms import Swarm


def group_losses(masks: Bools, similarity: Floats, relevance: Floats) -> Floats:
    """Return both objectives for each mask, with shape masks × 2. `similarity` must have a zero diagonal."""
    size, toward = masks.sum(axis=1), masks @ similarity
    within, across = (toward * masks).sum(axis=1) / 2, (toward * ~masks).sum(axis=1)
    contrast = share(within, size * (size - 1) / 2) - share(across, size * (len(relevance) - size) * 1.0)
    return np.column_stack([contrast, within / np.maximum(masks @ relevance, 1e-12)])


def admit(codes: Ints, old: int, newcomers: Ints, classes: Ints, rng: np.random.Generator) -> list[int]:
    """Add the newcomers one at a time to the first `old` features, and return the features that remain.

    Each newcomer displaces the features without which the rough-set positive region stays the same.
    """
    # Each row is hashed to a sum of random 64-bit words, one for each of its values. A feature can then be removed
    # by subtracting its words.
    table = rng.integers(2**64, size=(len(codes), codes.max() + 1), dtype=np.uint64)
    words, kept = np.take_along_axis(table, codes, axis=1), list(range(old))
    keys = words[:old].sum(axis=0)
    for newcomer in newcomers.tolist():
        keys = keys + words[newcomer]
        region = positive_region(keys, classes)
        for feature in rng.permutation(kept).tolist():
            if positive_region(without := keys - words[feature], classes) == region:
                keys = without
                kept.remove(feature)
        kept.append(newcomer)
    return kept


@selector("online_pso", cite="paul2021", fidelity="adapted")
class OnlinePSO(Binned):
    """Takes the features in groups: a particle swarm picks from each, and redundant new and old features are dropped.

    With N the symmetrical uncertainty of binned features, the swarm minimises two objectives: the mean N among the
    picked minus that between picked and unpicked; and the sum of N among the picked over the sum of their N with the
    labels. A pick is then refused if its N with a selected feature exceeds every N among the selected. Each one
    admitted displaces, in random order, the features without which the rough-set positive region is no smaller.
    On continuous data a few binned features already tell all rows apart, so the last to arrive tend to be the ones
    kept, relevant or not.

    This follows the authors' published sketch of the code, which leaves out `group_size`, `population` and
    `iterations`. A position selects the features above 0.25, and we make that at least two. The subset picked is the
    first non-dominated one among the particles' bests. Groups follow the order of the columns. A feature's score is
    the sum of its N with the labels. With k features selected it costs O(n d (k + q + group_size + k² / group_size)).
    A numeric target is cut into `bins` classes of equal frequency.
    """

    tasks: ClassVar[Tasks] = SUPERVISED
    returns: ClassVar[Returns] = "own"

    group_size: Annotated[int, Field(ge=2)] = 50
    """How many features arrive together. The groups follow the order of the columns."""
    population: Individuals = 20
    """How many particles there are in the swarm."""
    iterations: Count = 20
    """How many times the swarm moves for each group of features."""

    def pick_in_group(self, similarity: Floats, relevance: Floats, rng: np.random.Generator) -> Ints:
        def masks(positions: Floats) -> Bools:
            return cut(positions, 2, len(relevance), above=0.25)

        def leader() -> Floats:
            return swarm.bests[[front_numbers(swarm.best_losses).argmin()]]

        first = rng.random((self.population, len(relevance)))
        swarm = Swarm(first, group_losses(masks(first), similarity, relevance), rng)
        for step in range(self.iterations):
            swarm.fly(leader(), step / self.iterations, 2.8, 1.3, limit=0.2)
            swarm.remember(group_losses(masks(swarm.positions), similarity, relevance))
        return np.flatnonzero(masks(leader()))

    def pick(self, train: Training, size: int) -> Selection:
        train = self.with_counted_target(train)
        rng, classes = self.generator("search"), powerset(train)[0].y
        varying, kept, scores = np.flatnonzero(~train.constant), np.arange(0), np.full(train.width, np.nan)
        for start in range(0, len(varying), self.group_size):
            old, columns = len(kept), np.append(kept, varying[start : start + self.group_size])
            info = self.tables(part := train.with_columns(columns))
            scores[columns] = share(2 * info.information, info.entropy + info.target_entropy).sum(axis=0)
            similarity = share(2 * info.redundancies(), info.entropy + info.entropy[:, None]).round(12)
            np.fill_diagonal(similarity, 0)
            picked = old + self.pick_in_group(similarity[old:, old:], scores[columns[old:]], rng)
            if old > 1:
                picked = picked[similarity[picked, :old].max(axis=1) <= similarity[:old, :old].max()]
            codes = bin_codes(part, self.bins, self.binning)
            kept = columns[admit(codes, old, picked, classes, rng) if old else picked]
        order = self.rank(scores, train).order
        return Selection(order[np.isin(order, kept)] if len(kept) else order[:1], scores)
