"""Choosing a site's groups."""

from dataclasses import replace

from starlette.responses import Response

from gleanery.errors import InputError
from gleanery.messages import Message
from gleanery.portal.formats import path
from gleanery.portal.operator.forms import MAX_LIST_LETTERS, partition_of, reason
from gleanery.portal.view import View
from gleanery.project.folder import Project
from gleanery.project.groups import checked_groups
from gleanery.project.site import Site
from gleanery.project.site_files import set_settings
from gleanery.project.watch_files import live_watches


def form(view: View, status: int = 200, error: str = "") -> Response:
    partition = partition_of(view)
    chosen = view.form.texts("group") if error else partition.site.groups
    typed = view.form.text("new", MAX_LIST_LETTERS)
    return view.render(
        "operator/site_groups.html", status, partition=partition, chosen=chosen, typed=typed, error=error
    )


def submit(view: View) -> Response:
    partition = partition_of(view)
    try:
        groups = checked_groups([*view.form.texts("group"), view.form.text("new", MAX_LIST_LETTERS)])
        _check_watches(view.project, partition.site.model_copy(update={"groups": groups}))
        set_settings(view.project.root, partition.site.name, {"groups": list(groups) or None})
    except InputError as error:
        return form(view, 400, reason(view, error))
    return view.redirect(path("operator", "sites", partition.city, partition.site.name), view.t("groups.saved"))


def _check_watches(project: Project, changed: Site) -> None:
    """Refuse to take the last site out of a watched group, which would be a mistake in watches.yaml."""
    lost = project.groups.keys() - replace(project, sites={**project.sites, changed.name: changed}).groups.keys()
    for name, watch in live_watches(project).watches.watches.items():
        for group in lost.intersection(watch.groups):
            raise InputError("group", Message("site_lists.watched_group", watch=name, group=group))
