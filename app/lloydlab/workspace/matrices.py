"""A dataset prepared for clustering. The recipe is stored; the matrix is rebuilt by whichever worker needs it."""

import hashlib

from pydantic import TypeAdapter
from pydantic_core import to_json

from lloydlab.analysis.clustering import Prepared
from lloydlab.errors import NotFound
from lloydlab.settings.clustering import PreparationSettings
from lloydlab.tables import Recipe, fit_recipe
from lloydlab.tables.prepare.fitting import without_columns
from lloydlab.workspace import datasets, limits
from lloydlab.workspace.cache import Key
from lloydlab.workspace.store import Store

RECIPE = TypeAdapter(Recipe)


def add_recipe(store: Store, dataset_id: str, settings: PreparationSettings) -> str:
    """The id of this preparation's recipe, which is fitted and stored the first time that it is asked for."""
    table = datasets.table(store, dataset_id)
    settings = without_columns(table, settings.only(PreparationSettings), [])
    request = to_json(settings).decode()
    recipe_id = hashlib.sha256(f"{dataset_id}{request}".encode()).hexdigest()[:32]
    if not store.row("SELECT 1 FROM recipes WHERE id = ?", recipe_id):
        limits.require_disk(store)
        limits.require_memory(store, 16 * table.n_rows * len(settings.derived_names), "Adding these columns")
        fitted = to_json(fit_recipe(table, settings)).decode()
        statement = "INSERT OR IGNORE INTO recipes SELECT ?, id, ?, ? FROM datasets WHERE id = ?"
        store.write(statement, recipe_id, request, fitted, dataset_id)
    return recipe_id


def recipe(store: Store, dataset_id: str, recipe_id: str) -> Recipe:
    def load() -> Recipe:
        if row := store.row("SELECT recipe FROM recipes WHERE id = ?", recipe_id):
            return RECIPE.validate_json(row["recipe"])
        raise NotFound("The dataset has been deleted.")

    return store.cache.get((dataset_id, "recipe", recipe_id), load)


def prepared(store: Store, dataset_id: str, recipe_id: str) -> Prepared:
    def build() -> Prepared:
        fitted, table = recipe(store, dataset_id, recipe_id), datasets.table(store, dataset_id)
        # The matrix, and the engine's bound on what it adds: one more matrix and 32 bytes a row.
        limits.require_memory(store, table.n_rows * (2 * 8 * fitted.width + 32), "Clustering these columns")
        return Prepared.of(table, fitted)

    return store.cache.get(key(dataset_id, recipe_id), build, lambda data: data.points.n_bytes + data.kept.nbytes)


def key(dataset_id: str, recipe_id: str) -> Key:
    """The matrix's place in the cache, and the parent of whatever holds it."""
    return dataset_id, "matrix", recipe_id
