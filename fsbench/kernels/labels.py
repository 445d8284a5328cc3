"""Loops over label matrices."""

from fsbench.arrays import Floats, Ints
from fsbench.kernels.jit import kernel


@kernel
def rank_labels(truth: Ints, scores: Floats, table: Floats) -> None:
    """Set the rows of `table` to each row's one-error, coverage, ranking loss and average precision.

    Tied labels all take the worst of their ranks.
    """
    n, q = truth.shape
    for i in range(n):
        size = deepest = wrong = 0
        precision, error = 0.0, 1.0
        for label in range(q):
            if truth[i, label]:
                rank = true = 0
                for other in range(q):
                    ahead = not scores[i, other] < scores[i, label]
                    rank += ahead
                    true += ahead & (truth[i, other] != 0)
                size, deepest, wrong = size + 1, max(deepest, rank), wrong + rank - true
                precision += true / rank
                error = 0.0 if rank == true else error
        table[0, i], table[1, i] = error, deepest - 1
        table[2, i], table[3, i] = wrong / (size * (q - size)), precision / size
