"""The sheet and cell, page or box of each value that came from a file.

Places are kept with the file's saved reading and looked up when asked for, so a row that moves is no new observation.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import duckdb

from gleanery.crawl.store import FILE_NAME, SnapshotStore, open_store
from gleanery.documents.grid import Place
from gleanery.project.folder import Project
from gleanery.tables.model import WebTable
from gleanery.warehouse.explain import Explanation, ValueOrigin
from gleanery.warehouse.export import plain_text
from gleanery.warehouse.rendering import table_name


class _Row(NamedTuple):
    table: WebTable
    number: int
    context: str
    """The titles and details above it."""


def file_tables(store: SnapshotStore, key: str) -> list[WebTable]:
    """The saved tables of a snapshot, if it is a file."""
    saved = store.reading(key)
    stored = saved.reading.extraction.get("tables", []) if saved else []
    return [WebTable.from_stored(table) for table in stored if table.get("places")]


def with_places(project: Project, connection: duckdb.DuckDBPyConnection, found: Explanation) -> Explanation:
    """Fill in each origin's `place`. It stays empty where two rows of the file fit the record equally well."""
    origins = list(found.origins)
    by_snapshot = defaultdict(list)
    for at, origin in enumerate(origins):
        by_snapshot[origin.site, origin.snapshot].append(at)
    for (site, key), indexes in by_snapshot.items():
        partition = project.partitions.get(f"{found.city}/{site}")
        if partition is None or not (partition.folder / FILE_NAME).exists():
            continue
        with open_store(partition) as store:
            tables = file_tables(store, key)
        own = [origins[at] for at in indexes]
        if tables and (row := _row_of(tables, own, _parent_texts(project, connection, found))):
            for at in indexes:
                if (column := _column_of(row, origins[at])) is not None:
                    stored = row.table.places[row.number][column]
                    origins[at] = replace(origins[at], place=str(Place.from_stored(stored)), place_id=stored)
    return replace(found, origins=origins)


def _parent_texts(project: Project, connection: duckdb.DuckDBPyConnection, found: Explanation) -> list[str]:
    """What the record's parent is called. Two buildings of one design may have the very same rows."""
    entities = project.domains[found.domain].entities
    if not (parent := entities[found.entity].parent):
        return []
    query = (
        f"select unnest([parent.{entities[parent].key[0][-1]}::text]) "
        f"from {table_name(f'{found.domain}.{found.entity}')} as child "
        f"join {table_name(f'{found.domain}.{parent}')} as parent on parent.id = child.{parent}_id where child.id = ?"
    )
    return [text for (text,) in connection.execute(query, [found.id]).fetchall() if text]


def _rows(tables: Sequence[WebTable]) -> Iterator[_Row]:
    details = ""
    for table in tables:
        for number in range(len(table.rows)):
            section = table.sections[number] if table.sections and table.kind != "detail" else ""
            yield _Row(table, number, f"{section}\n{table.name or ''} {details}")
        details = " ".join(table.rows[0]) if table.kind == "detail" else ""


def _row_of(tables: Sequence[WebTable], origins: Sequence[ValueOrigin], parent_texts: Sequence[str]) -> _Row | None:
    texts = {plain_text(origin.text) for origin in origins}
    shared = [(len(texts.intersection(row.table.rows[row.number])), row) for row in _rows(tables)]
    most = max((count for count, _ in shared), default=0)
    hints = [re.compile(rf"(?<!\d){re.escape(text)}(?!\d)") for text in (*parent_texts, *texts) if text]

    def fit(row: _Row) -> tuple[int, ...]:
        around = (" ".join(row.table.rows[row.number]), *row.context.split("\n", 1))
        columns = sum(_column_of(row, origin) is not None for origin in origins)
        return columns, *(sum(bool(hint.search(text)) for hint in hints) for text in around)

    fits = [(fit(row), row) for count, row in shared if count == most > 0]
    best = max((score for score, _ in fits), default=None)
    rows = [row for score, row in fits if score == best]
    return rows[0] if len(rows) == 1 else None


def _column_of(row: _Row, origin: ValueOrigin) -> int | None:
    text, labels = plain_text(origin.text), row.table.labels or []
    cells = list(enumerate(row.table.rows[row.number]))
    # A unit from a note may have been added to the label.
    labelled = [at for at, cell in cells if at < len(labels) and origin.label.startswith(labels[at]) and text in cell]
    equal = [at for at, cell in cells if cell == text and (at in labelled or not labelled)]
    return next(iter(equal or labelled), None)
