"""Lists of rows, with their filters and exports."""

import threading
from collections.abc import Callable, Collection, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import BinaryIO, NamedTuple
from urllib.parse import quote

from starlette.responses import Response, StreamingResponse

from gleanery.messages import LANGUAGES
from gleanery.observations.sql import identifier
from gleanery.portal.cells import Cells, record_path
from gleanery.portal.data.records import named_rows
from gleanery.portal.data.selection import MAX_VIEW_ROWS, RESERVED, select
from gleanery.portal.data.tables import Column, Table, entity_tables, find_table
from gleanery.portal.labelled_export import labelled_query
from gleanery.portal.paging import paging_of
from gleanery.portal.request_error import RequestError
from gleanery.portal.view import View
from gleanery.warehouse.export import MEDIA_TYPES, export

PER_PAGE = 50
MAX_CODES = 200
MAX_EXPORTS = 2  # each has a connection of its own, which may take 1 GB
_CHUNK_BYTES = 1 << 18
_exports = threading.BoundedSemaphore(MAX_EXPORTS)


class Control(NamedTuple):
    """One filter of the form."""

    label: str
    column: Column
    options: list[tuple[str, str]]
    is_main: bool

    @property
    def parameter(self) -> str:
        return f"{self.column.name}.is" if self.column.name in RESERVED else self.column.name

    @property
    def parameters(self) -> list[str]:
        tests = ("has",) if self.column.kind == "text" else ("min", "max")
        return [self.parameter] if self.options else [f"{self.column.name}.{test}" for test in tests]


def asked_table(view: View) -> Table:
    parts = view.request.path_params
    return find_table(
        view.warehouse, view.project.domains, parts.get("table") or f"{parts['domain']}.{parts['entity']}"
    )


def rows(view: View) -> Response:
    table, cells = asked_table(view), Cells(view)
    chosen = select(table, view.query)
    paging = paging_of(view.query, PER_PAGE, chosen.count())
    known = tuple(name for name in table.columns if name in ("city", *table.links) and len(view.query.texts(name)) == 1)
    controls = _controls(cells, table)
    covered = {*RESERVED, *(parameter for control in controls for parameter in control.parameters)}
    return view.render(
        "table.html",
        table=table,
        cells=cells,
        siblings=entity_tables(view.warehouse, table.domain) if table.domain and table.entity else [],
        sheet=cells.sheet(table, chosen.rows(paging), known, chosen.sort),
        sort=chosen.sort,
        paging=paging,
        is_capped=table.stored.is_view and paging.total == MAX_VIEW_ROWS,
        controls=controls,
        others=_other_filters(cells, table, covered),
        is_filtered=bool(chosen.conditions),
        asked=[parameter for parameter in view.query.given if view.query.texts(parameter)],
    )


def download(view: View) -> Response:
    table = asked_table(view)
    chosen = select(table, view.query)
    query = chosen.export_query()
    if language := view.request.path_params.get("language"):
        if language not in LANGUAGES:
            raise RequestError(404, "errors.choice", name="language", text=language[:20], choices=", ".join(LANGUAGES))
        query = labelled_query(table, query, language, view.project.domains)
    return exported(
        view, table.full_name, MEDIA_TYPES, lambda path: export(view.project, query, path, chosen.parameters)
    )


def exported(view: View, name: str, formats: Collection[str], write: Callable[[Path], object]) -> Response:
    """The file that `write` makes, in the format that the address names."""
    if (extension := view.part("extension")) not in formats:
        raise RequestError(404, "errors.choice", name="format", text=extension[:20], choices=", ".join(formats))
    if not _exports.acquire(blocking=False):
        raise RequestError(429, "records.busy", limit=MAX_EXPORTS)
    try:
        with TemporaryDirectory() as folder:
            path = Path(folder, f"{name}.{extension}")
            write(path)
            size, file = path.stat().st_size, path.open("rb")  # the open file outlives its folder
    finally:
        _exports.release()
    headers = {"Content-Disposition": f"attachment; filename*=UTF-8''{quote(path.name)}", "Content-Length": str(size)}
    return StreamingResponse(_chunks(file), headers=headers, media_type=MEDIA_TYPES[extension])


def _chunks(file: BinaryIO) -> Iterator[bytes]:
    with file:
        while chunk := file.read(_CHUNK_BYTES):
            yield chunk


def _controls(cells: Cells, table: Table) -> list[Control]:
    """A record can also be found by its ancestors' names, and by their attributes that many records share."""
    view, controls = cells.view, {}
    for holder in (table, *table.ancestors):
        for column in cells.filled(holder):
            is_name = column.name in holder.naming[:1]
            is_shared = bool(column.attribute and column.attribute.optional_endings)
            is_id = column.name in ("id", "source_url") or column.name.endswith("_id")
            if column.name in controls or is_id or column.kind == "nested":
                continue
            if holder is table or ((is_name or is_shared) and column.name not in table.columns):
                options = _options(cells, holder, column)
                is_main = is_name or column.name == "city" or bool(column.choices)
                if column.name != "city" or len(options) > 1 or view.query.text("city"):
                    controls[column.name] = Control(cells.label(holder, column.name), column, options, is_main)
    return list(controls.values())


def _options(cells: Cells, table: Table, column: Column) -> list[tuple[str, str]]:
    if column.kind == "boolean":
        return [("true", cells.view.t("common.yes")), ("false", cells.view.t("common.no"))]
    if column.name in ("city", "site"):
        query = (
            f"select distinct {column.name} as name from quality.partition where ? in (domain, 'quality') order by 1"
        )
        names = [row["name"] for row in table.warehouse.summary(query, table.schema)]
        return [(name, name) for name in dict.fromkeys([*names, *cells.view.query.texts(column.name)])]
    if column.kind == "text" and (words := cells.codes.words(table, column.name)):
        name = identifier(column.name)
        query = f"select distinct {name} as code from {table.sql} where code is not null order by 1 limit {MAX_CODES}"
        codes = list(words) if table.stored.is_view else [row["code"] for row in table.warehouse.summary(query)]
        asked = cells.view.query.texts(column.name)
        return [(code, words.get(code, code)) for code in dict.fromkeys([*codes, *asked])]
    return [(choice, cells.cell(column, choice).text) for choice in column.choices]


def _other_filters(cells: Cells, table: Table, covered: set[str]) -> list[tuple[str, str, str, str]]:
    """The filters in force that the form has no control for: parameter, value, text, and the address of its record."""
    query, others = cells.view.query, []
    links = {name: target for holder in (table, *table.ancestors) for name, target in holder.links.items()}
    for parameter in query.given:
        for value in query.texts(parameter) if parameter not in covered else ():
            target = links.get(parameter)
            if target and (row := named_rows(target, [value]).get(value)):
                others.append(
                    (parameter, value, f"{cells.kind(target)}: {target.title(row)}", record_path(target, row))
                )
            else:
                name = cells.label(table, parameter) if parameter in table.columns else parameter
                others.append((parameter, value, f"{name}: {value}", ""))
    return others
