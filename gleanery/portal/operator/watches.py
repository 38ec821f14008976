"""Listing, adding, editing and removing watches."""

import re
from collections.abc import Mapping
from contextlib import suppress
from functools import partial
from typing import Any, get_args

from starlette.responses import Response

from gleanery.alerts.operations.ledger import open_troubles
from gleanery.errors import InputError
from gleanery.messages import Message, is_known
from gleanery.portal.data.news import topics
from gleanery.portal.database import NoData
from gleanery.portal.fields import Fields
from gleanery.portal.operator.editor import edit_text
from gleanery.portal.operator.forms import MAX_LIST_LETTERS, check_products, listed, reason
from gleanery.portal.request_error import RequestError
from gleanery.portal.view import View
from gleanery.project.domain import NUMBER_TYPES, Attribute, Domain
from gleanery.project.groups import with_outer_groups
from gleanery.project.names import MAX_NAME_LENGTH
from gleanery.project.terms import attribute_term
from gleanery.project.watch_files import add_watch, live_watches, remove_watch, save_watch_text, watch_text
from gleanery.project.watches import Event

_HOME = "/operator/watches"
_READERS = {"news": "articles", "price": "offers", "record": "tables"}
_PRICE_LIMITS = ("currency", "below", "drop_percent", "drop_amount", "rise_percent")
_TITLES = {"product": ("products.product", "title"), "story": ("news.story", "headline")}


def overview(view: View, status: int = 200, error: str = "") -> Response:
    live = live_watches(view.project)
    return view.render(
        "operator/watches.html",
        status,
        watches=live.watches,
        mistake=live.mistake and reason(view, live.mistake),
        troubles=open_troubles(view.project),
        entities=_entities(view),
        error=error,
    )


def form(view: View, status: int = 200, error: str = "") -> Response:
    """The form for a watch. The public pages prefill it through the query string."""
    project, given, entities = view.project, view.form if error else view.query, _entities(view)
    used = {domain.reader for domain in project.domains.values()}
    kinds = [kind for kind, reader in _READERS.items() if reader in used] or list(_READERS)
    kind = given.choice("kind", _READERS, kinds[0])
    entity = given.choice("entity", entities, next(iter(entities), ""))
    partitions = [one for one in project.partitions.values() if project.domain_of(one).reader == _READERS[kind]]
    return view.render(
        "operator/watch.html",
        status,
        given=given,
        is_fresh=not error,
        name=given.text("name") or _suggested_name(view, given),
        kind=kind,
        kinds=kinds,
        entity=entity,
        entities=entities,
        attributes=_attributes(*entities[entity]) if entity else {},
        ranged_types=(*NUMBER_TYPES, "date", "datetime"),
        events=get_args(Event),
        topics=_topics(view) if kind == "news" else [],
        cities=sorted({partition.city for partition in partitions} | set(given.texts("city"))),
        sites=sorted({partition.site.name for partition in partitions} | set(given.texts("site"))),
        groups=sorted(
            with_outer_groups(name for one in partitions for name in one.site.groups) | {*given.texts("group")}
        ),
        watches=live_watches(project).watches,
        error=error,
    )


def submit(view: View) -> Response:
    given = view.form
    kind, name = given.choice("kind", _READERS, "news"), given.text("name", is_required=True)
    wanted = _filled(_filter(given, kind))
    if wanted.keys() <= {"include"}:
        return form(view, 400, view.t("watches.no_condition"))
    if kind == "record" and not wanted.keys() & {"when", "events"}:
        return form(view, 400, view.t("watches.no_event"))
    scope = {"cities": given.texts("city"), "sites": given.texts("site"), "groups": given.texts("group")}
    delivery = {"digest": bool(given.text("digest")), "notify": given.texts("notify")}
    try:
        check_products(view, given.texts("product"))
        add_watch(view.project, name, {kind: wanted} | _filled(scope | delivery))
    except InputError as error:
        return form(view, 400, _by_form_label(view, error.cause))
    return view.redirect(_HOME, view.t("watches.added", name=name))


