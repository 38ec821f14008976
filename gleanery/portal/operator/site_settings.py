"""A form for the site settings that troubles give advice about, so that following it needs no YAML."""

from collections.abc import Mapping
from operator import attrgetter

from starlette.responses import Response

from gleanery.errors import InputError
from gleanery.messages import Message
from gleanery.portal.formats import path
from gleanery.portal.operator.forms import MAX_FILE_LETTERS, partition_of
from gleanery.portal.view import View
from gleanery.project.editing import current_text, text_version
from gleanery.project.partition import Partition
from gleanery.project.site_files import set_settings, site_path
from gleanery.project.site_secrets import typed_secrets, with_secrets, with_stand_ins

LISTS = ("start", "hosts", "links.ignore", "links.follow")
NUMBERS = ("crawl.delay_s", "crawl.timeout_s", "crawl.max_pages", "crawl.max_page_mb", "crawl.keep_days")
SWITCHES = ("crawl.legacy_tls", "crawl.private_network")


def form(view: View, status: int = 200, error: str = "", typed: Mapping[str, str] | None = None) -> Response:
    partition = partition_of(view)
    shown = _shown(partition, _secrets(view, partition))
    return view.render(
        "operator/site_settings.html",
        status,
        partition=partition,
        values=typed or shown,
        version=text_version(repr(shown)),
        lists=LISTS,
        numbers=NUMBERS,
        switches=SWITCHES,
        error=error,
    )


def submit(view: View) -> Response:
    """Only the fields that changed are written, so the rest of the file stays as it was typed."""
    partition = partition_of(view)
    site, secrets = partition.site, _secrets(view, partition)
    shown = _shown(partition, secrets)
    if view.form.text("version") != text_version(repr(shown)):
        return form(view, 409, view.t("site_settings.conflict"))
    typed = {name: view.form.text(name, MAX_FILE_LETTERS).replace("\r\n", "\n") for name in shown}
    try:
        changes = {name: _value(view, name, secrets) for name in shown if typed[name] != shown[name]}
        if site.cities and "start" in changes:
            changes[f"cities.{partition.city}"] = changes.pop("start")
        set_settings(view.project.root, site.name, changes)
    except InputError as error:
        return form(view, 400, error.cause, typed)
    return view.redirect(path("operator", "sites", partition.city, site.name), view.t("site_settings.saved"))


def _secrets(view: View, partition: Partition) -> dict[str, str]:
    text = current_text(site_path(view.project.root, partition.site.name))
    return typed_secrets(partition.site, text, view.portal.csrf_token)


def _shown(partition: Partition, secrets: Mapping[str, str]) -> dict[str, str]:
    """Each field's text, with stand-ins for secrets."""
    site, texts = partition.site, {}
    for name in LISTS:
        lines = site.start_urls[partition.city] if name == "start" else attrgetter(name)(site)
        texts[name] = with_stand_ins("\n".join(lines), secrets)
    for name in NUMBERS:
        texts[name] = "" if (number := attrgetter(name)(site)) is None else str(number).removesuffix(".0")
    return texts | {name: "yes" if attrgetter(name)(site) else "" for name in SWITCHES}


def _value(view: View, name: str, secrets: Mapping[str, str]) -> object:
    """What to write for a field. None brings back the default, which start URLs do not have."""
    if name in SWITCHES:
        return bool(view.form.text(name)) or None
    if name in NUMBERS:
        number = view.form.number(name)
        return None if number is None else int(number) if number == int(number) else float(number)
    try:
        text = with_secrets(view.form.text(name, MAX_FILE_LETTERS), secrets)
    except KeyError as error:
        raise InputError(name, Message("sites.secret_gone", name=error.args[0])) from None
    lines = [line.strip() for line in text.splitlines() if line.strip()]
    return lines if lines or name == "start" else None
