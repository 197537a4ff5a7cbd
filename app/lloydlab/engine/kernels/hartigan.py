"""Hartigan's method (1975): move one row at a time, whenever that lowers the cost once both means have followed it.

A row of weight w adds W / (W + w) of its squared distance to a cluster of weight W, and saves W / (W - w) of it by
leaving. So this gets out of places where Lloyd's algorithm stops, and stops only where Lloyd's would.

Rows come in blocks of neighbours. A block is scored in single precision, and only against the clusters within its
reach, when one of them has moved. That only proposes moves, and may miss one. Each is decided in double precision.
"""

from typing import NamedTuple

import numpy as np

from lloydlab.engine.arrays import Floats, Integers, Singles
from lloydlab.engine.jit import inlined, kernel
from lloydlab.engine.kernels.simd import (
    first_lane,
    fma,
    full,
    if_less,
    item,
    lanes_less,
    least,
    load,
    single,
    store,
    total,
)

BLOCK = 32
ABSENT = 1e18  # Farther than any two rows are apart.
COST, WORK = 0, 1


class Blocks(NamedTuple):
    """Weighted rows, centred and scaled, with neighbours next to each other."""

    rows: Floats  # (m, d rounded up to 8)
    weights: Floats  # (m,)
    tiles: Singles  # (blocks, d + 1, BLOCK): each block's columns, then its weights


class State(NamedTuple):
    """A clustering of a table. Clusters live in slots, and a slot whose count is 0 is free."""

    labels: Singles  # (blocks * BLOCK,), as floats to be compared in lanes; -1 past the last row
    counts: Integers  # (slots,), a multiple of 16
    masses: Floats
    means: Floats
    singles: Singles  # the means again
    before: Floats  # the means when the floors were last lowered
    floors: Singles  # (blocks, slots): the root of the least that a row of the block would add to the cluster
    reach: Singles  # (blocks,): the root of the most that a row of the block would save by leaving
    drift: Singles  # scratch: how far each mean has moved
    found: Singles  # scratch: for each row of a block, the best cluster to move to, then what that adds to the cost
    tally: Floats  # the COST, and the WORK done, in rough processor cycles


