"""Reading a sheet of earlier history into typed rows."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime
from difflib import get_close_matches
from pathlib import Path

from gleanery.domain.consistency import checked
from gleanery.domain.sighting import Fact, Sighting
from gleanery.domain.values import read_value
from gleanery.errors import InputError
from gleanery.project.domain import Domain
from gleanery.project.sheets import RowPlace, SheetRow, is_rounded, read_sheet
from gleanery.quality.gold import MISSPELT, accepted_headers
from gleanery.quality.joined_rows import JoinedColumn, columns_of
from gleanery.text.dates import parse_datetime
from gleanery.text.normal import Unreadable

OBSERVED_AT = "observed_at"
CITY = "city"
SHOWN_BAD_ROWS = 20
_OWN_COLUMNS = {
    OBSERVED_AT: (
        "观测时间",
        "抓取时间",
        "采集时间",
        "抓取日期",
        "采集日期",
        "crawled_at",
        "scraped_at",
    ),
    CITY: ("城市",),
}


class BadRow(Exception):
    """Why one row cannot be imported."""


@dataclass(frozen=True, slots=True)
class HistoryRow:
    place: RowPlace
    observed_at: datetime
    facts: dict[str, dict[str, Fact]]
    """By entity, from the topmost ancestor down."""


@dataclass(frozen=True)
class HistorySheet:
    rows: list[HistoryRow]
    bad_rows: dict[RowPlace, str]
    unused_columns: list[str]
    left_out: list[str]


def read_history(path: Path, domain: Domain, entity: str, now: datetime) -> HistorySheet:
    """`now` is in the site's zone, which is also that of the sheet's times."""
    known = columns_of(domain, entity)
    sheet = read_sheet(path, accepted_headers(known, _OWN_COLUMNS), required=[OBSERVED_AT])
    columns = {header: known[header] for header in sheet.columns if header in known}
    unused = [header for header in sheet.columns if header not in columns and header not in _OWN_COLUMNS]
    for header in unused:
        if close := get_close_matches(header.lower(), known.keys() - columns.keys(), n=1, cutoff=MISSPELT):
            raise InputError(path, f"the column `{header}` is no attribute. Did you mean `{close[0]}`?")
    if not sheet.rows:
        raise InputError(path, "has no row below its header.")
    if len(cities := {row.cells.get(CITY) for row in sheet.rows} - {None, ""}) > 1:
        raise InputError(path, f"holds {len(cities)} cities. Save each city's rows in a file of their own.")
    lineage = [*reversed(domain.ancestors(entity)), entity]
    rows, bad_rows = [], {}
    for row in sheet.rows:
        try:
            facts: dict[str, dict[str, Fact]] = {name: {} for name in lineage}
            for column, fact in _facts(row, columns, at := _observed_at(row.cells[OBSERVED_AT], now)):
                facts[column.entity][column.name] = fact
            rows.append(HistoryRow(row.place, at, facts))
        except BadRow as cause:
            bad_rows[row.place] = str(cause)
    return HistorySheet(rows, bad_rows | _broken_constraints(domain, rows), unused, sheet.left_out)


def refuse_bad_rows(path: Path, bad_rows: Mapping[RowPlace, str]) -> None:
    if bad_rows:
        lines = [f"{place}: {cause}" for place, cause in sorted(bad_rows.items())]
        more = [f"and {len(lines) - SHOWN_BAD_ROWS:,} more"] if len(lines) > SHOWN_BAD_ROWS else []
        raise InputError(path, "\n  ".join(["nothing was imported, because of:", *lines[:SHOWN_BAD_ROWS], *more]))


def _observed_at(text: str, now: datetime) -> datetime:
    at = parse_datetime(text, None, now.tzinfo)  # without a clock, 昨天 and a date without its year are refused
    if isinstance(at, Unreadable):
        raise BadRow(f"`{OBSERVED_AT}` holds {text!r}: {at.reason}. Write it as 2024-03-05 or 2024-03-05 14:30.")
    if at > now:
        raise BadRow(f"`{OBSERVED_AT}` holds {text!r}, which lies in the future.")
    return at


def _facts(row: SheetRow, columns: Mapping[str, JoinedColumn], at: datetime) -> Iterator[tuple[JoinedColumn, Fact]]:
    for header, column in columns.items():
        label, text = row.labels.get(header, header), row.cells[header]
        if column.attribute.type == "identifier" and is_rounded(text):
            raise BadRow(f"`{label}` holds {text!r}: Excel has cut its digits. Enter it again as text.")
        value = read_value(column.attribute, text, label, at)
        if isinstance(value, Unreadable):
            raise BadRow(f"`{label}` holds {value.text!r}: {value.reason}.")
        if value is not None:
            yield column, Fact(value, label, text)


def _broken_constraints(domain: Domain, rows: list[HistoryRow]) -> dict[RowPlace, str]:
    """The rows with a value that a crawl would have rejected, by the domain's limits and rules."""
    sightings = (
        Sighting(entity, str(index), None, "", "", row.observed_at, dict(facts))
        for index, row in enumerate(rows)
        for entity, facts in row.facts.items()
    )
    return {
        rows[int(seen.id)].place: f"`{rejected.label}` holds {rejected.text!r}: {rejected.reason}."
        for seen in checked(domain, sightings)
        for rejected in seen.rejected
        if rejected.text  # a sheet may lack what a page must give
    }
