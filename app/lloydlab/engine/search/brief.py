"""The brief search of a large table, which takes about as long as one plain run."""

from typing import NamedTuple

import numpy as np

from lloydlab.engine.arrays import Floats
from lloydlab.engine.kernels.ward import merge_down
from lloydlab.engine.points import Points
from lloydlab.engine.search.coreset import in_table_units
from lloydlab.engine.search.genetic import Population
from lloydlab.engine.search.race import Rounds, add_restarts, finalists_of, race
from lloydlab.engine.search.small_coresets import small_coresets
from lloydlab.engine.starts.plus_plus import plus_plus
from lloydlab.progress import ProgressCallback, no_progress, portion


class Budget(NamedTuple):
    min_cells: int
    work: float
    """Of the genetic search, for each of the table's values."""
    rounds: Rounds


# Set by `benchmarks.defaults fit`, `drawn` and `elbow`.
FOR_MANY_FITS = Budget(128, 6, ((3, 2), (6, 1)))  # They share the coresets, so fine ones pay.
FOR_ONE_FIT = Budget(32, 2, ((3, 1),))
N_STARTS, N_GENERATIONS = 4, 2
SPARE_SHARE = 1 / 6  # Of the work, for the cells where there is a sample too.
MAX_RESTARTS, RESTART_CENTROIDS, RESTART_VALUES = 4, 64, 1024  # Limits on all of a narrow sample's restarts.


def brief_start(points: Points, k: int, seed: int, budget: Budget, watch: ProgressCallback = no_progress) -> Floats:
    """Centroids at or near a good minimum.

    Small coresets get a short search, and cells are also merged down to K. The best results race on every row.
    """
    rng, waiting = np.random.default_rng([seed, 2]), portion(watch, 0.8, 0.8)
    coresets, finalists = small_coresets(points, k, budget.min_cells, portion(watch, 0, 0.3)), []
    for n, coreset in enumerate(coresets):
        if coreset is None or coreset.points.n_distinct(k + 1) <= k:
            continue
        if coreset is coresets.cells:
            merged = merge_down(coreset.blocks.rows, coreset.blocks.weights, k, portion(watch, 0.3, 0.3))
            finalists.append(in_table_units(points, coreset, merged))
        share, n_finalists = (1, 2) if coreset is (coresets.sample or coresets.cells) else (SPARE_SHARE, 1)
        if not share:
            continue
        population = Population(coreset, int(k), rng)
        for done in population.evolve(
            N_STARTS, N_GENERATIONS, share * budget.work * points.matrix.size, stop_early=True
        ):
            watch(0.3 + 0.25 * (n + done))
        if coresets.cells is None:
            n_centroids = min(RESTART_CENTROIDS, RESTART_VALUES // points.n_features, MAX_RESTARTS * k)
            n_finalists = add_restarts(population, n_centroids, waiting)
        finalists += finalists_of(points, population, n_finalists)
    if not finalists:  # Barely more rows differ than there are clusters.
        return plus_plus(points, k, rng, waiting)
    return race(points, finalists, budget.rounds, portion(watch, 0.8, 1))
