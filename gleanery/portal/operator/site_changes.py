"""Renaming and removing a site or one of its cities."""

from starlette.responses import Response

from gleanery.errors import GleaneryError
from gleanery.portal.operator.forms import partition_of, reason, required_choice
from gleanery.portal.view import View
from gleanery.runs.site_changes.applying import apply_change
from gleanery.runs.site_changes.planning import losses_of, plan_removal, plan_rename


def form(view: View, status: int = 200, error: str = "") -> Response:
    partition = partition_of(view)
    sharing = [other for other in view.project.partitions.values() if other.city == partition.city]
    return view.render("operator/site_changes.html", status, partition=partition, sharing=sharing, error=error)


def submit(view: View) -> Response:
    """A change that takes anything out of the project is first shown, and made when it is posted again."""
    project, partition = view.project, partition_of(view)
    action = required_choice(view, "action", ("rename", "remove"))
    scope = required_choice(view, "scope", ("site", "city", "everywhere"))
    site = None if scope == "everywhere" else partition.site.name
    city = None if scope == "site" else partition.city
    name = view.form.text("name", is_required=action == "rename")
    try:
        if view.live.mistake:
            raise view.live.mistake
        change = plan_rename(project, site, city, name) if action == "rename" else plan_removal(project, site, city)
        losses = losses_of(project, change)
        if (action == "remove" or losses.data) and not view.form.text("confirmed"):
            shown = {"change": change, "losses": losses, "asked": {"action": action, "scope": scope, "name": name}}
            return view.render("operator/site_losses.html", 200, partition=partition, **shown)
        apply_change(project, change)
    except GleaneryError as error:
        return form(view, 400, reason(view, error))
    return view.redirect("/operator/sites", view.t(f"sites.did_{action}", old=city or site, new=name))
