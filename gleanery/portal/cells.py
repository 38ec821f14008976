"""Formatting a table's columns and values for display."""

from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from typing import NamedTuple

import orjson

from gleanery.messages import Message, worded
from gleanery.observations.sql import identifier
from gleanery.portal import formats
from gleanery.portal.codes import Codes, fixed_codes
from gleanery.portal.data.records import lineages, named_rows
from gleanery.portal.data.tables import Column, Table
from gleanery.portal.database import Row
from gleanery.portal.labels import Labels
from gleanery.portal.view import View
from gleanery.text.normal import shortened
from gleanery.warehouse.export import plain_text

_SHARES = ("sell_through", "change")
_MAX_COLUMNS = 11
_CELL_LETTERS = 48
_PLAIN_BELOW = 10_000  # years, floors and numbers of rooms take no comma


class DisplayCell(NamedTuple):
    text: str
    address: str = ""
    tone: int | None = None
    """The place of an enum's value among its choices, which gives its colour."""
    is_sentence: bool = False
    """One of our own reasons, which is shown whole."""


class ColumnHeader(NamedTuple):
    text: str
    column: str = ""
    """Empty if it cannot be sorted by."""
    is_number: bool = False


@dataclass(frozen=True)
class DisplayTable:
    heads: list[ColumnHeader]
    rows: list[list[DisplayCell]]


def record_path(table: Table, row: Row) -> str:
    return formats.path("records", table.schema, table.name, row["id"], city=row["city"])


def table_path(table: Table, **query: object) -> str:
    return formats.path(
        *(("records", table.schema, table.name) if table.entity else ("tables", table.full_name)), **query
    )


