"""A page reduced to what is shown: its runs of text in order, and the elements that span them.

The tree is walked once. After that an element's text is a slice, and a reader marks the runs that it has taken.
"""

import re
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate
from operator import attrgetter

from lxml import etree

from gleanery.page.noise import holds_data, is_noise
from gleanery.page.parse import Element
from gleanery.page.styles import hidden_by_rules
from gleanery.page.visible import BLOCKS, UNSHOWN, is_hidden, shown_text
from gleanery.text.normal import collapse

NEW_LINE = "\n"

_PANELS = frozenset({"html", "body", "div", "table", "tbody", "ul", "ol", "dl", "section", "form", "article", "main"})
_CONTROLS = frozenset({"input", "select", "textarea", "button"})
_SKIPPED = UNSHOWN | _CONTROLS
_NOISE_TAGS = frozenset({"nav", "footer"})
_NAMES = frozenset({"class", "id", "role"})
_CLICKS = frozenset({"href", "onclick", "ondblclick", "data-href", "data-url"})
_TILE_NUMBER = re.compile(r"\S{0,6}\d{3}\S{0,2}")
_NO_BORDER = re.compile(r"border(?:-style|-width)?\s*:\s*(?:0(?![.\d])|none)", re.IGNORECASE)
# Judging a menu reads all of its text, so inside this many that proved to hold data no more are judged.
_MAX_FALSE_NOISE = 4


class Node:
    """A shown element. It spans the runs `start:end`, and the nodes `index:after` of the outline."""

    __slots__ = ("after", "attributes", "children", "element", "end", "index", "parent", "path", "start", "tag")

    def __init__(self, element: Element, tag: str, attributes: dict[str, str], parent: "Node | None") -> None:
        self.element, self.tag, self.attributes, self.parent = element, tag, attributes, parent
        self.children: list[Node] = []
        self.start = self.end = self.index = self.after = self.path = 0

    @property
    def step(self) -> str:
        """The tag with its first class, as in a selector."""
        names = self.attributes.get("class", "").split(None, 1)
        return f"{self.tag}.{names[0]}" if names else self.tag

    def lineage(self) -> Iterator["Node"]:
        """The node, its parent, and so on."""
        node: Node | None = self
        while node is not None:
            yield node
            node = node.parent

    def block(self) -> "Node":
        node = self
        while node.tag not in BLOCKS and node.parent is not None:
            node = node.parent
        return node

    def holding(self, start: int, end: int) -> "Node":
        """The nearest of the node's lineage that spans these runs."""
        node = self
        while (node.start > start or node.end < end) and node.parent is not None:
            node = node.parent
        return node


@dataclass
class Outline:
    nodes: list[Node] = field(default_factory=list)
    texts: list[str] = field(default_factory=list)
    gaps: list[str] = field(default_factory=list)
    """What comes before each run: nothing, a space or a new line."""
    owners: list[Node] = field(default_factory=list)
    is_link: bytearray = field(default_factory=bytearray)
    taken: bytearray = field(default_factory=bytearray)
    clickables: list[Node] = field(default_factory=list)
    controls: list[Node] = field(default_factory=list)
    """Fields that a visitor fills in."""
    panels: list[tuple[int, Element]] = field(default_factory=list)
    """Hidden containers, such as tabs not yet clicked, each with the run that follows it."""
    popups: dict[Node, Element] = field(default_factory=dict)
    """The first hidden child of each node that has one."""

    def text(self, start: int, end: int) -> str:
        if end - start == 1:
            return self.texts[start]
        pieces = [self.gaps[run] + self.texts[run] for run in range(start, end)]
        return "".join(pieces).replace(NEW_LINE, " ").lstrip()

    def free_text(self, node: Node) -> str:
        """The node's text, without that of the tables already read inside it."""
        start, end = node.start, node.end
        if end - start < 2:
            return "" if start == end or self.taken[start] else self.texts[start]
        if self.is_free(start, end):
            return self.text(start, end)
        return collapse("".join(self.gaps[run] + self.texts[run] for run in self.free_runs(start, end)))

    def free_runs(self, start: int, end: int) -> Iterator[int]:
        while (start := self.taken.find(0, start, end)) >= 0:
            yield start
            start += 1

    def lines(self, start: int, end: int) -> Iterator[tuple[int, int]]:
        """The first run of each line, and the run after its last."""
        for run in range(start + 1, end):
            if self.gaps[run] == NEW_LINE:
                yield start, run
                start = run
        if start < end:
            yield start, end

    def size(self, start: int, end: int) -> int:
        """How many characters the runs hold."""
        return self._offsets[end] - self._offsets[start]

    def is_free(self, start: int, end: int) -> bool:
        return self.taken.find(1, start, end) < 0

    def take(self, start: int, end: int) -> None:
        self.taken[start:end] = b"\1" * (end - start)

    def clickables_in(self, node: Node) -> list[Node]:
        return _within(self.clickables, node)

    def has_control(self, node: Node) -> bool:
        return bool(self.controls and _within(self.controls, node))

    def release(self) -> None:
        """Cut the cycles between nodes, so that a page is freed at once and not by the garbage collector."""
        for node in self.nodes:
            node.parent = None

    @cached_property
    def slots(self) -> list[list[Node]]:
        """Nodes with text, grouped by their chain of tags from the root. A group comes before those inside it."""
        groups: dict[int, list[Node]] = {}
        for node in self.nodes:
            if node.end > node.start:
                groups.setdefault(node.path, []).append(node)
        return list(groups.values())

    @cached_property
    def _offsets(self) -> list[int]:
        return [0, *accumulate(map(len, self.texts))]


