"""The k-means++ start."""

import math
from functools import partial

import numpy as np
from numpy.random import Generator

from lloydlab.engine.arrays import Floats, Integers, Singles
from lloydlab.engine.jit import kernel
from lloydlab.engine.kernels.distance import distance
from lloydlab.engine.kernels.float32_filter import (
    TILE,
    centroid_terms,
    empty_tiles,
    error_share,
    gather,
    list_tile,
    score_four,
)
from lloydlab.engine.kernels.simd import first_lane, fma, if_less, item, lanes_less, load, single, store, total
from lloydlab.engine.points import Points
from lloydlab.engine.threads import over_rows
from lloydlab.progress import ProgressCallback


def plus_plus(points: Points, k: int, rng: Generator, watch: ProgressCallback) -> Floats:
    """Draw rows in proportion to their cost so far (Arthur and Vassilvitskii 2007). O(nkd log k).

    Greedy, as in scikit-learn: of 2 + ln K draws, the one that lowers the cost most is taken. Draws are compared in
    single precision, while the costs that they are drawn by stay exact. Sums go tile by tile, whatever the threads.
    """
    matrix, (n, d) = points.matrix, points.matrix.shape
    frame = points.centre, points.scale
    tiles = empty_tiles(n, d)
    n_tiles, n_draws = len(tiles), 2 + int(math.log(k))
    weights = np.zeros(n_tiles * TILE)
    weights[:n] = 1 if points.weights is None else points.weights / points.weights.max()
    gaps = np.ones(n_tiles * TILE)  # Squared, to the nearest centroid. Equal at first: that draw goes by weight.
    costs = weights.reshape(-1, TILE).sum(axis=1)
    gains, takers = np.empty((n_draws, n_tiles), np.float32), np.empty((n_draws, n_tiles), np.int64)

    centroids = [_draw(matrix, weights, gaps, costs, rng.random(1))]
    over_rows(partial(_begin, matrix, *frame, tiles, weights, gaps, costs, centroids[0]), n_tiles, matrix.size)
    for taken in range(1, k):
        watch(taken / k)
        drawn = _draw(matrix, weights, gaps, costs, rng.random(n_draws))
        work = n * n_draws * (d + 16) / 16
        over_rows(partial(_try, tiles, *frame, weights, gaps, drawn, gains, takers), n_tiles, work)
        best = gains.sum(axis=1).argmax()
        centroids.append(drawn[best : best + 1])
        if taken < k - 1:
            work = n * (d + 16) / taken
            over_rows(partial(_take, matrix, weights, gaps, costs, centroids[-1], takers[best]), n_tiles, work)
    return np.concatenate(centroids)


@kernel
def _begin(
    matrix: Floats,
    centre: Floats,
    scale: float,
    tiles: Singles,
    weights: Floats,
    gaps: Floats,
    costs: Floats,
    centroid: Floats,
    start: int,
    stop: int,
) -> None:
    """In one pass, gather the tiles and measure every row against the first centroid."""
    rows = np.empty(TILE, np.int64)
    for index in range(start, stop):
        list_tile(index, len(matrix), rows)
        for row in rows:
            store(gaps, row, distance(matrix, int(row), centroid, 0))
        gather(matrix, centre, scale, rows, tiles[index])
        costs[index] = total(load(gaps, index * TILE, TILE) * load(weights, index * TILE, TILE))


@kernel
def _draw(matrix: Floats, weights: Floats, gaps: Floats, costs: Floats, shares: Floats) -> Floats:
    """For each share of the total cost, the row at which the running cost passes it."""
    running = np.cumsum(costs)
    rows = np.zeros(len(shares), np.int64)
    for draw in range(len(shares)):
        index = np.searchsorted(running[:-1], shares[draw] * running[-1])
        left = running[index] - shares[draw] * running[-1]
        for row in range(index * TILE, (index + 1) * TILE):
            if left >= 0 and gaps[row] * weights[row] > 0:
                rows[draw] = row
                left -= gaps[row] * weights[row]
    return matrix[rows].astype(np.float64)


@kernel
def _try(
    tiles: Singles,
    centre: Floats,
    scale: float,
    weights: Floats,
    gaps: Floats,
    drawn: Floats,
    gains: Singles,
    takers: Integers,
    start: int,
    stop: int,
) -> None:
    """For each drawn row and tile, write about what it would save, and a bit for each row that it might take."""
    d = drawn.shape[1]
    terms, _ = centroid_terms(drawn, centre, scale)
    for index in range(start, stop):
        gap = single(load(gaps, index * TILE, TILE) * (scale * scale))
        weight = single(load(weights, index * TILE, TILE))
        offset = fma(load(tiles, (index * (d + 1) + d) * TILE, TILE), 1 - error_share(d), -1e-30)
        draw = 0
        for first in range(0, len(terms), 4):
            for score in score_four(tiles[index], terms, first):
                if draw < len(drawn):
                    floor = score + offset
                    gain = gap - if_less(0, floor, floor, 0)
                    store(gains, draw * len(tiles) + index, total(if_less(0, gain, gain * weight, 0)))
                    store(takers, draw * len(tiles) + index, lanes_less(floor, gap))
                draw += 1


@kernel
def _take(
    matrix: Floats,
    weights: Floats,
    gaps: Floats,
    costs: Floats,
    centroid: Floats,
    takers: Integers,
    start: int,
    stop: int,
) -> None:
    """Measure the rows that a new centroid might take, and sum their tiles' costs again."""
    for index in range(start, stop):
        lanes = takers[index] & ((1 << min(TILE, len(matrix) - index * TILE)) - 1)
        while lanes:
            row = index * TILE + first_lane(lanes)
            lanes &= lanes - 1
            store(gaps, row, min(item(gaps, row), distance(matrix, row, centroid, 0)))
        costs[index] = total(load(gaps, index * TILE, TILE) * load(weights, index * TILE, TILE))
