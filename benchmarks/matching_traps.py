"""How many trap offers would be their product's lowest price: `python -m benchmarks.matching_traps`.

The products, titles and prices in `traps/` are invented and model-labelled. Each offer is the cheapest of its product,
beside two shops that sell it under the catalogue's title. Twenty honest offers show what the caution costs.
"""

import csv
from dataclasses import replace
from pathlib import Path

from gleanery.matching.catalog import read_catalog
from gleanery.matching.items import MatchItem, ShopOffer
from gleanery.matching.matcher import match_offers
from gleanery.matching.past_prices import PastPrice
from gleanery.matching.price_doubts import MIN_SURE, judge_prices
from gleanery.matching.vocabulary import built_in_vocabulary

FOLDER = Path(__file__).with_name("traps")


def comparable(catalog: list[MatchItem], tried: list[MatchItem]) -> list[bool]:
    """Whether each of the offers, all in one shop, could be a lowest price."""
    offers = [ShopOffer(item, "bazaar", "", "") for item in tried]
    for site in ("first", "second"):
        offers += [ShopOffer(replace(one, id=f"{site} {one.id}", brand=""), site, "", "") for one in catalog]
    items = [offer.item for offer in offers]
    matches = {match.offer_id: match for match in match_offers(catalog, items, built_in_vocabulary())}
    histories = {item.id: [PastPrice(item.price or 0, "", is_listed=True)] for item in items}
    judged = judge_prices(offers, matches, {one.id: one for one in catalog}, histories, ())
    doubted = {price.offer_id for price in judged if price.doubt}
    return [
        item.id not in doubted and match.sold.is_new_product and any(one.confidence >= MIN_SURE for one in match.links)
        for item in tried
        for match in [matches[item.id]]
    ]


def main() -> None:
    catalog = read_catalog(FOLDER / "catalog.csv").items
    with (FOLDER / "offers.csv").open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    for flag, name in (("1", "traps kept from being lowest"), ("0", "honest offers left comparable")):
        chosen = [row for row in rows if row["is_trap"] == flag]
        tried = [MatchItem(str(at), row["title"], price=float(row["price"])) for at, row in enumerate(chosen)]
        found = comparable(catalog, tried)
        wrong = [item for item, is_comparable in zip(tried, found, strict=True) if is_comparable == (flag == "1")]
        print(f"{name}: {len(tried) - len(wrong)} of {len(tried)}")
        for item in wrong:
            print(f"  {item.title}, {item.price:g}")


if __name__ == "__main__":
    main()