@kernel
def blank(table: Blocks, n_clusters: int) -> State:
    """A state with room for this many clusters, in which every block is due to be scored."""
    n_blocks, n_slots, width = len(table.tiles), -(-n_clusters // 16) * 16, table.rows.shape[1]
    return State(
        np.full(n_blocks * BLOCK, -1, np.float32),
        np.zeros(n_slots, np.int64),
        np.zeros(n_slots),
        np.zeros((n_slots, width)),
        np.zeros((n_slots, width), np.float32),
        np.full((n_slots, width), ABSENT),
        np.zeros((n_blocks, n_slots), np.float32),
        np.full(n_blocks, np.inf, np.float32),
        np.zeros(n_slots, np.float32),
        np.zeros(2 * BLOCK, np.float32),
        np.zeros(2),
    )


@inlined
def padded_distance(a: Floats, i: int, b: Floats, j: int) -> float:
    """The squared distance between rows that fill whole vectors."""
    width = a.shape[1]
    sums = full(np.float64(0), 8)
    for column in range(0, width, 8):
        gaps = load(a, i * width + column, 8) - load(b, j * width + column, 8)
        sums = fma(gaps, gaps, sums)
    result: float = total(sums)
    return result


@inlined
def join(table: Blocks, state: State, row: int, cluster: int, sign: int) -> None:
    """Put a row into a cluster, or with a sign of -1 take it out."""
    width, weight = table.rows.shape[1], sign * item(table.weights, row)
    count = item(state.counts, cluster) + sign
    mass = item(state.masses, cluster) + weight if count else 0.0
    store(state.counts, cluster, count)
    store(state.masses, cluster, mass)
    store(state.labels, row, cluster)
    share = weight / mass if mass > 0 else 0.0
    for column in range(0, width, 8):
        mean = load(state.means, cluster * width + column, 8)
        mean = fma(load(table.rows, row * width + column, 8) - mean, share, mean)
        store(state.means, cluster * width + column, mean)
        store(state.singles, cluster * width + column, single(mean))


@inlined
def move(table: Blocks, state: State, row: int, target: int, forced: bool) -> None:
    """Move a row if that lowers the cost, or if forced to."""
    source, weight = int(item(state.labels, row)), item(table.weights, row)
    leaving, joining = item(state.masses, source), item(state.masses, target)
    added = padded_distance(table.rows, row, state.means, target) * joining / (joining + weight)
    saved = 0.0
    if item(state.counts, source) > 1 and leaving > weight:
        saved = padded_distance(table.rows, row, state.means, source) * leaving / (leaving - weight)
    if forced or added < saved * (1 - 1e-9):
        join(table, state, row, source, -1)
        join(table, state, row, target, 1)
        state.tally[COST] += weight * (added - saved)
    state.tally[WORK] += 40 + table.rows.shape[1]


@inlined
def score(table: Blocks, state: State, block: int, reach: float, closed: int) -> int:
    """Find each row's best move to a cluster within reach, other than `closed`. Returns the lanes that would gain."""
    d, width, n_slots = table.tiles.shape[1] - 1, table.rows.shape[1], len(state.counts)
    tile = block * (d + 1) * BLOCK
    labels, weights = load(state.labels, block * BLOCK, BLOCK), load(table.tiles, tile + d * BLOCK, BLOCK)
    saved = target = full(np.float32(0), BLOCK)
    added = full(np.float32(np.inf), BLOCK)
    work = 30
    for first in range(0, n_slots, 16):
        near = lanes_less(load(state.floors, block * n_slots + first, 16), reach)
        while near:
            cluster = first + first_lane(near)
            near &= near - 1
            if item(state.counts, cluster) == 0:
                store(state.floors, block * n_slots + cluster, ABSENT)
                continue
            squared = full(np.float32(0), BLOCK)
            for column in range(d):
                gaps = load(table.tiles, tile + column * BLOCK, BLOCK) - item(state.singles, cluster * width + column)
                squared = fma(gaps, gaps, squared)
            mass = np.float32(item(state.masses, cluster))
            outside = (labels - cluster) * (labels - cluster)
            after = if_less(0, outside, mass + weights, mass - weights)
            change = if_less(mass * 1e-6, after, squared * (mass / after), 0)
            store(state.floors, block * n_slots + cluster, np.sqrt(least(if_less(0, outside, change, 0))))
            saved = if_less(0, outside, saved, change)
            if cluster != closed:
                change = if_less(0, outside, change, np.inf)
                target = if_less(change, added, cluster, target)
                added = if_less(change, added, change, added)
            work += d + 14
    state.tally[WORK] += work
    store(state.reach, block, np.sqrt(np.float32(1e-30) - least(0 - saved)))
    store(state.found, 0, target)
    store(state.found, BLOCK, added - saved)
    gaining: int = lanes_less(added, saved)
    return gaining


@inlined
def move_lanes(table: Blocks, state: State, block: int, lanes: int, forced: bool) -> None:
    """Make the moves that `score` has just found, for these rows of the block."""
    while lanes:
        lane = first_lane(lanes)
        lanes &= lanes - 1
        move(table, state, block * BLOCK + lane, int(item(state.found, lane)), forced)


@inlined
def _measure_drift(state: State) -> None:
    n_slots, width = state.means.shape
    for cluster in range(n_slots):
        store(state.drift, cluster, np.sqrt(padded_distance(state.means, cluster, state.before, cluster)))
    for position in range(0, n_slots * width, 8):
        store(state.before, position, load(state.means, position, 8))


@kernel
def settle(table: Blocks, state: State, goal: float, tol: float, work_limit: float) -> None:
    """Pass over the blocks until a pass gains no more than `tol` of the cost, or ten like it would not reach `goal`."""
    n_blocks, n_slots = state.floors.shape
    while True:
        cost = state.tally[COST]
        _measure_drift(state)
        for block in range(n_blocks):
            reach, stirred = item(state.reach, block), 0
            for first in range(0, n_slots, 16):
                drift = load(state.drift, first, 16)
                floors = load(state.floors, block * n_slots + first, 16) - drift
                store(state.floors, block * n_slots + first, floors)
                stirred |= lanes_less(floors, reach) & lanes_less(0, drift)
            if stirred:
                move_lanes(table, state, block, score(table, state, block, reach, -1), False)
        state.tally[WORK] += 50 + n_blocks * (4 + n_slots / 8) + n_slots * (6 + table.rows.shape[1] / 4)
        gain = cost - state.tally[COST]
        if not gain > tol * abs(cost) or state.tally[COST] - goal > 10 * gain or state.tally[WORK] > work_limit:
            return
