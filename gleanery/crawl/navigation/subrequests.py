"""A page's subrequests: its frames, its redirects, and what its scripts fetch."""

import re
from urllib.parse import urlsplit

from gleanery.crawl.http.redirects import parse_refresh
from gleanery.crawl.navigation.clicks import Clicker
from gleanery.crawl.reading import Link, Role
from gleanery.messages import Message
from gleanery.page.links import is_download

_FURNITURE = re.compile(
    r"(?<![a-z])(?:top|head(?:er)?|foot(?:er)?|bottom|menu|nav|left|banner|ads?|weather|count(?:er)?|login|map|share)"
    r"(?:frame|[^a-z]|$)",
    re.IGNORECASE,
)
_LEAVES = ("location", "submit(", ".src", "navigate(")
_FETCHES = re.compile(r"\.(?:ajax|get|getJSON|post|load)\(|fetch\(|XMLHttpRequest")
_HOUSEKEEPING = re.compile(r"count|hits?\b|click|visit|track|weather|log(?:in|out)?\b|user|session|head|foot", re.I)


def frame_links(clicker: Clicker, has_data: bool = False) -> list[Link]:
    """The page's frames. Beside data, or around a record, those named as headers and menus are left out."""
    links = []
    for frame in clicker.page.root.iter("frame", "iframe"):
        source = frame.get("src") or frame.get("data-src") or ""
        name = f"{frame.get('name', '')} {frame.get('id', '')} {source.partition('?')[0].rpartition('/')[2]}"
        if (has_data or "=" in clicker.page.url) and "=" not in source and _FURNITURE.search(name):
            continue
        if source.strip("# ") and (request := clicker.open(source)) and not is_download(request.url):
            links.append(Link(request, Role.PART, "frame"))
    return links


def redirect_links(clicker: Clicker) -> list[Link]:
    """Where a page without data goes by itself: a refresh, or a script's redirect."""
    for meta in clicker.page.root.iter("meta"):
        found = parse_refresh(meta.get("content", "")) if meta.get("http-equiv", "").lower() == "refresh" else None
        if found and (request := clicker.open(found[1])):
            return [Link(request, Role.PART, "refresh")]
    if not any(word in clicker.page.source for word in _LEAVES):
        return []
    effects = [effect for effect in clicker.scripts.effects if effect.kind in ("open", "submit")]
    if clicker.request.form or clicker.page.root.find(".//input[@type='password']") is not None:
        effects = [effect for effect in effects if effect.kind != "submit"]
    requests = (clicker.perform(effect) for effect in effects)
    return [
        Link(request, Role.PART, "script") for request in requests if request and request.key != clicker.request.key
    ]


def fetched_links(clicker: Clicker) -> list[Link]:
    """The markup and JSON that the page's inline scripts fetch as it loads, counters and the like aside."""
    if not _FETCHES.search(clicker.page.source):
        return []
    requests = (clicker.perform(effect) for effect in clicker.scripts.effects if effect.kind in ("call", "load"))
    return [
        Link(request, Role.PART, Message("crawl.by_script"))
        for request in requests
        if request and not _HOUSEKEEPING.search(urlsplit(request.url).path) and not is_download(request.url)
    ]
