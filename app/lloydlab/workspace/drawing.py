"""What the scatter draws: a scene of points, sent once, and then a small frame for each iteration."""

from dataclasses import dataclass, field

import numpy as np

from lloydlab.analysis.clustering import check_cluster
from lloydlab.analysis.explain.images import pictures
from lloydlab.analysis.explain.notes import advice
from lloydlab.analysis.plotting.axes import Axes, display_axes, flat_axes
from lloydlab.analysis.plotting.colouring import Colouring, colouring
from lloydlab.analysis.plotting.downsample import display_sample
from lloydlab.analysis.plotting.scatter import Scene, coordinate_texts, scene_of
from lloydlab.analysis.plotting.tsne import map_axes
from lloydlab.analysis.plotting.voronoi import voronoi
from lloydlab.engine.arrays import Floats
from lloydlab.engine.assignment import nearest
from lloydlab.engine.plan import Step, StepFacts
from lloydlab.engine.points import Points
from lloydlab.errors import BadInput
from lloydlab.settings.fields import Checked
from lloydlab.tables.cells import Indexes
from lloydlab.workspace import iterations, matrices, sessions
from lloydlab.workspace.maps import map_of
from lloydlab.workspace.sessions import Session
from lloydlab.workspace.store import Store

ROWS_3D = 20_000
ROWS_FLAT = 4_000  # A flat plot is SVG, because Plotly's flat WebGL needs a looser content security policy.
MAX_TERRITORIES = 100


@dataclass(frozen=True)
class View(Checked):
    axes: list[str] = field(default_factory=list)
    """Up to three of a scene's `choices`. By default the features themselves, or their principal components."""
    flat: bool = False
    """At most two axes."""
    map: bool = False
    """A t-SNE map, in place of the axes. The answer waits for its job."""


@dataclass(frozen=True, kw_only=True)
class DrawnStep(StepFacts):
    positions: list[list[float]]
    sizes: list[int]


@dataclass(frozen=True)
class Frame:
    path: list[DrawnStep]
    """The iterations from `since` to this one."""
    position_texts: list[list[str]]
    """For each axis, this iteration's centroids as people read them."""
    labels: list[int]
    """The cluster of each of the scene's rows."""
    territories: list[list[list[float]]] | None
    """With exactly two features, the corners of each centroid's Voronoi cell."""
    advice: str | None
    """Why `scale="auto"` might do better."""
    pictures: list[str]
    """Where the rows are images, each centroid as the address of a PNG."""


@dataclass(frozen=True)
class Edit(Checked):
    cluster: int | None = None
    """The centroid to move or remove. Without it, one is added."""
    at: list[float] | None = None
    """Where it goes, on the flat view's axes. Without it, it is removed."""


@dataclass(frozen=True)
class Placed:
    centroids: list[list[float]]
    scaled: bool
    """Whether they are in the scaled space, as they must be to keep a category's mix of levels."""


@dataclass(frozen=True)
class _Drawn:
    axes: Axes
    sample: Indexes
    points: Points


def _drawn(store: Store, session: Session, view: View) -> _Drawn:
    def build() -> _Drawn:
        data = sessions.prepared(store, session)
        matrix = data.points.matrix
        if view.map:
            axes: Axes = map_axes(data, map_of(store, session))
        else:
            axes = (flat_axes if view.flat else display_axes)(data, view.axes or None)
        sample = axes.sample
        if sample is None:
            sample = display_sample(data.points, ROWS_3D if len(axes.axes) == 3 else ROWS_FLAT)
        points = data.points if len(sample) == len(matrix) else Points(matrix[sample])
        return _Drawn(axes, sample, points)

    def size(drawn: _Drawn) -> int:
        return 0 if drawn.points is sessions.prepared(store, session).points else drawn.points.n_bytes

    key = session.dataset_id, "drawn", session.recipe_id, tuple(view.axes), view.flat, view.map
    return store.cache.get(key, build, size, parent=matrices.key(session.dataset_id, session.recipe_id))


def axes_of(store: Store, session: Session, view: View) -> Axes:
    return _drawn(store, session, view).axes


def scene(store: Store, session: Session, view: View) -> Scene:
    drawn = _drawn(store, session, view)
    return scene_of(sessions.prepared(store, session), drawn.axes, drawn.sample)


def scene_of_rows(store: Store, session: Session, view: View, rows: list[int]) -> Scene | None:
    data = sessions.prepared(store, session)
    places = data.kept.searchsorted(rows).clip(max=len(data.kept) - 1)
    places = places[data.kept[places] == rows]
    return scene_of(data, _drawn(store, session, view).axes, places) if len(places) else None


def coloured(store: Store, session: Session, view: View, column: str) -> Colouring:
    data = sessions.prepared(store, session)
    return colouring(data.table, column, data.kept[_drawn(store, session, view).sample])


def frame(store: Store, session: Session, view: View, step: Step, since: int) -> Frame:
    data, drawn = sessions.prepared(store, session), _drawn(store, session, view)
    earlier = iterations.stored(store, session, since, step.iteration - 1) if since < step.iteration else []
    path = [DrawnStep(**s.facts(), positions=drawn.axes.project(s.centroids).tolist()) for s in [*earlier, step]]
    coordinates = zip(drawn.axes.features, drawn.axes.project(step.centroids).T, strict=True)
    texts = [coordinate_texts(data, feature, values) for feature, values in coordinates]
    sizes = step.sizes.tolist() if step.stop_reason else []  # An early lopsided split says nothing of the data.
    labels = nearest(drawn.points, step.centroids).tolist()
    territories, advised = _territories(drawn, step.centroids), advice(data.table, data.recipe, sizes)
    return Frame(path, texts, labels, territories, advised, pictures(data, step.centroids))


def _territories(drawn: _Drawn, centroids: Floats) -> list[list[list[float]]] | None:
    if centroids.shape[1] != 2 or drawn.axes.directions.shape != (2, 2) or len(centroids) > MAX_TERRITORIES:
        return None
    points = np.vstack([drawn.points.matrix, centroids])
    low, high = points.min(axis=0), points.max(axis=0)
    margin = (high - low) * (0.1 if any(axis.log for axis in drawn.axes.axes) else 1)  # Undoing a log could overflow.
    return [drawn.axes.project(corners).tolist() for corners in voronoi(centroids, low - margin, high + margin)]


def place(store: Store, session: Session, view: View, step: Step, edits: list[Edit]) -> Placed:
    """The step's centroids after each of the edits in turn."""
    axes, centroids = _drawn(store, session, view).axes, step.centroids.copy()
    for cluster, at in ((edit.cluster, edit.at) for edit in edits):
        if cluster is not None:
            check_cluster(cluster, len(centroids))
        if cluster is None:
            centroids = np.vstack([centroids, axes.unproject([at or []])])
        elif at is not None:  # It keeps its place along the directions that are not drawn.
            centroids[cluster] += (axes.unproject([at]) - axes.unproject(axes.project(centroids[[cluster]])))[0]
        elif len(centroids) > 1:
            centroids = np.delete(centroids, cluster, axis=0)
        else:
            raise BadInput("That is the only centroid. Add another before you remove it.")
    recipe = sessions.prepared(store, session).recipe
    scaled = any(feature.levels for feature in recipe.features)
    return Placed((centroids if scaled else recipe.to_units(centroids)).tolist(), scaled)
