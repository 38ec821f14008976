"""Correcting a field: the pages to do it on, what is read from one now, and the lesson."""

from collections.abc import Sequence
from functools import partial
from zoneinfo import ZoneInfo

from gleanery.crawl.reading import PageKind, Role, Snapshot
from gleanery.crawl.rereading import read_safely
from gleanery.crawl.store import SnapshotStore, open_store
from gleanery.domain.columns.matcher import TableMatcher
from gleanery.domain.typed_value import read_typed
from gleanery.errors import InputError
from gleanery.messages import Message
from gleanery.page.charset import decode
from gleanery.page.parse import Page, parse_page
from gleanery.project.domain import Domain
from gleanery.project.examples import teach
from gleanery.project.folder import Project
from gleanery.project.partition import Partition
from gleanery.project.yaml_file import suggest
from gleanery.readers.articles.corrections import ARTICLE_FIELDS
from gleanery.readers.factory import reader_for
from gleanery.readers.offers.corrections import OFFER_FIELDS
from gleanery.readers.preview import page_record
from gleanery.tables.model import WebTable
from gleanery.tables.read import read_tables
from gleanery.tables.vocabulary import vocabulary_of
from gleanery.templates.overrides import Overrides
from gleanery.templates.taught import as_read
from gleanery.templates.taught_columns import column_showing
from gleanery.text.money import find_prices

_TEACHABLE = {"offers": {*OFFER_FIELDS} - {"image"}, "articles": {*ARTICLE_FIELDS} - {"images"}}  # a lesson is text


def teachable_fields(domain: Domain) -> dict[str, list[str]]:
    """Each entity's attributes that a lesson can give."""
    return {
        key: [name for name in one.attributes if name in _TEACHABLE.get(domain.reader, one.attributes)]
        for key, one in domain.entities.items()
    }


def saved_pages(store: SnapshotStore, part_of_url: str, limit: int) -> list[tuple[str, str]]:
    """Keys and addresses. Records' own pages come first, from each depth of the site in turn."""
    query = """
        select key, url from pages join readings using (key) join frontier using (key) where is_live and instr(url, ?)
        order by role <> ?, row_number() over (partition by role, depth order by length(url), url), depth limit ?"""
    return store.connection.execute(query, (part_of_url, Role.RECORD, limit)).fetchall()


def fields_read(
    project: Project, partition: Partition, store: SnapshotStore, snapshot: Snapshot
) -> dict[tuple[str, str], str]:
    """What the page yields under the present pins and lessons, by entity and attribute."""
    domain = project.domain_of(partition)
    reading = read_safely(reader_for(project, partition), snapshot, store.saved_file)
    found = {(next(iter(domain.entities)), name): text for name, text in page_record(reading, domain).items()}
    matcher = TableMatcher(domain, partition.site.labels)
    for table in map(WebTable.from_stored, reading.extraction.get("tables", ())):
        if table.kind == "detail":
            for column, text in zip(matcher.match(table).columns, table.rows[0], strict=False):
                if column.entity and column.attribute:
                    found.setdefault((column.entity, column.attribute), text)
    return found


def correct_field(
    project: Project, partition: Partition, page: Snapshot, field: str, values: Sequence[str]
) -> list[str]:
    """Save a lesson and return its values. Raises `InputError` unless the page shows each and the field can hold it."""
    domain, overrides = project.domain_of(partition), Overrides(project, partition)
    owners = [name for name, fields in teachable_fields(domain).items() if field in fields]
    if not owners:
        known = [name for names in teachable_fields(domain).values() for name in names]
        raise InputError("field", Message("lessons.unknown_field", field=field, hint=suggest(field, known)))
    if domain.reader != "tables" and _is_list(partition, page):
        raise InputError("page", Message("lessons.is_list"))
    attribute, column = domain.entities[owners[0]].attributes[field], None
    if len(values) == 1 and overrides.is_label(values[0]) and not attribute.values:
        raise InputError("value", Message("lessons.is_label", text=values[0]))
    if isinstance(parsed := parse_page(page.body, page.url, page.content_type), Page):
        marked = as_read(parsed, values)
        first = overrides.unlabelled(marked[0])
        is_price = domain.reader == "offers" and find_prices(first)
        # Shops and news sites have readers of their own for words and times, and the trial shows what those make of it.
        if domain.reader == "tables" or (attribute.type == "decimal" and not is_price):
            now = page.changed_at.astimezone(ZoneInfo(partition.site.timezone))
            read_typed(field, attribute.model_copy(update={"min": None}), first, now)  # a label may add a scale
        if domain.reader == "tables" and len(values) == 1:
            tables = overrides.found_tables(parsed, partial(read_tables, vocabulary=vocabulary_of(domain)))
            column = column_showing(tables, values[0])
        values = marked  # so that the list of lessons shows raised cents as cents
    teach(project.root, partition.site.name, page.url, decode(page.body, page.content_type)[0], field, values, column)
    return list(values)


def _is_list(partition: Partition, page: Snapshot) -> bool:
    """A record's own page that was misread as a list is not one, so that a lesson can put it right."""
    query = "select 1 from readings join frontier using (key) where key = ? and kind = ? and role <> ?"
    with open_store(partition) as store:
        return bool(store.connection.execute(query, (page.key, PageKind.LIST, Role.RECORD)).fetchone())
