"""Linking all shops' offers to the catalogue. It runs before every publication, so it first asks what changed."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, replace

import orjson

from gleanery.matching import gold
from gleanery.matching.catalog import catalog_paths, load_catalog
from gleanery.matching.incremental import update_matches
from gleanery.matching.items import Match, MatchItem, ShopOffer
from gleanery.matching.labels import chosen_products, decided_answers
from gleanery.matching.past_prices import past_prices
from gleanery.matching.price_doubts import JudgedPrice, before_fall, judge_prices
from gleanery.matching.review import doubtful_links, doubtful_prices
from gleanery.matching.tables import are_tables_sound, write_tables
from gleanery.matching.vocabulary import load_vocabulary
from gleanery.messages import Message, sentences
from gleanery.observations.parquet import to_json
from gleanery.observations.records import SourceRecord, changes_since
from gleanery.outcome import Check, Outcome
from gleanery.project.decisions import Decision
from gleanery.project.folder import Project
from gleanery.project.live import stamp
from gleanery.project.proposals import are_proposals_saved, save_proposals
from gleanery.project.yaml_file import yaml_paths
from gleanery.storage.code_stamp import code_stamp
from gleanery.storage.derived import read_derived
from gleanery.storage.files import write_stored
from gleanery.storage.hashing import stream_hash

DOMAIN = "products"
DECISIONS_CHECK = "match_decisions_apply"
CATALOG_CHECK = "catalog_readable"
SAMPLE_ROWS = 10


def match_products(project: Project) -> Outcome:
    """A mistake in the catalogue or a category raises InputError, and leaves the last good matches in place."""
    path = project.data / DOMAIN / "matched.json"
    is_whole = are_tables_sound(path.parent) and are_proposals_saved(project, "matched_products")
    last = (is_whole and read_derived(path)) or {}
    decisions = [decision for decision in project.decisions if decision.kind == "match"]
    files = [
        *catalog_paths(project.root),
        *yaml_paths(project.root / "categories").values(),
        *gold.gold_files(project.root),
    ]
    inputs = _digest([code_stamp(__name__), stamp(files), *(decision.model_dump() for decision in decisions)])
    confirmed = sorted(
        (decision.subject.get("offer", ""), decision.subject.get("price", ""))
        for decision in project.decisions
        if (decision.kind, decision.verdict) == ("price", "accept")
    )
    changes = changes_since(project, DOMAIN, "offer", {})
    state = {"inputs": inputs, "observed": changes.version, "confirmed": _digest(confirmed)}
    if all(last.get(name) == value for name, value in state.items()):
        return Outcome.from_stored(last["outcome"])
    file = load_catalog(project.root)
    catalog = file.items
    products = {product.id: product for product in catalog}
    vocabulary, answers = load_vocabulary(project.root / "categories"), decided_answers(decisions, products)
    offers = sorted(map(_shop_offer, changes.records), key=lambda offer: offer.item.id)  # withdrawn ones too
    histories = past_prices(project, DOMAIN)
    items = [before_fall(offer.item, histories.get(offer.item.id, ())) for offer in offers]
    matches = update_matches(path.with_name("matches.json"), inputs, catalog, items, vocabulary, answers)
    by_offer = {match.offer_id: match for match in matches}
    prices = list(judge_prices(offers, by_offer, products, histories, set(confirmed)))
    write_tables(path.parent, catalog, matches, prices)
    outcome = _report(project, products, [offer for offer in offers if not offer.is_gone], by_offer, prices, decisions)
    if file.notes:
        said = sentences([Message("steps.catalog_size", products=len(catalog)), *file.notes])
        outcome = replace(outcome, checks=[*outcome.checks, Check(CATALOG_CHECK, not file.not_compared, said)])
    write_stored(path, state | {"outcome": asdict(outcome)})
    return outcome


def _report(
    project: Project,
    products: Mapping[str, MatchItem],
    offers: Sequence[ShopOffer],
    by_offer: Mapping[str, Match],
    prices: Sequence[JudgedPrice],
    decisions: Sequence[Decision],
) -> Outcome:
    """Save the questions for review, and sum up the current offers."""
    catalog, matches = list(products.values()), [by_offer[offer.item.id] for offer in offers]
    held = doubtful_prices(offers, products, by_offer, prices)
    proposals = list({one.id: one for one in (*doubtful_links(offers, products, matches), *held)}.values())
    save_proposals(project, "matched_products", proposals)
    if not catalog:
        return Outcome(
            "empty", {"note": "No products to match: put catalog.csv or catalog.xlsx in the project folder."}
        )
    checks = [
        gold.accuracy_check(path, offers, products, matches, project.renamed_sites())
        for path in gold.gold_files(project.root)[:1]
        if offers
    ]
    linked = [(offer, link) for offer, match in zip(offers, matches, strict=True) for link in match.links]
    figures = {
        "products": len(catalog),
        "offers": len(offers),
        "matched": sum(bool(match.links) for match in matches),
        "unmatched": sum(not match.links for match in matches),
        "prices_held": len(held),
        "to_review": len(proposals),
        **{name: c.figures[name] for c in checks for name in ("precision", "recall", "f1") if name in c.figures},
    }
    sample = [
        {
            "site": offer.site,
            "offer": offer.item.title,
            "product": products[link.product_id].title,
            "confidence": link.confidence,
        }
        for offer, link in linked[:SAMPLE_ROWS]
    ]
    if any(decision.verdict == "accept" for decision in decisions):
        checks.append(_decisions_check(decisions, products))
    return Outcome(_digest([*catalog, *matches, *(price for price in prices if price.doubt)]), figures, sample, checks)


def _decisions_check(decisions: Sequence[Decision], products: Mapping[str, MatchItem]) -> Check:
    lost = [
        {"decision": decision.id, "product": product_id}
        for decision in decisions
        if decision.verdict == "accept"
        for product_id in chosen_products(decision, products)
        if product_id not in products
    ]
    if not lost:
        return Check(DECISIONS_CHECK, True, "Every accepted link names a product of the catalogue.", rows=lost)
    first = lost[0]
    said = Message("steps.product_gone", product=first["product"], decision=first["decision"])
    return Check(DECISIONS_CHECK, False, said, figures={"decisions": len(lost)}, rows=lost)


def _shop_offer(record: SourceRecord) -> ShopOffer:
    text = {name: str(value) for name, value in record.values.items()}
    item = MatchItem(
        id=record.id,
        title=text.get("name", ""),
        brand=text.get("brand", ""),
        model=text.get("model", ""),
        category=text.get("category", ""),
        condition=text.get("condition", ""),
        price=float(text.get("price", 0)) or None,
        currency=text.get("currency", ""),
        specifications=_specifications(text.get("specifications", "{}")),
    )
    return ShopOffer(item, record.site, text.get("sku", ""), text.get("url", record.url), record.is_gone)


def _specifications(text: str) -> dict[str, str]:
    try:
        found = orjson.loads(text)
    except orjson.JSONDecodeError:  # a site's own selector may have put any text here
        return {}
    return {label: str(value) for label, value in found.items()} if isinstance(found, dict) else {}


def _digest(parts: Iterable[object]) -> str:
    return stream_hash(map(to_json, parts), 16)
