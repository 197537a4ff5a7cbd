"""What the page needs to filter a session's rows and to show its derived columns."""

from dataclasses import dataclass, field

import numpy as np

from lloydlab.analysis.explain.levels import Level, commonest_levels
from lloydlab.settings.fields import Checked
from lloydlab.settings.shaping import Condition, Derived
from lloydlab.tables import Column
from lloydlab.tables.prepare.filters import fit_filter, meets, not_set_aside
from lloydlab.web.api.sessions import viewed
from lloydlab.web.guards import store
from lloydlab.web.routing import route
from lloydlab.workspace import sessions


@dataclass(frozen=True)
class Filtering(Checked):
    where: list[Condition] = field(default_factory=list)


@dataclass(frozen=True)
class RowCount:
    n_rows: int
    n_left: int


@dataclass(frozen=True)
class LevelsQuery(Checked):
    column: str
    search: str = ""


@dataclass(frozen=True)
class DerivedColumns:
    columns: list[Column]
    captions: list[str]


@route("POST", "/sessions/<id>/row-count")
def count_rows(id: str, body: Filtering) -> RowCount:
    """How many rows these filters would leave, in place of the session's own. Rows that are set aside stay so."""
    data = sessions.prepared(store(), viewed(id))
    keep = not_set_aside(data.table.n_rows, data.recipe.exclude_rows, data.recipe.only_rows)
    for condition in body.where:
        keep &= meets(data.table, fit_filter(data.table, condition))
    return RowCount(len(keep), int(np.count_nonzero(keep)))


@route("GET", "/sessions/<id>/levels")
def list_levels(id: str, query: LevelsQuery) -> list[Level]:
    """A column's commonest values that hold `search`, among all rows."""
    return commonest_levels(sessions.prepared(store(), viewed(id)).table, query.column, query.search)


@route("POST", "/derived-names")
def name_derived_columns(body: Derived) -> list[str]:
    """The names that a formula's columns will have, to give among `features`."""
    return body.names


@route("GET", "/sessions/<id>/derived")
def list_derived_columns(id: str) -> DerivedColumns:
    """The columns that the session adds to its dataset's."""
    data = sessions.prepared(store(), viewed(id))
    columns = list(map(data.table.column, data.recipe.derived_names))
    return DerivedColumns(columns, [column.caption for column in columns])
