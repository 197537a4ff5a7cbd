"""Sessions, their iterations and their shared links."""

from dataclasses import dataclass, replace

from lloydlab.analysis.explain.notes import changes_in_words, preparation, treatments
from lloydlab.analysis.plotting.chart import escape_plotly
from lloydlab.engine.bound import can_prove
from lloydlab.engine.plan import StepFacts
from lloydlab.settings.clustering import Settings
from lloydlab.settings.fields import Checked
from lloydlab.tables import Changes
from lloydlab.web.api.datasets import DescribedDataset, described
from lloydlab.web.guards import owner, store
from lloydlab.web.routing import Name, route
from lloydlab.workspace import datasets, elbows, matrices, sessions, stepping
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
    plot_names: list[str]
    """The same, escaped for Plotly."""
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
class Names(Checked):
    name: Name | None = None
    cluster_names: list[Name] | None = None


@dataclass(frozen=True)
class ListedSession:
    id: str
    title: str
    is_shared: bool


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
def create_session(body: NewSession) -> DescribedSession:
    """Start a run of k-means on a dataset.

    Without `k` or centroids, the answer waits for an elbow to choose K.
    """
    settings = replace(body, k=elbows.k_for(store(), datasets.find(store(), body.dataset_id, owner()).id, body))
    return get_session(sessions.create(store(), body.dataset_id, settings, body.name or "").id)


@route("GET", "/sessions/<id>")
def get_session(id: str) -> DescribedSession:
    """A session's settings and names.

    Here and in every request that only looks at a session, a shared link's key can stand for the id.
    """
    session = viewed(id)
    dataset = datasets.find(store(), session.dataset_id, None)
    recipe = matrices.recipe(store(), dataset.id, session.recipe_id)
    is_owner = (session.id, session.owner) == (id, owner())
    return DescribedSession(
        **vars(session.settings),
        id=id,
        dataset_id=dataset.id,
        recipe_id=session.recipe_id,
        name=session.name,
        cluster_names=session.cluster_names,
        plot_names=list(map(escape_plotly, session.cluster_names)),
        changes=recipe.changes,
        preparation=" ".join([preparation(recipe), *changes_in_words(replace(recipe.changes, n_clipped=0))]),
        treatments=treatments(recipe),
        can_prove=can_prove(dataset.n_rows - recipe.changes.n_rows_left_out, recipe.width),
        is_owner=is_owner,
        share=session.share if is_owner else None,
    )


@route("GET", "/datasets/<id>/sessions")
def list_sessions(id: str) -> list[ListedSession]:
    """A dataset's sessions, the newest first."""
    found = sessions.of_dataset(store(), datasets.find(store(), id, owner()).id)
    return [ListedSession(session.id, session.title, session.share is not None) for session in found]


@route("GET", "/sessions/<id>/dataset")
def get_session_dataset(id: str) -> DescribedDataset:
    """The dataset that a session clusters."""
    return described(viewed_dataset(id))


@route("PATCH", "/sessions/<id>")
def rename_session(id: str, body: Names) -> DescribedSession:
    """Name a session or its clusters."""
    sessions.rename(store(), _own(id), body.name, body.cluster_names)
    return get_session(id)


@route("DELETE", "/sessions/<id>", 204)
def delete_session(id: str) -> None:
    """Delete a session, and stop any work on it."""
    sessions.delete(store(), _own(id))


@route("POST", "/sessions/<id>/share")
def share_session(id: str) -> DescribedSession:
    """Make a read-only link, /sessions/{share}. It reveals every row and column of the dataset."""
    sessions.share(store(), _own(id))
    return get_session(id)


@route("DELETE", "/sessions/<id>/share")
def unshare_session(id: str) -> DescribedSession:
    """Revoke the read-only link."""
    sessions.unshare(store(), _own(id))
    return get_session(id)


@route("GET", "/sessions/<id>/iterations/<int:n>")
def get_iteration(id: str, n: int) -> Iteration:
    """Iteration n, or the last if the run ends before it."""
    session = viewed(id)
    step = stepping.iteration(store(), session, n)
    recipe = matrices.recipe(store(), session.dataset_id, session.recipe_id)
    return Iteration(**step.facts(), centroids=recipe.to_units(step.centroids).tolist())
