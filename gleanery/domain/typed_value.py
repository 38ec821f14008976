"""Reading a value that a person typed or pointed at, in the same way as one that a page gave."""

import re
from datetime import datetime

from gleanery.domain.consistency import limit_of
from gleanery.domain.sighting import Value
from gleanery.domain.values import read_value
from gleanery.errors import InputError
from gleanery.messages import Message
from gleanery.project.domain import Attribute
from gleanery.text.money import find_prices
from gleanery.text.normal import Unreadable
from gleanery.text.numbers import main_quantities

# A column's label vouches for its cells. A person's one value has only its own words to show that it is a quantity.
_BEFORE_QUANTITY = re.compile(r"(?:.*:)?\W*(?:[共约计合总]{1,2}|about|approx|total)?\W*")
_AFTER_QUANTITY = re.compile(r"\W*(?![号期])(?:[a-z]+|\w{0,3})\W*(?:[(/].*)?")


def read_typed(name: str, attribute: Attribute, text: str, now: datetime) -> Value | None:
    """None for a blank. Raises `InputError` if the attribute cannot hold the value. `now` is in the site's zone."""
    value = read_value(attribute, text, seen_at=now)
    if attribute.type in ("integer", "decimal") and value is not None and _is_name_with_number(text):
        value = Unreadable(text, Message("values.is_name"))
    if isinstance(value, Unreadable):
        raise InputError(name, Message("constraints.typed_unreadable", text=text[:80], reason=value.reason))
    if value is not None and (limit := limit_of(attribute)) and (reason := limit(value)):
        raise InputError(name, Message("constraints.typed_not_allowed", text=text[:80], reason=reason))
    if value is None and attribute.required:
        raise InputError(name, Message("constraints.typed_blank"))
    is_prose = attribute.type == "text" and not attribute.values and value is not None
    return text.strip() if is_prose else value  # an article's body keeps its lines


def _is_name_with_number(text: str) -> bool:
    """Whether the number is part of something else, as in 蒹葭路8号."""
    return not find_prices(text) and not all(
        _BEFORE_QUANTITY.fullmatch(one.before) and _AFTER_QUANTITY.fullmatch(one.after) for one in main_quantities(text)
    )
