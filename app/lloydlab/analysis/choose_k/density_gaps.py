"""Whether neighbouring clusters are separate groups: does the density dip between one centroid and the other?

We count only rows that face the two clusters' shared border. That region is convex, so in a box, a Gaussian or any
other log-concave cloud, however stretched, the counts along the line between the centroids have no dip.
"""

from functools import partial

import numpy as np
from numpy.random import Generator

from lloydlab.engine.arrays import Floats, Integers, frozen
from lloydlab.engine.assignment import assign
from lloydlab.engine.jit import kernel
from lloydlab.engine.kernels.distance import distance
from lloydlab.engine.points import Points
from lloydlab.engine.threads import over_rows

# Set by `benchmarks.choose_k known` and `generated`.
SMALLEST_GROUP = 5  # Rows. Fewer are outliers, unless they are a tenth of the table.
ROWS_PER_CLUSTER = 8  # With fewer, hardly any dip can be significant.
N_NEIGHBOURS = 6
N_BINS = 24  # From one centroid to the other.
WINDOW = 10  # Bins that are counted together.
FAR = 10.0  # The depth between sets of clusters that have no neighbour in common.
SHALLOW = 0.9  # A dip holds less than this share of the rows at its lower peak.
DEEP = 0.5  # The share where only the two clusters' own rows are counted, as these taper towards a narrow border.


def jittered(rows: Floats, rng: Generator) -> Floats:
    """Jitter: where values repeat, spread them over their column's usual step, or whole numbers would have dips."""
    steps = np.concatenate(over_rows(lambda *span: _usual_steps(rows[:, slice(*span)]), rows.shape[1], 10 * rows.size))
    noise = rng.uniform(-0.5, 0.5, rows.shape)
    noise *= steps
    return np.add(noise, rows, out=noise)


def _usual_steps(rows: Floats) -> Floats:
    """The median step between a column's different values, or 0 if none of them repeats often."""
    columns, steps = rows.T.copy(), np.zeros(rows.shape[1])
    columns.sort()
    for column in np.flatnonzero((columns[:, SMALLEST_GROUP - 1 :] == columns[:, : 1 - SMALLEST_GROUP]).any(axis=1)):
        gaps = np.diff(columns[column])
        steps[column] = np.quantile(gaps[gaps > 0], 0.5, method="lower") if gaps.any() else 0
    return steps


def dip_depths(sample: Points, rows: Floats, centroids: Floats, sizes: Integers) -> Floats:
    """The depth, in standard errors, of the dip on each edge of the clusters' minimum spanning tree.

    `rows` are the sample's, jittered. `sizes` are those of the clusters in the whole table.
    There is one dip fewer than there are clusters, outliers aside. O(nkd + nk²).
    """
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import minimum_spanning_tree

    labels, distances = assign(sample, centroids)
    kept = np.flatnonzero(np.bincount(labels, minlength=len(centroids)) >= np.clip(len(rows) // 10, 2, SMALLEST_GROUP))
    if len(kept) < 2:
        return np.empty(0)
    centroids, own = centroids[kept], np.full(len(centroids), -1)
    own[kept] = np.arange(len(kept))
    between, to_rows = _squared_distances(centroids, frozen(centroids)), _squared_distances(centroids, frozen(rows))

    nearest = np.argsort(between, axis=1, kind="stable")[:, 1 : 1 + N_NEIGHBOURS]
    pairs = np.array(sorted({(min(a, b), max(a, b)) for a, others in enumerate(nearest.tolist()) for b in others}))
    pulls = distances / np.maximum(sizes - 1, 1)[labels]
    count = partial(_profiles, between, to_rows, own[labels], pulls)
    parts = over_rows(lambda start, stop: count(pairs[start:stop]), len(pairs), 10 * len(pairs) * len(rows))
    facing, members = map(np.concatenate, zip(*parts, strict=True))
    depths = np.maximum(_depth(facing, SHALLOW), _depth(members, DEEP))

    # SciPy takes a weight of zero for no edge, so it is given each depth's rank, from 1.
    order = np.argsort(depths, kind="stable")
    graph = coo_array((np.arange(1, len(order) + 1), pairs[order].T.astype(np.int32)), shape=(len(kept), len(kept)))
    tree = depths[order][np.sort(minimum_spanning_tree(graph).data).astype(np.intp) - 1]
    return np.pad(tree, (0, len(kept) - 1 - len(tree)), constant_values=FAR)


def _depth(profiles: Integers, share: float) -> Floats:
    """How surely the emptiest window between the centroids holds less than `share` of the emptier one about them.

    This is the signed root of the likelihood ratio for two Poisson counts, which is close to a standard normal.
    """
    windows = np.lib.stride_tricks.sliding_window_view(profiles, WINDOW, axis=1).sum(axis=2)
    peak = np.minimum(windows[:, 0], windows[:, -1])
    dip = windows[:, WINDOW : N_BINS - WINDOW + 1].min(axis=1)
    counts = np.array([peak, dip]) + 1e-9
    expected = counts.sum(axis=0) * np.array([[1], [share]]) / (1 + share)
    ratio = 2 * (counts * np.log(counts / expected)).sum(axis=0)
    return np.asarray(np.sign(share * peak - dip) * np.sqrt(np.abs(ratio)))


def _squared_distances(centroids: Floats, rows: Floats) -> Floats:
    squared = np.empty((len(centroids), len(rows)))
    over_rows(partial(_measure, centroids, rows, squared), len(rows), rows.size * len(centroids) / 4)
    return squared


@kernel
def _measure(centroids: Floats, rows: Floats, squared: Floats, start: int, stop: int) -> None:
    for row in range(start, stop):
        for cluster in range(len(centroids)):
            squared[cluster, row] = distance(centroids, cluster, rows, row)


@kernel
def _profiles(
    between: Floats, to_rows: Floats, labels: Integers, pulls: Floats, pairs: Integers
) -> tuple[Integers, Integers]:
    """For each pair, histograms along the line between them: of the rows that face its border, and of its own rows."""
    facing = np.zeros((len(pairs), N_BINS + WINDOW), np.int64)
    members = np.zeros_like(facing)
    for pair in range(len(pairs)):
        a, b = pairs[pair]
        length = between[a, b]
        leans = between[a] - between[b] + length
        rivals = np.argsort(between[a] + between[b])
        for row in range(len(labels)):
            along = 0.5 + (to_rows[a, row] - to_rows[b, row]) / (2 * length)
            # A row draws its own centroid towards itself. In many columns that alone would dig a dip: undo it.
            side = int(labels[row] == a) - int(labels[row] == b)
            place = (along + side * pulls[row] / length) * N_BINS + WINDOW / 2
            if not 0 <= place < N_BINS + WINDOW:
                continue
            members[pair, int(place)] += abs(side)
            # Slide the row along that line to the border. It faces the border if no rival is nearer to it there.
            for rival in rivals:
                if rival != a and rival != b and to_rows[rival, row] - to_rows[a, row] < (0.5 - along) * leans[rival]:
                    break
            else:
                facing[pair, int(place)] += 1
    return facing, members
