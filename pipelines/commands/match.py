"""`gleanery match`: the product matcher on files."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from pipelines.terminal import json_option, print_json, print_notes, print_table

if TYPE_CHECKING:
    from gleanery.matching.items import Match, ProductLink


@click.command()
@click.argument("catalog", type=click.Path(path_type=Path))
@click.argument("offers", type=click.Path(path_type=Path))
@click.option("--train", type=click.Path(path_type=Path), help="Right answers for some of the offers, to learn from.")
@click.option(
    "--categories",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="A folder of category files. [default: categories/ beside CATALOG]",
)
@json_option
def command(catalog: Path, offers: Path, train: Path | None, categories: Path | None, as_json: bool) -> None:
    """Link each offer in OFFERS to its products in CATALOG, or to none.

    \b
    Both are CSV or Excel files with the columns id and title (编号, 商品名称),
    and if known brand, model, price and description.
    A line of --train: {"id": "<offer id>", "products": ["<catalogue id>", ...]}
    """
    from gleanery.matching.catalog import read_catalog
    from gleanery.matching.labels import read_answers
    from gleanery.matching.matcher import match_offers
    from gleanery.matching.vocabulary import load_vocabulary

    files = read_catalog(catalog), read_catalog(offers)
    print_notes(note for file in files for note in file.notes)
    products, offered = (file.items for file in files)
    titles = {product.id: product.title for product in products}
    answers = read_answers(train, {offer.id for offer in offered}, titles) if train else {}
    matches = match_offers(products, offered, load_vocabulary(categories or catalog.parent / "categories"), answers)
    if as_json:
        for match in matches:
            print_json(_line(match))
        return
    rows: list[tuple[object, ...]] = []
    for offer, match in zip(offered, matches, strict=True):
        for link in match.links:
            product = f"{link.product_id} {titles[link.product_id]}"
            sold = (
                [] if match.sold.is_new_product else [f"{match.sold.condition} {match.sold.kind}: {match.sold.reason}"]
            )
            rows.append((offer.id, offer.title, product, f"{link.confidence:.2f}", "; ".join([*sold, *link.evidence])))
        if not match.links:
            near = match.nearest
            rows.append((offer.id, offer.title, "-", "", near and f"not {near.product_id}: {'; '.join(near.evidence)}"))
    print_table(["id", "offer", "product", "confidence", "evidence"], rows)


def _line(match: "Match") -> dict[str, object]:
    def described(link: "ProductLink") -> dict[str, object]:
        return {"product": link.product_id, "confidence": link.confidence, "evidence": link.evidence}

    return {
        "id": match.offer_id,
        "products": [link.product_id for link in match.links],
        "links": list(map(described, match.links)),
        "condition": match.sold.condition,
        "kind": match.sold.kind,
        "reason": match.sold.reason,
        "nearest": match.nearest and described(match.nearest),
    }
