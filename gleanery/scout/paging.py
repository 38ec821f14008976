"""Learning how an endpoint is paged, and checking that plain requests get the rows that the browser got."""

from gleanery.crawl.change import snapshot_of
from gleanery.crawl.chromium.controls import NEXT, SCROLL
from gleanery.crawl.navigation.endpoints import first_request
from gleanery.crawl.navigation.service_paging import service_page
from gleanery.crawl.request import Request
from gleanery.messages import Message
from gleanery.project.navigation_settings import Endpoint, Paging
from gleanery.readers.tables.json_tables import stated_total
from gleanery.scout.paging_fields import paging_by_name, pagings_between
from gleanery.scout.request_templates import Sample, is_alike
from gleanery.scout.views import Answer, NotReplayable, View, Viewer
from gleanery.tables.model import WebTable


async def checked_endpoint(
    viewer: Viewer, view: View, endpoint: Endpoint, sample: Sample, rows: WebTable, answer: Answer, base: str
) -> Endpoint:
    """The endpoint with its paging. `rows` is the table of `answer` that the page showed for `sample`."""
    following = await _second_page(viewer, view, answer, rows) if rows.kind == "list" else None
    pagings: list[Paging | None] = [paging_by_name(answer.request) if rows.kind == "list" else None]
    if following:
        pagings = [*pagings_between(answer.request, following.request, len(rows.rows), answer.value), None]
    for paging in pagings:
        fields = {name: value for name, value in endpoint.fields.items() if not paging or name != paging.counter}
        paged = endpoint.model_copy(update={"paging": paging, "fields": fields})
        first = first_request(paged, base, sample.keys)
        if first is None or not await _gives(viewer, view, first, answer, rows):
            continue
        snapshot = snapshot_of(first, answer.response, 0)
        second = service_page(answer.value, snapshot, paged, len(rows.rows)).following if following else ()
        if following is None or (second and await _gives(viewer, view, second[0], following, rows)):
            return paged
    raise NotReplayable(Message("scout.not_plain", url=endpoint.url))


async def _second_page(viewer: Viewer, view: View, answer: Answer, rows: WebTable) -> Answer | None:
    """What turning the page fetched. None if there is one page, or if the page holds all rows and pages them itself."""
    total = stated_total(answer.value)
    if NEXT not in view.controls and total is not None and total <= len(rows.rows):
        return None
    turned = await viewer.view(view.url, (*view.steps, NEXT if NEXT in view.controls else SCROLL))
    others = (one for one in turned.answers if is_alike(one.request, answer.request))
    return next((one for one in others if rows_at(one, rows) not in ([], rows.rows)), None)


async def _gives(viewer: Viewer, view: View, request: Request, seen: Answer, rows: WebTable) -> bool:
    """Most values must agree. Some, such as a count of visits, change with every request."""
    expected, found = rows_at(seen, rows), rows_at(await viewer.replay(request, view.address), rows)
    cells = [pair for two in zip(expected, found, strict=False) for pair in zip(*two, strict=False)]
    columns = zip(zip(*expected, strict=True), zip(*found, strict=True), strict=False)
    telling = [one == other for one, other in columns if len(set(one)) == len(one)]
    is_same = 2 * sum(one == other for one, other in cells) > len(cells) and 2 * sum(telling) >= len(telling)
    return len(expected) == len(found) and is_same


def rows_at(answer: Answer, model: WebTable) -> list[list[str]]:
    """The rows that an answer holds in the place where another answer held `model`."""
    return next((table.rows for table in answer.tables if table.pattern == model.pattern), [])
