"""Turning a service's keys, codes and numbers into the labels and words that its page shows."""

from collections.abc import Collection
from datetime import datetime
from decimal import Decimal
from zoneinfo import ZoneInfo

from gleanery.messages import Message
from gleanery.omissions import report_omission
from gleanery.project.navigation_settings import Endpoint
from gleanery.tables.model import WebTable

UNKNOWN_CODE = "reading.unknown_code"  # the key of the omission


def in_words(table: WebTable, endpoint: Endpoint, timezone: str) -> None:
    """Put labels in place of the table's keys, and words in place of its codes."""
    keys = table.labels or []
    for column, key in enumerate(keys):
        if key in endpoint.values or key in endpoint.dates or key in endpoint.factors:
            for row in table.rows:
                row[column] = _shown(row[column], key, endpoint, timezone)
        for row in table.rows if key in endpoint.suffixes else ():
            row[column] += endpoint.suffixes[key] if row[column] else ""
    if endpoint.strict:
        kept = [column for column, key in enumerate(keys) if key in endpoint.labels]
        keys, table.rows = [keys[column] for column in kept], [[row[column] for column in kept] for row in table.rows]
    table.labels = [endpoint.labels.get(key, key) for key in keys]


def as_date(count: str, unit: str, timezone: str) -> str:
    """A count of seconds or milliseconds since 1970 as local time. Anything else stays as it is."""
    try:
        moment = datetime.fromtimestamp(int(count) // (1000 if unit == "ms" else 1), ZoneInfo(timezone))
    except (ValueError, OverflowError, OSError):
        return count
    return f"{moment:%Y-%m-%d %H:%M:%S}".removesuffix(" 00:00:00") if int(count) else ""


def _is_like(text: str, codes: Collection[str]) -> bool:
    """Whether a text looks like one more of a key's codes. A lone entry, such as `0: 面议`, lists no set of codes."""
    is_plain = all(code.isascii() and code.isalnum() for code in (text, *codes))
    return is_plain and len(codes) > 1 and len(text) <= max(map(len, codes)) + 1


def _shown(text: str, key: str, endpoint: Endpoint, timezone: str) -> str:
    if key in endpoint.dates:
        return as_date(text, endpoint.dates[key], timezone)
    if key in endpoint.factors:
        try:
            return f"{(Decimal(text) * endpoint.factors[key]).normalize():f}"
        except ArithmeticError:
            return text
    if text and text not in endpoint.values[key] and (endpoint.strict or _is_like(text, endpoint.values[key])):
        report_omission(Message(UNKNOWN_CODE, code=text[:40], label=endpoint.labels.get(key, key)))
        return ""
    return endpoint.values[key].get(text, text)
