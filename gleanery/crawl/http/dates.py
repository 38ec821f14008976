"""Dates in HTTP headers."""

from datetime import UTC
from email.utils import parsedate_to_datetime
from functools import lru_cache


@lru_cache(maxsize=16)  # the answers of one second have one date
def http_date(text: str) -> float | None:
    """Seconds since 1970, or None if the text is no date."""
    try:
        moment = parsedate_to_datetime(text)
    except (ValueError, OverflowError):
        return None
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
