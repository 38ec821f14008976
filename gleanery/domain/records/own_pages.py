"""What a page's address shows about its tables: an id that is in both makes it that record's own page."""

import re

from gleanery.domain.columns.matcher import TableMatch
from gleanery.page.addresses import identifiers
from gleanery.project.domain import Domain
from gleanery.tables.model import WebTable
from gleanery.text.normal import label_key

MIN_NUMBER_LENGTH = 5  # a shorter number may be in the address by chance

_ROW_ID = frozenset({"id", "pk", "rowid", "主键"})
_NUMBER_LABEL = re.compile(r".{0,8}(?:编号|编码)|.{0,16}\b(?:id|no|number|ref)\W*", re.IGNORECASE)


def as_detail_if_own_row(table: WebTable, url: str) -> None:
    """Database front ends show one record as a list of one row. That is its detail, and not a list of its own."""
    if table.kind == "list" and len(table.rows) == 1 and table.labels and not table.row_links:
        cells = zip(table.labels, table.rows[0], strict=True)
        if any(label_key(label) in _ROW_ID and cell in identifiers(url) for label, cell in cells):
            table.kind, table.sections = "detail", []


def label_own_number(domain: Domain, table: WebTable, match: TableMatch, subject: str, url: str) -> bool:
    """Sites name a record's number after themselves. If the address of `subject`'s page holds it, it is its key."""
    if table.kind != "detail" or not table.labels:
        return False
    entity = domain.entities[subject]
    name, *others = entity.key[0]
    number = entity.attributes[name]
    is_missing = all(column.attribute != name for column in match.columns)
    if others or entity.parent or number.type != "identifier" or number.looks_like or not is_missing:
        return False
    for index, (column, cell) in enumerate(zip(match.columns, table.rows[0], strict=True)):
        is_number = len(cell) >= MIN_NUMBER_LENGTH and _NUMBER_LABEL.fullmatch(column.label)
        if is_number and not column.attribute and cell in identifiers(url):
            table.labels = [*table.labels]
            table.labels[index] = f"{next(iter(number.labels), name)} ({column.label})"
            return True
    return False
