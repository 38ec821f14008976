"""The few style rules that change what a price reads as: hidden decoys, strikes, generated digits and sprites."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import islice

from gleanery.page.parse import Element, Page

MAX_SHEET_CHARACTERS = 300_000
MAX_DIGITS = 16

_COMMENT = re.compile(r"/\*.*?(?:\*/|\Z)", re.DOTALL)
_CONDITIONAL = re.compile(r"@(?:media|supports|keyframes|container)[^{}]*+\{(?:[^{}]*+\{[^{}]*+\})*+[^{}]*+\}")
_MATTERS = re.compile(r"display|visibility|line-through|content|background|width|height")
_TELLING = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden|line-through|content\s*:\s*['\"][\d.,¥￥$€£]")
_ORDER = re.compile(r"order(?<![\w-]order): ?(-?\d{1,3})")
_COMPOUND = re.compile(r"([a-z]*)((?:\.[\w-]+)*)(?:::?(before|after))?")
_DECLARATION = re.compile(r"([\w-]+)\s*:\s*((?:url\([^)]*\)|[^;])+)")
_URL = re.compile(r"""url\(\s*["']?([^"')]+)""")


@dataclass(frozen=True)
class _Rule:
    steps: tuple[tuple[str, frozenset[str]], ...]
    """The tag and classes of the element, then of the ancestors that it needs."""
    pseudo: str
    declarations: str
    base_url: str
    is_telling: bool


@dataclass
class Styles:
    """Rules whose selectors are made of tags and classes. A later rule beats an earlier one."""

    rules: dict[str, list[tuple[int, _Rule]]] = field(default_factory=lambda: defaultdict(list))
    telling: set[str] = field(default_factory=set)
    """The classes that may hide, strike or write something."""
    count: int = 0

    def add(self, sheet: str, base_url: str) -> None:
        for rule in _parse(sheet[:MAX_SHEET_CHARACTERS], base_url):
            tag, classes = rule.steps[0]
            self.count += 1
            self.rules[f".{min(classes)}" if classes else tag].append((self.count, rule))
            if rule.is_telling:
                self.telling |= classes

    def of(self, element: Element, pseudo: str = "") -> dict[str, str]:
        """An element's declarations. `image` and `base` are its background's address and what that is relative to."""
        keys = [element.tag, *(f".{name}" for name in element.get("class", "").split())]
        rules = [rule for _, rule in sorted(each for key in set(keys) for each in self.rules.get(key, ()))]
        sources = [
            (rule.declarations, rule.base_url) for rule in rules if rule.pseudo == pseudo and _fits(rule, element)
        ]
        found: dict[str, str] = {}
        for declarations, base_url in [*sources, ("" if pseudo else element.get("style", ""), "")]:
            found |= {name.lower(): value.strip() for name, value in _DECLARATION.findall(declarations)}
            if image := _URL.search(declarations):
                found |= {"image": image[1], "base": base_url}
        return found


@lru_cache(maxsize=32)  # a shop repeats its sheets on every page
def _parse(sheet: str, base_url: str) -> tuple[_Rule, ...]:
    rules = []
    for block in _CONDITIONAL.sub("", _COMMENT.sub("", sheet)).split("}"):
        selectors, _, declarations = block.rpartition("{")
        for selector in selectors.split(",") if _MATTERS.search(declarations) else ():
            parts = selector.replace(">", " ").split()[::-1]
            compounds = list(filter(None, map(_COMPOUND.fullmatch, parts)))
            if parts and len(compounds) == len(parts):
                steps = tuple((each[1], frozenset(each[2].split(".")[1:])) for each in compounds)
                is_telling = bool(_TELLING.search(declarations))
                rules.append(_Rule(steps, compounds[0][3] or "", declarations, base_url, is_telling))
    return tuple(rules)


def disguises(root: Element, styles: Styles) -> tuple[dict[Element, str], frozenset[Element], frozenset[Element]]:
    """The small elements whose text the styles write, those that they hide, and those that they strike out."""
    written, hidden, struck = {}, set(), set()
    elements: Iterable[Element] = root.iter("span", "i", "em", "b", "font", "p", "div") if styles.telling else ()
    for element in elements:
        if len(element) > 1 or styles.telling.isdisjoint(element.get("class", "").split()):
            continue
        declared = styles.of(element)
        if is_unseen(declared):
            hidden.add(element)
        elif "line-through" in declared.get("text-decoration", "") + declared.get("text-decoration-line", ""):
            struck.add(element)
        before, after = (_generated(styles.of(element, side)) for side in ("before", "after"))
        if (before or after) and len(element) == 0 and element not in hidden:
            written[element] = before + (element.text or "") + after
    return written, frozenset(hidden), frozenset(struck)


def is_unseen(declared: dict[str, str]) -> bool:
    return declared.get("display", "").startswith("none") or declared.get("visibility", "").startswith("hidden")


def reordered_digits(page: Page) -> dict[Element, str]:
    """The numbers whose digits stand shuffled in the markup, and are put right by a flex box's `order`."""
    if not _ORDER.search(page.source):
        return {}
    numbers = {}
    for box in page.root.iter("span", "div", "p", "b", "strong", "em"):
        places = [(_ORDER.search(f" {child.get('style')}"), child.text or "") for child in islice(box, MAX_DIGITS)]
        if 1 < len(places) < MAX_DIGITS and all(place and len(text) == 1 for place, text in places):
            digits = sorted((int(place[1]), text) for place, text in places if place)
            numbers[box] = (box.text or "") + "".join(text for _, text in digits) + (box[-1].tail or "")
    return numbers


def _generated(declarations: dict[str, str]) -> str:
    content = re.fullmatch(r"['\"]([\d.,¥￥$€£]+)['\"]", declarations.get("content", ""))
    return content[1] if content else ""


def _fits(rule: _Rule, element: Element) -> bool:
    def is_match(step: tuple[str, frozenset[str]], candidate: Element) -> bool:
        return step[0] in ("", candidate.tag) and step[1] <= set(candidate.get("class", "").split())

    ancestors = element.iterancestors()
    own, *outer = rule.steps
    return is_match(own, element) and all(any(is_match(step, each) for each in ancestors) for step in outer)
