"""A page as the lines that a browser would show, each inside its nested boxes."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from lxml import etree

from gleanery.page.parse import Element
from gleanery.page.visible import BLOCKS, UNSHOWN, View
from gleanery.readers.articles.element_roles import ElementRole, part_of
from gleanery.text.normal import collapse

HEADINGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6"})
# Sizes are UTF-8 bytes, which makes a Chinese character worth three letters: about what it says.
MIN_SENTENCE_SIZE = 18
PROSE_SIZE = 40
LONG_SIZE = 200  # prose even without a full stop
FRAGMENT_WORTH = 0.2

_DATELINE = re.compile(r"\D{0,8}\d{4}[-/.]\d\d?[-/.]\d")  # some sites put the byline inside the heading
_SENTENCE = re.compile(r"[。！？；，]|[^\W\d][.!?।؟][\"'”’)]?(?: |$)")


@dataclass(slots=True, eq=False)
class Box:
    """A block element, which holds the lines from `start` up to `end`."""

    element: Element
    tag: str
    part: ElementRole
    parent: "Box | None"
    start: int
    end: int = 0

    def outward(self) -> Iterator["Box"]:
        box: Box | None = self
        while box is not None:
            yield box
            box = box.parent

    def holds(self, number: int) -> bool:
        return self.start <= number < self.end


@dataclass(slots=True, eq=False)
class Line:
    number: int
    text: str
    box: Box
    size: int
    link_size: int
    worth: float
    """How much prose it is."""

    @property
    def is_link(self) -> bool:
        return self.link_size > 0.7 * self.size

    @property
    def is_prose(self) -> bool:
        return self.worth >= PROSE_SIZE


@dataclass(slots=True)
class LineLayout:
    lines: list[Line] = field(default_factory=list)
    boxes: list[Box] = field(default_factory=list)
    """Parents come before their children."""
    images: list[tuple[Element, Box, int]] = field(default_factory=list)
    """Each with the number of the line that it is in or before."""
    links: list[tuple[Element, Box, int]] = field(default_factory=list)


def size_of(text: str) -> int:
    return len(text.encode("utf-8", "replace"))


def lay_out(root: Element, view: View) -> LineLayout:
    writer = _Writer(root, view)
    walker = etree.iterwalk(root, events=("start", "end"))
    for event, element in walker:
        if event == "end":
            if element in (writer.box.element, writer.link):
                writer.leave(element)
            text = element.tail
        elif writer.enter(element):
            text = element.text
        else:
            walker.skip_subtree()
            continue
        if text and (writer.pieces or not text.isspace()):
            writer.pieces.append(text)
            if writer.link is not None:
                writer.linked.append(text)
    writer.end_line()
    writer.box.end = len(writer.layout.lines)
    return writer.layout


class _Writer:
    """The line being written, and the box and link that it is in."""

    def __init__(self, root: Element, view: View) -> None:
        self.view = view
        self.box = Box(root, "html", ElementRole.PLAIN, None, 0)
        self.layout = LineLayout(boxes=[self.box])
        self.pieces: list[str] = []
        self.linked: list[str] = []
        self.link: Element | None = None

    def enter(self, element: Element) -> bool:
        """Whether the element's content is shown."""
        tag, layout = element.tag, self.layout
        if tag in UNSHOWN or not isinstance(tag, str):
            return False
        if tag == "br":
            self.end_line()
        elif tag == "img":
            layout.images.append((element, self.box, len(layout.lines)))
        elif tag != "html":
            part, is_block = ElementRole.PLAIN if tag == "body" else part_of(element, tag, self.view), tag in BLOCKS
            if not is_block and part is ElementRole.HIDDEN and len(element) < 2:
                return False
            # A named span counts as a box unless it stands in running text.
            is_dateline = self.box.tag in HEADINGS and _DATELINE.match(element.text or "") and self.pieces
            if (
                is_block
                or is_dateline
                or (part is not ElementRole.PLAIN and not self.pieces and not (element.tail or "").strip())
            ):
                self.end_line()
                self.box = Box(element, tag, part, self.box, len(layout.lines))
                layout.boxes.append(self.box)
            if tag == "a" and element.get("href") is not None:
                self.link = element
                layout.links.append((element, self.box, len(layout.lines)))
        return True

    def leave(self, element: Element) -> None:
        box = self.box
        if element is box.element and box.parent is not None:
            self.end_line()
            box.end, self.box = len(self.layout.lines), box.parent
            if box.part is ElementRole.BYLINE and _is_paragraph(box, self.layout.lines[box.start :]):
                box.part = ElementRole.PLAIN
        if element is self.link:
            self.link = None

    def end_line(self) -> None:
        if not self.pieces:
            return
        joined, lines = "".join(self.pieces), self.layout.lines
        for piece in joined.splitlines() if self.box.tag == "pre" else (joined,):
            if not (text := collapse(piece)):
                continue
            if piece is joined and len(self.linked) == len(self.pieces):  # all one link, as most lines of a page are
                lines.append(Line(len(lines), text, self.box, size := size_of(text), size, 0))
            else:
                link_size = size_of(collapse("".join(self.linked))) if self.linked and piece is joined else 0
                lines.append(_line(len(lines), text, self.box, link_size))
        self.pieces.clear()
        self.linked.clear()


def _is_paragraph(box: Box, lines: list[Line]) -> bool:
    """Prose in a run of like paragraphs is no byline, although their class may name the editor that made them."""
    if box.tag != "p" or not any(line.is_prose and line.text.endswith(tuple("。！？.!?”")) for line in lines):
        return False
    beside = (box.element.getprevious(), box.element.getnext())
    return any(each is not None and each.get("class") == box.element.get("class") for each in beside)


def _line(number: int, text: str, box: Box, link_size: int) -> Line:
    size = size_of(text)
    plain = max(0, size - link_size)
    is_sentence = size >= LONG_SIZE or (size >= MIN_SENTENCE_SIZE and _SENTENCE.search(text) is not None)
    worth = 0 if plain < 0.3 * size else plain if is_sentence and box.tag not in HEADINGS else plain * FRAGMENT_WORTH
    return Line(number, text, box, size, link_size, worth)
