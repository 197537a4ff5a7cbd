"""Lloyd's algorithm on rows that Dask holds in partitions. Dask maps a function over them, and we add up the answers.

No task keeps any state, so Dask may run one again or elsewhere, and the sums are exact, so their order is irrelevant.
"""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any, TypeVar

import dask.array as da
import numpy as np
from dask.base import compute
from dask.delayed import delayed
from distributed import get_client

from lloydlab.analysis.choose_k.choice import Choice
from lloydlab.engine import run
from lloydlab.engine.arrays import Floats, Integers, Labels, frozen
from lloydlab.engine.assignment import Assignment, assigned, nearest
from lloydlab.engine.kernels.sums import ladder
from lloydlab.engine.lloyd import FarRow, lloyd
from lloydlab.engine.plan import Plan, Step
from lloydlab.engine.points import Points
from lloydlab.engine.starts import start
from lloydlab.engine.threads import one_thread
from lloydlab.errors import BadInput
from lloydlab.progress import ProgressCallback, no_progress, portion

SAMPLE_ROWS, SAMPLE_CELLS = 200_000, 20_000_000

T = TypeVar("T")
Block = Any
"""A delayed float64 matrix (rows, d), which may have no rows."""


def each(function: Callable[..., T], *arguments: Sequence[Any]) -> list[T]:
    """As `map`, on Dask's workers."""
    task = delayed(_on_one_thread, pure=False)
    return list(compute(*(task(function, *own) for own in zip(*arguments, strict=True))))


def _on_one_thread(function: Callable[..., T], *arguments: Any) -> T:
    """Dask already runs a task for each CPU."""
    with one_thread():
        return function(*arguments)


