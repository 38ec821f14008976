"""Bytes to text, when the page's own word about its charset may be missing or wrong."""

import codecs
import re

import chardetng_py

# Browsers look for <meta> in the first 1,024 bytes; real pages put it after long comments and scripts.
_META_WINDOW = 16_384
# Enough text for the detector to settle, counted from the first byte outside ASCII.
_DETECTOR_WINDOW = 65_536
# With fewer bytes outside ASCII, it takes one Chinese text in seven for another language unless it is given a hint.
_MIN_TELLING_BYTES = 24
# Text in a legacy charset read as UTF-8 has more bad characters than good ones; damaged UTF-8 has very few.
_GOOD_PER_BAD = 4
# A declared charset that garbles more than this share of the characters outside ASCII is doubted.
_MAX_GARBLED_SHARE = 0.02

_MARKS = ((codecs.BOM_UTF16_LE, "utf-16-le"), (codecs.BOM_UTF16_BE, "utf-16-be"))
_IN_HEADER = re.compile(r"charset\s*=\s*[\"']?([\w.:-]+)", re.IGNORECASE)
_IN_PAGE = re.compile(rb"(?:<meta[^<>]{0,200}?charset|<\?xml[^<>]{0,80}?encoding)\s*=\s*[\"']?\s*([\w.:-]+)", re.I)
_NOT_ASCII = re.compile(rb"[\x80-\xff]")
# Pages name the old charset and use the characters of its successor.
_SUPERSETS = {
    "gb2312": "gb18030",
    "gbk": "gb18030",
    "x-gbk": "gb18030",
    "gb_2312-80": "gb18030",
    "big5": "big5hkscs",
    "shift_jis": "cp932",
    "euc_kr": "cp949",
    "windows-874": "cp874",
}
# Servers and editors write these by default, so they say nothing about bytes that are not UTF-8.
_DEFAULTS = ("utf", "iso8859-1", "ascii", "cp1252")


def decode(body: bytes, content_type: str = "") -> tuple[str, str]:
    """A body's text, and the name of the Python codec that it is written in."""
    for mark, charset in _MARKS:
        if body.startswith(mark):
            return body[len(mark) :].decode(charset, "replace"), charset
    body = body.removeprefix(codecs.BOM_UTF8)
    if body.isascii():  # the label still matters: the page's forms and links are sent in it
        return body.decode(), next(iter(_declared(body, content_type)), "utf-8")
    try:
        return body.decode(), "utf-8"
    except UnicodeDecodeError:
        text = body.decode(errors="replace")
    if _garbled_share(text) * (_GOOD_PER_BAD + 1) <= 1:
        return text, "utf-8"
    declared = _declared(body, content_type)
    if len(declared) == 1:
        text = body.decode(declared[0], "replace")
        if _garbled_share(text) <= _MAX_GARBLED_SHARE and not _has_private_characters(text):
            return text, declared[0]
    readings = [(body.decode(charset, "replace"), charset) for charset in _candidates(body, declared)]
    return min(readings, key=lambda reading: _garbled_share(reading[0]) > _MAX_GARBLED_SHARE)


def _declared(body: bytes, content_type: str) -> list[str]:
    """The charsets that the header and the page name, without those that are only defaults."""
    header, meta = _IN_HEADER.search(content_type), _IN_PAGE.search(body, 0, _META_WINDOW)
    named = (_codec(header[1]) if header else None, _codec(meta[1].decode()) if meta else None)
    return list(dict.fromkeys(name for name in named if name and not _is_default(name)))


def _is_default(charset: str) -> bool:
    return charset in _DEFAULTS or charset.startswith(_DEFAULTS[0])


def _codec(label: str) -> str | None:
    try:
        name = codecs.lookup(_SUPERSETS.get(label.lower(), label)).name
        is_for_pages = b"<a \\n>".decode(name, "replace") == "<a \\n>"  # Python also has codecs such as hex
    except (LookupError, ValueError):
        return None
    return _SUPERSETS.get(name, name) if is_for_pages else None


def _candidates(body: bytes, declared: list[str]) -> list[str]:
    """Charsets to try, the likeliest first."""
    first = _NOT_ASCII.search(body)
    start = first.start() if first else 0
    sample = body[start : start + _DETECTOR_WINDOW]
    is_short_chinese = len(_NOT_ASCII.findall(sample)) < _MIN_TELLING_BYTES and _is_mostly_common_han(sample)
    detected = chardetng_py.detect(sample[: sample.rfind(b"<") + 1] or sample, tld=b"cn" if is_short_chinese else None)
    guess = _codec(detected) or "cp1252"
    if len("é中".encode(guess, "ignore")) >= 2:
        return [guess, *declared]
    # One bad byte makes the detector rule out every Chinese charset, and any bytes fit a single-byte one.
    in_runs = sum(map(len, re.findall(rb"[\xa1-\xfe]{4,}", sample)))
    looks_chinese = in_runs * 2 > len(_NOT_ASCII.findall(sample)) and _is_mostly_common_han(sample)
    return [*declared, "gb18030"] if looks_chinese else [*declared, guess]


def _is_mostly_common_han(sample: bytes) -> bool:
    """Whether most byte pairs are common GB2312 characters: lead bytes B0-D7, rare in Cyrillic and Greek."""
    pairs = re.findall(rb"[\x81-\xfe].", sample, re.DOTALL)
    return sum(0xB0 <= lead <= 0xD7 and trail >= 0xA1 for lead, trail in pairs) * 2 > len(pairs)


def _garbled_share(text: str) -> float:
    bad = text.count("\ufffd")
    return bad and bad / (len(text) - len(text.encode("ascii", "ignore")))


def _has_private_characters(text: str) -> bool:
    """Whether the text has private use characters, as Big5 does when it is decoded as GB18030."""
    return re.search("[\ue000-\ue7ff]", text) is not None
