"""Gold files: the right answers for a partition, as a person saved them."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, time, tzinfo
from difflib import get_close_matches
from functools import lru_cache
from pathlib import Path
from urllib.parse import urljoin

from gleanery.crawl.canonical import canonical_url
from gleanery.domain.sighting import Value
from gleanery.domain.values import read_value, value_key
from gleanery.errors import InputError
from gleanery.messages import Message, sentences
from gleanery.project.domain import Domain
from gleanery.project.sheets import Sheet, SheetRow, read_sheet, rounded_columns
from gleanery.project.terms import entity_term
from gleanery.project.yaml_file import suggest
from gleanery.quality.joined_rows import URL, JoinedColumn, columns_of
from gleanery.text.credentials import masked
from gleanery.text.normal import Unreadable, label_key

CHECKED = "checked"
NOTE = "note"
SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx", ".xls")
MISSPELT = 0.8  # the likeness of a five-letter name to itself with two letters swapped
_OWN_COLUMNS = {URL: ("网址", "页面", "page"), CHECKED: ("已核对", "核对"), NOTE: ("notes", "备注")}
_NOT_CHECKED = {"", "no", "n", "0", "false", "否"}
_LEADING_ZEROS = re.compile(r"^0+(?=\d+$)")

Cells = tuple[str | None, ...]
"""A record's values in the form in which they are compared."""


@lru_cache(maxsize=4096)
def page_key(url: str) -> str:
    """Observations hold masked URLs, and a gold file may hold either kind."""
    return canonical_url(masked(url))


@dataclass(frozen=True)
class Gold:
    path: Path
    columns: list[JoinedColumn]
    rows: list[tuple[str, Cells]]
    """Each record with its page, which is empty unless this is a sample."""
    pages: frozenset[str] | None
    """The pages of a sample that a person has checked; None when the file covers the whole site."""
    days: frozenset[int]
    """Columns of instants for which the file gives only days."""
    zeroless: frozenset[int]
    """Columns of identifiers without a leading zero in the file: Excel saves 0101 as 101."""
    unknown: tuple[str, ...]
    """Headers that are no attribute, such as a person's remarks."""
    notes: tuple[str, ...] = ()
    """Sentences that name the sheets, rows and columns that were left out."""

    def cells(self, values: Sequence[Value | None]) -> Cells:
        return _cells(self.columns, self.days, self.zeroless, values)


def gold_paths(folder: Path) -> list[Path]:
    """The gold files in a folder, without the `~$...` lock files that Excel keeps beside an open sheet."""
    return sorted(path for path in folder.glob("[!.~]*") if path.suffix.lower() in SUFFIXES)


def load_gold(folder: Path, domain: Domain, start_url: str, zone: tzinfo) -> dict[str, Gold]:
    gold: dict[str, Gold] = {}
    for path in gold_paths(folder):
        entity = path.stem.lower()
        if entity not in domain.entities:
            raise InputError(path, Message("quality.gold_name", advice=suggest(entity, list(domain.entities))))
        if entity in gold:
            raise InputError(
                path, Message("quality.gold_twice", file=gold[entity].path.name, entity=entity_term(domain, entity))
            )
        gold[entity] = _read_gold(path, columns_of(domain, entity), start_url, zone)
    return gold


def _read_gold(path: Path, known: dict[str, JoinedColumn], start_url: str, zone: tzinfo) -> Gold:
    sheet = read_sheet(path, columns=accepted_headers(known, _OWN_COLUMNS), same_columns=True)
    unknown = tuple(header for header in sheet.columns if header not in known and header not in _OWN_COLUMNS)
    for header in unknown:
        if close := get_close_matches(header.lower(), [*known, URL, CHECKED], n=1, cutoff=MISSPELT):
            raise InputError(path, Message("quality.gold_column", column=header, close=close[0]))
    headers = [header for header in sheet.columns if header in known]
    rounded = rounded_columns(sheet, [one for one in headers if known[one].attribute.type in ("identifier", "text")])
    headers = [header for header in headers if header not in rounded]
    if not headers:
        raise InputError(
            path, sentences(rounded.values()) or Message("quality.gold_no_column", advice=suggest("", list(known)))
        )
    columns, now = [known[header] for header in headers], datetime.now(zone)
    rows = _checked_rows(sheet, start_url)
    values = [[_read_cell(sheet, row, header, known[header], now) for header in headers] for _, row in rows]
    days = frozenset(
        index
        for index, column in enumerate(zip(*values, strict=True))
        if all(value.time() == time.min for value in column if isinstance(value, datetime))
    )
    zeroless = frozenset(
        index
        for index, column in enumerate(columns)
        if column.attribute.type == "identifier" and not any(_LEADING_ZEROS.match(str(each[index])) for each in values)
    )
    cells = [(page, _cells(columns, days, zeroless, each)) for (page, _), each in zip(rows, values, strict=True)]
    pages = frozenset(page for page, _ in rows) if URL in sheet.columns else None
    notes = (*sheet.left_out, *rounded.values())
    return Gold(path, columns, [row for row in cells if any(row[1])], pages, days, zeroless, unknown, notes)


def accepted_headers(known: dict[str, JoinedColumn], own: Mapping[str, Sequence[str]]) -> dict[str, Sequence[str]]:
    """Each column's other headers. A label that several columns share goes to the nearest entity's."""
    taken = {label_key(header) for header in (*known, *own)}
    headers = dict(own)
    for header, column in known.items():
        labels = (f"{column.entity}.{column.name}", *column.attribute.labels)
        headers[header] = [label for label in labels if label_key(label) not in taken]
        taken.update(map(label_key, labels))
    return headers


def _checked_rows(sheet: Sheet, start_url: str) -> list[tuple[str, SheetRow]]:
    """Where there is a `checked` column, a page counts once any of its rows is marked."""
    marked = sheet.rows
    if CHECKED in sheet.columns:
        marked = [row for row in marked if row.cells.get(CHECKED, "").strip().lower() not in _NOT_CHECKED]
    if URL not in sheet.columns:
        return [("", row) for row in marked]
    page_of = {}
    for row in sheet.rows:
        if not (url := row.cells.get(URL, "").strip()):
            raise row.place.error(sheet.path, Message("quality.gold_no_url"))
        try:
            page_of[row.place] = page_key(urljoin(start_url, url))
        except ValueError:
            raise row.place.error(sheet.path, Message("quality.gold_bad_url", url=url)) from None
    pages = {page_of[row.place] for row in marked}
    return [(page_of[row.place], row) for row in sheet.rows if page_of[row.place] in pages]


def _read_cell(sheet: Sheet, row: SheetRow, header: str, column: JoinedColumn, now: datetime) -> Value | None:
    value = read_value(column.attribute, row.cells.get(header, ""), row.labels[header], now)
    if isinstance(value, Unreadable):
        raise row.place.error(
            sheet.path, Message("quality.gold_value", column=header, text=value.text, cause=value.reason)
        )
    return value


def _cells(
    columns: Sequence[JoinedColumn], days: frozenset[int], zeroless: frozenset[int], values: Sequence[Value | None]
) -> Cells:
    cells = []
    for index, (column, value) in enumerate(zip(columns, values, strict=True)):
        if isinstance(value, datetime):
            value = value.date() if index in days else value.replace(second=0, microsecond=0)
        elif index in zeroless and isinstance(value, str):
            value = _LEADING_ZEROS.sub("", value)
        cells.append(None if value is None else value_key(column.attribute, value))
    return tuple(cells)
