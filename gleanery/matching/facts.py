"""Match features that compare an offer's and a product's amounts, colour, specifications and price."""

import math
import re
from collections.abc import Sequence

from gleanery.matching.title_parser import ParsedTitle

CHEAP_RATIO = 4
"""No shop sells the same thing for less than a quarter of its usual price."""
MAX_PRICE_GAP = 3.0

_NUMBER = re.compile(r"\d+(?:\.\d+)?")


def amount_signs(
    offer: ParsedTitle, product: ParsedTitle, dividing_units: Sequence[str]
) -> tuple[bool, bool, bool, bool, bool, bool, bool]:
    """The same and another capacity; the same and another amount; another network; another and no dividing amount."""
    if not product.amounts:
        return False, False, False, False, False, False, False
    verdicts = {
        unit: _is_same_capacity(theirs, own)
        if unit == "gb"
        else any(_is_same_amount(a, b) for a in own for b in theirs)
        for unit, own in product.amounts.items()
        if (theirs := offer.amounts.get(unit))
    }
    dividing = [verdicts.get(unit) for unit in dividing_units]
    capacity, is_other_network = verdicts.pop("gb", None), verdicts.get("network") is False
    others = [is_same for unit, is_same in verdicts.items() if is_same or unit != "network"]
    return (
        capacity is True,
        capacity is False,
        any(others),
        not all(others),
        is_other_network,
        False in dividing,
        set(dividing) == {None},
    )


def colour_signs(offer: ParsedTitle, product: ParsedTitle) -> tuple[bool, bool]:
    is_shared = not offer.colours.isdisjoint(product.colours)
    return is_shared, not is_shared and bool(offer.colours and product.colours)


def specification_signs(offer: ParsedTitle, product: ParsedTitle) -> tuple[bool, bool, bool]:
    """Three features: a specification agrees, one differs, the barcode is the same. The title's values count."""
    if not product.specifications:
        return False, False, False
    verdicts = {
        name: is_stated or _is_same_value(own, offer.specifications[name])
        for name, own in product.specifications.items()
        if (is_stated := len(own) > 1 and own in offer.plain) or name in offer.specifications
    }
    return any(verdicts.values()), not all(verdicts.values()), verdicts.get("barcode", False)


def price_signs(offer: ParsedTitle, product: ParsedTitle) -> tuple[bool, float, bool]:
    """Whether the prices can be compared, the size of their ratio's logarithm, and whether the offer is far cheaper."""
    asked, usual = offer.item, product.item
    if not (asked.price and usual.price) or asked.currency != usual.currency:
        return False, 0.0, False
    return True, min(MAX_PRICE_GAP, abs(math.log(asked.price / usual.price))), asked.price * CHEAP_RATIO < usual.price


def _is_same_amount(first: float, second: float) -> bool:
    """Whether two amounts agree, allowing for rounding: a screen of 31.5 inches is sold as 32."""
    is_rounded = first > 10 and abs(first - second) < 1 and first.is_integer() != second.is_integer()
    return first == second or is_rounded


def _is_same_capacity(offered: tuple[float, ...], listed: tuple[float, ...]) -> bool:
    """A side that gives only the storage, or only the memory, agrees with one that gives both."""
    return set(listed) <= set(offered) or set(offered) <= set(listed)


def _is_same_value(first: str, second: str) -> bool:
    if (numbers := _NUMBER.findall(first)) and (others := _NUMBER.findall(second)):
        return not set(map(float, numbers)).isdisjoint(map(float, others))
    return first in second or second in first
