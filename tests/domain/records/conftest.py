"""Invented sites, written as trees of pages with their tables."""

import json
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path

import pytest

from gleanery.crawl.reading import Link, PageKind, Reading, Role, Snapshot, Visit
from gleanery.crawl.request import Request
from gleanery.domain.consistency import checked
from gleanery.domain.growth.collector import GrowthCollector
from gleanery.domain.records.assembly import Assembler
from gleanery.domain.records.pages import table_pages
from gleanery.project.domain_files import load_domain
from gleanery.project.partition import Partition
from gleanery.project.proposals import save_proposals
from gleanery.project.site import Site
from gleanery.readers.factory import reader_for

NOW = datetime(2024, 5, 1, tzinfo=UTC)
PARTITION = Partition("town", Site(name="bureau", domain="real_estate", start=["http://bureau.test/"]), Path())


@dataclass
class Made:
    """Sightings merged as the observation store merges them."""

    records: dict = field(default_factory=dict)
    strays: list = field(default_factory=list)
    proposals: list = field(default_factory=list)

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
        return assemble(domain, visits([((Role.START,), first), *(("next", page) for page in later)]))

    return make


@pytest.fixture
def read_site(make_project):
    """The records of a site given as `{address: HTML or JSON}`, in real_estate or in a domain file's own domain."""

    def read_site(pages, domain_file=None):
        name = "real_estate" if domain_file is None else "own"
        files = {"sites/bureau.yaml": f"domain: {name}\nstart: [http://bureau.test/]\n"}
        project = make_project(files | ({} if domain_file is None else {"domains/own.yaml": domain_file}))
        reader = reader_for(project, project.partition("all/bureau"))

        def walk(link, depth, request):
            if (body := pages.get(request.url.removeprefix("http://bureau.test"))) is None:
                return
            text = f"<html><body>{body}</body></html>" if isinstance(body, str) else json.dumps(body)
            snapshot = Snapshot(request.key, request, request.url, 200, "", text.encode(), "", NOW, NOW)
            reading = reader(snapshot, lambda request: None)
            yield Visit(request.key, request.url, link, depth, reading, "", NOW, NOW)
            for onward in sorted(reading.links, key=lambda onward: onward.role is Role.PAGER):
                place = (link, depth) if onward.role is Role.PAGER else (onward, depth + 1)
                yield from walk(*place, onward.request)

        start = Request("http://bureau.test/")
        made = assemble(project.domains[name], walk(Link(start, Role.START), 0, start))
        save_proposals(project, "growth", made.proposals)
        return made

    return read_site


def assemble(domain, visited):
    pages, made, growth = list(table_pages(visited)), Made(), GrowthCollector(domain, "bureau")
    assembler = Assembler(domain, PARTITION, growth.add, made.strays.append)
    assembler.survey(lambda only_index: [page for page in pages if page.is_index or not only_index])
    for sighting in sorted(checked(domain, assembler.sightings(pages)), key=lambda each: each.rank):
        made.add(sighting)
    made.proposals = [] if domain.is_built_in else growth.proposals()
    return made
