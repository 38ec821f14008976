"""The one view of a page that all readers share: how each element is styled, and whether a visitor sees it.

Nothing is laid out and no script runs. Nothing here recurses, so depth does not matter.
"""

import re
from collections.abc import Callable, Iterator, Mapping
from enum import Enum, auto
from functools import cached_property, lru_cache, partial
from itertools import islice
from typing import Any, NamedTuple

from lxml.etree import _Element as Element

from gleanery.page.colours import paint_of
from gleanery.page.css import Rule, RuleIndex, Style, Stylesheet, cascade, is_for_screen, parse_stylesheet, pixels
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

OFF_SCREEN_PX = -999
MAX_COVERING_SIBLINGS = 16  # the digits of one number

_BROWSER_SHEET = parse_stylesheet("""
    [hidden], dialog:not([open]) { display: none }
    del, s, strike { text-decoration: line-through }
    sup { vertical-align: super }
""")
# What common class names mean, for when the stylesheet that says so is not at hand. A page's own rules come later.
_CONVENTIONS = parse_stylesheet(
    ".hide, .hidden, .d-none, .is-hidden, .ng-hide, .dn, .print-only, div.none, p.none, span.none { display: none }"
    ".sr-only, .visually-hidden, .visuallyhidden, .screen-reader-text { clip: rect(0, 0, 0, 0) }"
    + ",".join(
        f".d-{size}-{box}, .{size}\\:{box}"
        for size in ("sm", "md", "lg", "xl")
        for box in ("block", "flex", "grid", "inline", "inline-block", "inline-flex", "table-cell", "table-row")
    )
    + "{ display: revert }"
)
# Quick tests of a block's text, which spare nearly all elements the cascade.
_MAY_HIDE = re.compile(
    r"display\s*:\s*none|visibility\s*:\s*[hc]|clip\s*:|color\s*:\s*transparent|:\s*-\d\d[\dre]"
    r"|(?:opacity|font-size|width|height)\s*:\s*0(?!\.0*[1-9])"
)
_MAY_MARK = re.compile(r"line-through|vertical-align\s*:\s*super|content\s*:\s*['\"][^'\"]")
_MAY_SET_FONT = re.compile(r"font(?:-family)?\s*:", re.IGNORECASE)
_NO_AREA = re.compile(r"rect\((?:[01](?:px)?[ ,]*){4}\)")
_DIGITS = re.compile(r"[\d.,]+")
_PRESENTATIONAL = {"bgcolor": "background-color", "color": "color", "face": "font-family"}
_NO_STYLE = Style()
_BREAK = "\0"  # no tree holds one

LinkedSheets = Mapping[str, tuple[Stylesheet, ...]]
"""For each address as the page writes it: the sheets that it imports, then its own. Empty if it is not at hand."""


class Hiding(Enum):
    """Why a visitor does not see an element."""

    HIDDEN = auto()  # not displayed, invisible, or of no size
    TRANSPARENT = auto()  # or coloured like its background
    OFF_SCREEN = auto()  # or clipped away; a screen reader still reads it
    COVERED = auto()


class _Candidates(NamedTuple):
    """The rules that may apply to the elements with one tag and set of names."""

    rules: list[Rule]
    hiding: list[Rule]
    marking: list[Rule]
    fonts: list[Rule]


