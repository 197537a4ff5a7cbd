"""The search for the least cost: a genetic search on coresets of the table, whose best is finished on every row."""

from collections.abc import Iterator
from typing import Literal

import numpy as np

from lloydlab.engine.plan import Step
from lloydlab.engine.points import WIDE, Points
from lloydlab.engine.search.brief import CELLS_FOR_MANY_FITS, brief_start
from lloydlab.engine.search.coreset import coresets_of, is_large
from lloydlab.engine.search.exact_1d import solve_1d
from lloydlab.engine.search.genetic import ROUNDING, Population
from lloydlab.engine.search.race import add_restarts, converge, finalists_of, race
from lloydlab.engine.starts.plus_plus import plus_plus
from lloydlab.progress import ProgressCallback, no_progress, portion

Effort = Literal["quick", "thorough"]

# Set by `benchmarks.search optima` and `large`. A generation is two crossovers, and work is in rough processor cycles.
QUICK_STARTS, QUICK_GENERATIONS, WORK_PER_GENERATION = 4, 6, 3e6
THOROUGH_STARTS, THOROUGH_GENERATIONS, THOROUGH_WORK_FACTOR = 12, 20, 16
BASE_WORK, WORK_PER_CLUSTER, WORK_PER_ROW, WORK_PER_DISTANCE = 2e6, 3.5e5, 100, 270
COLUMNS_TO_DOUBLE_WORK, ROWS_TO_DOUBLE_WORK, MAX_ROWS_OF_WORK = 100, 25_000, 20_000
# Set by `benchmarks.search elbow`: how the best solutions on coresets are compared on every row.
FINALIST_CENTROIDS, ROUNDS = 32, ((4, 3), (20, 1))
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
        yield converge(points, solve_1d(points.matrix, points.weights, int(k), watch))
        return

    first = portion(watch, 0, 0.1) if effort == "thorough" else watch
    if is_large(points) and points.n_features >= WIDE and points.n_rows > BRIEF_ROWS_PER_CLUSTER * k:
        yield converge(points, brief_start(points, k, seed, CELLS_FOR_MANY_FITS, first), portion(first, 1, 1))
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
        return converge(points, finalists_of(points, populations[0], 1)[0], portion(watch, 0.7, 1))
    return _best_on_every_row(points, populations, portion(watch, 0.7, 1))


def _best_on_every_row(points: Points, populations: list[Population], watch: ProgressCallback) -> Step:
    n_each = add_restarts(populations[0], FINALIST_CENTROIDS // populations[0].k, portion(watch, 0, 0))
    finalists = [each for population in populations for each in finalists_of(points, population, n_each)]
    return converge(points, race(points, finalists, ROUNDS, watch), portion(watch, 1, 1))


def _thorough(points: Points, populations: list[Population], work: float, watch: ProgressCallback) -> Iterator[Step]:
    for n, population in enumerate(populations):
        leader = population.solutions[0]
        for done in population.evolve(THOROUGH_STARTS, THOROUGH_GENERATIONS, THOROUGH_WORK_FACTOR * work):
            progress = (n + done) / len(populations)
            watch(progress)
            if population.solutions[0].cost < leader.cost * (1 - ROUNDING):
                leader = population.solutions[0]
                yield converge(points, finalists_of(points, population, 1)[0], portion(watch, progress, progress))
