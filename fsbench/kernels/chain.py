"""A chain of nearest-neighbour votes, in which each link adds one label's term to the last link's distances."""

import numpy as np

from fsbench.arrays import Floats, Ints
from fsbench.kernels.distance import terms
from fsbench.kernels.jit import kernel
from fsbench.kernels.simd import WIDTH, at_most, load, lowest_bit, magnitude, spread, store
from fsbench.kernels.tied_votes import EVERY_LANE, share_votes


@kernel
def chain_votes(
    train: Floats,
    labels: Floats,
    caps: Floats,
    squared: bool,
    queries: Floats,
    sizes: Ints,
    k: int,
    bits: Ints,
    votes: Floats,
) -> None:
    """Set `votes[s, i, link]` to how many of query i's k nearest training rows have the link's label.

    Distances are those of `neighbours.nearest` over the first `sizes[s]` features and then the earlier labels, each
    predicted by a majority. `train` and `labels`, in the chain's order, come from `simd.blocks`. `bits[link]` holds
    the `Voters.bits` of one label, by which equally near rows share their places. If it is empty, the earliest win.
    """
    (n_blocks, d, _), q = train.shape, labels.shape[1]
    by_features, totals = np.empty(n_blocks * WIDTH), np.empty(n_blocks * WIDTH)
    rows, gaps = np.empty(k + 1, np.int64), np.empty(k + 1)
    everyone, counts = np.full(n_blocks, EVERY_LANE), np.empty(2 * WIDTH, np.int64)
    for i in range(len(queries)):
        for slot in range(k):
            rows[slot] = slot
        for s in range(len(sizes)):
            for block in range(n_blocks):
                total = load(by_features, block * WIDTH) if s else spread(0.0)
                for f in range(sizes[s - 1] if s else 0, sizes[s]):
                    step = load(train, (block * d + f) * WIDTH) - spread(queries[i, f])
                    total = total + terms(step, squared, spread(caps[f]))
                store(by_features, block * WIDTH, total)
                store(totals, block * WIDTH, total)
            for link in range(q):
                bound, found = 0.0, 0
                for slot in range(k):  # the last neighbours bound the search
                    bound = max(bound, totals[rows[slot]])
                for block in range(n_blocks):
                    nearer = at_most(load(totals, block * WIDTH), spread(bound))
                    while nearer:
                        row = block * WIDTH + lowest_bit(nearer)
                        nearer &= nearer - 1
                        slot = found
                        while slot and gaps[slot - 1] > totals[row]:
                            rows[slot], gaps[slot] = rows[slot - 1], gaps[slot - 1]
                            slot -= 1
                        rows[slot], gaps[slot], found = row, totals[row], min(found + 1, k)
                    if found == k:
                        bound = np.nextafter(gaps[k - 1], -np.inf)  # a later row loses a tie
                count = 0.0
                for slot in range(k):
                    count += labels[rows[slot] // WIDTH, link, rows[slot] % WIDTH]
                votes[s, i, link] = count
                if len(bits):
                    share_votes(totals, everyone, gaps[k - 1], k, bits[link], counts, votes[s, i, link : link + 1])
                said = spread(1.0 if 2 * votes[s, i, link] > k else 0.0)
                for block in range(n_blocks):
                    step = load(labels, (block * q + link) * WIDTH) - said
                    store(totals, block * WIDTH, load(totals, block * WIDTH) + magnitude(step))
