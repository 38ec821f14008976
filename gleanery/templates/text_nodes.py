"""A page as a sequence of text nodes, each with the cues that find the same node on another page."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from math import inf

from lxml import etree

from gleanery.page.cents import text_with_cents
from gleanery.page.parse import Element, Page
from gleanery.page.visible import OWN_ATTRIBUTES, UNSHOWN, shown_text
from gleanery.text.normal import collapse, label_key

MAX_TEXT_NODES = 200_000  # bounds memory; the longest detail pages hold a few thousand texts
MAX_STEPS = 40  # of a path, counted from its text, so that deep nesting costs no more than shallow
MAX_JOINED = 12  # texts that may make up one value, as the digits of a price do
MAX_LABEL_LENGTH = 40

SEPARATORS = " :：|,，;；"
_SKIPPED = UNSHOWN - {"head", "title"}
_LABEL_TAGS = frozenset({"th", "dt", "label", "legend", "caption", "b", "strong", "h2", "h3", "h4", "h5", "h6"})
_INLINE = frozenset({"a", "b", "strong", "i", "em", "u", "font", "span", "small", "big", "nobr"})
_DIGITS = re.compile(r"\d+")
_STRIPE = re.compile(r"(?:row|tr)?[-_]?(?:odd|even|alt)[-_]?(?:row|tr)?", re.IGNORECASE)
_TOKEN = re.compile(r"\d+|[A-Za-z]+|\S")
_SHAPES = (
    (re.compile(r"[^\W\d_\u3400-\u9fff]+(?:[ .'-]+[^\W\d_\u3400-\u9fff]+)*"), "a"),
    (re.compile(r"[\u3400-\u9fff]+"), "字"),
    (re.compile(r"\d{7,}"), "N"),
    (re.compile(r"\d+(?:,\d{3})*"), "9"),
)

Cue = tuple[str, str]
"""A kind of evidence and what it says, such as `("label", "出版社")`."""


@dataclass(slots=True)
class _Frame:
    """An open element, during the walk."""

    element: Element
    path: tuple[str, ...]
    chain: tuple[str, ...]
    route: str
    """The way down from the nearest ancestor that has a class or an id."""
    block: str
    """The nearest elements that are not inline, which stay the same when a value gains a link or emphasis."""
    link: str
    column: str
    start: int
    counts: dict[str, int] = field(default_factory=lambda: defaultdict(int))


@dataclass(slots=True)
class TextNode:
    """One text node, or the joined texts of one small element."""

    index: int
    """Its first text's place among the page's texts."""
    end: int
    text: str
    element: Element
    path: tuple[str, ...]
    chain: tuple[str, ...]
    is_label: bool
    cues: dict[str, str]

    @property
    def is_joined(self) -> bool:
        return self.end - self.index > 1


class TextNodes:
    """The text nodes of one page. Of an element's children with one tag, only the first `max_siblings` are read."""

    def __init__(self, page: Page, limit: int = MAX_TEXT_NODES, max_siblings: float = inf) -> None:
        self.is_cut = False
        self.texts: list[TextNode] = []
        self._spans: list[tuple[_Frame, int]] = []
        self._headers: dict[Element | None, list[str]] = {}
        self._view = page.view
        self._walk(page.root, limit, max_siblings)
        self._describe(self.texts)

    @cached_property
    def joined(self) -> list[TextNode]:
        found = [
            _node(frame, frame.start, end, text_with_cents(frame.element, self._view), "*")
            for frame, end in self._spans
        ]
        self._describe(found)
        return found

    def of_kind(self, is_joined: bool) -> list[TextNode]:
        return self.joined if is_joined else self.texts

    def _walk(self, root: Element, limit: int, max_siblings: float) -> None:
        stack = [_Frame(root, (), (), "", "", "", "", 0)]
        walker = etree.iterwalk(root, events=("start", "end"))
        for event, element in walker:
            if len(self.texts) > limit:
                self.is_cut = True
                return
            if event == "start":
                stack.append(self._open(element, stack[-1]))
                if element.tag in _SKIPPED or stack[-2].counts[element.tag] > max_siblings:
                    walker.skip_subtree()
                else:
                    self._add(element.text, stack[-1])
                continue
            frame, end = stack.pop(), len(self.texts)
            is_new = not self._spans or (self._spans[-1][0].start, self._spans[-1][1]) != (frame.start, end)
            if 1 < end - frame.start <= MAX_JOINED and is_new:
                self._spans.append((frame, end))
            self._add(element.tail, stack[-1])

    def _open(self, element: Element, parent: _Frame) -> _Frame:
        tag = str(element.tag)
        parent.counts[tag] += 1
        step, name = f"{tag}[{parent.counts[tag]}]", name_of(element)
        column = parent.column
        if tag == "td":
            headers, position = self._headers_over(element), parent.counts["td"] + parent.counts["th"] - 1
            column = headers[position] if position < len(headers) else ""
        return _Frame(
            element,
            (*parent.path[-MAX_STEPS:], step),
            (*parent.chain[-MAX_STEPS:], name),
            name if name != tag else f"{parent.route[-200:]}/{step}",
            parent.block if tag in _INLINE else " > ".join((*parent.chain[-2:], name)),
            link_pattern(element.get("href", "")) if tag == "a" else parent.link,
            column,
            len(self.texts),
        )

    def _headers_over(self, cell: Element) -> list[str]:
        """The first row's texts, in a table that is too wide to be pairs of label and value, or has a header row."""
        table = next(cell.iterancestors("table"), None)
        if table is not None and table not in self._headers:
            first = next(table.iter("tr"), ())
            is_header = len(first) > 2 or all(child.tag == "th" for child in first)
            is_layout = any(child.find(".//table") is not None for child in first)
            texts = [shown_text(child, self._view) for child in first if is_header and not is_layout]
            has_pairs = any(text.endswith((":", "：")) or text[:1].isdigit() for text in texts)
            self._headers[table] = [] if has_pairs else list(map(key_of, texts))
        return self._headers.get(table, [])

    def _add(self, raw: str | None, frame: _Frame) -> None:
        if raw and not raw.isspace() and (text := collapse(raw)):
            frame.counts["text()"] += 1
            index = len(self.texts)
            self.texts.append(_node(frame, index, index + 1, text, f"text()[{frame.counts['text()']}]"))

    def _describe(self, nodes: list[TextNode]) -> None:
        """Add the cues that come from the texts around each text node."""
        before = self._before
        ranks: Counter[str] = Counter()
        for node in nodes:
            cues = node.cues
            label, earlier, section = before[node.index]
            ranks[cues["near"]] += 1
            cues["rank"] = f"{cues['near']} #{ranks[cues['near']]}"
            cues.update(label=label, earlier=earlier, section=section, label_start=label[:4])
            cues["labelled"] = f"{label} > {node.chain[-1]}"
            cues["next"] = key_of(self.texts[node.end].text) if node.end < len(self.texts) else ""

    @cached_property
    def _before(self) -> list[tuple[str, str, str]]:
        """For each text: the two worded texts before it, and the last one that looks like a label."""
        found, label, earlier, section = [], "", "", ""
        for node in self.texts:
            found.append((label, earlier, section))
            if key := key_of(node.text):
                label, earlier = key, label
                section = key if node.is_label else section
            elif node.text in (":", "："):
                section = label
        return found


