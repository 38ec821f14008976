"""The three shops as sample sites, with the right answers."""

from typing import Any

from gleanery.demo.sample import Sample
from gleanery.demo.shops.catalog import catalog_rows
from gleanery.demo.shops.marked import MarkedShop
from gleanery.demo.shops.pictured import PicturedShop
from gleanery.demo.shops.scripted import ScriptedShop

Shop = PicturedShop | ScriptedShop | MarkedShop


def shops() -> dict[str, Shop]:
    return {"lantern_mall": PicturedShop(), "harbour_store": ScriptedShop(), "maple_gadgets": MarkedShop()}


def samples() -> list[Sample]:
    return [Sample(site, "products", shop, gold={"offer": gold_offers(shop)}) for site, shop in shops().items()]


def project_files() -> dict[str, list[dict[str, str]]]:
    links = [{**link, "products": "; ".join(link["products"])} for link in true_links()]
    return {"catalog.csv": catalog_rows(), "gold/offer_match.csv": links}


def gold_offers(shop: Shop) -> list[dict[str, object]]:
    return [
        {
            "sku": item.sku,
            "name": item.name,
            "price": item.price,
            "currency": "HKD" if isinstance(shop, MarkedShop) else "CNY",
            "availability": "InStock" if item.is_in_stock else "OutOfStock",
        }
        for item in shop.items
    ]


def true_links() -> list[dict[str, Any]]:
    """Each offer with the ids of the catalogue's products that it is: none for a case, two for a bundle."""
    return [
        {"site": site, "sku": item.sku, "name": item.name, "products": list(item.products)}
        for site, shop in shops().items()
        for item in shop.items
    ]
