"""An alert and its items. All of its text is plain, and may come from a scraped page."""

from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any, Literal

from gleanery.messages import worded
from gleanery.storage.hashing import hex_hash
from gleanery.text.credentials import deeply_masked, masked

Kind = Literal["watch", "digest", "report", "trouble", "recovery", "test"]


@dataclass(frozen=True)
class AlertItem:
    """One line of an alert: a watch's hit, or a trouble."""

    text: str
    url: str = ""
    data: dict[str, Any] = field(default_factory=dict, hash=False)
    """The find's values, for webhooks."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "text", masked(self.text))
        object.__setattr__(self, "url", self.url and masked(self.url))
        object.__setattr__(self, "data", deeply_masked(self.data))


@dataclass(frozen=True)
class Alert:
    key: str
    """An alert whose key is known is not raised again."""
    kind: Kind
    subject: str
    """The watch's name, or the kinds of trouble."""
    title: str
    items: tuple[AlertItem, ...]
    raised_at: datetime
    left_out: int = 0
    """How many more items there were than an alert keeps."""
    language: str = "en"
    """Set by `worded_for`. A stored alert holds messages, and has no language."""

    def worded_for(self, language: str) -> "Alert":
        """The alert as plain text in a channel's language. A report that names a language keeps to that."""
        if self.kind == "report":
            language = self.items[0].data["language"] or language
        items = tuple(replace(item, text=worded(item.text, language)) for item in self.items)
        return replace(self, title=worded(self.title, language), items=items, language=language)


def key_of(*parts: object) -> str:
    text = "\x1f".join(map(str, parts))
    return hex_hash(text, 24)
