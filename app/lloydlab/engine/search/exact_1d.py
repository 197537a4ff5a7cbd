"""Exact k-means for one feature, where each cluster is a run of the sorted values."""

from typing import NamedTuple

import numpy as np

from lloydlab.engine.arrays import Floats, Integers
from lloydlab.engine.jit import kernel
from lloydlab.errors import BadInput
from lloydlab.progress import ProgressCallback, no_progress, portion

# Set by `benchmarks.defaults drawn`.
BINS_PER_CLUSTER = 64
LONG = 8  # With this many values for each bin, a guess from the bins pays.


class _Runs(NamedTuple):
    edges: Integers  # run r holds the sorted values edges[r] to edges[r + 1] - 1
    means: Floats
    cost: float


def solve_1d(values: Floats, weights: Floats | None, k: int, watch: ProgressCallback = no_progress) -> Floats:
    """The k x 1 centroids of least cost, ascending. O(n) memory.

    Charging a price for each cluster takes k out of the dynamic programme (Grønlund et al. 2017), so the time is
    about a dozen passes of O(n log n) at any k. We look for the price at which k clusters are best. On a long column a
    first guess usually makes that one pass.
    """
    values = np.asarray(values, np.float64).ravel()
    if weights is None:
        distinct, mass = np.unique(values, return_counts=True)
    else:
        distinct, place = np.unique(values[weights > 0], return_inverse=True)
        mass = np.bincount(place, weights[weights > 0])
    if k > len(distinct):
        raise BadInput(f"K is {k}, but only {len(distinct)} values differ. Choose {len(distinct)} or fewer.")
    return _best_runs(distinct, mass.astype(np.float64), k, watch).means[:, None]


def _best_runs(values: Floats, mass: Floats, k: int, watch: ProgressCallback) -> _Runs:
    n = len(values)
    few, many = _measure(values, mass, np.array([0, n])), _Runs(np.arange(n + 1), values, 0.0)
    guess = _likely_price(values, mass, k, watch) if k > 1 and n > LONG * BINS_PER_CLUSTER * k else 0
    while len(few.means) < k < len(many.means):
        watch(len(few.means) / len(many.means))
        price = guess or (few.cost - many.cost) / (len(many.means) - len(few.means))
        found = _measure(values, mass, _best_edges(values, mass, price))
        if not guess and not len(few.means) < len(found.means) < len(many.means):
            return _measure(values, mass, _splice(few.edges, many.edges, k))
        few, many, guess = (found, many, 0) if len(found.means) <= k else (few, found, 0)
    return few if len(few.means) == k else many


def _likely_price(values: Floats, mass: Floats, k: int, watch: ProgressCallback) -> float:
    """A price at which k clusters are best for bins of the values. It nearly always is for the values too."""
    n_bins = BINS_PER_CLUSTER * k
    by_width = values.searchsorted(np.linspace(values[0], values[-1], n_bins))
    edges = np.union1d(by_width, np.linspace(0, len(values), n_bins).astype(np.int64))
    means, masses = _measure(values, mass, edges).means, np.add.reduceat(mass, edges[:-1])
    fewer, more = (_best_runs(means, masses, other, portion(watch, 0, 0)).cost for other in (k - 1, k + 1))
    return (fewer - more) / 2


def _measure(values: Floats, mass: Floats, edges: Integers) -> _Runs:
    starts, lengths = edges[:-1], np.diff(edges)
    offsets = values - np.repeat(values[starts], lengths)
    shifts = np.add.reduceat(mass * offsets, starts) / np.add.reduceat(mass, starts)
    cost = float((mass * (offsets - np.repeat(shifts, lengths)) ** 2).sum())
    return _Runs(edges, values[starts] + shifts, cost)


def _splice(few: Integers, many: Integers, k: int) -> Integers:
    """k runs, from two solutions that tie at one price: switch over where a run of `many` lies within one of `few`."""
    extra = k - (len(few) - 1)
    run = int(np.argmax(many[extra + 1 : k + 1] <= few[1:]))
    return np.concatenate((many[: run + extra + 1], few[run + 1 :]))


@kernel
def _best_edges(values: Floats, weights: Floats, price: float) -> Integers:
    """The edges of the runs that make cost + price * runs least."""
    n = len(values)
    is_edge = np.zeros(n + 1, np.bool_)
    is_edge[0] = True
    start = 0
    for end in range(1, n + 1):
        # No run spans a gap that costs more than a new run does. Solving each side about its own
        # middle keeps the digits of values that lie close together and far from the rest.
        if end == n or (values[end] - values[end - 1]) ** 2 > price * (1 / weights[end] + 1 / weights[end - 1]):
            previous = _last_run_starts(values[start:end] - values[(start + end) // 2], weights[start:end], price)
            edge = end - start
            while edge > 0:
                is_edge[start + edge] = True
                edge = previous[edge]
            start = end
    return np.flatnonzero(is_edge)


@kernel
def _last_run_starts(values: Floats, weights: Floats, price: float) -> Integers:
    """For each prefix, where the last run of its best solution starts (Hirschberg and Larmore 1987).

    Once a later start beats an earlier one it does so for every longer prefix. So a queue holds the starts that
    can still win, each with the prefix from which it does.
    """
    n = len(values)
    mass, moment = np.zeros(n + 1), np.zeros(n + 1)
    mass[1:], moment[1:] = np.cumsum(weights), np.cumsum(weights * values)
    best = np.zeros(n + 1)  # less the prefix's sum of squares, which is the same for all its solutions
    previous, queue, wins_from = np.zeros(n + 1, np.int64), np.zeros(n + 1, np.int64), np.zeros(n + 1, np.int64)

    def total(start: int, end: int) -> float:
        return float(best[start] + price - (moment[end] - moment[start]) ** 2 / (mass[end] - mass[start]))

    head = tail = 0
    for end in range(1, n + 1):
        while head < tail and wins_from[head + 1] <= end:
            head += 1
        previous[end] = queue[head]
        best[end] = total(queue[head], end)
        if end == n or total(end, n) > total(queue[tail], n):
            continue
        while tail > head and wins_from[tail] > end:
            if total(end, wins_from[tail]) > total(queue[tail], wins_from[tail]):
                break
            tail -= 1
        loses, stride = max(end, wins_from[tail]), 1  # gallop to the prefix at which `end` overtakes, then bisect
        while loses + stride <= n and total(end, loses + stride) > total(queue[tail], loses + stride):
            loses += stride
            stride *= 2
        while stride > 1:
            stride //= 2
            if loses + stride <= n and total(end, loses + stride) > total(queue[tail], loses + stride):
                loses += stride
        if loses < n:
            tail += 1
            queue[tail], wins_from[tail] = end, loses + 1
    return previous
