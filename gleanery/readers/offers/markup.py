"""The product and price that a page's metadata declares: schema.org in any of its forms, and Open Graph."""

import re
from collections.abc import Iterator
from dataclasses import replace
from decimal import Decimal

from gleanery.page.metadata import Metadata, Node, first_text, nodes_in, plain_text, types_of
from gleanery.readers.offers.model import DeclaredOffer, Variant
from gleanery.readers.offers.vocabulary import IN_STOCK, OUT_OF_STOCK
from gleanery.text.money import declared_amount
from gleanery.text.normal import label_key

MAX_NESTING = 8  # of things whose main entity is another
_PRODUCT_TYPES = frozenset({"product", "productgroup", "individualproduct", "productmodel", "book", "vehicle", "car"})
_OUT = re.compile(r"outofstock|soldout|discontinued|^oos$|unavailable|notavailable|^false$")
_IN = re.compile(r"instock|instore|limited|online|preorder|presale|backorder|madetoorder|available|^true$")
_SECOND_HAND = re.compile(r"used|refurbished|damaged", re.IGNORECASE)
_STATES = {"refurbished": "refurbished", "used": "used", "damaged": "used", "new": "new"}
_NOT_PAID = re.compile(r"list|strike|msrp|srp|regular", re.IGNORECASE)
_PIECE_UNITS = (None, "C62", "H87", "EA")  # UN/CEFACT codes


def read_markup(metadata: Metadata) -> list[DeclaredOffer]:
    """One declared offer per kind of markup. The page's title picks its own product where several are declared."""
    found = [
        _declared_offer("json-ld", metadata.json_ld, metadata.title),
        _declared_offer("microdata", _with_stray_offers(metadata.microdata), metadata.title),
        _declared_offer("rdfa", _with_stray_offers(metadata.rdfa), metadata.title),
        _open_graph(metadata),
    ]
    return [declared_offer for declared_offer in found if declared_offer]


def stock_state(value: object) -> str | None:
    """Read schema.org's, Open Graph's or a script's word for availability."""
    word = label_key(str(value))
    return OUT_OF_STOCK if _OUT.search(word) else IN_STOCK if _IN.search(word) else None


def _with_stray_offers(items: list[Node]) -> list[Node]:
    """Give the one product the offers and prices that its theme did not tie to it."""
    *tops, loose = items or [{}]
    offers = [*loose.get("offers", ()), *(top for top in tops if types_of(top) & {"offer", "aggregateoffer"})]
    if offers or "price" in loose:
        products = [top for top in tops if types_of(top) & _PRODUCT_TYPES]
        if len(products) == 1:
            tops = [{"offers": offers or [loose], **top} if top is products[0] else top for top in tops]
        elif not products:
            tops.append({**loose, "offers": offers, "@type": "product"})
    return [*tops, *nodes_in(loose.get("mainentity"))]


def _products(nodes: list[Node], seen: set[int], depth: int = 0) -> Iterator[Node]:
    """The products among `nodes`, without those that a list or another product merely mentions."""
    for node in nodes if depth < MAX_NESTING else ():
        if id(node) in seen:
            continue
        seen.add(id(node))
        types = types_of(node)
        if types & _PRODUCT_TYPES or ("offers" in node and "itemlist" not in types):
            yield node
        elif "offer" in types and (offered := nodes_in(node.get("itemoffered"))):
            yield {**offered[0], "offers": node}
        else:
            yield from _products(nodes_in([node.get("mainentity"), node.get("object")]), seen, depth + 1)


def _with_variants(products: list[Node]) -> list[Node]:
    """Give each group the products that say they are its variants."""
    members: dict[int, list[Node]] = {}
    for product in products:
        for group in nodes_in(product.get("isvariantof")):
            members.setdefault(id(group), []).append(product)
    return [{"hasvariant": members.get(id(product)), **product} for product in products]


