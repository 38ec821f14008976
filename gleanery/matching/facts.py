"""Match features that compare an offer's and a product's amounts, colour, specifications and price."""

import math
import re
from collections.abc import Mapping, Sequence

from gleanery.matching.title_parser import ParsedTitle

CHEAP_RATIO = 4
"""No shop sells the same thing for less than a quarter of its usual price."""
MAX_PRICE_GAP = 3.0
SIZE_UNITS = ("gb", "kg", "l", "pack")
"""The units in which one product is sold in several sizes."""
CONVERSION_ERROR = 0.015
"""Labels round what they convert: 4 lb is 1.8 kg."""

Amounts = Mapping[str, tuple[float, ...]]

_NUMBER = re.compile(r"\d+(?:\.\d+)?")


def amounts_of(offer: ParsedTitle, product: ParsedTitle) -> tuple[Amounts, Amounts]:
    """Both sides' amounts. 500g is gigabytes to the tokenizer, and is grams where the other side gives a weight."""

    def weighed(own: Amounts, other: Amounts) -> Amounts:
        if "gb" not in own or "kg" in own or "kg" not in other or "gb" in other:
            return own
        return {unit: own[unit] for unit in own if unit != "gb"} | {"kg": tuple(size / 1000 for size in own["gb"])}

    return weighed(offer.amounts, product.amounts), weighed(product.amounts, offer.amounts)


def size_signs(offer: ParsedTitle, product: ParsedTitle) -> tuple[bool, bool]:
    """Another pack count, where 12 bottles in each of 2 cases are 24; another weight or volume."""
    if not (offer.amounts and product.amounts):
        return False, False
    offered, listed = amounts_of(offer, product)
    shared = offered.keys() & listed.keys()
    return (
        "pack" in shared and _count(offered["pack"]) != _count(listed["pack"]),
        any(not _share_an_amount(offered[unit], listed[unit], unit) for unit in shared & {"kg", "l"}),
    )


def _count(packs: tuple[float, ...]) -> float:
    return math.prod(set(packs))


def _share_an_amount(offered: tuple[float, ...], listed: tuple[float, ...], unit: str) -> bool:
    if unit == "pack":
        return _count(offered) == _count(listed)
    error = CONVERSION_ERROR if unit in ("kg", "l") else 0
    return any(_is_same_amount(a, b) or math.isclose(a, b, rel_tol=error) for a in listed for b in offered)


def amount_signs(
    offer: ParsedTitle, product: ParsedTitle, dividing_units: Sequence[str]
) -> tuple[bool, bool, bool, bool, bool, bool, bool]:
    """The same and another capacity; the same and another amount; another network; another and no dividing amount."""
    if not product.amounts:
        return False, False, False, False, False, False, False
    offered, listed = amounts_of(offer, product)
    verdicts = {
        unit: _is_same_capacity(theirs, own) if unit == "gb" else _share_an_amount(theirs, own, unit)
        for unit, own in listed.items()
        if (theirs := offered.get(unit))
    }
    dividing = [verdicts.get(unit if unit in listed else "kg") for unit in dividing_units]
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
