"""What a page declares about itself: its title, meta tags, and schema.org things as JSON-LD, microdata or RDFa."""

import html
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from lxml import etree

from gleanery.page.embedded import MAX_NESTING, json_values
from gleanery.page.links import base_url, resolve
from gleanery.page.parse import Element, Page
from gleanery.page.visible import shown_text
from gleanery.text.normal import collapse

Node = dict[str, Any]
"""A schema.org thing in the shape of JSON-LD, with its keys in lower case. References may tie nodes into a cycle."""

ADDRESS_TAGS = ("canonical", "og:url")

_ARTICLE_TYPES = ("article", "blogposting", "report", "review")
_MICRODATA = re.compile(r"item[pP]rop=")
_MICRODATA_ELEMENTS = etree.XPath("//*[@itemscope or @itemprop]")
_RDFA_ELEMENTS = etree.XPath("//body//*[@typeof or @property]")
_ESCAPED_JSON = re.compile(r"""[^"]*\{\s*&(?:quot|#0*34);""")


@dataclass(frozen=True)
class Metadata:
    """Each part is read when it is first asked for."""

    page: Page

    @cached_property
    def title(self) -> str:
        return collapse(self.page.root.findtext(".//title") or "")

    @cached_property
    def tags(self) -> dict[str, str]:
        """The first content under each `<meta>` or `<link>` name, in lower case and in the page's order.

        JSON-LD's article or web page adds `ld:headline` and the like.
        """
        tags: dict[str, str] = {}
        for element in self.page.root.iter("meta", "link"):
            content = collapse(element.get("content") or element.get("href") or "")
            for attribute in ("name", "property", "itemprop", "rel") if content else ():
                name = element.get(attribute, "").strip().lower()
                value = resolve(self._base, content, self.page.charset) if name in ADDRESS_TAGS else content
                if name and value:
                    tags.setdefault(name, value)
        for node in (*self._typed(*_ARTICLE_TYPES), *self._typed("webpage")):
            for name in ("headline", "datepublished", "author", "articlesection", "publisher"):
                if value := plain_text(node.get(name), ("name", "@value")):
                    tags.setdefault(f"ld:{name}", value)
        return tags

    def values(self, *names: str) -> list[str]:
        return [self.tags[name] for name in names if name in self.tags]

    def first(self, *names: str) -> str:
        return next(iter(self.values(*names)), "")

    @cached_property
    def json_ld(self) -> list[Node]:
        """The outermost things and the members of their graphs, with each `@id` reference replaced by its node."""
        every: list[Node] = []
        scripts = (each for each in self.page.root.iter("script") if "ld+json" in each.get("type", "").lower())
        texts = (html.unescape(text) if _ESCAPED_JSON.match(text) else text for s in scripts if (text := s.text))
        things = [node for text in texts for value in json_values(text) for node in _members(_lowered(value, every))]
        _resolve_references(every)
        return things

    @cached_property
    def microdata(self) -> list[Node]:
        """The outermost items. Properties outside any item make up a last one, which has no `@type`."""
        is_used = _MICRODATA.search(self.page.source)  # ten times cheaper than searching the tree
        return _items(self.page, _MICRODATA_ELEMENTS, "itemscope", "itemtype", "itemprop") if is_used else []

    @cached_property
    def rdfa(self) -> list[Node]:
        is_used = " typeof=" in self.page.source
        return _items(self.page, _RDFA_ELEMENTS, "typeof", "typeof", "property") if is_used else []

    @cached_property
    def types(self) -> frozenset[str]:
        """The types of the things in `json_ld`, in lower case."""
        return frozenset(name for node in self.json_ld for name in types_of(node))

    @property
    def breadcrumb(self) -> list[str]:
        steps = next((nodes_in(node.get("itemlistelement")) for node in self._typed("breadcrumblist")), [])
        names = (plain_text([step], ("name",)) or plain_text(nodes_in(step.get("item")), ("name",)) for step in steps)
        return [name for name in names if name]

    @property
    def article_body(self) -> str:
        bodies = (node.get("articlebody") for node in self._typed(*_ARTICLE_TYPES))
        return next((body for body in bodies if isinstance(body, str)), "")

    @cached_property
    def _base(self) -> str:
        return base_url(self.page)

    def _typed(self, *endings: str) -> list[Node]:
        return [node for node in self.json_ld if any(name.endswith(endings) for name in types_of(node))]


