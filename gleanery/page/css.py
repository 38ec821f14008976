"""Stylesheets, and the cascade that picks the declarations which apply to an element on a desktop screen.

A page uses a few of its stylesheets' thousands of rules. So a sheet is only cut into rules and indexed; cssselect
compiles a selector, and tinycss2 parses a block, when an element first needs it.
"""

import operator
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

import cssselect
import tinycss2
from lxml import etree

from gleanery.page.font_faces import FontFace, families_of_shorthand, font_face

SCREEN_WIDTH_PX = 1280
PIXELS_PER_EM = 16

_STRING = r"""(?:"(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+')"""
_COMMENT = re.compile(rf"(\\.|{_STRING})|/\*.*?(?:\*/|\Z)|<!--|-->", re.DOTALL)
_UP_TO_BRACE = re.compile(rf"""((?:[^{{}}"'\\]++|\\.|{_STRING}|["'\\])*+)([{{}}]|\Z)""")
_IMPORT = re.compile(r"""@import\s*(?:url\(\s*)?["']?([^"')\s;]+)["']?\s*\)?([^;]*)""", re.IGNORECASE)
_SELECTOR = re.compile(r"(?:[^,(\[\\]++|\\.|\((?:[^()]++|\([^()]*+\))*+\)|\[[^\[\]]*+\])++")
# Taken out of a selector, these leave the names that an element and its relatives must have.
_NOT_NAMES = re.compile(r"(?<!\\)(?:::?[\w-]++(?:\((?:[^()]++|\([^()]*+\))*+\))?|[~|^$*]?=[^\[\]]*+)")
_NAME = re.compile(r"[.#\[]?(?:[\w-]|\\.)+")
_COMBINATOR = re.compile(r"[\s>+~]")
_AXES = {" ": "ancestor::", ">": "parent::", "~": "preceding-sibling::", "+": "preceding-sibling::*[1]/self::"}
_LENGTH = re.compile(r"([+-]?(?:\d+\.?\d*|\.\d+))(px|pt|r?em|%|)")
_WIDTH_TEST = re.compile(r"(min-|max-|)(?:device-)?width\s*(:|[<>]=?)\s*(\S+)")
_COMPARISONS = {"min-:": operator.ge, "max-:": operator.le, ">=": operator.ge, "<=": operator.le}
_COMPARISONS |= {">": operator.gt, "<": operator.lt}
_TRUE_OF_SCREEN = frozenset({"", "all", "screen", "orientation:landscape", "hover:hover", "pointer:fine"})
_RESET_BY_BACKGROUND = ("background-color", "background-image", "background-position", "background-size")


class Declaration(NamedTuple):
    name: str
    value: str
    is_important: bool


class Selector(NamedTuple):
    specificity: tuple[int, int, int]
    pseudo_element: str
    matches: etree.XPath


@dataclass(eq=False)
class Rule:
    """One selector and its block of declarations, as text."""

    selector_text: str
    block: str
    sheet_url: str
    own_names: frozenset[str]
    """The `tag`, `.class`, `#id` and `[attribute` names that the styled element must have."""
    page_names: frozenset[str]
    """The classes and ids that must be somewhere on the page."""

    @cached_property
    def selector(self) -> Selector | None:
        """None if it is invalid or unsupported, which makes a browser drop the rule too."""
        try:
            [parsed] = cssselect.parse(self.selector_text)
            matches = etree.XPath(f"boolean(self::{_xpath_test(parsed.parsed_tree)})")
            matches(etree.Element("a"))
        except (cssselect.SelectorError, etree.XPathError, ValueError, RecursionError):
            return None
        return Selector(parsed.specificity(), str(parsed.pseudo_element or ""), matches)


@dataclass(frozen=True, eq=False)
class Stylesheet:
    rules: tuple[Rule, ...]
    imports: tuple[str, ...]
    """The addresses of its `@import` rules, as written."""
    font_faces: tuple[FontFace, ...]


@lru_cache(maxsize=64)  # a site repeats its sheets on every page
def parse_stylesheet(text: str, url: str = "") -> Stylesheet:
    """The rules that apply on a desktop screen. `url` is empty for a page's own `<style>`."""
    text = _COMMENT.sub(r"\1", text)
    rules: list[Rule] = []
    faces: list[FontFace] = []
    for prelude, block in _blocks(text):
        if not prelude.startswith("@"):
            rules += [_rule(selector.strip(), block, url) for selector in _SELECTOR.findall(prelude)]
        elif prelude.lower() == "@font-face":
            descriptors = {name: value for name, value, _ in parse_declarations.__wrapped__(block)}  # too large to keep
            faces += filter(None, [font_face(block, descriptors, url)])
    imports = (address for address, media in _IMPORT.findall(text.partition("{")[0]) if is_for_screen(media))
    return Stylesheet(tuple(rules), tuple(imports), tuple(faces))