def name_of(element: Element) -> str:
    """An element as a CSS step. Numbers in names are masked, since they tend to name a record."""
    if not element.keys():
        return str(element.tag)
    name = _name(str(element.tag), element.get("id"), element.get("class"), element.get("itemprop"))
    return f"{name}:hidden" if OWN_ATTRIBUTES.hiding(element) else name


@lru_cache(maxsize=8192)
def _name(tag: str, id_: str | None, classes: str | None, itemprop: str | None) -> str:
    if tag in ("html", "body"):  # their classes tell the browser's or the page's state
        return tag
    name = "".join(f".{word}" for word in [word for word in (classes or "").split() if not _STRIPE.fullmatch(word)][:2])
    return tag + _DIGITS.sub("*", (f"#{id_}" if id_ else "") + name + (f"[{itemprop}]" if itemprop else ""))[:80]


@lru_cache(maxsize=16_384)
def key_of(text: str) -> str:
    """Normalise a text for comparing labels. A long one keeps only its end, which is next to the value."""
    return label_key(_DIGITS.sub("0", text[-MAX_LABEL_LENGTH:]))


@lru_cache(maxsize=4096)
def link_pattern(href: str) -> str:
    """What links to records of one kind share: the first folder, the depth, and the names of the parameters."""
    address, _, query = href.partition("#")[0].partition("?")
    steps = _DIGITS.sub("*", re.sub(r"^(\w+:)?//[^/]*", "", address)).strip("/").split("/")
    names = sorted({pair.partition("=")[0] for pair in query.split("&")})
    shown = [*steps[:1], *["*"] * (len(steps) - 1)]
    if query:
        shown[-1] = f"{steps[-1]}?{'&'.join(names)}"
    return "/".join(shown)[:80]


def _is_set_as_label(frame: _Frame) -> bool:
    element = frame.element
    is_first_cell = frame.path[-1:] == ("td[1]",) and element.getnext() is not None
    return is_first_cell or element.tag in _LABEL_TAGS or "label" in element.get("class", "").lower()


@lru_cache(maxsize=4096)  # the pages of a site share most of their texts
def _wording_cues(text: str) -> dict[str, str]:
    bare = text.strip(SEPARATORS)
    shape = bare[:60]
    for pattern, mark in _SHAPES:
        shape = pattern.sub(mark, shape)
    starts, ends = _TOKEN.findall(bare[:20]) or [""], _TOKEN.findall(bare[-20:]) or [""]
    return {
        "shape": shape[:12],
        "starts": _DIGITS.sub("0", "".join(starts[:1] if starts[0].isascii() else starts[:2])),
        "ends": _DIGITS.sub("0", ends[-1]),
    }


def _node(frame: _Frame, index: int, end: int, text: str, last_step: str) -> TextNode:
    cues = {
        "path": "/".join((*frame.path, last_step)),
        "route": f"{frame.route}/{last_step}",
        "chain": " > ".join(frame.chain[-8:]),
        "near": " > ".join(frame.chain[-3:]),
        "element": frame.chain[-1] if frame.chain else "",
        "block": frame.block,
        "column": frame.column,
        "link": frame.link,
        **_wording_cues(text),
    }
    is_label = len(text) <= MAX_LABEL_LENGTH and (text[-1:] in (":", "：") or _is_set_as_label(frame))
    return TextNode(index, end, text, frame.element, frame.path, frame.chain or ("",), is_label, cues)
