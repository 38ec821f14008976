"""A page reduced to what is shown: its runs of text in order, and the elements that span them.

The tree is walked once. After that an element's text is a slice, and a reader marks the runs that it has taken.
"""

from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate, islice
from operator import attrgetter

from gleanery.page.parse import Element
from gleanery.page.visible import BLOCKS, View
from gleanery.tables.cell_text import supersedes
from gleanery.text.normal import collapse

NEW_LINE = "\n"
# More runs of text than this are not one value and the value that it replaced.
_MAX_REVISED_RUNS = 16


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
        """The nearest ancestor, or the node itself, that spans these runs."""
        node = self
        while (node.start > start or node.end < end) and node.parent is not None:
            node = node.parent
        return node


@dataclass
class Outline:
    view: View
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
    _struck: dict[Node, bool] = field(default_factory=dict)

    def text(self, start: int, end: int) -> str:
        if end - start == 1:
            return self.texts[start]
        former = self.superseded(start, end)
        pieces = [self.gaps[run] + self.texts[run] for run in range(start, end) if run not in former]
        return "".join(pieces).replace(NEW_LINE, " ").lstrip()

    def superseded(self, start: int, end: int) -> list[int]:
        """The runs that are struck out, if the others give a value in their place."""
        if end - start > _MAX_REVISED_RUNS:
            return []
        struck = [run for run in range(start, end) if self.is_struck(run)]
        if not struck:
            return []
        current = [self.texts[run] for run in range(start, end) if run not in struck]
        return struck if supersedes(current, [self.texts[run] for run in struck]) else []

    def is_struck(self, run: int) -> bool:
        """Whether a line is drawn through the run, by an element inside its cell or by its own block."""
        owner = self.owners[run]
        if owner not in self._struck:
            self._struck[owner] = False
            for node in islice(owner.lineage(), 4):
                if node.tag in ("td", "th") or (node.tag in BLOCKS and node.end - node.start > 3):
                    break
                self._struck[owner] |= self.view.is_struck(node.element)
        return self._struck[owner]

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
