"""Files to take away, and the assignment of new rows. Downloads are of the last iteration unless one is named."""

import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import PurePosixPath
from urllib.parse import quote

from flask import Response, request
from pydantic import TypeAdapter

from lloydlab.analysis.choose_k import Choice
from lloydlab.analysis.downloads import CSV, DOWNLOADS, Download
from lloydlab.analysis.export.command import ROWS_FILE
from lloydlab.analysis.export.context import Context
from lloydlab.analysis.export.csv import Dialect, rows_csv
from lloydlab.analysis.model import Assigned, AssignedSummary, Model
from lloydlab.errors import BadInput
from lloydlab.settings.clustering import ElbowSettings
from lloydlab.settings.fields import setting
from lloydlab.settings.sql import SqlSettings
from lloydlab.tables import ReadOptions, Table
from lloydlab.web.api.results import IterationQuery, result
from lloydlab.web.api.sessions import viewed, viewed_dataset
from lloydlab.web.guards import store
from lloydlab.web.routing import MAX_JSON_BYTES, route
from lloydlab.web.uploads import uploaded
from lloydlab.workspace import callers, datasets, elbows, jobs, maps

SQL = "text/plain"


@dataclass(frozen=True)
class AssignForm(ReadOptions):
    session_id: str | None = setting(None, "The session whose clusters to use, where no saved `model` is sent.")


@dataclass(frozen=True)
class OutcomeQuery(IterationQuery):
    outcome: str | None = None
    """A column whose rate, total and share each cluster gets, in the report, the workbook and the slide."""
    map: bool = False
    """Draw the report's picture, or the slide, as a t-SNE map."""


@dataclass(frozen=True, kw_only=True)
class SqlQuery(SqlSettings, IterationQuery):
    pass


def context(key: str, query: OutcomeQuery) -> Context:
    session, dataset = viewed(key), viewed_dataset(key)

    def elbow(settings: ElbowSettings) -> Choice:
        job = elbows.start(store(), dataset.id, session.recipe_id, settings, keep=False)
        choice = jobs.result(store(), job, "The elbow that the report needs has been cancelled. Ask again.")
        return TypeAdapter(Choice).validate_python(choice)

    drawn = (lambda _: maps.map_of(store(), session)) if query.map else None
    return Context(
        datasets.file_name(store(), dataset), dataset.options, None, query.outcome, elbow, drawn, callers.watch()
    )


def _attachment(content: Iterable[bytes], media_type: str, source_name: str, ending: str) -> Response:
    # Letters, their combining marks and joiners, and digits stay.
    wanted = "-".join(filter(None, [PurePosixPath(source_name).stem, ending]))
    name = "".join(c if unicodedata.category(c)[0] in "LMN" or c in " .()-\u200c\u200d" else "_" for c in wanted)
    plain = name.encode("ascii", "replace").decode().replace("?", "_")
    disposition = f"attachment; filename=\"{plain}\"; filename*=UTF-8''{quote(name)}"
    return Response(content, mimetype=media_type, headers={"Content-Disposition": disposition})


def _ending(name: str, table: Table) -> str:
    return name.replace(".csv", Dialect.of(table.summary.reading).suffix)


def _add_route(name: str, download: Download) -> None:
    def view(id: str, query: OutcomeQuery) -> Response:
        content = download.write(found := result(id, query), context(id, query))
        ending = _ending(name.replace("export", "clusters"), found.table)
        return _attachment(content, download.media_type, "" if name == ROWS_FILE else viewed_dataset(id).name, ending)

    view.__name__, view.__doc__ = f"download_{name.replace('.', '_')}", f"{download.title}\n\n{download.line}"
    route("GET", f"/sessions/<id>/{name}", media_type=download.media_type)(view)


for _name, _download in DOWNLOADS.items():
    _add_route(_name, _download)


@route("GET", "/sessions/<id>/model.sql", media_type=SQL)
def download_sql(id: str, query: SqlQuery) -> Response:
    """One SELECT of a database table's columns, with `cluster` and `cluster_name`."""
    text = Model.of(result(id, query)).to_sql(query.table, query.dialect)
    return _attachment([text.encode()], SQL, viewed_dataset(id).name, "model.sql")


def _assigned(form: AssignForm) -> Assigned:
    if "model" in request.files:
        model = Model.from_json(request.files["model"].read(8 * MAX_JSON_BYTES))
    elif form.session_id:
        model = Model.of(result(form.session_id, IterationQuery()))
    else:
        raise BadInput("Send a saved `model` file, or the `session_id` whose clusters to use.")
    return model.assign(datasets.read_and_forget(store(), uploaded()[1], form.only(ReadOptions)))


@route("POST", "/assignments", files=("file", "model"))
def assign_summary(form: AssignForm) -> AssignedSummary:
    """Assign a new file's rows to a model's clusters, and compare the shares. Nothing is stored."""
    return _assigned(form).summary


@route("POST", "/assignments.csv", media_type=CSV, files=("file", "model"))
def assign_csv(form: AssignForm) -> Response:
    """The new file with each row's cluster, and a flag on rows far from every centroid."""
    labelled = _assigned(form).labelled
    return _attachment(rows_csv(labelled), CSV, uploaded()[0], _ending("clusters.csv", labelled.table))
