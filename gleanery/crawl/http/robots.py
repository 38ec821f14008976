"""A host's robots.txt, as RFC 9309 reads it."""

from gleanery.crawl.http.messages import ErrorCause, FetchError, Response
from gleanery.messages import Message

AGENT = "Gleanery"
FORBIDS = Message("fetch.forbidden")
MAX_BYTES = 512_000  # the RFC's least limit


def rules_in(response: Response) -> str:
    """The file's text. A 4xx means that there are no rules, and a 5xx that everything is forbidden for now."""
    if response.status >= 500 or response.status == 429:
        raise FetchError(ErrorCause.LASTING, Message("fetch.robots_down", status=response.status))
    if not 200 <= response.status < 300:
        return ""
    encoding = "utf-16" if response.body[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig"
    return response.body[:MAX_BYTES].decode(encoding, "replace").replace("\0", "")


class Robots:
    def __init__(self, rules: str) -> None:
        self.crawl_delay_s = 0.0
        self.sitemaps: list[str] = []
        self._parsed = None
        if rules.strip():
            from protego import Protego

            self._parsed = Protego.parse(rules)
            self.sitemaps = list(self._parsed.sitemaps)
            self.crawl_delay_s = max(0.0, self._parsed.crawl_delay(AGENT) or 0)

    def allows(self, url: str) -> bool:
        return self._parsed is None or self._parsed.can_fetch(url, AGENT)
