"""What a page declares for search engines: schema.org as JSON-LD, microdata or RDFa, and Open Graph."""

import html
import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from decimal import Decimal
from typing import Any

from lxml import etree

from gleanery.page.parse import Element, Page
from gleanery.page.visible import shown_text
from gleanery.prices.offers.amounts import declared_amount
from gleanery.prices.offers.model import Testimony, Variant
from gleanery.prices.offers.vocabulary import IN_STOCK, OUT_OF_STOCK
from gleanery.text.normal import collapse, label_key

Node = dict[str, Any]

MAX_NESTING = 8  # a variant's price specification, in a graph, in a list, is at 6
_PRODUCT_TYPES = frozenset({"product", "productgroup", "individualproduct", "productmodel", "book", "vehicle", "car"})
_OUT = re.compile(r"outofstock|soldout|discontinued|^oos$|unavailable|notavailable|^false$")
_IN = re.compile(r"instock|instore|limited|online|preorder|presale|backorder|madetoorder|available|^true$")
_NOT_PAID = re.compile(r"list|strike|msrp|srp|regular", re.IGNORECASE)
_MICRODATA = re.compile(r"item[pP]rop=")
_PROPERTIES = etree.XPath("//*[@itemscope or @itemprop]")
_RDFA_PROPERTIES = etree.XPath("//body//*[@typeof or @property]")


def read_markup(page: Page, title: str) -> list[Testimony]:
    """One testimony per kind of markup. `title` picks the page's own product where several are declared."""
    root, source = page.root, page.source  # looking in the source first is ten times cheaper than searching the tree
    microdata = _items(_PROPERTIES(root), "itemscope", "itemtype", "itemprop") if _MICRODATA.search(source) else []
    rdfa = _items(_RDFA_PROPERTIES(root), "typeof", "typeof", "property") if " typeof=" in source else []
    found = [
        _testimony("json-ld", _json_ld(root), title),
        _testimony("microdata", microdata, title),
        _testimony("rdfa", rdfa, title),
        _open_graph(root),
    ]
    return [testimony for testimony in found if testimony]


def stock_state(value: object) -> str | None:
    """Read schema.org's, Open Graph's or a script's word for availability."""
    word = label_key(str(value))
    return OUT_OF_STOCK if _OUT.search(word) else IN_STOCK if _IN.search(word) else None


def plain_text(value: object) -> str | None:
    """The text of a value that may be a list, a named thing or a number."""
    value = value[0] if isinstance(value, list) and value else value
    if isinstance(value, dict):
        value = next((value[key] for key in ("name", "url", "contenturl", "@value") if key in value), None)
    if isinstance(value, bool) or not isinstance(value, str | int | float):
        return None
    return collapse(html.unescape(str(value))) or None


def _json_ld(root: Element) -> Iterator[Any]:
    for script in root.iter("script"):
        if "ld+json" in script.get("type", "") and script.text:
            text = re.sub(r"^[^\[{]*(?:\[CDATA\[[^\[{]*)?|,(?=\s*[}\]])", "", script.text)
            try:
                yield json.JSONDecoder(strict=False, object_hook=_lower_keys).raw_decode(text)[0]
            except (ValueError, RecursionError):
                continue  # the other witnesses remain


def _lower_keys(node: Node) -> Node:
    return {key.lower(): value for key, value in node.items()}


def _items(elements: Any, scope: str, kind: str, name: str) -> list[Node]:
    """Microdata or RDFa in the shape of JSON-LD. Properties outside any item make up one of their own."""
    nodes: dict[Element, Node] = {}
    loose: Node = {}
    tops = []
    for element in elements:
        value: Node | str
        if element.get(scope) is not None:
            value = nodes[element] = {"@type": element.get(kind, "")}
            if not element.get(name):
                tops.append(nodes[element])
        else:
            attributes = (element.get(key) for key in ("content", "src", "value"))
            link = element.get("href") if element.tag == "link" or element.get(name) == "image" else None
            value = next(filter(None, attributes), link) or shown_text(element)
        if names := element.get(name):
            holder = next((nodes[each] for each in element.iterancestors() if each in nodes), loose)
            for each in names.split():
                holder.setdefault(_last_word(each), []).append(value)
    for stray in tops:  # an offer that its theme did not tie to the product
        if _types(stray) & {"offer", "aggregateoffer"}:
            loose.setdefault("offers", []).append(stray)
    if "price" in loose or "offers" in loose:
        bare = [top for top in tops if _types(top) & _PRODUCT_TYPES]
        if len(bare) == 1:
            bare[0].setdefault("offers", loose.get("offers", [loose]))
        elif not bare:
            tops.append({**loose, "@type": "product"})
    return [*tops, *loose.get("mainentity", ())]


def _last_word(name: object) -> str:
    return re.split("[/:#]", str(name).rstrip("/"))[-1].lower()


