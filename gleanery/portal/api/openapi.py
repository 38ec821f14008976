"""The OpenAPI document, made from the endpoints and from the columns that this project's tables have."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from importlib.metadata import version

from starlette.routing import compile_path

from gleanery.portal.api.endpoint import Endpoint
from gleanery.portal.api.parameters import table_filters
from gleanery.portal.api.responses import ERROR
from gleanery.portal.api.shapes import TEXT, ListOf, Object, Schema, schema_of
from gleanery.portal.data.tables import entity_tables, find_table
from gleanery.portal.database import Warehouse
from gleanery.project.domain import Domain
from gleanery.warehouse.change_feeds import change_feeds, entity_names

_ERRORS = {
    "400": "A parameter is unknown or mistaken.",
    "404": "There is no such table, feed or id.",
    "414": "The address is too long.",
    "503": "Nothing is published yet, or a table is missing.",
}
_PASSWORD_ERRORS = {
    "401": "The password is missing or wrong.",
    "403": "No password is set.",
    "429": "Too many guesses.",
}
_CURSOR_ERRORS = {"410": "The cursor is older than the change log. Start again without one."}
_ANY_FILTERS = {
    "name": "filters",
    "in": "query",
    "description": "`column`, `column.has`, `column.min`, `column.max` and `sort`, for the columns in /api/tables.",
    "explode": True,
    "schema": {"type": "object", "additionalProperties": TEXT},
}


def openapi_document(
    endpoints: Sequence[Endpoint], domains: Mapping[str, Domain], warehouse: Warehouse | None
) -> Schema:
    """Without a warehouse, rows are described only as objects."""
    tables = warehouse.tables if warehouse else {}
    choices = {
        "table": list(tables),
        "feed": list(change_feeds(entity_names(domains.values()), tables)) if warehouse else [],
        "domain": list(domains),
        "entity": sorted({name for domain in domains.values() for name in domain.entities}),
    }
    components: dict[str, Schema] = {}

    def response(description: str, shape: Object) -> Schema:
        schema = schema_of(shape, tables.get, components)
        return {"description": description, "content": {"application/json": {"schema": schema}}}

    paths = {}
    for name, endpoint in _operations(endpoints, domains, warehouse):
        _, path, parts = compile_path(endpoint.path)
        takes_cursor = any(parameter.name == "cursor" for parameter in endpoint.parameters)
        errors = (
            _ERRORS | (_PASSWORD_ERRORS if endpoint.needs_password else {}) | (_CURSOR_ERRORS if takes_cursor else {})
        )
        operation: Schema = {
            "operationId": name,
            "description": endpoint.handler.__doc__,
            "parameters": [*(_path_part(part, choices.get(part)) for part in parts), *_query(endpoint)],
            "responses": {"200": response("The answer.", endpoint.response)}
            | {status: response(text, ERROR) for status, text in sorted(errors.items())},
            "security": [{"operator": []}] if endpoint.needs_password else [],
        }
        paths[path] = {"get": operation}
    return {
        "openapi": "3.1.0",
        "info": {"title": "Gleanery", "version": version("gleanery")},
        "paths": paths,
        "components": {"schemas": components, "securitySchemes": {"operator": {"type": "http", "scheme": "basic"}}},
    }


def _operations(
    endpoints: Sequence[Endpoint], domains: Mapping[str, Domain], warehouse: Warehouse | None
) -> Iterator[tuple[str, Endpoint]]:
    """Each endpoint by its operation id, with its filters spelled out where its table is known.

    The one for any entity is repeated for each, with that entity's columns.
    """
    for endpoint in endpoints:
        name = endpoint.handler.__name__
        if warehouse and warehouse.has(endpoint.filters):
            filters = table_filters(find_table(warehouse, domains, endpoint.filters))
            endpoint = replace(endpoint, parameters=[*endpoint.parameters, *filters], filters="")
        yield name, endpoint
        if warehouse and "{entity}" in endpoint.filters:
            for table in (table for domain in domains.values() for table in entity_tables(warehouse, domain)):
                rows = ListOf(Object(name=table.full_name, table=table.full_name))
                own = Endpoint(
                    endpoint.path.format(domain=table.schema, entity=table.name),
                    endpoint.handler,
                    Object({**endpoint.response.fields, "rows": rows}),
                    [*endpoint.parameters, *table_filters(table)],
                )
                yield f"{name}_{table.schema}_{table.name}", own


def _path_part(name: str, choices: list[str] | None) -> Schema:
    return {"name": name, "in": "path", "required": True, "schema": TEXT | {"enum": choices} if choices else TEXT}


def _query(endpoint: Endpoint) -> list[Schema]:
    declared = [vars(parameter) | {"in": "query", "allowEmptyValue": True} for parameter in endpoint.all_parameters]
    return [*declared, _ANY_FILTERS] if endpoint.filters else declared
