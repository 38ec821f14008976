"""Readers that add what a recipe says to a domain's own reader."""

from collections.abc import Mapping
from dataclasses import replace

from gleanery.crawl.chromium.click_paths import shape_name
from gleanery.crawl.navigation.endpoints import endpoint_links, endpoint_of
from gleanery.crawl.navigation.error_pages import FILLED_BY_SCRIPT
from gleanery.crawl.reading import NO_HINTS, GroupHints, PageKind, Reader, Reading, SavedFiles, Snapshot
from gleanery.crawl.request import Request
from gleanery.messages import Message
from gleanery.page.charset import decode
from gleanery.page.embedded import read_json
from gleanery.page.fingerprint import data_fingerprint
from gleanery.project.partition import Partition
from gleanery.readers.tables.json_responses import read_answer


class WithLinkEndpoints:
    """For shops and news sites: an endpoint is a list, whose rows only lead to their pages by its `link`."""

    def __init__(self, inner: Reader, partition: Partition) -> None:
        self._inner, self._site, self._base = inner, partition.site, partition.start_urls[0]
        self._starts = {Request(url).key for url in partition.start_urls}
        self.version = data_fingerprint(inner.version, self._site.model_dump(mode="json", include={"endpoints"}))

    def __call__(self, snapshot: Snapshot, files: SavedFiles, hints: GroupHints = NO_HINTS) -> Reading:
        if endpoint_of(snapshot.request, self._site.endpoints, self._base):
            if (value := read_json(decode(snapshot.body, snapshot.content_type)[0])) is None:
                return Reading(PageKind.UNREADABLE, note=Message("reading.not_json"))
            reading = read_answer(value, snapshot, self._site, self._base, lambda markup: self._inner(markup, files))
            links = tuple(replace(link, table=None, row=None) for link in reading.links)
            return replace(reading, links=links, extraction={})
        reading, is_start = self._inner(snapshot, files, hints), snapshot.request.key in self._starts
        asked = endpoint_links(self._site.endpoints, self._base, snapshot.request.url, is_start, {})
        if asked and reading.kind is PageKind.SHELL:
            return Reading(PageKind.OTHER, (*asked, *reading.links))
        return replace(reading, links=(*asked, *reading.links))


class WithMissedLevels:
    """Reports an omission for the answers of endpoints whose rows open something that the scout could not read."""

    def __init__(self, inner: Reader, partition: Partition, reasons: Mapping[str, str]) -> None:
        self._inner, self._reasons = inner, reasons
        self._endpoints, self._base = partition.site.endpoints, partition.start_urls[0]
        self.version = data_fingerprint(inner.version, dict(reasons))

    def __call__(self, snapshot: Snapshot, files: SavedFiles, hints: GroupHints = NO_HINTS) -> Reading:
        reading = self._inner(snapshot, files, hints)
        name = endpoint_of(snapshot.request, self._endpoints, self._base) if reading.record_count else None
        if name and (reason := self._reasons.get(name)):
            advice = Message("reading.add_level", cause=reason)
            return replace(reading, omissions=(*reading.omissions, advice))
        return reading


class WithPlainShapes:
    """Takes the pages of some address shapes for empty, and not for waiting on a script."""

    def __init__(self, inner: Reader, shapes: frozenset[str]) -> None:
        self._inner, self._shapes = inner, shapes
        self.version = data_fingerprint(inner.version, sorted(shapes))

    def __call__(self, snapshot: Snapshot, files: SavedFiles, hints: GroupHints = NO_HINTS) -> Reading:
        reading = self._inner(snapshot, files, hints)
        if shape_name(snapshot.request.url) not in self._shapes:
            return reading
        if reading.kind is PageKind.SHELL:
            return replace(reading, kind=PageKind.OTHER, note="")
        return replace(reading, omissions=tuple(one for one in reading.omissions if one != FILLED_BY_SCRIPT))
