"""The Parquet files from which the warehouse's product marts are built."""

from collections.abc import Collection, Sequence
from dataclasses import asdict, replace
from pathlib import Path

from gleanery.matching.items import Match, MatchItem, ProductLink
from gleanery.matching.price_doubts import JudgedPrice
from gleanery.messages import from_column, to_column
from gleanery.observations.parquet import is_sound_parquet, to_json, write_rows
from gleanery.observations.sql import file_cursor, file_pattern

_PRODUCT = {
    **dict.fromkeys(
        ("id", "title", "brand", "model", "category", "currency", "description", "specifications"), "varchar"
    ),
    "price": "decimal(18, 2)",
}
_NEAR_MISS = dict.fromkeys(("offer_id", "product_id", "evidence", "condition", "kind", "reason"), "varchar") | {
    "confidence": "double",
    "evidence_signs": "varchar[]",
}
_LINK = {**_NEAR_MISS, "is_decided": "boolean", "is_bundle": "boolean"}
_PRICE = {
    **dict.fromkeys(("offer_id", "doubt", "reason"), "varchar"),
    **dict.fromkeys(("price", "usual_price"), "double"),
    "is_current": "boolean",
}


def write_tables(
    folder: Path, catalog: Sequence[MatchItem], matches: Sequence[Match], prices: Sequence[JudgedPrice]
) -> None:
    write_rows(
        folder / "judged_price.parquet",
        _PRICE,
        (asdict(price) | {"reason": to_column(price.reason)} for price in prices),
    )
    links = (
        {**_link_row(match, link), "is_decided": link.is_decided, "is_bundle": match.is_bundle}
        for match in matches
        for link in match.links
    )
    write_rows(folder / "product.parquet", _PRODUCT, map(_product_row, catalog))
    write_rows(folder / "offer_match.parquet", _LINK, links)
    misses = (_link_row(one, one.nearest) for one in matches if catalog and not one.links)
    write_rows(folder / "near_miss.parquet", _NEAR_MISS, misses)


def read_judged_prices(folder: Path, offer_ids: Collection[str]) -> dict[tuple[str, float], JudgedPrice]:
    """These offers' prices, by offer id and price."""
    if not offer_ids or not (path := folder / "judged_price.parquet").exists():
        return {}
    query = f"""select offer_id, price, is_current, usual_price, doubt, reason from read_parquet({file_pattern(path)})
        where offer_id in (select unnest(?))"""
    with file_cursor() as connection:
        rows = connection.execute(query, [list(offer_ids)]).fetchall()
    return {row[:2]: replace(JudgedPrice(*row), reason=from_column(row[-1])) for row in rows}


def are_tables_sound(folder: Path) -> bool:
    return all(
        is_sound_parquet(folder / f"{name}.parquet") for name in ("product", "offer_match", "near_miss", "judged_price")
    )


def _product_row(product: MatchItem) -> dict[str, object]:
    cells = {name: getattr(product, name) for name in _PRODUCT} | {
        "specifications": product.specifications and to_json(product.specifications).decode()
    }
    return {name: value or None for name, value in cells.items()}


def _link_row(match: Match, link: ProductLink | None) -> dict[str, object]:
    return {
        "offer_id": match.offer_id,
        "product_id": link and link.product_id,
        "confidence": link and link.confidence,
        "evidence": link and "; ".join(link.evidence),
        "evidence_signs": link and link.signs,
        "condition": match.sold.condition,
        "kind": match.sold.kind,
        "reason": to_column(match.sold.reason) or None,
    }
