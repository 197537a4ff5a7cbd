"""The assignment step of Lloyd's algorithm for wide rows, with Elkan's bounds (2003).

A row keeps a ceiling over the distance to its own centroid, and a floor under the distance to each. The centroids'
shifts wear them down. A rival is a centroid whose floor is below the ceiling, and only rivals are scored: one by one
or, where there are many, all centroids at once. If a rival is left even then, `distance` decides.
"""

from typing import NamedTuple

import numpy as np

from lloydlab.engine.arrays import Floats, Integers, Labels, Ticks
from lloydlab.engine.jit import inlined, kernel
from lloydlab.engine.kernels.distance import distance
from lloydlab.engine.kernels.int16_filter import (
    PANEL,
    TOP,
    Panels,
    Quantized,
    ceiling_over,
    floor_of_one,
    floors_of_all,
    quantize,
)
from lloydlab.engine.kernels.simd import (
    first_lane,
    item,
    lanes_less,
    least,
    load,
    minus_or_zero,
    n_lanes_set,
    prefetch,
    store,
)

# Set by `benchmarks.defaults vectors`.
BATCH = 32  # Rows that go past a panel while it is in the cache.
ONE_BY_ONE = 5  # A centroid scored alone costs as much as this many in a panel.


class _Pass(NamedTuple):
    """What a pass reads and writes."""

    matrix: Floats
    weights: Floats
    table: Quantized
    centroids: Floats
    panels: Panels
    labels: Labels
    floors: Ticks
    ceilings: Labels
    rivals: Integers  # scratch: one row's
    due: Integers  # scratch: rows that wait to be scored against all