class View:
    """Answers are about an element itself, so a walk skips what is inside a hidden one."""

    def __init__(self, root: Element | None = None, linked: LinkedSheets | None = None) -> None:
        """Without a root, only an element's own tag and attributes count."""
        self._root = root
        sheets = [_BROWSER_SHEET] if root is None else [_BROWSER_SHEET, _CONVENTIONS]
        for source in () if root is None else style_sources(root):
            sheets += (linked or {}).get(source, ()) if isinstance(source, str) else [source]
        self.sheets = tuple(sheets)
        self._lookup = _lookup_in(self.sheets)

    def hiding(self, element: Element) -> Hiding | None:
        attributes: Any = element.items()
        return self.hiding_of(element, element.tag, dict(attributes))

    def hiding_of(self, element: Element, tag: str, attributes: dict[str, str]) -> Hiding | None:
        """`hiding`, for a walk that has already taken the element's tag and attributes from the tree."""
        if tag in ("html", "body"):  # these are hidden only while a page loads
            return None
        get = attributes.get
        rules, inline = self._lookup(tag, get("class", ""), get("id", ""), *attributes).hiding, get("style")
        is_suspect = (inline and _may_hide(inline)) or (rules and self._matching(rules, element))
        if is_suspect and (hiding := _hiding_by(self.style(element), element)):
            return hiding
        return self._disguise(element) if tag not in BLOCKS and _is_among_digits(element) else None

    def is_hidden_by_stylesheet(self, element: Element) -> bool:
        """Hidden, but not by its own attributes. Scripts often reveal such a tab or row by changing a class."""
        return self.hiding(element) is not None and OWN_ATTRIBUTES.hiding(element) is None

    def is_struck(self, element: Element) -> bool:
        style = self._marked_style(element)
        return "line-through" in style.get("text-decoration-line", style.get("text-decoration", ""))

    def is_raised(self, element: Element) -> bool:
        return element.tag == "sup" or self._marked_style(element).get("vertical-align") == "super"

    def generated_text(self, element: Element, pseudo_element: str) -> str:
        """The string that a stylesheet writes `before` or `after` the element."""
        style = self._marked_style(element, pseudo_element)
        content = style.get("content", "")
        is_shown = content[:1] == '"' and content.count('"') == 2 and not _hiding_by(style, element)
        return content[1:-1] if is_shown else ""

    def style(self, element: Element, pseudo_element: str = "") -> Style:
        rules = self._matching(self._candidates(element).rules, element, pseudo_element)
        if pseudo_element:
            return cascade(rules, "", {})
        defaults = {name: value for attribute, name in _PRESENTATIONAL.items() if (value := element.get(attribute))}
        if image := element.get("background"):
            defaults["background-image"] = f"url({image})"
        return cascade(rules, element.get("style", ""), defaults)

    def inherited(self, element: Element, name: str) -> str:
        """The value of a property that passes down to children, such as `color` or `font-family`."""
        values = (self.style(each).get(name, "inherit") for each in (element, *element.iterancestors()))
        return next((value for value in values if value != "inherit"), "")

    def font_family(self, element: Element) -> str:
        """The families that the element itself is given; empty if it inherits them."""
        rules, inline, face = self._candidates(element).fonts, element.get("style", ""), element.get("face", "")
        if not rules and not inline:
            return face
        families = _font_family(tuple(self._matching(rules, element)), inline) or face
        return "" if families in ("inherit", "unset") else families

    def _candidates(self, element: Element) -> _Candidates:
        if not (attributes := element.keys()):
            return self._lookup(element.tag)
        return self._lookup(element.tag, element.get("class", ""), element.get("id", ""), *attributes)

    def _matching(self, rules: list[Rule], element: Element, pseudo_element: str = "") -> list[Rule]:
        return [
            rule
            for rule in rules
            if (not rule.page_names or rule.page_names <= self._page_names)
            and (selector := rule.selector)
            and selector.pseudo_element == pseudo_element
            and selector.matches(element)
        ]

    @cached_property
    def _page_names(self) -> set[str]:
        classes: Any = [] if self._root is None else self._root.xpath("//@class", smart_strings=False)
        ids: Any = [] if self._root is None else self._root.xpath("//@id", smart_strings=False)
        return {f".{name}" for names in set(classes) for name in names.split()} | {f"#{name}" for name in ids}

    def _marked_style(self, element: Element, pseudo_element: str = "") -> Style:
        """The style if it may strike, raise or write text, and otherwise an empty one."""
        rules, inline = self._candidates(element).marking, element.get("style")
        is_suspect = (inline and _may_mark(inline)) or (rules and self._matching(rules, element, pseudo_element))
        return self.style(element, pseudo_element) if is_suspect else _NO_STYLE

    def _disguise(self, element: Element) -> Hiding | None:
        """How colour or overlap hides an element, if at all. This is a guess, so use it only on pieces of numbers."""
        style = self.style(element)
        for sibling in islice(element.itersiblings(), MAX_COVERING_SIBLINGS if "left" in style else 0):
            if _covers(self.style(sibling), style):
                return Hiding.COVERED
        colour, parent = paint_of(style).get("color"), element.getparent()
        if colour and parent is not None and self.inherited(parent, "color") != style["color"]:
            paints = (paint_of(self.style(each)) for each in (element, *element.iterancestors()))
            behind = next((paint for paint in paints if paint.keys() - {"color"}), {"background": "#ffffff"})
            if "image" not in behind and behind["background"] == colour:
                return Hiding.TRANSPARENT
        return None


@lru_cache(maxsize=16)
def _lookup_in(sheets: tuple[Stylesheet, ...]) -> Callable[..., _Candidates]:
    return lru_cache(maxsize=4_096)(partial(_find_candidates, RuleIndex(sheets)))


def _find_candidates(index: RuleIndex, tag: str, classes: str = "", id_: str = "", *attributes: str) -> _Candidates:
    names = {tag, f"#{id_}", *(f".{name}" for name in classes.split()), *(f"[{name}" for name in attributes)}
    # Vue and Angular take their `cloak` attributes away as they start.
    rules = index.candidates(frozenset(names - {"[v-cloak", "[x-cloak", "[ng-cloak", ".ng-cloak"}))
    hiding = [rule for rule in rules if _may_hide(rule.block)]
    marking = [rule for rule in rules if _may_mark(rule.block)]
    return _Candidates(rules, hiding, marking, [rule for rule in rules if _MAY_SET_FONT.search(rule.block)])


