"""Merging a record with another, and splitting a merged one."""

from starlette.responses import Response

from gleanery.errors import InputError
from gleanery.portal.cells import record_path
from gleanery.portal.data.records import find_record
from gleanery.portal.data.tables import Table, find_table
from gleanery.portal.database import Row
from gleanery.portal.formats import path
from gleanery.portal.operator.forms import reason, required_choice
from gleanery.portal.request_error import RequestError
from gleanery.portal.view import View
from gleanery.warehouse.merging import PublishedRecord, find_published, merge_records, split_records


def published_row(view: View, record_id: str) -> tuple[PublishedRecord, Table, Row]:
    try:
        published = find_published(view.project, record_id)
    except InputError:
        raise RequestError(404, "records.no_record", id=record_id[:100]) from None
    table = find_table(view.warehouse, view.project.domains, f"{published.domain}.{published.entity}")
    return published, table, find_record(table, published.source_id, published.city).row


def form(view: View, status: int = 200, error: str = "") -> Response:
    published, table, row = published_row(view, view.part("id"))
    return view.render(
        "operator/merge.html",
        status,
        record=published,
        title=table.title(row),
        address=record_path(table, row),
        other=view.form.text("other"),
        error=error,
    )


def submit(view: View) -> Response:
    action = required_choice(view, "action", ("merge", "split"))
    # The other record may be given by the address of its page.
    other = view.form.text("other", is_required=True).partition("?")[0].rpartition("/")[2]
    try:
        if action == "merge":
            merge_records(view.project, view.part("id"), other)
        else:
            split_records(view.project, other)
    except InputError as error:
        return form(view, 400, reason(view, error))
    return view.redirect(path("operator", "review", "decided"), view.t("review.merge_saved"))
