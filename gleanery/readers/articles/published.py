"""When an article was published. A date that the page does not state as such is never taken."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, time, timedelta, timezone, tzinfo
from enum import IntEnum, auto
from operator import itemgetter

from gleanery.page.metadata import Metadata
from gleanery.page.parse import Page
from gleanery.readers.articles.discovery.addresses import date_in_address
from gleanery.readers.articles.element_roles import ElementRole
from gleanery.readers.articles.lines import HEADINGS, Line, LineLayout, size_of
from gleanery.readers.articles.teasers import HEADLINE_SIZE, is_headline_link
from gleanery.readers.articles.vocabulary import NewsVocabulary
from gleanery.text.dates import NO_LOCALE, DateLocale, Moment, find_moments, parse_datetime
from gleanery.text.normal import has_han

FIRST_YEAR = 1990  # earlier dates are placeholders, such as 1970-01-01
MAX_LABEL_SIZE = 30
MAX_WORDS_BESIDE_DATE = 70  # characters; a longer line is a caption or a sentence that mentions a day

_DECLARED = (
    "article:published_time", "ld:datepublished", "datepublished", "pubdate", "publishdate", "publish_date",
    "publish-date", "publication_date", "og:published_time", "og:release_date", "published_time", "pubtime",
    "bytedance:published_time", "weibo:article:create_at", "parsely-pub-date", "sailthru.date", "dc.date.issued",
    "dcterms.issued", "citation_publication_date", "article.published", "firstpublishedtime",
    "og:time", "dc.date", "date",
)  # fmt: skip
_IN_SCRIPT = [
    re.compile(name + r"""["']?\s*[:=]\s*["']?([^"',;}]{8,35})""")
    for name in (
        r"(?:datePublished|pub(?:lish(?:ed)?)?_?(?:[Tt]ime|[Dd]ate|[Aa]t))",
        r"\b(?:(?:create|post|release)_?[Tt]ime|var ct)",
    )
]
_WRITTEN = re.compile(r"""document\.write(?:ln)?\((?:\w+\()?["']([^"'<]{8,35})["']""")
_DAY_WORDS = re.compile(r"\d|月.{1,3}日|刚刚|昨天|前天|yesterday|ago", re.IGNORECASE)
_PERMALINK = re.compile(r"/(20\d\d/\d\d/\d\d)/[a-z]+(?:-[a-z0-9]+){2}")
_MONTH_AND_DAY = re.compile(r"\d\d? ?[-/月]|[A-Z][a-z]+\.? \d")
_RUN_TOGETHER = re.compile(r"^(20\d\d) ?([01]\d) ?/ ?([0-3]\d) ?")  # a calendar leaf: year, month/day, time
_SHORT_YEAR = re.compile(r"(?<![\d/.-])(?=[0-3]\d-[01]\d-[0-3]\d \d\d?:\d\d)")
_ROC_YEAR = re.compile(r"(?<![\w/.-])(?=1[0-3]\d([-/.])[01]\d\1[0-3]\d(?![\d/.-]))")
_SHORT_YEAR_FIRST = re.compile(r"\d\d-\d\d?-\d")
_SHORT_YEAR_LAST = re.compile(r"(?<![\d/])(\d\d?/\d\d?/)(?=[0-3]\d(?![\d/]))")
_MINUTE = timedelta(minutes=1)
_ZONES_H = (-12, 14)  # the offsets of the world's last and first zones
_GOES_ON = re.compile("[，电讯起至前]|[上下]午(?! ?\\d)")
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
class PageClock:
    zone: tzinfo
    """Of times that are shown without one."""
    now: datetime | None = None
    """When the page was fetched. Without it, relative dates and those without a year are not read."""
    locale: DateLocale = NO_LOCALE

    def with_order(self, is_day_first: bool | None) -> "PageClock":
        return replace(self, locale=replace(self.locale, is_day_first=is_day_first))


class _Rank(IntEnum):
    LABELLED_NEAR = auto()
    NEAR = auto()
    LABELLED_FAR = auto()
    IN_FAR_BYLINE = auto()
    UPDATED = auto()  # many sites have no other word for their only date
    IN_BODY = auto()  # an opening line may date the report that the article quotes


def find_published(
    page: Page,
    layout: LineLayout,
    near: list[Line],
    far: list[Line],
    body: list[Line],
    metadata: Metadata,
    words: NewsVocabulary,
    clock: PageClock,
) -> Published | None:
    """What is shown beats what is declared, which on many sites is when the file was last generated."""
    declared = next(_read_all(metadata.values(*_DECLARED), clock), None)
    if declared:  # it knows better than the page's language what 05/06/2024 means
        clock = clock.with_order(None)
    known_day = declared.at.date() if declared else date_in_address(page.url)
    shown = sorted(_shown(layout, near, far, set(body), words, clock, known_day), key=itemgetter(0))
    best = next((max(rank, _Rank.NEAR) for rank, each in shown if not each.is_relative), _Rank.NEAR)
    stated = [each for rank, each in shown if not each.is_relative and rank <= best < _Rank.UPDATED]
    is_local = has_han(metadata.title)  # Chinese pages keep one zone, and often mark their local time as UTC
    found: Published | None
    if stated and declared:
        found = _reconciled(stated, declared, is_local)
    else:
        found = next(iter(stated), declared) or next(_read_all([*_marked(near), *_scripted(page)], clock), None)
    if stated and found is stated[0]:  # a <time> element may hold the instant of the day that it shows
        marked = (each for each in _read_all(_marked([*near, *far]), clock) if is_on_day(each, stated[0]))
        exact = next(marked, None)
        found = _reconciled(stated[:1], exact, is_local) if exact else found
    found = found or next((each for _, each in shown), None) or _in_permalink(page, metadata, clock)
    if found and is_local and found.at.utcoffset() == timedelta():
        found = replace(
            found, at=found.at.astimezone(clock.zone) if found.has_time else found.at.replace(tzinfo=clock.zone)
        )
    return replace(found, is_shown=bool(shown)) if found else None


def closing_date(layout: LineLayout, body: list[Line], words: NewsVocabulary, clock: PageClock) -> Published | None:
    """For a page with no other: the date that signs a notice, or a labelled one in the body's last line."""
    for line in layout.lines[body[-1].number : body[-1].number + 2] if body else ():
        if line.link_size or line.size > 2 * MAX_WORDS_BESIDE_DATE or "。" in line.text:
            continue
        previous = layout.lines[max(0, line.number - 1)]
        for moment in _moments(line.text, None, clock):
            before, text = line.text[: moment.start], line.text[moment.start : moment.end]
            label = words.date_label.search(before)
            is_labelled = label and len(label[0].rstrip(":： ")) > 2 and not words.other_date.search(before)
            is_signature = text == line.text and not previous.text.endswith((":", "：")) and line.box.tag != "td"
            is_own = line is body[-1] or line.box.part is not ElementRole.COMMENTS
            if (is_labelled or is_signature) and is_own and _is_plausible(moment.at, clock):
                return Published(moment.at, moment.has_time, text)
    return None


def read_published(text: str, clock: PageClock) -> Published | None:
    return next(_read_all([text], clock), None)


def _read_all(texts: list[str], clock: PageClock) -> Iterator[Published]:
    for text in texts:
        moment = next(iter(_moments(text, clock.now, clock)), None)
        at = moment.at if moment else parse_datetime(text, clock.now, clock.zone)
        if isinstance(at, datetime) and _is_plausible(at, clock):
            yield Published(at, at.time() != time(), text, moment is not None and not moment.has_year)


def _moments(text: str, now: datetime | None, clock: PageClock) -> list[Moment]:
    """In a zone that we do not know the day is near enough, but the time would be wrong by hours."""
    return [
        replace(each, at=datetime.combine(each.at, time(), clock.zone), has_time=False) if each.unknown_zone else each
        for each in find_moments(text, now, clock.zone, clock.locale)
    ]


def _is_plausible(at: datetime, clock: PageClock) -> bool:
    return at.year >= FIRST_YEAR and (clock.now is None or at <= clock.now + timedelta(days=2))


def _shown(
    layout: LineLayout,
    near: list[Line],
    far: list[Line],
    body: set[Line],
    words: NewsVocabulary,
    clock: PageClock,
    known_day: date | None,
) -> Iterator[tuple[_Rank, Published]]:
    """The declared date or the address supplies the year that `05-13 09:16` lacks, if it is of that day."""
    now = clock.now or (datetime.combine(known_day, time.max, clock.zone) if known_day else None)
    for shown in (*near, *far):
        if not _DAY_WORDS.search(shown.text):
            continue
        previous, is_near = layout.lines[max(0, shown.number - 1)], shown in near
        if not (
            is_near or words.any_label.search(shown.text) or words.date_word.search(f"{previous.text}\n{shown.text}")
        ):
            continue  # far from the headline only a labelled date counts, and lists of other articles have many
        line = replace(shown, text=_with_full_years(shown.text, words, clock.locale))
        for moment in _moments(line.text, now, clock):
            at, text = moment.at, line.text[moment.start : moment.end]
            is_relative = not moment.has_year or _SHORT_YEAR_FIRST.match(text) is not None
            if is_relative and known_day and _MONTH_AND_DAY.match(text) and f"{at:%m%d}" == f"{known_day:%m%d}":
                at, is_relative = at.replace(year=known_day.year), False
            if is_relative and not (clock.now and (moment.has_time or _DAY_WORDS.search(text))):
                continue
            if (rank := _rank(line, previous, moment, is_near, words)) and _is_plausible(at, clock):
                is_quoted = rank is _Rank.NEAR and shown in body and not moment.has_time and text != line.text
                yield _Rank.IN_BODY if is_quoted else rank, Published(at, moment.has_time, text, is_relative)


def _with_full_years(text: str, words: NewsVocabulary, locale: DateLocale) -> str:
    """Spell out the forms that are dates only in a byline: elsewhere 113-05-13 may be a room's number."""
    if has_han(text):  # Chinese puts the year first
        text = _SHORT_YEAR.sub("20", text)
    elif locale.is_day_first is not None:
        text = _SHORT_YEAR_LAST.sub(r"\g<1>20", text)
    if (found := _ROC_YEAR.search(text)) and (locale.country == "TW" or words.date_label.search(text[: found.start()])):
        text = _ROC_YEAR.sub("民國", text)
    return _RUN_TOGETHER.sub(r"\1/\2/\3 ", text)


def _rank(line: Line, previous: Line, moment: Moment, is_near: bool, words: NewsVocabulary) -> _Rank | None:
    """None for a day that a sentence mentions, the date of another article, or the clock in the page's header."""
    text, rest = line.text[moment.start : moment.end], line.text[moment.end :]
    before = line.text[: moment.start] or (previous.text if previous.size < MAX_LABEL_SIZE else "")
    is_byline = words.any_label.search(line.text) is not None
    is_sentence = len(line.text) - len(text) > MAX_WORDS_BESIDE_DATE or "。" in line.text or _GOES_ON.match(rest)
    if words.other_date.search(before) or (is_sentence and not is_byline):
        return None
    if words.update_date.search(before):
        return _Rank.UPDATED if is_near else None
    if label := words.date_label.search(before):
        if is_near and len(label[0].rstrip(":： ")) <= 2:  # a bare 时间 may as well be an event's
            return _Rank.NEAR
        return _Rank.LABELLED_NEAR if is_near else _Rank.LABELLED_FAR
    if is_byline:
        return _Rank.NEAR if is_near else _Rank.IN_FAR_BYLINE
    is_todays = _WEEKDAY.match(rest) and not moment.has_time and not _is_headline(previous)
    return _Rank.NEAR if is_near and not is_todays and not _is_listed(line, previous, text) else None


def _is_headline(line: Line) -> bool:
    """A site's name above its clock is a heading too, but short or a link."""
    return line.box.tag in HEADINGS and line.size >= HEADLINE_SIZE and not line.link_size


def _is_listed(line: Line, previous: Line, text: str) -> bool:
    """The date of a linked headline. Blogs link their own headline, the date itself and the author."""
    linked = line.link_size - size_of(text) * (line.link_size >= line.size)
    if linked > HEADLINE_SIZE + 6 and line.link_size > line.size / 2:
        return True
    return (
        is_headline_link(previous) and previous.box.tag in ("td", "li", "dt") and previous.box.parent is line.box.parent
    )


def _reconciled(stated: list[Published], declared: Published, is_local: bool) -> Published:
    """Where both mean one moment, the declared one has the zone and the shown one the publisher's day."""
    first = stated[0]
    if not declared.has_time:
        return first
    local = replace(declared, at=declared.at.astimezone(first.at.tzinfo))
    if is_local:
        is_same = abs(local.at - first.at) < _MINUTE if first.has_time else local.at.date() == first.at.date()
        # UTC with the day that is shown may well be local time, wrongly marked.
        is_mismarked = declared.at.utcoffset() == timedelta() and declared.at.date() == first.at.date()
        return local if is_same else declared if is_on_day(declared, first) and not is_mismarked else first
    is_update = first.at - declared.at > timedelta(days=2)  # evergreen articles show when they were last revised
    if is_update or any(each.at.date() == declared.at.date() for each in stated):
        return declared
    if is_on_day(declared, first):
        return local if local.at.date() == first.at.date() else declared
    # The gap between the clock shown and the instant declared is the publisher's zone.
    quarters, rest = divmod(first.at.replace(tzinfo=UTC) - declared.at + _MINUTE, 15 * _MINUTE)
    if first.has_time and rest <= _MINUTE and abs(quarters) <= 14 * 4:
        return replace(declared, at=declared.at.astimezone(timezone(quarters * 15 * _MINUTE)))
    return first


def is_on_day(instant: Published, day: Published) -> bool:
    """Whether one has a time and the other has none, and they agree in some zone."""
    first, last = ((instant.at.astimezone(UTC) + timedelta(hours=hours)).date() for hours in _ZONES_H)
    return instant.has_time and not day.has_time and first <= day.at.date() <= last


def _in_permalink(page: Page, metadata: Metadata, clock: PageClock) -> Published | None:
    """`/2024/05/13/the-headline` is the day of publication by definition. Other dated folders need not be."""
    found = _PERMALINK.search(metadata.first("canonical", "og:url") or page.url)
    return read_published(found[1], clock) if found else None


def _marked(lines: list[Line]) -> list[str]:
    """The machine-readable times in these lines, and the dates that a script in one of them writes out."""
    boxes = dict.fromkeys(line.box.element for line in lines)
    times = [stamp for box in boxes for each in box.iter("time") if (stamp := each.get("datetime"))]
    scripted = (box for box in boxes if next(box.iter("script"), None) is not None)
    scripts = (script.text or "" for box in scripted for script in box.findall("script") + box.findall("*/script"))
    return times + [found[1] for code in scripts if (found := _WRITTEN.search(code))]


def _scripted(page: Page) -> list[str]:
    """The time in the page's scripts, if they have one and no other under such a name."""
    code = "\n".join(script.text or "" for script in page.root.iter("script"))
    return [stamp for name in _IN_SCRIPT if len(found := set(name.findall(code))) == 1 for stamp in found]
