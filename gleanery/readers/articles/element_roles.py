"""What an element says that it is, by its tag, role, id and class."""

import re
from enum import Enum, auto
from functools import lru_cache

from gleanery.page.noise import ASIDE_WORDS, NOISE_ROLES, NOISE_WORDS, name_words
from gleanery.page.parse import Element
from gleanery.page.visible import View


class ElementRole(Enum):
    PLAIN = auto()
    BODY = auto()
    BYLINE = auto()
    CAPTION = auto()
    ASIDE = auto()  # menus, advertisements, other articles
    COMMENTS = auto()
    HIDDEN = auto()

    __hash__ = object.__hash__  # Enum's own is written in Python, and roles are looked up for every box


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_TAGS = {"nav": ElementRole.ASIDE, "aside": ElementRole.ASIDE, "footer": ElementRole.ASIDE, "button": ElementRole.ASIDE}
_TAGS |= {"figcaption": ElementRole.CAPTION, "label": ElementRole.ASIDE}
_ROLES = NOISE_ROLES | _words("complementary dialog alertdialog button")
_TRIMMINGS = _words("tags keywords statement bio cta donate prev tools button btn nocontent readmore likes toc")
_ASIDE = NOISE_WORDS | ASIDE_WORDS | _TRIMMINGS
_BYLINE = _words("byline author authors meta dateline timestamp date time editor source")
_CAPTION = _words("caption captions credit credits cutline gallery slideshow carousel")
_COMMENTS = _words("comment comments commentlist disqus respond reply replies pinglun cmt")
# `category-social` and `tag-ads` describe the whole article, not a part to leave out.
_QUALIFIERS = _words("tag category format type status enabled")
# The last few are what common Chinese publishing systems and editors wrap a body in.
_BODY = re.compile(
    r"(?:article|artical|arti?|post|entry|story|news|blog|detail|rich_media)[-_]{0,2}(?:body|content|text|txt|cont?)$"
    r"|^(?:trs_u?editor.*|zoom|zoomcon|vsb_content.*|zhengwen|ozoom)$"
)


def part_of(element: Element, tag: str, view: View) -> ElementRole:
    attributes: dict[str, str] = dict(element.items())  # type: ignore[arg-type]
    if view.hiding_of(element, tag, attributes):
        return ElementRole.HIDDEN
    if not attributes or (len(attributes) == 1 and "href" in attributes):
        return _TAGS.get(tag, ElementRole.PLAIN)
    get = attributes.get
    if get("itemprop") == "articleBody":
        return ElementRole.BODY
    if get("role") in _ROLES:
        return ElementRole.ASIDE
    # A heading's id is its own words, which name nothing.
    return _TAGS.get(tag) or _named(get("class", ""), "" if tag[0] == "h" else get("id", ""))


def named_part(element: Element) -> ElementRole:
    return _named(element.get("class", ""), element.get("id", ""))


@lru_cache(maxsize=16_384)
def _named(classes: str, identifier: str) -> ElementRole:
    words: set[str] = set()
    is_body = False
    for name in f"{classes} {identifier}".split():
        if (own := name_words(name)) and not own & _QUALIFIERS:
            words |= own
            is_body = is_body or (not own & (_ASIDE | _COMMENTS) and _BODY.search(name.lower()) is not None)
    if is_body:
        return ElementRole.BODY
    parts = (
        (_COMMENTS, ElementRole.COMMENTS),
        (_ASIDE, ElementRole.ASIDE),
        (_CAPTION, ElementRole.CAPTION),
        (_BYLINE, ElementRole.BYLINE),
    )
    return next((part for known, part in parts if words & known), ElementRole.PLAIN)
