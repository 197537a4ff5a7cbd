"""Local search: add a cluster where the cost is high, and remove one that is little missed.

A swap does both at once (random swap, Fränti 2018). A breath adds a few, lets the rows settle, and only then picks
those to remove (breathing k-means, Fritzke 2020). Hartigan's method follows, and a jump that gains nothing is undone.
"""

import numpy as np
from numpy.random import Generator

from lloydlab.engine.arrays import Array, Floats, Labels
from lloydlab.engine.jit import inlined, kernel
from lloydlab.engine.kernels.hartigan import (
    ABSENT,
    BLOCK,
    COST,
    WORK,
    Blocks,
    State,
    blank,
    join,
    move,
    move_lanes,
    padded_distance,
    score,
    settle,
)
from lloydlab.engine.kernels.simd import item, lanes_less, least, load, store

# Set by `benchmarks.search optima` and `large`.
BREATHS = 0.3  # The share of jumps that are breaths.
DEPTH = 3  # The most clusters that a breath adds.
TOL = 3e-6


@kernel
def descend(table: Blocks, labels: Labels, k: int, budget: float, rng: Generator) -> tuple[float, Floats]:
    """Improve a labelling until the budget of work is spent. Returns the cost, and the K means."""
    state, kept = blank(table, k + DEPTH), blank(table, k + DEPTH)
    for row in range(len(labels)):
        join(table, state, row, labels[row], 1)
    add_cluster(table, state, _running_costs(table, state), k - len(np.flatnonzero(state.counts)), rng)
    settle(table, state, np.inf, TOL, 4 * budget)
    costs, utilities = _running_costs(table, state), _utilities(table, state)
    _copy(state, kept)

    n_clusters = len(np.flatnonzero(state.counts))  # K, unless rounding hid every row's cost.
    while n_clusters > 1 and state.tally[WORK] < budget:
        if rng.random() < BREATHS:
            depth = min(1 + int(rng.random() * DEPTH * (1 - state.tally[WORK] / budget)), n_clusters - 1)
            depth = add_cluster(table, state, costs, depth, rng)
            settle(table, state, np.inf, 0.03 * depth / k, 2 * budget)
            for _ in range(depth):
                remove_cluster(table, state, _least_useful(state, kept, _utilities(table, state), k, rng))
        elif add_cluster(table, state, costs, 1, rng):
            remove_cluster(table, state, _least_useful(state, kept, utilities, 3, rng))
        goal = kept.tally[COST] * (1 - 1e-9)
        settle(table, state, goal, TOL, 2 * budget)
        # The tally drifts when the cost passes through far larger values, so a gain is counted again.
        recounted = _running_costs(table, state) if state.tally[COST] < goal else costs
        if state.tally[COST] < goal:
            costs, utilities = recounted, _utilities(table, state)
            _copy(state, kept)
        else:
            _copy(kept, state)

    settle(table, state, np.inf, 0.0, 5 * budget)
    means = np.zeros((k, table.rows.shape[1]))
    for cluster, slot in enumerate(np.flatnonzero(state.counts)):
        for column in range(means.shape[1]):
            means[cluster, column] = state.means[slot, column]
    return _running_costs(table, state)[-1], means


@kernel
def _running_costs(table: Blocks, state: State) -> Floats:
    """The cumulative sum of the rows' costs. The tally is set to its end."""
    costs = np.empty(len(table.rows))
    cost = 0.0
    for row in range(len(costs)):
        cost += item(table.weights, row) * padded_distance(table.rows, row, state.means, int(item(state.labels, row)))
        store(costs, row, cost)
    state.tally[COST] = cost
    state.tally[WORK] += len(costs) * (6 + table.rows.shape[1] / 4)
    return costs


@kernel
def _utilities(table: Blocks, state: State) -> Floats:
    """What the cost would gain without each cluster: about the sum of its rows' best moves."""
    utilities = np.zeros(len(state.counts))
    for block in range(len(state.reach)):
        for reach in (2.0 * state.reach[block], np.inf):
            score(table, state, block, reach, -1)
            if least(0 - load(state.found, BLOCK, BLOCK)) > -ABSENT * ABSENT:
                break  # Every row has somewhere to go.
        for row in range(block * BLOCK, min((block + 1) * BLOCK, len(table.rows))):
            utilities[int(item(state.labels, row))] += item(table.weights, row) * item(state.found, BLOCK + row % BLOCK)
    state.tally[WORK] += 5 * len(table.rows)
    return utilities


@kernel
def add_cluster(table: Blocks, state: State, costs: Floats, n: int, rng: Generator) -> int:
    """Add up to n clusters, each on a row drawn in proportion to its cost. Returns how many."""
    n_added = 0
    for _ in range(n):
        row = int(np.searchsorted(costs[:-1], rng.random() * costs[-1]))
        if state.counts[int(state.labels[row])] > 1:
            slot = int(state.counts.argmin())
            move(table, state, row, slot, True)
            state.before[slot, 0] = 2 * ABSENT  # Such a drift takes its floor below zero in every block.
            n_added += 1
    return n_added


@inlined
def _least_useful(state: State, kept: State, utilities: Floats, n_draws: int, rng: Generator) -> int:
    """Of some clusters drawn at random, none of them new, the one that would be missed least."""
    choice = -1
    while n_draws:
        slot = int(rng.random() * len(utilities))
        if state.counts[slot] and kept.counts[slot]:
            n_draws -= 1
            if choice < 0 or utilities[slot] < utilities[choice]:
                choice = slot
    return choice


@kernel
def remove_cluster(table: Blocks, state: State, cluster: int) -> None:
    """Send each of a cluster's rows wherever it adds least."""
    for block in range(len(state.reach)):
        offsets = load(state.labels, block * BLOCK, BLOCK) - cluster
        members = lanes_less(offsets * offsets, 1)
        if members:
            score(table, state, block, np.inf, cluster)
            move_lanes(table, state, block, members, True)
            state.reach[block] = np.inf


@inlined
def _copy_array(source: Array, target: Array) -> None:
    for position in range(source.size):
        store(target, position, item(source, position))


@kernel
def _copy(source: State, target: State) -> None:
    """Make one state the same clustering as another. Each keeps its own count of work."""
    _copy_array(source.labels, target.labels)
    _copy_array(source.counts, target.counts)
    _copy_array(source.masses, target.masses)
    _copy_array(source.means, target.means)
    _copy_array(source.singles, target.singles)
    _copy_array(source.before, target.before)
    _copy_array(source.floors, target.floors)
    _copy_array(source.reach, target.reach)
    target.tally[COST] = source.tally[COST]
    target.tally[WORK] += 300 + (source.floors.size + source.labels.size + 5 * source.means.size) / 12
