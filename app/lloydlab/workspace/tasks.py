"""The kinds of work that run as jobs. A task holds all that decides its result."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import ClassVar

from pydantic import TypeAdapter

from lloydlab import __version__
from lloydlab.analysis.choose_k import Choice, choose
from lloydlab.analysis.choose_k.choice import MAX_K
from lloydlab.analysis.clustering import Clustering
from lloydlab.analysis.plotting.tsne import tsne
from lloydlab.analysis.validate.compare_starts import compare_starts
from lloydlab.analysis.validate.stability import stability
from lloydlab.engine.bound import prove
from lloydlab.progress import ProgressCallback
from lloydlab.settings.clustering import ElbowSettings
from lloydlab.settings.fields import Checked
from lloydlab.workspace import iterations, matrices, sessions
from lloydlab.workspace.store import Store

Publish = Callable[[object], None]
"""Takes the result so far."""


@dataclass(frozen=True, kw_only=True)
class Task(Checked):
    kind: ClassVar[str]

    def run(self, store: Store, watch: ProgressCallback, publish: Publish) -> object:
        raise NotImplementedError


@dataclass(frozen=True, kw_only=True)
class Elbow(ElbowSettings, Task):
    kind = "elbow"
    dataset_id: str
    recipe_id: str
    k_limit: int = MAX_K
    """The server's, which also bounds an elbow that has no `k_max`."""
    release: str = __version__
    """Another release's search may end elsewhere, so its costs are not reused."""

    def run(self, store: Store, watch: ProgressCallback, publish: Publish) -> object:
        data = matrices.prepared(store, self.dataset_id, self.recipe_id)

        def in_units(choice: Choice) -> Choice:
            return replace(choice, starts={k: data.recipe.to_units(c).tolist() for k, c in choice.starts.items()})

        earlier = self._earlier(store)
        return in_units(choose(data.points, self, watch, earlier, lambda found: publish(in_units(found)), self.k_limit))

    def _earlier(self, store: Store) -> Choice | None:
        """The longest elbow so far of the same matrix and seed. Extending or resuming it fits no K twice."""
        same = " AND ".join(f"json_extract(request, '$.{name}') = ?" for name in ("recipe_id", "seed", "release"))
        row = store.row(
            f"SELECT result FROM jobs WHERE dataset_id = ? AND {same} AND json_extract(result, '$.starts') = '{{}}' "
            "ORDER BY json_array_length(result, '$.ks') DESC LIMIT 1",
            *(self.dataset_id, self.recipe_id, self.seed, self.release),
        )
        return TypeAdapter(Choice).validate_json(row["result"]) if row else None


@dataclass(frozen=True, kw_only=True)
class DrawMap(Task):
    kind = "map"
    dataset_id: str
    recipe_id: str

    def run(self, store: Store, watch: ProgressCallback, publish: Publish) -> object:
        return tsne(matrices.prepared(store, self.dataset_id, self.recipe_id).points, watch)


@dataclass(frozen=True, kw_only=True)
class SessionTask(Task):
    session_id: str

    def session(self, store: Store) -> sessions.Session:
        return sessions.find(store, self.session_id, None)


@dataclass(frozen=True, kw_only=True)
class Finish(SessionTask):
    kind = "finish"
    stopped: bool = False
    """The thorough search was stopped before it had any result, so the quick one's is to stand."""

    def run(self, store: Store, watch: ProgressCallback, publish: Publish) -> object:
        last = iterations.reach(store, self.session(store), iterations.END, watch, self.stopped)
        return {"iteration": last.iteration, "cost": last.cost}


class CompareStarts(SessionTask):
    kind = "starts"

    def run(self, store: Store, watch: ProgressCallback, publish: Publish) -> object:
        session = self.session(store)
        data = sessions.prepared(store, session)
        return compare_starts(data.points, data.plan(session.settings), watch)


@dataclass(frozen=True, kw_only=True)
class IterationTask(SessionTask):
    iteration: int

    def clustering(self, store: Store) -> Clustering:
        session = self.session(store)
        return iterations.clustering(store, session, iterations.reach(store, session, self.iteration))


class Resample(IterationTask):
    kind = "stability"

    def run(self, store: Store, watch: ProgressCallback, publish: Publish) -> object:
        return stability(self.clustering(store), watch)


class Prove(IterationTask):
    kind = "proof"

    def run(self, store: Store, watch: ProgressCallback, publish: Publish) -> object:
        result = self.clustering(store)
        return prove(result.points.matrix, result.step.centroids, watch)


TASKS: dict[str, type[Task]] = {task.kind: task for task in (Elbow, DrawMap, Finish, CompareStarts, Resample, Prove)}
