"""Correcting a field on a saved page, which teaches the site's template."""

from starlette.responses import Response

from gleanery.errors import InputError
from gleanery.portal.formats import path
from gleanery.portal.operator.forms import MAX_FILE_LETTERS, partition_of, reason
from gleanery.portal.pages.saved import open_saved
from gleanery.portal.view import View
from gleanery.project.examples import forget, site_examples, site_examples_path
from gleanery.project.partition import Partition
from gleanery.quality.accuracy_store import load_accuracy
from gleanery.readers.teaching import correct_field, fields_read, teachable_fields
from gleanery.runs.lesson_trial import LessonEffect, are_lessons_published, try_lesson
from gleanery.text.credentials import masked


def form(view: View, status: int = 200, error: str = "", effect: LessonEffect | None = None) -> Response:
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
        value="\n".join(effect.values) if effect else view.form.text("value", MAX_FILE_LETTERS),
        lessons=[
            one for one in site_examples(project.root, partition.site.name) if masked(one.url) == masked(snapshot.url)
        ],
        error=error,
        effect=effect,
        publication=publication(view, partition),
    )


def publication(view: View, partition: Partition) -> str:
    """The key of the message that says whether the site's lessons are published; empty if it never had one."""
    project, site = view.project, partition.site.name
    if not site_examples_path(project.root, site).exists():
        return ""
    has_lessons = bool(site_examples(project.root, site))
    if are_lessons_published(project, partition):
        return "correct.published" if has_lessons else "teach.undone_published"
    if any(one.is_held_back for one in load_accuracy(partition)):
        return "teach.held_back"
    return "correct.waiting" if has_lessons else "teach.undone_waiting"


def submit(view: View) -> Response:
    field, typed = view.form.text("field", is_required=True), view.form.text("value", MAX_FILE_LETTERS)
    if not (values := [line.strip() for line in typed.splitlines() if line.strip()]):
        return form(view, 400, view.t("teach.no_value"))
    try:
        with open_saved(view) as (_, snapshot):
            if not view.form.text("tried"):
                effect = try_lesson(view.project, partition_of(view), snapshot, field, values)
                if view.form.text("preview"):
                    return form(view, effect=effect)
            correct_field(view.project, partition_of(view), snapshot, field, values)
    except InputError as error:
        return form(view, 400, reason(view, error))
    return view.redirect(view.changed(field=field))


def forget_lesson(view: View) -> Response:
    partition = partition_of(view)
    place = (partition.city, partition.site.name)
    forget(view.project.root, partition.site.name, view.form.text("file"), view.form.text("field"))
    key = view.form.text("key")
    address = path("operator", "teach", *place, key) if key else path("operator", "sites", *place)
    return view.redirect(address, view.t("teach.forgotten"))
