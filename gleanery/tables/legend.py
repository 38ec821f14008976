"""Reading a page's legend, which says what its colours, icons and classes mean."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import compress
from operator import not_

from gleanery.page.colours import paint_of
from gleanery.tables.outline import Node, Outline
from gleanery.tables.text_legend import SIGNS, hue_of, worded_legend
from gleanery.tables.vocabulary import TableVocabulary
from gleanery.text.labels import COLONS
from gleanery.text.normal import label_key

Mark = tuple[str, str]
"""A kind (`image`, `background`, `class`, `color`, `sign` or `hue`) and its value."""

_KINDS = ("background", "image", "class", "color")  # when marks disagree, the earlier kind is believed
GLYPHS = "■□●○◆◇▇█▉▊★☆▲△◎"
_WORD = re.compile(
    rf"[{GLYPHS}\s:：—=-]*(?:表示|代表)?([^\W\d_][^\d:：，。,;；、()（）]{{0,23}})"
    r"(?:[(（:：]?\s*\d+\s*\w?[)）]?|[(（].{1,12}[)）])?[:：;；,，、]?"  # perhaps with a count or a note
)
_MAX_MARKED_NODES = 40
# Like words by the hundred are a list's cells. A legend among them stands above or below the list.
_WORDS_AT_EACH_END = 30


@dataclass(frozen=True)
class Legend:
    words: dict[Mark, str]
    is_evident: bool
    """It has swatches or known status words, so it is a legend even if it explains nothing."""
    start: int
    end: int

    def word_for(self, marks: Sequence[Mark]) -> str:
        return next((self.words[mark] for mark in marks if mark in self.words), "")


@dataclass
class LegendReader:
    """Reads the colours, icons and classes (marks) of an outline's nodes, and finds the legends that explain them."""

    outline: Outline
    vocabulary: TableVocabulary
    inherited: Sequence[Legend] = ()
    """For a hidden panel, the legends of the page around it."""

    def __post_init__(self) -> None:
        self._known: dict[tuple[object, ...], list[Mark]] = {}
        self._marks: dict[Node, list[Mark]] = {}

    def marks(self, node: Node) -> list[Mark]:
        """The marks of a node and of those inside it, the most telling first."""
        if node not in self._marks:
            inside = self.outline.nodes[node.index : min(node.after, node.index + _MAX_MARKED_NODES)]
            marks = [mark for inner in reversed(inside) for mark in self.own_marks(inner)]
            marks.sort(key=lambda mark: _KINDS.index(mark[0]))
            if self._worded or self.inherited:
                marks += [("hue", hue_of(value)) for kind, value in marks if kind in ("background", "color")]
                marks += [("sign", sign) for sign in self.outline.text(node.start, node.end) if sign in SIGNS]
            self._marks[node] = marks
        return self._marks[node]

    def own_marks(self, node: Node) -> list[Mark]:
        get = node.attributes.get
        above = node.parent.attributes.get("class") if node.parent else None
        key = (
            node.path,
            above,
            get("class"),
            get("style"),
            get("bgcolor"),
            get("color"),
            get("src"),
            get("background"),
        )
        if key not in self._known:
            paint = paint_of(self.outline.view.style(node.element))
            if image := paint.get("image") or (node.tag == "img" and get("src")):
                paint["image"] = image if image.startswith("data:") else image.rpartition("/")[2].lower()
            marks = [*paint.items(), *(("class", name) for name in get("class", "").split())]
            self._known[key] = sorted(marks, key=lambda mark: _KINDS.index(mark[0]))
        return self._known[key]

    def is_status(self, word: str) -> bool:
        return bool(self.vocabulary.status_words) and label_key(word) in self.vocabulary.status_words

    def statuses_of(self, nodes: Sequence[Node], least_share: float = 0.5) -> list[str]:
        """Each node's word in a legend of known statuses; empty unless it explains more than this share of them."""
        for legend in self.legends if self.shows_statuses or self._worded or self.inherited else ():
            if sum(map(self.is_status, set(legend.words.values()))) > 1:
                words = [legend.word_for(self.marks(node)) for node in nodes]
                if sum(map(bool, words)) > least_share * len(words):
                    return words
        return []

    def pictured_statuses(self, nodes: Sequence[Node]) -> list[str]:
        """The status that each node's icon names in its `alt` or `title`; empty unless all of them have one."""
        words = []
        for node in nodes:
            texts = (icon.get(name, "") for icon in node.element.iter("img", "i") for name in ("alt", "title"))
            if not (word := next((text for text in texts if len(text) > 1 and self.is_status(text)), "")):
                return []
            words.append(word)
        return words

    @cached_property
    def shows_statuses(self) -> bool:
        """A quick test before the search for a legend."""
        texts = Counter(compress(self.outline.texts, map(not_, self.outline.taken)))
        words = ((word[1], text) for text in texts if len(text) < 16 and (word := _WORD.fullmatch(text)))
        return sum(texts[text] for word, text in words if self.is_status(word)) > 1

    @cached_property
    def legends(self) -> list[Legend]:
        """Every set of like words that are marked differently from one another."""
        entries: dict[tuple[int, Node | None], list[tuple[int, str]]] = {}
        for run, text in compress(enumerate(self.outline.texts), map(not_, self.outline.taken)):
            if len(text) < 32 and not text[0].isdecimal() and (word := _WORD.fullmatch(text)):
                block = self.outline.owners[run].block()
                holder = block.parent and block.parent.parent
                entries.setdefault((block.path, holder), []).append((run, word[1].strip()))
        for slot in entries.values():
            del slot[_WORDS_AT_EACH_END:-_WORDS_AT_EACH_END]
        groups = (group for slot in entries.values() for group in _close_together(slot))
        shown = [legend for group in groups if len(group) > 1 and (legend := self._legend(group))]
        return [*shown, *([Legend(self._worded, True, 0, 0)] if self._worded else ()), *self.inherited]

    def legends_for_panels(self) -> list[Legend]:
        return [Legend(legend.words, True, 0, 0) for legend in self.legends if legend.is_evident]

    @cached_property
    def _worded(self) -> dict[Mark, str]:
        return worded_legend(compress(self.outline.texts, map(not_, self.outline.taken)), self.is_status)

    @cached_property
    def _blanks(self) -> list[Node]:
        return [node for node in self.outline.nodes if node.start == node.end and node.attributes]

    def _legend(self, entries: Sequence[tuple[int, str]]) -> Legend | None:
        before = [self._swatch(run, run - 1) for run, _ in entries]
        after = [self._swatch(run + 1, run + 1) for run, _ in entries]
        has_colon = all(self.outline.texts[run].endswith(COLONS) for run, _ in entries)
        titled = self.outline.texts[entries[0][0]].endswith(COLONS) and not has_colon
        is_word_first = after[-1] and (has_colon or not before[titled])
        swatches = after if is_word_first else before
        if not any(swatches):
            swatches = [self._swatch_in_next_row(run) for run, _ in entries]
        meanings: dict[Mark, set[str]] = {}
        for (run, word), swatch in zip(entries, swatches, strict=True):
            for mark in swatch + self._marks_of_word(run, word):
                meanings.setdefault(mark, set()).add(word)
        words = {mark: min(meant) for mark, meant in meanings.items() if len(meant) == 1}
        distinct = set(words.values())
        if len(distinct) < 2:
            return None
        painted = sum(any(mark in words and mark[0] == "background" for mark in swatch) for swatch in swatches)
        runs = [run for run, word in entries if word in distinct]
        is_evident = painted > 1 or sum(map(self.is_status, distinct)) > 1
        return Legend(words, is_evident, runs[0], runs[-1] + 1)

    def _swatch(self, position: int, glyph_run: int) -> list[Mark]:
        """The marks of the blank elements just before a run, or of a glyph such as ■ beside it."""
        outline, blanks = self.outline, self._blanks
        if 0 <= glyph_run < len(outline.texts) and not outline.texts[glyph_run].strip(GLYPHS):
            marks = self.own_marks(outline.owners[glyph_run])
            return marks + [("background", value) for kind, value in marks if kind == "color"]
        first = bisect_left(blanks, position, key=lambda node: node.start)
        nodes = blanks[first : bisect_left(blanks, position + 1, first, key=lambda node: node.start)]
        word = outline.owners[min(position - (glyph_run == position), len(outline.owners) - 1)]
        near = word.block().parent or word
        return [mark for node in nodes if near.index <= node.index < near.after for mark in self.own_marks(node)]

    def _swatch_in_next_row(self, run: int) -> list[Mark]:
        """In a table of two rows, the marks of the blank cell above or below a word."""
        cell = self.outline.owners[run].block()
        row = cell.parent
        if cell.tag != "td" or row is None or row.parent is None or len(row.parent.children) != 2:
            return []
        other = next(one for one in row.parent.children if one is not row)
        is_swatches = other.start == other.end and len(other.children) == len(row.children)
        return self.marks(other.children[row.children.index(cell)]) if is_swatches else []

    def _marks_of_word(self, run: int, word: str) -> list[Mark]:
        """The marks of a word that is coloured itself. Classes count only for a status, as headers share columns'."""
        marks: list[Mark] = []
        node: Node | None = self.outline.owners[run]
        while node is not None and node.end - node.start <= 2 and node.tag != "tr":
            marks += self.own_marks(node)
            node = node.parent
        if self.outline.texts[run][0] in GLYPHS:
            marks += [("background", value) for kind, value in marks if kind == "color"]
        return marks if self.is_status(word) else [mark for mark in marks if mark[0] != "class"]


def _close_together(entries: Sequence[tuple[int, str]]) -> Iterator[list[tuple[int, str]]]:
    """Group legend entries that are close together, allowing an explanation or a count between them."""
    group: list[tuple[int, str]] = []
    for entry in entries:
        if group and entry[0] - group[-1][0] > 4:
            yield group
            group = []
        group.append(entry)
    yield group
