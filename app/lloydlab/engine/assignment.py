"""Which cluster each row in memory belongs to, kept up to date as the centroids move."""

from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from lloydlab.engine.arrays import Floats, Integers, Labels, frozen
from lloydlab.engine.kernels.distance import measure
from lloydlab.engine.kernels.float32_filter import TILE
from lloydlab.engine.lloyd import FarRow
from lloydlab.engine.points import Points
from lloydlab.engine.pruning import Elkan, Hamerly, bounds_for
from lloydlab.engine.threads import over_rows

NO_GRIDS = np.empty(0)
NO_CENTROIDS = frozen(np.empty((0, 0)))


class Assignment:
    """The `Rows` of Lloyd's algorithm for a table in memory. It serves one run.

    The partitions of a larger table share the `grids` of the whole, so that their sums add up exactly.
    """

    def __init__(self, points: Points, grids: Floats | None = None) -> None:
        self.points = points
        self.grids = points.grids if grids is None else grids
        self._labels = np.zeros(points.n_rows + TILE, np.int32)[: points.n_rows]  # Kernels read whole tiles.
        self._centroids = NO_CENTROIDS
        self._bounds: Hamerly | Elkan | None = None

    def reassign(self, centroids: Floats) -> tuple[Floats, int]:
        self._bounds = self._bounds or bounds_for(self.points, len(centroids), self.grids, self._labels)
        previous, self._centroids = self._centroids, centroids
        return self._bounds.reassign(centroids, previous)

    def distances(self, centroids: Floats) -> Floats:
        """Each row's squared distance to the one of these centroids that its present label names."""
        matrix = self.points.matrix
        distances = np.empty(len(matrix))
        work = matrix.size + 4 * len(matrix)
        over_rows(partial(measure, matrix, centroids, self._labels, distances), len(matrix), work)
        return distances

    def cost(self, centroids: Floats) -> float:
        return float(self.points.weighted(self.distances(centroids)).sum())

    def sizes(self, k: int) -> Integers:
        return frozen(np.bincount(self._labels, minlength=k))

    def labels(self) -> Labels:
        return frozen(self._labels.copy())

    def farthest(self, centroids: Floats, n: int) -> list[FarRow]:
        distances, weights = self.distances(centroids), self.points.weighted(np.ones(self.points.n_rows))
        distances[weights == 0] = 0
        far_rows: list[FarRow] = []
        while len(far_rows) < n and distances[row := distances.argmax()] > 0:
            far_rows.append(FarRow(distances[row], int(self._labels[row]), weights[row], self.points.rows(row)))
            distances[row] = 0
        return far_rows


def assigned(points: Points, centroids: ArrayLike) -> Assignment:
    """The rows with their nearest centroids, and no sums kept."""
    rows = Assignment(points, NO_GRIDS)
    rows.reassign(points.checked_centroids(centroids))
    return rows


def nearest(points: Points, centroids: ArrayLike) -> Labels:
    """Each row's nearest centroid. Of equals, the first."""
    return assigned(points, centroids)._labels


def assign(points: Points, centroids: ArrayLike) -> tuple[Labels, Floats]:
    """Each row's nearest centroid, and the squared distance to it."""
    rows = assigned(points, centroids)
    return rows._labels, rows.distances(rows._centroids)