def sample_size(n_features: int) -> int:
    return max(min(SAMPLE_ROWS, SAMPLE_CELLS // n_features), SAMPLE_ROWS // 100)


class Partitions:
    """The `Rows` of Lloyd's algorithm for delayed blocks. It serves one run at a time.

    On a cluster the blocks stay with the workers, in memory or spilled to disk. Without one, each pass makes them anew.
    """

    def __init__(self, blocks: Sequence[Block]) -> None:
        with suppress(ValueError):  # There is no cluster.
            blocks = get_client().persist(list(blocks))
        found = each(_shape_and_span, blocks, range(len(blocks)))
        self.lengths = [shape[0] for shape, _ in found]
        self.n_rows, self.n_features = sum(self.lengths), found[0][0][1]
        if not self.n_rows:
            raise BadInput("No partition has any rows. Give a table with at least one.")
        self._blocks = [block for block, n_rows in zip(blocks, self.lengths, strict=True) if n_rows]
        spans = np.array([span for _, span in found if span])
        self.grids = ladder(spans.min(), spans.max(), self.n_rows)
        self._centroids: Floats | None = None
        self._sizes: Integers = np.empty(0, np.int64)

    def sample(self, seed: int) -> Points:
        """Rows drawn evenly from the whole table, in its order. How it is partitioned makes no difference."""
        n_drawn = min(sample_size(self.n_features), self.n_rows)
        rows = np.sort(np.random.default_rng([seed, 10]).choice(self.n_rows, n_drawn, replace=False))
        starts = np.cumsum([0, *filter(None, self.lengths)])
        picks = [
            own - first for own, first in zip(np.split(rows, rows.searchsorted(starts[1:-1])), starts, strict=False)
        ]
        return Points(np.concatenate(each(np.ndarray.__getitem__, self._blocks, picks)))

    def fit(self, plan: Plan, sample: Points, watch: ProgressCallback = no_progress) -> Step:
        """The start and the search on the sample, then Lloyd's algorithm on every row."""
        first = portion(watch, 0, 0.2)
        origin = start(sample, plan, first) if plan.search == "none" else run.fit(sample, plan, first).centroids
        self._centroids = None
        return next(lloyd(self, origin, plan, every_step=False, watch=portion(watch, 0.2, 1)))

    def reassign(self, centroids: Floats) -> tuple[Floats, int]:
        sums, n_changed, sizes = zip(*self._map(_reassign, self._centroids, centroids, self.grids), strict=True)
        self._centroids, self._sizes = centroids, np.sum(sizes, axis=0)
        return np.sum(sums, axis=0), sum(n_changed)

    def cost(self, centroids: Floats) -> float:
        return float(np.sum(self._map(_cost, self._centroids, centroids)))

    def sizes(self, k: int) -> Integers:
        return frozen(self._sizes)

    def labels(self) -> None:
        """They need not fit in one memory: see `lazy_labels`."""

    def farthest(self, centroids: Floats, n: int) -> list[FarRow]:
        found = self._map(_farthest, self._centroids, centroids, n)
        return sorted((far_row for far_rows in found for far_row in far_rows), key=lambda far_row: -far_row.distance)[
            :n
        ]

    def _map(self, function: Callable[..., T], *shared: Any) -> list[T]:
        return each(function, self._blocks, *([value] * len(self._blocks) for value in shared))


def blocks_of(X: Any) -> list[Block]:
    """The partitions of a Dask array or data frame."""
    if X.ndim != 2 or not X.shape[1]:
        raise BadInput("The data is not a table of rows and columns. Give a two-dimensional array or a data frame.")
    if isinstance(X, da.Array):
        parts, columns = (X if X.numblocks[1] == 1 else X.rechunk({1: -1})).to_delayed().ravel(), None
    else:
        parts, columns = X.to_delayed(), tuple(X.columns)
    return [delayed(_matrix)(part, index, X.shape[1], columns) for index, part in enumerate(parts)]


def lazy_labels(X: Any, centroids: Floats) -> Any:
    """Each row's nearest centroid, as a Dask array in X's blocks. Dask may have merged a data frame's partitions."""
    labels = [delayed(_on_one_thread)(_nearest, block, centroids) for block in blocks_of(X)]
    lengths = X.chunks[0] if isinstance(X, da.Array) else [np.nan] * len(labels)
    return da.concatenate([da.from_delayed(own, (n,), np.int32) for own, n in zip(labels, lengths, strict=True)])


def _matrix(part: Any, index: int, n_features: int, columns: tuple[Any, ...] | None) -> Floats:
    if not len(part):
        return np.empty((0, n_features))
    found, wanted = (list(part.columns), list(columns)) if columns else (part.shape[1], n_features)
    if found != wanted:
        raise BadInput(f"Partition {index} has other columns: {found}, not {wanted}. Give each the same ones.")
    try:
        return np.ascontiguousarray(part, np.float64)
    except (TypeError, ValueError) as error:
        raise BadInput(
            f"Partition {index} holds more than numbers ({error}). Select the columns to cluster."
        ) from error


def _shape_and_span(matrix: Floats, index: int) -> tuple[tuple[int, ...], tuple[float, float] | None]:
    try:
        return matrix.shape, Points(matrix).span if len(matrix) else None
    except BadInput as error:
        raise BadInput(f"Partition {index}: {error}") from error


def _reassign(matrix: Floats, before: Floats | None, centroids: Floats, grids: Floats) -> tuple[Floats, int, Integers]:
    """The labels of `before` are found again. That leaves bounds with which most rows skip the second pass."""
    rows = Assignment(Points(matrix), grids)
    if before is not None:
        rows.reassign(frozen(before))
    return *rows.reassign(frozen(centroids)), rows.sizes(len(centroids))


def _cost(matrix: Floats, present: Floats, centroids: Floats) -> float:
    return assigned(Points(matrix), present).cost(frozen(centroids))


def _farthest(matrix: Floats, present: Floats, centroids: Floats, n: int) -> list[FarRow]:
    far_rows = assigned(Points(matrix), present).farthest(frozen(centroids), n)
    return [far_row._replace(values=far_row.values.copy()) for far_row in far_rows]


def _nearest(matrix: Floats, centroids: Floats) -> Labels:
    return nearest(Points(matrix), centroids) if len(matrix) else np.empty(0, np.int32)


def scaled_up(choice: Choice, n_sampled: int, n_rows: int) -> Choice:
    """A sample's choice with the costs that it implies for all the rows, and a sentence that says so."""
    if n_sampled == n_rows:
        return choice
    sentence = f"Every figure is from a sample of {n_sampled:,} of the {n_rows:,} rows, with costs scaled up to all."
    costs = [cost * n_rows / n_sampled for cost in choice.costs]
    return replace(choice, costs=costs, reason=f"{sentence} {choice.reason}")
