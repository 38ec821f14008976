"""Dates and instants: written out, without a year, or relative to a clock that the caller gives."""

import re
from calendar import monthrange
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from zoneinfo import ZoneInfo

from gleanery.messages import Message
from gleanery.text.clock import clock_at
from gleanery.text.normal import Unreadable
from gleanery.text.numbers import han_number

DEFAULT_ZONE = "Asia/Shanghai"
ROC_EPOCH = 1911  # Taiwan's official year 1 is 1912
FUTURE_SLACK = timedelta(days=2)
"""A date without a year is the latest one that is not ahead of the clock by more than zones and early posts explain."""

# One character for one, so that positions hold.
_NARROW = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)} | str.maketrans(
    "\u3000\xa0–時點鐘週個號剛", "  -时点钟周个号刚"
)
_MONTHS = "january february march april may june july august september october november december".split()  # noqa: SIM905
_MONTH = r"(?<![a-z])(?P<month>" + "|".join(f"{name[:3]}(?:{name[3:]})?" for name in _MONTHS) + r"|sept)(?![a-z])\.?"
_YEAR = r"(?P<year>(?:19|20|21)\d\d)"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?"
_HAN = "[一二三四五六七八九十]{1,3}"
_ENDS = r"(?:(?!\d)|(?=\d\d:\d\d))"  # markup often joins the day to the hour
_FORMS = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        rf"(?<!\d){_YEAR} ?[-/.年] ?(?P<month>\d\d?) ?[-/.月] ?(?P<day>\d\d?)(?: ?[日号]|{_ENDS})",
        rf"(?P<year>[一二][〇○零Oo0一二三四五六七八九]{{3}})年(?P<month>{_HAN})月(?P<day>{_HAN})[日号]",
        r"(?:民[国國] ?|(?<!\d)(?=1\d\d ?年))(?P<roc_year>1?\d\d) ?[-/.年] ?"
        r"(?P<month>\d\d?) ?[-/.月] ?(?P<day>\d\d?)(?: ?日)?",
        rf"民[国國](?P<roc_year>[〇○零一二三四五六七八九十百]{{2,5}})年(?P<month>{_HAN})月(?P<day>{_HAN})日",
        rf"{_MONTH} ?{_DAY}(?:, ?| ){_YEAR}(?!\d)",
        rf"{_MONTH}  ?{_DAY}(?= \d\d:\d\d:\d\d (?:\S{{1,9}} )?{_YEAR}(?!\d))",  # as Java and Unix print it
        rf"{_MONTH} {_DAY},? ['’](?P<year>\d\d)(?!\d)",
        rf"(?<![\d:-]){_DAY}-{_MONTH}-(?P<year>\d\d)(?![\d:-])",
        rf"(?<!\d)(?<!\d:){_DAY}[ -]?(?:of )?{_MONTH},?[ -]?{_YEAR}(?!\d)",
        rf"(?<![\d:]){_DAY}[ -]{_MONTH}[ -](?P<year>\d\d)(?= \d\d?:\d\d)",  # RFC 822, as in feeds
        rf"(?<![\d./-])(?P<first>\d\d?)(?P<mark>[-/.])(?P<second>\d\d?)(?P=mark){_YEAR}(?!\d)",
        rf"(?<![\da-z]){_YEAR}(?P<month>[01]\d)(?P<day>[0-3]\d)(?!\d)",
        r"(?<![\d./-])(?P<year>\d\d)[-年](?P<month>\d\d?)[-月](?P<day>\d\d?)(?:日|(?![\d-]))",
        r"(?<![\d年])(?P<month>\d\d?) ?月 ?(?P<day>\d\d?) ?[日号]",
        r"(?<![\w./:-])(?P<month>[01]\d|\d(?=[-/]\d\d? \d\d?:))[-/](?P<day>[0-3]\d|\d(?= \d\d?:))(?![\w/.:-])",
        rf"{_MONTH} {_DAY}(?![\w:])(?!,? \d{{4}})",
        r"(?P<named>今天|今日|昨天|昨日|前天|\btoday\b|\byesterday\b)",
    )
]
_YEAR_LAST = re.compile(rf"(?<![\d./-])(\d\d?)([-/.])(\d\d?)\2{_YEAR}(?!\d)")
_DAYS_BACK = {"今天": 0, "今日": 0, "today": 0, "昨天": 1, "昨日": 1, "yesterday": 1, "前天": 2}
_SECONDS = {"秒": 1, "sec": 1, "分": 60, "min": 60, "小时": 3600, "hour": 3600, "hr": 3600, "h": 3600}
_SECONDS |= {"天": 86_400, "day": 86_400, "d": 86_400, "周": 604_800, "星期": 604_800, "week": 604_800}
_MONTH_COUNTS = {"月": 1, "month": 1, "年": 12, "year": 12}
_AGO = re.compile(
    r"刚刚|刚才|just now|(?<![\d.年月])(?P<count>\d{1,3}|[一二两三四五六七八九十]{1,3}|半|\ban?) ?个?多? ?"
    rf"(?P<unit>{'|'.join([*_SECONDS, *_MONTH_COUNTS])})(?:钟|ond|ute)?s? ?(?:[以之]?前|ago\b)",
    re.IGNORECASE,
)
_PART_OF_ANY_FORM = re.compile(r"[\da-z月今昨前刚]", re.IGNORECASE)
_MONTH_ONLY = re.compile(rf"\D{{0,4}}{_YEAR} ?[-/.年] ?(?P<month>\d\d?)(?: ?月\D{{0,3}})?")
_STAMP = re.compile(r"(?:/Date\()?(1\d{9})(?:\d{3})?(?:[+-]\d{4})?(?:\)/)?")
_DIGITS_ONLY = re.compile(rf"{_YEAR}(\d\d)(\d\d)T?(\d\d)(\d\d)(\d\d)(Z?)")

