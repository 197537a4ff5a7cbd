"""Files to take away, and the assignment of new rows. Downloads are of the last iteration unless one is named."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import PurePosixPath
from urllib.parse import quote

from flask import Response, request

from lloydlab.analysis.downloads import CSV, DOWNLOADS, Download
from lloydlab.analysis.export.csv import rows_csv
from lloydlab.analysis.export.report import Context
from lloydlab.analysis.model import Assigned, AssignedSummary, Model
from lloydlab.errors import BadInput
from lloydlab.settings.fields import setting
from lloydlab.tables import ReadOptions
from lloydlab.web.api.results import IterationQuery, result
from lloydlab.web.api.sessions import viewed_dataset
from lloydlab.web.guards import store
from lloydlab.web.routing import MAX_JSON_BYTES, route
from lloydlab.web.uploads import uploaded
from lloydlab.workspace import datasets


@dataclass(frozen=True)
class AssignForm(ReadOptions):
    session_id: str | None = setting(None, "The session whose clusters to use, where no saved `model` is sent.")


def _attachment(content: Iterable[bytes], media_type: str, source_name: str, ending: str) -> Response:
    name = re.sub(r"[^\w .()-]", "_", f"{PurePosixPath(source_name).stem}-{ending}")
    plain = name.encode("ascii", "replace").decode().replace("?", "_")
    disposition = f"attachment; filename=\"{plain}\"; filename*=UTF-8''{quote(name)}"
    return Response(content, mimetype=media_type, headers={"Content-Disposition": disposition})


def _add_route(name: str, download: Download) -> None:
    def view(id: str, query: IterationQuery) -> Response:
        dataset = viewed_dataset(id)
        content = download.write(result(id, query), Context(dataset.name, dataset.options))
        return _attachment(content, download.media_type, dataset.name, name.replace("export", "clusters"))

    view.__name__, view.__doc__ = f"download_{name.replace('.', '_')}", f"{download.title}\n\n{download.line}"
    route("GET", f"/sessions/<id>/{name}", media_type=download.media_type)(view)


for _name, _download in DOWNLOADS.items():
    _add_route(_name, _download)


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
    return _attachment(rows_csv(_assigned(form).labelled), CSV, uploaded()[0], "clusters.csv")
