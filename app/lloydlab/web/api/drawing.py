"""What the page needs to draw a session and to edit its start."""

from dataclasses import dataclass, field
from typing import Annotated

from pydantic import Field

from lloydlab.analysis.plotting.colouring import Colouring
from lloydlab.analysis.plotting.scatter import Scene
from lloydlab.engine.plan import STARTS
from lloydlab.settings.clustering import StartName
from lloydlab.web.api.sessions import viewed
from lloydlab.web.guards import store
from lloydlab.web.routing import Count, route
from lloydlab.workspace import drawing, stepping
from lloydlab.workspace.drawing import Edit, Frame, Placed, View


@dataclass(frozen=True)
class FrameQuery(View):
    since: Count = 0
    """The first iteration whose centroids the caller lacks."""


@dataclass(frozen=True, kw_only=True)
class ColouringQuery(View):
    column: str


@dataclass(frozen=True)
class PositionsQuery(View):
    rows: list[Count] = field(default_factory=list)


@dataclass(frozen=True)
class Placement(Edit):
    iteration: Count = 0
    axes: list[str] = field(default_factory=list)
    edits: Annotated[list[Edit], Field(max_length=5000)] = field(default_factory=list)
    """Several, in turn, in place of the one."""


@route("GET", "/starts")
def list_starts() -> dict[StartName, str]:
    """Each start's name, with a line that explains it."""
    return STARTS


@route("GET", "/sessions/<id>/scene")
def get_scene(id: str, query: View) -> Scene:
    """The rows to draw, on up to three axes."""
    return drawing.scene(store(), viewed(id), query)


@route("GET", "/sessions/<id>/frames/<int:n>")
def get_frame(id: str, n: int, query: FrameQuery) -> Frame:
    """Iteration n as the scene shows it."""
    session = viewed(id)
    return drawing.frame(store(), session, query, stepping.iteration(store(), session, n), query.since)


@route("GET", "/sessions/<id>/colouring")
def get_colouring(id: str, query: ColouringQuery) -> Colouring:
    """The scene's rows, grouped by a column."""
    return drawing.coloured(store(), viewed(id), query, query.column)


@route("GET", "/sessions/<id>/positions")
def get_positions(id: str, query: PositionsQuery) -> Scene | None:
    """A scene of just these rows, whether or not they are among those drawn. Rows that were left out have no place."""
    return drawing.scene_of_rows(store(), viewed(id), query, query.rows)


@route("POST", "/sessions/<id>/placements")
def place_centroid(id: str, body: Placement) -> Placed:
    """An iteration's centroids with some added, moved or removed, to give as a new session's `init` and `scaled`."""
    session = viewed(id)
    step = stepping.iteration(store(), session, body.iteration)
    return drawing.place(store(), session, View(body.axes, True), step, body.edits or [body])
