"""A site's troubles as the portal shows them: the cause, the next step, and the records."""

from dataclasses import dataclass
from typing import Literal
from urllib.parse import urlencode, urlsplit

from gleanery.domain.growth.review import open_proposals
from gleanery.messages import has_key
from gleanery.portal.data.tables import find_table
from gleanery.portal.formats import path
from gleanery.portal.view import View
from gleanery.quality.health import SiteHealth
from gleanery.quality.judge import pending_drops
from gleanery.quality.troubles import SiteTrouble

NextStep = Literal["pause", "recrawl", "edit", "settings", "review", "teach"]

_NEXT_STEPS: dict[str, NextStep] = {
    "blocked": "pause",
    "dead_links": "settings",
    "has_records": "settings",
    "fill_rate": "teach",
    "gold_accuracy": "teach",
    "valid_values": "teach",
    "price_jumps": "teach",
    "prices_read": "teach",
    "articles_read": "teach",
    "templates_fit": "teach",
}
_CURES: dict[str, NextStep] = {  # crawling again would only meet these causes again
    "crawl.budget": "settings",
    "crawl.passed_over": "settings",
    "crawl.scripts_need": "settings",
    "crawl.unlisted": "settings",
    "fetch.outside": "settings",
    "fetch.private": "settings",
    "fetch.tls_old": "settings",
    "fetch.too_large": "settings",
    "quality.dead_page": "settings",
    "reading.attachment_elsewhere": "settings",
    "scout.hosts": "settings",
    "crawl.more_pages": "edit",
    "reading.no_records": "edit",
}


@dataclass(frozen=True)
class TroubleCard:
    trouble: SiteTrouble
    cause: str
    next_step: NextStep
    proposal_id: str
    """The question in the review queue that would release the site's data."""
    records: list[tuple[str, str]]
    """The text and the address of each link to the records that it is about."""


def trouble_card(view: View, site: SiteHealth, trouble: SiteTrouble) -> TroubleCard:
    next_step = "edit" if trouble.is_bad_input else _NEXT_STEPS.get(trouble.kind, "recrawl")
    if next_step == "recrawl":
        next_step = next((cure for key, cure in _CURES.items() if has_key(trouble.cause, key)), next_step)
    if next_step == "pause" and site.partition.site.paused:
        next_step = "recrawl"
    if proposal_id := _releasing_proposal(view, site, trouble):
        next_step = "review"
    records = _record_links(view, site, trouble) if trouble.is_warning and view.project.warehouse_path.exists() else []
    return TroubleCard(trouble, site.cause_of(trouble), next_step, proposal_id, records)


def _releasing_proposal(view: View, site: SiteHealth, trouble: SiteTrouble) -> str:
    """The id of the site's undecided drop or, if it has no records, of a new table of its host. Empty if none."""
    if trouble.verdict != "held back":
        return ""
    found = pending_drops(view.project, [site.partition])
    if trouble.kind == "has_records":
        hosts = {urlsplit(url).netloc for url in site.partition.start_urls}
        tables = (each for each in open_proposals(view.project) if each.kind == "entity")
        found += [each for each in tables if urlsplit(each.url).netloc in hosts]
    return found[0].id if found else ""


def _record_links(view: View, site: SiteHealth, trouble: SiteTrouble) -> list[tuple[str, str]]:
    """Links to the records that the warning names, or else to the site's records of the entities at fault."""
    partition, domain = site.partition, view.project.domain_of(site.partition)
    place = {"city": partition.city, "site": partition.site.name}
    if trouble.kind == "valid_values":
        return [(view.t("health.rejected"), f"/tables/quality.rejected_value?{urlencode(place)}")]
    at_fault = {row.get("entity") for row in trouble.rows} if trouble.kind == "gold_accuracy" else set()
    if trouble.verdict == "incomplete":
        at_fault = {each.entity for each in site.accuracy if each.shortfalls or each.collected < (each.stated or 0)}
    named = [row for row in trouble.rows if row.get("url")] if domain.reader != "tables" and not at_fault else []
    links = []
    for entity in (each.entity for each in site.accuracy if each.entity in at_fault or not at_fault):
        if (name := f"{domain.name}.{entity}") not in view.warehouse.tables:
            continue
        columns = find_table(view.warehouse, view.project.domains, name).columns
        address = path("records", domain.name, entity)
        if named and trouble.verdict == "warning" and "source_url" in columns:
            for row in named:
                links.append((str(row.get("name") or row["url"]), f"{address}?{urlencode({'source_url': row['url']})}"))
        else:
            query = urlencode({column: value for column, value in place.items() if column in columns})
            links.append((view.names.entity(domain, entity), f"{address}?{query}"))
    return links
