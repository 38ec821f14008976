"""RSS, Atom, sitemaps, and the places that announce them."""

import re
import zlib
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date

from lxml import etree

from gleanery.news.articles.published import Clock, read_published
from gleanery.news.discovery.addresses import date_in_address, may_be_article
from gleanery.news.discovery.leads import Lead
from gleanery.page.charset import decode
from gleanery.page.links import base_url, resolve
from gleanery.page.parse import MAX_PAGE_BYTES, Element, Page
from gleanery.text.normal import collapse

MAX_SITEMAPS = 3  # of an index that may name thousands

_ROOT = re.compile(rb"\s*(?:\xef\xbb\xbf)?\s*(?:<[?!][^>]*>\s*)*<(?:\w+:)?(?:rss|feed|RDF|urlset|sitemapindex)[\s>]")
_DECLARATION = re.compile(r"""^\W*<\?xml[^>]*>""")
_ENCODING = re.compile(rb"""encoding=["']([\w-]+)""")
_SITEMAP_LINE = re.compile(r"^\s*sitemap\s*:\s*(\S+)", re.IGNORECASE | re.MULTILINE)
_ABOUT_NEWS = re.compile(r"news|article|post|latest", re.IGNORECASE)
_FEED_TYPES = ("application/rss+xml", "application/atom+xml")


@dataclass(frozen=True)
class Feed:
    leads: list[Lead] = field(default_factory=list)
    sitemaps: list[str] = field(default_factory=list)


def announced_feeds(page: Page) -> list[str]:
    """The feeds and sitemaps in a page's head, except those of comments."""
    links = (
        link
        for link in page.root.iter("link")
        if link.get("type") in _FEED_TYPES or (link.get("rel") or "").lower() == "sitemap"
    )
    urls = (resolve(base_url(page), link.get("href", ""), page.charset) for link in links)
    return [url for url in urls if url and "comment" not in url.lower()]


def read_feed(body: bytes, url: str, content_type: str, clock: Clock) -> Feed | None:
    """None if this is not a feed, a sitemap or robots.txt."""
    if url.endswith("/robots.txt"):
        named = (resolve(url, href) for href in _SITEMAP_LINE.findall(body.decode("utf-8-sig", "replace")))
        return Feed(sitemaps=_best_sitemaps([Lead(each) for each in named if each]))
    if body.startswith(b"\x1f\x8b"):
        with suppress(zlib.error):
            body = zlib.decompressobj(wbits=31).decompress(body, MAX_PAGE_BYTES)
    if not _ROOT.match(body, 0, 2048):
        return None
    declared = _ENCODING.search(body, 0, 200)
    text = decode(body, f"text/xml; charset={declared[1].decode()}" if declared else content_type)[0]
    parser = etree.XMLParser(recover=True, resolve_entities=False, no_network=True)
    root = etree.fromstring(_DECLARATION.sub("", text).strip().encode(errors="replace") or b"<rss/>", parser)
    if root is None:
        return Feed()

    def leads(*tags: str) -> list[Lead]:
        return [lead for entry in root.iter(*tags) if (lead := _lead(entry, url, clock))]

    # An ordinary sitemap lists every kind of page. A news sitemap gives its entries a date of publication.
    mapped = [lead for lead in leads("{*}url") if lead.published_at or may_be_article(lead.url)]
    mapped.sort(key=lambda lead: lead.day or date.min, reverse=True)
    return Feed([*leads("{*}item", "{*}entry"), *mapped], _best_sitemaps(leads("{*}sitemap")))


def _best_sitemaps(sitemaps: list[Lead]) -> list[str]:
    """Those named for news, then the newest."""

    def promise(lead: Lead) -> tuple[bool, date]:
        return _ABOUT_NEWS.search(lead.url.split("/", 3)[-1]) is not None, lead.day or date.min

    return [lead.url for lead in sorted(sitemaps, key=promise, reverse=True)[:MAX_SITEMAPS]]


def _lead(entry: Element, base: str, clock: Clock) -> Lead | None:
    fields: dict[str, str] = {}
    for child in entry.iterdescendants("{*}*"):
        name = str(child.tag).rpartition("}")[2].rpartition(":")[2]
        value = collapse(child.get("href") or child.get("term") or child.text or "")
        if value and (name != "link" or child.get("rel", "alternate") == "alternate"):
            fields.setdefault(name, value)
    guid = fields.get("guid", "")
    href = fields.get("link") or fields.get("loc") or (guid if "://" in guid else "")
    if not href or not (url := resolve(base, href)):
        return None
    stated = next((fields[name] for name in ("pubDate", "published", "publication_date", "date") if name in fields), "")
    published = read_published(stated, clock)
    dated = published or read_published(fields.get("updated") or fields.get("lastmod", ""), clock)
    day = dated.at.date() if dated else date_in_address(url)
    published_at = published.at.isoformat() if published else ""
    return Lead(url, fields.get("title", ""), day, fields.get("category", ""), published_at)