def edit(view: View) -> Response:
    project, name = view.project, view.part("name")
    if view.request.method != "POST" and not watch_text(project, name):
        raise RequestError(404, "watches.unknown", name=name)
    return edit_text(view, "watches", name, partial(watch_text, project, name), partial(save_watch_text, project, name))


def remove(view: View) -> Response:
    name = view.form.text("name", is_required=True)
    try:
        remove_watch(view.project, name)
    except InputError as error:
        return overview(view, 400, reason(view, error))
    return view.redirect(_HOME, view.t("watches.removed", name=name))


def _by_form_label(view: View, cause: str) -> str:
    """A mistake in a setting, with the form's label in place of the setting's path in the file."""
    if not (isinstance(cause, Message) and cause.key == "settings.in_setting"):
        return cause
    name, inner = cause.values["name"].rpartition(".")[2], cause.values["cause"]
    record = _entities(view).get(view.form.text("entity"))
    if record and (found := _attributes(*record).get(name)):
        return Message("general.in_file", source=attribute_term(record[0], found[0], name), cause=inner)
    is_labelled = is_known(key := f"watches.{name}") and name in view.form.given
    return Message("general.in_file", source=Message(key), cause=inner) if is_labelled else str(inner)


def _filter(given: Fields, kind: str) -> dict[str, Any]:
    words = {name: listed(given.text(name, MAX_LIST_LETTERS)) for name in ("keywords", "without")}
    if kind == "news":
        subject = {"topic": listed(given.text("topic")), "story": given.text("story")}
        return words | subject | {"include": given.texts("include")}
    if kind == "price":
        limits = {name: given.text(name) for name in _PRICE_LIMITS}
        groups = {name: listed(given.text(name)) for name in ("brand", "category")}
        switches = {name: bool(given.text(name)) for name in ("back_in_stock", "lowest")}
        return {"product": given.texts("product"), **groups, **words, **limits, **switches}
    where: dict[str, Any] = {}
    for field in given.given:
        test, _, attribute = field.partition(".")
        if attribute and (text := given.text(field)):
            if test == "is":
                where[attribute] = listed(text)
            elif isinstance(bounds := where.setdefault(attribute, {}), dict):
                bounds[test] = text
    trigger = "events" if given.texts("events") else "when"
    return {"entity": given.text("entity"), "where": where} | {
        name: given.texts(name) for name in (trigger, "attributes")
    }


def _filled(settings: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in settings.items() if value}


def _entities(view: View) -> dict[str, tuple[Domain, str]]:
    domains = (domain for domain in view.project.domains.values() if domain.reader == "tables")
    return {f"{domain.name}.{entity}": (domain, entity) for domain in domains for entity in domain.entities}


def _attributes(domain: Domain, entity: str) -> dict[str, tuple[str, Attribute]]:
    """Those that a condition may name, each with its owner. The nearest owner of a name has it."""
    found: dict[str, tuple[str, Attribute]] = {}
    for owner in (entity, *domain.ancestors(entity)):
        for name, attribute in domain.entities[owner].attributes.items():
            found.setdefault(name, (owner, attribute))
    return found


def _topics(view: View) -> list[str]:
    with suppress(NoData):
        if view.warehouse.has("news.story"):
            return [row["topic"] for row in topics(view.warehouse)]
    return []


def _suggested_name(view: View, given: Fields) -> str:
    subject = next(filter(None, map(given.text, ("keywords", "topic", "product", "story"))), "")
    for field, (table, title) in _TITLES.items():
        with suppress(NoData):
            if given.text(field) and view.warehouse.has(table):
                row = view.warehouse.row(f"select {title} from {table} where id::varchar = ?", given.text(field))
                subject = (row and row[title]) or subject
    return " ".join(re.findall(r"\w+(?:-\w+)*", subject))[:MAX_NAME_LENGTH].strip(" -")
