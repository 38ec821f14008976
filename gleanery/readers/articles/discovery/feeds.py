"""RSS, Atom, sitemaps, and the places that announce them."""

import html
import io
import re
import zlib
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import date
from typing import Any

from lxml import etree

from gleanery.messages import Message, technical
from gleanery.page.charset import decode
from gleanery.page.links import base_url, resolve
from gleanery.page.parse import MAX_PAGE_BYTES, Element, Page
from gleanery.readers.articles.discovery.addresses import date_in_address, is_archive, is_home, may_be_article
from gleanery.readers.articles.discovery.article_links import ArticleLink
from gleanery.readers.articles.published import PageClock, read_published
from gleanery.text.normal import collapse

MAX_SITEMAPS = 3  # of an index that may name thousands
MAX_PROLOG_BYTES = 4096  # the root element is looked for this far into a body

_PROLOG = r"(?:[\s\ufeff]|<\?[^>]*>|<!--.*?-->|<!DOCTYPE[^>[]*(?:\[[^]]*\]\s*)?>)*+"
_ROOT = re.compile(rf"{_PROLOG}(?P<tag><(?:\w+:)?(?P<name>rss|feed|RDF|urlset|sitemapindex)[\s>])", re.DOTALL)
_CDATA_OR_ENTITY = re.compile(r"(?P<cdata><!\[CDATA\[.*?(?:\]\]>|\Z))|&(?:#?\w{1,32};)?", re.DOTALL)
_ADDRESS_LINE = re.compile(r"[\s\ufeff]*(https?://[^\s<]+)[ \t\r]*$", re.MULTILINE)
_NUMBER = re.compile(r"\d{1,18}")
_SITEMAP_LINE = re.compile(r"^\s*sitemap\s*:\s*(\S+)", re.IGNORECASE | re.MULTILINE)
_ABOUT_NEWS = re.compile(r"news|article|post|latest", re.IGNORECASE)
_FEED_TYPES = ("application/rss+xml", "application/atom+xml")


@dataclass(frozen=True)
class Feed:
    leads: list[ArticleLink] = field(default_factory=list)
    sitemaps: list[str] = field(default_factory=list)
    pages: list[str] = field(default_factory=list)
    """A sitemap's addresses that are unlike an article's, the shortest first."""
    error: str = ""
    """Why it could not be read, if so."""


def announced_feeds(page: Page) -> list[str]:
    """The feeds and sitemaps in a page's head, except those of comments."""
    links = (
        link
        for link in page.root.iter("link")
        if link.get("type") in _FEED_TYPES or (link.get("rel") or "").lower() == "sitemap"
    )
    urls = (resolve(base_url(page), link.get("href", ""), page.charset) for link in links)
    return [url for url in urls if url and "comment" not in url.lower()]


def read_feed(body: bytes, url: str, content_type: str, clock: PageClock) -> Feed | None:
    """None if this is not a feed, a sitemap or robots.txt."""
    if url.endswith("/robots.txt"):
        named = (resolve(url, href) for href in _SITEMAP_LINE.findall(body.decode("utf-8-sig", "replace")))
        return Feed(sitemaps=_best_sitemaps([ArticleLink(each) for each in named if each]))
    if body.startswith(b"\x1f\x8b"):
        with suppress(zlib.error):
            body = zlib.decompressobj(wbits=31).decompress(body, MAX_PAGE_BYTES)
    opening = decode(body[:MAX_PROLOG_BYTES], content_type)[0]
    if not (root := _ROOT.match(opening)):
        return _read_text_sitemap(decode(body, content_type)[0], url) if _ADDRESS_LINE.match(opening) else None
    xml = _plain_xml(decode(body, content_type)[0])
    if root["name"] in ("urlset", "sitemapindex"):
        return _read_sitemap(xml, url, clock)
    return _read_rss_or_atom(xml, root["name"] != "feed", url, clock)


def _plain_xml(text: str) -> bytes:
    """UTF-8 without a prolog, and with XML's own entities only: one `&nbsp;` or bare `&` would spoil later links."""
    root = _ROOT.match(text)
    text = text[root.start("tag") :] if root else text
    text = _CDATA_OR_ENTITY.sub(lambda found: found["cdata"] or html.escape(html.unescape(found[0])), text)
    return text.encode(errors="replace")


def _read_rss_or_atom(xml: bytes, is_rss: bool, base: str, clock: PageClock) -> Feed:
    import feedparser

    try:
        # feedparser would try a string or bytes as an address or a file's name. A stream is only read.
        parsed = feedparser.parse(io.BytesIO(xml), sanitize_html=False, resolve_relative_uris=False)
    except Exception as error:  # its lenient parser fails in many ways on tags that are out of order
        return Feed(error=Message("reading.broken_feed", cause=technical(type(error).__name__)))
    return Feed([lead for entry in parsed.entries if (lead := _entry_lead(dict(entry), is_rss, base, clock))])


