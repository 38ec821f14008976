"""Reading a value that a person typed or pointed at, in the same way as one that a page gave."""

from datetime import datetime

from gleanery.domain.consistency import limit_of
from gleanery.domain.sighting import Value
from gleanery.domain.values import read_value
from gleanery.errors import Refused
from gleanery.project.domain import Attribute
from gleanery.text.normal import Unreadable


def read_typed(name: str, attribute: Attribute, text: str, now: datetime) -> Value | None:
    """None for a blank. Raises `Refused` if the attribute cannot hold the value. `now` is in the site's zone."""
    value = read_value(attribute, text, seen_at=now)
    if isinstance(value, Unreadable):
        raise Refused(name, f"{text[:80]!r} cannot be read: {value.reason}.", "correct.unreadable", text=text[:80])
    if value is not None and (limit := limit_of(attribute)) and (reason := limit(value)):
        raise Refused(name, f"{text[:80]!r} {reason}.", "correct.not_allowed", text=text[:80])
    if value is None and attribute.required:
        raise Refused(name, "is required, so it cannot be blank.", "correct.required")
    is_prose = attribute.type == "text" and not attribute.values and value is not None
    return text.strip() if is_prose else value  # an article's body keeps its lines
