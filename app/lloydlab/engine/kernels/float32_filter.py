"""Nearest centroids in single precision, a tile of rows at a time, with a bound on the rounding error.

Where the bound leaves the winner in doubt, `distance` decides, and a tie goes to the lowest cluster. Rows are first
centred, and scaled to suit single precision. A score is a squared distance less the row's own |x|².
"""

from typing import Any

import numpy as np

from lloydlab.engine.arrays import Floats, Integers, Singles, empty_aligned
from lloydlab.engine.jit import inlined, kernel
from lloydlab.engine.kernels.distance import distance
from lloydlab.engine.kernels.products import LANES, add_products
from lloydlab.engine.kernels.simd import fma, full, if_less, item, load, sqrt, store, transposed

TILE = LANES  # Rows that are scored together, one to a lane.
FAR = 1e36  # A centroid with a larger |c|² is too far away for single precision.
DOWN = np.float32(1 - 2**-21)  # Outweighs the rounding of a few operations in single precision.

# Where `score_tile` writes, for each row: the best cluster; the slack, a lower bound on the second-best distance less
# the best; and the worst score that may yet be the true best.
WINNER, SLACK, LIMIT = range(0, 3 * TILE, TILE)


@inlined
def error_share(d: int) -> float:
    """A score is off by less than this share of |x|² + |c|²."""
    return (d + 8) * 2.0**-23


def empty_tiles(n_rows: int, d: int) -> Singles:
    """Room for a table's tiles."""
    return empty_aligned((-(-n_rows // TILE), d + 1, TILE), np.float32)


@kernel
def centroid_terms(centroids: Floats, centre: Floats, scale: float) -> tuple[Singles, float]:
    """For each centroid -2c, then |c|² less its share of the error; and the largest |c|².

    Rows that never win round K up to a multiple of four.
    """
    k, d = centroids.shape
    terms = np.zeros((-(-k // 4) * 4, d + 1), np.float32)
    for cluster in range(k, len(terms)):
        terms[cluster, d] = np.inf
    largest = 0.0
    for cluster in range(k):
        norm = distance(centroids, cluster, centre, 0) * scale * scale
        terms[cluster, d] = norm * (1 - error_share(d)) if norm < FAR else FAR / 2
        largest = max(largest, norm)
        if norm < FAR:
            for column in range(d):
                terms[cluster, column] = -2 * scale * (centroids[cluster, column] - centre[0, column])
    return terms, largest


@inlined
def gather(matrix: Floats, centre: Floats, scale: float, rows: Integers, tile: Singles) -> None:
    """Copy the first rows listed into a tile (d + 1, TILE): each column centred and scaled, then |x|²."""
    d = matrix.shape[1]
    if d < 8:
        for column in range(d):
            for lane in range(TILE):
                value = item(matrix, item(rows, lane) * d + column)
                store(tile, column * TILE + lane, (value - item(centre, column)) * scale)
    else:
        for lane in range(0, TILE, 16):
            for block in range(0, d, 8):
                column = min(block, d - 8)
                for values in transposed(matrix, rows, lane, column, load(centre, column, 8), scale):
                    store(tile, column * TILE + lane, values)
                    column += 1
    norm = full(np.float32(0), TILE)
    for column in range(d):
        values = load(tile, column * TILE, TILE)
        norm = fma(values, values, norm)
    store(tile, d * TILE, norm)


@inlined
def list_tile(index: int, n_rows: int, rows: Integers) -> None:
    """List the rows of a table's tile. The last tile repeats the last row."""
    for lane in range(TILE):
        store(rows, lane, min(index * TILE + lane, n_rows - 1))


@inlined
def score_four(tile: Singles, terms: Singles, first: int) -> tuple[Any, Any, Any, Any]:
    """A tile's scores for four centroids."""
    d = len(tile) - 1
    a, b, c, e = starts = first * (d + 1), (first + 1) * (d + 1), (first + 2) * (d + 1), (first + 3) * (d + 1)
    norms = (
        full(item(terms, a + d), TILE),
        full(item(terms, b + d), TILE),
        full(item(terms, c + d), TILE),
        full(item(terms, e + d), TILE),
    )
    return add_products(tile, 0, terms, starts, d, norms)


@inlined
def score_tile(tile: Singles, terms: Singles, largest: float, scores: Singles, found: Singles) -> None:
    """Score a tile against every centroid, and write what it `found`."""
    d = len(tile) - 1
    norm = load(tile, d * TILE, TILE)
    best = second = full(np.float32(np.inf), TILE)
    winner = full(np.float32(0), TILE)
    for first in range(0, len(terms), 4):
        cluster = first
        for score in score_four(tile, terms, first):
            store(scores, cluster * TILE, score)
            loser = if_less(best, score, score, best)
            second = if_less(loser, second, loser, second)
            winner = if_less(score, best, cluster, winner)
            best = if_less(score, best, score, best)
            cluster += 1
    # The winner's |c|² is at most twice the row's plus twice their squared distance. The constant covers underflow.
    error = error_share(d)
    winner_norm = norm * 2.5 + (best + norm) * 2.5
    doubt = fma(norm + if_less(winner_norm, largest, winner_norm, largest), 2 * error, 1e-30)
    doubt = if_less(best, FAR / 4, doubt, np.inf)
    offset = norm * (1 - error)
    store(found, WINNER, winner)
    store(found, SLACK, sqrt(second + offset) * DOWN - sqrt(best + offset + doubt))
    store(found, LIMIT, best + doubt)


@inlined
def settle_doubt(matrix: Floats, row: int, centroids: Floats, scores: Singles, lane: int, limit: float) -> int:
    """The nearest of the centroids whose score is within the limit."""
    best, winner = np.inf, 0
    for cluster in range(len(centroids)):
        if not item(scores, cluster * TILE + lane) > limit:
            squared = distance(matrix, row, centroids, cluster)
            if squared < best:
                best, winner = squared, cluster
    return winner
