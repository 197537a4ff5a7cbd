"""Generated requests against our own OpenAPI document. N_EXAMPLES=300 runs many more."""

import os

import pytest
import schemathesis
from hypothesis import HealthCheck, settings
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import content_type_conformance, response_schema_conformance

from lloydlab.web import create_app, openapi
from lloydlab.workspace import owners
from lloydlab.workspace.config import Config
from tests.user import User

schema = schemathesis.openapi.from_dict(openapi.document())
TABLE = b"name,kind,x0,x1\n" + b"".join(b"n%d,%c,%d,%d\n" % (i, 97 + i % 3, i * i % 17, i % 5) for i in range(30))


@pytest.fixture(scope="module")
def app(tmp_path_factory):
    return create_app(Config(data_dir=tmp_path_factory.mktemp("data"), max_k=12))


@pytest.fixture
def holder(app):
    """A user with a token, and the id of one thing of each kind, so that requests get past "not found"."""
    user = User(app, Authorization=f"Bearer {owners.issue(app.extensions['lloydlab'], 'someone')}")
    dataset = user.upload(TABLE)
    job = user.post(f"datasets/{dataset}/elbow")["id"]
    return user, {"datasets": dataset, "sessions": user.session(dataset), "jobs": job}


@schema.parametrize()
@settings(
    max_examples=int(os.environ.get("N_EXAMPLES", "10")),
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
def test_no_request_gets_a_500_or_an_undocumented_answer(case, holder):
    user, ids = holder
    if "id" in case.path_parameters:
        case.path_parameters["id"] = ids[case.path.split("/")[2]]
    if isinstance(case.body, dict) and "dataset_id" in case.body:
        case.body["dataset_id"] = ids["datasets"]
    if isinstance(case.body, dict) and "file" in case.body:
        case.body["file"] = TABLE
    checks = [content_type_conformance, not_a_server_error, response_schema_conformance]
    case.validate_response(case.call(app=user.app, headers=user.headers), checks=checks)


def test_the_document_is_served(user):
    assert "/api/sessions/{id}/iterations/{n}" in user.get("openapi.json")["paths"]
