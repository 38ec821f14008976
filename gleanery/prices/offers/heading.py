"""The line that names the page's product. Everything else on the page is judged by its distance from that line."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice

from gleanery.page.parse import Element
from gleanery.prices.offers.flow import PICTURE, Flow, names_of
from gleanery.prices.offers.vocabulary import Vocabulary
from gleanery.text.normal import collapse

MAX_NAME_LENGTH = 300
MIN_LINK_LIKENESS = 2  # a link names the page itself only if the title begins with it or mostly is it
PRICE_REACH = 600  # characters; subtitles, ratings and codes stand between a name and its price, but rarely more

_NOT_WORD = re.compile(r"[^\w\n]+|_")
_TITLE_PARTS = re.compile(r"\s+[-–—|:·]+\s+|[|_｜]|【[^】]*】(?=\W)|(?<=[\u3400-\u9fff])-|-(?=[\u3400-\u9fff])")
_FRAME_CLASS = re.compile(r"logo|crumb|footer|site-?(?:title|name)|ur_?here|\bnav\b|menu", re.IGNORECASE)
_NAME_LABEL = re.compile(r"^\w{2,4}：")
_LABELLED_VALUE = re.compile(r" ?[:：\n]\s*([^\n]{2,200})")
_AMOUNT = re.compile(r"\W*[\d.,\s]+\W*元?")
_HOME = re.compile(r"(?:https?://[^/]+)?\.?/?(?:(?:index|default)\.\w+)?")
_HEADING_POINTS = {"h1": 2.5, "h2": 1.2, "h3": 0.8, "h4": 0.4, "b": 0.2, "strong": 0.2, "font": 0.1, "big": 0.1}


@dataclass(frozen=True)
class Heading:
    text: str
    start: int
    end: int
    is_titled: bool = False
    """The page's title, its metadata or a label says much the same."""


def find_heading(flow: Flow, titles: Sequence[str], prices: Sequence[int], vocabulary: Vocabulary) -> Heading | None:
    """The best line by markup and by likeness to `titles`. `prices` are the offsets at which prices may stand."""
    keys = list(dict.fromkeys(key for title in titles if (key := _key(title[:MAX_NAME_LENGTH]))))
    scored = (
        (points, -heading.start, heading)
        for heading in (*_candidates(flow, keys), *_labelled(flow, vocabulary))
        if (points := _points(flow, heading, keys, prices) - 6.5 * bool(vocabulary.shop_name.search(heading.text))) > 0
    )
    best = max(scored, key=lambda each: each[:2], default=None)
    if best is None:
        return None
    return replace(best[2], is_titled=best[2].is_titled or any(_likeness(_key(best[2].text), key) > 1 for key in keys))


def name_in_title(title: str) -> str:
    """A page's title without the shop's name and slogans."""
    return collapse(max(_TITLE_PARTS.split(title)[:2], key=len))


def _key(text: str) -> str:
    return _NOT_WORD.sub("", text).lower()


def _candidates(flow: Flow, keys: list[str]) -> Iterator[Heading]:
    for element, (start, end) in flow.spans.items():
        is_marked = element.tag in _HEADING_POINTS or element in flow.named
        if is_marked and end - start < MAX_NAME_LENGTH and (text := flow.text_of(element)):
            yield Heading(_without_trimmings(element, text, keys), start, end)
    titles = "\n".join(keys)
    for start, end in zip(flow.starts, [*flow.starts[1:], len(flow.text)], strict=False):
        text = flow.text[start:end].partition("\n")[0].rstrip()
        if 1 < len(text) < MAX_NAME_LENGTH and (text[-2:].lower() in titles or not text[-2:].isalnum()):
            text = _NAME_LABEL.sub("", text)
            if len(key := _key(text)) > 1 and key in titles:
                yield Heading(collapse(text.replace(PICTURE, "")).strip(">»› "), start, end)


def _without_trimmings(element: Element, text: str, keys: list[str]) -> str:
    """A heading may hold a badge or a slogan beside the name, which the title leaves out."""
    if len(element) == 0 or any(_key(text) in key for key in keys):
        return text
    parts = [
        collapse(part or "")
        for part in (element.text, *(each for child in element for each in (child.text, child.tail)))
    ]
    name = max((part for part in parts if any(_key(part) in key for key in keys)), key=len, default="")
    return name if len(name) > len(text) / 2 and name in text else text


def _labelled(flow: Flow, vocabulary: Vocabulary) -> Iterator[Heading]:
    for label in islice(vocabulary.name_label.finditer(flow.text), 1):
        if value := _LABELLED_VALUE.match(flow.text, label.end()):
            yield Heading(collapse(value[1].replace(PICTURE, "")), *value.span(1), is_titled=True)


def _points(flow: Flow, heading: Heading, keys: list[str], prices: Sequence[int]) -> float:
    key = _key(heading.text)
    if len(key) < 2 or heading.text.endswith((":", "：")) or _AMOUNT.fullmatch(heading.text):
        return 0
    points = likeness = max((_likeness(key, title) for title in keys), default=0)
    points += 1.0 * heading.is_titled
    holders = [
        owner := flow.owner(min(heading.start + len(heading.text), heading.end) - 1),
        *islice(owner.iterancestors(), 4),
    ]
    points += max(_HEADING_POINTS.get(element.tag, 0) for element in holders)
    points += 1.0 * any(element in flow.named or element.get("itemprop") == "name" for element in holders[:3])
    if link := next((element.get("href") for element in holders if element.tag == "a"), None):
        if _HOME.fullmatch(link) or likeness < MIN_LINK_LIKENESS:
            return 0
        points -= 2.0
    points -= 3.0 * any(map(_is_frame, holders[:4]))
    line_start, _ = flow.line_at(heading.start)
    points -= 1.5 * any(mark in flow.text[line_start : heading.start + 2] for mark in ">»›")
    return points + 1.0 * (bisect_left(prices, heading.end) < bisect_left(prices, heading.end + PRICE_REACH))


def _is_frame(element: Element) -> bool:
    is_named_so = element.tag not in ("body", "html") and _FRAME_CLASS.search(names_of(element))
    return bool(is_named_so) or element.tag in ("nav", "footer")


def _likeness(key: str, title: str) -> float:
    """Up to 4. Titles begin with the product and end with the shop."""
    if key in title:
        return 1 + 2 * len(key) / len(title) + title.startswith(key)
    pairs = {key[index : index + 2] for index in range(len(key) - 1)}
    shared = sum(pair in title for pair in pairs)
    return 3.0 * shared / max(len(pairs), len(title) / 2)
