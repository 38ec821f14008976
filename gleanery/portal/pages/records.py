"""The pages for browsing records: a domain, a city, a record and its children."""

from collections import defaultdict
from dataclasses import dataclass

from starlette.responses import Response

from gleanery.portal.cells import Cells, DisplayTable, record_path, table_path
from gleanery.portal.data.products import products_of
from gleanery.portal.data.records import Grid, Record, changes, find_record, grid_of, lineages, named_rows
from gleanery.portal.data.selection import Selection
from gleanery.portal.data.tables import Table, entity_tables, find_table
from gleanery.portal.formats import path
from gleanery.portal.overview import overview
from gleanery.portal.pages.tables import asked_table
from gleanery.portal.paging import Pagination
from gleanery.portal.request_error import RequestError
from gleanery.portal.view import View
from gleanery.project.domain import Domain
from gleanery.warehouse.explain import ValueOrigin
from gleanery.warehouse.export import plain_text

MAX_GRID_CELLS = 3_000
_SHOWN_CHILDREN = 50
_MARKED_LETTERS = 80


@dataclass(frozen=True)
class Children:
    table: Table
    total: int
    address: str
    grid: Grid | None
    sheet: DisplayTable | None


@dataclass(frozen=True)
class Holdings:
    """How many records of each entity a domain has, in all and in each city."""

    domain: Domain
    tables: list[Table]
    totals: dict[str, int]
    cities: dict[str, dict[str, int]]


def holdings(view: View, domain: Domain) -> Holdings:
    tables, totals = [], {}
    cities: dict[str, dict[str, int]] = defaultdict(dict)
    for table in entity_tables(view.warehouse, domain):
        if counted := view.warehouse.summary(f"select city, count(*) as total from {table.sql} group by city"):
            tables.append(table)
            totals[table.name] = sum(row["total"] for row in counted)
            for row in counted:
                cities[row["city"]][table.name] = row["total"]
    return Holdings(domain, tables, totals, dict(sorted(cities.items())))


def index(view: View) -> Response:
    domains = sorted(view.project.domains.values(), key=lambda domain: domain.reader != "tables")
    others = defaultdict(list)
    for name in view.warehouse.tables:
        if (table := find_table(view.warehouse, view.project.domains, name)).entity is None:
            others[table.schema].append(table)
    held = [holdings(view, domain) for domain in domains]
    return view.render("records.html", held=held, others=others, cells=Cells(view))


def city(view: View) -> Response:
    domain, name = view.project.domains.get(view.part("domain")), view.part("city")
    if domain is None or name not in (held := holdings(view, domain)).cities:
        raise RequestError(404, "records.no_city", city=name[:100])
    cells, parts = Cells(view), overview(view, domain.name, "city", city=name)
    tops = [table for table in held.tables if not table.ancestors] if not any(part.content for part in parts) else []
    listed = [found for table in tops if (found := _children(cells, table, city=name))]
    return view.render("city.html", city=name, held=held, parts=parts, listed=listed, cells=cells)


def record(view: View) -> Response:
    table, cells = asked_table(view), Cells(view)
    found = find_record(table, view.part("id"), view.query.text("city"))
    row, link = found.row, f"{table.name}_id"
    assert table.domain is not None
    place = {"city": row["city"], link: row["id"]}
    related = [other for other in entity_tables(view.warehouse, table.domain) if link in other.links]
    related.sort(key=lambda other: not other.ancestors)
    explanation = found.explanation(view.project)
    stated, origins = explanation.origins if explanation else [], defaultdict(list)
    for origin in stated:
        origins[origin.attribute].append((origin, _saved_path(found, origin, stated)))
    line = zip(table.ancestors, lineages(table, [row])[0], strict=True)
    return view.render(
        "record.html",
        record=found,
        ancestors=[(record_path(holder, one), holder.title(one)) for holder, one in line if one][::-1],
        references=_references(found),
        products=products_of(view.warehouse, [row["id"]]).get(row["id"], [])
        if table.full_name == "products.offer"
        else [],
        explanation=explanation,
        origins=origins,
        changes=changes(found),
        parts=overview(view, table.schema, table.name, **place),
        listed=[children for other in related if (children := _children(cells, other, **place))],
        cells=cells,
    )


def _children(cells: Cells, table: Table, **where: str) -> Children | None:
    chosen = Selection(table).equal(**where)
    if not (total := chosen.count()):
        return None
    has_grid = bool(table.entity and table.entity.legend and table.ancestors) and total <= MAX_GRID_CELLS
    rows = chosen.rows(Pagination(1, MAX_GRID_CELLS if has_grid else _SHOWN_CHILDREN, total))
    grid = grid_of(table, rows) if has_grid else None
    sheet = None if grid else cells.sheet(table, rows, tuple(where))
    return Children(table, total, table_path(table, **where), grid, sheet)


def _references(found: Record) -> dict[str, str]:
    """The address of the record that each referring attribute names."""
    table, addresses = found.table, {}
    for entity, attribute in table.entity.references.items() if table.entity else ():
        if target := table.links.get(f"{entity}_id"):
            for row in named_rows(target, [found.row.get(f"{entity}_id")]).values():
                addresses[attribute] = record_path(target, row)
    return addresses


def _saved_path(found: Record, origin: ValueOrigin, origins: list[ValueOrigin]) -> str:
    """The record's other texts on the same page tell it from its neighbours there."""
    naming = found.table.naming
    beside = [one for one in origins if one.snapshot == origin.snapshot and one.attribute in naming and one != origin]
    beside.sort(key=lambda one: naming.index(one.attribute))
    text, *near = (plain_text(one.text).strip().partition("\n")[0][:_MARKED_LETTERS] for one in (origin, *beside[:2]))
    return path("saved", found.row["city"], origin.site, origin.snapshot, text=text, near=near, place=origin.place_id)
