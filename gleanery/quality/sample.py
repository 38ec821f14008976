"""A random sample of a partition's pages, in a sheet for a person to correct as gold."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal
from pathlib import Path
from zoneinfo import ZoneInfo

import xlsxwriter

from gleanery.domain.sighting import Value
from gleanery.errors import GleaneryError, InputError
from gleanery.observations.observe import create_views
from gleanery.observations.sql import open_duckdb
from gleanery.project.domain import Domain
from gleanery.project.folder import Project
from gleanery.project.partition import Partition
from gleanery.project.yaml_file import suggest
from gleanery.quality.gate import Counts, count_values
from gleanery.quality.gold import CHECKED, NOTE, gold_paths, page_key
from gleanery.quality.joined_rows import URL, columns_of, joined_rows
from gleanery.quality.judge import promoted_log
from gleanery.storage.files import replacing

MAX_CELL_LETTERS = 32_767  # Excel's limit; a longer value is left blank, and so is not checked
COLUMN_WIDTH = 16


@dataclass(frozen=True)
class DrawnSample:
    path: Path
    pages: int
    records: int


def draw_sample(
    project: Project, partition: Partition, entity: str | None, pages: int, seed: int | None
) -> DrawnSample:
    """Pages are drawn from those that list the entity, by default the one with the most records."""
    domain, zone = project.domain_of(partition), ZoneInfo(partition.site.timezone)
    if entity is not None and entity not in domain.entities:
        raise InputError("--entity", f"there is no entity `{entity}`. {suggest(entity, list(domain.entities))}")
    with open_duckdb() as connection:
        create_views(connection, "promoted", domain, promoted_log(partition).paths)
        counts = count_values(connection, "promoted", domain)
        entity = entity or max(domain.entities, key=counts.__getitem__, default="")
        if not counts.get(entity):
            filled = [name for name in domain.entities if counts[name]]
            advice = suggest("", filled) if filled else "Run `gleanery run` first."
            raise GleaneryError(f"{partition.key} has no such records to sample. {advice}")
        folder = project.gold_folder(partition)
        if taken := next((path for path in gold_paths(folder) if path.stem.lower() == entity), None):
            raise GleaneryError(f"{taken} is there already. Move it away to draw a new sample.")
        listing = sorted({urls[0] for urls, _ in joined_rows(connection, "promoted", domain, entity, [], zone)})
        chosen = {page_key(url): url for url in random.Random(seed).sample(listing, min(pages, len(listing)))}
        columns = columns_of(domain, entity)
        headers = _headers(domain, entity, counts)
        rows = []
        for urls, values in joined_rows(connection, "promoted", domain, entity, [columns[h] for h in headers], zone):
            if page := next((chosen[key] for key in map(page_key, urls) if key in chosen), None):
                others = " ".join(dict.fromkeys(url for url in urls if url != page))
                rows.append([page, "", *map(_text, values), others and f"Also on {others}"])
    path = folder / f"{entity}.xlsx"
    _write_sheet(path, [URL, CHECKED, *headers, NOTE], sorted(rows))
    return DrawnSample(path, len(chosen), len(rows))


def _headers(domain: Domain, entity: str, counts: Counts) -> list[str]:
    """The names of the record's ancestors, its key, and then whatever else the site fills."""
    header_of = {(column.entity, column.name): header for header, column in columns_of(domain, entity).items()}
    own = domain.entities[entity]
    wanted = [(each, name) for each in reversed(domain.ancestors(entity)) for name in domain.entities[each].key[0]]
    wanted += [(entity, name) for name in (*(own.key[0] if own.key else ()), *own.attributes)]
    return [header_of[pair] for pair in dict.fromkeys(wanted) if pair in header_of and counts[".".join(pair)]]


def _text(value: Value | None) -> str:
    match value:
        case None:
            return ""
        case bool():
            return "yes" if value else "no"
        case Decimal():
            return f"{value.normalize():f}"
        case datetime():
            return f"{value:%Y-%m-%d %H:%M}"
    return text if len(text := str(value)) <= MAX_CELL_LETTERS else ""


def _write_sheet(path: Path, headers: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    """Every cell is text, so that 0101 keeps its zero, even when typed, and nothing from a page becomes a formula."""
    with replacing(path) as scratch, xlsxwriter.Workbook(scratch) as book:
        sheet, text = book.add_worksheet(), book.add_format({"num_format": "@"})
        sheet.set_column(0, len(headers) - 1, COLUMN_WIDTH, text)
        sheet.set_row(0, None, book.add_format({"bold": True}))
        sheet.freeze_panes(1, 0)
        for number, row in enumerate([headers, *rows]):
            for index, cell in enumerate(row):
                if cell:
                    sheet.write_string(number, index, cell)
