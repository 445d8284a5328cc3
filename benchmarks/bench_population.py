"""The genetic wrapper beside the usual way to write one: pymoo around scikit-learn's cross-validation.

Both sides get the same small budget and every row. HSIC and the other searches have no peer.
"""

from collections.abc import Iterator
from functools import partial

import numpy as np
from sklearn.model_selection import cross_val_score
from sklearn.neighbors import KNeighborsClassifier

import fsbench
from benchmarks import inputs
from benchmarks.harness import Row, race
from fsbench.arrays import Bools, Ints, Matrix

BUDGET = 40


def ours(X: Matrix, y: Ints) -> Ints:
    judge = {"name": "knn", "params": {"n_neighbors": 5}}
    return fsbench.make_selector("genetic", classifier=judge, budget=BUDGET, max_rows=None).fit(X, y).order_


def theirs(X: Matrix, y: Ints) -> Ints:
    from pymoo.algorithms.soo.nonconvex.ga import GA
    from pymoo.operators.crossover.ux import UniformCrossover
    from pymoo.operators.mutation.bitflip import BitflipMutation
    from pymoo.operators.sampling.rnd import BinaryRandomSampling
    from pymoo.optimize import minimize
    from pymoo.problems.functional import FunctionalProblem

    def error(mask: Bools) -> float:
        return 1 - cross_val_score(KNeighborsClassifier(5), X[:, mask], y, cv=3).mean()

    search = GA(20, BinaryRandomSampling(), crossover=UniformCrossover(), mutation=BitflipMutation())
    return np.flatnonzero(minimize(FunctionalProblem(X.shape[1], error), search, ("n_eval", BUDGET), seed=0).X)


def rows() -> Iterator[Row]:
    for data in inputs.single():
        sides = partial(ours, data.X, data.y), partial(theirs, data.X, data.y)
        yield race(f"`genetic`, {BUDGET} subsets", data, "pymoo with scikit-learn", *sides, same="other random draws")
