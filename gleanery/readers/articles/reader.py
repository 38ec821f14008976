"""The reader of news sites: what kind of page a snapshot is, where it leads, and the article on it."""

import re
from collections.abc import Sequence
from dataclasses import replace
from datetime import date, datetime, timedelta
from itertools import islice
from urllib.parse import urljoin, urlsplit
from zoneinfo import ZoneInfo

from gleanery.crawl.navigation.clicks import Clicker
from gleanery.crawl.navigation.error_pages import verdict
from gleanery.crawl.navigation.link_settings import pinned_links
from gleanery.crawl.navigation.list_views import is_reordering
from gleanery.crawl.navigation.pagers import find_pager
from gleanery.crawl.navigation.subrequests import fetched_links, frame_links, redirect_links
from gleanery.crawl.reading import (
    NO_HINTS,
    Extraction,
    GroupHints,
    Link,
    NeededFiles,
    PageKind,
    Reading,
    Role,
    SavedFiles,
    Snapshot,
)
from gleanery.crawl.request import Request
from gleanery.images.shown_page import shown_page
from gleanery.messages import Message
from gleanery.omissions import report_omission
from gleanery.page.charset import decode
from gleanery.page.embedded import read_json
from gleanery.page.fingerprint import data_fingerprint
from gleanery.page.parse import Page, parse_page
from gleanery.page.scripts import with_written_values
from gleanery.page.structure import structure_of
from gleanery.project.folder import Project
from gleanery.project.partition import Partition
from gleanery.readers.articles.corrections import completed_by_template, corrected
from gleanery.readers.articles.discovery.addresses import is_home, may_be_article, skipped_words, untracked
from gleanery.readers.articles.discovery.article_links import ArticleLink, is_recent
from gleanery.readers.articles.discovery.embedded import json_leads, markup_leads, script_leads
from gleanery.readers.articles.discovery.feeds import Feed, announced_feeds, read_feed
from gleanery.readers.articles.discovery.index_page import read_index, trail_sections
from gleanery.readers.articles.discovery.multipage import ArticlePaging, find_paging
from gleanery.readers.articles.embedded_body import entry_article
from gleanery.readers.articles.kind import NewsPageKind
from gleanery.readers.articles.lines import size_of
from gleanery.readers.articles.marks import SUMMARY
from gleanery.readers.articles.model import Article
from gleanery.readers.articles.published import PageClock
from gleanery.readers.articles.read import NewsPage, read_news_page
from gleanery.readers.articles.sections import first_section
from gleanery.readers.articles.teasers import HEADLINE_SIZE, MIN_TEASERS, is_headline_link
from gleanery.readers.articles.vocabulary import compile_vocabulary
from gleanery.storage.code_stamp import code_stamp
from gleanery.templates.overrides import Overrides
from gleanery.text.glyph_codes import UNREAD_GLYPH

SETTLES_AFTER = timedelta(days=2)  # nearly all corrections are made on the first day
LEADS_PER_PAGE = 50  # a feed or sitemap has no pages, so `back_pages` counts this many of its entries as one
MAX_SITEMAP_SECTIONS = 50  # of a sitemap's addresses that are unlike articles', the shortest are tried as sections


