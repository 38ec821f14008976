"""Editing a project file, or a part of one, as text."""

import difflib
from collections.abc import Callable
from typing import Literal

from starlette.responses import Response

from gleanery.errors import InputError
from gleanery.portal.operator.forms import MAX_FILE_LETTERS, reason
from gleanery.portal.view import View
from gleanery.project.editing import EditConflict, text_version
from gleanery.text.credentials import masked

Section = Literal["sites", "catalog", "watches"]


def edit_text(
    view: View, section: Section, title: str, read: Callable[[], str], save: Callable[[str, str], None]
) -> Response:
    """Show what `read` gives, or hand what was posted to `save` with the version that it began as."""

    def editor(text: str, version: str, status: int = 200, error: str = "", changes: str = "") -> Response:
        shown = {"area": section, "title": title, "error": error, "changes": changes.splitlines()}
        return view.render("operator/editor.html", status, text=text, version=version, **shown)

    if view.request.method != "POST":
        return editor(text := read(), text_version(text))
    text, version = view.form.text("text", MAX_FILE_LETTERS).replace("\r\n", "\n") + "\n", view.form.text("version")
    try:
        save(text, version)
    except EditConflict:
        theirs = read()
        return editor(text, text_version(theirs), 409, view.t("editor.conflict"), _difference(theirs, text))
    except InputError as error:
        # A watch's lines are counted in the whole file, which the editor does not show.
        return editor(text, version, 400, error.cause if section == "watches" else masked(reason(view, error)))
    return view.redirect(f"/operator/{section}", view.t("editor.saved", file=title))


def _difference(old: str, new: str) -> str:
    lines = list(difflib.unified_diff(old.splitlines(), new.splitlines(), n=1))[2:]
    return "\n".join(line for line in lines if not line.startswith("@@"))