_NO_DATE = Message("values.no_date")
_NO_SUCH_DAY = Message("values.no_such_day")


@dataclass(frozen=True, slots=True)
class Moment:
    """An instant and its place in a text. Without a time it is that day's midnight."""

    at: datetime
    has_time: bool
    start: int
    end: int
    has_year: bool = False
    unknown_zone: str = ""
    """The name of a zone that could not be worked out. `at` then has the clock's zone, and may be hours wrong."""


@dataclass(frozen=True, slots=True)
class DateLocale:
    """What is known about the writer of a text."""

    country: str = ""
    is_day_first: bool | None = None
    """In a date such as 05/06/2024. With None, such a date is not read."""


NO_LOCALE = DateLocale()


def parse_datetime(text: str, now: datetime | None, zone: tzinfo | None = None) -> datetime | Unreadable:
    """The first instant in a text. One shown without a zone is in `zone`, or else in the clock's."""
    span = parse_span(text, now, zone)
    return span if isinstance(span, Unreadable) else span[0]


def parse_span(text: str, now: datetime | None, zone: tzinfo | None = None) -> list[datetime] | Unreadable:
    """Every instant in a value. A month alone counts as its first day."""
    zone = _zone_of(now, zone)
    words = text.translate(_NARROW).strip()
    if match := _STAMP.fullmatch(words):
        return [datetime.fromtimestamp(int(match[1]), UTC).astimezone(zone)]
    if match := _DIGITS_ONLY.fullmatch(words):
        words = "{}-{}-{} {}:{}:{}{}".format(*match.groups())
    if match := _MONTH_ONLY.fullmatch(words):
        words = f"{match['year']}-{match['month']}-1"
    if re.fullmatch(r"[2-6]\d{4}", words):
        return Unreadable(text, Message("values.day_number"))
    moments, errors = _scan(words, now, zone)
    return [moment.at for moment in moments] or Unreadable(text, errors[0] if errors else _NO_DATE)


def find_moments(
    text: str, now: datetime | None, zone: tzinfo | None = None, locale: DateLocale = NO_LOCALE
) -> list[Moment]:
    """Every readable date in a text, in order. Without a clock, those that need one are left out."""
    return _scan(text.translate(_NARROW), now, _zone_of(now, zone), locale)[0]


def is_counted_back(text: str) -> bool:
    """Whether a text gives a time only as so long ago."""
    return _AGO.search(text.translate(_NARROW)) is not None


def without_ages(text: str) -> str:
    """The text without the times that it gives as so long ago."""
    return _AGO.sub("", text.translate(_NARROW))


def has_unclear_order(text: str) -> bool:
    """Whether a text has a date such as 05/06/2024, which may be day/month or month/day."""
    return any(_is_unclear(int(match[1]), match[2], int(match[3])) for match in _YEAR_LAST.finditer(text))


def day_first_signs(text: str) -> set[bool]:
    """True if a date in the text can only be day/month/year, and False if one can only be month/day/year."""
    pairs = [(int(match[1]), int(match[3])) for match in _YEAR_LAST.finditer(text)]
    return {first > 12 for first, second in pairs if (first > 12) != (second > 12)}


def with_year_first(text: str, is_day_first: bool) -> str:
    """The text with each date such as 01/02/2024 written as year-month-day."""
    return _YEAR_LAST.sub(r"\4-\3-\1" if is_day_first else r"\4-\1-\3", text)


