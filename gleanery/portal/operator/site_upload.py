"""Adding many sites from an uploaded sheet or OPML file, with a report of each row."""

import re
from pathlib import Path
from tempfile import TemporaryDirectory

from starlette.responses import Response

from gleanery.errors import InputError
from gleanery.portal.access import MAX_BODY_MB
from gleanery.portal.operator.forms import reason
from gleanery.portal.view import View
from gleanery.project.domain_files import domain_names
from gleanery.project.site_lists import MAX_SITES, add_sites, read_site_list, totals

_MAX_NAME_LETTERS = 60  # a file's name has 255 bytes


def form(view: View, status: int = 200, error: str = "", **report: object) -> Response:
    shown = {"domains": domain_names(view.project.root), "max_mb": MAX_BODY_MB, "max_sites": MAX_SITES}
    return view.render("operator/upload.html", status, error=error, report=report, **shown)


def submit(view: View) -> Response:
    root, file, is_dry = view.project.root, view.form.upload("file"), bool(view.form.text("check"))
    domain = view.form.choice("domain", domain_names(root))
    name = re.sub(r"[^\w.-]+", "_", file.filename or "")[-_MAX_NAME_LETTERS:].strip(".") or "_"
    try:
        with TemporaryDirectory() as scratch:
            (path := Path(scratch, name)).write_bytes(file.file.read())
            listed = read_site_list(path, domain, groups=view.form.texts("group"))
        results = list(add_sites(root, listed.sites, is_dry))
    except InputError as error:
        return form(view, 400, reason(view, error))
    results.sort(key=lambda result: result.outcome != "refused")
    return form(view, name=name, results=results, totals=totals(results, is_dry), notes=listed.notes, is_dry=is_dry)