class Cells(Labels):
    table_path = staticmethod(table_path)
    record_path = staticmethod(record_path)

    def __init__(self, view: View) -> None:
        super().__init__(view.names)
        self.view, self.codes = view, Codes(view.names, view.project.domains)

    def cell(self, column: Column, value: object) -> DisplayCell:
        if isinstance(value, bool):
            return DisplayCell(self.view.t("common.yes" if value else "common.no"))
        if isinstance(value, int) and (abs(value) < _PLAIN_BELOW or column.name == "id" or column.name.endswith("_id")):
            return DisplayCell(str(value))
        if isinstance(value, int | float | Decimal):
            return DisplayCell(formats.percent(value) if column.name in _SHARES else formats.number(value))
        if isinstance(value, date):
            return DisplayCell(self.view.when(value))
        if column.attribute and isinstance(value, str) and value in column.attribute.values:
            is_toned = column.choices and not value.isupper()
            tone = column.choices.index(value) if is_toned else None
            return DisplayCell(self.view.names.value(column.attribute, value), tone=tone)
        if column.name == "published_precision" and isinstance(value, str):
            return DisplayCell(fixed_codes(column.name, self.view.language).get(value, value))
        if isinstance(value, Message):
            return DisplayCell(worded(value, self.view.language), is_sentence=True)
        return DisplayCell(_readable(plain_text(value)), str(value) if formats.is_web_address(value) else "")

    def with_unit(self, column: Column, value: object) -> DisplayCell:
        cell, unit = self.cell(column, value), self.unit(column)
        if not (cell.text and unit):
            return cell
        return DisplayCell(f"¥{cell.text}{unit[1:]}" if unit.startswith("¥") else f"{cell.text} {unit}")

    def filled(self, table: Table) -> list[Column]:
        """The columns that hold any value. A domain has many attributes that its sites never show."""
        if table.stored.is_view:
            return list(table.columns.values())
        counts = ", ".join(f"count({identifier(name)}) as {identifier(name)}" for name in table.columns)
        [counted] = table.warehouse.summary(f"select {counts} from {table.sql}")
        return [column for name, column in table.columns.items() if counted[name]]

    def sheet(self, table: Table, rows: list[Row], known: tuple[str, ...] = (), sort: str = "") -> DisplayTable:
        """Rows formatted for a list. `known` are the columns that the surrounding page already shows."""
        ancestors = [] if any(f"{one.name}_id" in known for one in table.ancestors[:1]) else table.ancestors
        names = self._listed(table, rows, known, sort.removeprefix("-"))
        heads = [ColumnHeader(self.label(table, name), name, table.columns[name].kind == "number") for name in names]
        body = [list(cells) for cells in zip(*(self._column(table, name, rows) for name in names), strict=True)]
        if table.entity:
            heads[1:1] = [ColumnHeader(self.kind(ancestor)) for ancestor in ancestors]
            for cells, row, line in zip(
                body, rows, lineages(table, rows) if ancestors else [[]] * len(rows), strict=True
            ):
                cells[0] = DisplayCell(shortened(table.title(row), _CELL_LETTERS), record_path(table, row))
                cells[1:1] = [
                    DisplayCell(shortened(ancestor.title(one), _CELL_LETTERS), record_path(ancestor, one))
                    if one
                    else DisplayCell("")
                    for ancestor, one in zip(ancestors, line, strict=True)
                ]
        return DisplayTable(heads, body)

    def _listed(self, table: Table, rows: list[Row], known: tuple[str, ...], sort: str) -> list[str]:
        shown = [name for name in table.columns if name not in known and any(row.get(name) is not None for row in rows)]
        shown = [name for name in shown if name != "city" or any(row[name] != "all" for row in rows)]
        named = [name for name, target in table.links.items() if set(target.naming[:1]) & set(shown)]
        if table.entity is None:
            return [name for name in shown if name not in named]
        first = next((name for name in table.naming if name in shown), "id")
        attributes = [name for name in shown if table.columns[name].attribute and name != first]
        attributes.sort(key=lambda name: name != table.entity.legend if table.entity else False)
        place = [name for name in ("city", "site") if name in shown]
        names = [first, *attributes[: _MAX_COLUMNS - len(place) - len(table.ancestors) - 1], *place]
        return names + [sort] * bool(sort and sort not in names)

    def _column(self, table: Table, name: str, rows: list[Row]) -> list[DisplayCell]:
        """A column that holds a record's id or name leads to the record."""
        column = table.columns[name]
        words = self.codes.words(table, name) if column.kind == "text" else {}
        coded = (self.codes.of_row(table, name, row) or (words.get(row[name]) if words else None) for row in rows)
        cells = [
            DisplayCell(word) if word else self.cell(column, row[name]) for word, row in zip(coded, rows, strict=True)
        ]
        cells = [one if one.is_sentence else one._replace(text=shortened(one.text, _CELL_LETTERS)) for one in cells]
        if (table.schema, name) == ("products", "product_id"):
            return [
                DisplayCell(row[name], formats.path("product", id=row[name])) if row[name] else DisplayCell("")
                for row in rows
            ]
        for link, target in table.links.items():
            if link == name:
                found = named_rows(target, [row[link] for row in rows])
                ones = (found.get(row[link]) for row in rows)
                return [
                    DisplayCell(shortened(target.title(one), _CELL_LETTERS), record_path(target, one)) if one else cell
                    for cell, one in zip(cells, ones, strict=True)
                ]
            if name in target.naming[:1]:
                return [
                    cell._replace(address=record_path(target, {"id": row[link], "city": row.get("city")}))
                    if row.get(link)
                    else cell
                    for cell, row in zip(cells, rows, strict=True)
                ]
        return cells


def _readable(text: str) -> str:
    """Specifications and lists of pictures are stored as JSON."""
    try:
        held = orjson.loads(text) if text.startswith(('{"', '["')) else None
    except orjson.JSONDecodeError:
        return text
    if isinstance(held, dict):
        return " · ".join(f"{label}: {plain_text(value)}" for label, value in held.items())
    return " · ".join(map(plain_text, held)) if held else text
