"""Amounts of money, with their currency and what they are charged for."""

import re
from dataclasses import dataclass
from decimal import Decimal
from functools import lru_cache

from gleanery.messages import Message
from gleanery.text.currencies import SIGNS, point_groups_digits
from gleanery.text.normal import Unreadable
from gleanery.text.numbers import Quantity, find_quantities, label_scale, main_quantities, parse_number, plain_form

MAX_PRICE = Decimal(10**10)  # above this it is a telephone number or a time stamp, even in dong

# Spaces group digits only before a sign such as € or zł: in "¥99 128G" and "99 100元" they part two numbers.
_SPACED = r"\d{1,3}(?: \d{3}){1,3}(?:[.,]\d\d?)?(?=,-| ?[^\s\d.,\u3400-\u9fff])"
_WAN = r" ?万(?:\d千|(?:\d{4}|\d)(?![\w.])|\d{1,4}(?=元))?"  # 1万2千, 1万2 and 1万2000元, but not 1万3期
_SMALL_UNITS = re.compile(r"(?<![\d.,$£€])(?:\d\d?(?:¢|p(?!\S))|\d+块\d\d?(?![\w.]))")  # 99¢, 85p, 19块9
AMOUNT = re.compile(
    r"(?=[\d.])(?:(?<=[$£€¥￥])\.\d\d\b|(?<![\d,])(?<!\d\.)"
    rf"(?:{_SMALL_UNITS.pattern}|"
    rf"(?:(?<![¥￥$£]){_SPACED}|\d+(?:[.,，．'’]\d+)*(?: [.,]\d\d\b)?)(?:{_WAN})?))"
)
"""A number in running text that `parse_amount` can read."""
_WITH_CENTS = re.compile(r"[1-9][0-9]{0,8}(?:\.[0-9]{2})?")  # nearly every price, and the same in any locale
_PLAIN = re.compile(r"\d+(?:\.\d+)?")
_POINT_AND_THREE = re.compile(r"(?<![\d.,])([1-9]\d{0,2})\.(\d{3})(?![\d.,]| ?(?:[万亿]|k\b|[mb]illion|bn))")

# Values are compared in lower case, in which short abbreviations are other words too: ft, rm, try.
_WORDS = frozenset({"ft", "rm", "rs", "rs.", "rp", "tl", "fr.", "lei", "try", "php", "ron", "đ", "р."})
_CURRENCIES = {"块": "CNY"} | {
    mark: code for code, signs in SIGNS.items() for sign in (code, *signs) if (mark := plain_form(sign)) not in _WORDS
}
_MARK = "|".join(
    ("(?<![a-z])" * mark[0].isascii() * mark[0].isalpha()) + re.escape(mark) + "(?![a-z])" * mark.isascii()
    for mark in sorted(_CURRENCIES, key=len, reverse=True)
)
_ANY_MARK = re.compile(_MARK)
_MARK_BEFORE = re.compile(rf"({_MARK})[ :$¥]*$")
_MARK_AFTER = re.compile(rf"[(多余]?({_MARK})")
_PERIODS = {
    "m2": r"㎡|平|sq\.? ?m|square met",
    "ft2": r"呎|尺|sq\.? ?f|square f|ft",
    "day": r"天|日|day|night",
    "week": r"周|week|wk",
    "month": r"月|mo(?:nth)?\b",
    "year": r"年|year|yr|annum",
}
_PER = {name: re.compile(rf"(?:[/每·*]|per) ?(?:{words})") for name, words in _PERIODS.items()}
_QUALIFIER = re.compile(r"$|[(/每起+*,.-]|左右|以[上下内]|per\b|each|only")

_NO_AMOUNT = Message("values.no_amount")
_SEVERAL_AMOUNTS = Message("values.several_amounts")


@dataclass(frozen=True, slots=True)
class Money:
    amount: Decimal
    currency: str | None = None
    """An ISO code, where the text or its label shows one."""
    per: str | None = None
    """`m2`, `month`, `m2/day` and so on, for a rate."""
    high: Decimal | None = None
    """The top of a range."""


