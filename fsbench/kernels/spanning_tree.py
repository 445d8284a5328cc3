"""The Euclidean minimum spanning tree, without a matrix of distances."""

import numpy as np

from fsbench.arrays import Floats, Ints
from fsbench.kernels.distance import terms
from fsbench.kernels.jit import kernel
from fsbench.kernels.simd import WIDTH, at_most, below, load, lowest_bit, minimum, spread, store


@kernel
def prim(blocks: Floats, caps: Floats, parents: Ints) -> None:
    """Set each row's parent in the tree that grows from row 0. `blocks` comes from `simd.blocks`."""
    n_blocks, d, _ = blocks.shape
    # NaN fails every comparison, so it marks the rows that are in the tree and those that fill the last block.
    gaps, least = np.empty(n_blocks * WIDTH), np.empty(WIDTH)
    for row in range(len(gaps)):
        gaps[row] = np.inf if row < len(parents) else np.nan
    newest = 0
    for _ in range(len(parents) - 1):
        gaps[newest], nearest = np.nan, spread(np.inf)
        home, lane = newest // WIDTH, newest % WIDTH
        for block in range(n_blocks):
            squares, known = spread(0.0), load(gaps, block * WIDTH)
            for f in range(d):
                gap = load(blocks, (block * d + f) * WIDTH) - spread(blocks[home, f, lane])
                squares = squares + terms(gap, True, spread(caps[f]))
            nearer = below(squares, known)
            while nearer:
                parents[block * WIDTH + lowest_bit(nearer)] = newest
                nearer &= nearer - 1
            known = minimum(known, squares)
            store(gaps, block * WIDTH, known)
            nearest = minimum(nearest, known)
        store(least, 0, nearest)
        shortest = np.inf
        for lane in range(WIDTH):
            shortest = min(shortest, least[lane])
        for block in range(n_blocks):
            found = at_most(load(gaps, block * WIDTH), spread(shortest))
            if found:
                newest = block * WIDTH + lowest_bit(found)
                break
