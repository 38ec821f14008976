"""The words of a domain file, compiled for reading shops."""

import re
from dataclasses import dataclass
from enum import Enum, auto

from gleanery.errors import InputError
from gleanery.messages import Message
from gleanery.project.domain import Attribute, Domain
from gleanery.text.currencies import sign_meanings
from gleanery.text.normal import label_key
from gleanery.text.words import any_of

ENTITY = "offer"
IN_STOCK, OUT_OF_STOCK = "InStock", "OutOfStock"

_OPENING_TIME = r"\d[日点]? ?(?:正式|准时)?(?:开售|发售)|available from \d\d? [a-z]{3}"


class AmountMeaning(Enum):
    """What the words around an amount make of it."""

    SALE = auto()
    PRICE = auto()
    UNLABELLED = auto()
    FALLBACK = auto()  # the ordinary price, which a promotion may replace
    RESTRICTED = auto()  # after a coupon or before tax: the price only where there is no other
    CONDITIONAL = auto()  # for members, a measure, a trade-in, a group or another day: never the price
    UNEXPLAINED = auto()  # below the plain price, under an unknown label: a promotion, or for some buyers only
    ILLEGIBLE = auto()
    LIST = auto()
    OTHER = auto()


PAID_MEANINGS = (
    AmountMeaning.SALE,
    AmountMeaning.PRICE,
    AmountMeaning.UNLABELLED,
    AmountMeaning.FALLBACK,
    AmountMeaning.RESTRICTED,
)
"""What the price can be, the likeliest first."""


@dataclass(frozen=True, eq=False)
class ShopVocabulary:
    currencies: dict[str, tuple[str, ...]]
    """Each sign or code with the currencies that it can mean, the likeliest first."""
    sign: re.Pattern[str]
    final_amount: re.Pattern[str]
    """A number with its sign, at the end of a text."""
    price_label: re.Pattern[str]
    meanings: dict[str, AmountMeaning]
    after_other_amount: re.Pattern[str]
    no_price: re.Pattern[str]
    buy: re.Pattern[str]
    action: re.Pattern[str]
    """Words on links that do something, rather than name a product."""
    in_stock: re.Pattern[str]
    out_of_stock: re.Pattern[str]
    not_stock: re.Pattern[str]
    other_products: re.Pattern[str]
    sku_label: re.Pattern[str]
    stock_label: re.Pattern[str]
    name_label: re.Pattern[str]
    shop_name: re.Pattern[str]
    labels: dict[str, tuple[str, ...]]
    """The label keys of each attribute, in the file's order."""
    not_specification: frozenset[str]
    contact: re.Pattern[str]
    notify_me: re.Pattern[str]
    not_yet_on_sale: re.Pattern[str]
    """Such words, or the time at which the sale opens."""
    pre_order: re.Pattern[str]
    name_column: tuple[str, ...]
    restricted: re.Pattern[str]
    member_or_measure: re.Pattern[str]
    market_price: re.Pattern[str]
    conditional: re.Pattern[str]
    buyer_group: re.Pattern[str]
    """The end of a name for a group of buyers, at the end of a text."""
    other_time: re.Pattern[str]
    with_tax: re.Pattern[str]
    shipping: re.Pattern[str]
    """A label of the shipping cost or, as the group `free`, words that say that there is none."""
    seller_label: re.Pattern[str]
    """With the seller's name as its group."""
    conditions: dict[str, re.Pattern[str]]


def compile_vocabulary(domain: Domain) -> ShopVocabulary:
    if ENTITY not in domain.entities:
        raise InputError(f"domains/{domain.name}.yaml", Message("reading.needs_entity", entity=ENTITY))
    attributes = domain.entities[ENTITY].attributes

    def attribute(name: str) -> Attribute:
        return attributes.get(name) or Attribute.model_validate({})

    def words(name: str) -> tuple[str, ...]:
        return domain.words.get(name, ())

    currencies = sign_meanings(attribute("currency").values)
    labels = {
        AmountMeaning.OTHER: words("before_other_amount"),
        AmountMeaning.RESTRICTED: (*words("restricted_price"), *words("member_or_measure_price")),
        AmountMeaning.FALLBACK: words("fallback_price"),
        AmountMeaning.SALE: words("sale_price"),
        AmountMeaning.PRICE: attribute("price").labels,
        AmountMeaning.LIST: attribute("list_price").labels,
    }
    sign = any_of(currencies).pattern  # compiled apart, to keep its case: RM is ringgit, rm is not
    stock = attribute("availability").values
    free, shipping = any_of(words("free_shipping")).pattern, any_of(attribute("shipping_cost").labels).pattern
    seller = any_of(attribute("seller").labels).pattern
    return ShopVocabulary(
        currencies=currencies,
        sign=re.compile(sign),
        final_amount=re.compile(rf"(?:{sign}) ?([\d.,]+)$|([\d.,]+) ?(?:{sign})$"),
        price_label=any_of(label for group in labels.values() for label in group),
        meanings={label_key(label): meaning for meaning, group in labels.items() for label in group},
        after_other_amount=any_of(words("after_other_amount")),
        no_price=any_of(words("no_price")),
        buy=any_of(words("buy")),
        action=any_of((*words("buy"), *words("skipped_link"))),
        in_stock=any_of(stock.get(IN_STOCK, ())),
        out_of_stock=any_of(stock.get(OUT_OF_STOCK, ())),
        not_stock=any_of(words("not_stock")),
        other_products=any_of(words("other_products")),
        sku_label=any_of(attribute("sku").labels),
        stock_label=re.compile(rf"{any_of(attribute('availability').labels).pattern}[:：\n]\s*", re.IGNORECASE),
        name_label=any_of(attribute("name").labels),
        shop_name=re.compile(f"^.{{0,16}}(?:{any_of(words('shop_name')).pattern})$", re.IGNORECASE),
        labels={name: tuple(map(label_key, each.labels)) for name, each in attributes.items()},
        not_specification=frozenset(map(label_key, words("not_specification"))),
        contact=re.compile(f"(?:{any_of(words('contact')).pattern})$", re.IGNORECASE),
        notify_me=any_of(words("notify_me")),
        not_yet_on_sale=re.compile(f"{any_of(words('not_yet_on_sale')).pattern}|{_OPENING_TIME}", re.IGNORECASE),
        pre_order=any_of(words("pre_order")),
        name_column=tuple(map(label_key, words("name_column"))),
        restricted=any_of(words("restricted_price")),
        member_or_measure=any_of(words("member_or_measure_price")),
        market_price=any_of(words("market_price")),
        conditional=any_of(words("conditional_price")),
        buyer_group=re.compile(rf"(?:{any_of(words('buyer_group')).pattern})\s*$", re.IGNORECASE),
        other_time=any_of(words("other_time")),
        with_tax=any_of(words("with_tax")),
        shipping=re.compile(f"(?P<free>{free})|{shipping}", re.IGNORECASE),
        seller_label=re.compile(rf"\n ?(?:{seller})(?: ?[:：]|(?<= by))\s*([^\n]{{2,80}})", re.IGNORECASE),
        conditions={state: any_of((state, *said)) for state, said in attribute("condition").values.items()},
    )
