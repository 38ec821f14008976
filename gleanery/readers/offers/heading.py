"""The line that names the page's product. Everything else on the page is judged by its distance from that line."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import islice

from gleanery.page.parse import Element
from gleanery.readers.offers.text_flow import PICTURE, TextFlow, names_of
from gleanery.readers.offers.vocabulary import ShopVocabulary
from gleanery.text.normal import collapse
from gleanery.weights import Score, weigh

MAX_NAME_LENGTH = 300
MIN_LINK_LIKENESS = 2  # a link names the page itself only if the title begins with it or mostly is it
PRICE_REACH = 600  # characters; subtitles, ratings and codes stand between a name and its price, but rarely more
RUNNERS_UP = 2  # kept for `--explain`
WEIGHTS = {
    "likeness_to_title": 1.0,  # times a likeness of up to 4
    "labelled_as_name": 1.0,
    "heading_tag": 1.0,  # times the tag's strength
    "element_called_name": 1.0,
    "price_follows": 1.0,
    "is_link": -2.0,
    "in_logo_or_menu": -3.0,
    "after_breadcrumb_mark": -1.5,
    "shop_name": -6.5,
}

_NOT_WORD = re.compile(r"[^\w\n]+|_")
_TITLE_PARTS = re.compile(r"\s+[-–—|:·]+\s+|[|_｜]|【[^】]*】(?=\W)|(?<=[\u3400-\u9fff])-|-(?=[\u3400-\u9fff])")
_FRAME_CLASS = re.compile(r"logo|crumb|footer|site-?(?:title|name)|ur_?here|\bnav\b|menu", re.IGNORECASE)
_NAME_LABEL = re.compile(r"^\w{2,4}：")
_LABELLED_VALUE = re.compile(r" ?[:：\n]\s*([^\n]{2,200})")
_AMOUNT = re.compile(r"\W*[\d.,\s]+\W*元?")
_HOME = re.compile(r"(?:https?://[^/]+)?\.?/?(?:(?:index|default)\.\w+)?")
_TAG_STRENGTHS = {"h1": 2.5, "h2": 1.2, "h3": 0.8, "h4": 0.4, "b": 0.2, "strong": 0.2, "font": 0.1, "big": 0.1}


@dataclass(frozen=True)
class Heading:
    text: str
    start: int
    end: int
    is_titled: bool = False
    """The page's title, its metadata or a label says much the same."""
    score: Score = field(default_factory=Score, compare=False)
    runners_up: tuple["Heading", ...] = field(default=(), compare=False)


def find_heading(
    flow: TextFlow, titles: Sequence[str], prices: Sequence[int], vocabulary: ShopVocabulary
) -> Heading | None:
    """The best line by markup and by likeness to `titles`. `prices` are the offsets at which prices may stand."""
    keys = list(dict.fromkeys(key for title in titles if (key := _key(title[:MAX_NAME_LENGTH]))))
    scored = [
        (score, heading)
        for heading in (*_candidates(flow, keys), *_labelled(flow, vocabulary))
        if (score := _score(flow, heading, keys, prices, vocabulary)).total > 0
    ]
    if not scored:
        return None
    ranked = sorted(scored, key=lambda each: (-each[0].total, each[1].start))
    score, best = ranked[0]
    is_titled = best.is_titled or any(_likeness(_key(best.text), key) > 1 for key in keys)
    rivals = (replace(each, score=points) for points, each in ranked if each.text != best.text)
    return replace(best, score=score, is_titled=is_titled, runners_up=tuple(islice(rivals, RUNNERS_UP)))


def name_in_title(title: str) -> str:
    """A page's title without the shop's name and slogans."""
    return collapse(max(_TITLE_PARTS.split(title)[:2], key=len))


@lru_cache(maxsize=4096)
def _key(text: str) -> str:
    return _NOT_WORD.sub("", text).lower()


def _candidates(flow: TextFlow, keys: list[str]) -> Iterator[Heading]:
    for element, (start, end) in flow.spans.items():
        is_marked = element.tag in _TAG_STRENGTHS or element in flow.named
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


def _labelled(flow: TextFlow, vocabulary: ShopVocabulary) -> Iterator[Heading]:
    for label in islice(vocabulary.name_label.finditer(flow.text), 1):
        if value := _LABELLED_VALUE.match(flow.text, label.end()):
            yield Heading(collapse(value[1].replace(PICTURE, "")), *value.span(1), is_titled=True)


def _score(
    flow: TextFlow, heading: Heading, keys: list[str], prices: Sequence[int], vocabulary: ShopVocabulary
) -> Score:
    """A label, an amount or a link to another page gets no points."""
    key = _key(heading.text)
    is_too_short = len(key) < 2 and not (key and flow.owner(heading.start).tag == "h1")
    if is_too_short or heading.text.endswith((":", "：")) or _AMOUNT.fullmatch(heading.text):
        return Score()
    likeness = max((_likeness(key, title) for title in keys), default=0)
    owner = flow.owner(min(heading.start + len(heading.text), heading.end) - 1)
    holders = [owner, *islice(owner.iterancestors(), 4)]
    link = next((element.get("href") for element in holders if element.tag == "a"), None)
    if link and (_HOME.fullmatch(link) or likeness < MIN_LINK_LIKENESS):
        return Score()
    before = flow.text[flow.line_at(heading.start)[0] : heading.start + 2]
    return weigh(
        WEIGHTS,
        likeness_to_title=likeness,
        labelled_as_name=heading.is_titled,
        heading_tag=max(_TAG_STRENGTHS.get(element.tag, 0) for element in holders),
        element_called_name=any(each in flow.named or each.get("itemprop") == "name" for each in holders[:3]),
        price_follows=bisect_left(prices, heading.end) < bisect_left(prices, heading.end + PRICE_REACH),
        is_link=bool(link),
        in_logo_or_menu=any(map(_is_frame, holders[:4])),
        after_breadcrumb_mark=any(mark in before for mark in ">»›"),
        shop_name=bool(vocabulary.shop_name.search(heading.text)),
    )


def _is_frame(element: Element) -> bool:
    return element.tag in ("nav", "footer") or (element.tag not in ("body", "html") and _names_frame(names_of(element)))


@lru_cache(maxsize=4096)
def _names_frame(names: str) -> bool:
    return _FRAME_CLASS.search(names) is not None


def _likeness(key: str, title: str) -> float:
    """Up to 4. Titles begin with the product and end with the shop."""
    if key in title:
        return 1 + 2 * len(key) / len(title) + title.startswith(key)
    pairs = {key[index : index + 2] for index in range(len(key) - 1)}
    shared = sum(pair in title for pair in pairs)
    return 3.0 * shared / max(len(pairs), len(title) / 2)
