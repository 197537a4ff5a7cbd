"""Coresets: the small weighted tables that the search works on. A table of few rows is its own; a larger one gets two.

The means of many small cells add no noise to a group's place or weight, but in many columns they hide its inner shape.
A sample shows that shape, with noise. Both favour far rows, so neither loses a small group.
"""

from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from numpy.random import Generator

from lloydlab.engine.arrays import Floats, Integers, Labels
from lloydlab.engine.assignment import Assignment, assign, nearest
from lloydlab.engine.jit import kernel
from lloydlab.engine.kernels.distance import distance
from lloydlab.engine.kernels.hartigan import BLOCK, Blocks
from lloydlab.engine.points import Points
from lloydlab.progress import ProgressCallback

# Set by `benchmarks.search large` and `elbow`.
MAX_ROWS, MAX_VALUES = 32_768, 1_000_000  # A table within both is searched row by row.
SMALL_K, SMALL_SIZE, LARGE_SIZE = 32, 4096, 16_384  # A coreset's rows, up to that K and beyond it.
N_REGIONS, N_MICRO_CLUSTERS = 64, 192


class Coreset(NamedTuple):
    """Weighted rows, centred and scaled, as points and in blocks for Hartigan's method. The two share memory."""

    points: Points
    blocks: Blocks
    coarse: "Coreset | None" = None
    """The same rows merged into micro-clusters, on which one move takes a whole group to another cluster."""
    axes: Floats | None = None
    """The directions (columns, d) along which the rows were measured, if they were projected."""


_known: WeakKeyDictionary[Points, dict[int, list[Coreset]]] = WeakKeyDictionary()


def is_large(points: Points) -> bool:
    """Whether a table is too large to be searched row by row."""
    return points.n_rows > MAX_ROWS or points.matrix.size > MAX_VALUES


