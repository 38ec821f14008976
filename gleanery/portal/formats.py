"""Numbers, times and addresses as a page shows them."""

import re
from datetime import UTC, date, datetime, tzinfo
from decimal import Decimal
from urllib.parse import quote, urlencode

from gleanery.messages import say

_SIGNS = {"CNY": "¥", "USD": "US$", "EUR": "€", "GBP": "£", "HKD": "HK$", "TWD": "NT$", "JPY": "JP¥"}
_AGES = (("days", 86_400), ("hours", 3_600), ("minutes", 60))
_WEB_ADDRESS = re.compile(r"https?://[^\s/\\][^\x00-\x1f]*", re.IGNORECASE)


def number(value: Decimal | float | None) -> str:
    """1,234.5, with no zeros at the end."""
    return "" if value is None else f"{value:,.4f}".rstrip("0").removesuffix(".")


def money(amount: Decimal | float | None, currency: str | None = None) -> str:
    if amount is None:
        return ""
    sign = _SIGNS.get(currency, f"{currency}\xa0") if currency else ""
    return sign + f"{amount:,.2f}".removesuffix(".00")


def percent(share: Decimal | float | None) -> str:
    return "" if share is None else f"{share * 100:.1f}".removesuffix(".0") + "%"


def when(at: date | None, zone: tzinfo) -> str:
    if isinstance(at, datetime):
        return at.astimezone(zone).isoformat(" ", "minutes")[:16]
    return at.isoformat() if at else ""


def ago(at: datetime | None, language: str) -> str:
    """How long ago, or how soon."""
    if at is None:
        return ""
    seconds = (datetime.now(UTC) - at).total_seconds()
    for unit, length in _AGES:
        if abs(seconds) >= length:
            span = say(language, f"common.{unit}", count=int(abs(seconds) // length))
            return say(language, "common.ago" if seconds > 0 else "common.hence", span=span)
    return say(language, "common.now")


def is_web_address(text: object) -> bool:
    """Whether a text is safe to make a link of. Scraped text may hold `javascript:` or `data:`."""
    return isinstance(text, str) and _WEB_ADDRESS.fullmatch(text) is not None


def path(*parts: object, **query: object) -> str:
    """An address in the portal. Blank parameters are left out, and a list repeats its parameter."""
    given = urlencode({name: value for name, value in query.items() if value not in (None, "")}, doseq=True)
    return "/" + "/".join(quote(str(part), safe="") for part in parts) + f"?{given}" * bool(given)
