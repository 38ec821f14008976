"""A time of day and its zone, as written after a date."""

import re
from dataclasses import dataclass
from datetime import time, timedelta, timezone, tzinfo
from zoneinfo import ZoneInfo

_OFFSETS_H: dict[str, float] = {"z": 0, "utc": 0, "gmt": 0, "hkt": 8, "sgt": 8, "北京时间": 8}
_OFFSETS_H |= {"jst": 9, "kst": 9, "cet": 1, "cest": 2}
_OFFSETS_H |= {"bst": 1, "est": -5, "edt": -4, "cdt": -5, "mst": -7, "mdt": -6, "pst": -8, "pdt": -7}
_OFFSETS_H |= {"ut": 0, "mez": 1, "mest": 2, "mesz": 2, "eet": 2, "eest": 3, "msk": 3}
_OFFSETS_H |= {"awst": 8, "aest": 10, "aedt": 11, "nzst": 12, "nzdt": 13, "hst": -10, "akst": -9, "akdt": -8}
_OFFSETS_H |= {"acst": 9.5, "acdt": 10.5, "pkt": 5, "ict": 7, "wib": 7, "myt": 8, "pht": 8, "sast": 2, "brt": -3}
_OFFSETS_H |= {"wet": 0, "wat": 1, "eat": 3, "台北时间": 8, "香港时间": 8}
# These follow daylight saving time.
_PLACES = {"et": "America/New_York", "ct": "America/Chicago", "mt": "America/Denver", "pt": "America/Los_Angeles"}
# These mean different zones in different countries.
_OFFSETS_BY_COUNTRY_H: dict[str, dict[str, float]] = {
    "IST": {"IN": 5.5, "IE": 1, "IL": 2},
    "CST": {"US": -6, "CA": -6, "MX": -6},
    "AST": {"CA": -4, "SA": 3, "QA": 3},
    "GST": {"AE": 4},
}
_ZONE_NAME = r"(?!SAT|OCT|HOT|POST|LAST|LIST)(?:[A-Z]{2}|[A-Z]{2}[SD])T"  # the shape of nearly all, and of few words
_WEEKDAY = r"\(?(?:星期|周)[一二三四五六日天]\)?"
_CLOCK = re.compile(
    rf"[\s,|·-]{{0,3}}(?:{_WEEKDAY}\s*)?(?:t|at\s)?(?P<part>凌晨|早上|上午|中午|下午|傍晚|晚上|晚间)?\s*"
    r"(?P<hour>\d{1,2})(?::(?P<minute>\d\d)(?::(?P<second>\d\d)(?:[.,]\d{1,9})?)?"
    r"|[时点](?:(?P<han_minute>\d{1,2})分?(?:(?P<han_second>\d{1,2})秒)?|(?P<half>半))?|(?=\s?[ap]\.?m\b))(?!\d)"
    r"(?:\s?(?P<noon>[ap])\.?m\b\.?)?"
    rf"(?:\s?\(?(?P<zone>{'|'.join([*_OFFSETS_H, *_PLACES])}|cst|(?-i:{_ZONE_NAME}))(?![a-z])\)?)?"
    r"(?:\s?(?P<sign>[+-])(?P<offset>(?:0\d|1[0-4]):?[0-5]\d|\d\d?)(?![\d:/.年-]))?",
    re.IGNORECASE,
)


@dataclass(frozen=True, slots=True)
class Clock:
    time: time
    zone: tzinfo | None
    end: int
    unknown_zone: str = ""
    """A zone's name that is written after the time, and that `zone` could not be worked out from."""


def clock_at(text: str, start: int, country: str = "") -> Clock | None:
    """The time that begins at `start`. `country`, such as IN, settles names such as IST."""
    match = _CLOCK.match(text, start)
    if match is None:
        return None
    hour = int(match["hour"])
    minute = 30 if match["half"] else int(match["minute"] or match["han_minute"] or 0)
    second = int(match["second"] or match["han_second"] or 0)
    noon = (match["noon"] or "").lower()
    if hour < 12 and (noon == "p" or match["part"] in ("下午", "傍晚", "晚上", "晚间")):
        hour += 12
    elif hour == 12 and (noon == "a" or match["part"] == "凌晨"):
        hour = 0
    elif hour < 3 and match["part"] == "中午":
        hour += 12
    if hour > 23 or minute > 59 or second > 59:
        return None
    zone = _zone(match, country)
    return Clock(time(hour, minute, second), zone, match.end(), "" if zone else (match["zone"] or "").upper())


def _zone(match: re.Match[str], country: str) -> tzinfo | None:
    name, offset = (match["zone"] or "").lower(), match["offset"] or ""
    is_span = match["sign"] == "-" and not (name or match["second"] or "t" in match[0].lower())  # 09:00-11:30
    if offset and not is_span:
        digits = offset.replace(":", "")
        hours, minutes = (digits[:2], digits[2:]) if len(digits) > 2 else (digits, "0")
        if int(hours) <= 14:
            return timezone(timedelta(hours=int(hours), minutes=int(minutes)) * (-1 if match["sign"] == "-" else 1))
    if name in _PLACES:
        return ZoneInfo(_PLACES[name])
    offset_h = _OFFSETS_H.get(name, _OFFSETS_BY_COUNTRY_H.get(name.upper(), {}).get(country))
    return None if offset_h is None else timezone(timedelta(hours=offset_h))
