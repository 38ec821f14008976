"""The colours and background images that attributes and stylesheets give an element, and the texts that they hide.

This is as much of CSS as a legend needs: selectors of tags, classes and ids, ranked by specificity and order.
"""

import re
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import NamedTuple

from gleanery.page.parse import Element

Paint = dict[str, str]
"""Any of `background` and `color`, as `#rrggbb`, and `image`, as a file's name."""

_COMMENT = re.compile(r"/\*.*?(?:\*/|\Z)|<!--|-->|@(?:import|charset)[^;{}]*;", re.DOTALL)
_OTHER_MEDIA = re.compile(
    r"@media[^{}]{0,200}?(?:print|max-)[^{}]{0,200}+\{(?:[^{}]*+\{[^{}]*+\})*+[^{}]*+\}", re.IGNORECASE
)
_DISPLAY = re.compile(r"(?:^|[;\s])display\s*:\s*([\w-]+)", re.IGNORECASE)
# Scripts reveal rows, items and tabs by changing their classes, so these alone stay hidden.
_SMALL_PARTS = ("td", "th", "span", "b", "i", "em", "font", "label", "small", "strong", "s", "u")
_COMPOUND = re.compile(r"([a-zA-Z][\w-]*|\*)?((?:[.#][\w-]+)*)")
_URL = re.compile(r"url\(\s*['\"]?([^'\")]*)[^)]*\)", re.IGNORECASE)
_COLOUR = re.compile(r"#[0-9a-f]{6}\b|#[0-9a-f]{3}\b|rgba?\([^)]*\)|\b[0-9a-f]{6}\b|[a-z]+")
_NOT_COLOURS = frozenset({
    "none", "transparent", "inherit", "initial", "unset", "no", "repeat", "x", "y", "scroll", "fixed", "left", "right",
    "top", "bottom", "center", "px", "em", "important", "var", "linear", "gradient", "cover", "contain",
})  # fmt: skip
_NAMED = {
    "black": "000000", "white": "ffffff", "red": "ff0000", "lime": "00ff00", "blue": "0000ff", "yellow": "ffff00",
    "aqua": "00ffff", "cyan": "00ffff", "fuchsia": "ff00ff", "magenta": "ff00ff", "gray": "808080", "grey": "808080",
    "silver": "c0c0c0", "green": "008000", "maroon": "800000", "navy": "000080", "olive": "808000", "purple": "800080",
    "teal": "008080", "orange": "ffa500", "pink": "ffc0cb", "gold": "ffd700", "brown": "a52a2a", "skyblue": "87ceeb",
    "lightgreen": "90ee90", "lightblue": "add8e6", "lightgray": "d3d3d3", "lightgrey": "d3d3d3", "violet": "ee82ee",
}  # fmt: skip


class _Rule(NamedTuple):
    rank: tuple[int, int, int, int]
    compounds: list[set[str]]
    """The tag, `.classes` and `#id` of each step of the selector."""
    paint: Paint


class Styles:
    """The rules of some stylesheets."""

    def __init__(self, sheets: Sequence[str]) -> None:
        self._rules = _index("\n".join(sheets), _declared)

    def paint(self, element: Element) -> Paint:
        """What is set on the element itself; nothing is inherited."""
        paint: Paint = {}
        for attribute, name in (("bgcolor", "background"), ("color", "color")):
            if (written := element.get(attribute)) and (colour := _colour(written)):
                paint[name] = colour
        if image := element.get("src") if element.tag == "img" else element.get("background"):
            paint["image"] = _file_name(image)
        if self._rules:
            paint |= _applied(self._rules, element)
        return paint | _declared(element.get("style", ""))


def hidden_by_rules(root: Element) -> set[Element]:
    """The cells and inline elements that the page's own `<style>` hides on a wide screen."""
    sheets = (style for style in root.getroottree().iter("style") if "print" not in style.get("media", ""))
    css = "\n".join(style.text or "" for style in sheets)
    if not (hiding := _hiding_classes(css)):
        return set()
    rules = _index(css, _display)
    return {
        element
        for element in root.iter(*_SMALL_PARTS)
        if not hiding.isdisjoint(element.get("class", "").split())
        and (_applied(rules, element) | _display(element.get("style", ""))).get("display") == "none"
    }


@lru_cache(maxsize=8)
def _hiding_classes(css: str) -> frozenset[str]:
    rules = (rule for rules in _index(css, _display).values() for rule in rules) if "none" in css else ()
    names = (name for rule in rules if rule.paint["display"] == "none" for name in rule.compounds[-1])
    return frozenset(name[1:] for name in names if name[0] == ".")


def _display(declarations: str) -> Paint:
    return {"display": values[-1].lower()} if (values := _DISPLAY.findall(declarations)) else {}


def _applied(rules: dict[str, list[_Rule]], element: Element) -> Paint:
    names, paint = _names(element), {}
    for rule in sorted((rule for name in names for rule in rules.get(name, ())), key=lambda rule: rule.rank):
        if rule.compounds[-1] <= names and _has_ancestors(element, rule.compounds[:-1]):
            paint.update(rule.paint)
    return paint


@lru_cache(maxsize=8)  # the pages of a site share their stylesheets
def _index(css: str, read: Callable[[str], Paint]) -> dict[str, list[_Rule]]:
    rules: dict[str, list[_Rule]] = {}
    for order, block in enumerate(_OTHER_MEDIA.sub("", _COMMENT.sub("", css)).split("}")):
        head, _, declarations = block.rpartition("{")
        if not (paint := read(declarations)):
            continue
        for selector in head.rpartition("{")[2].split(","):
            steps = [_COMPOUND.fullmatch(step) for step in selector.replace(">", " ").split()]
            compounds = [{*re.findall(r"[.#][\w-]+", s[2]), (s[1] or "*").lower()} - {"*"} for s in steps if s]
            if steps and all(steps) and compounds[-1]:
                rank = (selector.count("#"), selector.count("."), len(steps), order)
                rules.setdefault(min(compounds[-1]), []).append(_Rule(rank, compounds, paint))
    return rules


def _names(element: Element) -> set[str]:
    return {element.tag, f"#{element.get('id')}", *(f".{name}" for name in element.get("class", "").split())}


def _has_ancestors(element: Element, compounds: list[set[str]]) -> bool:
    ancestors = element.iterancestors()
    return all(any(compound <= _names(ancestor) for ancestor in ancestors) for compound in reversed(compounds))


@lru_cache(maxsize=1_024)
def _declared(declarations: str) -> Paint:
    paint = {}
    for declaration in declarations.split(";"):
        name, _, value = declaration.partition(":")
        name = name.strip().lower()
        if name in ("background", "background-image") and (url := _URL.search(value)):
            paint["image"] = _file_name(url[1])
        if name in ("background", "background-color", "color") and (colour := _colour(_URL.sub("", value))):
            paint[name.partition("-")[0]] = colour
    return paint


def _colour(value: str) -> str | None:
    word = next((word for word in _COLOUR.findall(value.lower()) if word not in _NOT_COLOURS), None)
    if word is None:
        return None
    if word.startswith("rgb"):
        return "#" + "".join(f"{min(255, int(part)):02x}" for part in re.findall(r"\d{1,3}", word)[:3])
    digits = _NAMED.get(word, word.removeprefix("#"))
    return "#" + ("".join(digit * 2 for digit in digits) if word[0] == "#" and len(digits) == 3 else digits)


def _file_name(address: str) -> str:
    return address if address.startswith("data:") else address.rpartition("/")[2].lower()
