"""When an article was published. A date that the page does not state as such is never taken."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import datetime, time, timedelta, tzinfo

from gleanery.news.articles.lines import Layout, Line, size_of
from gleanery.news.articles.metadata import Metadata
from gleanery.news.articles.teasers import HEADLINE_SIZE
from gleanery.news.articles.vocabulary import Vocabulary
from gleanery.news.discovery.addresses import date_in_address
from gleanery.page.parse import Page
from gleanery.text.dates import find_moments, parse_datetime

FIRST_YEAR = 1990  # earlier dates are placeholders, such as 1970-01-01
MAX_WORDS_BESIDE_DATE = 70  # characters; a longer line is a caption or a sentence that mentions a day

_DECLARED = (
    "article:published_time", "ld:datepublished", "datepublished", "pubdate", "publishdate", "publish_date",
    "publish-date", "publication_date", "og:published_time", "og:release_date", "published_time", "pubtime",
    "bytedance:published_time", "weibo:article:create_at", "parsely-pub-date", "sailthru.date", "dc.date.issued",
    "dcterms.issued", "citation_publication_date", "article.published", "firstpublishedtime", "dc.date", "date",
)  # fmt: skip
_IN_SCRIPT = re.compile(
    r"""(?:datePublished|pub(?:lish(?:ed)?)?_?(?:[Tt]ime|[Dd]ate|[Aa]t))["']?\s*[:=]\s*["']?([^"',;}]{8,35})"""
)
_HAS_YEAR = re.compile(r"(?:19|20)\d\d")
_DAY_WORDS = re.compile(r"\d|刚刚|昨天|前天|yesterday|ago", re.IGNORECASE)
_WEEKDAY = re.compile(r"\s*(?:星期|农历)")


@dataclass(frozen=True)
class Published:
    at: datetime
    has_time: bool
    text: str
    is_relative: bool = False
    """Counted from the fetch, as with "3 hours ago", so it moves a little with each fetch."""
    is_shown: bool = False
    """A date stands by the headline, where a reader sees it."""


@dataclass(frozen=True)
class Clock:
    zone: tzinfo
    """Of times that are shown without one."""
    now: datetime | None = None
    """When the page was fetched. Without it, relative dates and those without a year are not read."""


def find_published(
    page: Page, layout: Layout, near: list[Line], far: list[Line], metadata: Metadata, words: Vocabulary, clock: Clock
) -> Published | None:
    """What is shown beats what is declared, which on many sites is when the file was last generated."""
    declared = next(_read_all(metadata.values(*_DECLARED), clock), None)
    shown = sorted(_shown(layout, near, far, words, _clock_for_years(page, declared, clock)), key=lambda pair: pair[0])
    stated = next((each for _, each in shown if not each.is_relative), None)
    if stated and declared:
        found: Published | None = _reconciled(stated, declared, [each for rank, each in shown if rank < 3])
    else:
        found = stated or declared or next(_read_all(_marked(near, page), clock), None)
    found = found or next((each for _, each in shown), None)
    return replace(found, is_shown=bool(shown)) if found else None


def read_published(text: str, clock: Clock) -> Published | None:
    return next(_read_all([text], clock), None)


def _read_all(texts: list[str], clock: Clock) -> Iterator[Published]:
    for text in texts:
        at = parse_datetime(text, clock.now, clock.zone)
        if isinstance(at, datetime) and _is_plausible(at, clock):
            yield Published(at, at.time() != time(), text, not _HAS_YEAR.search(text) and not text.isdigit())


def _is_plausible(at: datetime, clock: Clock) -> bool:
    return at.year >= FIRST_YEAR and (clock.now is None or at <= clock.now + timedelta(days=2))


def _clock_for_years(page: Page, declared: Published | None, clock: Clock) -> Clock:
    """The declared date or the address supplies the year that `05-13 09:16` lacks."""
    day = declared.at.date() if declared else date_in_address(page.url)
    return Clock(clock.zone, clock.now or (datetime.combine(day, time.max, clock.zone) if day else None))


def _shown(
    layout: Layout, near: list[Line], far: list[Line], words: Vocabulary, clock: Clock
) -> Iterator[tuple[int, Published]]:
    """Each date with its rank: labelled ones first."""
    for is_near, lines in ((True, near), (False, far)):
        for line in lines:
            if not _DAY_WORDS.search(line.text):
                continue
            previous = layout.lines[line.number - 1] if line.number else line
            for moment in find_moments(line.text, clock.now, clock.zone):
                text, rest = line.text[moment.start : moment.end], line.text[moment.end :]
                before = line.text[: moment.start] or (previous.text if previous.size < 30 else "")
                if words.other_date.search(before) or not _is_plausible(moment.at, clock):
                    continue
                is_labelled = words.date_label.search(before) is not None
                is_byline = words.any_label.search(line.text) is not None
                if not is_labelled and not is_byline:
                    is_in_list = previous.is_link and previous.size > 40 and previous.box.parent is line.box.parent
                    is_in_words = len(line.text) - len(text) > MAX_WORDS_BESIDE_DATE or _is_in_sentence(line, rest)
                    is_todays = _WEEKDAY.match(rest) and not moment.has_time
                    if not is_near or is_in_list or is_in_words or is_todays or _is_listed(line, text):
                        continue
                found = Published(moment.at, moment.has_time, text, not _HAS_YEAR.search(text))
                yield (0 if is_labelled and is_near else 1 if is_near else 2 if is_labelled else 3), found


def _is_listed(line: Line, date: str) -> bool:
    """The date of a linked headline. Blogs link the date itself, and the author."""
    return line.link_size > max(size_of(date) + 6, HEADLINE_SIZE) and line.link_size > 0.6 * line.size


def _is_in_sentence(line: Line, rest: str) -> bool:
    return "。" in line.text or rest.startswith(("，", "电", "讯", "起", "至", "上午", "下午"))


def _reconciled(stated: Published, declared: Published, shown: list[Published]) -> Published:
    """Where both mean one moment, the declared one has the zone and the shown one the publisher's day."""
    for each in shown:
        if not each.is_relative and each.at.date() == declared.at.date():
            is_same_clock = each.at.time().replace(second=0) == declared.at.time().replace(second=0, microsecond=0)
            is_exact = declared.has_time and (not each.has_time or not is_same_clock or declared.at.utcoffset())
            return declared if is_exact else each
    local = declared.at.astimezone(stated.at.tzinfo)
    if declared.has_time and local.date() == stated.at.date() and not stated.has_time:
        return Published(local, True, declared.text)
    return stated


def _marked(near: list[Line], page: Page) -> list[str]:
    """Machine-readable times by the headline, then the page's own data if it has one such date and no other."""
    boxes = dict.fromkeys(line.box.element for line in near)
    times = [stamp for box in boxes for each in box.iter("time") if (stamp := each.get("datetime"))]
    scripted = {found[1] for script in page.root.iter("script") for found in _IN_SCRIPT.finditer(script.text or "")}
    return times + (list(scripted) if len(scripted) == 1 else [])
