"""Finding the service behind a shop's or a news site's list: the one whose rows give the addresses of its cards."""

from collections.abc import Sequence
from urllib.parse import unquote

from gleanery.crawl.navigation.endpoints import needed_keys, row_link
from gleanery.crawl.request import Request
from gleanery.messages import Message
from gleanery.project.navigation_settings import Endpoint
from gleanery.scout.paging import checked_endpoint
from gleanery.scout.request_templates import Sample, address_template, endpoint_for, is_alike, page_template
from gleanery.scout.views import NotReplayable, View, Viewer
from gleanery.tables.model import WebTable

MIN_LINKED_SHARE = 0.8  # of a service's rows; some are advertisements
MAX_LINKS = 300  # of a page, that are compared with the rows


def link_template(sent: WebTable, urls: Sequence[str], base: str) -> str | None:
    """The template by which the rows of `sent` give some of the addresses that the page links to."""
    rows = [dict(zip(sent.labels or (), row, strict=True)) for row in sent.rows]
    linked = {Request(url).key for url in urls}
    for key in (sent.labels or ()) if len(rows) > 1 else ():
        ends = [[url for url in urls if row.get(key) and row[key] in unquote(url)][:5] for row in (rows[0], rows[-1])]
        for pair in ((first, last) for first in ends[0] for last in ends[1] if first != last):
            if template := address_template(pair, [rows[0], rows[-1]], base):
                made = {request.key for row in rows if (request := row_link(template, base, row))}
                if len(made & linked) >= MIN_LINKED_SHARE * len(rows):
                    return template
    return None


async def list_endpoints(viewer: Viewer, views: Sequence[View], linked: Sequence[str], base: str) -> list[Endpoint]:
    """An endpoint for each answer that fills the first view's lists. The other views are pages of the same shape.

    `linked` are the addresses that the reader took from the first view, which need not be anchors.
    """
    view, endpoints = views[0], []
    page, keys = (None, [{}]) if view.url == base else page_template([one.url for one in views], base)
    anchors = view.page.root.iter("a") if view.page else ()
    hrefs = (row_link("{href}", view.address, {"href": anchor.get("href", "")}) for anchor in anchors)
    urls = list(dict.fromkeys((*linked, *(request.url for request in hrefs if request))))[:MAX_LINKS]
    for answer in view.answers:
        for sent in answer.tables:
            if sent.parent is not None or (link := link_template(sent, urls, base)) is None:
                continue
            samples = [Sample(answer.request, keys[0])]
            for other, own in zip(views[1:], keys[1:], strict=False):
                samples += [Sample(one.request, own) for one in other.answers if is_alike(one.request, answer.request)][
                    :1
                ]
            endpoint = endpoint_for(samples, base)
            if endpoint is None or (len(samples) > 1 and not needed_keys(endpoint)):
                raise NotReplayable(Message("scout.not_from_address", url=answer.request.url[:100]))
            endpoint = await checked_endpoint(viewer, view, endpoint, samples[0], sent, answer, base)
            rows = sent.pattern.removeprefix("json:") or None
            endpoints.append(endpoint.model_copy(update={"page": page, "link": link, "rows": rows, "strict": True}))
            break
    return endpoints