def _listed(value: object) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]


def _nodes(value: object) -> list[Node]:
    return [each for item in _listed(value) for each in _listed(item) if isinstance(each, dict)]


def _types(node: Node) -> set[str]:
    return {_last_word(each) for each in _listed(node.get("@type"))}


def _products(values: Iterable[Any], depth: int = 0) -> Iterator[Node]:
    """The products among `values`, without those that a list or another product merely mentions."""
    for node in _nodes(list(values)) if depth < MAX_NESTING else ():
        types = _types(node)
        if types & _PRODUCT_TYPES or ("offers" in node and "itemlist" not in types):
            yield node
        elif "offer" in types and (offered := _nodes(node.get("itemoffered"))):
            yield {**offered[0], "offers": node}
        else:
            yield from _products((node.get(key) for key in ("@graph", "mainentity", "object")), depth + 1)


def _testimony(witness: str, values: Iterable[Any], title: str) -> Testimony | None:
    products = list(_products(values))
    names = [label_key(plain_text(product.get("name")) or "") for product in products]
    if len(set(names) - {""}) > 1:
        title = label_key(title)
        own = max((name for name in names if name in title), key=len, default="")
        products = [product for product, name in zip(products, names, strict=True) if own and name == own]
    if not products:
        return None
    product = {key: value for each in reversed(products) for key, value in each.items() if value}
    offers = [offer for each in products for offer in _offers(each)]
    priced = [(price, offer) for offer in offers if (price := _price(offer))]
    states = {stock_state(plain_text(offer.get("availability"))) for offer in offers}
    buyable = [pair for pair in priced if stock_state(plain_text(pair[1].get("availability"))) != OUT_OF_STOCK]
    price, cheapest = min(buyable or priced, key=lambda pair: pair[0], default=(None, offers[0] if offers else {}))
    pairs = ((plain_text(each), plain_text(each.get("value"))) for each in _nodes(product.get("additionalproperty")))
    testimony = Testimony(
        witness,
        name=plain_text(product.get("name")),
        price=price,
        currency=_first([cheapest, *_nodes(cheapest.get("pricespecification")), product], "pricecurrency", "currency"),
        availability=next((state for state in (IN_STOCK, OUT_OF_STOCK) if state in states), None),
        sku=_first([product, cheapest], "sku", "productid"),
        brand=_first([product], "brand", "manufacturer"),
        model=_first([product], "model", "mpn"),
        image=plain_text(product.get("image")),
        specifications={label: value for label, value in pairs if label and value},
    )
    variants = tuple(
        Variant(label, price, plain_text(offer.get("sku")), stock_state(plain_text(offer.get("availability"))))
        for price, offer in priced
        if (label := _first([offer], "name", "sku"))
    )
    return replace(testimony, variants=variants)


def _offers(product: Node) -> list[Node]:
    """A product's offers and its variants', each with the name and code of what it sells."""
    offers = []
    for variant in _nodes(product.get("hasvariant")):
        choices = " ".join(filter(None, (plain_text(variant.get(key)) for key in ("color", "size"))))
        name = variant.get("name") if variant.get("name") != product.get("name") else None
        offers += [
            {**each, "name": name or choices, "sku": variant.get("sku")} for each in _nodes(variant.get("offers"))
        ]
    for offer in _nodes(product.get("offers")):
        for each in _nodes(offer.get("offers")) or [offer]:
            item = next(iter(_nodes(each.get("itemoffered"))), {})
            offers.append({"pricecurrency": offer.get("pricecurrency"), **item, **each})
    return offers or [{**product, "name": None}]


def _price(offer: Node) -> Decimal | None:
    stated = [
        each for each in _nodes(offer.get("pricespecification")) if not _NOT_PAID.search(str(each.get("pricetype")))
    ]
    return declared_amount(_first([offer, *stated], "price", "lowprice", "minprice"))


def _first(nodes: list[Node], *keys: str) -> str | None:
    return next((text for key in keys for node in nodes if (text := plain_text(node.get(key)))), None)


def _open_graph(root: Element) -> Testimony | None:
    tags: Node = {}
    for meta in root.iter("meta"):
        name = (meta.get("property") or meta.get("name") or "").lower()
        if name.startswith(("og:", "product:")):
            tags.setdefault(name.removeprefix("og:").removeprefix("product:"), meta.get("content"))
    if not tags:
        return None
    return Testimony(
        "open-graph",
        name=_first([tags], "title"),
        price=declared_amount(_first([tags], "sale_price:amount", "price:amount", "price")),
        currency=_first([tags], "price:currency", "currency"),
        availability=stock_state(_first([tags], "availability")),
        sku=_first([tags], "retailer_item_id", "sku"),
        brand=_first([tags], "brand"),
        image=_first([tags], "image"),
    )
