"""A page's country, and the order of day and month in its dates."""

import re

from gleanery.page.metadata import Metadata
from gleanery.readers.articles.lines import LineLayout
from gleanery.text.dates import DateLocale, day_first_signs

_TAG = re.compile(r"(?P<language>[a-z]{2,3})(?:[-_][a-z]{4})?(?:[-_](?P<country>[a-z]{2}))?")
_MONTH_FIRST_COUNTRIES = ("US", "PH")
_MIXED_COUNTRIES = ("", "CA", "ZA")  # where English is written both ways
_YEAR_FIRST_LANGUAGES = ("zh", "ja", "ko")


def locale_of(layout: LineLayout, metadata: Metadata) -> DateLocale:
    """A date on the page such as 25/06/2024 settles the order. Failing that, the declared language does."""
    tag = _TAG.match((metadata.page.root.get("lang") or metadata.first("og:locale")).lower())
    language, country = (tag["language"], (tag["country"] or "").upper()) if tag else ("", "")
    signs = day_first_signs("\n".join(line.text for line in layout.lines if not line.is_prose and "." not in line.text))
    if len(signs) == 1:
        return DateLocale(country, *signs)
    if not language or language in _YEAR_FIRST_LANGUAGES or (language == "en" and country in _MIXED_COUNTRIES):
        return DateLocale(country)
    return DateLocale(country, country not in _MONTH_FIRST_COUNTRIES)
