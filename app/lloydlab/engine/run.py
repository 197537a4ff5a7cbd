"""A whole run: the start, Lloyd's algorithm, then the search."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

import numpy as np

from lloydlab.engine.assignment import Assignment, nearest
from lloydlab.engine.lloyd import lloyd
from lloydlab.engine.metrics.contingency import contingency
from lloydlab.engine.plan import Plan, Step
from lloydlab.engine.points import Points
from lloydlab.engine.search.driver import leaders
from lloydlab.engine.search.genetic import ROUNDING
from lloydlab.engine.search.race import converge
from lloydlab.engine.starts import start
from lloydlab.progress import Cancelled, ProgressCallback, no_progress, portion


def steps(
    points: Points, plan: Plan, *, after: Step | None = None, watch: ProgressCallback = no_progress
) -> Iterator[Step]:
    """A run's iterations, each worked out when it is asked for. Resuming `after` one changes no bit of the rest.

    Whether Lloyd's final step is the last depends on the search, so the search runs before that step is yielded.
    """
    return _run(points, plan, after, True, watch)


def fit(points: Points, plan: Plan, watch: ProgressCallback = no_progress) -> Step:
    """The last of `steps`, without measuring those before it, and so without a `moved_cost`."""
    *_, last = _run(points, plan, None, False, watch)
    return last


def _run(points: Points, plan: Plan, after: Step | None, every_step: bool, watch: ProgressCallback) -> Iterator[Step]:
    if after is not None and after.last:
        return
    share = {"none": 1.0, "quick": 0.2, "thorough": 0.02}[plan.search]
    end = after
    if end is None or end.stop_reason is None:
        origin = after or start(points, plan, portion(watch, 0, share / 3))
        following = portion(watch, share / 3, share)
        for end in lloyd(Assignment(points), origin, plan, every_step=every_step, watch=following):
            if not end.last:
                yield end
    assert end is not None
    better, is_stopped = improve(points, plan, end, portion(watch, share, 1))
    if end is not after:
        yield replace(end, last=False) if better else replace(end, search_stopped=is_stopped)
    if better:
        yield replace(better, search_stopped=is_stopped)


def improve(points: Points, plan: Plan, end: Step, watch: ProgressCallback = no_progress) -> tuple[Step | None, bool]:
    """The iteration that the search adds after Lloyd's final step, or None if that is a fixed point as good.

    Also whether the search was stopped. A thorough one can be, once it has the quick one's result: never before.
    """
    if plan.search == "none":
        return None, False
    found = leaders(points, plan.k, plan.seed, plan.search, watch)
    best, is_stopped = next(found), True
    if end.stop_reason != "converged" and end.cost < best.cost:
        best = converge(points, end.centroids)
    with suppress(Cancelled):
        for leader in found:
            best = min(best, leader, key=lambda step: step.cost)
        is_stopped = False
    if end.stop_reason == "converged" and best.cost >= end.cost * (1 - ROUNDING):
        return None, is_stopped
    return match_labels(end, best, points), is_stopped


def match_labels(end: Step, best: Step, points: Points) -> Step:
    """`best` as the step after `end`, its clusters numbered so that rows keep their number where they can."""
    k = len(end.centroids)
    before = nearest(points, end.centroids) if end.labels is None else end.labels
    assert best.labels is not None
    olds, news, n_shared = contingency(before, best.labels)
    # The largest overlaps are matched first. A centroid that is left over shares no row with its new cluster.
    order = np.full(k, -1)
    free = set(range(k))
    for old, new in np.column_stack([olds, news])[np.argsort(-n_shared, kind="stable")].tolist():
        if order[old] < 0 and new in free:
            order[old] = new
            free.remove(new)
    order[order < 0] = sorted(free)
    # A row midway between two centroids goes to the lower number, so renumbering can move it: converge again.
    found = converge(points, best.centroids[order])
    landed = nearest(Points(found.centroids), end.centroids)
    return replace(
        found,
        iteration=end.iteration + 1,
        n_changed=int(np.count_nonzero(before != found.labels)),
        emptied=(),
        jumped=tuple(np.flatnonzero(landed != np.arange(k)).tolist()),
        stop_reason="search",
    )
