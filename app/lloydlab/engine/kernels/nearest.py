"""The assignment step of Lloyd's algorithm, which looks at as few rows as it can.

A row's slack is its second-nearest distance less its nearest. The centroids' shifts wear it down, and while any is left
the row cannot have changed cluster (Hamerly 2010, with his two bounds in one number). Rows that have none are scored:
where they stand if their tile has many, or else gathered from several tiles. Only rows that move touch the sums.
"""

from typing import NamedTuple

import numpy as np

from lloydlab.engine.arrays import Floats, Integers, Labels, Singles
from lloydlab.engine.jit import inlined, kernel
from lloydlab.engine.kernels.distance import distance
from lloydlab.engine.kernels.float32_filter import (
    DOWN,
    LIMIT,
    SLACK,
    TILE,
    WINNER,
    centroid_terms,
    gather,
    list_tile,
    score_tile,
    settle_doubt,
)
from lloydlab.engine.kernels.simd import (
    aligned,
    first_lane,
    item,
    lanes_less,
    load,
    lookup,
    n_lanes_set,
    prefetch,
    single,
    store,
)
from lloydlab.engine.kernels.sums import add_row, empty_sums


class _Pass(NamedTuple):
    """What a pass reads and writes. `reassign_tiles` describes its own arguments; the rest is scratch."""

    matrix: Floats
    weights: Floats
    centre: Floats
    scale: float
    grids: Floats
    centroids: Floats
    labels: Labels
    slack: Singles
    tiles: Singles
    gathered: Labels
    sums: Floats
    terms: Singles
    largest: float
    drops: Singles
    spare_tile: Singles
    scores: Singles
    found: Singles
    run: Integers  # the rows of one tile
    due: Integers  # rows from several. A tile reads past the last of them, so every entry is a row.


@kernel
def reassign_tiles(
    table: tuple[Floats, Floats, Floats, float, Floats],
    centroids: Floats,
    previous: Floats,
    memory: tuple[Labels, Singles, Singles, Labels],
    start: int,
    stop: int,
) -> tuple[Floats, int, int]:
    """Bring some tiles of rows up to date from the `previous` centroids, of which there are none at first.

    `table` is the matrix, its weights (or none), the filter's centre and scale, and the grids (none: sum nothing).
    `memory` is the labels, the slack, room to keep the tiles (or none), and which of those have been gathered.
    Returns the change in the sums, and how many rows moved and were scored.
    """
    matrix, weights, centre, scale, grids = table
    labels, slack, tiles, gathered = memory
    k, d = centroids.shape
    sums = empty_sums(k, d, grids)
    terms, largest = centroid_terms(centroids, centre, scale)
    drops = _drops(centroids, previous, scale)
    spare_tile = aligned((d + 1) * TILE, np.float32).reshape(d + 1, TILE)
    scores, found = aligned(len(terms) * TILE, np.float32), aligned(3 * TILE, np.float32)
    run, due = np.zeros(TILE, np.int64), np.zeros(2 * TILE, np.int64)
    work = _Pass(
        matrix, weights, centre, scale, grids, centroids, labels, slack, tiles, gathered,
        sums, terms, largest, drops, spare_tile, scores, found, run, due,
    )  # fmt: skip
    n_changed, n_scored = _update_tiles(work, len(previous) == 0, start, stop)
    return sums, n_changed, n_scored


