"""The rows of a table that a query string asks for.

`column=value`, `column.has=text`, `column.min=` and `column.max=` filter, by the table's own columns or those of its
ancestors. `sort=column` or `sort=-column` orders.
"""

from dataclasses import dataclass, replace
from difflib import get_close_matches

from gleanery.observations.sql import identifier
from gleanery.portal.data.tables import Column, Table
from gleanery.portal.database import Row, marks
from gleanery.portal.fields import Fields
from gleanery.portal.paging import Pagination
from gleanery.portal.request_error import RequestError

RESERVED = ("page", "per_page", "sort", "lang")
MAX_FILTERS = 20
# Sorting costs in proportion to the rows that are skipped. Beyond this, an export is the better tool.
MAX_SORTED_ROWS = 50_000
# Up to this many records are put in the order of their keys without being asked, which takes some 10 ms.
_TIDIED_ROWS = 20_000
_FEW_ROWS = 3_000  # reading this many whole costs less than a second query
# A view works out each row as it is read, so only its start is counted and browsed.
MAX_VIEW_ROWS = 10_000


@dataclass(frozen=True)
class Selection:
    table: Table
    conditions: tuple[str, ...] = ()
    parameters: tuple[object, ...] = ()
    sort: str = ""

    def where(self, condition: str, *parameters: object) -> "Selection":
        return replace(self, conditions=(*self.conditions, condition), parameters=(*self.parameters, *parameters))

    def equal(self, **values: object) -> "Selection":
        conditions = tuple(f"{identifier(name)} = ?" for name in values)
        return self.where(" and ".join(conditions), *values.values())

    @property
    def source(self) -> str:
        return f"{self.table.sql} where {' and '.join(self.conditions) or 'true'}"

    def count(self, past: int = 0) -> int:
        """A view is counted only for `MAX_VIEW_ROWS` rows beyond the first `past`."""
        source = f"(from {self.source} limit {past + MAX_VIEW_ROWS})" if self.table.stored.is_view else self.source
        return self.table.warehouse.count(source, *self.parameters)

    def rows(self, paging: Pagination) -> list[Row]:
        read = self.table.warehouse.rows
        if paging.offset >= paging.total:
            return []
        if self.table.stored.is_view:
            return read(f"from {self.source} {paging.sql}", *self.parameters)
        if self.sort and paging.offset >= MAX_SORTED_ROWS:
            raise RequestError(400, "records.too_deep", limit=MAX_SORTED_ROWS)
        order = self._order(is_tidied=paging.total <= _TIDIED_ROWS)
        ordered = f"order by {order}, rowid" if order else ""
        if paging.total <= _FEW_ROWS:
            return read(f"from {self.source} {ordered} {paging.sql}", *self.parameters)
        # Finding the page's rows first spares reading every column of all the others.
        found = read(f"select rowid as place from {self.source} {ordered} {paging.sql}", *self.parameters)
        places = ", ".join(str(row["place"]) for row in found)
        return read(f"from {self.table.sql} where rowid in ({places}) {ordered or 'order by rowid'}")

    def export_query(self, source: str = "") -> str:
        """Every column, and the names of a record's ancestors, since ids say little in a spreadsheet.

        `source` gives the rows in place of the conditions.
        """
        added: list[str] = []
        joins, child = [], "chosen"
        for level, ancestor in enumerate(self.table.ancestors):
            alias = f"ancestor_{level}"
            joins.append(
                f"left join {ancestor.sql} as {alias} on {alias}.id = {child}.{identifier(ancestor.name + '_id')}"
            )
            names = [name for name in ancestor.naming[:1] if name not in self.table.columns]
            added, child = [f"{alias}.{identifier(name)}" for name in names] + added, alias
        order = self._order(is_tidied=True, of="chosen.")
        ordered = f"order by {order}" if order else ""
        rows = f"(from {source or self.source}) as chosen"
        hidden = "" if source else ", ".join(self.table.stored.hidden)
        own = f"chosen.* exclude ({hidden})" if hidden else "chosen.*"
        return f"select {', '.join([*added, own])} from {rows} {' '.join(joins)} {ordered}"

    def _order(self, is_tidied: bool, of: str = "") -> str:
        if self.sort:
            return (
                f"{of}{identifier(self.sort.removeprefix('-'))} {'desc' if self.sort[0] == '-' else 'asc'} nulls last"
            )
        table = self.table
        if not is_tidied or table.entity is None:
            return ""
        terms = [f"{of}city", *(of + identifier(f"{parent.name}_id") for parent in table.ancestors[:1])]
        for name in table.entity.key[0] if table.entity.key else table.naming[:1]:
            if name in table.columns:
                is_numbered = table.ancestors and table.columns[name].kind == "text"  # 2号楼 comes before 10号楼
                terms += [f"length({of}{identifier(name)})"] * bool(is_numbered) + [of + identifier(name)]
        return ", ".join(terms)


def select(table: Table, query: Fields) -> Selection:
    sortable = [] if table.stored.is_view else list(table.columns)
    selection = Selection(table, sort=query.choice("sort", [*sortable, *(f"-{name}" for name in sortable)]))
    asked = [parameter for parameter in query.given if parameter not in RESERVED and query.texts(parameter)]
    if len(asked) > MAX_FILTERS:
        raise RequestError(400, "records.too_many_filters", limit=MAX_FILTERS)
    line = [table, *table.ancestors]
    for parameter in asked:
        name = parameter.partition(".")[0]
        level = next((level for level, holder in enumerate(line) if name in holder.columns), None)
        if level is None:
            known = [*RESERVED, *(name for holder in line for name in holder.columns)]
            nearest = get_close_matches(name[:100], known, cutoff=0)
            raise RequestError(400, "records.no_column", name=name[:100], nearest=", ".join(nearest))
        condition, values = _condition(line[level].columns[name], parameter, query)
        for holder in reversed(line[1 : level + 1]):
            condition = f"{identifier(holder.name + '_id')} in (select id from {holder.sql} where {condition})"
        selection = selection.where(condition, *values)
    return selection


def filter_tests(column: Column) -> tuple[str, ...]:
    return ("is", "min", "max") if column.kind in ("number", "date", "time") else ("is", "has")


def _condition(column: Column, parameter: str, query: Fields) -> tuple[str, list[object]]:
    test, name = parameter.partition(".")[2] or "is", identifier(column.name)
    if test not in (tests := filter_tests(column)):
        raise RequestError(400, "records.no_test", name=column.name, tests=", ".join(f".{test}" for test in tests))
    comparison = {"min": ">=", "max": "<="}.get(test, "=")
    if test == "has":
        return f"contains(lower({name}::varchar), lower(?))", [query.text(parameter)]
    if column.kind == "number":
        return f"{name} {comparison} ?", [query.number(parameter)]
    if column.kind in ("date", "time"):
        return f"{name}::date {comparison} ?", [query.day(parameter)]
    if column.kind == "boolean":
        return f"{name} = ?", [query.choice(parameter, ("true", "false")) == "true"]
    if column.choices:
        query.check_choices(parameter, column.choices)
    texts = query.texts(parameter)
    return f"{name}::varchar in ({marks(texts)})", list(texts)