def _blocks(text: str) -> Iterator[tuple[str, str]]:
    """Each rule's selectors and declarations, unless it is nested in another rule or in an at-rule that is off."""
    opened: list[str] = []
    closed_to = 0  # how many of the open blocks, from the outermost, are at-rules that apply
    for content, brace in _UP_TO_BRACE.findall(text):
        if brace == "{":
            prelude = content.rpartition(";")[2].strip()
            closed_to += closed_to == len(opened) and _is_applied_group(prelude.lower())
            opened.append(prelude)
        elif opened:
            prelude = opened.pop()
            if closed_to == len(opened):
                yield prelude, content
            closed_to = min(closed_to, len(opened))


def _is_applied_group(prelude: str) -> bool:
    if prelude.startswith("@media"):
        return is_for_screen(prelude.removeprefix("@media"))
    return prelude.startswith(("@layer", "@supports")) and not prelude.startswith("@supports not")


def _rule(selector: str, block: str, url: str) -> Rule:
    bare = _NOT_NAMES.sub("", selector)
    *relatives, own = _COMBINATOR.split(bare)
    names = (name.replace("\\", "") if name[0] in ".#" else name.lower() for name in _NAME.findall(own))
    around = (name.replace("\\", "") for name in _NAME.findall(" ".join(relatives)) if name[0] in ".#")
    return Rule(selector, block, url, frozenset(names), frozenset(around))


def _xpath_test(tree: Any, is_ancestor: bool = False) -> str:
    """A selector as a test of one element, which looks from it to its relatives rather than through the whole page."""
    if not isinstance(tree, cssselect.parser.CombinedSelector):
        return str(cssselect.HTMLTranslator().xpath(tree))
    is_descendant = tree.combinator == " "
    nearest = "[1]" if is_ancestor and is_descendant else ""  # trying the others too takes exponential time
    relative = _AXES[tree.combinator] + _xpath_test(tree.selector, is_descendant)
    return f"{_xpath_test(tree.subselector)}{nearest}[{relative}]"


@lru_cache(maxsize=512)
def is_for_screen(media: str) -> bool:
    """Whether a list of media queries holds on a desktop screen. A feature that we do not know does not."""
    for query in media.lower().split(","):
        query = query.strip().removeprefix("only ")
        tests = re.split(r"\band\b", query.removeprefix("not "))
        if all(_holds(test.strip(" \t\r\n()")) for test in tests) != query.startswith("not "):
            return True
    return False


def _holds(test: str) -> bool:
    if (found := _WIDTH_TEST.fullmatch(test)) and (compare := _COMPARISONS.get(found[1] + found[2])):
        return (width := pixels(found[3])) is not None and compare(SCREEN_WIDTH_PX, width)
    return test.replace(" ", "") in _TRUE_OF_SCREEN


def pixels(length: str) -> float | None:
    """A length in pixels, with a percentage taken as that many. None for `auto`, `calc()` and the like."""
    found = _LENGTH.fullmatch(length)
    return None if found is None else float(found[1]) * (PIXELS_PER_EM if found[2].endswith("em") else 1)


@lru_cache(maxsize=4_096)
def parse_declarations(block: str) -> tuple[Declaration, ...]:
    """Values are in lower case, unless they hold an address or a string."""
    declarations = []
    try:
        for node in tinycss2.parse_blocks_contents(block, skip_comments=True, skip_whitespace=True):
            if node.type == "declaration":
                value = tinycss2.serialize(node.value).strip()
                is_cased = '"' in value or "url(" in value.lower()
                declarations.append(Declaration(node.lower_name, value if is_cased else value.lower(), node.important))
    except RecursionError:  # thousands of nested brackets
        return ()
    return tuple(declarations)


class RuleIndex:
    """The rules of some stylesheets, in their order, to be looked up by an element's names."""

    def __init__(self, sheets: Iterable[Stylesheet]) -> None:
        self._by_name: dict[str, list[tuple[int, Rule]]] = defaultdict(list)
        for order, rule in enumerate(rule for sheet in sheets for rule in sheet.rules):
            self._by_name[min(rule.own_names, default="")].append((order, rule))  # `#` and `.` sort before letters

    def candidates(self, names: frozenset[str]) -> list[Rule]:
        found = sorted(entry for name in ("", *names) for entry in self._by_name.get(name, ()))
        return [rule for _, rule in found if rule.own_names <= names]


class Style(dict[str, str]):
    """An element's own properties. Nothing is inherited, and of the shorthands only `font` gives its `font-family`."""

    image_base = ""
    """The address of the stylesheet that set the background image; empty if the page did."""


def cascade(rules: Sequence[Rule], inline: str, defaults: Mapping[str, str]) -> Style:
    """Apply matching rules, given in the page's order, by importance, then the inline style, then specificity."""
    ranked = sorted(rules, key=lambda rule: rule.selector.specificity if rule.selector else (0, 0, 0))
    blocks = [*((rule.block, rule.sheet_url) for rule in ranked), (inline, "")]
    declared = [(declaration, url) for block, url in blocks for declaration in parse_declarations(block)]
    style = Style(defaults)
    for (name, value, _), url in sorted(declared, key=lambda entry: entry[0].is_important):
        for longhand in _RESET_BY_BACKGROUND if name == "background" else ():
            style.pop(longhand, None)
        style[name] = value
        if name == "font":
            style["font-family"] = families_of_shorthand(value)
        if name in ("background", "background-image"):
            style.image_base = url
    return style
