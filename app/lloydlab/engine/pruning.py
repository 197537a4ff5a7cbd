"""Two ways to skip the distances that cannot change a label. Each keeps one run's labels and sums up to date."""

from functools import partial

import numpy as np

from lloydlab.engine.arrays import Floats, Labels, empty_aligned
from lloydlab.engine.kernels.elkan import move_centroids, reassign_rows
from lloydlab.engine.kernels.float32_filter import TILE, empty_tiles
from lloydlab.engine.kernels.int16_filter import empty_panels
from lloydlab.engine.kernels.nearest import reassign_tiles
from lloydlab.engine.kernels.sums import empty_sums, follow_labels
from lloydlab.engine.points import WIDE, Points
from lloydlab.engine.threads import over_rows

# Set by `benchmarks.engine lloyd`.
KEEP_TILES = 24  # From this many columns on, reading rows is what takes the time.
MANY_CLUSTERS = 12  # With fewer, a run may not earn back the pass that makes the int16 rows. One pass needs twice.
CLUSTERS_PER_COLUMN = 3  # With more, Elkan's bounds and the int16 rows would outgrow a second matrix.


class Hamerly:
    """One bound for each row, and the float32 filter."""

    def __init__(self, points: Points, grids: Floats, labels: Labels) -> None:
        self._points, self._grids, self._labels = points, grids, labels
        n_tiles = -(-points.n_rows // TILE)
        self._slack = np.zeros(n_tiles * TILE, np.float32)
        self._tiles = np.empty((0, 0, 0), np.float32)
        self._gathered = np.zeros(n_tiles, np.int32)
        self._sums: Floats | float = 0.0
        self._n_passes, self._n_scored = 0, points.n_rows

    def reassign(self, centroids: Floats, previous: Floats) -> tuple[Floats, int]:
        points, (k, d), n_tiles = self._points, centroids.shape, len(self._gathered)
        if self._n_passes == 2 and d >= KEEP_TILES:  # The run is long enough for a copy in single precision to pay.
            self._tiles = empty_tiles(points.n_rows, d)
        table = points.matrix, points.kernel_weights, points.centre, points.scale, self._grids
        memory = self._labels, self._slack, self._tiles, self._gathered
        update = partial(reassign_tiles, table, centroids, previous, memory)
        work = points.n_rows + self._n_scored * (d + 8) * (2 + k / 16)
        n_changed = self._n_scored = 0
        for sums, n_moved, n_scored in over_rows(update, n_tiles, work):
            sums += self._sums
            self._sums = sums
            n_changed += n_moved
            self._n_scored += n_scored
        self._n_passes += 1
        return sums, n_changed


class Elkan:
    """One bound for each row and centroid, and the int16 filter. In many columns, a single bound skips few rows."""

    def __init__(self, points: Points, k: int, grids: Floats, labels: Labels) -> None:
        self._points, self._grids, self._labels = points, grids, labels
        self._panels = empty_panels(k, points.quantized())
        self._floors = empty_aligned((points.n_rows, len(self._panels.shifts)), np.uint16)
        self._ceilings = np.empty(points.n_rows, np.int32)
        self._sums = empty_sums(k, points.n_features, grids)
        self._n_scored = self._floors.size
        labels[:] = -1

    def reassign(self, centroids: Floats, previous: Floats) -> tuple[Floats, int]:
        points, (k, d), before = self._points, centroids.shape, self._labels.copy()
        move_centroids(self._panels, centroids, previous)
        table = points.matrix, points.kernel_weights, points.quantized()
        update = partial(reassign_rows, table, centroids, self._panels, (self._labels, self._floors, self._ceilings))
        work = points.n_rows * (30 + k / 4) + self._n_scored * d / 8
        n_changed, self._n_scored = map(sum, zip(*over_rows(update, points.n_rows, work), strict=True))
        if len(self._grids):
            follow = partial(follow_labels, self._sums, *table[:2], self._grids, before, self._labels)
            over_rows(follow, k, 2 * n_changed * d)
        return self._sums, n_changed


def bounds_for(points: Points, k: int, grids: Floats, labels: Labels) -> Hamerly | Elkan:
    """The faster of the two for this shape. Their labels and sums are the same."""
    is_wide = points.n_features >= max(WIDE, k / CLUSTERS_PER_COLUMN)
    is_one_pass = not len(grids)
    pays = is_wide and (k >= MANY_CLUSTERS * (1 + is_one_pass) or points.is_quantized)
    return Elkan(points, k, grids, labels) if pays else Hamerly(points, grids, labels)
