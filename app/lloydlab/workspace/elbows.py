"""Elbows of stored datasets, as jobs."""

from lloydlab.analysis.pipeline import given_k
from lloydlab.settings.clustering import ElbowSettings, Settings
from lloydlab.workspace import jobs, limits, matrices, tasks
from lloydlab.workspace.store import Store


def start(
    store: Store, dataset_id: str, recipe_id: str, settings: ElbowSettings, keep: bool = True, restart: bool = True
) -> jobs.Job:
    limits.require_k(store, settings.k_max or settings.k_min or 1)
    limits.require_bounded(settings.seed)
    given = vars(settings.only(ElbowSettings))
    task = tasks.Elbow(dataset_id=dataset_id, recipe_id=recipe_id, k_limit=store.config.max_k, **given)
    return jobs.submit(store, dataset_id, task, keep=keep, restart=restart)


def k_for(store: Store, dataset_id: str, settings: Settings) -> int:
    """The K that the settings give, or else the one that their elbow recommends. That may take a while."""
    if k := given_k(settings):
        return k
    recipe_id = matrices.add_recipe(store, dataset_id, settings)
    job = start(store, dataset_id, recipe_id, settings.only(ElbowSettings), keep=False)
    choice = jobs.result(store, job, "The elbow that was to choose K has been cancelled. Give `k`, or ask again.")
    return int(choice["recommended_k"])