def coresets_of(points: Points, k: int, watch: ProgressCallback) -> list[Coreset]:
    """Coresets that are fine enough for K clusters. They depend on no seed, and are kept as long as the points are."""
    size = points.n_rows
    if is_large(points):
        size = max(min(SMALL_SIZE if k <= SMALL_K else LARGE_SIZE, points.n_rows // 8), 1)
        while size < min(8 * k, points.n_rows):
            size = min(2 * size, points.n_rows)
    known = _known.setdefault(points, {})
    if size not in known:
        rng = np.random.default_rng(0)
        if size == points.n_rows:
            known[size] = [coreset_of(points, points.matrix, points.weighted(np.ones(size)), rng)]
        else:
            known[size] = _cells_and_sample(points, size, rng, watch)
    return known[size]


def in_table_units(points: Points, coreset: Coreset, centroids: Floats) -> Floats:
    """Centroids of a coreset, in the units of the points that it was made from."""
    if coreset.axes is not None:
        centroids = np.einsum("ij,jk", centroids[:, : len(coreset.axes)], coreset.axes)
    return centroids[:, : points.n_features] / points.scale + points.centre


def cluster_means(points: Points, centroids: Floats) -> tuple[Floats, Floats]:
    """The mean and the weight of the rows nearest to each centroid, leaving out centroids that have none."""
    sums = Assignment(points).reassign(points.checked_centroids(centroids))[0].sum(axis=1)
    sums = sums[sums[:, -1] > 0]
    return sums[:, : points.n_features] / sums[:, -1:], sums[:, -1]


def _rough_clusters(points: Points, n: int, rng: Generator) -> tuple[Floats, Floats]:
    """The means and weights of up to n clusters, after three of Lloyd's iterations."""
    distances = assign(points, cluster_means(points, points.centre)[0])[1]
    means, weights = cluster_means(points, points.matrix[draw(points, distances, n, rng)[0]])
    for _ in range(2):
        means, weights = cluster_means(points, means)
    return means, weights


def _cells_and_sample(points: Points, size: int, rng: Generator, watch: ProgressCallback) -> list[Coreset]:
    """Cells and a sample. The table is split into regions first, so that a row is compared with few cells."""
    centres = _rough_clusters(points, N_REGIONS, rng)[0]
    watch(0.3)
    regions, distances = assign(points, centres)
    seeds, _ = draw(points, distances, size, rng)
    sample, weights = draw(points, distances, max(size, min(LARGE_SIZE, points.n_rows // 8)), rng)
    del distances

    cells = []
    for region in range(len(centres)):
        watch(0.3 + 0.7 * region / len(centres))
        rows = np.flatnonzero(points.weighted(regions == region))
        if len(rows):
            part = Points(points.matrix.take(rows, axis=0), None if points.weights is None else points.weights[rows])
            own_seeds = points.matrix[np.union1d(seeds[regions[seeds] == region], rows[:1])]
            cells.append(cluster_means(part, cluster_means(part, own_seeds)[0]))
    means, masses = map(np.concatenate, zip(*cells, strict=True))
    del cells, part
    return [coreset_of(points, means, masses, rng), coreset_of(points, points.matrix[sample], weights, rng)]


def draw(points: Points, distances: Floats, n: int, rng: Generator) -> tuple[Integers, Floats]:
    """Up to n rows, drawn half by weight and half by cost, with weights that undo the bias (Bachem et al. 2018)."""
    mean = np.average(distances, weights=points.weights) or 1
    running = points.weighted(distances + mean)
    np.cumsum(running, out=running)
    rows, counts = np.unique(running[:-1].searchsorted(rng.random(n) * running[-1]), return_counts=True)
    return rows, counts * mean / (distances[rows] + mean)


def coreset_of(points: Points, matrix: Floats, weights: Floats, rng: Generator, axes: Floats | None = None) -> Coreset:
    """Rows as a coreset that is centred and scaled for single precision.

    They are in the units of the points or, with `axes`, measured along those from the centre.
    """
    d = matrix.shape[1]
    rows = np.zeros((len(matrix), -(-d // 8) * 8))
    np.subtract(matrix, points.centre if axes is None else 0, out=rows[:, :d])
    rows *= points.scale
    coreset = _lay_out(rows, weights, d, rng)._replace(axes=axes)
    if len(rows) < 10 * N_MICRO_CLUSTERS:
        return coreset
    return coreset._replace(coarse=_lay_out(*_rough_clusters(coreset.points, N_MICRO_CLUSTERS, rng), d, rng))


def _lay_out(rows: Floats, weights: Floats, d: int, rng: Generator) -> Coreset:
    """Put neighbouring rows into the same block: group them round landmarks, and tour the landmarks."""
    landmarks = rows[rng.integers(len(rows), size=min(len(rows) // 16 + 1, 512))]
    order = np.argsort(_tour(landmarks)[nearest(Points(rows), landmarks)], kind="stable")
    order = order[weights[order] > 0]
    m, rows, weights = len(order), rows[order], weights[order] / weights.max()
    columns = np.empty((-(-m // BLOCK) * BLOCK, d + 1), np.float32)
    columns[:m, :d], columns[:m, d] = rows[:, :d], weights
    columns[m:] = columns[m - 1]
    tiles = columns.reshape(-1, BLOCK, d + 1).transpose(0, 2, 1).copy()
    return Coreset(Points(rows, None if weights.min() == 1 else weights), Blocks(rows, weights, tiles))


@kernel
def _tour(landmarks: Floats) -> Labels:
    """Each landmark's place in a walk that always goes on to the nearest one left."""
    route = np.arange(len(landmarks))
    places = np.zeros(len(landmarks), np.int32)
    for place in range(1, len(route)):
        shortest, chosen = np.inf, place
        for other in range(place, len(route)):
            squared = distance(landmarks, route[place - 1], landmarks, route[other])
            if squared < shortest:
                shortest, chosen = squared, other
        route[place], route[chosen] = route[chosen], route[place]
        places[route[place]] = place
    return places
