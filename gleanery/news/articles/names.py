"""What an element says that it is, by its tag, role, id and class."""

import re
from enum import Enum, auto
from functools import lru_cache

from gleanery.page.parse import Element
from gleanery.page.visible import is_hidden


class Part(Enum):
    PLAIN = auto()
    BODY = auto()
    BYLINE = auto()
    CAPTION = auto()
    ASIDE = auto()  # menus, advertisements, other articles
    COMMENTS = auto()
    HIDDEN = auto()


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_TAGS = {"nav": Part.ASIDE, "aside": Part.ASIDE, "footer": Part.ASIDE, "button": Part.ASIDE, "dialog": Part.HIDDEN}
_TAGS |= {"figcaption": Part.CAPTION, "label": Part.ASIDE}
_ROLES = _words("navigation menu menubar contentinfo complementary search dialog alertdialog button")
_ASIDE = _words(
    "nav navbar navigation subnav topnav menu topbar toolbar footer foot copyright breadcrumb breadcrumbs crumb crumbs "
    "pager pagination paging ad ads adv advert adverts advertisement advertising sponsor sponsored promo promotion "
    "share shares sharing sharebar social related relate relative relation recommend recommended recommendation "
    "recommendations recirc recirculation sidebar aside rail newsletter subscribe subscription signup login "
    "cookie cookies consent modal popup tags keywords trending popular rank ranking qrcode qr ewm erweima disclaimer "
    "statement bio cta donate prev tools button btn teaser tuijian xiangguan xgyd xgxw fenxiang shengming banquan "
    "nocontent readmore likes toc outbrain taboola"
)
_BYLINE = _words("byline author authors meta dateline timestamp date time editor source")
_CAPTION = _words("caption captions credit credits cutline gallery slideshow carousel")
_COMMENTS = _words("comment comments commentlist disqus respond reply replies pinglun cmt")
_HIDING = _words("hidden hide sr-only visually-hidden visuallyhidden screen-reader-text d-none print-only")
# `has-sidebar` and `tag-ads` describe the whole article, not a part to leave out.
_QUALIFIERS = _words("has with no without not is tag category format type status enabled")
# The last few are what common Chinese publishing systems and editors wrap a body in.
_BODY = re.compile(
    r"(?:article|artical|arti?|post|entry|story|news|blog|detail|rich_media)[-_]{0,2}(?:body|content|text|txt|cont?)$"
    r"|^(?:trs_u?editor.*|zoom|zoomcon|vsb_content.*|zhengwen|ozoom)$"
)
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_GENERATED = re.compile(r"\d[a-zA-Z]+\d|[0-9a-f]{8}|[\[:]")


def part_of(element: Element, tag: str) -> Part:
    if not element.keys():
        return _TAGS.get(tag, Part.PLAIN)
    get = element.get
    if is_hidden(element):
        return Part.HIDDEN
    if get("itemprop") == "articleBody":
        return Part.BODY
    if get("role") in _ROLES:
        return Part.ASIDE
    # A heading's id is its own words, which name nothing.
    return _TAGS.get(tag) or (_named(get("class", "")) if tag[0] == "h" else named_part(element))


def named_part(element: Element) -> Part:
    return _named(f"{element.get('class', '')} {element.get('id', '')}")


@lru_cache(maxsize=16_384)
def _named(names: str) -> Part:
    words: set[str] = set()
    is_body = False
    for name in names.split():
        if name in _HIDING and ":" not in names and "-block" not in names:  # `hidden md:block` shows on a desktop
            return Part.HIDDEN
        own = {word.lower() for word in _WORD.findall(name)}
        if not own & _QUALIFIERS and not _GENERATED.search(name):
            words |= own
            is_body = is_body or (not own & (_ASIDE | _COMMENTS) and _BODY.search(name.lower()) is not None)
    if is_body:
        return Part.BODY
    parts = ((_COMMENTS, Part.COMMENTS), (_ASIDE, Part.ASIDE), (_CAPTION, Part.CAPTION), (_BYLINE, Part.BYLINE))
    return next((part for known, part in parts if words & known), Part.PLAIN)
