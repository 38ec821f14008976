"""Invented sites, written as trees of pages with their tables."""

from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path

import pytest

from gleanery.crawl.reading import Link, PageKind, Reading, Role, Visit
from gleanery.crawl.request import Request
from gleanery.domain.consistency import checked
from gleanery.domain.records.assembly import Assembler
from gleanery.domain.records.pages import table_pages
from gleanery.project.domain_files import load_domain
from gleanery.project.partition import Partition
from gleanery.project.site import Site

NOW = datetime(2024, 5, 1, tzinfo=UTC)
PARTITION = Partition("town", Site(name="bureau", domain="real_estate", start=["http://bureau.test/"]), Path())


@dataclass
class Made:
    """Sightings merged as the observation store merges them."""

    records: dict = field(default_factory=dict)
    strays: list = field(default_factory=list)

    def add(self, sighting):
        blank = {"entity": sighting.entity, "id": sighting.id, "rejected": [], "unmapped": []}
        record = self.records.setdefault(sighting.id, blank)
        record["parent"] = record.get("parent") or sighting.parent_id
        record["rejected"] += sighting.rejected
        record["unmapped"] += sighting.unmapped
        for name, fact in sighting.facts.items():
            record.setdefault(name, fact.value)

    def of(self, entity):
        return [record for record in self.records.values() if record["entity"] == entity]

    def rows(self, entity, *names):
        """Each record's values, taken from its nearest ancestor where it lacks one."""
        return sorted((tuple(self._value(record, name) for name in names) for record in self.of(entity)), key=str)

    def ids(self, entity, *names):
        return {tuple(self._value(record, name) for name in names): record["id"] for record in self.of(entity)}

    def _value(self, record, name):
        return record and record.get(name, self._value(self.records.get(record["parent"]), name))


def visits(pages, depth=0):
    """A page is `(tables, *children)`. A child is `(how, page)`, where `how` is a row `(table, row, text)`, a role with
    its text, or "next" for more of the pager, or "again" with a row for a page met before."""
    for how, (tables, *children) in pages:
        if how != "next":
            is_repeat = how[0] == "again"
            how = how[is_repeat:]
            request = Request(f"http://bureau.test/{id(tables)}")
            if isinstance(how[0], Role):
                link = Link(request, *how)
            else:
                link = Link(request, Role.RECORD, "".join(how[2:]), *how[:2])
        stored = [table.to_stored() | {"row_links": table.row_links} for table in tables]
        reading = Reading(PageKind.LIST, extraction={"tables": stored})
        yield Visit(str(id(tables)), link.request.url, link, depth, reading, "", NOW, NOW, is_repeat)
        yield from visits(children, depth + 1)


@pytest.fixture(scope="session")
def real_estate():
    return load_domain("real_estate")


@pytest.fixture
def make(real_estate):
    """The records of a site, from its start page and any later pages of that page's pager."""

    def make(first, *later, domain=real_estate):
        pages = list(table_pages(visits([((Role.START,), first), *(("next", page) for page in later)])))
        made = Made()
        assembler = Assembler(domain, PARTITION, lambda *heard: None, made.strays.append)
        assembler.survey(lambda only_index: [page for page in pages if page.is_index or not only_index])
        for sighting in sorted(checked(domain, assembler.sightings(pages)), key=lambda each: each.rank):
            made.add(sighting)
        return made

    return make