@lru_cache(maxsize=4_096)
def _may_hide(block: str) -> bool:
    return _MAY_HIDE.search(block.lower()) is not None


@lru_cache(maxsize=4_096)
def _may_mark(block: str) -> bool:
    return _MAY_MARK.search(block.lower()) is not None


@lru_cache(maxsize=4_096)
def _font_family(rules: tuple[Rule, ...], inline: str) -> str:
    return cascade(rules, inline if _MAY_SET_FONT.search(inline) else "", {}).get("font-family", "")


def style_sources(root: Element) -> Iterator[Stylesheet | str]:
    """The page's `<style>` sheets and the addresses of its linked and imported ones, in the order of the cascade."""
    for element in root.iter("link", "style"):
        is_sheet = element.tag == "style" or element.get("rel", "").lower().split() == ["stylesheet"]
        if not is_sheet or not is_for_screen(element.get("media", "")) or "disabled" in element.attrib:
            continue
        if next(element.iterancestors("noscript", "template"), None) is not None:
            continue
        if element.tag == "style":
            sheet = parse_stylesheet(element.text or "")
            yield from sheet.imports
            yield sheet
        elif href := element.get("href", "").strip():
            yield href


def _hiding_by(style: Style, element: Element) -> Hiding | None:
    def is_zero(*names: str) -> bool:
        return any(pixels(style.get(name, "")) == 0 for name in names)

    def is_far(*names: str) -> bool:
        return any((pixels(style.get(name, "")) or 0) <= OFF_SCREEN_PX for name in names)

    def has(*prefixes: str) -> bool:
        return any(name.startswith(prefixes) and value not in ("0", "none") for name, value in style.items())

    # Children may undo what they inherit, and an empty element may be a picture.
    is_plain_text = len(element) == 0 and bool((element.text or "").strip())
    # Padding gives a box of no height its size.
    is_collapsed = is_zero("width", "height", "max-width", "max-height") and not has("padding")
    if style.get("display") == "none" or style.get("visibility") in ("hidden", "collapse"):
        return Hiding.HIDDEN
    if (is_collapsed and style.get("overflow") == "hidden") or (is_plain_text and is_zero("font-size")):
        return Hiding.HIDDEN
    if is_zero("opacity") and not has("animation", "transition"):  # or else it is about to fade in
        return Hiding.TRANSPARENT
    if is_plain_text and style.get("color") == "transparent" and not has("background", "-webkit-background"):
        return Hiding.TRANSPARENT
    if is_far("left", "top") or _NO_AREA.fullmatch(style.get("clip", "")) or (is_plain_text and is_far("text-indent")):
        return Hiding.OFF_SCREEN
    return None


def _is_among_digits(element: Element) -> bool:
    """Whether the element holds only digits, and touches other digits."""
    if not (text := element.text) or not _DIGITS.fullmatch(text) or len(element):
        return False
    previous, following, parent = element.getprevious(), element.getnext(), element.getparent()
    before = (previous.tail or previous.text) if previous is not None else parent is not None and parent.text
    after = element.tail or (following is not None and following.text)
    return (before or "")[-1:].isdigit() or (after or "")[:1].isdigit()


def _covers(later: Style, earlier: Style) -> bool:
    """Whether a later sibling is opaque, and is placed exactly over an earlier one."""
    is_placed = later.get("position") == earlier.get("position") == "absolute"
    is_aligned = all(pixels(later.get(side, "0")) == pixels(earlier.get(side, "0")) for side in ("left", "top"))
    above, below = (pixels(style.get("z-index", "")) or 0 for style in (later, earlier))
    return is_placed and is_aligned and above >= below and "background" in paint_of(later)


OWN_ATTRIBUTES = View()
"""The view for markup that has no page around it."""


def shown_text(element: Element, view: View = OWN_ATTRIBUTES) -> str:
    """The element's text on one line, without scripts, options or hidden descendants."""
    if len(element) == 0:
        text = element.text
        return collapse(text) if text else ""
    return collapse("".join(shown_pieces(element, view)))


def shown_lines(element: Element, view: View = OWN_ATTRIBUTES) -> list[str]:
    """The same text, split where a block or a `<br>` starts a new line."""
    pieces = "".join(shown_pieces(element, view, _BREAK)).split(_BREAK)
    return [line for piece in pieces if (line := collapse(piece))]


def shown_pieces(element: Element, view: View, separator: str = " ", skipped: frozenset[str] = UNSHOWN) -> list[str]:
    """The text nodes that are neither hidden nor inside a `skipped` tag, with `separator` around each block."""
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
        if tag in skipped or view.hiding(node):
            continue
        if tag in BLOCKS:
            pieces.append(separator)
            pending.append(separator)
        if text := node.text:
            pieces.append(text)
        if len(node):
            pending.extend(reversed(node))
    return pieces
