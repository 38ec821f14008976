"""The figures, charts and short tables that `overviews/<domain>.toml` asks for."""

import tomllib
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from functools import cache
from pathlib import Path
from typing import Any

from gleanery.observations.sql import identifier
from gleanery.portal.cells import Cells, DisplayTable, table_path
from gleanery.portal.charts import Chart, Period, chart
from gleanery.portal.data.selection import Selection
from gleanery.portal.data.tables import find_table
from gleanery.portal.database import Row
from gleanery.portal.paging import Pagination
from gleanery.portal.view import View

_SHOWN_ROWS = 10
_CAVEATS = ("in_doubt", "is_derived")
"""Columns that are shown beside a mart's figures whenever they are set."""
_DAY = timedelta(days=1)


@dataclass(frozen=True)
class OverviewPart:
    kind: str
    title: str
    address: str
    """Of all the rows behind it."""
    content: list[tuple[str, str]] | Chart | DisplayTable | None


@cache
def _layouts() -> dict[str, dict[str, list[dict[str, Any]]]]:
    paths = (Path(__file__).parent / "overviews").glob("*.toml")
    return {path.stem: tomllib.loads(path.read_text("utf-8")) for path in paths}


def overview(view: View, domain: str, subject: str, **where: str) -> list[OverviewPart]:
    """The parts for a `city` or an entity. Those whose mart could not be built are left out."""
    cells, parts = Cells(view), []
    for layout in _layouts().get(domain, {}).get(subject, ()):
        if view.warehouse.has(name := f"{domain}.{layout['table']}"):
            table = find_table(view.warehouse, view.project.domains, name)
            chosen = Selection(table, sort=layout.get("sort", "")).equal(**where)
            content = _CONTENTS[layout["kind"]](cells, chosen, layout["columns"])
            parts.append(
                OverviewPart(layout["kind"], cells.name(table), table_path(table, **where, sort=chosen.sort), content)
            )
    return parts


def _figures(cells: Cells, chosen: Selection, columns: list[str]) -> list[tuple[str, str]]:
    table = chosen.table
    return [
        (cells.label(table, name), cells.cell(table.columns[name], row[name]).text)
        for row in table.warehouse.rows(f"from {chosen.source} limit 1", *chosen.parameters)
        for name in (*columns, *(caveat for caveat in _CAVEATS if row.get(caveat)))
        if row[name] is not None
    ]


def _rows(cells: Cells, chosen: Selection, columns: list[str]) -> DisplayTable | None:
    rows = chosen.rows(Pagination(1, _SHOWN_ROWS, chosen.count()))
    hidden = tuple(name for name in chosen.table.columns if name not in columns)
    return cells.sheet(chosen.table, rows, hidden) if rows else None


def _levels(cells: Cells, chosen: Selection, columns: list[str]) -> Chart | None:
    """Each value holds until the next row, and the last until today."""
    days = _days(chosen, columns)
    starts = [_midnight(row["day"]) for row in days]
    ends = [*starts[1:], _midnight(datetime.now(cells.view.zone).date()) + _DAY]
    series = {
        cells.label(chosen.table, name): [
            Period(start, max(start, end), float(row[name]))
            for start, end, row in zip(starts, ends, days, strict=False)
        ]
        for name in columns
    }
    return chart(series, from_zero=True)


def _amounts(cells: Cells, chosen: Selection, columns: list[str]) -> Chart | None:
    days = [(_midnight(row["day"]), row) for row in _days(chosen, columns)]
    series = {
        cells.label(chosen.table, name): [Period(start, start + _DAY, float(row[name])) for start, row in days]
        for name in columns
    }
    return chart(series, from_zero=True, has_bars=True)


def _days(chosen: Selection, columns: list[str]) -> list[Row]:
    table = chosen.table
    sums = ", ".join(f"coalesce(sum({name}), 0) as {name}" for name in map(identifier, columns))
    return table.warehouse.rows(
        f"select day, {sums} from {chosen.source} group by day order by day", *chosen.parameters
    )


def _midnight(day: date) -> datetime:
    return datetime.combine(day, time())


_CONTENTS = {"figures": _figures, "rows": _rows, "levels": _levels, "amounts": _amounts}
