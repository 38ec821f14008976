"""Text to the tree that a browser would build.

libxml2 builds it for nearly every page, and fast. Where it nested rows, cells or items in one another because a tag
was left open, the page goes through lexbor, which follows the HTML standard, and is parsed again.
"""

import re

from lxml import etree

_PARSER = etree.HTMLParser(encoding="utf-8", huge_tree=True, remove_comments=True, remove_pis=True, collect_ids=False)
_PAGE_END = re.compile(rb"</(?:body|html)\s*>", re.IGNORECASE)
_OPEN_PARENTS = {
    "td": ("tr",),
    "th": ("tr",),
    "tr": ("tbody", "table", "thead", "tfoot"),
    "li": ("ul", "ol", "menu"),
    "dd": ("dl",),
    "dt": ("dl",),
}
_CANNOT_HOLD = {"li": ("li",), "dd": ("dd", "dt"), "dt": ("dd", "dt")}
_TABLE_PARTS = ("td", "th", "tr")
_HEAD_TAGS = frozenset(("base", "link", "meta", "noframes", "noscript", "script", "style", "template", "title"))


def build_tree(source: str) -> etree._Element | None:
    """The root of the page's tree, or None if the text holds no element."""
    root = _parse(source)
    if root is None:
        return None
    if not _is_misnested(root):
        _move_content_out_of_head(root)
        return root
    from selectolax.lexbor import LexborHTMLParser

    repaired = _parse(LexborHTMLParser(source).html or "")
    if repaired is None:
        return root
    _refill_forms(repaired)
    return repaired


def is_too_deep() -> bool:
    """Whether the last parse gave up at libxml2's limit of 2,048 levels."""
    return any("depth" in error.message for error in _PARSER.error_log.filter_from_fatals())


def _parse(source: str) -> etree._Element | None:
    # A browser reads on after </body> and </html>; libxml2 puts the rest outside the body, or drops it.
    markup = _PAGE_END.sub(b"", source.encode(errors="replace").replace(b"\0", b""))
    root: etree._Element | None = etree.fromstring(markup, _PARSER) if markup.strip() else None
    return root


def _move_content_out_of_head(root: etree._Element) -> None:
    """`</head>` and `<body>` are optional, but libxml2 implies them only before HTML 4's tags, not before `<main>`."""
    content = [child for child in root.iterfind("head/*") if child.tag not in _HEAD_TAGS]
    if not content:
        return
    if (body := root.find("body")) is None:
        body = etree.SubElement(root, "body")
    content[-1].tail, body.text = (content[-1].tail or "") + (body.text or ""), None
    body[:0] = content


def _is_misnested(root: etree._Element) -> bool:
    for element in root.iter(*_OPEN_PARENTS):
        tag, parent = element.tag, element.getparent()
        if parent is None or parent.tag in _OPEN_PARENTS[tag]:
            continue
        rivals = _CANNOT_HOLD.get(tag, _TABLE_PARTS)
        nearest = next(element.iterancestors(*_OPEN_PARENTS[tag], *rivals, "table", "td"), None)
        if nearest is None or nearest.tag in _OPEN_PARENTS[tag]:
            continue
        if nearest.tag in rivals or tag in _TABLE_PARTS:
            return True
    return False


def _refill_forms(root: etree._Element) -> None:
    """Move the following siblings into an empty form between table rows, as a browser gives it their controls."""
    for form in list(root.iter("form")):
        parent = form.getparent()
        if len(form) == 0 and parent is not None and parent.tag in ("table", "tbody", "tr"):
            for sibling in list(form.itersiblings()):
                if sibling.tag == "form":
                    break
                form.append(sibling)
