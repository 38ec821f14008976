"""From a shop's saved pages to its observed offers."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from gleanery.crawl.reading import Reader
from gleanery.crawl.store import open_store
from gleanery.crawl.summary import CrawlSummary
from gleanery.crawl.walk import walk
from gleanery.domain.consistency import checked
from gleanery.domain.sighting import Fact, Sighting, source_id
from gleanery.observations.observe import observe
from gleanery.outcome import Check, Outcome
from gleanery.page.addresses import without_tracking
from gleanery.project.folder import Project
from gleanery.project.partition import Partition
from gleanery.quality.coverage import load_proof
from gleanery.quality.judge import confirm, judge_for, judge_version, with_accuracy
from gleanery.quality.price_checks import check_price_jumps, check_prices_read
from gleanery.readers.factory import reader_for
from gleanery.readers.offers.model import Offer
from gleanery.readers.offers.shop.deduplication import keyed_offers
from gleanery.readers.offers.shop.listings import Listings
from gleanery.readers.offers.shop.pictures import with_settled_pictures
from gleanery.readers.offers.shop.seen_offer import SeenOffer, seen_on, with_own_names
from gleanery.readers.offers.vocabulary import ENTITY, compile_vocabulary
from gleanery.steps.snapshots import hold
from gleanery.steps.web_tables import last_crawl
from gleanery.storage.code_stamp import code_stamp
from gleanery.templates.judge import judge_saved_pages
from gleanery.templates.review import review_templates

if TYPE_CHECKING:
    import duckdb

_PLAIN_ATTRIBUTES = (
    *("name", "list_price", "listed_price", "shipping_cost", "currency", "availability", "url", "sku", "brand"),
    *("model", "image", "category", "condition", "seller"),
)


def make_offers(project: Project, partition: Partition) -> Outcome:
    """Read the offers on the saved pages, check them, and promote them unless a blocking check fails."""
    with hold(project, partition):
        reader, crawl = reader_for(project, partition), last_crawl(partition)
        version = f"{reader.version} {code_stamp(__name__)} {judge_version(project, partition)}"
        outcome = confirm(project, partition, crawl, version) or _make(project, partition, crawl, reader, version)
        return with_accuracy(partition, outcome)


def _make(project: Project, partition: Partition, crawl: CrawlSummary, reader: Reader, version: str) -> Outcome:
    proof = load_proof(project.domain_of(partition), partition)
    judge = judge_for(project, partition, crawl, proof)
    with open_store(partition) as store:
        judge_saved_pages(store, reader)
        pages, urls, listings = [], {}, Listings()
        for visit in walk(store, partition, reader, with_repeats=False):
            if visit.reading.shows_data:
                urls[visit.key] = visit.url
            if seen := seen_on(visit):
                pages.append(seen)
            listings.add(visit)
        pages = with_settled_pictures(pages, store, compile_vocabulary(project.domain_of(partition)))
        pages = listings.completed(with_own_names(pages))
        own_checks = [check_prices_read(pages), review_templates(project, partition, urls, store.snapshot)]

    def judge_prices(connection: "duckdb.DuckDBPyConnection") -> Sequence[Check]:
        return [*judge(connection), *filter(None, [check_price_jumps(connection), *own_checks])]

    sightings = checked(project.domain_of(partition), _sightings(partition, pages))
    return observe(project, partition, crawl, sightings, version, judge_prices, proof)


def _sightings(partition: Partition, pages: list[SeenOffer]) -> Iterator[Sighting]:
    for key, group in keyed_offers(pages):
        identifier = source_id(partition, ENTITY, None, key)
        url = min((without_tracking(seen.offer.url or seen.url) for seen in group), key=lambda url: (len(url), url))
        for rank, seen in enumerate(group):
            facts = _facts(replace(seen.offer, url=url))
            yield Sighting(ENTITY, identifier, None, seen.snapshot, seen.url, seen.fetched_at, facts, rank)


def _facts(offer: Offer) -> dict[str, Fact]:
    values = {name: getattr(offer, name) for name in _PLAIN_ATTRIBUTES}
    facts = {name: Fact(value, name, str(value)) for name, value in values.items() if value not in (None, "")}
    if offer.price:
        facts["price"] = Fact(offer.price, ", ".join(offer.witnesses), offer.price_text or str(offer.price))
    if offer.price and offer.option_prices and not offer.variants:
        text = json.dumps({name: float(price) for name, price in offer.option_prices.items()}, ensure_ascii=False)
        facts["option_prices"] = Fact(text, "option_prices", text)
    if offer.specifications:
        text = json.dumps(offer.specifications, ensure_ascii=False)
        facts["specifications"] = Fact(text, "specifications", text)
    return facts
