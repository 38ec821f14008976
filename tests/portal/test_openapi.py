"""The API against its own OpenAPI document. $GLEANERY_API_EXAMPLES makes the run longer."""

import os

import hypothesis
import pytest
import schemathesis
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi import checks

from gleanery.portal.access import Access
from gleanery.portal.api.routes import ENDPOINTS

QUICK = 4
EXAMPLES = int(os.environ.get("GLEANERY_API_EXAMPLES", QUICK))
PASSWORD = "a long phrase"
CHECKS = [
    not_a_server_error,
    checks.status_code_conformance,
    checks.content_type_conformance,
    checks.response_schema_conformance,
]


@pytest.fixture
def api(built, serve_portal):
    client = serve_portal(built.root, Access(PASSWORD))
    client.auth = ("", PASSWORD)
    return client


def test_generated_and_real_requests_are_answered_as_the_document_says(api):
    schema = schemathesis.openapi.from_dict(api.get("/api/openapi.json").json())
    schema.validate()
    operations = [result.ok() for result in schema.get_all_operations()]
    assert len(operations) > len(ENDPOINTS)

    def first_id(table):
        return str(api.get(f"/api/tables/{table}").json()["rows"][0]["id"])

    ids = {"products": "P003", "stories": first_id("news.story"), "articles": first_id("news.article")}
    real = {"table": "products.offer", "domain": "real_estate", "entity": "unit", "feed": "products.product"}

    def send(case):
        path = case.formatted_path
        response = api.get(path, params=case.query)
        case.validate_response(response, checks=CHECKS)
        return response

    for operation in operations:
        parts = real | {"id": ids.get(operation.path.split("/")[2]) or first_id("real_estate.unit")}
        parts = {one.name: parts[one.name] for one in operation.path_parameters}
        query = {"q": "K20 OR 大桥"} if any(one.name == "q" for one in operation.query) else {}
        assert send(operation.Case(path_parameters=parts, query=query)).status_code == 200
        if operation.path.startswith("/api/records/") and "{" not in operation.path and EXAMPLES == QUICK:
            continue  # each entity has many filters, which /api/offers stands for

        @hypothesis.seed(24)
        @hypothesis.settings(
            max_examples=EXAMPLES, database=None, deadline=None, suppress_health_check=list(hypothesis.HealthCheck)
        )
        @hypothesis.given(operation.as_strategy())
        def generated(case):
            send(case)

        generated()


def test_a_project_without_data_has_a_document(tmp_path, serve_portal):
    document = serve_portal(tmp_path).get("/api/openapi.json").json()
    assert list(document["paths"]) == [endpoint.path.replace(":path", "") for endpoint in ENDPOINTS]