@inlined
def _update_tiles(work: _Pass, fresh: bool, start: int, stop: int) -> tuple[int, int]:
    (n, d), k, keeping = work.matrix.shape, len(work.centroids), len(work.tiles) > 0
    # With more spent rows than this, scoring their whole tile costs less than gathering them.
    many = TILE * (k + 6) // (k + 60) if keeping else TILE * 3 // 4
    n_due = n_changed = n_scored = 0
    for index in range(start, stop):
        first = index * TILE
        n_rows = min(TILE, n - first)
        spent = (1 << n_rows) - 1
        if not fresh:
            spent &= _spend_slack(work.labels, work.slack, work.drops, first)
        if fresh or n_lanes_set(spent) > many:
            tile = work.tiles[index] if keeping else work.spare_tile
            list_tile(index, n, work.run)
            if not work.gathered[index]:
                gather(work.matrix, work.centre, work.scale, work.run, tile)
                work.gathered[index] = keeping
            n_changed += _reassign(work, tile, work.run, n_rows, True, fresh)
            n_scored += n_rows
        else:
            while spent:
                row = first + first_lane(spent)
                spent &= spent - 1
                prefetch(work.matrix, row * d)
                store(work.due, n_due, row)
                n_due += 1
        while n_due >= TILE or (n_due and index == stop - 1):
            n_rows = min(n_due, TILE)
            gather(work.matrix, work.centre, work.scale, work.due, work.spare_tile)
            n_changed += _reassign(work, work.spare_tile, work.due, n_rows, False, False)
            n_scored += n_rows
            n_due -= n_rows
            store(work.due, 0, load(work.due, TILE, TILE))
    return n_changed, n_scored


@kernel
def _drops(centroids: Floats, previous: Floats, scale: float) -> Singles:
    """The most slack that a row of each cluster can have lost: its centroid's shift, plus the largest other."""
    drops = np.zeros(len(centroids), np.float32)
    largest = runner_up = 0.0
    for cluster in range(len(previous)):
        drops[cluster] = np.sqrt(distance(centroids, cluster, previous, cluster)) * scale / DOWN
        runner_up = max(runner_up, min(largest, drops[cluster]))
        largest = max(largest, drops[cluster])
    for cluster in range(len(previous)):
        drops[cluster] += runner_up if drops[cluster] == largest else largest
    return drops


@inlined
def _spend_slack(labels: Labels, slack: Singles, drops: Singles, first: int) -> int:
    """Lower the slack of a tile's rows. Returns a bit for each that has none left."""
    safe = 0
    for lane in range(0, TILE, 16):
        left = (load(slack, first + lane, 16) - lookup(labels, first + lane, drops)) * DOWN
        store(slack, first + lane, left)
        safe |= lanes_less(0, left) << lane
    return ~safe


@inlined
def _reassign(work: _Pass, tile: Singles, rows: Integers, n_rows: int, in_a_run: bool, fresh: bool) -> int:
    """Score a tile that holds the rows listed, and move those that have a new nearest. Returns how many moved."""
    labels, found = work.labels, work.found
    score_tile(tile, work.terms, work.largest, work.scores, found)
    if in_a_run:
        store(work.slack, rows[0], load(found, SLACK, TILE))
        offsets = load(found, WINNER, TILE) - single(load(labels, rows[0], TILE))
        staying = lanes_less(offsets * offsets, 1)
    else:
        staying = 0
        for lane in range(n_rows):
            store(work.slack, item(rows, lane), item(found, SLACK + lane))
            staying |= (item(found, WINNER + lane) == item(labels, item(rows, lane))) << lane
    sure = lanes_less(0, load(found, SLACK, TILE))
    lanes = ((1 << n_rows) - 1) & ~(0 if fresh else staying & sure)
    n_changed = 0
    while lanes:
        lane = first_lane(lanes)
        lanes &= lanes - 1
        row, winner = item(rows, lane), int(item(found, WINNER + lane))
        if not sure >> lane & 1:
            winner = settle_doubt(work.matrix, row, work.centroids, work.scores, lane, item(found, LIMIT + lane))
        if fresh or winner != item(labels, row):
            weight = item(work.weights, row) if len(work.weights) else 1.0
            if len(work.grids):
                add_row(work.sums, winner, work.matrix, row, weight, work.grids)
                if not fresh:
                    add_row(work.sums, item(labels, row), work.matrix, row, -weight, work.grids)
            store(labels, row, winner)
            n_changed += weight > 0
    return n_changed