def _entry_lead(entry: dict[str, Any], is_rss: bool, base: str, clock: PageClock) -> ArticleLink | None:
    """Dates are read from their text, because feedparser takes CST for American and a time without a zone for UTC."""
    links = (link["href"] for link in entry.get("links", ()) if link["rel"] == "alternate" and link.get("href"))
    guid, updated = entry.get("id", ""), entry.get("updated", "")
    href = next(links, guid if is_rss and "://" in guid else "")
    content = max((each.get("value", "") for each in entry.get("content", ())), key=len, default="")
    lead = _lead(
        base,
        href,
        clock,
        title=entry.get("title", ""),
        section=next((tag["term"] for tag in entry.get("tags", ()) if tag["term"]), ""),
        published=entry.get("published") or (updated if is_rss else ""),  # there it is feedparser's name for dc:date
        updated=updated,
    )
    author = entry.get("author_detail", {}).get("name", "")
    return lead and replace(lead, author=author, markup=content or entry.get("summary", ""), is_whole=bool(content))


def _read_sitemap(xml: bytes, base: str, clock: PageClock) -> Feed:
    root = etree.fromstring(xml, etree.XMLParser(recover=True, resolve_entities=False, no_network=True))
    if root is None:
        return Feed()

    def leads(tag: str) -> list[ArticleLink]:
        return [lead for entry in root.iter(tag) if (lead := _sitemap_lead(entry, base, clock))]

    return replace(_sorted_out(leads("{*}url")), sitemaps=_best_sitemaps(leads("{*}sitemap")))


def _read_text_sitemap(text: str, base: str) -> Feed:
    """One address a line."""
    urls = (resolve(base, found[1]) for line in text.splitlines() if (found := _ADDRESS_LINE.match(line)))
    return _sorted_out([ArticleLink(url, day=date_in_address(url)) for url in urls if url])


def _sorted_out(entries: list[ArticleLink]) -> Feed:
    """An ordinary sitemap lists every kind of page. A news sitemap gives its entries a date of publication."""
    articles, pages = [], []
    for entry in entries:
        if entry.published_at or may_be_article(entry.url):
            articles.append(entry)
        elif not (is_home(entry.url) or is_archive(entry.url)):
            pages.append(entry.url)
    articles.sort(key=lambda lead: (lead.day or date.min, _numbers(lead.url) if lead.day is None else []), reverse=True)
    return Feed(articles, pages=sorted(pages, key=len))


def _numbers(url: str) -> list[int]:
    return [int(digits) for digits in _NUMBER.findall(url.split("/", 3)[-1])]


def _sitemap_lead(entry: Element, base: str, clock: PageClock) -> ArticleLink | None:
    """The address is the entry's own <loc>, never that of its picture or of its page in another language."""
    href = (entry.findtext("{*}loc") or "").strip()
    news = {str(child.tag).rpartition("}")[2].rpartition(":")[2]: child.text or "" for child in _news_fields(entry)}
    return _lead(
        base,
        href,
        clock,
        title=news.get("title", ""),
        published=news.get("publication_date", ""),
        updated=entry.findtext("{*}lastmod") or "",
    )


def _news_fields(entry: Element) -> list[Element]:
    """The children of <news:news>. Sitemaps often leave its prefix undeclared, which keeps the prefix in the tag."""
    return [field for child in entry if str(child.tag).endswith("news") for field in child]


def _best_sitemaps(sitemaps: list[ArticleLink]) -> list[str]:
    """Those named for news, then the newest: by their dates, or else by the numbers in their names."""

    def promise(lead: ArticleLink) -> tuple[bool, date, bool, list[int]]:
        name = lead.url.split("/", 3)[-1]
        # A name without a number, such as sitemap-news.xml, is the current one rather than a page of the archive.
        numbers = _numbers(lead.url)
        return _ABOUT_NEWS.search(name) is not None, lead.day or date.min, not numbers, numbers

    return [lead.url for lead in sorted(sitemaps, key=promise, reverse=True)[:MAX_SITEMAPS]]


def _lead(
    base: str, href: str, clock: PageClock, *, title: str, published: str, updated: str, section: str = ""
) -> ArticleLink | None:
    if not href or not (url := resolve(base, href)):
        return None
    stated = read_published(collapse(published), clock)
    dated = stated or read_published(collapse(updated), clock)
    day = dated.at.date() if dated else date_in_address(url)
    published_at = stated.at.isoformat() if stated else ""
    return ArticleLink(url, collapse(title), day, collapse(section), published_at)
