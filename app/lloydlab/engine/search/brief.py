"""The brief search of a large table, which takes about as long as one plain run."""

from typing import NamedTuple

import numpy as np

from lloydlab.engine.arrays import Floats
from lloydlab.engine.kernels.ward import merge_down
from lloydlab.engine.points import Points
from lloydlab.engine.search.coreset import in_table_units
from lloydlab.engine.search.genetic import Population
from lloydlab.engine.search.race import Rounds, finalists_of, race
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
N_STARTS, N_GENERATIONS, N_FINALISTS = 4, 2, 3


def brief_start(points: Points, k: int, seed: int, budget: Budget, watch: ProgressCallback = no_progress) -> Floats:
    """Centroids at or near a good minimum.

    A small coreset gets a short search, and cells are merged down to K. The best results race on every row.
    """
    rng, finalists = np.random.default_rng([seed, 2]), list[Floats]()
    coresets = small_coresets(points, k, budget.min_cells, portion(watch, 0, 0.3))
    cells, sample = (each if each and each.points.n_distinct(k + 1) > k else None for each in coresets)
    if not (searched := sample or cells):  # Barely more rows differ than there are clusters.
        return plus_plus(points, k, rng, portion(watch, 0.3, 1))
    if cells:
        merged = merge_down(cells.blocks.rows, cells.blocks.weights, k, portion(watch, 0.3, 0.3))
        finalists.append(in_table_units(points, cells, merged))
    population = Population(searched, int(k), rng)
    for done in population.evolve(N_STARTS, N_GENERATIONS, budget.work * points.matrix.size, stop_early=True):
        watch(0.3 + 0.5 * done)
    finalists += finalists_of(points, population, N_FINALISTS - len(finalists))
    return race(points, finalists, budget.rounds, portion(watch, 0.8, 1))
