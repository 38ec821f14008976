"""What a page declares about itself, in meta tags, microdata and JSON-LD."""

from collections.abc import Iterator
from dataclasses import dataclass
from html import unescape
from typing import Any

from gleanery.page.embedded import read_json
from gleanery.page.links import resolve
from gleanery.page.parse import Page
from gleanery.text.normal import collapse

MAX_NESTING = 4
_ARTICLE_TYPES = ("Article", "BlogPosting", "Report", "Review")


@dataclass(frozen=True)
class Metadata:
    title: str
    tags: dict[str, str]
    """The first content under each name, in lower case. JSON-LD's article adds `ld:headline` and the like."""
    types: frozenset[str]
    """The schema.org types of the outermost things described."""
    breadcrumb: list[str]
    body: str

    def values(self, *names: str) -> list[str]:
        return [self.tags[name] for name in names if name in self.tags]

    def first(self, *names: str) -> str:
        return next(iter(self.values(*names)), "")


def read_metadata(page: Page) -> Metadata:
    tags = _meta_tags(page)
    scripts = page.root.iterfind(".//script[@type='application/ld+json']")
    things = [thing for script in scripts for thing in _things(read_json(script.text or ""))]
    articles = [thing for thing in things if _type(thing).endswith(_ARTICLE_TYPES)]
    for thing in (*articles, *(thing for thing in things if _type(thing) == "WebPage")):
        for name in ("headline", "datePublished", "author", "articleSection", "publisher"):
            if value := _text(thing.get(name)):
                tags.setdefault(f"ld:{name.lower()}", value)
    steps = next((thing.get("itemListElement") for thing in things if _type(thing) == "BreadcrumbList"), None)
    names = [_text(step) or _text(step.get("item")) for step in _things(steps)]
    title = collapse(page.root.findtext(".//title") or "")
    body = next((text for thing in articles if isinstance(text := thing.get("articleBody"), str)), "")
    return Metadata(title, tags, frozenset(map(_type, things)), [name for name in names if name], body)


def _meta_tags(page: Page) -> dict[str, str]:
    tags: dict[str, str] = {}
    for element in page.root.iter("meta", "link"):
        content = collapse(element.get("content") or element.get("href") or "")
        for attribute in ("name", "property", "itemprop", "rel") if content else ():
            name = element.get(attribute, "").strip().lower()
            value = resolve(page.url, content) if name in ("canonical", "og:url") else content
            if name and value:
                tags.setdefault(name, value)
    return tags


def _things(value: Any, depth: int = 0) -> Iterator[dict[str, Any]]:
    if depth > MAX_NESTING:
        return
    if isinstance(value, dict):
        yield value
        value = value.get("@graph")
    for item in value if isinstance(value, list) else ():
        yield from _things(item, depth + 1)


def _type(thing: dict[str, Any]) -> str:
    return _text(thing.get("@type"))


def _text(value: Any) -> str:
    """A text, a thing's name, or the first of several."""
    if isinstance(value, list):
        value = value[0] if value else None
    if isinstance(value, dict):
        value = value.get("name")
    return collapse(unescape(value)) if isinstance(value, str) else ""
