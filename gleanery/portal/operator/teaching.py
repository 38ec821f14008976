"""Correcting a field on a saved page, which teaches the site's template."""

from starlette.responses import Response

from gleanery.errors import InputError
from gleanery.portal.formats import path
from gleanery.portal.operator.forms import MAX_FILE_LETTERS, partition_of, reason
from gleanery.portal.pages.saved import open_saved
from gleanery.portal.view import View
from gleanery.project.examples import forget, site_examples
from gleanery.readers.teaching import correct_field, fields_read, teachable_fields
from gleanery.text.credentials import masked


def form(view: View, status: int = 200, error: str = "") -> Response:
    project, partition = view.project, partition_of(view)
    with open_saved(view) as (store, snapshot):
        found = fields_read(project, partition, store, snapshot)
    domain = project.domain_of(partition)
    return view.render(
        "operator/teach.html",
        status,
        partition=partition,
        domain=domain,
        snapshot=snapshot,
        found=found,
        fields=teachable_fields(domain),
        field=view.form.text("field") or view.query.text("field"),
        value=view.form.text("value", MAX_FILE_LETTERS),
        lessons=[
            one for one in site_examples(project.root, partition.site.name) if masked(one.url) == masked(snapshot.url)
        ],
        error=error,
    )


def submit(view: View) -> Response:
    field, typed = view.form.text("field", is_required=True), view.form.text("value", MAX_FILE_LETTERS)
    if not (values := [line.strip() for line in typed.splitlines() if line.strip()]):
        return form(view, 400, view.t("teach.no_value"))
    try:
        with open_saved(view) as (_, snapshot):
            correct_field(view.project, partition_of(view), snapshot, field, values)
    except InputError as error:
        return form(view, 400, reason(view, error))
    return view.redirect(view.changed(field=field), view.t("teach.taught"))


def forget_lesson(view: View) -> Response:
    partition = partition_of(view)
    place = (partition.city, partition.site.name)
    forget(view.project.root, partition.site.name, view.form.text("file"), view.form.text("field"))
    key = view.form.text("key")
    address = path("operator", "teach", *place, key) if key else path("operator", "sites", *place)
    return view.redirect(address, view.t("teach.forgotten"))
