"""Starting, following and cancelling jobs."""

from dataclasses import dataclass

from lloydlab.settings.clustering import ElbowOptions, ElbowSettings, TableElbowSettings
from lloydlab.settings.fields import Checked
from lloydlab.web.api.results import IterationQuery
from lloydlab.web.api.sessions import viewed
from lloydlab.web.guards import owner, store
from lloydlab.web.routing import route
from lloydlab.workspace import datasets, elbows, jobs, maps, matrices, stepping, tasks
from lloydlab.workspace.jobs import Job, ListedJob


@dataclass(frozen=True)
class JobQuery(Checked):
    session: str | None = None
    """A shared link's key, which lets its viewers follow the jobs that they start."""


@dataclass(frozen=True)
class Starting(Checked):
    keep: bool = True
    """Go on when nobody is watching. If false, the job rests from a few seconds after the last request for it."""
    restart: bool = True
    """Start an elbow or a map again if it was cancelled. If false, the cancelled job is given."""


@dataclass(frozen=True)
class StartingAt(Starting, IterationQuery):
    pass


@dataclass(frozen=True)
class Cancelling(Checked):
    forget: bool = False
    """Keep nothing of the job, so that a thorough search starts afresh the next time that it is needed."""


@route("POST", "/datasets/<id>/elbow", 202)
def start_elbow(id: str, query: Starting, body: TableElbowSettings) -> Job:
    """Find the cost at each K, and suggest one.

    The result has `ks`, `costs` and the suggested `k`. It fills in while the job runs.
    """
    dataset = datasets.find(store(), id, owner())
    return elbows.start(
        store(), dataset.id, matrices.add_recipe(store(), dataset.id, body), body, query.keep, query.restart
    )


@route("POST", "/sessions/<id>/elbow", 202)
def start_session_elbow(id: str, query: Starting, body: ElbowOptions) -> Job:
    """The elbow for a session's features, preparation and seed."""
    session = viewed(id)
    settings = ElbowSettings(**vars(body), seed=session.settings.seed)
    return elbows.start(store(), session.dataset_id, session.recipe_id, settings, query.keep, query.restart)


@route("POST", "/sessions/<id>/map", 202)
def start_map(id: str, query: Starting) -> Job:
    """Draw the t-SNE map of a session's recipe. A view with `map` then shows it."""
    session = viewed(id)
    return jobs.submit(store(), session.dataset_id, maps.task_for(session), keep=query.keep, restart=query.restart)


@route("POST", "/sessions/<id>/finish", 202)
def start_finishing(id: str, query: Starting) -> Job:
    """Run a session to its end. Cancelling a thorough search keeps the best so far."""
    return stepping.finish(store(), viewed(id), query.keep)


@route("POST", "/sessions/<id>/starts", 202)
def start_comparing(id: str, query: Starting) -> Job:
    """Run plain Lloyd many times from each kind of start."""
    session = viewed(id)
    return jobs.submit(store(), session.dataset_id, tasks.CompareStarts(session_id=session.id), session.id, query.keep)


def _about_iteration(kind: type[tasks.IterationTask], key: str, at: StartingAt) -> Job:
    session = viewed(key)
    task = kind(session_id=session.id, iteration=stepping.iteration(store(), session, at.n).iteration)
    return jobs.submit(store(), session.dataset_id, task, session.id, at.keep)


@route("POST", "/sessions/<id>/stability", 202)
def start_stability(id: str, query: StartingAt) -> Job:
    """Find how well each cluster survives resampling."""
    return _about_iteration(tasks.Resample, id, query)


@route("POST", "/sessions/<id>/proof", 202)
def start_proof(id: str, query: StartingAt) -> Job:
    """Prove the clustering optimal, or bound its excess. For small tables, and for one feature."""
    return _about_iteration(tasks.Prove, id, query)


@route("GET", "/jobs")
def list_jobs() -> list[ListedJob]:
    """Your jobs that run or wait, the oldest first."""
    return jobs.unfinished(store(), owner())


@route("GET", "/jobs/<id>")
def get_job(id: str, query: JobQuery) -> Job:
    """A job's status, progress and result.

    Asking is watching: a job that nobody has asked for in a few seconds gives way to the others.
    """
    jobs.require_access(store(), owner(), id, viewed(query.session).dataset_id if query.session else None)
    return jobs.get(store(), id)


@route("DELETE", "/jobs/<id>")
def cancel_job(id: str, query: Cancelling) -> Job:
    """Cancel a job. What it has found so far stays readable."""
    jobs.require_access(store(), owner(), id)
    return jobs.cancel(store(), id, query.forget)
