"""Aligning the texts of repeated blocks into columns, by label or else by markup path."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from gleanery.tables.card_columns import same_columns
from gleanery.tables.found import Pair
from gleanery.tables.labels import form_of
from gleanery.tables.matrix import check_size
from gleanery.tables.model import Anchor
from gleanery.tables.outline import NEW_LINE, Node, Outline
from gleanery.text.normal import has_han

_EMPHASIS = frozenset({"b", "strong", "em", "i", "u", "font", "sub", "sup", "mark", "hl", "small", "big"})
_HIGHLIGHT = re.compile(r"(?:\w+[-_])*(?:high-?light(?:ed)?|keyword|hl)(?:[-_](?:text|word))?", re.IGNORECASE)
_WORD = re.compile(r"[^\W_]")
_NUMBER = re.compile(r"\D{0,3}[\d.,]+")
_UNIT = re.compile(r"[^\d\s|]{1,5}2?|\.\d+")
_CURRENCY = re.compile(r"[¥￥$€£]")
_SLASH = re.compile(r"(?<![元万]) ?/ ?")
_MAX_FACT_CHARACTERS = 12
_SEPARATOR = re.compile(r"\s*[|｜丨]\s*")


@dataclass(slots=True)
class Field:
    key: str
    """The same for the fields of one column."""
    label: str
    text: str
    start: int
    end: int


class PairIndex:
    """Label and value pairs, indexed by position."""

    def __init__(self, pairs: Sequence[Pair]) -> None:
        self.pairs = sorted(pairs, key=lambda pair: pair.start)
        self._starts = [pair.start for pair in self.pairs]

    def inside(self, node: Node) -> list[Pair]:
        first = bisect_left(self._starts, node.start)
        return [pair for pair in self.pairs[first : bisect_left(self._starts, node.end, first)] if pair.end <= node.end]

    def begins_with(self, node: Node) -> bool:
        """Whether the node is only the beginning of a pair."""
        first = bisect_left(self._starts, node.start)
        return any(pair.start == node.start and pair.end > node.end for pair in self.pairs[first : first + 1])


def fields_of(card: Node, pairs: Sequence[Pair], outline: Outline, nested: bytearray) -> list[Field]:
    """A card's pairs and its other texts, in order, without the runs that are marked in `nested`."""
    fields: list[Field] = []
    at = card.start
    for pair in pairs:
        fields += _plain_fields(card, at, pair.start, outline, nested)
        if pair.lead:
            fields += _parted(_place(outline.owners[pair.start], card), pair.lead, pair.start, pair.start + 1)
        fields.append(Field(f"={pair.label}", pair.label, pair.value, pair.start, pair.end))
        at = max(at, pair.end)
    fields += _plain_fields(card, at, card.end, outline, nested)
    seen: dict[str, int] = {}
    for field in fields:
        seen[field.key] = count = seen.get(field.key, 0) + 1
        field.key += f"#{count}"
    return fields


def line_up(
    cards: Sequence[Node], records: Sequence[Sequence[Field]], outline: Outline
) -> tuple[list[str], list[list[str]], list[Anchor]]:
    """Labels, rows and anchors. A column has an empty label unless its fields carry one."""
    if same := same_columns([[(field.key, field.text) for field in fields] for fields in records]):
        records = [[replace(field, key=same.get(field.key, field.key)) for field in fields] for fields in records]
    keys = _column_order(records)
    column_of = {key: column for column, key in enumerate(keys)}
    labels, rows, anchors = [""] * len(keys), [], []
    for number, (card, fields) in enumerate(zip(cards, records, strict=True)):
        row, columns = [""] * len(keys), []
        for field in fields:
            column = column_of[field.key]
            labels[column] = field.label
            row[column] = f"{row[column]} {field.text}".strip()
            columns.append(column)
        rows.append(row)
        ends = [field.end for field in fields]
        for node in outline.clickables_in(card):
            at = min(bisect_left(ends, node.start + 1), len(ends) - 1)
            is_nested = node.start < node.end <= fields[at].start and outline.taken[node.start]
            if not is_nested:
                anchors.append(Anchor(number, columns[at], node.element))
    return labels, rows, anchors


