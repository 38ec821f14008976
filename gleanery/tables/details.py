"""Grouping label and value pairs into detail tables, or into a list where the same labels repeat."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice, pairwise

from gleanery.tables.found import FoundTable, Pair
from gleanery.tables.headers import HeaderDetector, mean
from gleanery.tables.labels import label_score
from gleanery.tables.matrix import check_size
from gleanery.tables.model import Anchor, WebTable
from gleanery.tables.outline import Node, Outline
from gleanery.text.labels import TYPICAL, width

# What may stand between two pairs of one record: a section's title, or a link such as "show on a map".
_MAX_GAP_CHARACTERS = 60
_MAX_GAP_RUNS = 6
_MAX_TITLE_WIDTH = 40
# Steps through the tree between pairs: two columns of `div > ul > li` are six apart.
_NEAR, _FAR = 4, 10
# The titled sections of one sheet are built alike, and each may be wrapped in a card or an accordion's panel.
_SECTIONS_APART = 20
# Longer values than this on average are the paragraphs of an article or an interview.
_MAX_MEAN_VALUE = 150

_IMPRINT = re.compile(r"版权所有|ICP[备证]|©|copyright|公网安备|网站标识码|技术支持|[主承]办单位", re.IGNORECASE)
_CONTACT = re.compile(
    r"地址|邮|电话|传真|热线|办|技术|版权|备案|标识|分辨率|证号?$|tel|phone|fax|mail|address", re.IGNORECASE
)
_PROSE = re.compile(r"^“|.{20}[。！？]$|.{40}[a-z][.!?]$")
_BREADCRUMB = re.compile(r"(?:[您你]的?)?(?:当前|现在)的?位置|[您你]的?(?:所在)?的?位置|you are here", re.IGNORECASE)
_FILTER_CLASS = re.compile(r"(?<![a-z])(?:filter|facet)s?(?![a-z])")
_FILTER = re.compile(r"(?:不限|全部|所有|all|any)\s", re.IGNORECASE)


def gather_details(pairs: Sequence[Pair], judge: HeaderDetector) -> Iterator[FoundTable]:
    ordered = sorted((pair for pair in pairs if not _is_navigation(pair, judge.outline)), key=lambda pair: pair.start)
    for group in _groups(ordered, judge):
        if len(group) > 2 and not group[0].value and group[0].pattern != group[1].pattern:
            del group[0]  # a title that ends in a colon
        if _is_data(group, judge):
            records = _records(group)
            yield _as_list(records, judge.outline) if len(records) > 1 else _as_detail(group, judge.outline)


def _anchors(pair: Pair, outline: Outline) -> list[Node]:
    if pair.table:
        return outline.clickables_in(pair.node)
    first, last = (bisect_left(outline.clickables, run, key=lambda node: node.start) for run in (pair.start, pair.end))
    return [node for node in outline.clickables[first:last] if pair.node.index <= node.index < pair.node.after]


def _is_navigation(pair: Pair, outline: Outline) -> bool:
    """Whether a pair is a breadcrumb or a row of filters."""
    if _BREADCRUMB.fullmatch(pair.label) and outline.is_link.count(1, pair.start, pair.end):
        return True
    is_choice = pair.end - pair.start > 2 and not pair.table
    if is_choice and any(_FILTER_CLASS.search(n.attributes.get("class", "")) for n in islice(pair.node.lineage(), 2)):
        return True
    return _FILTER.match(pair.value) is not None and outline.is_link.count(1, pair.start, pair.end) > 1


def _groups(pairs: Sequence[Pair], judge: HeaderDetector) -> Iterator[list[Pair]]:
    group: list[Pair] = []
    by_table: dict[Node | None, set[str]] = {}
    for pair in pairs:
        by_table.setdefault(pair.table, set()).add(pair.label)
    for pair in pairs:
        if group and (_is_another_record(group[-1], pair, by_table) or not _belongs_with(group[-1], pair, judge)):
            yield group
            group = []
        group.append(pair)
    if group:
        yield group


def _is_another_record(last: Pair, pair: Pair, labels: Mapping[Node | None, set[str]]) -> bool:
    """Whether a pair starts another record: it has a title of its own and repeats the previous table's labels."""
    if not pair.table or not last.table or pair.table is last.table or pair.start == last.end:
        return False
    one, other = labels[pair.table], labels[last.table]
    return len(one & other) >= max(2, min(len(one), len(other)) / 2)


def _belongs_with(last: Pair, pair: Pair, judge: HeaderDetector) -> bool:
    outline = judge.outline
    is_one_table = any(t and t.start <= last.start and pair.end <= t.end for t in (pair.table, last.table))
    if pair.start > last.end:
        is_wide = pair.start - last.end > _MAX_GAP_RUNS or outline.size(last.end, pair.start) > _MAX_GAP_CHARACTERS
        is_bridged = is_one_table and (pair.table is last.table or outline.taken.find(0, last.end, pair.start) < 0)
        is_bridged = is_bridged or _is_section_with_note(last, pair, judge)
        if (is_wide or not outline.is_free(last.end, pair.start)) and not is_bridged:
            return False
        title = _title_between(last, pair, outline)
        is_other_kind = pair.table is not last.table and pair.pattern != last.pattern and not is_one_table
        if title and (is_other_kind or judge.vocabulary.is_named_in(title)):
            return False
    if is_one_table or last.node is pair.node or (pair.table and not last.value and pair.start == last.end):
        return True
    if (pair.table is None) != (last.table is None):
        return False
    if (pair.node.path, pair.pattern) == (last.node.path, last.pattern) and _title_between(last, pair, outline):
        return _distance(last.node, pair.node) <= _SECTIONS_APART
    is_alike = pair.node.path == last.node.path or pair.pattern == last.pattern
    return _distance(last.table or last.node, pair.table or pair.node) <= (_FAR if is_alike else _NEAR)


