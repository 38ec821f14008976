"""The Parquet files from which the warehouse's product marts are built."""

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

from gleanery.matching.items import Match, MatchItem, ProductLink
from gleanery.observations.parquet import is_sound_parquet, to_json, write_rows

_PRODUCT = {
    **dict.fromkeys(
        ("id", "title", "brand", "model", "category", "currency", "description", "specifications"), "varchar"
    ),
    "price": "decimal(18, 2)",
}
_NEAR_MISS = {"offer_id": "varchar", "product_id": "varchar", "confidence": "double", "evidence": "varchar"}
_LINK = {**_NEAR_MISS, "is_decided": "boolean", "is_bundle": "boolean"}


def write_tables(folder: Path, catalog: Sequence[MatchItem], matches: Sequence[Match]) -> None:
    links = (
        {**_link_row(match, link), "is_decided": link.is_decided, "is_bundle": match.is_bundle}
        for match in matches
        for link in match.links
    )
    write_rows(folder / "product.parquet", _PRODUCT, map(_product_row, catalog))
    write_rows(folder / "offer_match.parquet", _LINK, links)
    write_rows(
        folder / "near_miss.parquet", _NEAR_MISS, (_link_row(one, one.nearest) for one in matches if one.nearest)
    )


def are_tables_sound(folder: Path) -> bool:
    return all(is_sound_parquet(folder / f"{name}.parquet") for name in ("product", "offer_match", "near_miss"))


def _product_row(product: MatchItem) -> dict[str, object]:
    cells = asdict(product) | {"specifications": product.specifications and to_json(product.specifications).decode()}
    return {name: value or None for name, value in cells.items()}


def _link_row(match: Match, link: ProductLink) -> dict[str, object]:
    return {
        "offer_id": match.offer_id,
        "product_id": link.product_id,
        "confidence": link.confidence,
        "evidence": "; ".join(link.evidence),
    }
