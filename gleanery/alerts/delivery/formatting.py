"""Formatting an alert as plain text within a channel's size limit, so that nothing in it is taken for markup."""

import re
from collections.abc import Iterable
from urllib.parse import quote

from gleanery.alerts.alert import Alert, AlertItem
from gleanery.messages import say

MAX_PARTS = 5  # chat robots take 20 messages a minute
MAX_TITLE_BYTES = 240
MAX_URL_LENGTH = 1000

# Services differ in what they escape and how, and some read tags and mentions even in plain text. A look-alike
# character means nothing to any of them.
_LOOK_ALIKES = str.maketrans("<>@*`~[]|", "‹›＠＊'～［］｜")
_UNSEEN = re.compile("[\x00-\x1f\x7f-\x9f\u200b-\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufeff]")
_MARKS = re.compile(r"(?<![^\W_])_|_(?![^\W_])|&(?=#?\w+;)|=(?=\?)|^#|\\")  # emphasis, entities, encoded words
_FULL_WIDTH = 0xFEE0
_RULE = "\n\n――\n"


def inert(text: str) -> str:
    """Escape a text as one line without @-mentions, formatting or headings."""
    text = " ".join(_UNSEEN.sub(" ", text).split()).translate(_LOOK_ALIKES)
    return _MARKS.sub(lambda mark: chr(ord(mark[0]) + _FULL_WIDTH), text)


def messages_of(alert: Alert, max_bytes: int) -> list[tuple[str, str]]:
    """One title and body, or a few, each pair within `max_bytes` of UTF-8."""
    title = _cut(inert(alert.title), min(MAX_TITLE_BYTES, max_bytes // 4))
    bodies = _bodies(alert, max_bytes - len(f"{title} ({MAX_PARTS}/{MAX_PARTS})\n\n".encode()))
    if len(bodies) == 1:
        return [(title, bodies[0])]
    return [(f"{title} ({number}/{len(bodies)})", body) for number, body in enumerate(bodies, 1)]


def fold(alerts: Iterable[Alert], max_bytes: int, language: str) -> tuple[int, tuple[str, str]]:
    """How many of the first alerts fit whole into one message, and that message's title and body."""
    texts: list[str] = []
    room = max_bytes - len(f"{say(language, 'delivery.folded', count=10**9)}\n\n".encode())
    for alert in alerts:
        (title, body), *more = messages_of(alert, max_bytes)
        text = f"{title}\n{body}"
        room -= len(text.encode()) + len(_RULE.encode())
        if more or room < 0:
            break
        texts.append(text)
    return len(texts), (say(language, "delivery.folded", count=len(texts)), _RULE.join(texts))


def _bodies(alert: Alert, max_bytes: int) -> list[str]:
    """Split an alert into message bodies between items. The last body counts the items that did not fit."""
    room = max_bytes - len(_ending(10**9, alert.language).encode())
    parts: list[list[str]] = [[]]
    used = 0
    for item in alert.items:
        size = len((entry := _entry(item, room)).encode())
        if parts[-1] and used + size > room:
            if len(parts) == MAX_PARTS:
                break
            parts.append([])
            used = 0
        parts[-1].append(entry)
        used += size + len("\n\n")
    bodies = ["\n\n".join(part) for part in parts]
    if rest := alert.left_out + len(alert.items) - sum(map(len, parts)):
        bodies[-1] += _ending(rest, alert.language)
    return bodies


def _ending(rest: int, language: str) -> str:
    return "\n\n" + say(language, "delivery.more", count=rest)


def _entry(item: AlertItem, room: int) -> str:
    """An item's text and link, cut to `room`. A link that does not fit whole is left out."""
    link = ""
    if re.match(r"https?://", item.url, re.IGNORECASE):
        link = "\n" + quote(item.url, safe="%/:?#&=+,;!$", errors="replace")
    if len(link) > min(MAX_URL_LENGTH, room * 2 // 3):
        link = ""
    return _cut(inert(item.text), room - len(link)) + link


def _cut(text: str, max_bytes: int) -> str:
    encoded = text.encode()
    return text if len(encoded) <= max_bytes else encoded[: max_bytes - 3].decode(errors="ignore") + "…"
