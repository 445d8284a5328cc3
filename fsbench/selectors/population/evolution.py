"""Runs pymoo's algorithms on the subsets that a `SearchState` allows and scores."""

from typing import Any

import numpy as np

from fsbench.arrays import Bools
from fsbench.selectors.population.search_state import SearchState


def evolve(state: SearchState, algorithm: Any, objectives: int, until: float = np.inf) -> None:
    """Run a pymoo algorithm through its ask-and-tell interface until the search's progress reaches `until`.

    A boolean child of a size that is not allowed is repaired, and the repair replaces it in the population. A real
    vector is left as it is, and is turned into a mask only to be scored.
    """
    from pymoo.core.problem import Problem
    from pymoo.core.termination import NoTermination

    problem = Problem(n_var=state.width, n_obj=objectives, xl=0.0, xu=1.0)
    algorithm.setup(problem, termination=NoTermination(), seed=int(state.rng.integers(2**31)))
    while state.progress < until and (children := algorithm.ask()) is not None:
        genes = children.get("X")
        if genes.dtype == bool:
            children.set("X", masks := state.repaired(genes))
        else:
            masks = state.cut(genes)
        children.set("F", state.losses(masks))
        algorithm.tell(infills=children)


def bit_operators(first: Bools, population: int, crossover: float, mutation: float | None) -> dict[str, Any]:
    """Return the arguments of a pymoo genetic algorithm on masks.

    Crossover is uniform, because neighbouring columns are unrelated.
    """
    from pymoo.operators.crossover.ux import UniformCrossover
    from pymoo.operators.mutation.bitflip import BitflipMutation

    operators = {"crossover": UniformCrossover(prob=crossover), "mutation": BitflipMutation(prob_var=mutation)}
    return {"pop_size": population, "sampling": first, **operators}
