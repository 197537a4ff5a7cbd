"""How one column's values are spread in each cluster."""

from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from lloydlab.analysis.clustering import Clustering
from lloydlab.analysis.explain.levels import level_counts
from lloydlab.analysis.explain.profile import kind_of, present_by_cluster
from lloydlab.engine.arrays import Floats

N_BINS, N_LEVELS = 30, 12


@dataclass(frozen=True)
class Box:
    minimum: float
    lower_fence: float
    """The least value within 1.5 interquartile ranges of the quartiles."""
    q1: float
    median: float
    q3: float
    upper_fence: float
    maximum: float


@dataclass(frozen=True)
class Distribution:
    """Of every row, in the file's units. Dates are days since 1970."""

    name: str
    kind: Literal["number", "date", "category"]
    counts: list[list[int]]
    """(K, bins or levels)."""
    n_missing: list[int]
    levels: list[str] = field(default_factory=list)
    edges: list[float] = field(default_factory=list)
    """One more than there are bins."""
    log: bool = False
    """Whether the bins are equal on a log axis, as they are for a positive column that was clustered on one."""
    boxes: list[Box | None] = field(default_factory=list)
    """None for a cluster without values. A category has no boxes."""


def distribution(clustering: Clustering, name: str) -> Distribution:
    """A histogram and a box for each cluster or, for a column without numbers, the counts of its commonest values."""
    column, sizes = clustering.table.column(name), clustering.step.sizes
    if column.minimum is None or column.maximum is None:
        levels, counts = level_counts(clustering, name, N_LEVELS)
        return Distribution(name, "category", counts.tolist(), (sizes - counts.sum(1)).tolist(), levels)

    groups = [np.sort(group) for group in present_by_cluster(clustering, name)]
    low, high = column.minimum, column.maximum
    log = 0 < low < high and any(f.name == name and f.log_unit is not None for f in clustering.recipe.features)
    if log:
        edges = np.geomspace(low, high, N_BINS + 1)
    elif high - low < 1e15 and all((group == np.rint(group)).all() for group in groups):
        width = (high - low) // N_BINS + 1  # Each bin holds equally many whole numbers, or the bars would form a comb.
        edges = low - 0.5 + width * np.arange((high - low) // width + 2)
    else:
        edges = np.linspace(low, high, N_BINS + 1)
    counts = np.array([np.diff(group.searchsorted(edges[1:-1]), prepend=0, append=len(group)) for group in groups])
    boxes = [_box(group) if len(group) else None for group in groups]
    n_missing = (sizes - counts.sum(1)).tolist()
    return Distribution(name, kind_of(column), counts.tolist(), n_missing, [], edges.tolist(), log, boxes)


def _box(ordered: Floats) -> Box:
    q1, median, q3 = quantiles(ordered, 5)[1:4].tolist()
    reach = 1.5 * (q3 - q1)
    inside = ordered[ordered.searchsorted(q1 - reach) : ordered.searchsorted(q3 + reach, "right")]
    return Box(float(ordered[0]), float(inside[0]), q1, median, q3, float(inside[-1]), float(ordered[-1]))


def quantiles(ordered: Floats, n: int) -> Floats:
    """`n` evenly spaced quantiles of sorted values, from the least to the greatest."""
    return np.asarray(np.interp(np.linspace(0, len(ordered) - 1, n), np.arange(len(ordered)), ordered))
