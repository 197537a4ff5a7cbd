"""Finishing on every row: the best solutions of the coresets race, and the winner goes on to a fixed point."""

import numpy as np

from lloydlab.engine.arrays import Floats, frozen
from lloydlab.engine.assignment import Assignment
from lloydlab.engine.kernels.sums import means
from lloydlab.engine.lloyd import lloyd
from lloydlab.engine.plan import Plan, Step
from lloydlab.engine.points import Points
from lloydlab.engine.search.coreset import in_table_units
from lloydlab.engine.search.genetic import Population, Solution, ranked
from lloydlab.engine.starts.plus_plus import plus_plus
from lloydlab.progress import ProgressCallback, no_progress, portion

Rounds = tuple[tuple[int, int], ...]
"""For each round, its iterations and the finalists that stay."""

MAX_ITER = 20_000  # Only a cycle of rounding reaches it.

# Set by `benchmarks.search elbow` and `benchmarks.defaults fit`.
MIN_FINALISTS, RESTART_ITERATIONS = 3, 30
CORESET_MARGIN, TABLE_MARGIN = 1.015, 1.003  # A finalist costs at most this many times the best.
MAX_MOMENTUM, MAX_ACCELERATED = 0.9, 1000


def converge(
    points: Points, centroids: Floats, watch: ProgressCallback = no_progress, max_iter: int = MAX_ITER
) -> Step:
    """The fixed point that Lloyd's algorithm reaches from these centroids."""
    plan = Plan(len(centroids), max_iter=max_iter)
    return next(lloyd(Assignment(points), centroids, plan, every_step=False, watch=watch))


def add_restarts(population: Population, n: int, watch: ProgressCallback) -> int:
    """With few clusters, swaps all lead to one minimum, and hide others nearly as good. Returns how many to race."""
    rows = population.coreset.points
    if n > MIN_FINALISTS:
        starts = (plus_plus(rows, population.k, population.rng, watch) for _ in range(n))
        ends = (converge(rows, start, max_iter=RESTART_ITERATIONS) for start in starts)
        population.solutions = ranked(population.solutions + [Solution(end.cost, end.centroids) for end in ends])
    return max(n, MIN_FINALISTS)


def finalists_of(points: Points, population: Population, n: int) -> list[Floats]:
    limit = population.solutions[0].cost * CORESET_MARGIN
    best = [solution for solution in population.solutions[:n] if solution.cost <= limit]
    return [in_table_units(points, population.coreset, solution.centroids) for solution in best]


def race(points: Points, finalists: list[Floats], rounds: Rounds, watch: ProgressCallback) -> Floats:
    """Coresets may misrank costs that are close. So the finalists run on every row, and the worst drop out.

    The winner runs on until no row moves, which leaves Lloyd's algorithm little or nothing to do.
    """
    for n_iterations, n_kept in rounds:
        if len(finalists) > 1:
            ahead = ranked([_tried(points, each, n_iterations, portion(watch, 0, 0)) for each in finalists])[:n_kept]
            finalists = [solution.centroids for solution in ahead if solution.cost <= ahead[0].cost * TABLE_MARGIN]
    return accelerated(Assignment(points), finalists[0], MAX_ACCELERATED, watch)


def _tried(points: Points, centroids: Floats, n_iterations: int, watch: ProgressCallback) -> Solution:
    rows = Assignment(points)
    centroids = accelerated(rows, centroids, n_iterations, watch)
    return Solution(rows.cost(centroids), centroids)


def accelerated(rows: Assignment, centroids: Floats, n_iterations: int, watch: ProgressCallback) -> Floats:
    """Lloyd's algorithm with Nesterov's momentum, which restarts when it points uphill (O'Donoghue and Candès 2015).

    Where centroids creep, it needs a quarter of the iterations, though the cost may rise in one. Returns the means
    of the rows as they were last assigned.
    """
    ahead, n_downhill = centroids, 0
    for iteration in range(n_iterations):
        watch(iteration / (iteration + 30))
        ahead = frozen(np.ascontiguousarray(ahead))
        sums, n_changed = rows.reassign(ahead)
        previous, centroids = centroids, frozen(means(sums, ahead)[0])
        if not n_changed:
            break
        step = centroids - previous
        n_downhill = n_downhill + 1 if np.einsum("ij,ij", centroids - ahead, step) > 0 else 0
        ahead = centroids + min(n_downhill / (n_downhill + 3), MAX_MOMENTUM) * step
    return centroids
