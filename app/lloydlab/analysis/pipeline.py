"""The one way from a table and its settings to clusters: prepare, choose K if it is not given, and run."""

from dataclasses import dataclass, replace
from itertools import islice

from lloydlab.analysis.choose_k import Choice, choose
from lloydlab.analysis.clustering import Clustering, Prepared, check_names
from lloydlab.engine import run
from lloydlab.engine.plan import Plan, Step
from lloydlab.progress import ProgressCallback, no_progress, portion
from lloydlab.settings.clustering import ElbowSettings, FitSettings, PreparationSettings, Settings
from lloydlab.tables import Recipe, Table, fit_recipe


@dataclass
class Source:
    """A table in memory. Where the table is only a sample, a subclass does these three things for all the rows."""

    table: Table

    def recipe(self, settings: PreparationSettings) -> Recipe:
        return fit_recipe(self.table, settings)

    def choose(self, prepared: Prepared, settings: ElbowSettings, watch: ProgressCallback) -> Choice:
        return choose(prepared.points, settings, watch)

    def fit(self, prepared: Prepared, plan: Plan, watch: ProgressCallback) -> Step:
        return run.fit(prepared.points, plan, watch)


def prepare(source: Source, settings: PreparationSettings) -> Prepared:
    recipe = source.recipe(settings)  # It may draw the sample again.
    return Prepared.of(source.table, recipe)


def given_k(settings: Settings) -> int | None:
    return settings.k or (None if isinstance(settings.init, str) else len(settings.init))


def cluster(
    source: Source, settings: FitSettings, watch: ProgressCallback = no_progress
) -> tuple[Clustering, Choice | None]:
    """The clustering and, if K was not given, how it was chosen."""
    prepared, k, choice = prepare(source, settings), given_k(settings), None
    if settings.outcome is not None:
        prepared.table.column(settings.outcome)
    if k is None:
        choice = source.choose(prepared, settings.only(ElbowSettings), portion(watch, 0, 0.75))
        k, watch = choice.recommended_k, portion(watch, 0.75, 1)
    used = replace(settings.only(Settings), k=k, features=prepared.recipe.names)
    plan = prepared.plan(used)
    check_names(settings.names, plan.k)
    if settings.iteration is None:
        steps = [source.fit(prepared, plan, watch)]
    else:
        wanted = islice(run.steps(prepared.points, plan, watch=watch), min(settings.iteration, plan.max_iter + 1) + 1)
        steps = [replace(step, labels=None) for step in wanted]
    return Clustering(**vars(prepared), settings=used, steps=steps, given_names=settings.names), choice
