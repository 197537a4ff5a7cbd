"""A quick form of bootstrap stability (Hennig 2007), cheap enough to measure at every K."""

from itertools import chain

import numpy as np

from lloydlab.engine.arrays import Floats, Labels
from lloydlab.engine.assignment import nearest
from lloydlab.engine.metrics.contingency import best_jaccards
from lloydlab.engine.points import WIDE, Points
from lloydlab.engine.search.race import converge
from lloydlab.engine.starts.plus_plus import plus_plus
from lloydlab.engine.threads import one_blas_thread, one_thread, over_rows
from lloydlab.progress import ProgressCallback

STABILITY_WORDS = (0.85, "highly stable"), (0.75, "stable"), (0.6, "doubtful"), (-np.inf, "unstable")
"""Hennig's bands."""

# Set by `benchmarks.real_tables`.
N_COMPARED, N_DRAWN = 2000, 1000  # Rows on which clusterings are compared, and rows in a resample of those.
N_RESAMPLES, N_STARTS, N_ITERATIONS = 24, 2, 30
MAX_CENTROIDS, MIN_RESAMPLES = 300, 6  # A large K gets fewer resamples, and none if they would be fewer than this.
N_WIDE_RESAMPLES = 12  # Of a table that is both long and wide. Set by `benchmarks.defaults elbow`.


class Resamples:
    """Bootstrap resamples of the first rows of a sample. They are the same for every K and every seed."""

    def __init__(self, sample: Floats) -> None:
        rows = sample[:N_COMPARED]
        if rows.shape[1] > 2 * len(rows):  # The n principal axes of n rows hold every distance between them.
            centred = rows - rows.mean(axis=0)
            with one_blas_thread:
                variances, axes = np.linalg.eigh(centred @ centred.T)
            rows = axes * np.sqrt(np.maximum(variances, 0))
        self.points, rng = Points(rows), np.random.default_rng(0)
        n_resamples = N_WIDE_RESAMPLES if len(sample) > N_COMPARED and rows.shape[1] >= WIDE else N_RESAMPLES
        draws = (rng.integers(len(rows), size=min(len(rows), N_DRAWN)) for _ in range(n_resamples))
        self.draws = [np.unique(drawn, return_counts=True) for drawn in draws]

    def stability(self, labels: Labels, k: int, watch: ProgressCallback) -> float | None:
        """The mean Jaccard overlap of the least stable cluster. `labels` are those of the sample."""
        if k == 1 or MAX_CENTROIDS // k < MIN_RESAMPLES:
            return None
        rng, starts = np.random.default_rng([0, k]), []
        for rows in map(self._rows, range(min(len(self.draws), MAX_CENTROIDS // k))):
            starts.append([plus_plus(rows, rows.n_distinct(k), rng, watch) for _ in range(N_STARTS)])

        def overlaps(first: int, stop: int) -> list[Floats]:
            with one_thread():
                return [best_jaccards(labels[:N_COMPARED], self._refit(n, starts[n]), k) for n in range(first, stop)]

        parts = over_rows(overlaps, len(starts), len(starts) * self.points.matrix.size)
        return float(np.nanmin(np.mean(list(chain(*parts)), axis=0)))

    def _rows(self, resample: int) -> Points:
        drawn, repeats = self.draws[resample]
        return Points(self.points.matrix[drawn], repeats)

    def _refit(self, resample: int, starts: list[Floats]) -> Labels:
        """The labels that the best run on a resample gives to all the rows that are compared."""
        rows = self._rows(resample)
        best = min((converge(rows, start, max_iter=N_ITERATIONS) for start in starts), key=lambda end: end.cost)
        return nearest(self.points, best.centroids)
