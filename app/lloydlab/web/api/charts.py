"""The page's charts: Plotly figures, each with its numbers as a table and the result that it was drawn from."""

from dataclasses import dataclass, field
from typing import Generic, TypeVar

from pydantic import TypeAdapter

from lloydlab.analysis.choose_k.choice import MEASURES, Choice
from lloydlab.analysis.explain import distribution, profile
from lloydlab.analysis.plotting import curves, figures, slide
from lloydlab.analysis.plotting.chart import Chart
from lloydlab.analysis.validate.compare_starts import Comparison
from lloydlab.analysis.validate.silhouette import Silhouette
from lloydlab.errors import BadInput
from lloydlab.web.api import results
from lloydlab.web.api.downloads import OutcomeQuery, context
from lloydlab.web.api.jobs import JobQuery, get_job
from lloydlab.web.api.results import ColumnQuery, IterationQuery, ProfileQuery, result
from lloydlab.web.api.sessions import viewed
from lloydlab.web.guards import store
from lloydlab.web.routing import Count, route
from lloydlab.workspace import drawing, iterations, stepping

T = TypeVar("T")
CHOICE, COMPARISON = TypeAdapter(Choice), TypeAdapter(Comparison)


@dataclass(frozen=True)
class Charted(Generic[T]):
    result: T
    chart: Chart


@dataclass(frozen=True)
class HeatMapQuery(ProfileQuery):
    width: Count = 960
    """In pixels. It decides how much text a cell holds."""


@dataclass(frozen=True)
class SlideQuery(OutcomeQuery):
    axes: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class CostQuery(IterationQuery):
    halves: bool = False
    midway: bool = False


@dataclass(frozen=True)
class JobChartQuery(JobQuery):
    """The other fields are for an elbow."""

    k: Count = 0
    measure: str = "cost"
    log: bool = False
    numbered: bool = False


@route("GET", "/sessions/<id>/charts/profile")
def chart_profile(id: str, query: HeatMapQuery) -> Charted[profile.Profile]:
    """The profile as a heat map."""
    found = results.get_profile(id, query)
    return Charted(found, figures.heat_map(result(id, query), found, query.width))


@route("GET", "/sessions/<id>/charts/distribution")
def chart_distribution(id: str, query: ColumnQuery) -> Charted[distribution.Distribution]:
    """One column in each cluster."""
    found = results.get_distribution(id, query)
    return Charted(found, figures.distribution_chart(result(id, query), found))


@route("GET", "/sessions/<id>/charts/silhouette")
def chart_silhouette(id: str, query: IterationQuery) -> Charted[Silhouette]:
    """The rows' silhouettes, by cluster."""
    found = results.get_silhouette(id, query)
    return Charted(found, figures.silhouette_chart(result(id, query), found))


@route("GET", "/sessions/<id>/charts/slide")
def chart_slide(id: str, query: SlideQuery) -> Chart:
    """The segments as a picture that can stand alone."""
    found, about = result(id, query), context(id, query)
    view = drawing.axes_of(store(), viewed(id), drawing.View(query.axes, True, query.map))
    return slide.slide_chart(found, about.title, about.outcome_of(found), view)


@route("GET", "/sessions/<id>/charts/cost")
def chart_cost(id: str, query: CostQuery) -> Chart:
    """The cost up to an iteration."""
    session = viewed(id)
    last = stepping.iteration(store(), session, query.n).iteration
    return curves.cost_chart(iterations.stored(store(), session, 0, last), query.halves, query.midway)


@route("GET", "/jobs/<id>/chart")
def chart_job(id: str, query: JobChartQuery) -> Chart | None:
    """An elbow as far as it has come, or a comparison of starts. Null while there is nothing to draw."""
    job = get_job(id, query)
    if query.measure not in MEASURES:
        raise BadInput(f"There is no measure named {query.measure!a}. Choose from {', '.join(MEASURES)}.")
    if job.result and job.kind == "elbow":
        return curves.elbow_chart(CHOICE.validate_python(job.result), query.k, query.measure, query.log, query.numbered)
    return curves.starts_chart(COMPARISON.validate_python(job.result)) if job.result and job.kind == "starts" else None
