"""Judging an index page's links before they are fetched: articles, sections, or neither."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, replace
from datetime import date
from itertools import islice

from gleanery.crawl.navigation.clicks import Clicker
from gleanery.crawl.navigation.page_numbers import split_page_number
from gleanery.crawl.navigation.pager_controls import pager_label
from gleanery.crawl.reading import Link, Role
from gleanery.crawl.request import Request
from gleanery.omissions import limited
from gleanery.page.addresses import AddressShape, url_shape
from gleanery.page.links import link_text
from gleanery.page.parse import Element
from gleanery.readers.articles.discovery import addresses
from gleanery.readers.articles.discovery.article_links import ArticleLink
from gleanery.readers.articles.element_roles import ElementRole
from gleanery.readers.articles.lines import HEADINGS, Box, LineLayout, size_of
from gleanery.readers.articles.published import PageClock
from gleanery.readers.articles.read import NewsPage
from gleanery.readers.articles.sections import MAX_NAME_SIZE, find_section, first_section
from gleanery.readers.articles.teasers import HEADLINE_SIZE
from gleanery.readers.articles.vocabulary import NewsVocabulary
from gleanery.text.dates import find_moments

MAX_LINKS = 5000
MAX_CARD_LINES = 6
MAX_DATE_LINE_SIZE = 80

_DIGIT = re.compile(r"\d")
_TITLE_PIECES = re.compile(r"\s*[-_|–—·]+\s*")


@dataclass(frozen=True)
class IndexAnchor:
    element: Element
    box: Box
    line: int
    url: str
    text: str


@dataclass(frozen=True)
class IndexPage:
    leads: list[ArticleLink]
    main: list[ArticleLink]
    """Those of the page's own list, without rankings and recommendations."""
    sections: list[IndexAnchor]
    article_links: list[Element]


def read_index(shown: NewsPage, clicker: Clicker, words: NewsVocabulary, clock: PageClock) -> IndexPage:
    anchors = _anchors(shown.layout, clicker, words)
    own_key, url = Request(clicker.page.url).key, clicker.page.url
    is_own = [Request(anchor.url).key == own_key for anchor in anchors]
    others = [anchor for anchor, own in zip(anchors, is_own, strict=True) if not own]
    days = {anchor: _day_beside(anchor, shown.layout, clock) for anchor in others}
    urls = _article_urls(others, {anchor.url for anchor, day in days.items() if day}) or _briefly_named(others)
    articles = [anchor for anchor in others if anchor.url in urls]
    names = [anchor.text for anchor, own in zip(anchors, is_own, strict=True) if own]
    names = [name for name in names if _is_name(name)]
    section = "" if addresses.is_home(url) else _section(shown, names, words)
    main = _main_list(articles, url)
    leads: dict[str, ArticleLink] = {}
    for anchor in sorted(articles, key=lambda anchor: size_of(anchor.text) < HEADLINE_SIZE):
        if anchor.url not in leads:
            lead = ArticleLink(anchor.url, anchor.text, days[anchor] or addresses.date_in_address(anchor.url))
            leads[anchor.url] = replace(lead, section=section) if anchor.url in main else lead
    sections = [anchor for anchor in others if anchor.url not in urls and _may_be_section(anchor, url)]
    listed = [lead for lead in leads.values() if lead.url in main]
    return IndexPage(list(leads.values()), listed, sections, [anchor.element for anchor in articles])


def trail_sections(shown: NewsPage, clicker: Clicker, words: NewsVocabulary) -> list[Link]:
    """The sections in an article's breadcrumb, which no menu may name."""
    links, own = [], clicker.page.url
    for element in shown.trail:
        text, request = link_text(element), clicker.linked_page(element, runs_scripts=False)
        if not request or size_of(text) > MAX_NAME_SIZE or _is_skipped(request.url, text, own, words):
            continue
        if not (addresses.is_home(request.url) or addresses.is_archive(request.url) or request.url == own):
            links.append(Link(request, Role.SECTION, text))
    return links


def _anchors(layout: LineLayout, clicker: Clicker, words: NewsVocabulary) -> list[IndexAnchor]:
    anchors = []
    for element, box, line in limited(layout.links, MAX_LINKS, "links"):
        text = link_text(element)
        request = clicker.linked_page(element, runs_scripts=size_of(text) >= HEADLINE_SIZE)
        is_tag = "tag" in element.get("rel", "").split() and "category" not in element.get("rel", "")
        if request and not is_tag and not _is_skipped(request.url, text, clicker.page.url, words):
            anchors.append(IndexAnchor(element, box, line, request.url, text))
    return anchors


def _is_skipped(url: str, text: str, page_url: str, words: NewsVocabulary) -> bool:
    """A word that the page's own address has too says nothing: a whole site may live under `/about/`."""
    if text.lower().strip(" []【】|>»") in words.skipped_link:
        return not (text in words.ambiguous_link and not addresses.skipped_words(url, words.skipped_path))
    return bool(
        addresses.skipped_words(url, words.skipped_path) - addresses.skipped_words(page_url, words.skipped_path)
    )


def _article_shape(url: str) -> AddressShape:
    """Articles of different sections are alike, where a folder of dates or ids follows the section's."""
    shape = url_shape(url)
    steps = shape.path.split("/")[1:]
    is_in_section = len(steps) > 1 and "0" in "".join(steps[1:]) and "0" in steps[-2]
    return shape._replace(path="/".join(("", "*", *steps[1:]))) if is_in_section else shape


