"""Correcting one value of a record, and taking that back."""

from starlette.responses import Response

from gleanery.errors import InputError
from gleanery.portal.cells import Cells, record_path
from gleanery.portal.data.records import find_record
from gleanery.portal.operator.forms import MAX_FILE_LETTERS, reason
from gleanery.portal.pages.tables import asked_table
from gleanery.portal.request_error import RequestError
from gleanery.portal.view import View
from gleanery.project.decisions import undo_decision
from gleanery.warehouse.correcting import correct_value, corrections_in_force


def form(view: View, status: int = 200, error: str = "") -> Response:
    table = asked_table(view)
    record = find_record(table, view.part("id"))
    try:
        saved = corrections_in_force(view.project, record.row["id"])
    except InputError:
        raise RequestError(404, "correct.no_source") from None
    query = "select decision, typed from quality.correction where id = ? and valid_to is null"
    has_table = view.warehouse.has("quality.correction")
    rows = view.warehouse.rows(query, record.row["id"]) if has_table else []
    published = {(row["decision"], row["typed"]) for row in rows}
    return view.render(
        "operator/correct.html",
        status,
        table=table,
        row=record.row,
        address=record_path(table, record.row),
        cells=Cells(view),
        corrections={decision.subject["attribute"]: decision for decision in saved},
        is_published=published == {(decision.id, decision.choice.get("value", "")) for decision in saved},
        attribute=view.form.text("attribute") or view.query.text("attribute"),
        value=view.form.text("value", MAX_FILE_LETTERS),
        error=error,
    )


def submit(view: View) -> Response:
    record_id, attribute = view.part("id"), view.form.text("attribute", is_required=True)
    find_record(asked_table(view), record_id)
    try:
        if view.form.text("undo"):
            for decision in corrections_in_force(view.project, record_id):
                if decision.subject["attribute"] == attribute:
                    undo_decision(view.project.root, decision.id)
        else:
            correct_value(view.project, record_id, attribute, view.form.text("value", MAX_FILE_LETTERS))
    except InputError as error:
        return form(view, 400, reason(view, error))
    return view.redirect(view.changed(attribute=attribute))
