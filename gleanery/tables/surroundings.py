"""What a list's surroundings say about its cells: notes on units and dates, and its columns' class names."""

import re
from collections import Counter
from itertools import islice, takewhile

from gleanery.tables.found import FoundTable
from gleanery.tables.outline import Node, Outline
from gleanery.text.dates import find_moments

# A note stands next to its table: in the caption, among the few lines of the title, or as a footnote.
_RUNS_ABOVE = 8
_RUNS_BELOW = 4
_MAX_NOTE_LENGTH = 120
_SAMPLED_CARDS = 8
_MAX_WRAPPERS = 3

_UNIT_NOTE = re.compile(r"单位|[(（][^()（）\d]*[元米㎡亩顷][)）]|\bin (?:thousand|million|billion|sq)|\bunits?:", re.I)
_UNIT_PAIR = re.compile(r"[(（]?(?:(?:金额|面积|价格|总价|单价|计量|货币)?单位|units?)\s*[:：]", re.I)
_FOOTNOTE = re.compile(r"[*※]|(?:备?注|说明|notes?)\s*[:：]", re.I)
_HEADING_TAGS = frozenset({"caption", "h1", "h2", "h3", "h4", "h5", "h6"})
_DAY_LABEL = re.compile(r"(?:(?:统计|数据|交易)?日期|date)\s*[:：]", re.I)


def notes_of(found: FoundTable, outline: Outline) -> list[str]:
    """The lines next to a list that state a unit, and those above it that state its day. The nearest comes first."""
    body = found.row_starts[0] if found.row_starts else found.start
    first = max(0, found.start - _RUNS_ABOVE)
    first_free = outline.taken.rfind(1, first, found.start) + 1 or first
    notes = []
    for start, end in reversed(list(outline.lines(first, body))):
        text, block = outline.text(start, end), outline.owners[start].block()
        if _FOOTNOTE.match(text) and outline.taken.find(1, first, start) >= 0:
            break  # it belongs to the table above
        if len(text) > _MAX_NOTE_LENGTH or outline.is_link[start] or text in (found.table.labels or ()):
            continue
        # A note such as 单位：万元 may have been read as a pair. Any other text that is taken is another table's.
        is_title = start >= first_free
        is_dated = (is_title and block.tag in _HEADING_TAGS) or _DAY_LABEL.match(text)
        is_unit = _UNIT_PAIR.match(text) or (is_title and _UNIT_NOTE.search(text) and not _is_column_header(block))
        if is_unit or (is_dated and find_moments(text, None)):
            notes.append(text)
    below = (outline.text(*line) for line in outline.lines(found.end, min(len(outline.texts), found.end + _RUNS_BELOW)))
    return notes + [text for text in takewhile(_FOOTNOTE.match, below) if _UNIT_NOTE.search(text)]


def column_classes(found: FoundTable, outline: Outline) -> list[str]:
    """For each column of a set of cards, the class names that most of its cells have, innermost first."""
    table = found.table
    if not found.is_scattered or (table.labels and all(table.labels)):
        return []
    sample = list(islice(zip(found.row_nodes, table.rows, strict=False), _SAMPLED_CARDS))
    counts: list[Counter[str]] = [Counter() for _ in table.rows[0]]
    for card, row in sample:
        runs = range(card.start, card.end)
        for names, cell in zip(counts, row, strict=False):
            starts = (run for run in runs if cell.startswith(outline.texts[run]))
            if (run := max(starts, key=lambda run: len(outline.texts[run]), default=None)) is not None:
                names.update(_class_names(outline.owners[run], card, len(cell) + 1, outline))
    classes = [" ".join(name for name, count in names.items() if 2 * count > len(sample)) for names in counts]
    return classes if any(classes) else []


def _class_names(owner: Node, card: Node, most_characters: int, outline: Outline) -> list[str]:
    """The classes and microdata names of the elements that hold one cell and nothing else."""
    names: list[str] = []
    for node in islice(owner.lineage(), _MAX_WRAPPERS):
        if node is card or outline.size(node.start, node.end) >= most_characters:
            break
        names += f"{node.attributes.get('itemprop', '')} {node.attributes.get('class', '')}".split()
    return list(dict.fromkeys(names))


def _is_column_header(block: Node) -> bool:
    """Whether a block is one of several cells or blocks in a row, so that its unit is one column's alone."""
    is_cell = block.tag in ("td", "th", "li")
    return is_cell and block.parent is not None and sum(one.end > one.start for one in block.parent.children) > 2
