"""Each row's distance to every centroid: the answer key to working an iteration by hand."""

from dataclasses import dataclass

import numpy as np

from lloydlab.analysis.clustering import Clustering
from lloydlab.analysis.explain.rows import point_labels
from lloydlab.engine.arrays import Floats
from lloydlab.engine.assignment import nearest
from lloydlab.engine.plan import Step
from lloydlab.errors import OverLimit

MAX_ROWS = 200


@dataclass(frozen=True)
class Distances:
    title: str
    note: str
    names: list[str]
    """Of the rows."""
    distances: list[list[float]]
    """(rows, K)."""
    labels: list[int]
    moved: list[bool]
    """Whether the row has changed cluster since the iteration before."""


def distances(clustering: Clustering) -> Distances:
    found, labels = distances_at(clustering, clustering.step), clustering.labels
    before = nearest(clustering.points, clustering.history[-2:][0].centroids)
    is_plain = clustering.recipe.scale == "none" and clustering.recipe.distance == "euclidean"
    note = "In the file's units." if is_plain else "After scaling. To work in the file's units, set Scaling to None."
    title = f"{step_name(clustering.step)}: from each row to each centroid"
    return Distances(
        title, note, names_of_rows(clustering), found.tolist(), labels.tolist(), (before != labels).tolist()
    )


def distances_at(clustering: Clustering, step: Step) -> Floats:
    if (n_rows := clustering.points.n_rows) > MAX_ROWS:
        raise OverLimit(f"Every distance is listed for up to {MAX_ROWS} rows, and there are {n_rows:,}. Use fewer.")
    return np.column_stack([np.linalg.norm(clustering.points.matrix - each, axis=1) for each in step.centroids])


def names_of_rows(clustering: Clustering) -> list[str]:
    return point_labels(clustering.table, clustering.kept) or [str(row + 1) for row in clustering.kept.tolist()]


def step_name(step: Step) -> str:
    return "Search" if step.stop_reason == "search" else f"Iteration {step.iteration}"
