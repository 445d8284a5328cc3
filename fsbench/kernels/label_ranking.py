"""One pass over the training rows for each learner that ranks relevant labels above irrelevant ones.

Rows come as the three arrays of a CSR matrix whose last column is all ones, and weights as columns × outputs.
"""

import math

import numpy as np

from fsbench.arrays import Floats, Ints
from fsbench.kernels.jit import helper, kernel

type Rows = tuple[Ints, Ints, Floats]


@helper
def _multiply(rows: Rows, i: int, weights: Floats, outputs: Floats) -> None:
    starts, columns, values = rows
    for j in range(len(outputs)):
        outputs[j] = 0.0
    for entry in range(starts[i], starts[i + 1]):
        f, x = np.uint64(columns[entry]), values[entry]
        for j in range(len(outputs)):
            outputs[j] += x * weights[f, j]


@helper
def _add(rows: Rows, i: int, weights: Floats, steps: Floats) -> None:
    starts, columns, values = rows
    for entry in range(starts[i], starts[i + 1]):
        f, x = np.uint64(columns[entry]), values[entry]
        for j in range(len(steps)):
            weights[f, j] += x * steps[j]


@kernel
def perceptron_pass(rows: Rows, Y: Ints, order: Ints, losses: Floats, shared: bool, weights: Floats) -> None:
    """Each wrongly ordered pair of row i moves its labels apart by `losses[i]`, or if `shared` by its part of that."""
    q = Y.shape[1]
    outputs, steps = np.empty(q), np.empty(q)
    for i in order:
        _multiply(rows, i, weights, outputs)
        wrong = 0
        for a in range(q):
            steps[a] = 0.0
        for a in range(q):
            for b in range(q if Y[i, a] else 0):
                if not Y[i, b] and outputs[a] <= outputs[b]:
                    steps[a] += 1
                    steps[b] -= 1
                    wrong += 1
        if wrong:
            for a in range(q):
                steps[a] *= losses[i] / wrong if shared else losses[i]
            _add(rows, i, weights, steps)


@kernel
def dual_pass(
    rows: Rows, order: Ints, pairs: tuple[Ints, Ints, Ints], norms: Floats, caps: Floats, duals: Floats, weights: Floats
) -> None:
    """Coordinate descent on the dual of the pairwise hinge loss. Each of `duals` stays within its row's cap.

    `pairs` holds where each row's pairs start, and each pair's upper and lower label. `norms` are squared.
    """
    starts, upper, lower = pairs
    outputs, steps = np.empty(weights.shape[1]), np.empty(weights.shape[1])
    for i in order:
        _multiply(rows, i, weights, outputs)
        moved = False
        for a in range(len(steps)):
            steps[a] = 0.0
        for pair in range(starts[i], starts[i + 1]):
            a, b = upper[pair], lower[pair]
            shortfall = (1 - outputs[a] + outputs[b]) / (2 * norms[i]) - (steps[a] - steps[b]) / 2
            new = min(max(duals[pair] + shortfall, 0.0), caps[i])
            if new != duals[pair]:
                steps[a] += new - duals[pair]
                steps[b] -= new - duals[pair]
                duals[pair], moved = new, True
        if moved:
            _add(rows, i, weights, steps)


@kernel
def backpropagation_pass(
    rows: Rows, Y: Ints, order: Ints, rates: Floats, decay: float, first: Floats, second: Floats
) -> None:
    """A gradient step for each row on the sum over its pairs of exp(lower - upper), through two tanh layers.

    The last row of `second` is its bias. Every step also takes the share `decay` off each weight.
    """
    h, q = first.shape[1], Y.shape[1]
    hidden, back, outputs, errors = np.empty(h + 1), np.empty(h), np.empty(q), np.empty(q)
    # `first` is scale times what is stored, so that a step touches only the columns that its row has.
    scale, hidden[h] = 1.0, 1.0
    for i in order:
        _multiply(rows, i, first, back)
        for j in range(h):
            hidden[j] = math.tanh(scale * back[j])
        for a in range(q):
            outputs[a] = 0.0
        for j in range(h + 1):
            for a in range(q):
                outputs[a] += hidden[j] * second[j, a]
        upper = lower = 0.0
        for a in range(q):
            outputs[a] = math.tanh(outputs[a])
            errors[a] = math.exp(-outputs[a] if Y[i, a] else outputs[a])
            upper, lower = (upper + errors[a], lower) if Y[i, a] else (upper, lower + errors[a])
        for a in range(q):
            errors[a] *= (lower if Y[i, a] else -upper) * (1 - outputs[a] * outputs[a]) * rates[i]
        scale *= 1 - decay
        for j in range(h):
            total = 0.0
            for a in range(q):
                total += errors[a] * second[j, a]
            back[j] = total * (1 - hidden[j] * hidden[j]) / scale
        for j in range(h + 1):
            for a in range(q):
                second[j, a] = (1 - decay) * second[j, a] + hidden[j] * errors[a]
        _add(rows, i, first, back)
        if scale < 1e-9 or i == order[-1]:
            for f in range(len(first)):
                for j in range(h):
                    first[f, j] *= scale
            scale = 1.0
