"""The search for the least cost: a genetic search on coresets of the table, whose best is finished on every row."""

from collections.abc import Iterator
from typing import Literal

import numpy as np

from lloydlab.engine.arrays import Floats
from lloydlab.engine.assignment import Assignment
from lloydlab.engine.kernels.ward import merge_down
from lloydlab.engine.lloyd import lloyd
from lloydlab.engine.plan import Plan, Step
from lloydlab.engine.points import WIDE, Points
from lloydlab.engine.search.coreset import coresets_of, in_table_units, is_large
from lloydlab.engine.search.exact_1d import solve_1d
from lloydlab.engine.search.genetic import ROUNDING, Population, Solution, ranked
from lloydlab.engine.search.small_coresets import small_coresets
from lloydlab.engine.starts.plus_plus import plus_plus
from lloydlab.progress import ProgressCallback, no_progress, portion

Effort = Literal["quick", "thorough"]
Rounds = tuple[tuple[int, int], ...]

MAX_ITER = 20_000  # Only a cycle of rounding reaches it.

# Set by `benchmarks.search optima` and `large`. A generation is two crossovers, and work is in rough processor cycles.
QUICK_STARTS, QUICK_GENERATIONS, WORK_PER_GENERATION = 4, 6, 3e6
THOROUGH_STARTS, THOROUGH_GENERATIONS, THOROUGH_WORK_FACTOR = 12, 20, 16
BASE_WORK, WORK_PER_CLUSTER, WORK_PER_ROW, WORK_PER_DISTANCE = 2e6, 3.5e5, 100, 270
COLUMNS_TO_DOUBLE_WORK, ROWS_TO_DOUBLE_WORK, MAX_ROWS_OF_WORK = 100, 25_000, 20_000
# Set by `benchmarks.search elbow`: how the best solutions on coresets are compared on every row.
MIN_FINALISTS, FINALIST_CENTROIDS, RESTART_ITERATIONS = 3, 32, 30
CORESET_MARGIN, TABLE_MARGIN = 1.015, 1.003  # A finalist costs at most this many times the best.
ROUNDS = (4, 3), (20, 1)  # Lloyd's iterations, and the finalists that stay.
# Set by `benchmarks.defaults fit` and `elbow`.
BRIEF_GENERATIONS, BRIEF_ROUNDS = 2, ((2, 2), (8, 1))
BRIEF_RESTARTS, BRIEF_CENTROIDS, RESTART_VALUES = 8, 64, 1024  # Limits on all of a narrow sample's restarts.
MAIN_EFFORT, SPARE_EFFORT = (6, 2), (1, 1)  # Work for each of the table's values, and finalists.
BRIEF_ROWS_PER_CLUSTER = 16  # With fewer, moving single rows gains more than any other move.


def best_found(
    points: Points, k: int, seed: int = 0, effort: Effort = "quick", watch: ProgressCallback = no_progress
) -> Step:
    """The least-cost clustering that this effort finds: a fixed point of Lloyd's algorithm. One feature is exact.

    Effort is counted in work, so a seed gives one answer.
    """
    return min(leaders(points, k, seed, effort, watch), key=lambda step: step.cost)


def leaders(points: Points, k: int, seed: int, effort: Effort, watch: ProgressCallback) -> Iterator[Step]:
    """The quick search's result. Then each new leader of a thorough one, finished, so that it can stop at any time."""
    points.check_k(k)
    if k == 1:
        yield converge(points, points.centre)
        return
    if points.n_features == 1:
        kept = slice(None) if points.weights is None else points.weights > 0
        weights = None if points.weights is None else points.weights[kept]
        yield converge(points, solve_1d(points.matrix[kept, 0], weights, int(k), watch))
        return

    first = portion(watch, 0, 0.1) if effort == "thorough" else watch
    if is_large(points) and points.n_features >= WIDE and points.n_rows > BRIEF_ROWS_PER_CLUSTER * k:
        yield converge(points, brief_start(points, k, seed, portion(first, 0, 0.8)), portion(first, 0.8, 1))
        if effort == "quick":
            return
        first = portion(watch, 0.1, 0.1)
    rng = np.random.default_rng([seed, 1])
    coresets = coresets_of(points, k, portion(first, 0, 0.1))
    populations = [Population(coreset, int(k), rng) for coreset in coresets if coreset.points.n_distinct(k + 1) > k]
    if not populations:  # Barely more rows differ than there are clusters.
        yield converge(points, plus_plus(points, k, rng, portion(first, 0.1, 0.5)), portion(first, 0.5, 1))
        return
    work = _quick_work(points, k) / len(populations)
    yield _quick(points, populations, work, portion(first, 0.1, 1))
    if effort == "thorough":
        yield from _thorough(points, populations, work, portion(watch, 0.1, 1))


