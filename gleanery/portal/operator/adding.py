"""Adding a site: paste its address, look at what is found, and write its file."""

from starlette.responses import Response

from gleanery.errors import GleaneryError, InputError
from gleanery.portal.formats import path
from gleanery.portal.operator.forms import MAX_URL_LETTERS, reason
from gleanery.portal.view import View
from gleanery.project.domain_files import domain_names, load_domain
from gleanery.project.site import ALL_CITIES
from gleanery.project.site_files import add_start_url, site_name_for
from gleanery.readers.preview import Preview
from gleanery.readers.preview_cost import preview_cost
from gleanery.scout.preview import scouted_preview


def submit(view: View) -> Response:
    """Preview or add a site. A preview is a POST too, since it makes this server fetch an address."""
    root, domain = view.project.root, view.form.text("domain", is_required=True)
    url, city = view.form.text("url", MAX_URL_LETTERS, is_required=True), view.form.text("city") or None
    try:
        name = view.form.text("name") or site_name_for(root, url, domain)
        if view.form.text("action") != "add":
            return form(view, preview=scouted_preview(root, url, domain, city, name))
        hosts = view.form.texts("hosts") if view.form.text("previewed", MAX_URL_LETTERS) == url else []
        add_start_url(root, name, url, domain, city, hosts)
    except InputError as error:
        return form(view, 400, error=reason(view, error))
    except GleaneryError as error:
        return form(view, 400, error=str(error), is_unreachable=True)
    address = "/operator/sites" if view.live.mistake else path("operator", "sites", city or ALL_CITIES, name)
    return view.redirect(address, view.t("sites.added", site=name))


def form(
    view: View, status: int = 200, preview: Preview | None = None, error: str = "", is_unreachable: bool = False
) -> Response:
    project = view.project
    return view.render(
        "operator/add.html",
        status,
        typed={name: view.form.text(name, MAX_URL_LETTERS) for name in ("url", "domain", "city", "name")},
        domains=domain_names(project.root),
        domain=preview and load_domain(preview.site.domain, project.root, project.decisions),
        preview=preview,
        estimate=preview and preview.has_data and preview_cost(preview),
        error=error,
        is_unreachable=is_unreachable,
    )