def _is_section_with_note(last: Pair, pair: Pair, judge: HeaderDetector) -> bool:
    """Whether only a heading and a note part two tables that are built alike."""
    outline, between = judge.outline, range(last.end, pair.start)
    if not pair.table or (pair.node.path, pair.pattern) != (last.node.path, last.pattern) or len(between) != 2:
        return False
    is_heading = outline.owners[last.end].block().tag in ("h2", "h3", "h4", "h5")
    is_free = outline.is_free(last.end, pair.start)
    return is_heading and is_free and not judge.vocabulary.is_named_in(outline.texts[last.end])


def _distance(one: Node, other: Node) -> int:
    steps = 0
    while one is not other and steps <= _SECTIONS_APART:
        if one.index < other.index:
            one, other = other, one
        one, steps = one.parent or other, steps + 1
    return steps


def _title_between(last: Pair, pair: Pair, outline: Outline) -> str:
    """The line just above a pair, if it is short and stands alone."""
    if pair.start <= last.end:
        return ""
    start, end = list(outline.lines(max(last.end, pair.start - _MAX_GAP_RUNS), pair.start))[-1]
    title = outline.text(start, end)
    is_alone = outline.gaps[start] == outline.gaps[pair.start] == "\n" and not outline.is_link[start]
    return title if is_alone and width(title) <= _MAX_TITLE_WIDTH and outline.is_free(start, end) else ""


def _is_data(group: Sequence[Pair], judge: HeaderDetector) -> bool:
    outline = judge.outline
    values = [pair.value for pair in group if pair.value]
    labels = {pair.label for pair in group}
    if len(values) < 2 or len(labels) < 2:
        return False
    is_sheet = len(labels) > 4 and all(pair.table for pair in group)
    if mean(map(len, values)) > _MAX_MEAN_VALUE and not is_sheet:
        return False
    if mean(outline.is_link.count(1, pair.start, pair.end) > 2 for pair in group) > 0.65:
        return False  # a directory of links
    if any(pair.table for pair in group):
        return True
    if mean(bool(_PROSE.search(value)) for value in values) > 0.6:
        return False
    if len(group) < 10 and group[-1].end + 2 * _MAX_GAP_RUNS >= len(outline.texts):
        around = outline.text(max(0, group[0].start - 2), len(outline.texts))
        if _IMPRINT.search(around) and mean(bool(_CONTACT.search(pair.label)) for pair in group) >= 0.5:
            return False
    return len(values) > 2 or any(label_score(pair.label, judge.vocabulary) >= TYPICAL for pair in group)


def _records(group: Sequence[Pair]) -> list[Sequence[Pair]]:
    """The group cut wherever its first label comes again, if the parts then have much the same labels."""
    starts = [at for at, pair in enumerate(group) if pair.label == group[0].label]
    parts = [group[start:end] for start, end in pairwise([*starts, len(group)])]
    counts = Counter(label for part in parts for label in {pair.label for pair in part})
    shared = [count for count in counts.values() if count > max(1, len(parts) / 2)]
    return parts if len(shared) > 1 and sum(shared) >= 0.8 * len(group) else [group]


def _as_list(records: Sequence[Sequence[Pair]], outline: Outline) -> FoundTable:
    labels = list(dict.fromkeys(pair.label for record in records for pair in record))
    check_size(len(records), len(labels))
    first, last = records[0][0], records[-1][-1]
    table = WebTable("list", None, labels, [], first.pattern, element=first.node.holding(first.start, last.end).element)
    for number, record in enumerate(records):
        by_label = {pair.label: pair for pair in reversed(record)}
        table.rows.append([by_label[label].value if label in by_label else "" for label in labels])
        for column, label in enumerate(labels):
            if label in by_label:
                table.anchors += [Anchor(number, column, node.element) for node in _anchors(by_label[label], outline)]
    return FoundTable(table, first.start, last.end, [record[0].start for record in records])


def _as_detail(group: Sequence[Pair], outline: Outline) -> FoundTable:
    first, last = group[0], group[-1]
    table = WebTable("detail", None, [pair.label for pair in group], [[pair.value for pair in group]], last.pattern)
    table.element = first.node.holding(first.start, last.end).element
    sections = [""]
    for before, pair in pairwise(group):
        sections.append(_title_between(before, pair, outline) or sections[-1])
    table.sections = sections if any(sections) else []
    if outline.clickables:
        for column, pair in enumerate(group):
            table.anchors += [Anchor(0, column, node.element) for node in _anchors(pair, outline)]
    return FoundTable(table, first.start, last.end)