def _column_order(records: Sequence[Sequence[Field]]) -> list[str]:
    """Every key, placed after the one that it first followed."""
    waiting = {field.key for fields in records for field in fields}
    check_size(len(records), len(waiting))
    keys: list[str] = []
    for fields in records:
        if waiting.isdisjoint(field.key for field in fields):
            continue
        at = 0
        for field in fields:
            if field.key in waiting:
                waiting.remove(field.key)
                keys.insert(at, field.key)
            at = keys.index(field.key) + 1
    return keys


def _plain_fields(card: Node, start: int, end: int, outline: Outline, nested: bytearray) -> Iterator[Field]:
    first = start
    for run in range(start + 1, end + 1):
        if run == end or nested[run] != nested[first] or not _continues(first, run, card, outline):
            if not nested[first]:
                owner, text = outline.owners[first], outline.text(first, run)
                if not outline.is_link[first] and _is_slashed_facts(text):
                    text = _SLASH.sub("|", text)
                if "|" in text and outline.is_link[first] and owner.block().tag in ("h1", "h2", "h3", "h4"):
                    yield Field(_place(owner, card), "", text, first, run)  # a headline's bar parts no facts
                else:
                    yield from _parted(_place(owner, card), text, first, run)
            first = run


def _is_slashed_facts(text: str) -> bool:
    """Whether slashes part short Chinese facts, as in `2室1厅/89平米/南`, and not a date or a price."""
    if text.count("/") < 2:
        return False
    parts = _SLASH.split(text)
    is_short = all(0 < len(part) <= _MAX_FACT_CHARACTERS and (has_han(part) or "㎡" in part) for part in parts)
    return len(parts) > 2 and is_short and len(set(map(form_of, parts))) > 2


def _parted(key: str, text: str, start: int, end: int) -> list[Field]:
    return [Field(key, "", part, start, end) for part in _SEPARATOR.split(text) if _WORD.search(part)]


def _continues(first: int, run: int, card: Node, outline: Outline) -> bool:
    """Whether a run is more of the field before it: the same sentence, a number's unit, or a currency's number."""
    if outline.gaps[run] == NEW_LINE:
        return False
    before, text = outline.texts[run - 1], outline.texts[run]
    if outline.owners[run].tag == "sup" and not outline.gaps[run] and text.lstrip(".^").isdecimal():
        return True
    if not outline.gaps[run] and any(_is_font_glyph(at, outline) for at in (run - 1, run)):
        return True
    if (before[-1].isdigit() or text[0].isdigit()) and outline.is_struck(run) != outline.is_struck(run - 1):
        return False
    if _CURRENCY.fullmatch(before) or (_NUMBER.fullmatch(before) and _UNIT.fullmatch(text)):
        return outline.is_link[run] == outline.is_link[run - 1]
    if not outline.gaps[run] and (before[-1] in "(（" or text[0] in ")）"):
        return True
    one, other = outline.owners[first], outline.owners[run]
    if _plain(one, card) is not _plain(other, card):
        return False
    if one is other or one.tag in ("mark", "hl"):
        return True
    return not (one.tag in _EMPHASIS and other.tag in _EMPHASIS and one.parent is other.parent)


def _is_font_glyph(run: int, outline: Outline) -> bool:
    """Whether a run is a character that a web font draws inside a word or a number."""
    return "\ue000" <= outline.texts[run] <= "\uf8ff" and outline.owners[run].tag != "i"


def _is_emphasis(node: Node) -> bool:
    """Whether an element only stresses some words, as search results do with the words that were sought."""
    if node.tag != "span":
        return node.tag in _EMPHASIS
    return _HIGHLIGHT.fullmatch(node.attributes.get("class", "")) is not None


def _plain(node: Node, card: Node) -> Node:
    while _is_emphasis(node) and node is not card and node.parent is not None:
        node = node.parent
    return node


def _place(owner: Node, card: Node) -> str:
    """The markup path from a card to a text. The last step's classes may vary with the value, as `up` and `down` do."""
    steps = []
    node = _plain(owner, card)
    while node is not card and node is not card.parent and node.parent is not None:
        if node.tag in ("td", "th"):
            steps = [f"td{node.parent.children.index(node)}"]
        elif not _is_emphasis(node):
            steps.append(node.step.rstrip("0123456789") if steps or node.tag in ("div", "p", "dd") else node.tag)
        node = node.parent
    return "<".join(steps)
