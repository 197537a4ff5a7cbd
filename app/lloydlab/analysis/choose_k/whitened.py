"""Counting groups after whitening, for those that correlated columns have drawn out into long, thin, parallel bands."""

import numpy as np

from lloydlab.analysis.choose_k.curves import Scorer
from lloydlab.analysis.choose_k.density_gaps import ROWS_PER_CLUSTER, dip_depths
from lloydlab.engine.points import Points
from lloydlab.engine.search.driver import best_found
from lloydlab.progress import ProgressCallback

# Set by `benchmarks.choose_k generated`, on its mixed columns.
N_ROWS = 3_000
N_AXES = 50
MAX_FEATURES = 200
MAX_GROUPS = 30
EXTRA_CLUSTERS = 1, 2, 4, 8, 16  # Tried beyond the groups seen so far.
SIGNIFICANT = 3.0  # Standard errors. More than before whitening, since each test is another chance of a fluke.


def whitened_groups(scorer: Scorer, k: int, watch: ProgressCallback) -> int:
    """The groups seen once the leading principal axes have equal spread, if that is more than k; else k."""
    # Yes/no columns are left out: equal spread would turn the levels of any category into groups.
    rows = scorer.sample.matrix[:N_ROWS]
    rows = scorer.jittered[:N_ROWS, ((rows.min(axis=0) < rows) & (rows < rows.max(axis=0))).any(axis=0)]
    if not 1 < rows.shape[1] <= MAX_FEATURES:
        return k
    rows = rows - rows.mean(axis=0)
    variances, axes = np.linalg.eigh(rows.T @ rows)
    leading = np.flatnonzero(variances > 1e-12 * variances[-1])[-N_AXES:]
    if len(leading) < 2 or variances[-1] < 2 * variances[leading[0]]:
        return k
    points = Points(rows @ axes[:, leading] / np.sqrt(variances[leading]))
    tried: set[int] = set()
    while ks := [k + extra for extra in EXTRA_CLUSTERS if k + extra not in tried]:
        if k > MAX_GROUPS or ks[0] * ROWS_PER_CLUSTER > len(rows):
            break
        tried.add(ks[0])
        fit = best_found(points, ks[0], watch=lambda _: watch(1 - 0.8 ** len(tried)))
        k = max(k, 1 + int((dip_depths(points, points.matrix, fit.centroids, fit.sizes) > SIGNIFICANT).sum()))
    return k
