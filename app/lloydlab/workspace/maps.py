"""The t-SNE map of a recipe, as a job. Every run on that recipe shares it."""

from lloydlab.analysis.plotting.tsne import Map
from lloydlab.workspace import jobs, tasks
from lloydlab.workspace.sessions import Session
from lloydlab.workspace.store import Store


def task_for(session: Session) -> tasks.Task:
    return tasks.DrawMap(dataset_id=session.dataset_id, recipe_id=session.recipe_id)


def map_of(store: Store, session: Session) -> Map:
    job = jobs.submit(store, session.dataset_id, task_for(session), keep=False)
    return Map(**jobs.result(store, job, "The map has been cancelled. Ask for it again."))