def _declared_offer(witness: str, nodes: list[Node], title: str) -> DeclaredOffer | None:
    products = _with_variants(list(_products(nodes, set())))
    names = [label_key(plain_text(product.get("name")) or "") for product in products]
    if len(set(names) - {""}) > 1:
        title = label_key(title)
        own = max((name for name in names if name in title), key=len, default="")
        products = [product for product, name in zip(products, names, strict=True) if own and name == own]
    if not products:
        return None
    product = {key: value for each in reversed(products) for key, value in each.items() if value}
    offers = [offer for each in products for offer in _offers(each)]
    offers = [
        offer for offer in offers if not _SECOND_HAND.search(first_text([offer], "itemcondition") or "")
    ] or offers
    priced = [(price, offer) for offer in offers if (price := _price(offer))]
    currency = next(filter(None, (_currency(offer) for _, offer in priced)), None)  # a shop lists its own first
    priced = [(price, offer) for price, offer in priced if _currency(offer) in (currency, None)]
    states = {stock_state(plain_text(offer.get("availability"))) for offer in offers}
    buyable = [pair for pair in priced if stock_state(plain_text(pair[1].get("availability"))) != OUT_OF_STOCK]
    price, cheapest = min(buyable or priced, key=lambda pair: pair[0], default=(None, offers[0] if offers else {}))
    pairs = ((plain_text(each), plain_text(each.get("value"))) for each in nodes_in(product.get("additionalproperty")))
    declared_offer = DeclaredOffer(
        witness,
        name=plain_text(product.get("name")),
        price=price,
        currency=_currency(cheapest) or _currency(product),
        availability=next((state for state in (IN_STOCK, OUT_OF_STOCK) if state in states), None),
        sku=first_text([product, cheapest], "sku", "productid"),
        brand=first_text([product], "brand", "manufacturer"),
        model=first_text([product], "model", "mpn"),
        image=plain_text(product.get("image")),
        category=first_text([product], "category"),
        condition=_condition(first_text([cheapest, product], "itemcondition")),
        seller=first_text([cheapest], "seller"),
        shipping_cost=_shipping_cost(cheapest),
        specifications={label: value for label, value in pairs if label and value},
    )
    variants = (
        Variant(label, price, plain_text(offer.get("sku")), stock_state(plain_text(offer.get("availability"))))
        for price, offer in priced
        if (label := first_text([offer], "name", "sku"))
    )
    return replace(declared_offer, variants=tuple(dict.fromkeys(variants)))


def _offers(product: Node) -> list[Node]:
    """A product's offers and its variants', each with the name and code of what it sells."""
    offers = []
    for variant in nodes_in(product.get("hasvariant")):
        choices = " ".join(filter(None, (plain_text(variant.get(key)) for key in ("color", "size"))))
        name = variant.get("name") if variant.get("name") != product.get("name") else None
        offers += [
            {**each, "name": name or choices, "sku": variant.get("sku")} for each in nodes_in(variant.get("offers"))
        ]
    for offer in nodes_in(product.get("offers")):
        for each in nodes_in(offer.get("offers")) or [offer]:
            item = next(iter(nodes_in(each.get("itemoffered"))), {})
            offers.append({"pricecurrency": offer.get("pricecurrency"), **item, **each})
    return offers or [{**product, "name": None}]


def _price(offer: Node) -> Decimal | None:
    stated = nodes_in(offer.get("pricespecification"))
    paid = [each for each in stated if not _NOT_PAID.search(first_text([each], "pricetype") or "")]
    paid = [each for each in paid if not _is_for_members_or_a_measure(each)]
    paid.sort(key=lambda each: ("eligiblecustomertype" in each, _is_before_tax(each)))
    return declared_amount(first_text([offer, *paid], "price", "lowprice", "minprice"))


def _is_for_members_or_a_measure(specification: Node) -> bool:
    unit = first_text(nodes_in(specification.get("referencequantity")), "unitcode")
    return "validformembertier" in specification or unit not in _PIECE_UNITS


def _is_before_tax(specification: Node) -> bool:
    return str(specification.get("valueaddedtaxincluded")).lower() == "false"


def _condition(declared: str | None) -> str | None:
    return next((state for word, state in _STATES.items() if word in (declared or "").lower()), None)


def _shipping_cost(offer: Node) -> Decimal | None:
    """The one rate that the offer declares. Several are for several regions or speeds."""
    rates = (rate for each in nodes_in(offer.get("shippingdetails")) for rate in nodes_in(each.get("shippingrate")))
    values = {text for rate in rates if re.fullmatch(r"[\d.]+", text := first_text([rate], "value") or "")}
    return declared_amount(values.pop()) or Decimal(0) if len(values) == 1 else None


def _currency(offer: Node) -> str | None:
    return first_text([offer, *nodes_in(offer.get("pricespecification"))], "pricecurrency", "currency")


def _open_graph(metadata: Metadata) -> DeclaredOffer | None:
    tags: Node = {}
    for name, content in metadata.tags.items():
        if name.startswith(("og:", "product:")):
            tags.setdefault(name.removeprefix("og:").removeprefix("product:"), content)
    if not tags:
        return None
    return DeclaredOffer(
        "open-graph",
        name=first_text([tags], "title"),
        price=declared_amount(first_text([tags], "sale_price:amount", "price:amount", "price")),
        currency=first_text([tags], "price:currency", "currency"),
        availability=stock_state(first_text([tags], "availability")),
        sku=first_text([tags], "retailer_item_id", "sku"),
        brand=first_text([tags], "brand"),
        image=first_text([tags], "image"),
        condition=_condition(first_text([tags], "condition")),
    )
