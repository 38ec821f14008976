"""An invented site that tests edit, and a tiny reader for it.

A page's links name their role, `<p>` holds its data, and `<i>` says what kind of page it is.
"""

import re
from hashlib import md5
from urllib.parse import urljoin

import pytest

from gleanery.crawl.engine import crawl
from gleanery.crawl.probe import probe
from gleanery.crawl.reading import Link, PageKind, Reading, Role
from gleanery.crawl.request import Request
from gleanery.crawl.store import open_store
from gleanery.crawl.walk import walk
from gleanery.demo.server import NOT_FOUND, Response
from gleanery.state.database import open_state


class TinyReader:
    def __init__(self):
        self.version, self.calls = "1", 0

    def __call__(self, snapshot, files):
        self.calls += 1
        text = snapshot.body.decode(errors="replace")
        if "<crash>" in text:
            raise RuntimeError("a bug")
        found = re.findall(r'<a class="(\w+)" href="([^"]*)"', text)
        links = tuple(
            Link(Request(urljoin(snapshot.url, href)), Role(role), table=0, row=row if role == "record" else None)
            for row, (role, href) in enumerate(found)
        )
        needed = tuple(Request(urljoin(snapshot.url, href)) for href in re.findall(r'<link href="([^"]*)"', text))
        data = re.findall(r"<p>(.*?)</p>", text) + [file.body.decode() for file in map(files, needed) if file]
        records = [link.request.key for link in links if link.role is Role.RECORD]
        kind = re.search(r"<i>(\w+)</i>", text)
        total = re.search(r"共(\d+)条", text)
        return Reading(
            PageKind(kind[1] if kind else "list" if records else "detail" if data else "other"),
            links,
            {"data": data},
            md5(repr((data, records)).encode()).hexdigest() if data or records else "",
            needed,
            len(records),
            int(total[1]) if total else None,
            is_settled="<article>" in text,
        )


class Rig:
    """`pages` maps a path to text, an Answer, or a function of the request; `*` answers for the rest."""

    def __init__(self, serve, make_project):
        self.pages, self.asked, self.reader = {}, [], TinyReader()
        self.url, self._make_project = serve(self._response), make_project
        self.configure()

    def _response(self, asked):
        self.asked.append(asked)
        page = self.pages.get(
            asked.target, NOT_FOUND if asked.path == "/robots.txt" else self.pages.get("*", NOT_FOUND)
        )
        page = page(asked) if callable(page) else page
        return page if isinstance(page, Response) else Response(page)

    def configure(self, crawl="", more="", start=None):
        site = f"domain: real_estate\nstart: ['{start or self.url + '/'}']\ncrawl: {{{crawl}}}\n{more}"
        self.project = self._make_project({"sites/site.yaml": site})
        self.partition = self.project.partition("all/site")

    @property
    def paths(self):
        return [asked.target for asked in self.asked if asked.path != "/robots.txt"]

    def crawl(self, *arguments, **options):
        self.asked.clear()
        with open_state(self.project.data) as state, open_store(self.partition) as store:
            return crawl(store, self.partition, self.reader, state, *arguments, **options)

    def probe(self):
        self.asked.clear()
        with open_state(self.project.data) as state, open_store(self.partition) as store:
            return probe(store, self.partition, self.reader, state)

    def walk(self):
        with open_store(self.partition) as store:
            return list(walk(store, self.partition, self.reader))

    def data(self):
        return [value for visit in self.walk() for value in visit.reading.extraction.get("data", ())]

    @staticmethod
    def links(role, *hrefs):
        return "".join(f'<a class="{role}" href="{href}">' for href in hrefs)


@pytest.fixture
def rig(serve, make_project):
    return Rig(serve, make_project)


@pytest.fixture(autouse=True)
def short_waits(monkeypatch):
    monkeypatch.setattr("gleanery.crawl.http.pace.MIN_BACKOFF_S", 0.001)
    monkeypatch.setattr("gleanery.crawl.http.pace.MIN_CEILING_S", 0.02)