class NewsReader:
    def __init__(self, project: Project, partition: Partition) -> None:
        domain, site = project.domain_of(partition), partition.site
        self.words = compile_vocabulary(domain)
        self.zone = ZoneInfo(site.timezone)
        self._site = site
        self._overrides = Overrides(project, partition)
        self._starts = {Request(url).key for url in partition.start_urls}
        # One who starts at a feed or a section has not asked for the whole site.
        homes = [urlsplit(url).netloc for url in partition.start_urls if is_home(url)]
        self._whole_hosts = {*homes, *site.hosts} if homes else set()
        settings = site.model_dump_json(include={"timezone", "news", "hosts"})
        self.version = data_fingerprint(
            code_stamp(__name__), domain.version, self._overrides.version, settings, sorted(self._starts)
        )

    def __call__(self, snapshot: Snapshot, files: SavedFiles, hints: GroupHints = NO_HINTS) -> Reading:
        clock = PageClock(self.zone, snapshot.changed_at.astimezone(self.zone))
        if feed := read_feed(snapshot.body, snapshot.url, snapshot.content_type, clock) or _json_feed(snapshot):
            return self._feed(feed, snapshot)
        page = parse_page(snapshot.body, snapshot.url, snapshot.content_type)
        if not isinstance(page, Page):
            return Reading(PageKind.UNREADABLE, note=page.reason)
        needed = NeededFiles(files)
        clicker = Clicker(with_written_values(shown_page(page, needed.fetch)), snapshot.request, files)
        reading = self._page(clicker, snapshot, clock, hints)
        links = (*pinned_links(clicker, self._overrides.links(clicker.page)), *reading.links)
        return replace(
            reading, links=links, files=needed.requests(clicker.needed_files), structure=structure_of(page.source)
        )

    def _page(self, clicker: Clicker, snapshot: Snapshot, clock: PageClock, hints: GroupHints) -> Reading:
        shown = read_news_page(clicker.page, self.words, clock)
        is_start = snapshot.request.key in self._starts
        article, fields = shown.article, self._overrides.fields(clicker.page)
        if hints.fields:
            article = completed_by_template(article, hints.fields, self.words, clock)
        if hints.kind is PageKind.LIST and "text" not in fields:
            listing = self._index(clicker, shown, snapshot, clock)
            return replace(listing, kind=PageKind.LIST) if listing.record_count or not is_start else listing
        if hints.kind_by_address is PageKind.OTHER and not (fields or shown.is_announced):
            return Reading(PageKind.OTHER, note=Message("reading.own_page"))
        has_content = bool(article.title and (article.text or article.images))
        is_sibling = PageKind.DETAIL in (hints.kind, hints.kind_by_address) and has_content
        if fields:
            article = replace(corrected(article, fields, snapshot.url, self.words, clock), pinned=sorted(fields))
        if shown.kind is NewsPageKind.FORUM and not is_start and "text" not in fields:
            return Reading(PageKind.OTHER, note=Message("reading.forum"))
        paging = find_paging(shown.layout, clicker)
        is_last_words = (paging.is_later_page or paging.is_numbered) and _is_last_words(shown, paging)
        if is_last_words:
            paging = replace(paging, is_later_page=True)
        if shown.kind is NewsPageKind.ARTICLE or is_sibling or is_last_words or ("text" in fields and article.title):
            reading = _article(article, paging, snapshot)
            for fault in clicker.page.font_faults if UNREAD_GLYPH in article.title + article.text else ():
                report_omission(Message("reading.unread_digits", glyph=UNREAD_GLYPH, cause=fault))
            if is_start:
                listing = self._index(clicker, shown, snapshot, clock)
                is_list = listing.record_count and not article.published_at
                return listing if is_list else replace(reading, links=(*reading.links, *listing.links))
            if urlsplit(snapshot.url).netloc in self._whole_hosts and not paging.is_later_page:
                reading = replace(reading, links=(*reading.links, *trail_sections(shown, clicker, self.words)))
            refusal = None if article.published_at else verdict(clicker.page)
            # A short article about an outage has the site's menus around it, and a wall has not.
            is_refused = refusal and (refusal.kind is PageKind.DEAD or len(shown.layout.links) < MIN_TEASERS)
            return refusal if refusal and is_refused else reading
        listing = self._index(clicker, shown, snapshot, clock)
        has_way_on = listing.record_count or any(link.role is Role.PART for link in listing.links)
        return listing if has_way_on else verdict(clicker.page) or listing

    def _index(self, clicker: Clicker, shown: NewsPage, snapshot: Snapshot, clock: PageClock) -> Reading:
        page, index = clicker.page, read_index(shown, clicker, self.words, clock)
        leads = [*index.leads, *markup_leads(page)]
        links = [Link(Request(url), Role.SECTION, "feed") for url in announced_feeds(page)]
        if len(leads) < MIN_TEASERS:
            leads += script_leads(page)
            links += [*redirect_links(clicker), *frame_links(clicker, bool(leads)), *fetched_links(clicker)]
        pager, first_day = find_pager(clicker, index.article_links), self._first_day(snapshot)
        last_day = next(
            (lead.day for lead in reversed(index.main) if lead.day), None
        )  # an old item may be pinned first
        if leads and pager.number < self._site.news.back_pages and is_recent(last_day, first_day):
            links += (_counted(link, pager.number + 1) for link in pager.links)
        onward, folder = {link.request.key for link in pager.links}, snapshot.url.rpartition("/")[0]
        # A later page has the first one's menus. A numbered address on it may yet be a briefly named article.
        for anchor in (
            each for each in index.sections if pager.number == 1 or (each.text and may_be_article(each.url))
        ):
            role = Role.SECTION if leads or anchor.url.startswith(folder) else Role.EXPLORE
            if (request := Request(anchor.url)).key not in onward and not is_reordering(anchor.url, snapshot.url):
                links.append(Link(request, role, anchor.text))
        if snapshot.request.key in self._starts and snapshot.url.count("/") <= 3:
            links.append(Link(Request(urljoin(snapshot.url, "/robots.txt")), Role.SECTION, "sitemaps"))
            if len(index.sections) < MIN_TEASERS:  # without a menu, little else leads on
                links.append(Link(Request(urljoin(snapshot.url, "/sitemap.xml")), Role.SECTION, "sitemap"))
        return replace(_listing(leads, links, first_day), pager=pager.position if leads else None)

    def _feed(self, feed: Feed, snapshot: Snapshot) -> Reading:
        if feed.error:
            return Reading(PageKind.UNREADABLE, note=feed.error, omissions=(feed.error,))
        leads = [
            replace(lead, section=first_section([lead.section], self.words))
            for lead in feed.leads[: self._site.news.back_pages * LEADS_PER_PAGE]
            if not skipped_words(lead.url, self.words.skipped_path)
        ]
        links = [Link(Request(url), Role.SECTION, "sitemap") for url in feed.sitemaps]
        others = (url for url in feed.pages if not skipped_words(url, self.words.skipped_path))
        links += (Link(Request(url), Role.SECTION) for url in islice(others, MAX_SITEMAP_SECTIONS))
        return _listing(leads, links, self._first_day(snapshot))

    def _first_day(self, snapshot: Snapshot) -> date | None:
        days = self._site.news.back_days
        return (snapshot.changed_at.astimezone(self.zone) - timedelta(days=days)).date() if days else None


