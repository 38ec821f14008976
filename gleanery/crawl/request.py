"""A request, and the key that names its snapshot."""

from dataclasses import dataclass
from hashlib import md5
from urllib.parse import urlencode

from w3lib.url import canonicalize_url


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

    @property
    def key(self) -> str:
        """The MD5 of the method, the canonical URL and the form's fields without view state."""
        fields = urlencode(sorted(pair for pair in self.form if not pair[0].startswith("__VIEWSTATE")))
        parts = (self.method, canonicalize_url(self.url), fields, self.json_body or "", str(self.page or ""))
        return md5("\n".join(parts).encode(), usedforsecurity=False).hexdigest()