def _is_unclear(first: int, mark: str, second: int) -> bool:
    return first != second and max(first, second) <= 12 and mark != "."


def _zone_of(now: datetime | None, zone: tzinfo | None) -> tzinfo:
    return zone or (now.tzinfo if now else None) or ZoneInfo(DEFAULT_ZONE)


def _scan(
    text: str, now: datetime | None, zone: tzinfo, locale: DateLocale = NO_LOCALE
) -> tuple[list[Moment], list[str]]:
    now = now.astimezone(zone) if now else None
    moments, errors = [], []
    taken = bytearray(len(text))
    rest = text
    for form in (*_FORMS, _AGO):
        if not _PART_OF_ANY_FORM.search(rest):  # most lines have one date, of the first form
            break
        for match in form.finditer(text):
            if any(taken[match.start() : match.end()]):
                continue
            end = match.end()
            try:
                moments.append(_ago(match, now) if form is _AGO else _moment(match, now, zone, locale))
                end = moments[-1].end
            except ValueError as error:
                errors.append(str(error))
            taken[match.start() : end] = b"\1" * (end - match.start())
            rest = rest[: match.start()] + " " * (end - match.start()) + rest[end:]
    return sorted(moments, key=lambda moment: moment.start), errors


def _moment(match: re.Match[str], now: datetime | None, zone: tzinfo, locale: DateLocale) -> Moment:
    parts = match.groupdict()
    day, has_year = _day(parts, now, locale.is_day_first), "year" in parts or "roc_year" in parts
    if not (clock := clock_at(match.string, match.end(), locale.country)):
        return Moment(datetime.combine(day, time(), zone), False, *match.span(), has_year)
    at = datetime.combine(day, clock.time, clock.zone or zone)
    end = max(clock.end, match.end("year")) if "year" in parts else clock.end
    return Moment(
        at, True, match.start(), end, has_year, clock.unknown_zone if clock.unknown_zone != at.tzname() else ""
    )


def _day(parts: dict[str, str], now: datetime | None, is_day_first: bool | None) -> date:
    if "named" in parts:
        return _required(now).date() - timedelta(days=_DAYS_BACK[parts["named"].lower()])
    if "first" in parts:
        first, second = int(parts["first"]), int(parts["second"])
        if not _is_unclear(first, parts["mark"], second):
            is_day_first = second <= 12
        elif is_day_first is None:
            raise ValueError(Message("values.unclear_order"))
        month, day = (second, first) if is_day_first else (first, second)
    else:
        month, day = _number(parts["month"]), _number(parts["day"])
    if "roc_year" in parts:
        years = [ROC_EPOCH + _number(parts["roc_year"])]
    elif "year" in parts:
        year = _number(parts["year"])
        years = [year if year >= 100 else year + (2000 if year < 70 else 1900)]
    else:
        latest = (_required(now) + FUTURE_SLACK).date()
        newest = latest.year - ((month, day) > (latest.month, latest.day))
        years = list(range(newest, newest - 4, -1))  # 29 February
    for year in years:
        if 1 <= month <= 12 and 1 <= day <= monthrange(year, month)[1]:
            return date(year, month, day)
    raise ValueError(_NO_SUCH_DAY)


def _ago(match: re.Match[str], now: datetime | None) -> Moment:
    now = _required(now)
    if not match["unit"]:
        return Moment(now, True, *match.span())
    word, unit = match["count"].lower(), match["unit"].lower()
    count = {"半": 0.5, "a": 1, "an": 1}.get(word) or _number(word)
    if unit in _SECONDS:
        at = (now.astimezone(UTC) - timedelta(seconds=count * _SECONDS[unit])).astimezone(now.tzinfo)
        return Moment(at, _SECONDS[unit] < 86_400, *match.span())
    months, fraction = divmod(count * _MONTH_COUNTS[unit], 1)
    year, month = divmod(now.year * 12 + now.month - 1 - int(months), 12)
    at = now.replace(year, month + 1, min(now.day, monthrange(year, month + 1)[1]))
    return Moment(at - timedelta(days=30 * fraction), False, *match.span())


def _required(now: datetime | None) -> datetime:
    if now is None:
        raise ValueError(Message("values.relative_day"))
    return now


def _number(word: str) -> int:
    if word.isdecimal():
        return int(word)
    if word.isascii():
        return next(number for number, name in enumerate(_MONTHS, 1) if name.startswith(word[:3].lower()))
    return int(han_number(re.sub("[○Oo0]", "零", word)) or 0)
