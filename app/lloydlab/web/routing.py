"""Typed routes: a view's annotations check its request, write its answer and document it.

A view may take `query`, `body` (JSON) and `form` (multipart), each a `Checked` dataclass, beside its path
variables. It returns a dataclass, None, or a `Response` whose media type its route declares.
"""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Any, TypeVar, get_origin, get_type_hints

from flask import Response, request
from pydantic import Field, StringConstraints, TypeAdapter
from pydantic_core import from_json

from lloydlab.errors import BadInput
from lloydlab.settings.fields import IN_WORDS, Checked, declared
from lloydlab.web import connections
from lloydlab.workspace import callers

View = TypeVar("View", bound=Callable[..., Any])
JSON = "application/json"
MAX_JSON_BYTES = 32 * 2**20

Count = Annotated[int, Field(ge=0, lt=2**53)]  # A browser holds no larger whole number exactly.
Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=200)]


@dataclass(frozen=True)
class Route:
    method: str
    rule: str
    view: Callable[..., Any]
    status: int
    media_type: str
    files: tuple[str, ...]

    @property
    def name(self) -> str:
        return self.view.__name__

    @cached_property
    def inputs(self) -> dict[str, type[Checked]]:
        hints = get_type_hints(self.view)
        return {part: hints[part] for part in ("query", "body", "form") if part in hints}

    @cached_property
    def output(self) -> TypeAdapter[Any] | None:
        kind = get_type_hints(self.view)["return"]
        return None if kind in (type(None), Response) else TypeAdapter(kind)

    @cached_property
    def _lists(self) -> set[str]:
        """The query fields that may be given more than once."""
        hints = get_type_hints(self.inputs.get("query", Checked))
        return {name for name, hint in hints.items() if get_origin(hint) is list}

    def __call__(self, **path: Any) -> Response:
        query = {name: values if name in self._lists else values[0] for name, values in request.args.lists()}
        with connections.receiving():
            given = {"query": query, **({"form": self._form()} if "form" in self.inputs else {"body": _body()})}
        # A part that the view does not take has no fields, so whatever is sent in it is refused.
        checked = {part: self.inputs.get(part, Checked).of(values) for part, values in given.items()}
        with callers.serving(connections.departure()):
            answer = self.view(**path, **{part: checked[part] for part in self.inputs})
            if isinstance(answer, Response):
                return answer
            return Response(self.output.dump_json(answer) if self.output else b"", self.status, mimetype=JSON)

    def _form(self) -> dict[str, Any]:
        fields: dict[str, Any] = request.form.to_dict()
        for name, setting in declared(self.inputs["form"]).items():
            if name in fields and setting.kind in IN_WORDS:
                fields[name] = setting.from_words(request.form.getlist(name))
        return fields | {name: file for name, file in request.files.items() if name not in self.files}


def _body() -> dict[str, Any]:
    request.max_content_length = MAX_JSON_BYTES
    try:
        body = from_json(request.get_data() or b"{}")
    except ValueError as error:
        raise BadInput(f"The request is not JSON: {error}.") from error
    if not isinstance(body, dict):
        raise BadInput("The request is not a JSON object. Send one, with a field for each setting.")
    return body


ROUTES: list[Route] = []


def route(
    method: str, rule: str, status: int = 200, media_type: str = JSON, files: tuple[str, ...] = ("file",)
) -> Callable[[View], View]:
    """`files` names the file parts of a view's `form`; the first is required."""

    def register(view: View) -> View:
        assert inspect.getdoc(view), "The docstring is the route's entry in the OpenAPI document."
        ROUTES.append(Route(method, f"/api{rule}", view, status, media_type, files))
        return view

    return register
