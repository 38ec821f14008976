"""Query parameters. One declaration checks a request and describes the parameter in the OpenAPI document."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from datetime import UTC

from gleanery.messages import LANGUAGES
from gleanery.portal.api.shapes import DAY, INTEGER, NUMBER, TEXT, Schema
from gleanery.portal.data.selection import RESERVED, filter_tests
from gleanery.portal.data.tables import Column, Table
from gleanery.portal.fields import MAX_NUMBER, MAX_PAGE, MAX_TEXT, Fields
from gleanery.portal.paging import MAX_PER_PAGE

WORDS = TEXT | {"maxLength": MAX_TEXT}
SEVERAL: Schema = {"type": "array", "items": WORDS}
AMOUNT = NUMBER | {"exclusiveMinimum": -int(MAX_NUMBER), "exclusiveMaximum": int(MAX_NUMBER)}
INSTANT = TEXT | {"anyOf": [{"format": "date-time"}, {"format": "date"}]}


@dataclass(frozen=True)
class Parameter:
    name: str
    description: str
    schema: Schema

    def check(self, query: Fields) -> None:
        """Raise a `RequestError` unless the request's value fits the schema."""
        name, schema = self.name, self.schema
        if schema["type"] == "array":
            query.texts(name)
        elif "enum" in schema:
            query.choice(name, schema["enum"])
        elif schema["type"] == "integer":
            query.integer(name, 0, schema["minimum"], schema["maximum"])
        elif schema == AMOUNT:
            query.number(name)
        elif schema == DAY:
            query.day(name)
        elif schema == INSTANT:
            query.instant(name, UTC)
        else:
            query.text(name, schema["maxLength"])


def one_of(choices: Collection[str]) -> Schema:
    return TEXT | {"enum": list(choices)}


def any_of(*names: str) -> list[Parameter]:
    return [Parameter(name, "Repeat it to allow several.", SEVERAL) for name in names]


LANGUAGE = Parameter("lang", "The language of errors and alerts, in place of Accept-Language.", one_of(LANGUAGES))
PER_PAGE = Parameter("per_page", "The most rows on a page.", INTEGER | {"minimum": 1, "maximum": MAX_PER_PAGE})
PAGING = (Parameter("page", "Starts at 1.", INTEGER | {"minimum": 1, "maximum": MAX_PAGE}), PER_PAGE)
QUERY = Parameter("q", "Words, with quotes, brackets, OR, NOT and site: as in the search box.", WORDS)
SEARCH_FILTERS = (
    *any_of("site", "group", "city", "topic"),
    Parameter("since", "The first day.", DAY),
    Parameter("until", "The last day.", DAY),
)

_TESTS = {"is": "Equals.", "has": "Contains, in any case.", "min": "At least.", "max": "At most."}


def table_filters(table: Table) -> Iterator[Parameter]:
    """The parameters that `select` takes for this table."""
    yield Parameter("sort", "A column; downwards after `-`.", one_of([s + c for c in table.columns for s in ("", "-")]))
    columns = {name: one for holder in (*reversed(table.ancestors), table) for name, one in holder.columns.items()}
    for name, column in columns.items():
        for test in filter_tests(column):
            is_plain = test == "is" and name not in RESERVED
            schema = WORDS if test == "has" else _value_of(column)
            yield Parameter(name if is_plain else f"{name}.{test}", _TESTS[test], schema)


def _value_of(column: Column) -> Schema:
    several = SEVERAL | {"items": one_of(column.choices)} if column.choices else SEVERAL
    return {"number": AMOUNT, "date": DAY, "time": DAY, "boolean": one_of(["true", "false"])}.get(column.kind, several)