def plain_text(value: object, keys: tuple[str, ...] = ("name", "url", "contenturl", "@value")) -> str | None:
    """The text of a value that may be a number, the first of a list, or a thing with one of `keys`."""
    value = value[0] if isinstance(value, list) and value else value
    if isinstance(value, dict):
        value = next((value[key] for key in keys if key in value), None)
        value = value[0] if isinstance(value, list) and value else value
    if isinstance(value, bool) or not isinstance(value, str | int | float):
        return None
    return collapse(html.unescape(str(value))) or None


def first_text(nodes: list[Node], *keys: str) -> str | None:
    """The first text under the earliest of `keys` that any of the nodes has."""
    return next((text for key in keys for node in nodes if (text := plain_text(node.get(key)))), None)


def nodes_in(value: object) -> list[Node]:
    """The things in a value that may be one thing, a list or a list of lists."""
    return [each for item in _listed(value) for each in _listed(item) if isinstance(each, dict)]


def types_of(node: Node) -> set[str]:
    """`https://schema.org/Product` and `schema:Product` are both `product`."""
    return {_last_word(each) for each in _listed(node.get("@type")) if isinstance(each, str)}


def _listed(value: object) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]


def _last_word(name: str) -> str:
    return re.split("[/:#]", name.rstrip("/"))[-1].lower()


def _lowered(value: Any, every: list[Node], depth: int = 0) -> Any:
    """A copy with its keys in lower case. Each object in it is also added to `every`."""
    if depth > MAX_NESTING:
        return None
    if isinstance(value, list):
        return [_lowered(item, every, depth + 1) for item in value]
    if isinstance(value, dict):
        value = {key.lower(): _lowered(inner, every, depth + 1) for key, inner in value.items()}
        every.append(value)
    return value


def _members(value: Any) -> Iterator[Node]:
    for node in nodes_in(value):
        yield node
        yield from _members(node.get("@graph"))


def _resolve_references(nodes: list[Node]) -> None:
    """Replace bare `@id` references with their objects. Fuller nodes stay, as sites give one `@id` to several."""
    named = [node for node in nodes if isinstance(node.get("@id"), str)]
    defined = {node["@id"]: node for node in reversed(named) if node.keys() - {"@id", "@type"}}
    targets = {id(node): defined.get(node["@id"], node) for node in named if node.keys() <= {"@id", "@type"}}
    for node in nodes if targets else ():
        for key, value in node.items():
            found = [targets.get(id(item), item) for item in _listed(value)]
            node[key] = found if isinstance(value, list) else next(iter(found), None)


def _items(page: Page, find: Any, scope: str, kind: str, name: str) -> list[Node]:
    nodes: dict[Element, Node] = {}
    loose: Node = {}
    tops = []
    for element in find(page.root):
        value: Node | str
        if element.get(scope) is not None:
            value = nodes[element] = {"@type": element.get(kind, "")}
            if not element.get(name):
                tops.append(nodes[element])
        else:
            attributes = (element.get(key) for key in ("content", "src", "value"))
            link = element.get("href") if element.tag == "link" or element.get(name) == "image" else None
            value = next(filter(None, attributes), link) or shown_text(element, page.view)
        if names := element.get(name):
            holder = next((nodes[each] for each in element.iterancestors() if each in nodes), loose)
            for each in names.split():
                holder.setdefault(_last_word(each).lstrip("@"), []).append(value)
    return [*tops, loose]
