"""Search filters and results."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import date, datetime
from decimal import Decimal
from typing import Literal, TypeAlias

from gleanery.project.names import OneOrMore

ARTICLE, PRODUCT, OFFER, RECORD = "article", "product", "offer", "record"
Order: TypeAlias = Literal["relevance", "newest"]


@dataclass(frozen=True)
class Filters:
    kind: str | None = None
    """`article`, `product` (with unmatched offers), `record` (of any other entity), or an entity's name."""
    site: OneOrMore = None
    city: OneOrMore = None
    topic: OneOrMore = None
    """Of several sites, cities or topics, any will do."""
    since: date | None = None
    until: date | None = None
    """Both days count. An article's day is that of its publication; any other entry's, when it was first seen."""
    group: OneOrMore = None
    """Only the sites that are in one of these."""


@dataclass(frozen=True)
class Snippet:
    """Plain text, never HTML, with the ranges of characters that the query found."""

    text: str
    highlights: tuple[tuple[int, int], ...] = ()

    def parts(self) -> Iterator[tuple[str, bool]]:
        """The text in pieces, each with whether it is highlighted."""
        done = 0
        for start, end in self.highlights:
            if start > done:
                yield self.text[done:start], False
            yield self.text[start:end], True
            done = end
        if done < len(self.text):
            yield self.text[done:], False


@dataclass(frozen=True)
class Prices:
    lowest: Decimal
    highest: Decimal
    currency: str | None


@dataclass(frozen=True, kw_only=True)
class Hit:
    kind: str
    """The entity: `<domain>.<kind>` is the warehouse's table, and `id` the row."""
    domain: str
    id: str
    title: Snippet
    snippet: Snippet
    url: str | None
    """The source page. A product has its cheapest offer's, and none without offers."""
    sites: tuple[str, ...] = ()
    cities: tuple[str, ...] = ()
    published_at: datetime | None = None
    topics: tuple[str, ...] = ()
    copies: int = 1
    """This article and its reprints, as far as the query found them."""
    original_id: str | None = None
    """The article that this one reprints."""
    marks: tuple[str, ...] = ()
    """Of `withdrawn`, `advertisement`, `paywalled` and `summary`."""
    is_live: bool = False
    """Just fetched, and not in the warehouse yet."""
    prices: Prices | None = None
    shops: int = 0

    def to_json(self) -> dict[str, object]:
        """For the command and the API."""
        line: dict[str, object] = {"kind": self.kind, "title": self.title.text, "url": self.url}
        line |= {"domain": self.domain, "id": self.id, "sites": self.sites, "cities": self.cities}
        line |= {"snippet": self.snippet.text, "highlights": self.snippet.highlights}
        line["title_highlights"] = self.title.highlights
        if self.kind == ARTICLE:
            published_at = self.published_at.isoformat() if self.published_at else None
            line |= {"published_at": published_at, "topics": self.topics, "copies": self.copies, "marks": self.marks}
        if self.kind in (PRODUCT, OFFER):
            line |= {"shops": self.shops, "currency": self.prices.currency if self.prices else None}
            line["lowest_price"] = str(self.prices.lowest) if self.prices else None
            line["highest_price"] = str(self.prices.highest) if self.prices else None
        return line


@dataclass(frozen=True)
class Results:
    hits: list[Hit] = field(default_factory=list)
    total: int = 0
    """The hits on all pages."""
    is_capped: bool = False
    """More entries match than are ranked, so `total` is a lower bound."""
