"""The coresets of the brief search: a sample that is projected if it is wide, and then also a few cells a cluster.

K centroids span fewer than K directions, and those lie close to the leading principal axes. So for a small K, a few
dozen axes rank clusterings nearly as all the columns do. The cells keep whatever the axes miss.
"""

from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from numpy.random import Generator

from lloydlab.engine.arrays import Floats
from lloydlab.engine.assignment import Assignment, assign
from lloydlab.engine.points import WIDE, Points
from lloydlab.engine.search.coreset import MAX_ROWS, Coreset, cluster_means, coreset_of, draw
from lloydlab.engine.threads import in_parallel, one_blas_thread
from lloydlab.progress import ProgressCallback

# Set by `benchmarks.defaults fit` and `elbow`.
CELLS_PER_CLUSTER, ROWS_PER_CELL, CELL_ITERATIONS = 4, 96, 2
SEEDING_ROUNDS = 2, 4, 4  # Each draws one part in this many of the cells' seeds.
NARROW_SHARE, MIN_ROWS_PER_CELL = 8, 16  # A sample that keeps all its columns has at most one row in so many.
N_AXES = 32
LEAST_VARIANCE = 1e-12  # As a share of the greatest. Below it, an axis is mostly rounding.


class SmallCoresets(NamedTuple):
    cells: Coreset | None
    """Only of a wide table. A narrow sample has all the columns, and its own micro-clusters."""
    sample: Coreset | None
    """None where K is too large for the axes."""


_known: WeakKeyDictionary[Points, dict[int, SmallCoresets]] = WeakKeyDictionary()


def small_coresets(points: Points, k: int, min_cells: int, watch: ProgressCallback) -> SmallCoresets:
    """They depend on no seed, and are kept as long as the points are."""
    n_cells = -(-CELLS_PER_CLUSTER * int(k) // min_cells) * min_cells
    known = _known.setdefault(points, {})
    if n_cells not in known:
        known[n_cells] = _build(points, n_cells, np.random.default_rng(0), watch)
    return known[n_cells]


def _build(points: Points, n_cells: int, rng: Generator, watch: ProgressCallback) -> SmallCoresets:
    sample, n_drawn = points, min(ROWS_PER_CELL * n_cells, MAX_ROWS + CELLS_PER_CLUSTER * n_cells)
    if points.n_features < WIDE:
        n_drawn = min(n_drawn, max(points.n_rows // NARROW_SHARE, MIN_ROWS_PER_CELL * n_cells))
    if points.n_rows > 2 * n_drawn:
        drawn, weights = draw(points, _remoteness(points, n_cells // 4, rng, watch), n_drawn, rng)
        sample = Points(points.matrix[drawn], weights, keep_float32=True)
    weights = sample.weighted(np.ones(sample.n_rows))
    if points.n_features < WIDE:
        return SmallCoresets(None, coreset_of(points, sample.matrix, weights, rng))

    means = _seeds(sample, [n_cells // part for part in SEEDING_ROUNDS], rng, watch)
    for _ in range(CELL_ITERATIONS):
        watch(1)
        means, masses = cluster_means(sample, means)
    cells = coreset_of(points, means, masses, rng)
    if n_cells > CELLS_PER_CLUSTER * N_AXES:
        return SmallCoresets(cells, None)
    with one_blas_thread:
        axes = _leading_axes(cells)[:, : points.n_features]
        blocks = np.array_split(sample.matrix, min(sample.matrix.size // 2**17, sample.n_rows // N_AXES) + 1)
        along = np.concatenate(in_parallel(lambda block: (block - points.centre) @ axes.T, blocks))
    return SmallCoresets(cells, coreset_of(points, along, weights, rng, axes))


def _remoteness(points: Points, n_seeds: int, rng: Generator, watch: ProgressCallback) -> Floats:
    """Each row's squared distance to the nearest of some far rows, plus a like share of its distance to the centre.

    The first shows a small group among large ones. The second shows a far row that is itself among those drawn.
    """
    to_centre = Assignment(points).distances(points.centre)
    watch(0)
    to_seeds = assign(points, points.rows(draw(points, to_centre, n_seeds, rng)[0]))[1]
    return np.asarray(
        to_seeds / (points.weighted(to_seeds).sum() or 1) + to_centre / (points.weighted(to_centre).sum() or 1)
    )


def _seeds(points: Points, counts: list[int], rng: Generator, watch: ProgressCallback) -> Floats:
    """Rows drawn in rounds, each of which favours those far from the rounds before (Bahmani et al. 2012)."""
    distances, seeds = Assignment(points).distances(points.centre), list[Floats]()
    for count in counts:
        watch(0)
        if seeds:
            np.minimum(distances, assign(points, seeds[-1])[1], out=distances)
        seeds.append(points.rows(draw(points, distances, count, rng)[0]))
    return np.concatenate(seeds)


def _leading_axes(cells: Coreset) -> Floats:
    """The directions in which the cells lie farthest from the centre. O(m²d) for m cells."""
    rows = cells.blocks.rows * np.sqrt(cells.blocks.weights)[:, None]
    variances, mixes = np.linalg.eigh(rows @ rows.T)
    leading = np.flatnonzero(variances >= LEAST_VARIANCE * variances[-1])[::-1][:N_AXES]
    return np.asarray((mixes[:, leading] / np.sqrt(variances[leading])).T @ rows)
