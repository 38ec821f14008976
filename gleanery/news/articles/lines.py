"""A page as the lines that a browser would show, each inside its nested boxes."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from lxml import etree

from gleanery.news.articles.names import Part, part_of
from gleanery.page.parse import Element
from gleanery.page.visible import BLOCKS, UNSHOWN
from gleanery.text.normal import collapse

HEADINGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6"})
# Sizes are UTF-8 bytes, which makes a Chinese character worth three letters: about what it says.
SENTENCE_SIZE = 40
LONG_SIZE = 200  # prose even without a full stop
FRAGMENT_WORTH = 0.2

_SENTENCE = re.compile(r"[。！？；，]|[^\W\d][.!?।؟][\"'”’)]?(?: |$)")


@dataclass(slots=True, eq=False)
class Box:
    """A block element, which holds the lines from `start` up to `end`."""

    element: Element
    tag: str
    part: Part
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
        return self.worth >= SENTENCE_SIZE


@dataclass(slots=True)
class Layout:
    lines: list[Line] = field(default_factory=list)
    boxes: list[Box] = field(default_factory=list)
    """Parents come before their children."""
    images: list[tuple[Element, Box, int]] = field(default_factory=list)
    """Each with the number of the line that it is in or before."""
    links: list[tuple[Element, Box, int]] = field(default_factory=list)


def size_of(text: str) -> int:
    return len(text.encode(errors="replace"))


def lay_out(root: Element) -> Layout:
    box = Box(root, "html", Part.PLAIN, None, 0)
    layout = Layout(boxes=[box])
    lines = layout.lines
    pieces: list[str] = []
    linked: list[str] = []
    in_links = in_pre = 0

    def end_line() -> None:
        joined = "".join(pieces)
        for piece in joined.splitlines() if in_pre else (joined,):
            if text := collapse(piece):
                lines.append(_line(len(lines), text, box, size_of(collapse("".join(linked))) if linked else 0))
        pieces.clear()
        linked.clear()

    walker = etree.iterwalk(root, events=("start", "end"))
    for event, element in walker:
        tag = element.tag
        if event == "start":
            if tag in UNSHOWN or not isinstance(tag, str):
                walker.skip_subtree()
                continue
            if tag == "br":
                end_line()
            elif tag == "img":
                layout.images.append((element, box, len(lines)))
            else:
                part = Part.PLAIN if tag in ("html", "body") else part_of(element, tag)
                is_inline = tag not in BLOCKS
                if is_inline and part is Part.HIDDEN and len(element) < 2:
                    walker.skip_subtree()
                    continue
                # A named span counts as a box unless it stands in running text.
                if not is_inline or (part is not Part.PLAIN and not pieces and not (element.tail or "").strip()):
                    if pieces:
                        end_line()
                    layout.boxes.append(box := Box(element, tag, part, box, len(lines)))
                    in_pre += tag == "pre"
                if tag == "a" and element.get("href") is not None:
                    in_links += 1
                    layout.links.append((element, box, len(lines)))
            text = element.text
        else:
            if element is box.element and box.parent is not None:
                if pieces:
                    end_line()
                in_pre -= tag == "pre"
                box.end, box = len(lines), box.parent
            if tag == "a" and in_links and element.get("href") is not None:
                in_links -= 1
            text = element.tail
        if text and (pieces or not text.isspace()):
            pieces.append(text)
            if in_links:
                linked.append(text)
    end_line()
    box.end = len(lines)
    return layout


def _line(number: int, text: str, box: Box, link_size: int) -> Line:
    size = size_of(text)
    plain = max(0, size - link_size)
    is_sentence = size >= LONG_SIZE or (size >= SENTENCE_SIZE and _SENTENCE.search(text) is not None)
    worth = 0 if plain < 0.3 * size else plain if is_sentence and box.tag not in HEADINGS else plain * FRAGMENT_WORTH
    return Line(number, text, box, size, link_size, worth)
