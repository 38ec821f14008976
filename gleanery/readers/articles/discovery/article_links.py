"""Links to articles, with what the page that offers them says about each."""

from dataclasses import dataclass
from datetime import date


@dataclass(frozen=True)
class ArticleLink:
    url: str
    text: str = ""
    day: date | None = None
    """Good enough to decide whether to fetch it: from the address, a list's column or a sitemap."""
    section: str = ""
    published_at: str = ""
    """As a feed states it, in ISO 8601."""
    author: str = ""
    markup: str = ""
    """The body or the summary that a feed carries, as HTML."""
    is_whole: bool = False
    """The feed calls it the content."""


def is_recent(day: date | None, first_day: date | None) -> bool:
    return day is None or first_day is None or day >= first_day