@kernel
def move_centroids(panels: Panels, centroids: Floats, previous: Floats) -> None:
    """Measure the shifts from the `previous` centroids, of which there are none at first. Round those that moved."""
    for cluster in range(len(centroids)):
        shift = np.sqrt(distance(centroids, cluster, previous, cluster)) if len(previous) else np.inf
        panels.shifts[cluster] = min(np.ceil(shift * panels.rows.scale), TOP + 1)
        if shift:
            quantize(centroids, panels.rows, cluster, cluster + 1)
            for pair in range(panels.columns.shape[1]):
                panels.columns[cluster // PANEL, pair, cluster % PANEL] = panels.rows.pairs[cluster, pair]


@kernel
def reassign_rows(
    table: tuple[Floats, Floats, Quantized],
    centroids: Floats,
    panels: Panels,
    memory: tuple[Labels, Ticks, Labels],
    start: int,
    stop: int,
) -> tuple[int, int]:
    """Bring some rows up to date. Returns how many of some weight moved, and about how many distances were scored.

    `table` is the matrix, its weights (or none) and its int16 rows. `memory` is the labels (-1 at first), the floors
    and the ceilings.
    """
    rivals, due = np.empty(len(panels.shifts), np.int64), np.zeros(2 * BATCH, np.int64)
    work = _Pass(table[0], table[1], table[2], centroids, panels, memory[0], memory[1], memory[2], rivals, due)
    return _update_rows(work, start, stop)


@inlined
def _update_rows(work: _Pass, start: int, stop: int) -> tuple[int, int]:
    n_slots = len(work.rivals)
    n_due = n_changed = n_scored = 0
    for first in range(start, stop, BATCH):
        spent = 0
        for row in range(first, min(first + BATCH, stop)):
            spent |= (item(work.labels, row) < 0 or _wear_down(work, row) > 1) << (row - first)
        while spent:
            row = first + first_lane(spent)
            spent &= spent - 1
            for pair in range(0, work.table.pairs.shape[1] if spent else 0, 16):
                prefetch(work.table.pairs, (first + first_lane(spent)) * work.table.pairs.shape[1] + pair)
            own = item(work.labels, row)
            n_rivals = n_slots if own < 0 else _tighten(work, row, own)
            n_scored += min(n_rivals * ONE_BY_ONE, n_slots)
            if n_rivals > n_slots // ONE_BY_ONE:
                store(work.due, n_due, row)
                n_due += 1
            elif n_rivals > 1:
                n_changed += _settle(work, row, _score_rivals(work, row, own, n_rivals))
        if n_due >= BATCH or first + BATCH >= stop:
            floors_of_all(work.table, work.due, n_due, work.panels, work.floors)
            for place in range(n_due):
                n_changed += _settle(work, item(work.due, place), _lowest_floor(work.floors, item(work.due, place)))
            n_due = 0
    return n_changed, n_scored


@inlined
def _wear_down(work: _Pass, row: int) -> int:
    """Loosen a row's bounds by the shifts, and count its rivals. Its own centroid is always one."""
    n_slots, n_rivals = len(work.rivals), 0
    ceiling = min(item(work.ceilings, row) + item(work.panels.shifts, item(work.labels, row)), TOP + 1)
    store(work.ceilings, row, ceiling)
    for first in range(0, n_slots, PANEL):
        floors = minus_or_zero(load(work.floors, row * n_slots + first, PANEL), load(work.panels.shifts, first, PANEL))
        store(work.floors, row * n_slots + first, floors)
        n_rivals += n_lanes_set(lanes_less(floors, ceiling))
    return n_rivals


@inlined
def _tighten(work: _Pass, row: int, own: int) -> int:
    """Score a row against its own centroid, and list the rivals that are left, unless they are many."""
    floor = floor_of_one(work.table, row, work.panels.rows, own)
    store(work.floors, row * len(work.rivals) + own, floor)
    ceiling = min(item(work.ceilings, row), ceiling_over(floor, work.table, row, work.panels.rows, own))
    store(work.ceilings, row, ceiling)
    return _list_rivals(work, row, ceiling, len(work.rivals) // ONE_BY_ONE)


@inlined
def _list_rivals(work: _Pass, row: int, ceiling: int, enough: int) -> int:
    """List a row's rivals in order, and count them. Both stop soon after `enough`."""
    n_slots, n_rivals = len(work.rivals), 0
    for first in range(0, n_slots, PANEL):
        lanes = lanes_less(load(work.floors, row * n_slots + first, PANEL), ceiling)
        lanes &= (1 << min(len(work.centroids) - first, PANEL)) - 1
        if n_rivals + n_lanes_set(lanes) > enough:
            return enough + 1
        while lanes:
            store(work.rivals, n_rivals, first + first_lane(lanes))
            lanes &= lanes - 1
            n_rivals += 1
    return n_rivals


@inlined
def _score_rivals(work: _Pass, row: int, own: int, n_rivals: int) -> int:
    """Give the rivals listed new floors, and return the one with the lowest."""
    first = row * len(work.rivals)
    lowest, winner = int(item(work.floors, first + own)), own
    for place in range(n_rivals):
        cluster = item(work.rivals, place)
        if cluster != own:
            floor = floor_of_one(work.table, row, work.panels.rows, cluster)
            store(work.floors, first + cluster, floor)
            if floor < lowest:
                lowest, winner = floor, cluster
    return winner


@inlined
def _lowest_floor(floors: Ticks, row: int) -> int:
    n_slots = floors.shape[1]
    lowest, panel = TOP + 1, 0
    for first in range(0, n_slots, PANEL):
        floor = int(least(load(floors, row * n_slots + first, PANEL)))
        if floor < lowest:
            lowest, panel = floor, first
    return panel + int(first_lane(lanes_less(load(floors, row * n_slots + panel, PANEL), lowest + 1)))


@inlined
def _settle(work: _Pass, row: int, winner: int) -> int:
    """Give a row to `winner`, whose floor is new, unless a rival proves nearer. Returns 1 if some weight moved."""
    first, scale = row * len(work.rivals), work.table.scale
    ceiling = ceiling_over(item(work.floors, first + winner), work.table, row, work.panels.rows, winner)
    n_rivals = _list_rivals(work, row, ceiling, len(work.rivals))
    if n_rivals > 1:
        best = np.inf
        for place in range(n_rivals):
            cluster = item(work.rivals, place)
            squared = distance(work.matrix, row, work.centroids, cluster)
            store(work.floors, first + cluster, min(np.sqrt(squared) * scale, TOP))
            if squared < best:
                best, winner = squared, cluster
        ceiling = int(min(np.sqrt(best) * scale + 2, TOP + 1))
    has_moved = winner != item(work.labels, row)
    store(work.ceilings, row, ceiling)
    store(work.labels, row, winner)
    weight = item(work.weights, row) if len(work.weights) else 1.0
    return 1 if has_moved and weight > 0 else 0