def brief_start(points: Points, k: int, seed: int, watch: ProgressCallback = no_progress) -> Floats:
    """Centroids near a good minimum of a large table, for about the time of one plain run.

    Small coresets get a short search, and cells are also merged down to K. The best results race on every row.
    """
    rng, waiting = np.random.default_rng([seed, 2]), portion(watch, 1, 1)
    coresets, finalists = small_coresets(points, k, portion(watch, 0, 0.4)), []
    for n, coreset in enumerate(coresets):
        if coreset is None or coreset.points.n_distinct(k + 1) <= k:
            continue
        if coreset is coresets.cells:
            merged = merge_down(coreset.blocks.rows, coreset.blocks.weights, k, portion(watch, 0.4, 0.4))
            finalists.append(in_table_units(points, coreset, merged))
        work, n_finalists = MAIN_EFFORT if coreset is (coresets.sample or coresets.cells) else SPARE_EFFORT
        population = Population(coreset, int(k), rng)
        for done in population.evolve(QUICK_STARTS, BRIEF_GENERATIONS, work * points.matrix.size, stop_early=True):
            watch(0.4 + 0.3 * (n + done))
        if coresets.cells is None:
            n_centroids = min(BRIEF_CENTROIDS, RESTART_VALUES // points.n_features, BRIEF_RESTARTS * k)
            n_finalists = _add_restarts(population, n_centroids, waiting)
        finalists += _finalists(points, population, n_finalists)
    if not finalists:  # Barely more rows differ than there are clusters.
        return plus_plus(points, k, rng, waiting)
    return _race(points, finalists, BRIEF_ROUNDS, waiting)


def converge(
    points: Points, centroids: Floats, watch: ProgressCallback = no_progress, max_iter: int = MAX_ITER
) -> Step:
    """The fixed point that Lloyd's algorithm reaches from these centroids."""
    plan = Plan(len(centroids), max_iter=max_iter)
    return next(lloyd(Assignment(points), centroids, plan, every_step=False, watch=watch))


def _quick_work(points: Points, k: int) -> float:
    """It grows as the time of a few plain runs does, until coresets take over."""
    n = min(points.n_rows, MAX_ROWS_OF_WORK)
    by_rows = n * (WORK_PER_ROW + WORK_PER_DISTANCE * k) * (1 + points.n_features / COLUMNS_TO_DOUBLE_WORK)
    return float(BASE_WORK + WORK_PER_CLUSTER * k + by_rows * (1 + n / ROWS_TO_DOUBLE_WORK))


def _quick(points: Points, populations: list[Population], work: float, watch: ProgressCallback) -> Step:
    is_whole_table, n_generations = len(populations) == 1, min(int(work / WORK_PER_GENERATION), QUICK_GENERATIONS)
    for n, population in enumerate(populations):
        for done in population.evolve(QUICK_STARTS, n_generations, work, stop_early=is_whole_table):
            watch(0.7 * (n + done) / len(populations))
    if is_whole_table:
        return converge(points, _finalists(points, populations[0], 1)[0], portion(watch, 0.7, 1))
    return _best_on_every_row(points, populations, portion(watch, 0.7, 1))


def _best_on_every_row(points: Points, populations: list[Population], watch: ProgressCallback) -> Step:
    """Coresets may misrank costs that are close. So their best few run on every row, and the worst drop out."""
    waiting = portion(watch, 0, 0)
    n_each = _add_restarts(populations[0], FINALIST_CENTROIDS, waiting)
    finalists = [each for population in populations for each in _finalists(points, population, n_each)]
    return converge(points, _race(points, finalists, ROUNDS, waiting), watch)


def _add_restarts(population: Population, n_centroids: int, watch: ProgressCallback) -> int:
    """With few clusters, swaps all lead to one minimum, and hide others nearly as good. Returns how many to race."""
    rows, n = population.coreset.points, n_centroids // population.k
    if n > MIN_FINALISTS:
        starts = (plus_plus(rows, population.k, population.rng, watch) for _ in range(n))
        ends = (converge(rows, start, max_iter=RESTART_ITERATIONS) for start in starts)
        population.solutions = ranked(population.solutions + [Solution(end.cost, end.centroids) for end in ends])
    return max(n, MIN_FINALISTS)


def _finalists(points: Points, population: Population, n: int) -> list[Floats]:
    limit = population.solutions[0].cost * CORESET_MARGIN
    best = [solution for solution in population.solutions[:n] if solution.cost <= limit]
    return [in_table_units(points, population.coreset, solution.centroids) for solution in best]


def _race(points: Points, finalists: list[Floats], rounds: Rounds, watch: ProgressCallback) -> Floats:
    for n_iterations, n_kept in rounds:
        if len(finalists) > 1:
            ends = (converge(points, finalist, watch, n_iterations) for finalist in finalists)
            ahead = ranked([Solution(end.cost, end.centroids) for end in ends])[:n_kept]
            finalists = [solution.centroids for solution in ahead if solution.cost <= ahead[0].cost * TABLE_MARGIN]
    return finalists[0]


def _thorough(points: Points, populations: list[Population], work: float, watch: ProgressCallback) -> Iterator[Step]:
    for n, population in enumerate(populations):
        leader = population.solutions[0]
        for done in population.evolve(THOROUGH_STARTS, THOROUGH_GENERATIONS, THOROUGH_WORK_FACTOR * work):
            progress = (n + done) / len(populations)
            watch(progress)
            if population.solutions[0].cost < leader.cost * (1 - ROUNDING):
                leader = population.solutions[0]
                yield converge(points, _finalists(points, population, 1)[0], portion(watch, progress, progress))
