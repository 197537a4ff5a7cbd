"""The brief search of a large table, which takes about as long as one plain run."""

import numpy as np
from numpy.random import Generator

from lloydlab.engine.arrays import Floats
from lloydlab.engine.kernels.ward import merge_down
from lloydlab.engine.points import Points
from lloydlab.engine.search.coreset import in_table_units
from lloydlab.engine.search.genetic import Population
from lloydlab.engine.search.race import MIN_FINALISTS, add_restarts, finalists_of, race
from lloydlab.engine.search.small_coresets import small_coresets
from lloydlab.engine.starts.plus_plus import plus_plus
from lloydlab.progress import ProgressCallback, no_progress, portion

# Set by `benchmarks.defaults fit`, `drawn` and `elbow`.
CELLS_FOR_ONE_FIT, CELLS_FOR_MANY_FITS = 32, 128  # At least. Many fits share the coresets, so fine ones pay.
N_STARTS, N_GENERATIONS, ROUNDS = 4, 2, ((3, 1),)
WORK_PER_VALUE = 2  # Of the genetic search.
MAX_RESTARTS, RESTART_CENTROIDS, RESTART_VALUES = 8, 64, 1024  # Limits on all of a narrow sample's restarts.


def brief_start(points: Points, k: int, seed: int, min_cells: int, watch: ProgressCallback = no_progress) -> Floats:
    """Centroids at or near a good minimum: the best results on small coresets race on every row."""
    finalists = _finalists(points, k, np.random.default_rng([seed, 2]), min_cells, portion(watch, 0, 0.8))
    return race(points, finalists, ROUNDS, portion(watch, 0.8, 1))


def _finalists(points: Points, k: int, rng: Generator, min_cells: int, watch: ProgressCallback) -> list[Floats]:
    """One coreset gets a short genetic search. Cells are also merged down to K, and without them there are restarts."""
    coresets = small_coresets(points, k, min_cells, portion(watch, 0, 0.4))
    cells, sample = (each if each and each.points.n_distinct(k + 1) > k else None for each in coresets)
    if not (searched := sample or cells):  # Barely more rows differ than there are clusters.
        return [plus_plus(points, k, rng, portion(watch, 0.4, 1))]
    population = Population(searched, int(k), rng)
    for done in population.evolve(N_STARTS, N_GENERATIONS, WORK_PER_VALUE * points.matrix.size, stop_early=True):
        watch(0.4 + 0.6 * done)
    if cells:
        merged = merge_down(cells.blocks.rows, cells.blocks.weights, k, portion(watch, 1, 1))
        return [in_table_units(points, cells, merged), *finalists_of(points, population, MIN_FINALISTS - 1)]
    n_restarts = min(MAX_RESTARTS, RESTART_CENTROIDS // k, RESTART_VALUES // (k * points.n_features))
    return finalists_of(points, population, add_restarts(population, n_restarts, portion(watch, 1, 1)))
