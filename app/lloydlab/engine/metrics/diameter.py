"""The farthest pair of rows in each cluster."""

import numpy as np

from lloydlab.engine.arrays import Floats, Integers, Labels
from lloydlab.engine.jit import kernel
from lloydlab.engine.kernels.distance import distance
from lloydlab.engine.threads import in_parallel

# A cluster's allowance: this many subtractions, plus this many pairs for each of its rows.
BASE_WORK = 4_000_000
PAIRS_PER_ROW = 2


def diameters(matrix: Floats, labels: Labels, distances: Floats) -> tuple[Floats, bool]:
    """Each cluster's diameter, and whether all are exact. `distances` run from each row to its centroid.

    Two rows are no farther apart than their distances to the centroid add up to, which rules out nearly all pairs
    in a few columns. In many it does not: the work is then cut short at O(nd), and the result may be a little low.
    """
    sizes = np.bincount(labels)
    order = np.argsort(labels.astype(np.min_scalar_type(len(sizes))), kind="stable")  # A radix sort, at this width.
    members = np.split(order, np.cumsum(sizes)[:-1])
    found = in_parallel(lambda rows: _diameter(matrix, rows, distances[rows]), filter(len, members))
    return np.array([length for length, _ in found]), all(exact for _, exact in found)


@kernel
def _diameter(matrix: Floats, rows: Integers, radii: Floats) -> tuple[float, bool]:
    outermost, longest = np.argmax(radii), 0.0
    for row in rows:
        longest = max(longest, np.sqrt(distance(matrix, rows[outermost], matrix, row)))

    in_reach = np.flatnonzero(radii + radii[outermost] > longest)
    order = in_reach[np.argsort(-radii[in_reach])]
    rows, radii = rows[order], radii[order]
    allowance = BASE_WORK // matrix.shape[1] + PAIRS_PER_ROW * len(rows)
    for i in range(len(rows)):
        for j in range(i):
            if radii[i] + radii[j] <= longest:
                break
            longest = max(longest, np.sqrt(distance(matrix, rows[i], matrix, rows[j])))
            allowance -= 1
        if allowance < 0:
            return longest, False
    return longest, True
