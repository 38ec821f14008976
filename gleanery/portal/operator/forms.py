"""What the operator's forms share. A refused form comes back as it was typed, with the reason."""

import difflib
import re
from collections.abc import Callable
from pathlib import Path

from starlette.responses import Response

from gleanery.errors import GleaneryError, InputError
from gleanery.portal.view import View
from gleanery.portal.wording import Refusal
from gleanery.project.editing import ChangedMeanwhile, file_version
from gleanery.project.partition import Partition
from gleanery.project.yaml_file import read_typed_text

MAX_FILE_LETTERS = 100_000
MAX_LIST_LETTERS = 5_000
MAX_URL_LETTERS = 2_000


def partition_of(view: View) -> Partition:
    key = f"{view.part('city')}/{view.part('site')}"
    if key not in view.project.partitions:
        raise Refusal(404, "sites.unknown", key=key)
    return view.project.partitions[key]


def reason(view: View, error: GleaneryError) -> str:
    """The error without the server's folders or the command line's option names."""
    if not isinstance(error, InputError):
        return str(error)
    if not isinstance(error.source, Path):
        return error.cause
    name = error.source.name
    return f"{view.t('editor.line', file=name, line=error.line) if error.line else name}: {error.cause}"


def listed(text: str) -> list[str]:
    """Words parted by commas or lines. Quotes hold a phrase together."""
    parts = re.findall(r'(?:["“][^"”]*["”]|[^,，、\n])+', text)
    return [part.strip() for part in parts if part.strip()]


def edit_file(view: View, path: Path, kind: str, save: Callable[[str, str], None], back: str) -> Response:
    """Show a file in the editor, or hand what was posted to `save` with the version that it began as."""

    def editor(text: str, version: str, status: int = 200, error: str = "", changes: str = "") -> Response:
        file = f"{path.parent.name}/{path.name}"
        shown = {"file": file, "kind": kind, "back": back, "error": error, "changes": changes.splitlines()}
        return view.render("operator/editor.html", status, text=text, version=version, **shown)

    if view.request.method != "POST":
        version = file_version(path)
        return editor(read_typed_text(path), version)
    text, version = view.form.text("text", MAX_FILE_LETTERS).replace("\r\n", "\n") + "\n", view.form.text("version")
    try:
        save(text, version)
    except ChangedMeanwhile:
        version = file_version(path)
        theirs = read_typed_text(path) if version else ""
        lines = list(difflib.unified_diff(theirs.splitlines(), text.splitlines(), n=1))[2:]
        changes = "\n".join(line for line in lines if not line.startswith("@@"))
        return editor(text, version, 409, view.t("editor.conflict"), changes)
    except InputError as error:
        return editor(text, version, 400, reason(view, error))
    return view.redirect(back, view.t("editor.saved", file=path.name))
