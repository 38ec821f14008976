"""Amounts of money, with their currency and what they are charged for."""

import re
from dataclasses import dataclass
from decimal import Decimal

from gleanery.text.normal import Unreadable
from gleanery.text.numbers import Quantity, find_quantities, label_scale, main_quantities, plain_form

_MARKS = {
    "CNY": "¥ 元 块 圆 人民币 rmb yuan cn¥",
    "USD": "$ us$ 美元 美金 dollar dollars",
    "EUR": "€ 欧元 euro euros",
    "GBP": "£ 英镑",
    "JPY": "円 日元 jp¥ yen",
    "HKD": "hk$ 港元 港币",
    "TWD": "nt$ 新台币 台币",
    "MOP": "mop$ 澳门元",
    "KRW": "₩ 韩元",
    "SGD": "s$ 新加坡元",
    "AUD": "a$ au$ 澳元",
    "CAD": "c$ ca$ 加元",
    "NZD": "nz$",
    "INR": "₹",
    "RUB": "₽",
    "BRL": "r$",
    "CHF": "",
}
_CURRENCIES = {mark: code for code, marks in _MARKS.items() for mark in (code.lower(), *marks.split())}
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
    found = main_quantities(text)
    marked = _marked(found)
    found = marked or [quantity for quantity in found if quantity.is_scaled] or found
    if len(found) != 1:
        return Unreadable(text, "holds several amounts" if found else "expected an amount of money")
    if not marked and not _QUALIFIER.match(found[0].after):
        return Unreadable(text, f"`{found[0].after}` is not a currency")
    money = _money(found[0])
    is_complete = found[0].is_scaled or _MARK_AFTER.match(found[0].after)
    scale = 1 if is_complete else label_scale(label)
    return Money(
        money.amount * scale,
        money.currency or currency_of(label),
        money.per or _per(plain_form(label)),
        None if money.high is None else money.high * scale,
    )


def _marked(found: list[Quantity]) -> list[Quantity]:
    """A sign between two numbers belongs to the second, as in `2 $5.99`."""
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
