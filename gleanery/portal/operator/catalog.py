"""The catalogue, and the categories that teach matching its words."""

from datetime import UTC, datetime
from functools import partial

from starlette.responses import FileResponse, Response

from gleanery.errors import InputError
from gleanery.matching.catalog import SUFFIXES, catalog_paths
from gleanery.matching.catalog_files import catalog_summary, previous_catalog, replace_catalog
from gleanery.matching.category_files import add_category, category_paths, save_category_text
from gleanery.portal.access import MAX_BODY_MB
from gleanery.portal.operator.editor import edit_text
from gleanery.portal.operator.forms import MAX_LIST_LETTERS, listed, reason
from gleanery.portal.request_error import RequestError
from gleanery.portal.view import View
from gleanery.project.editing import current_text

_HOME = "/operator/catalog"
_CATEGORY_FIELDS = ("name", "names", "brands", "variants", "accessories")


def overview(view: View, status: int = 200, error: str = "") -> Response:
    root = view.project.root
    file, summary = next(iter(catalog_paths(root)), None), catalog_summary(root)
    return view.render(
        "operator/catalog.html",
        status,
        file=file,
        changed_at=file and datetime.fromtimestamp(file.stat().st_mtime, UTC),
        summary=summary,
        mistake=summary.mistake and reason(view, summary.mistake),
        previous=previous_catalog(view.project),
        suffixes=SUFFIXES,
        max_mb=MAX_BODY_MB,
        categories=list(category_paths(root)),
        typed={name: view.form.text(name, MAX_LIST_LETTERS) for name in _CATEGORY_FIELDS},
        error=error,
    )


def upload(view: View) -> Response:
    file = view.form.upload("file")
    return _replace(view, file.filename or "", file.file.read())


def restore(view: View) -> Response:
    if (previous := previous_catalog(view.project)) is None:
        raise RequestError(404, "catalog.none")
    return _replace(view, previous.name, previous.read_bytes())


def download(view: View) -> Response:
    if not (paths := catalog_paths(view.project.root)):
        raise RequestError(404, "catalog.none")
    return FileResponse(paths[0], filename=paths[0].name)


def new_category(view: View) -> Response:
    typed = {name: view.form.text(name, MAX_LIST_LETTERS) for name in _CATEGORY_FIELDS}
    brands = filter(None, map(listed, typed["brands"].splitlines()))
    words = {
        "names": listed(typed["names"]) or [typed["name"]],
        "brands": {brand: others for brand, *others in brands},
        "variants": listed(typed["variants"]),
        "accessories": listed(typed["accessories"]),
    }
    try:
        path = add_category(view.project.root, typed["name"], words)
    except InputError as error:
        return overview(view, 400, reason(view, error))
    return view.redirect(_HOME, view.t("editor.saved", file=path.name))


def edit_category(view: View) -> Response:
    if (path := category_paths(view.project.root).get(view.part("name"))) is None:
        raise RequestError(404, "catalog.no_category", name=view.part("name"))
    return edit_text(view, "catalog", path.name, partial(current_text, path), partial(save_category_text, path))


def _replace(view: View, file_name: str, content: bytes) -> Response:
    try:
        done = replace_catalog(view.project, file_name, content)
    except InputError as error:
        return overview(view, 400, reason(view, error))
    return view.redirect(_HOME, view.t("catalog.replaced", count=done.products, added=done.added, removed=done.removed))
