"""Every error becomes a status here: RFC 9457 JSON for the API, a page for a person."""

from dataclasses import asdict, dataclass
from http import HTTPStatus

from flask import Response, jsonify, make_response, render_template, request
from werkzeug.exceptions import ClientDisconnected, HTTPException, NotFound, RequestEntityTooLarge

from lloydlab import errors
from lloydlab.progress import Cancelled
from lloydlab.workspace.failures import explain
from lloydlab.workspace.limits import in_words

PROBLEM_JSON = "application/problem+json"
STATUSES: dict[type[Exception], int] = {
    errors.BadInput: 422,
    errors.Forbidden: 403,
    errors.NotFound: 404,
    Cancelled: 404,
    errors.OverLimit: 413,
    MemoryError: 413,
    errors.Busy: 429,
    errors.StorageFault: 507,
}


@dataclass(frozen=True)
class Problem:
    title: str
    status: int
    detail: str
    type: str = "about:blank"


def answer(error: Exception) -> Response:
    if isinstance(error, HTTPException):
        status, detail = error.code or 500, _http_detail(error)
        headers = [header for header in error.get_headers() if header[0] != "Content-Type"]
    else:
        status = next((status for kind, status in STATUSES.items() if isinstance(error, kind)), 500)
        detail, headers = explain(error), []
    problem = Problem(HTTPStatus(status).phrase, status, detail)
    if "text/html" in request.accept_mimetypes.values():  # by name, as a browser asks, and not as */*
        response = make_response(render_template("problem.html", problem=problem))
    else:
        response = jsonify(asdict(problem))
        response.content_type = PROBLEM_JSON
    response.status_code = status
    response.headers.extend(headers)
    return response


def _http_detail(error: HTTPException) -> str:
    if isinstance(error, RequestEntityTooLarge):
        return (
            f"The request is larger than this server's limit of {in_words(request.max_content_length or 0)}. "
            "Send less; for a file, an operator can raise LLOYDLAB_MAX_UPLOAD_BYTES."
        )
    if isinstance(error, ClientDisconnected):
        return "The upload stopped before its end, and nothing was stored. Send it again."
    if isinstance(error, NotFound):
        return "There is nothing at this address. Check it for a slip, or for a part that was cut off."
    return error.description or ""
