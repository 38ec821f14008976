"""A saved workbook or document, shown as the tables that were read from it."""

from collections.abc import Iterator, Sequence
from html import escape

from gleanery.documents.grid import Place
from gleanery.tables.model import WebTable

ROWS_AROUND = 100
"""Shown before and after the marked row of a long table."""

_STYLE = (
    "body{font:14px/1.5 system-ui,sans-serif;margin:16px}h3{margin:1.2em 0 .4em}table{border-collapse:collapse}"
    "td,th{border:1px solid #ccc;padding:3px 10px;text-align:left}th{background:#f3f2ee}"
    ".place{color:#666;font-weight:400}"
)


def file_markup(tables: Sequence[WebTable], place_id: str, text: str, near: Sequence[str]) -> str:
    """Each row begins with its place. A PDF's place is a whole page, so `text` and `near` tell the cell on it."""
    cells = [
        (sum(other in row for other in near), row[column] == text, -index, -number, -column)
        for index, table in enumerate(tables)
        for number, (row, places) in enumerate(zip(table.rows, table.places, strict=True))
        for column, place in enumerate(places)
        if text in row[column] and (place == place_id if place_id else text)
    ]
    marked = tuple(-part for part in max(cells)[2:]) if cells else (-1, 0, 0)
    parts = (
        part for index, table in enumerate(tables) for part in _table(table, marked[1:] if index == marked[0] else ())
    )
    return f"<style>{_STYLE}</style>{''.join(parts)}"


def _table(table: WebTable, marked: tuple[int, ...]) -> Iterator[str]:
    middle = marked[0] if marked else 0
    shown = range(max(0, middle - ROWS_AROUND), min(len(table.rows), middle + ROWS_AROUND + 1))
    yield f"<h3>{escape(table.name or '')}</h3><table><tr><th></th>"
    yield "".join(f"<th>{escape(label)}</th>" for label in table.labels or ()) + "</tr>"
    more, section = '<tr><th class="place">… {:,} …</th></tr>', ""
    yield more.format(shown.start) if shown.start else ""
    for number in shown:
        if table.kind != "detail" and table.sections and table.sections[number] != section:
            section = table.sections[number]
            yield f'<tr><th colspan="{len(table.rows[number]) + 1}">{escape(section)}</th></tr>'
        places = [Place.from_stored(one) for one in table.places[number] if one]
        place = max(places, key=lambda one: one.row, default=Place())._replace(column=0, box=())
        yield f'<tr><th class="place">{escape(str(place))}</th>'
        for column, cell in enumerate(table.rows[number]):
            opening = '<td data-marked="value" id="marked">' if (number, column) == marked else "<td>"
            yield f"{opening}{escape(cell)}</td>"
        yield "</tr>"
    yield more.format(len(table.rows) - shown.stop) if shown.stop < len(table.rows) else ""
    yield "</table>"
