"""A t-SNE map (van der Maaten and Hinton 2008) of a sample of the rows, by scikit-learn."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from lloydlab.analysis.clustering import Prepared, once_a_matrix
from lloydlab.analysis.plotting.axes import Axes, Axis, axis_choices
from lloydlab.analysis.plotting.downsample import display_sample
from lloydlab.engine.arrays import Floats
from lloydlab.engine.assignment import nearest
from lloydlab.engine.points import Points
from lloydlab.errors import BadInput
from lloydlab.progress import ProgressCallback, no_progress

N_ROWS, MIN_ROWS, N_COMPONENTS, N_ITERATIONS, PERPLEXITY = 5000, 10, 50, 500, 30
NAMES = "Map 1", "Map 2"
CAVEAT = "This t-SNE map keeps near rows near. Its distances are not the ones that were clustered."


@dataclass(frozen=True)
class Map:
    rows: list[int]
    """Of the matrix."""
    positions: list[list[float]]


def tsne(points: Points, watch: ProgressCallback = no_progress) -> Map:
    """Of the first 50 principal components, as its authors advise. O(n log n) for each iteration."""
    from sklearn.decomposition import PCA
    from sklearn.manifold import TSNE

    rows = display_sample(points, N_ROWS)
    matrix = points.matrix[rows] - points.centre
    if points.n_distinct(MIN_ROWS) < MIN_ROWS or points.n_features < 2:
        raise BadInput(f"A map needs {MIN_ROWS} different rows and two columns. Draw the columns themselves.")
    matrix = (matrix / np.abs(matrix).max()).astype(np.float32)
    if min(matrix.shape) > N_COMPONENTS:
        matrix = PCA(N_COMPONENTS, copy=False, random_state=0).fit_transform(matrix)
    watch(0)
    rate = _watched(max(len(rows) / 48, 50), watch)  # scikit-learn's own "auto"
    method = TSNE(perplexity=min(PERPLEXITY, len(rows) / 4), learning_rate=rate, max_iter=N_ITERATIONS, random_state=0)
    return Map(rows.tolist(), method.fit_transform(matrix).astype(np.float64).round(3).tolist())


@once_a_matrix
def map_of(prepared: Prepared) -> Map:
    return tsne(prepared.points)


def _watched(rate: float, watch: ProgressCallback) -> float:
    """TSNE takes no callback, but multiplies by its learning rate once an iteration. A test holds it to that."""
    n_done = 0

    class Rate(float):
        def __mul__(self, gradient: Any) -> Any:
            nonlocal n_done
            n_done += 1
            watch(min(n_done / N_ITERATIONS, 1))
            return rate * gradient

    return Rate(rate)


@dataclass(frozen=True, eq=False, kw_only=True)
class MapAxes(Axes):
    """A centroid, or a row that is not on the map, is drawn where the nearest row that is on it lies."""

    anchors: Floats
    positions: Floats

    def project(self, points: ArrayLike) -> Floats:
        return self.positions[nearest(Points(points), self.anchors)]

    def unproject(self, places: ArrayLike) -> Floats:
        raise BadInput("A place on the map stands for no one point. Place centroids on the columns or the components.")


def map_axes(prepared: Prepared, found: Map) -> MapAxes:
    rows, unused = np.array(found.rows), np.empty(0)
    return MapAxes(
        [Axis(name, name) for name in NAMES],
        axis_choices(prepared),
        unused,
        unused,
        [None, None],
        rows,
        anchors=prepared.points.rows(rows),
        positions=np.array(found.positions),
    )
