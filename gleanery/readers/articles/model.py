"""An article as one page shows it."""

from dataclasses import dataclass, field
from typing import Any, Self

from gleanery.text.dates import is_counted_back


@dataclass(frozen=True)
class Article:
    """An article's fields. Texts that the page does not give are empty."""

    title: str = ""
    text: str = ""
    published_at: str = ""
    """ISO 8601, with its offset."""
    published_text: str = ""
    """The words that the time was read from."""
    published_by_order: dict[str, str] = field(default_factory=dict)
    """For a date such as 05/06/2024, its time if the site writes `day_first`, and if `month_first`."""
    is_time_relative: bool = False
    author: str = ""
    source: str = ""
    outlet: str = ""
    """What the site calls itself."""
    section: str = ""
    images: list[str] = field(default_factory=list)
    marks: list[str] = field(default_factory=list)
    """Of `withdrawn`, `advertisement`, `paywalled` and `summary`."""
    pinned: list[str] = field(default_factory=list)
    """The attributes that a pin or a lesson gave."""

    @property
    def published_precision(self) -> str:
        """`time`, `day`, or `estimate` for one that was counted back from the fetch. Empty without a date."""
        if not self.published_at:
            return ""
        if is_counted_back(self.published_text):
            return "estimate"
        return "day" if "T00:00:00" in self.published_at else "time"

    def to_stored(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if value}

    @classmethod
    def from_stored(cls, stored: dict[str, Any]) -> Self:
        return cls(**stored)
