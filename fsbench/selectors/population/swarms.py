"""Searches that move points through the unit cube, where a value above 0.5 selects its feature."""

import numpy as np

from fsbench.arrays import Bools, Floats, Ints
from fsbench.data.label_sets import one_per_label
from fsbench.data.tasks import NUMERIC
from fsbench.data.training import Training
from fsbench.parameters import Count, Share
from fsbench.selectors.base import resolve_size, selector
from fsbench.selectors.pareto import front_numbers
from fsbench.selectors.population.engine import MultiObjective, Validated
from fsbench.selectors.population.search_state import SearchState
from fsbench.selectors.relief import ReliefF
from fsbench.selectors.relief.regression import RReliefF


def _dominates(losses: Floats, others: Floats) -> Bools:
    return np.logical_and((losses <= others).all(axis=1), (losses < others).any(axis=1))


class Swarm:
    """A swarm of particles, each of which remembers the best position that it has visited."""

    def __init__(self, positions: Floats, losses: Floats, rng: np.random.Generator) -> None:
        self.positions, self.velocities, self.rng = positions, np.zeros_like(positions), rng
        self.bests, self.best_losses = positions.copy(), losses.copy()

    def fly(self, leaders: Floats, progress: float, own: float, social: float, limit: float) -> None:
        """Move the particles by v ← wv + own * r(best - x) + social * r'(leader - x).

        The inertia w falls from 0.9 to 0.4 as the search progresses, and r and r' are uniform random numbers.
        """
        from pymoo.algorithms.soo.nonconvex.pso import pso_equation

        limits, inertia = np.full(self.positions.shape[1], limit), 0.9 - 0.5 * progress
        moved, self.velocities = pso_equation(
            self.positions, self.bests, leaders, self.velocities, limits, inertia, own, social, random_state=self.rng
        )
        self.positions = moved.clip(0, 1)

    def remember(self, losses: Floats) -> None:
        """Update each particle's best position. If neither the new nor the old one dominates, a coin toss decides."""
        heads = self.rng.random(len(losses)) < 0.5
        better = _dominates(losses, self.best_losses) | (heads & ~_dominates(self.best_losses, losses))
        self.bests[better], self.best_losses[better] = self.positions[better], losses[better]


def archived(positions: Floats, losses: Floats, limit: int) -> tuple[Floats, Floats]:
    """Return at most `limit` non-dominated positions and their losses, the least crowded first.

    Of positions with equal losses, only the first is kept.
    """
    from pymoo.operators.survival.rank_and_crowding.metrics import calc_crowding_distance

    kept = np.unique(losses, axis=0, return_index=True)[1]
    kept = kept[front_numbers(losses[kept]) == 0]
    kept = kept[np.argsort(-calc_crowding_distance(losses[kept]), kind="stable")[:limit]]
    return positions[kept], losses[kept]


@selector("mopso", cite="zhang2017pso", fidelity="adapted")
class MOPSO(MultiObjective):
    """Multi-objective particle swarm on the Hamming loss, accuracy or R², and the number of features.

    A position selects the features above 0.5, and moves by v ← wv + c₁r₁(own best - x) + c₂r₂(leader - x). The leader
    is the less crowded of two members of the archive of non-dominated positions. The paper's two operators are our
    reading of its abstract. At the share t of the search, each value is redrawn with chance 0.5 exp(-10t) + 0.01; and
    the two least crowded members each try a step of 0.1 to 0.9 times the difference of two particles' bests. We take
    w from 0.9 to 0.4, c₁ from 2.5 to 0.5 and c₂ the reverse. The front and the subset returned are as for `mode`;
    fitness, budget and cost as for `genetic`.
    """

    def search(self, state: SearchState, train: Training) -> None:
        rng, count = state.rng, self.population
        first = rng.random((count, state.width))
        swarm = Swarm(first, state.losses(state.cut(first)), rng)
        archive, losses = archived(first, swarm.best_losses, count)
        while True:
            t = state.progress
            swarm.fly(archive[rng.integers(len(archive), size=(2, count)).min(axis=0)], t, 2.5 - 2 * t, 0.5 + 2 * t, 1)
            redrawn = rng.random(first.shape) < 0.5 * np.exp(-10 * t) + 0.01
            swarm.positions[redrawn] = rng.random(redrawn.sum())
            a, b = swarm.bests[rng.choice(count, (2, 2), replace=False)]
            nearby = (archive[:2] + rng.uniform(0.1, 0.9, (2, 1)) * (a - b)).clip(0, 1)
            new = state.losses(state.cut(tried := np.vstack([swarm.positions, nearby])))
            swarm.remember(new[:count])
            archive, losses = archived(np.vstack([archive, tried]), np.vstack([losses, new]), count)


def spiralled(moths: Floats, flames: Floats, progress: float, rng: np.random.Generator) -> Floats:
    """Move each moth along a spiral around its flame.

    Moth i circles flame i. The number of flames falls as the search progresses, and a moth whose flame is gone circles
    the last one that remains.
    """
    burning = round(len(flames) - progress * (len(flames) - 1))
    centres, t = flames[np.minimum(np.arange(len(moths)), burning - 1)], rng.uniform(-1 - progress, 1, moths.shape)
    return (np.abs(centres - moths) * np.exp(t) * np.cos(2 * np.pi * t) + centres).clip(0, 1)


@selector("relieff_mfo", cite="zhou2022", fidelity="adapted")
class ReliefFMFO(Validated):
    """ReliefF keeps the best share `keep` of the features, and Mirjalili's moth-flame optimiser searches among them.

    A moth x selects the features above 0.5, and moves to |F - x| exp(t) cos(2πt) + F around a flame F, with t uniform
    in [r, 1] and r falling from -1 to -2. The flames are the best positions so far, and their number falls to one.
    For labels we add up ReliefF's weights for each label, which costs O(n² d q). Fitness, budget, the sample of rows
    and the cost of the search are as for `genetic`. For a numeric target, RReliefF takes the place of ReliefF.
    """

    keep: Share = 0.5
    """The share of the features that ReliefF passes on to the search. Constant features are not counted."""
    n_neighbors: Count = 10
    """How many nearest neighbours ReliefF uses from each class, or RReliefF uses in all."""

    def relief_weights(self, sample: Training) -> Floats:
        if sample.task in NUMERIC:
            return RReliefF(n_neighbors=self.n_neighbors).score_columns(self.in_fair_order(sample))
        relief, weights = ReliefF(n_neighbors=self.n_neighbors), np.zeros(sample.width)
        for problem in [sample] if sample.task == "single" else one_per_label(sample):
            if np.count_nonzero(problem.class_sizes) > 1:
                weights += relief.score_columns(problem)
        return weights

    def candidates(self, sample: Training, varying: Ints) -> Ints:
        weights = self.relief_weights(sample)
        return varying[np.argsort(-weights[varying], kind="stable")[: resolve_size(float(self.keep), len(varying))]]

    def search(self, state: SearchState, train: Training) -> None:
        moths: Floats = state.rng.random((self.population, state.width))
        flames, losses = moths[:0], np.zeros(0)
        while True:
            flames, losses = np.vstack([flames, moths]), np.append(losses, state.losses(state.cut(moths)))
            best = np.argsort(losses, kind="stable")[: self.population]
            flames, losses = flames[best], losses[best]
            moths = spiralled(moths, flames, state.progress, state.rng)
