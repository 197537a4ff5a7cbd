"""The OpenAPI document, derived from the typed routes."""

import inspect
import re
from functools import cache
from http import HTTPStatus
from typing import Any

from pydantic import TypeAdapter
from pydantic.json_schema import JsonSchemaMode

from lloydlab import __version__
from lloydlab.web.problems import PROBLEM_JSON, Problem
from lloydlab.web.routing import JSON, ROUTES, Route

Schema = dict[str, Any]
PATH_VARIABLE = re.compile(r"<(int:)?(\w+)>")


@cache
def document() -> Schema:
    wanted: list[tuple[tuple[str, str], JsonSchemaMode, TypeAdapter[Any]]] = [
        (("", "problem"), "serialization", TypeAdapter(Problem)),
        *(((r.name, part), "validation", TypeAdapter(kind)) for r in ROUTES for part, kind in r.inputs.items()),
        *(((r.name, "answer"), "serialization", r.output) for r in ROUTES if r.output),
    ]
    found, shared = TypeAdapter.json_schemas(wanted, ref_template="#/components/schemas/{model}")
    schemas = {key: schema for (key, _), schema in found.items()}
    paths: dict[str, Schema] = {}
    for route in ROUTES:
        path = PATH_VARIABLE.sub(r"{\2}", route.rule)
        paths.setdefault(path, {})[route.method.lower()] = _operation(route, schemas)
    return {
        "openapi": "3.1.0",
        "info": {"title": "Lloydlab", "version": __version__},
        "paths": paths,
        "security": [{}, {"token": []}],
        "components": {"schemas": shared["$defs"], "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}}},
    }


def _operation(route: Route, schemas: dict[tuple[str, str], Schema]) -> Schema:
    summary, _, description = (inspect.getdoc(route.view) or "").partition("\n\n")
    answer: Schema = {"description": HTTPStatus(route.status).phrase}
    if route.status != HTTPStatus.NO_CONTENT:
        answer["content"] = {route.media_type: {"schema": schemas.get((route.name, "answer"), {})}}
    problem = {
        "description": "`detail` says what to do.",
        "content": {PROBLEM_JSON: {"schema": schemas["", "problem"]}},
    }
    operation: Schema = {
        "operationId": route.name,
        "summary": summary,
        "description": description,
        "parameters": _parameters(route),
        "responses": {str(route.status): answer, "default": problem},
    }
    if "body" in route.inputs:
        operation["requestBody"] = {"content": {JSON: {"schema": schemas[route.name, "body"]}}}
    if "form" in route.inputs:
        fields = {name: {"type": "string", "format": "binary"} for name in route.files}
        fields |= TypeAdapter(route.inputs["form"]).json_schema()["properties"]
        form = {"type": "object", "properties": fields, "required": list(route.files[:1])}
        operation["requestBody"] = {"required": True, "content": {"multipart/form-data": {"schema": form}}}
    return operation


def _parameters(route: Route) -> list[Schema]:
    query = TypeAdapter(route.inputs["query"]).json_schema() if "query" in route.inputs else {}
    count, text = {"type": "integer", "minimum": 0}, {"type": "string"}
    return [
        {"name": name, "in": "path", "required": True, "schema": count if is_count else text}
        for is_count, name in PATH_VARIABLE.findall(route.rule)
    ] + [
        {"name": name, "in": "query", "required": name in query.get("required", ()), "schema": schema}
        for name, schema in query.get("properties", {}).items()
    ]
