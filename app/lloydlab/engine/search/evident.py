"""The short cut for a table whose K groups are plain to see, where any search would take longer than the run."""

import numpy as np

from lloydlab.engine.arrays import Floats
from lloydlab.engine.assignment import assign
from lloydlab.engine.kernels.ward import merge_down
from lloydlab.engine.points import Points
from lloydlab.engine.search.coreset import cluster_means
from lloydlab.engine.starts.plus_plus import plus_plus
from lloydlab.progress import no_progress

# Set by `benchmarks.defaults fit`.
MAX_K, ROWS_PER_CLUSTER, CELLS_PER_CLUSTER = 16, 128, 3
MAX_SHARE = 1 / 8  # Of the rows. A larger sample takes too long for a short cut.
SHARP_ELBOW = 8  # One cluster fewer loses this many times what one more gains.


def evident_groups(points: Points, k: int, seed: int) -> Floats | None:
    """The means of K groups in a small sample, if no swap could improve on them. One pass over the table at most.

    That is so where removing a centroid loses more than adding twice K gains. The gain is reckoned from the cost of
    every row, so a far group that the sample missed counts too.
    """
    if k == 1:
        return points.centre
    if k > MAX_K or (n_rows := ROWS_PER_CLUSTER * k) > MAX_SHARE * points.n_rows:
        return None
    rng, n_cells = np.random.default_rng([seed, 4]), CELLS_PER_CLUSTER * k
    shares = None if points.weights is None else points.weights / points.weights.sum()
    sample = Points(points.matrix[rng.choice(points.n_rows, n_rows, replace=shares is not None, p=shares)])
    if sample.n_distinct(2 * n_cells) < 2 * n_cells:
        return None
    cells, masses = cluster_means(sample, plus_plus(sample, n_cells, rng, no_progress))
    if len(cells) <= k:
        return None
    merged = [merge_down(cells, masses, n) for n in (k - 1, k, k + 1)]
    # Each mean takes one degree of freedom from the sample, which in many columns would pass for a gain.
    fewer, cost, more, finest = (_mean_cost(sample, means) / (1 - len(means) / n_rows) for means in (*merged, cells))
    loss = fewer - cost
    is_evident = loss > SHARP_ELBOW * (cost - more) and loss > max(cost, _mean_cost(points, merged[1])) - finest
    return merged[1] if is_evident else None


def _mean_cost(points: Points, centroids: Floats) -> float:
    return float(np.average(assign(points, centroids)[1], weights=points.weights))
