"""Sessions, their iterations and their shared links."""

from dataclasses import dataclass, field, replace
from typing import Annotated

from pydantic import Field, StringConstraints

from lloydlab.analysis.explain.notes import changes_in_words, preparation, treatments
from lloydlab.analysis.plotting.chart import escape_plotly
from lloydlab.engine.bound import can_prove
from lloydlab.engine.plan import StepFacts
from lloydlab.settings.clustering import Settings, WhichIteration
from lloydlab.settings.fields import Checked
from lloydlab.tables import Changes
from lloydlab.web.api.datasets import DescribedDataset, described
from lloydlab.web.guards import owner, store
from lloydlab.web.routing import Name, route
from lloydlab.workspace import datasets, elbows, matrices, names, runs, sessions, stepping
from lloydlab.workspace.sessions import Session


@dataclass(frozen=True, kw_only=True)
class NewSession(Settings):
    dataset_id: str
    name: Name | None = None


@dataclass(frozen=True, kw_only=True)
class DescribedSession(Settings):
    id: str
    dataset_id: str
    recipe_id: str
    """Sessions with the same one cluster the same matrix."""
    name: str
    cluster_names: list[str]
    naming: sessions.Naming
    """With "before_search", a name goes through the search only if most of its rows stay together."""
    is_starred: bool
    place: str
    plot_names: list[str]
    """The clusters' names, escaped for Plotly."""
    changes: Changes
    preparation: str
    """What preparing did to the table, in a line."""
    treatments: dict[str, list[str]]
    """By feature: "log", "clipped", or "in proportion" to the others of its unit."""
    can_prove: bool
    is_owner: bool
    share: str | None = None
    """For the owner: what stands for `id` in the read-only link."""


@dataclass(frozen=True)
class Reusing(Checked):
    reuse: bool = False
    """Give a session with equal settings, if the dataset has one."""


@dataclass(frozen=True)
class Amendment(WhichIteration):
    name: Name | None = None
    cluster_names: list[Name] | None = None
    """All of them, for every iteration."""
    names: dict[int, Annotated[str, StringConstraints(strip_whitespace=True, max_length=200)]] = field(
        default_factory=dict
    )
    """Some of them, by cluster, as they are seen at `iteration`. An empty one goes back to the usual."""
    is_starred: bool | None = None
    place: Annotated[str, Field(pattern=r"^(\?[ -~]*)?$", max_length=8000)] | None = None
    """The query of the page's address, where the dataset will open next."""


@dataclass(frozen=True)
class Source(Checked):
    session: str = ""


@dataclass(frozen=True)
class Deleting(Checked):
    unless_kept: bool = False
    """Leave it if it is named, starred or shared."""


@dataclass(frozen=True)
class Link:
    session_id: str
    file_id: str
    title: str
    share: str


@dataclass(frozen=True, kw_only=True)
class Iteration(StepFacts):
    centroids: list[list[float]]
    """K rows in the file's units, in the order of `features`."""
    sizes: list[int]


def viewed(key: str) -> Session:
    """The session that the caller may look at under this id or shared key."""
    return sessions.find(store(), key, owner())


def viewed_dataset(key: str) -> datasets.Dataset:
    return datasets.find(store(), viewed(key).dataset_id, None)


def _own(key: str) -> Session:
    return sessions.find_own(store(), key, owner())


@route("POST", "/sessions", 201)
def create_session(query: Reusing, body: NewSession) -> DescribedSession:
    """Start a run of k-means on a dataset.

    Without `k` or centroids, the answer waits for an elbow to choose K.
    """
    settings = replace(body, k=elbows.k_for(store(), datasets.find(store(), body.dataset_id, owner()).id, body))
    return _described(sessions.create(store(), body.dataset_id, settings, body.name or "", query.reuse).id)


@route("GET", "/sessions/<id>")
def get_session(id: str, query: WhichIteration) -> DescribedSession:
    """A session's settings and names.

    Here and in every request that only looks at a session, a shared link's key can stand for the id.
    """
    return _described(id, query.iteration)


