"""A genetic search over clusterings of one coreset, as in HG-means (Gribel and Vidal 2019)."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from lloydlab.engine.arrays import Floats
from lloydlab.engine.assignment import nearest
from lloydlab.engine.kernels.swaps import descend
from lloydlab.engine.kernels.ward import merge_down
from lloydlab.engine.search.coreset import Coreset, cluster_means
from lloydlab.engine.starts.plus_plus import plus_plus
from lloydlab.engine.threads import in_parallel
from lloydlab.progress import no_progress

ROUNDING = 1e-10  # Costs that differ by a smaller share are the same.
MAX_WORK = 4e8  # For one solution, so that a watch is called several times a second.


class Solution(NamedTuple):
    cost: float
    centroids: Floats


def ranked(solutions: list[Solution]) -> list[Solution]:
    """Best first, and no two of the same cost."""
    solutions = sorted(solutions, key=lambda solution: solution.cost)
    return solutions[:1] + [b for a, b in pairwise(solutions) if b.cost > a.cost * (1 + ROUNDING)]


class Population:
    """Starting solutions come from k-means++. A crossover merges two parents' centroids down to K (Fränti 2000).

    Local search then improves each. They come in pairs, whatever the number of threads, and one of each
    pair begins on the coarse coreset.
    """

    def __init__(self, coreset: Coreset, k: int, rng: Generator) -> None:
        self.coreset, self.k, self.rng = coreset, k, rng
        self.solutions: list[Solution] = []

    def evolve(self, n_starts: int, n_generations: int, work: float, *, stop_early: bool = False) -> Iterator[float]:
        """Add starting solutions, then crossovers of ever fewer of the best. Yields the share that is done.

        It stops early if all the starts agree or, with `stop_early`, once as many solutions have reached the best.
        """
        n_pairs = n_starts // 2 + n_generations
        budget = min(work / (2 * n_pairs), MAX_WORK)
        costs: list[float] = []
        for n_left in range(n_pairs, 0, -1):
            pool = self.solutions[: max(2, n_starts * n_left // (n_generations + 1))] if n_left <= n_generations else []
            n_hits = sum(cost <= self.solutions[0].cost * (1 + ROUNDING) for cost in costs)
            if len(pool) == 1 or (stop_early and n_hits >= n_starts):
                return
            parents = [[pool[n] for n in self.rng.permutation(len(pool))[:2]] for _ in range(2)]
            pair = zip(parents, (True, False), (budget, budget), self.rng.spawn(2), strict=True)
            offspring = in_parallel(lambda task: self._new_solution(*task), pair)
            costs += [solution.cost for solution in offspring]
            self.solutions = ranked(self.solutions + offspring)
            yield 1 - (n_left - 1) / n_pairs

    def _new_solution(self, parents: list[Solution], coarse_first: bool, budget: float, rng: Generator) -> Solution:
        points, coarse = self.coreset.points, self.coreset.coarse
        if parents:
            means, weights = cluster_means(points, np.concatenate([parent.centroids for parent in parents]))
            centroids = merge_down(means, weights, min(self.k, len(means)))
        else:
            centroids = plus_plus(points, self.k, rng, no_progress)
        if coarse_first and coarse and coarse.points.n_rows >= 4 * self.k:
            budget /= 2
            centroids = self._improved(coarse, centroids, budget, rng).centroids
        return self._improved(self.coreset, centroids, budget, rng)

    def _improved(self, coreset: Coreset, centroids: Floats, budget: float, rng: Generator) -> Solution:
        return Solution(*descend(coreset.blocks, nearest(coreset.points, centroids), self.k, budget, rng))