def currency_of(text: str) -> str | None:
    """The currency that a text names first. A bare ¥ is yuan and a bare $ is US dollars."""
    match = _ANY_MARK.search(plain_form(text).replace("单元", ""))
    return _CURRENCIES[match[0]] if match else None


def find_prices(text: str) -> list[Money]:
    """Every amount that has a currency beside it."""
    return list(map(_money, _marked(find_quantities(text))))


def parse_money(text: str, label: str = "") -> Money | Unreadable:
    """One amount. A scale, currency or rate that the text leaves out is taken from its label."""
    found = main_quantities(_with_decimal_points(text, currency_of(text) if _POINT_AND_THREE.search(text) else None))
    marked = _marked(found)
    found = marked or [quantity for quantity in found if quantity.is_scaled] or found
    if len(found) != 1:
        return Unreadable(text, _SEVERAL_AMOUNTS if found else _NO_AMOUNT)
    if not marked and not _QUALIFIER.match(found[0].after):
        return Unreadable(text, Message("values.no_currency", unit=found[0].after))
    money = _money(found[0])
    is_complete = found[0].is_scaled or _MARK_AFTER.match(found[0].after)
    scale = 1 if is_complete else label_scale(label)
    return Money(
        money.amount * scale,
        money.currency or currency_of(label),
        money.per or _per(plain_form(label)),
        None if money.high is None else money.high * scale,
    )


@lru_cache(maxsize=4096)
def parse_amount(number: str, currency: str | None = None, language: str = "") -> Decimal | None:
    """A price without its sign: 1,299.00, 1.299,00, 1 299, 1.2万 or 85p. Zero is how shops write "no price"."""
    if _WITH_CENTS.fullmatch(number):
        amount: Decimal | None = Decimal(number)
    else:
        number = _with_decimal_points(re.sub(r"[ ’]", "", number), currency, language)
        amount = parse_number(number.removesuffix("元"))
    return amount if amount and 0 < amount < MAX_PRICE else None


def declared_amount(value: object) -> Decimal | None:
    """A price in metadata or a script's data, where a lone point is a decimal point even before three digits."""
    if isinstance(value, bool) or not isinstance(value, str | int | float):
        return None
    text = str(value).strip()
    if _PLAIN.fullmatch(text):
        amount = Decimal(text)
        is_float_noise = len(text.partition(".")[2]) > 3
        return (round(amount, 2) if is_float_noise else amount) or None if amount < MAX_PRICE else None
    found = None if text.startswith("-") else AMOUNT.search(text + "€")
    return parse_amount(found[0], currency_of(text)) if found else None


def _with_decimal_points(text: str, currency: str | None, language: str = "") -> str:
    """Rewrite amounts in which a point groups digits, or a word parts off the small units."""
    text = _SMALL_UNITS.sub(_in_whole_units, text)
    return _POINT_AND_THREE.sub(r"\1\2", text) if point_groups_digits(currency, language) else text


def _in_whole_units(found: re.Match[str]) -> str:
    return f"{found[0].replace('块', '.')}元" if "块" in found[0] else f"0.{found[0][:-1]:0>2}"


def _marked(found: list[Quantity]) -> list[Quantity]:
    """The quantities that have a currency. A sign between two numbers belongs to the second, as in `2 $5.99`."""
    return [
        quantity
        for quantity in found
        if _currency(quantity)
        and (quantity is found[-1] or _MARK_BEFORE.search(quantity.before) or quantity.after not in ("$", "¥", "£"))
    ]


def _money(quantity: Quantity) -> Money:
    per = _per(quantity.after) or (_per(quantity.before) if "每" in quantity.before else None)
    return Money(quantity.low, _currency(quantity), per, quantity.high)


def _currency(quantity: Quantity) -> str | None:
    before, after = _MARK_BEFORE.search(quantity.before), _MARK_AFTER.match(quantity.after)
    if before and before[1] in "元块圆":  # these follow their amount, so this one ends the previous amount
        before = None
    if after and (before is None or (before[1] in "$¥" and after[1].isalpha())):
        return _CURRENCIES[after[1]]
    return _CURRENCIES[before[1]] if before else None


def _per(words: str) -> str | None:
    return "/".join(name for name, pattern in _PER.items() if pattern.search(words)) or None
