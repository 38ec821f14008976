"""How each site is doing, and pausing, recrawling or editing it."""

from datetime import UTC, datetime, timedelta
from typing import get_args

from starlette.responses import Response

from gleanery.crawl.recipe import recipe_in_force, recipe_of
from gleanery.crawl.storage.listing import fetch_log
from gleanery.crawl.store import open_store
from gleanery.errors import InputError
from gleanery.messages import Message
from gleanery.portal.formats import path
from gleanery.portal.operator.editor import edit_text
from gleanery.portal.operator.forms import MAX_URL_LETTERS, partition_of, required_choice
from gleanery.portal.operator.site_health import trouble_card
from gleanery.portal.operator.teaching import publication
from gleanery.portal.paging import paging_of
from gleanery.portal.view import View
from gleanery.project.editing import EditConflict, current_text, text_version
from gleanery.project.examples import site_examples
from gleanery.project.partition import Partition
from gleanery.project.site_files import save_site_text, set_settings, site_path
from gleanery.project.site_secrets import typed_secrets, with_secrets, with_stand_ins
from gleanery.quality.accuracy_store import load_accuracy
from gleanery.quality.health import SiteHealth, dagster_url, judge_health, site_health
from gleanery.quality.troubles import Verdict, save_dismissed
from gleanery.readers.teaching import saved_pages
from gleanery.runs.site_changes.stored import unowned_data
from gleanery.state.backlog import Backlog, Work
from gleanery.state.database import open_state

PER_PAGE = 50
SHOWN_LINKS = 20
SHOWN_PAGES = 8
SHOWN_CRAWLS = 5


def overview(view: View) -> Response:
    project, query = view.project, view.query
    choices = {
        "group": list(project.groups),
        "city": sorted({city for site in project.sites.values() for city in site.cities}),
        "domain": list(project.domains),
    }
    everything = site_health(project, partitions := _filtered(view, choices), view.portal.site_work)
    troubled = {health.partition.key for health in everything if health.problems and not health.partition.site.paused}
    everything.sort(key=lambda health: _place_in_list(health, health.partition.key in troubled))
    paused = [health for health in everything if health.partition.site.paused]
    tabs = {"all": everything, "troubled": everything[: len(troubled)], "paused": paused}
    paging = paging_of(query, PER_PAGE, len(tabs[tab := query.choice("show", tabs, "all")]))
    return view.render(
        "operator/sites.html",
        200,
        choices=choices,
        is_narrowed=len(partitions) < len(project.partitions),
        tabs=tabs,
        tab=tab,
        rows=tabs[tab][paging.offset :][: paging.per_page],
        paging=paging,
        unowned=unowned_data(project),
        dagster=dagster_url(project),
        judge=judge_health,
    )


def _place_in_list(health: SiteHealth, is_troubled: bool) -> tuple[int, str]:
    """Troubled sites come first, the worst at the top."""
    verdicts = get_args(Verdict)
    rank = verdicts.index(judge_health(health).verdict) if is_troubled else len(verdicts)
    return rank, health.partition.site.domain


def _filtered(view: View, choices: dict[str, list[str]]) -> list[Partition]:
    group, city, domain = (view.query.choice(name, choices[name]) for name in ("group", "city", "domain"))
    members, typed = set(view.project.groups.get(group, view.project.sites)), view.query.text("q").casefold()
    return [
        one
        for one in view.project.partitions.values()
        if one.site.name in members and city in ("", one.city) and domain in ("", one.site.domain)
        if typed in " ".join([one.key, *one.start_urls]).casefold()
    ]


def site(view: View) -> Response:
    project, partition = view.project, partition_of(view)
    [health] = site_health(project, [partition])
    url = view.query.text("url", MAX_URL_LETTERS)
    stored: dict[str, object] = {"crawls": [], "dead": [], "pages": [], "recipe": None}
    if health.crawl:
        with open_store(partition) as store:
            stored = {
                "crawls": store.crawls(SHOWN_CRAWLS),
                "dead": [row for result in ("dead", "failed") for row in fetch_log(store, result, SHOWN_LINKS)],
                "recipe": recipe_in_force(store, partition),
                "pages": saved_pages(store, url, SHOWN_PAGES),
            }
    return view.render(
        "operator/site.html",
        200,
        health=health,
        judged=(judged := judge_health(health)),
        cards=[trouble_card(view, health, trouble) for trouble in judged.troubles],
        is_poll_near=health.next_poll_at and health.next_poll_at < datetime.now(UTC) + timedelta(minutes=1),
        url=url,
        partition=partition,
        domain=project.domain_of(partition),
        accuracy=load_accuracy(partition),
        publication=publication(view, partition) if health.crawl and health.condition != "failed" else "",
        lessons=site_examples(project.root, partition.site.name),
        dagster=dagster_url(project),
        **stored,
    )


def act(view: View) -> Response:
    partition, action = (
        partition_of(view),
        required_choice(view, "action", ("pause", "resume", "recrawl", "write_recipe", "dismiss", "restore")),
    )
    here = path("operator", "sites", partition.city, partition.site.name)
    if action in ("dismiss", "restore"):
        is_done = _set_dismissed(view, partition, action == "dismiss")
        return view.redirect(here, view.t(f"health.did_{action}" if is_done else "health.changed"))
    if action == "recrawl":
        with open_state(view.project.data) as state:
            Backlog(state).want(partition.key, Work.CRAWL)
    elif action == "write_recipe":
        set_settings(view.project.root, partition.site.name, recipe_of(partition).settings)
    else:
        set_settings(view.project.root, partition.site.name, {"paused": action == "pause"})
    is_put_off = action in ("recrawl", "resume") and not view.is_scheduled
    notice = view.t(f"sites.did_{action}{'_later' * is_put_off}", site=partition.site.name)
    return view.redirect(here, notice)


def _set_dismissed(view: View, partition: Partition, is_dismissed: bool) -> bool:
    """False if the warning is no longer the one that the page showed."""
    health = judge_health(site_health(view.project, [partition])[0])
    kind, stamp = view.form.text("kind"), view.form.text("stamp")
    if not any(each.is_warning and (each.kind, each.stamp) == (kind, stamp) for each in health.troubles):
        return False
    others = {other: its_stamp for other, its_stamp in health.dismissed.items() if other != kind}
    save_dismissed(partition, others | {kind: stamp} if is_dismissed else others)
    return True


def edit(view: View) -> Response:
    """The editor shows a stand-in for each typed secret, and saving puts the secret back."""
    root, site = view.project.root, partition_of(view).site
    file = site_path(root, site.name)
    stored = current_text(file)
    secrets = typed_secrets(site, stored, view.portal.csrf_token)
    shown = with_stand_ins(stored, secrets)

    def save(text: str, version: str) -> None:
        if version != text_version(shown):
            raise EditConflict(file)
        try:
            text = with_secrets(text, secrets)
        except KeyError as error:
            raise InputError(file, Message("sites.secret_gone", name=error.args[0])) from None
        save_site_text(root, site.name, text, text_version(stored))

    return edit_text(view, "sites", file.name, lambda: shown, save)