def _is_name(text: str) -> bool:
    """Whether a link's text may name an article or a section: it has letters, and is not a pager's."""
    return any(map(str.isalpha, text)) and not pager_label(text)


def _article_urls(anchors: list[IndexAnchor], dated: set[str]) -> set[str]:
    """The page teaches its site's shapes: addresses like those under headlines are articles, whatever their text."""
    sizes: dict[str, int] = defaultdict(int)
    for anchor in anchors:
        sizes[anchor.url] = max(sizes[anchor.url], size_of(anchor.text), size_of(anchor.element.get("title", "")))
    shapes = {url: _article_shape(url) for url in sizes}
    worded = Counter(shapes[url] for url, size in sizes.items() if size)
    headlined = Counter(shapes[url] for url, size in sizes.items() if size >= HEADLINE_SIZE or (size and url in dated))

    def is_article(url: str) -> bool:
        if addresses.is_home(url) or addresses.is_archive(url):
            return False
        if sizes[url] >= HEADLINE_SIZE:
            return not addresses.looks_like_listing(url) or addresses.has_id(url) or headlined[shapes[url]] > 2
        if 2 * headlined[shapes[url]] > max(worded[shapes[url]], 2 * (url in dated)):
            return not addresses.looks_like_listing(url)
        is_menu = worded[shapes[url]] > 2 and not headlined[shapes[url]] and not addresses.date_in_address(url)
        return addresses.looks_like_article(url) and not is_menu

    return set(filter(is_article, sizes))


def _briefly_named(anchors: list[IndexAnchor]) -> set[str]:
    """On a page without one long headline: the largest group of numbered addresses, each on a line of its own."""
    lines = Counter(anchor.line for anchor in anchors)
    groups: dict[AddressShape, set[str]] = defaultdict(set)
    for anchor in anchors:
        is_in_menu = lines[anchor.line] > 1 or any(
            box.part is ElementRole.ASIDE for box in islice(anchor.box.outward(), 4)
        )
        if not is_in_menu and _is_name(anchor.text) and addresses.may_be_article(anchor.url):
            groups[_article_shape(anchor.url)].add(anchor.url)
    return max(groups.values(), key=len, default=set())


def _may_be_section(anchor: IndexAnchor, page_url: str) -> bool:
    """Later pages of a list are the pager's business, which stops where the site file says."""
    if addresses.is_archive(anchor.url) or (anchor.text and not _is_name(anchor.text)):
        return False
    stem, number = split_page_number(anchor.url)
    return number is None or bool(anchor.text) or stem != split_page_number(page_url)[0]


def _section(shown: NewsPage, own_names: list[str], words: NewsVocabulary) -> str:
    """The breadcrumb's subject, or what the menu calls this page, the start of its title, or its heading."""
    named = find_section(shown.layout, shown.metadata, "", len(shown.layout.lines), words)
    pieces = _TITLE_PIECES.split(shown.metadata.title)
    headings = (
        line.text
        for line in shown.layout.lines
        if not line.link_size and (line.box.tag == "h1" or (line.box.tag in HEADINGS and line.text == pieces[0]))
    )
    # A title may wrap the name in a phrase, such as "Posts filed under …", which the declared title leaves out.
    declared = shown.metadata.first("og:title")
    bare = [declared] if len(pieces) > 1 and declared in pieces[0] else []
    return named or first_section([*own_names, *bare, *pieces[: len(pieces) - 1], *headings], words)


def _main_list(articles: list[IndexAnchor], page_url: str) -> set[str]:
    """The articles in the page's own folder, or else those whose markup is the commonest."""
    folder = page_url.partition("?")[0].rpartition("/")[0] + "/"
    inside = [anchor for anchor in articles if folder.count("/") > 3 and anchor.url.startswith(folder)]
    groups: dict[tuple[object, ...], set[str]] = defaultdict(set)
    for anchor in inside or articles:
        around = list(islice(anchor.box.outward(), 5))
        if not any(box.part is ElementRole.ASIDE for box in around[1:]):
            groups[(*(box.tag for box in around), *(box.element.get("class") for box in around[2:]))].add(anchor.url)
    largest = max(groups.values(), key=len, default=set())
    return {anchor.url for anchor in inside} if 0 < len(inside) < len(articles) else largest


def _day_beside(anchor: IndexAnchor, layout: LineLayout, clock: PageClock) -> date | None:
    """The date in the link's own row or card. One inside the headline does not count."""
    for box in anchor.box.outward():
        lines = layout.lines[box.start : min(box.end, box.start + MAX_CARD_LINES + 1)]
        if len(lines) > MAX_CARD_LINES or sum(line.link_size >= HEADLINE_SIZE for line in lines) > 1:
            break
        if size_of(anchor.text) < HEADLINE_SIZE and sum(line.link_size for line in lines) > size_of(anchor.text):
            break  # a menu, or the section's name before a headline
        for text in (line.text.replace(anchor.text, " ") if anchor.text else "" for line in lines):
            is_date = size_of(text) <= MAX_DATE_LINE_SIZE and "。" not in text and _DIGIT.search(text)
            if is_date and (moments := find_moments(text, clock.now, clock.zone)):
                return moments[-1].at.date()
    return None