_INDEX = attrgetter("index")


def _within(nodes: list[Node], node: Node) -> list[Node]:
    first = bisect_left(nodes, node.index, key=_INDEX)
    return nodes[first : bisect_left(nodes, node.after, first, key=_INDEX)]


def outline_of(root: Element) -> Outline:
    """Everything that `root` shows, without noise. `root` itself may be hidden."""
    return _Builder(hidden_by_rules(root)).build(root)


class _Builder:
    def __init__(self, hidden: set[Element]) -> None:
        self.hidden = hidden
        self.outline = Outline()
        self.gap = NEW_LINE
        self.open_links = 0
        self.false_noise: list[Node] = []

    def build(self, root: Element) -> Outline:
        outline = self.outline
        nodes, texts = outline.nodes, outline.texts
        paths: dict[tuple[int, str], int] = {}
        node = Node(root, "", {}, None)
        walk = etree.iterwalk(root, events=("start", "end"))
        for event, element in walk:
            if event == "start":
                tag, attributes = element.tag, dict(element.items())
                child = Node(element, tag, attributes, node if nodes else None)
                child.index, child.start = len(nodes), len(texts)
                if (attributes or tag in _SKIPPED or tag in _NOISE_TAGS) and self._leaves_out(child, node):
                    walk.skip_subtree()
                    continue
                child.path = paths.setdefault((node.path, tag), len(paths) + 1)
                node.children.append(child)
                nodes.append(child)
                node = child
                if tag in BLOCKS:
                    self.gap = NEW_LINE
                if attributes and not _CLICKS.isdisjoint(attributes):
                    self._open_clickable(node)
                text = attributes.get("value") if tag == "input" else element.text
            else:
                if element is node.element:
                    node.end, node.after = len(texts), len(nodes)
                    if node.tag in BLOCKS:
                        self.gap = NEW_LINE
                    elif node.tag == "a" and "href" in node.attributes:
                        self.open_links -= 1
                    if node.parent is None:
                        break
                    node = node.parent
                text = element.tail
            if text and (self.gap != NEW_LINE or not text.isspace()):
                self._add(text, node)
        outline.taken = bytearray(len(texts))
        return outline

    def _open_clickable(self, node: Node) -> None:
        self.outline.clickables.append(node)
        self.open_links += node.tag == "a" and "href" in node.attributes

    def _add(self, raw: str, owner: Node) -> None:
        text = "" if raw.isspace() else collapse(raw)
        if not text or ("\ue000" <= text <= "\uf8ff" and "icon" in owner.attributes.get("class", "")):
            self.gap = self.gap or " "
            return
        outline = self.outline
        outline.texts.append(text)
        outline.gaps.append(self.gap or (" " if raw[0].isspace() else ""))
        outline.owners.append(owner)
        outline.is_link.append(self.open_links > 0)
        self.gap = " " if raw[-1].isspace() else ""

    def _leaves_out(self, node: Node, parent: Node) -> bool:
        element, attributes = node.element, node.attributes
        if node.parent is None:
            return False
        if (("style" in attributes or "hidden" in attributes) and is_hidden(element)) or element in self.hidden:
            self.outline.popups.setdefault(parent, element)
            if node.tag in _PANELS and len(element) and not is_noise(element):
                self.outline.panels.append((node.start, element))
            return True
        if node.tag in _SKIPPED:
            if _is_tile_button(node):
                return False
            if node.tag in _CONTROLS:
                self._note_control(node, parent)
            return True
        if node.tag in ("td", "th") or (_NAMES.isdisjoint(attributes) and node.tag not in _NOISE_TAGS):
            return False
        return is_noise(element) and self._confirms_noise(node)

    def _confirms_noise(self, node: Node) -> bool:
        self.false_noise = [other for other in self.false_noise if not other.after]  # those that are still open
        if len(self.false_noise) == _MAX_FALSE_NOISE:
            return False
        if holds_data(node.element):
            self.false_noise.append(node)
            return False
        self.gap = NEW_LINE if node.tag in BLOCKS else self.gap
        return True

    def _note_control(self, node: Node, parent: Node) -> None:
        attributes = node.attributes
        kind = attributes.get("type", "text").lower() if node.tag == "input" else node.tag
        node.index -= 1  # it is not among the nodes, and counts as part of the one before
        if kind in ("button", "submit", "image", "reset"):
            self.outline.clickables.append(node)
            if node.tag == "button" and parent.tag in ("td", "th") and parent.start == node.start:
                self._add(shown_text(node.element), parent)  # all that its cell shows
        elif kind in ("text", "textarea") and _is_for_show(attributes):
            self._add(f" {attributes.get('value') or node.element.text or ''} ", parent)  # a record shown in its form
        elif kind != "hidden":
            self.outline.controls.append(node)
            if kind == "radio" and "onclick" in attributes:
                self.outline.clickables.append(node)


def _is_tile_button(node: Node) -> bool:
    """A button that shows a number such as 1203 is a thing, not a command."""
    if node.tag == "button":
        return _TILE_NUMBER.fullmatch(shown_text(node.element).partition(" ")[0]) is not None
    is_button = node.tag == "input" and node.attributes.get("type") == "button"
    return is_button and _TILE_NUMBER.fullmatch(node.attributes.get("value", "")) is not None


def _is_for_show(attributes: dict[str, str]) -> bool:
    is_bare = bool(attributes.get("value")) and _NO_BORDER.search(attributes.get("style", "")) is not None
    return is_bare or "readonly" in attributes or "disabled" in attributes
