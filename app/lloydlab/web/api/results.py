"""What describes and checks the clusters of one iteration."""

from dataclasses import dataclass
from typing import Annotated

from pydantic import Field

from lloydlab.analysis.clustering import Clustering
from lloydlab.analysis.explain import distances, distribution, outcome, profile, rows, rules, summaries
from lloydlab.analysis.export import command
from lloydlab.analysis.validate import crosstab, silhouette
from lloydlab.errors import BadInput
from lloydlab.settings.clustering import WhichIteration
from lloydlab.web.api import shaping  # noqa: F401
from lloydlab.web.api.sessions import viewed, viewed_dataset
from lloydlab.web.guards import store
from lloydlab.web.routing import Count, route
from lloydlab.workspace import datasets, iterations, names, sessions, stepping

Limit = Annotated[int, Field(ge=1, le=1000)]


@dataclass(frozen=True)
class IterationQuery(WhichIteration):
    @property
    def n(self) -> int:
        return iterations.END if self.iteration is None else self.iteration


@dataclass(frozen=True)
class ProfileQuery(IterationQuery):
    offset: Count = 0
    limit: Limit = 30
    features_only: bool = False
    search: str = ""


@dataclass(frozen=True, kw_only=True)
class ColumnQuery(IterationQuery):
    column: str


@dataclass(frozen=True)
class RowsQuery(IterationQuery):
    offset: Count = 0
    limit: Limit = 50
    sort: rows.SortBy = "row"
    column: str | None = None
    """Sort by this column of the table instead."""
    descending: bool = False
    cluster: Count | None = None
    column_offset: Count = 0
    search: Annotated[str, Field(max_length=200)] = ""
    """Only rows with this in some cell."""
    left_out: bool = False
    """Only rows without a cluster."""


@dataclass(frozen=True)
class MembersQuery(IterationQuery):
    cluster: Count = 0


@dataclass(frozen=True)
class CrossQuery(IterationQuery):
    column: str | None = None
    session: str | None = None
    """Another session on the same dataset, at its last iteration."""


@dataclass(frozen=True)
class Command:
    command: str
    promise: str
    needs: str | None
    """A download that must lie beside the file, under that name."""


def result(key: str, at: IterationQuery) -> Clustering:
    session = viewed(key)
    step = stepping.iteration(store(), session, at.n)
    return iterations.clustering(store(), session, step).named(names.at(store(), session, step))


@route("GET", "/sessions/<id>/clusters")
def get_clusters(id: str, query: IterationQuery) -> list[summaries.ClusterSummary]:
    """Each cluster's size, and a line on what sets it apart."""
    return summaries.summaries(result(id, query))


@route("GET", "/sessions/<id>/profile")
def get_profile(id: str, query: ProfileQuery) -> profile.Profile:
    """The columns, ranked by how well they separate the clusters, with each cluster's mean and median."""
    return profile.profile(result(id, query), query.offset, query.limit, query.features_only, query.search)


@route("GET", "/sessions/<id>/distribution")
def get_distribution(id: str, query: ColumnQuery) -> distribution.Distribution:
    """One column's distribution in each cluster."""
    return distribution.distribution(result(id, query), query.column)


@route("GET", "/sessions/<id>/rules")
def get_rules(id: str, query: IterationQuery) -> rules.Rules:
    """A few threshold rules that approximate the clusters."""
    return rules.rules(result(id, query))


@route("GET", "/sessions/<id>/rows")
def get_rows(id: str, query: RowsQuery) -> rows.RowPage:
    """A page of rows, with their clusters."""
    q = query
    order = q.sort, q.column, q.descending
    return rows.rows(result(id, q), q.offset, q.limit, *order, q.cluster, q.column_offset, q.search, q.left_out)


@route("GET", "/sessions/<id>/rows/<int:n>")
def get_row(id: str, n: int, query: IterationQuery) -> rows.RowPage:
    """One row, counted from 0, with its cluster."""
    return rows.one_row(result(id, query), n)


@route("GET", "/sessions/<id>/members")
def get_members(id: str, query: MembersQuery) -> list[int]:
    """The numbers of a cluster's rows, to give as `exclude_rows` or `only_rows`."""
    return list(rows.members(result(id, query), query.cluster).tolist())


@route("GET", "/sessions/<id>/outcome")
def get_outcome(id: str, query: ColumnQuery) -> outcome.Outcome:
    """One column's rate, total and share in each cluster."""
    return outcome.outcome(result(id, query), query.column)


@route("GET", "/sessions/<id>/groupings")
def list_groupings(id: str) -> list[str]:
    """The columns with few enough values for a cross-table."""
    return crosstab.groupings(sessions.prepared(store(), viewed(id)).table)


@route("GET", "/sessions/<id>/distances")
def get_distances(id: str, query: IterationQuery) -> distances.Distances:
    """For a small table, each row's distance to every centroid."""
    return distances.distances(result(id, query))


@route("GET", "/sessions/<id>/examples")
def get_examples(id: str, query: IterationQuery) -> rows.Examples:
    """Each cluster's most typical and most outlying rows."""
    return rows.examples(result(id, query))


@route("GET", "/sessions/<id>/silhouette")
def get_silhouette(id: str, query: IterationQuery) -> silhouette.Silhouette:
    """How much nearer each row is to its own cluster than to the next."""
    return silhouette.silhouette(result(id, query))


@route("GET", "/sessions/<id>/cross-table")
def get_cross_table(id: str, query: CrossQuery) -> crosstab.CrossTable:
    """The clusters against a column or another session, with the adjusted Rand index."""
    if query.column is not None and query.session is None:
        return crosstab.cross_table(result(id, query), query.column)
    if query.column is None and query.session and viewed(query.session).dataset_id == viewed(id).dataset_id:
        return crosstab.cross_table(result(id, query), result(query.session, IterationQuery()))
    raise BadInput("Give either a `column`, or a `session` on the same dataset, to compare with.")


@route("GET", "/sessions/<id>/command")
def get_command(id: str, query: IterationQuery) -> Command:
    """The shell command that gives the same clusters from the same file."""
    dataset, found = viewed_dataset(id), result(id, query)
    line = command.command(found, datasets.file_name(store(), dataset), dataset.options)
    return Command(line, command.promise(found), command.ROWS_FILE if command.needs_rows_file(found.settings) else None)