def _is_last_words(shown: NewsPage, paging: ArticlePaging) -> bool:
    """Too few to be an article by themselves. An index's last page may be as bare, with a headline or two."""
    article = shown.article
    if shown.kind is not NewsPageKind.OTHER or not (article.text or article.images):
        return False
    listed = [line.text for line in shown.layout.lines if is_headline_link(line)]
    is_headed = size_of(article.title) >= HEADLINE_SIZE and article.title not in listed
    return is_headed or (paging.is_later_page and not listed)


def _counted(link: Link, number: int) -> Link:
    """A page that is asked for by an offset or a cursor cannot tell its own number, which `back_pages` needs."""
    numbers = re.findall(r"\d+", link.request.url.split("/", 3)[-1])
    is_numbered = link.request.page or str(number) in numbers
    return link if is_numbered else replace(link, request=replace(link.request, page=number))


def _json_feed(snapshot: Snapshot) -> Feed | None:
    if (
        snapshot.body.lstrip()[:1] == b"<"
        or (value := read_json(decode(snapshot.body, snapshot.content_type)[0])) is None
    ):
        return None
    return Feed(list(json_leads(value, snapshot.url)))


def _article(article: Article, paging: ArticlePaging, snapshot: Snapshot) -> Reading:
    links = (Link(paging.following, Role.PART, Message("crawl.next_page")),) if paging.following else ()
    time = "" if article.is_time_relative else article.published_at
    facts = (article.title, article.text, time, article.author, article.source, article.images, *article.marks)
    fingerprint = data_fingerprint(*facts, [link.request.key for link in links])
    is_new = article.published_at and snapshot.fetched_at - datetime.fromisoformat(article.published_at) < SETTLES_AFTER
    stored = article.to_stored()
    extraction = Extraction(part=stored) if paging.is_later_page else Extraction(article=stored)
    shown = {"published_at": article.published_text, "author": article.author, "section": article.section}
    # An undated page may be an error notice in the site's frame, so it teaches nothing.
    sure = {name: text for name, text in shown.items() if text and article.published_at}
    doubts = () if paging.is_later_page else tuple(name for name in shown if not getattr(article, name))
    return Reading(
        PageKind.DETAIL, links, extraction, fingerprint, is_settled=not is_new, sure_fields=sure, doubts=doubts
    )


def _listing(leads: Sequence[ArticleLink], onward: Sequence[Link], first_day: date | None) -> Reading:
    """A list whose articles are all too old is still a list, and is watched for new ones."""
    if not leads:
        return Reading(PageKind.OTHER, tuple(onward))
    recent = [(Request(untracked(lead.url)), lead) for lead in leads if is_recent(lead.day, first_day)]
    links = (*(Link(request, Role.RECORD, lead.text) for request, lead in recent), *onward)
    told = [
        [request.key, lead.section, lead.published_at] for request, lead in recent if lead.section or lead.published_at
    ]
    fingerprint = data_fingerprint([(lead.url, lead.text, lead.section) for lead in leads])
    extraction = Extraction(leads=told)
    if carried := {request.key: entry_article(lead) for request, lead in recent if lead.markup and lead.text}:
        extraction["entries"] = {key: entry.to_stored() for key, entry in carried.items()}
        extraction["whole_entries"] = [key for key, entry in carried.items() if SUMMARY not in entry.marks]
        fingerprint = data_fingerprint(fingerprint, [entry.get("text") for entry in extraction["entries"].values()])
    return Reading(PageKind.LIST, links, extraction, fingerprint, record_count=len(leads))
