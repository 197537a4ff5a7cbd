"""Lloyd's algorithm (1982), as one generator of steps over rows that may be anywhere."""

from collections.abc import Iterator
from itertools import count
from typing import NamedTuple, Protocol

import numpy as np

from lloydlab.engine.arrays import Floats, Integers, Labels, frozen
from lloydlab.engine.kernels.sums import means, transfer
from lloydlab.engine.plan import Plan, Step, StopReason
from lloydlab.progress import ProgressCallback, no_progress


class FarRow(NamedTuple):
    """A row that may be given to an empty cluster."""

    distance: float
    cluster: int
    weight: float
    values: Floats


class Rows(Protocol):
    """A table whose rows remember their cluster. Every answer can be put together from the table's partitions."""

    grids: Floats

    def reassign(self, centroids: Floats) -> tuple[Floats, int]:
        """Give each row to its nearest centroid. Returns the clusters' exact sums, and how many rows moved."""

    def cost(self, centroids: Floats) -> float:
        """The cost of these centroids, with each row left in its present cluster."""

    def sizes(self, k: int) -> Integers:
        """The number of rows in each cluster."""

    def labels(self) -> Labels | None:
        """Each row's cluster, if that fits in memory."""

    def farthest(self, centroids: Floats, n: int) -> list[FarRow]:
        """The n rows of some weight that are farthest from their own centroid, but not on it. Farthest first."""


def lloyd(
    rows: Rows, start: Floats | Step, plan: Plan, *, every_step: bool = True, watch: ProgressCallback = no_progress
) -> Iterator[Step]:
    """The iterations from given centroids, or those after a given step, until one meets a stop condition.

    Without `every_step`, only that one is measured and yielded. Its bits are the same either way.
    """
    centroids = frozen(np.array(start.centroids if isinstance(start, Step) else start, np.float64, order="C"))
    sums, _ = rows.reassign(centroids)
    if isinstance(start, Step):
        first, cost = start.iteration + 1, start.cost
    else:
        first, cost = 1, rows.cost(centroids) if every_step or plan.tol else np.inf
        if every_step:
            yield Step(iteration=0, centroids=centroids, cost=cost, sizes=rows.sizes(plan.k), labels=rows.labels())

    for iteration in count(first):
        watch(iteration / (iteration + 30))  # Nobody knows how many there will be.
        centroids, emptied, saved = _move(rows, sums, centroids)
        moved_cost = max(rows.cost(centroids) - saved, 0) if every_step else None
        sums, n_changed = rows.reassign(centroids)

        previous_cost = cost
        if plan.tol:
            cost = rows.cost(centroids)
        reason: StopReason | None = None
        if n_changed == 0 and not emptied:
            reason = "converged"
        elif plan.tol and previous_cost - cost < plan.tol * previous_cost:
            reason = "tol"
        elif iteration >= plan.max_iter:
            reason = "max_iter"

        if every_step or reason:
            cost = cost if plan.tol else rows.cost(centroids)
            yield Step(
                iteration=iteration, centroids=centroids, cost=cost, sizes=rows.sizes(plan.k), labels=rows.labels(),
                n_changed=n_changed, moved_cost=moved_cost, emptied=emptied, stop_reason=reason, last=bool(reason),
            )  # fmt: skip
        if reason:
            return


def _move(rows: Rows, sums: Floats, centroids: Floats) -> tuple[Floats, tuple[int, ...], float]:
    """Move each centroid to its rows' mean. As in scikit-learn, empty clusters first take the farthest rows.

    Also returns those clusters, and what their rows would have cost had they stayed.
    """
    moved, n_empty = means(sums, centroids)
    if not n_empty:
        return frozen(moved), (), 0.0
    empty = np.flatnonzero(sums[:, :, -1].sum(axis=1) == 0).tolist()
    far_rows = rows.farthest(centroids, n_empty)
    sums = sums.copy()
    for cluster, far_row in zip(empty, far_rows, strict=False):
        transfer(sums, far_row.cluster, cluster, np.array([far_row.values]), far_row.weight, rows.grids)
    moved, _ = means(sums, centroids)
    saved = sum(
        far_row.weight * float(np.square(far_row.values - moved[far_row.cluster]).sum()) for far_row in far_rows
    )
    return frozen(moved), tuple(empty[: len(far_rows)]), saved