def _described(id: str, iteration: int | None = None) -> DescribedSession:
    session = viewed(id)
    own = session.cluster_names
    if iteration is not None:
        own = names.with_defaults(names.at(store(), session, stepping.iteration(store(), session, iteration)))
    dataset = datasets.find(store(), session.dataset_id, None)
    recipe = matrices.recipe(store(), dataset.id, session.recipe_id)
    is_owner = (session.id, session.owner) == (id, owner())
    return DescribedSession(
        **vars(session.settings),
        id=id,
        dataset_id=dataset.id,
        recipe_id=session.recipe_id,
        name=session.name,
        cluster_names=own,
        naming=session.naming,
        is_starred=session.is_starred,
        place=session.place if is_owner else "",
        plot_names=list(map(escape_plotly, own)),
        changes=recipe.changes,
        preparation=" ".join([preparation(recipe), *changes_in_words(replace(recipe.changes, n_clipped=0))]),
        treatments=treatments(recipe),
        can_prove=can_prove(dataset.n_rows - recipe.changes.n_rows_left_out, recipe.width),
        is_owner=is_owner,
        share=session.share if is_owner else None,
    )


@route("GET", "/datasets/<id>/sessions")
def list_sessions(id: str) -> list[runs.Run]:
    """A dataset's sessions, the newest first."""
    return runs.of_dataset(store(), datasets.find(store(), id, owner()).id)


@route("GET", "/sessions/<id>/score")
def get_score(id: str) -> runs.Score | None:
    """The finished run's variance explained and mean silhouette."""
    return runs.score(store(), viewed(id))


@route("GET", "/sessions/<id>/dataset")
def get_session_dataset(id: str) -> DescribedDataset:
    """The dataset that a session clusters."""
    return described(viewed_dataset(id))


@route("PATCH", "/sessions/<id>")
def amend_session(id: str, body: Amendment) -> DescribedSession:
    """Name or star a session, name its clusters, or say where it was left."""
    session = _own(id)
    if body.cluster_names is not None:
        names.replace_all(store(), session, body.cluster_names)
    if body.names:
        step = None if body.iteration is None else stepping.iteration(store(), session, body.iteration)
        names.rename(store(), session, body.names, step)
    if (body.name, body.is_starred, body.place) != (None, None, None):
        sessions.amend(store(), session, body.name, body.is_starred, body.place)
    return _described(id)


@route("POST", "/sessions/<id>/inherited-names")
def inherit_names(id: str, body: Source) -> DescribedSession:
    """Let another session's names follow their rows to this one, if it has none."""
    names.inherit(store(), _own(id), _own(body.session))
    return _described(id)


@route("DELETE", "/sessions/<id>", 204)
def delete_session(id: str, query: Deleting) -> None:
    """Delete a session, and stop any work on it."""
    if not (session := _own(id)).is_kept or not query.unless_kept:
        sessions.delete(store(), session)


@route("GET", "/links")
def list_links() -> list[Link]:
    """Your live read-only links."""
    return [
        Link(each.id, each.file_id, runs.heading(each), each.share or "") for each in sessions.shared(store(), owner())
    ]


@route("POST", "/sessions/<id>/share")
def share_session(id: str) -> DescribedSession:
    """Make a read-only link, /sessions/{share}. It reveals every row and column of the dataset."""
    sessions.share(store(), _own(id))
    return _described(id)


@route("DELETE", "/sessions/<id>/share")
def unshare_session(id: str) -> DescribedSession:
    """Revoke the read-only link."""
    sessions.unshare(store(), _own(id))
    return _described(id)


@route("GET", "/sessions/<id>/iterations/<int:n>")
def get_iteration(id: str, n: int) -> Iteration:
    """Iteration n, or the last if the run ends before it."""
    session = viewed(id)
    step = stepping.iteration(store(), session, n)
    recipe = matrices.recipe(store(), session.dataset_id, session.recipe_id)
    return Iteration(**step.facts(), centroids=recipe.to_units(step.centroids).tolist())
