"""An article as one page shows it."""

from dataclasses import asdict, dataclass, field
from typing import Any, Self


@dataclass(frozen=True)
class Article:
    """An article's fields. Texts that the page does not give are empty."""

    title: str = ""
    text: str = ""
    published_at: str = ""
    """ISO 8601, with its offset."""
    published_text: str = ""
    """The words that the time was read from."""
    is_time_relative: bool = False
    author: str = ""
    source: str = ""
    section: str = ""
    images: list[str] = field(default_factory=list)
    pinned: list[str] = field(default_factory=list)
    """The attributes that a pin or a lesson gave."""

    def to_stored(self) -> dict[str, Any]:
        return {name: value for name, value in asdict(self).items() if value}

    @classmethod
    def from_stored(cls, stored: dict[str, Any]) -> Self:
        return cls(**stored)
