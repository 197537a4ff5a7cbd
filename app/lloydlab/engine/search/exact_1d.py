"""Exact k-means for one feature, where each cluster is a run of the sorted values."""

from typing import NamedTuple

import numpy as np

from lloydlab.engine.arrays import Floats, Integers
from lloydlab.engine.jit import kernel
from lloydlab.errors import BadInput
from lloydlab.progress import ProgressCallback, no_progress


class _Runs(NamedTuple):
    edges: Integers  # run r holds the sorted values edges[r] to edges[r + 1] - 1
    means: Floats
    cost: float


def solve_1d(values: Floats, weights: Floats | None, k: int, watch: ProgressCallback = no_progress) -> Floats:
    """The k x 1 centroids of least cost, ascending. Weights are positive. O(n) memory.

    Charging a price for each cluster takes k out of the dynamic programme (Grønlund et al. 2017), so the time is
    about a dozen passes of O(n log n) at any k. We look for the price at which k clusters are best.
    """
    distinct, place = np.unique(np.asarray(values, np.float64).ravel(), return_inverse=True)
    mass = np.bincount(place, weights).astype(np.float64)
    n = len(distinct)
    if k > n:
        raise BadInput(f"K is {k}, but only {n} values differ. Choose {n} or fewer.")

    def measure(edges: Integers) -> _Runs:
        starts, lengths = edges[:-1], np.diff(edges)
        offsets = distinct - np.repeat(distinct[starts], lengths)
        shifts = np.add.reduceat(mass * offsets, starts) / np.add.reduceat(mass, starts)
        cost = float((mass * (offsets - np.repeat(shifts, lengths)) ** 2).sum())
        return _Runs(edges, distinct[starts] + shifts, cost)

    few, many = measure(np.array([0, n])), measure(np.arange(n + 1))
    while len(few.means) < k < len(many.means):
        watch(len(few.means) / len(many.means))
        price = (few.cost - many.cost) / (len(many.means) - len(few.means))
        found = measure(_best_edges(distinct, mass, price))
        if not len(few.means) < len(found.means) < len(many.means):
            return measure(_splice(few.edges, many.edges, k)).means[:, None]
        few, many = (found, many) if len(found.means) <= k else (few, found)
    return (few if len(few.means) == k else many).means[:, None]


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
