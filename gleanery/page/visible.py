"""The text of an element as a browser shows it. Nothing here recurses, so depth does not matter."""

import re
from functools import lru_cache

from gleanery.page.parse import Element
from gleanery.text.normal import collapse

BLOCKS = frozenset({
    "address", "article", "aside", "blockquote", "body", "br", "caption", "center", "dd", "details", "div", "dl", "dt",
    "fieldset", "figcaption", "figure", "footer", "form", "h1", "h2", "h3", "h4", "h5", "h6", "header", "hr", "legend",
    "li", "main", "marquee", "menu", "nav", "ol", "p", "pre", "section", "summary", "table", "tbody", "td", "tfoot",
    "th", "thead", "tr", "ul",
})  # fmt: skip
UNSHOWN = frozenset({
    "audio", "canvas", "datalist", "head", "iframe", "noembed", "noframes", "noscript", "rp", "rt", "script", "select",
    "style", "svg", "template", "textarea", "title", "video",
})  # fmt: skip

_HIDING = re.compile(
    r"(?:^|[;\s])(?:display\s*:\s*none|visibility\s*:\s*(?:hidden|collapse)|opacity\s*:\s*0(?![.\d])"
    r"|(?:left|top)\s*:\s*-\d{4,}px)",
    re.IGNORECASE,
)
_BREAK = "\0"  # no tree holds one


def is_hidden(element: Element) -> bool:
    """Whether the element's own attributes hide it."""
    style = element.get("style")
    return (style is not None and _hides(style)) or element.get("hidden") is not None


@lru_cache(maxsize=1_024)  # the cells of a table share their styles
def _hides(style: str) -> bool:
    return _HIDING.search(style) is not None


def shown_text(element: Element) -> str:
    """The element's text on one line, without scripts, options or hidden descendants."""
    if len(element) == 0:
        text = element.text
        return collapse(text) if text else ""
    return collapse(_joined(element, " "))


def shown_lines(element: Element) -> list[str]:
    """The same text, split where a block or a `<br>` starts a new line."""
    return [line for piece in _joined(element, _BREAK).split(_BREAK) if (line := collapse(piece))]


def _joined(element: Element, separator: str) -> str:
    pieces = [element.text or ""]
    pending: list[Element | str] = list(reversed(element))
    while pending:
        node = pending.pop()
        if isinstance(node, str):
            pieces.append(node)
            continue
        if tail := node.tail:
            pending.append(tail)
        tag = node.tag
        if tag in UNSHOWN or is_hidden(node):
            continue
        if tag in BLOCKS:
            pieces.append(separator)
            pending.append(separator)
        if text := node.text:
            pieces.append(text)
        if len(node):
            pending.extend(reversed(node))
    return "".join(pieces)
