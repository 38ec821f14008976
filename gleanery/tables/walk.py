"""Building a page's outline in one walk through its tree, leaving out what is hidden or noise."""

import re
from itertools import islice, takewhile

from lxml import etree

from gleanery.page.noise import holds_data, is_noise
from gleanery.page.parse import Element
from gleanery.page.visible import BLOCKS, UNSHOWN, Hiding, View, shown_text
from gleanery.tables.cell_text import ELLIPSES, may_be_mark, raised_text, uncut
from gleanery.tables.outline import NEW_LINE, Node, Outline
from gleanery.text.normal import collapse

_PANELS = frozenset({"html", "body", "div", "table", "tbody", "ul", "ol", "dl", "section", "form", "article", "main"})
_RECORDS = frozenset({"tr", "li", "div", "dl", "article"})
_CONTROLS = frozenset({"input", "select", "textarea", "button"})
_BUTTON_HOLDERS = frozenset({"td", "th", "h2", "h3", "h4", "h5"})
_SKIPPED = UNSHOWN | _CONTROLS
_NOISE_TAGS = frozenset({"nav", "footer"})
_NAMES = frozenset({"class", "id", "role"})
_CLICKS = frozenset({"href", "onclick", "ondblclick", "data-href", "data-url"})
_TILE_NUMBER = re.compile(r"\S{0,6}\d{3}\S{0,2}")
_NO_BORDER = re.compile(r"border(?:-style|-width)?\s*:\s*(?:0(?![.\d])|none)", re.IGNORECASE)
# Judging a menu reads all of its text, so inside this many that proved to hold data no more are judged.
_MAX_FALSE_NOISE = 4
# Enough to reach a legend's second word, past its title and the white space around its swatches.
_MAX_LEGEND_TEXTS = 12


def outline_of(root: Element, view: View, status_words: frozenset[str] = frozenset()) -> Outline:
    """Everything that `root` shows, without noise. `root` itself may be hidden. A bar of status words is a legend."""
    return _Builder(view, status_words).build(root)


class _Builder:
    def __init__(self, view: View, status_words: frozenset[str]) -> None:
        self.view, self.status_words = view, status_words
        self.outline = Outline(view)
        self.gap = NEW_LINE
        self.open_links = 0
        self.false_noise: list[Node] = []
        self.blank_cell: Element | None = None
        self.folded: dict[Element, set[Element]] = {}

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
                if self._leaves_out(child, node):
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
                if element is self.blank_cell or (tag not in BLOCKS and self._add_if_raised(node)):
                    walk.skip_subtree()
                    continue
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

    def _add_if_raised(self, node: Node) -> bool:
        """Read a mark that is raised beside another text, and say whether the node was one."""
        element = node.element
        after = (element.tail or "").strip()
        if self.gap == NEW_LINE and not after:
            return False
        mark = shown_text(element) if node.tag == "sup" else "" if len(element) else (element.text or "").strip()
        if not may_be_mark(mark) or not self.view.is_raised(element):
            return False
        before = "" if self.gap == NEW_LINE else "".join(self.outline.texts[-2:])
        if text := raised_text(mark, before, after):
            self._add(text, node)
        return True

    def _open_clickable(self, node: Node) -> None:
        self.outline.clickables.append(node)
        self.open_links += node.tag == "a" and "href" in node.attributes

    def _add(self, raw: str, owner: Node) -> None:
        text = "" if raw.isspace() else collapse(raw)
        if "\u200e" in text or "\u200f" in text:  # marks of direction, which some pages set around a label's colon
            text = collapse(text.replace("\u200e", "").replace("\u200f", ""))
        if not text or ("\ue000" <= text <= "\uf8ff" and "icon" in owner.attributes.get("class", "")):
            self.gap = self.gap or " "
            return
        outline = self.outline
        outline.texts.append(uncut(text, owner.element) if text.endswith(ELLIPSES) else text)
        outline.gaps.append(self.gap or (" " if raw[0].isspace() else ""))
        outline.owners.append(owner)
        outline.is_link.append(self.open_links > 0)
        self.gap = " " if raw[-1].isspace() else ""

    def _leaves_out(self, node: Node, parent: Node) -> bool:
        element, attributes = node.element, node.attributes
        if node.parent is None:
            return False
        if (hiding := self.view.hiding_of(element, node.tag, attributes)) and not self._is_folded(element):
            is_in_flow = node.tag in ("td", "th") and hiding is not Hiding.OFF_SCREEN
            if is_in_flow and self.view.style(element).get("display") != "none":
                self.blank_cell = element  # an invisible cell still takes up its column
                return False
            self.outline.popups.setdefault(parent, element)
            if node.tag in _PANELS and len(element) and not is_noise(element) and not _is_never_shown(element):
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

    def _is_folded(self, element: Element) -> bool:
        """Whether it is among a list's last records, which a stylesheet hides until a visitor asks for more."""
        parent = element.getparent()
        if element.tag not in _RECORDS or parent is None or len(element) == 0:
            return False
        if parent not in self.folded:
            last = list(takewhile(self.view.is_hidden_by_stylesheet, parent.iterchildren(element.tag, reversed=True)))
            self.folded[parent] = set(last if len(last) > 1 else ())  # one alone is a template for a script
        return element in self.folded[parent]

    def _confirms_noise(self, node: Node) -> bool:
        self.false_noise = [other for other in self.false_noise if not other.after]  # those that are still open
        if len(self.false_noise) == _MAX_FALSE_NOISE:
            return False
        words = (str(text).strip() for text in islice(node.element.itertext(), _MAX_LEGEND_TEXTS))
        if len(self.status_words.intersection(words)) > 1 or holds_data(node.element):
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
            if node.tag == "button" and parent.tag in _BUTTON_HOLDERS and parent.start == node.start:
                self._add(shown_text(node.element, self.view), parent)  # all that its cell or heading shows
        elif kind in ("text", "textarea") and _is_for_show(attributes):
            self._add(f" {attributes.get('value') or node.element.text or ''} ", parent)  # a record shown in its form
        elif kind != "hidden":
            self.outline.controls.append(node)
            if kind == "radio" and "onclick" in attributes:
                self.outline.clickables.append(node)


def _is_never_shown(element: Element) -> bool:
    """Whether hidden paragraphs have no name for a script to call, and no like sibling: text for search engines."""
    if element.keys() != ["style"] or any(child.tag != "p" for child in element):
        return False
    siblings = (element.getprevious(), element.getnext())
    return not any(one is not None and one.tag == element.tag and _NAMES.isdisjoint(one.keys()) for one in siblings)


def _is_tile_button(node: Node) -> bool:
    """Whether a button shows a number such as 1203, and so is a grid's tile rather than a command."""
    if node.tag == "button":
        return _TILE_NUMBER.fullmatch(shown_text(node.element).partition(" ")[0]) is not None
    is_button = node.tag == "input" and node.attributes.get("type") == "button"
    return is_button and _TILE_NUMBER.fullmatch(node.attributes.get("value", "")) is not None


def _is_for_show(attributes: dict[str, str]) -> bool:
    is_bare = bool(attributes.get("value")) and _NO_BORDER.search(attributes.get("style", "")) is not None
    return is_bare or "readonly" in attributes or "disabled" in attributes
