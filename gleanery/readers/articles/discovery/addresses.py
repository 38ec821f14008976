"""What an address says about its page before it is fetched."""

import re
from datetime import date
from functools import lru_cache
from urllib.parse import parse_qsl, urlsplit

from gleanery.page.addresses import address_words, without_parameters, without_tracking

_DAY = re.compile(r"(?<![\da-f])(20[0-4]\d|199\d)([-/_]?)(0[1-9]|1[0-2])[-/_]?(0[1-9]|[12]\d|3[01])(?!\d)")
_ARCHIVE = re.compile(r"/(?:19|20)\d\d(?:[-/]?\d\d?){0,2}/?(?:index\.\w+)?$|[?&](?:date|day|month|year|m)=\d{4}")
_ENDING = re.compile(r"\.(?:s?html?|aspx?|php|jspx?|jhtml|do|action|cfm)$")
_LISTING = re.compile(
    r"(?<![a-z])(?:index|default|list|lists|node|col|column|channel|category|class|cat|section|page|topics?|special|zt)"
    r"(?![a-z])[-_\d]*$"
)
_LIST_FOLDER = re.compile(r"/(?:list|lists|col|column|channel|category|section|page|topics?)/[^/]*$")
_ARTICLE_FILE = re.compile(
    r"\d{5,}|[0-9a-f]{16,}|(?:[^\W_]+[-_]){3,}[^\W_]|^(?:content|art|article|show|detail)[-_]\w*\d"
)
_ARTICLE_FOLDER = re.compile(r"/(?:a|p|art|articles?|archives|content|detail|doc|info|news|post|show|story|view)/.*\d$")
_ARTICLE_FIELD = re.compile(r"(?:a|art|article|news|wbnews|doc|info|content|item)?_?id|p")
_NUMBERED = re.compile(r"[^/]/(?:[^/?]*/)*(?:\d+(?:\.[a-z]+|/)?|[^/?]*\?id=\d+)$")
_REFERRER = re.compile(r"(?:from|fr|ref|refer|referrer|source|via)=[a-z][\w.-]*", re.IGNORECASE)
_WORD = re.compile(r"[a-z]+")


def date_in_address(url: str) -> date | None:
    found = _DAY.search(urlsplit(url).path)
    try:
        return date(int(found[1]), int(found[3]), int(found[4])) if found else None
    except ValueError:
        return None


def is_home(url: str) -> bool:
    parts = urlsplit(url)
    return bool(url) and not parts.query and _ENDING.sub("", parts.path).strip("/") in ("", "index", "default")


def is_archive(url: str) -> bool:
    """A calendar's page, which would lead back through all the years."""
    return _ARCHIVE.search(url) is not None


@lru_cache(maxsize=4096)  # every list has the same menu
def skipped_words(url: str, words: frozenset[str]) -> frozenset[str]:
    """Those of the words that name a host, folder, script or parameter. A headline in the address does not count."""
    names = [(urlsplit(url).hostname or "").partition(".")[0], *address_words(url)]
    return words.intersection((*names, *(found[0] for name in names if len(found := _WORD.findall(name)) == 1)))


def looks_like_listing(url: str) -> bool:
    parts = urlsplit(url.lower())
    path = _ENDING.sub("", parts.path).rstrip("/")
    if path.endswith(("/index", "/default")):
        return not looks_like_article(url)
    return bool(_LISTING.fullmatch(path.rpartition("/")[2]) or _LIST_FOLDER.search(path))


def looks_like_article(url: str) -> bool:
    parts = urlsplit(url.lower())
    path = _ENDING.sub("", parts.path).rstrip("/").removesuffix("/index")
    name = path.rpartition("/")[2]
    if (_LISTING.search(name) and name.count("-") < 3) or _LIST_FOLDER.search(path) or is_archive(url):
        return False
    if any(_ARTICLE_FIELD.fullmatch(field) and len(value) > 2 for field, value in parse_qsl(parts.query)):
        return True
    return bool(_ARTICLE_FILE.search(name) or _ARTICLE_FOLDER.search(path) or date_in_address(url))


def has_id(url: str) -> bool:
    """Whether a parameter names one item, as on a site that serves every page from `index.php`."""
    return any(_ARTICLE_FIELD.fullmatch(field) for field, _ in parse_qsl(urlsplit(url.lower()).query))


def may_be_article(url: str) -> bool:
    """Also an address that merely ends in a number, as a small site's articles do, and some sections."""
    is_numbered = _NUMBERED.search(url) and not looks_like_listing(url) and not is_archive(url)
    return bool(is_numbered) or looks_like_article(url)


def untracked(url: str) -> str:
    """Without tracking parameters, nor a referrer such as `from=rss` if the rest still names an article."""
    url = without_tracking(url)
    plain = without_parameters(url, _REFERRER.fullmatch)
    return plain if plain != url and may_be_article(plain) else url
