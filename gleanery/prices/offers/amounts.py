"""Amounts of money, as shops around the world write them."""

import re
from decimal import Decimal
from functools import lru_cache
from urllib.parse import urlsplit

from gleanery.prices.offers.vocabulary import Vocabulary
from gleanery.text.numbers import parse_number

# Spaces group digits only before a sign such as € or zł: in "¥99 128G" and "99 100元" they part two numbers.
_SPACED = r"\d{1,3}(?: \d{3}){1,3}(?:[.,]\d\d?)?(?=,-| ?[^\s\d.,\u3400-\u9fff])"
_WAN = r" ?万(?:\d千|(?:\d{4}|\d)(?![\w.])|\d{1,4}(?=元))?"  # 1万2千, 1万2 and 1万2000元, but not 1万3期
NUMBER = re.compile(
    rf"(?=\d)(?<![\d,])(?<!\d\.)(?:(?<![¥￥$£]){_SPACED}|\d+(?:[.,，．'’]\d+)*(?: [.,]\d\d\b)?)(?:{_WAN})?"
)
MAX_PRICE = Decimal(10**10)  # above this it is a telephone number or a time stamp, even in dong

_PLAIN = re.compile(r"\d+(?:\.\d+)?")
_DOTTED_THOUSANDS = re.compile(r"[1-9]\d{0,2}\.\d{3}")


@lru_cache(maxsize=4096)
def parse_amount(number: str) -> Decimal | None:
    """Read 1,299.00, 1.299,00, 1 299 or 1.2万. Zero is how shops write "no price"."""
    if _DOTTED_THOUSANDS.fullmatch(number):  # no currency that we know has three decimals
        number = number.replace(".", "")
    amount = parse_number(re.sub(r"[ ’]", "", number))
    return _in_range(amount) if amount else None


def declared_amount(value: object) -> Decimal | None:
    """Read a price from metadata, where a lone point is a decimal point even before three digits."""
    if isinstance(value, bool) or not isinstance(value, str | int | float):
        return None
    text = str(value).strip()
    if _PLAIN.fullmatch(text):
        amount = _in_range(Decimal(text))
        return round(amount, 2) or None if amount and len(text.partition(".")[2]) > 3 else amount
    found = None if text.startswith("-") else NUMBER.search(text + "€")
    return parse_amount(found[0]) if found else None


def currency_of(sign: str, declared: str | None, url: str, language: str, vocabulary: Vocabulary) -> str | None:
    """The currency that a sign means on this page: `$` is Canadian on a page that says so, or under `.ca`."""
    codes = vocabulary.currencies.get(sign, ())
    if not codes or declared in codes or (declared and declared not in vocabulary.currencies):
        return declared
    ending = (urlsplit(url).hostname or "").rpartition(".")[2]
    region = "jp" if language.startswith("ja") else language.rpartition("-")[2]
    countries = {ending.upper(), region.upper()}
    return next((code for code in codes if code[:2] in countries), codes[0])


def _in_range(amount: Decimal) -> Decimal | None:
    return amount if 0 < amount < MAX_PRICE else None
