"""The product in a page's scripts: a framework's state, a tracker's record, a variable, or a price service's answer."""

import re
from collections.abc import Iterable, Iterator
from decimal import Decimal
from typing import Any

from gleanery.page.embedded import embedded_json
from gleanery.page.metadata import Node, first_text, plain_text
from gleanery.page.parse import Page
from gleanery.readers.offers.markup import stock_state
from gleanery.readers.offers.model import DeclaredOffer, Variant
from gleanery.readers.offers.vocabulary import IN_STOCK, OUT_OF_STOCK
from gleanery.text.money import declared_amount
from gleanery.text.normal import label_key

MAX_NODES = 20_000  # objects looked at on one page

_OWNERS = ("", "product", "goods", "item", "sku")
_NAME_KEYS = tuple(owner + word for word in ("name", "title") for owner in _OWNERS)
_PRICE_KEYS = (
    *(
        f"{kind}price"
        for kind in ("final", "promo", "promotion", "special", "sale", "current", "now", "sell", "selling")
    ),
    *(
        "shopprice",
        "displayprice",
        *(f"{owner}price" for owner in _OWNERS),
        "prices",
        "priceinfo",
        "pricing",
        "minprice",
    ),
)
_INNER_PRICE_KEYS = ("sale", "current", "now", "final", *_PRICE_KEYS, "amount", "value")
_CENT_KEYS = ("pricecents", "priceincents", "centamount", "pricefen")
_SKU_KEYS = ("sku", "productsku", "skucode", "goodssn", "productcode", "itemcode", "skuid")
_STOCK_KEYS = ("availability", "available", "instock", "isinstock", "stockstatus", "stock", "inventory", "stocknum")
_VARIANT_KEYS = ("variants", "variations", "skus", "skulist")
_HOLDER = re.compile(
    r"[\W_]*(?:current|page)?_?(?:product|goods|item|price|sku)_?(?:info|data|detail|json)?[\W_]*", re.I
)
_VARIABLE = re.compile(
    r"""\b(?:var|let|const)\s+(?:goods|product|item|sale|shop|current)?_?price\s*=\s*["']?([\d.]+)["']?\s*[;,\n]""",
    re.I,
)


def read_script_data(page: Page, name: str) -> DeclaredOffer | None:
    """What the scripts say of the product that the page calls `name`."""
    wanted = label_key(name)
    named, held = [], []
    for holder, node in _nodes(embedded_json(page)):
        own_name = label_key(first_text([node], *_NAME_KEYS) or "")
        is_named = len(own_name) > 1 and (
            own_name == wanted or (own_name in wanted and 2 * len(own_name) > len(wanted))
        )
        is_held = _HOLDER.fullmatch(holder) and (not own_name or not wanted or wanted.startswith(own_name))
        if (is_named or is_held) and (declared_offer := _declared_offer(node)).price:
            if is_named:
                named.append((own_name == wanted, len(declared_offer.variants), declared_offer))
            else:
                held.append(declared_offer)
    if named:
        return max(named, key=lambda each: each[:2])[2]
    scripts = (script.text or "" for script in page.root.iter("script"))
    variables = [
        DeclaredOffer("script", price=declared_amount(each)) for code in scripts for each in _VARIABLE.findall(code)
    ]
    return _unanimous(held) or _unanimous(variables)


def read_service_answer(answer: Any) -> DeclaredOffer | None:
    """The price in JSON that the page's script fetched, if it holds just one."""
    return _unanimous(_declared_offer({"price": node.get("p"), **node}) for _, node in _nodes([("", answer)]))


def read_variant(raw: Node) -> Variant | None:
    node = _plain_keys(raw)
    choices = node.get("attributes") or node.get("specs")
    chosen = " ".join(filter(None, map(plain_text, choices.values()))) if isinstance(choices, dict) else None
    name = (
        first_text(
            [node], "publictitle", *(("title",) if "option1" in node else ()), *_NAME_KEYS, "spec", "label", "option"
        )
        or chosen
        or first_text([node], *_SKU_KEYS)
    )
    price = _price(node)
    return Variant(name, price, first_text([node], *_SKU_KEYS), _stock(node)) if name and price else None


def variant_names(page: Page) -> dict[str, str]:
    """What the scripts call the thing that has each code."""
    variants = (read_variant(node) for _, node in _nodes(embedded_json(page)))
    return {each.sku: each.name for each in variants if each and each.sku and each.name != each.sku}


def _unanimous(declared_offers: Iterable[DeclaredOffer]) -> DeclaredOffer | None:
    priced = [each for each in declared_offers if each.price]
    return priced[0] if len({each.price for each in priced}) == 1 else None


def _nodes(values: Iterable[tuple[str, Any]]) -> Iterator[tuple[str, Node]]:
    """Every object that may describe a product, with the key or variable that holds it."""
    pending = list(values)[::-1]
    for _ in range(MAX_NODES):
        if not pending:
            return
        holder, value = pending.pop()
        if isinstance(value, list):
            pending += [("", each) for each in value if isinstance(each, dict | list)]
        elif isinstance(value, dict):
            pending += [(str(key), each) for key, each in value.items() if isinstance(each, dict | list)]
            if "p" in value or re.search("pric|variant|skus", " ".join(map(str, value)), re.IGNORECASE):
                yield holder, _plain_keys(value)


def _plain_keys(node: Node) -> Node:
    return {str(key).lower().replace("_", ""): value for key, value in node.items()}


def _declared_offer(node: Node) -> DeclaredOffer:
    listed: list[Any] = next((node[key] for key in _VARIANT_KEYS if isinstance(node.get(key), list)), [])
    variants = tuple(filter(None, (read_variant(each) for each in listed if isinstance(each, dict))))
    price = _price(node) or min((variant.price for variant in variants), default=None)
    inner = _plain_keys(node["price"]) if isinstance(node.get("price"), dict) else {}
    return DeclaredOffer(
        "script",
        name=first_text([node], *_NAME_KEYS),
        price=price,
        currency=first_text([{**inner, **node}], "currency", "currencycode", "pricecurrency"),
        availability=_stock(node),
        sku=first_text([node], *_SKU_KEYS) or (variants[0].sku if len(variants) == 1 else None),
        brand=first_text([node], "brand", "brandname", "vendor"),
        variants=variants,
    )


def _price(node: Node, keys: Iterable[str] = _PRICE_KEYS) -> Decimal | None:
    if cents := declared_amount(first_text([node], *_CENT_KEYS)):
        return cents / 100
    for key in keys:
        value = node.get(key)
        if isinstance(value, dict) and (inner := _price(_plain_keys(value), _INNER_PRICE_KEYS)):
            return inner
        if amount := declared_amount(value):
            is_shopify = isinstance(value, int) and ("compareatprice" in node or "publictitle" in node)
            return amount / 100 if is_shopify else amount  # its themes count in cents
    return None


def _stock(node: Node) -> str | None:
    if node.get("soldout") is True:
        return OUT_OF_STOCK
    value = next((node[key] for key in _STOCK_KEYS if isinstance(node.get(key), str | int)), None)
    if isinstance(value, int):
        return IN_STOCK if value > 0 else OUT_OF_STOCK
    return stock_state(value) if value else None
