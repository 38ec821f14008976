"""Renaming and removing a site or one of its cities, also where only its data is left."""

from starlette.responses import Response

from gleanery.errors import GleaneryError
from gleanery.portal.formats import path
from gleanery.portal.operator.forms import partition_of, reason, required_choice
from gleanery.portal.view import View
from gleanery.runs.site_changes.applying import apply_change
from gleanery.runs.site_changes.planning import losses_of, plan_removal, plan_rename
from gleanery.runs.site_changes.stored import unowned_data


def form(view: View, status: int = 200, error: str = "") -> Response:
    project, (city, site) = view.project, _place(view)
    sharing = [other for other in project.partitions.values() if other.city == city]
    if f"{city}/{site}" not in project.partitions:
        scopes = ["city" if site in project.sites else "site"]
    elif project.sites[site].cities:
        scopes = ["site", "city", *["everywhere"] * (len(sharing) > 1)]
    else:
        scopes = ["site"]
    return _page(view, "site_changes", status, scopes=scopes, sharing=sharing, error=error)


def submit(view: View) -> Response:
    """A change that takes anything out of the project is first shown, and made when it is posted again."""
    project, (this_city, this_site) = view.project, _place(view)
    action = required_choice(view, "action", ("rename", "remove"))
    scope = required_choice(view, "scope", ("site", "city", "everywhere"))
    site = None if scope == "everywhere" else this_site
    city = None if scope == "site" else this_city
    name = view.form.text("name", is_required=action == "rename")
    try:
        if view.live.mistake:
            raise view.live.mistake
        change = plan_rename(project, site, city, name) if action == "rename" else plan_removal(project, site, city)
        losses = losses_of(project, change)
        if (action == "remove" or losses.data) and not view.form.text("confirmed"):
            shown = {"change": change, "losses": losses, "asked": {"action": action, "scope": scope, "name": name}}
            return _page(view, "site_losses", 200, **shown)
        apply_change(project, change)
    except GleaneryError as error:
        return form(view, 400, reason(view, error))
    return view.redirect("/operator/sites", view.t(f"sites.did_{action}", old=city or site, new=name))


def _place(view: View) -> tuple[str, str]:
    """The city and the site in the address. A site file defines them, or data is stored under them."""
    city, site = view.part("city"), view.part("site")
    if not any(one.stored.place == f"{city}/{site}" for one in unowned_data(view.project)):
        partition_of(view)  # refuses an unknown one
    return city, site


def _page(view: View, template: str, status: int, **shown: object) -> Response:
    city, site = view.part("city"), view.part("site")
    here = path("operator", "sites", city, site)
    back = here if f"{city}/{site}" in view.project.partitions else "/operator/sites"
    return view.render(f"operator/{template}.html", status, city=city, site=site, here=here, back=back, **shown)
