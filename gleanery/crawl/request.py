"""A request, and the key that names its snapshot."""

import re
from dataclasses import dataclass, field
from typing import Any, Self
from urllib.parse import urlencode

from gleanery.crawl.canonical import canonical_url
from gleanery.storage.hashing import hex_hash

# Fields that a server changes with each visit, and that say nothing about which page is asked for.
VIEW_STATE = re.compile(
    r"__(?:VIEWSTATE|EVENTVALIDATION|PREVIOUSPAGE|SCROLLPOSITION|LASTFOCUS|RequestVerificationToken)"
    r"|(?:javax|jakarta)\.faces\.ViewState|_?[cx]srf|_token$|authenticity_token|formhash|org\.apache\.struts\..*TOKEN",
    re.I,
)


@dataclass(frozen=True, slots=True)
class Request:
    """What to fetch. `url` is absolute and already percent-encoded; `form` is posted in `charset`."""

    url: str
    method: str = "GET"
    form: tuple[tuple[str, str], ...] = ()
    charset: str = "utf-8"
    json_body: str | None = None
    page: int | None = None
    """The page's number, where the same fields lead to a different page each time (a "next" postback)."""
    origin: str = ""
    """The key of the page whose view state gives this postback its meaning, or whose query the session holds."""
    endpoint: str = field(default="", compare=False)
    """The name of the endpoint that it asks. It is no part of the key."""
    declaration: str = ""
    """The endpoint's settings as JSON, if a page's markup declares them and the site file does not."""
    _key: str = field(default="", init=False, repr=False, compare=False)

    @property
    def key(self) -> str:
        """The MD5 of the method, the canonical URL and the form's fields without view state."""
        if not self._key:
            kept = sorted(pair for pair in self.form if not VIEW_STATE.match(pair[0])) if self.form else None
            fields = urlencode(kept, errors="replace") if kept else ""
            parts = (self.method, canonical_url(self.url), fields, self.json_body or "", str(self.page or ""))
            object.__setattr__(self, "_key", hex_hash("\n".join(parts) + self.origin + self.declaration))
        return self._key

    @property
    def relies_on_session(self) -> bool:
        """A later page of the query `origin`, which it does not name. A GET's `form` is remembered, and not sent."""
        return bool(self.origin and self.page) and not any(VIEW_STATE.match(name) for name, _ in self.form)

    def to_stored(self) -> list[Any]:
        """JSON that `from_stored` reads. It holds the key, which is dearer to work out than to keep."""
        if self.method == "GET" and self.page is None and not self.form and not self.origin and not self.endpoint:
            return [self.key, self.url]
        stored = [self.key, self.url, self.method, self.form, self.charset, self.json_body, self.page, self.origin]
        return [*stored, self.endpoint, self.declaration] if self.endpoint else stored

    @classmethod
    def from_stored(cls, stored: list[Any]) -> Self:
        if len(stored) == 2:
            request = cls(stored[1])
        else:
            _, url, method, form, *rest = stored
            request = cls(url, method, tuple(map(tuple, form)), *rest)
        object.__setattr__(request, "_key", stored[0])
        return request
