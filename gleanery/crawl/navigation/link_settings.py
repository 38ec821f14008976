"""What a site file says about links, applied in the same way to every reader's readings."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace

from gleanery.crawl.navigation.clicks import Clicker
from gleanery.crawl.navigation.pagers import numbered
from gleanery.crawl.reading import NO_HINTS, GroupHints, Link, PageKind, Reader, Reading, Role, SavedFiles, Snapshot
from gleanery.page.fingerprint import data_fingerprint
from gleanery.page.links import link_text
from gleanery.page.parse import Element, Page, parse_page
from gleanery.page.scripts import with_written_values
from gleanery.project.navigation_settings import LinkSettings

_NOT_HTML = re.compile(r"json|(?<!xhtml\+)xml")
_FAILED = (PageKind.DEAD, PageKind.BLOCKED, PageKind.UNREADABLE)


class WithLinkSettings:
    """A reader that gives each of `inner`'s links once, adds those of `links.follow` and drops `links.ignore`."""

    def __init__(self, inner: Reader, settings: LinkSettings) -> None:
        self._inner, self._settings = inner, settings
        self.version = data_fingerprint(inner.version, settings.follow, settings.ignore)

    def __call__(self, snapshot: Snapshot, files: SavedFiles, hints: GroupHints = NO_HINTS) -> Reading:
        reading = self._inner(snapshot, files, hints)
        if self._settings.follow and reading.kind not in _FAILED:
            reading = self._with_followed(reading, snapshot, files)
        return replace(reading, links=tuple(self._kept(reading.links))) if reading.links else reading

    def _with_followed(self, reading: Reading, snapshot: Snapshot, files: SavedFiles) -> Reading:
        page = parse_page(snapshot.body, snapshot.url, snapshot.content_type)
        if not isinstance(page, Page) or _NOT_HTML.search(snapshot.content_type):
            return reading
        clicker = Clicker(with_written_values(page), snapshot.request, files)
        followed = [
            Link(request, Role.SECTION, text)
            for anchor in clicker.page.root.iter("a", "area")
            if (request := clicker.click(anchor)) and self._settings.follows(request.url, text := link_text(anchor))
        ]
        needed = dict.fromkeys((*reading.files, *clicker.needed_files))
        return replace(reading, links=(*reading.links, *followed), files=tuple(needed))

    def _kept(self, links: Iterable[Link]) -> Iterator[Link]:
        """An address keeps its first role, and a guess comes last. Every table row and filter keeps its own link."""
        seen: set[str] = set()
        for link in sorted(links, key=lambda link: (link.role is Role.FILTER, link.role is Role.EXPLORE)):
            is_new = link.row is not None or link.role is Role.FILTER or link.request.key not in seen
            if is_new and not self._settings.ignores(link.request.url, link.text):
                seen.add(link.request.key)
                yield link


def pinned_links(
    clicker: Clicker, pinned: Iterable[tuple[Element, Role]], rows: Mapping[Element, tuple[int, int]] | None = None
) -> Iterator[Link]:
    """Where the elements under `pins.links` lead. `rows` gives the table and row of the links inside tables."""
    for element, role in pinned:
        source = element.get("src") if element.tag == "iframe" else None
        if request := clicker.open(source) if source else clicker.click(element):
            if role is Role.PAGER and request.form:
                request = numbered(clicker, request, (clicker.request.page or 1) + 1)
            place = rows.get(element, ()) if rows and role is Role.RECORD else ()
            yield Link(request, role, link_text(element), *place)
