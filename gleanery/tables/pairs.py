"""Labels and values outside table cells: `label：value` text, `dl`, and blocks that begin with a label."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate

from gleanery.tables.found import Pair, pattern_of
from gleanery.tables.headers import Judge, mean
from gleanery.tables.labels import (
    COLONS,
    EDGE,
    KNOWN,
    POSSIBLE,
    TYPICAL,
    UNLIKELY,
    InlinePair,
    clean_label,
    clean_value,
    form_of,
    inline_pairs,
    label_score,
)
from gleanery.tables.outline import NEW_LINE, Node, Outline

# A block with more runs of text than this is a region of the page, not a value.
_MAX_VALUE_RUNS = 40
_LABEL_CLASS = re.compile(r"label|lbl|\bkey|term|\b(?:dt|th|k)\b", re.IGNORECASE)
_HEADINGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6"})


def read_pairs(judge: Judge) -> list[Pair]:
    """The pairs in the text that no table has taken. It stays free, since it may yet prove to be part of a card."""
    outline = judge.outline
    used = bytearray(outline.taken)
    pairs = list(_labelled_blocks(judge, used))
    colons = [run for run, text in enumerate(outline.texts) if not used[run] and (":" in text or "：" in text)]
    end = 0
    for run in colons:
        if run >= end and not used[run]:
            start, end = _line_around(run, outline, used)
            found = _pairs_in_line(start, end, outline, used)
            end = max(end, found[-1].end) if found else end
            pairs += found
    return pairs


def _line_around(run: int, outline: Outline, used: bytearray) -> tuple[int, int]:
    start, end = run, run + 1
    while start > 0 and outline.gaps[start] != NEW_LINE and not used[start - 1]:
        start -= 1
    while end < len(used) and outline.gaps[end] != NEW_LINE and not used[end]:
        end += 1
    return start, end


def _pairs_in_line(start: int, end: int, outline: Outline, used: bytearray) -> list[Pair]:
    pieces = [outline.texts[start], *(EDGE + outline.gaps[run] + outline.texts[run] for run in range(start + 1, end))]
    line = "".join(pieces)
    offsets = [0, *accumulate(map(len, pieces))]
    block = outline.owners[start].block()
    if outline.has_control(block) and block.end - block.start < _MAX_VALUE_RUNS:
        return []
    pairs: list[Pair] = []
    for inline in inline_pairs(line):
        first = start + bisect_right(offsets, inline.label_at) - 1
        colon = start + bisect_right(offsets, inline.value_at - 1) - 1
        if outline.is_link[first] and not outline.texts[colon].endswith(COLONS) and _is_headline(first, line, outline):
            continue
        last = start + bisect_right(offsets, len(line[: inline.value_end].rstrip(f" {EDGE}")) - 1) - 1
        last = _value_end(inline, line, first, colon, last, outline)
        value = clean_value(line[inline.value_at : min(inline.value_end, offsets[last - start + 1])])
        pair = Pair(inline.label, value, first, last + 1, block, pattern_of(block.parent, block))
        if not pairs or pairs[-1].end <= first:
            pair.lead = clean_value(line[offsets[first - start] : inline.label_at])
        if not value and inline.value_end == len(line):
            _take_value_below(pair, outline, used)
        pairs.append(pair)
    return pairs


def _is_headline(run: int, line: str, outline: Outline) -> bool:
    """A link such as `Report: prices fall` is not a pair, but a whole card may be one link."""
    link = next(node for node in outline.owners[run].lineage() if node.tag == "a" or node.parent is None)
    return outline.size(link.start, link.end) <= len(line)


def _value_end(inline: InlinePair, line: str, first: int, colon: int, last: int, outline: Outline) -> int:
    """A value ends with the element that holds both its beginning and its label."""
    if last <= colon:
        return colon
    begins = colon + (line[inline.value_at : inline.value_at + 1] == EDGE)
    return min(last, outline.owners[first].holding(first, begins + 1).end - 1)


def _take_value_below(pair: Pair, outline: Outline, used: bytearray) -> None:
    """A label that has a block to itself has its value in the next one."""
    run = pair.end
    if run == len(used) or used[run]:
        return
    shared = outline.owners[pair.start].holding(pair.start, run + 1)
    label = next((node for node in outline.owners[pair.start].lineage() if node.parent is shared), shared)
    value = next((node for node in outline.owners[run].lineage() if node.parent is shared), None)
    if value is None:  # bare text after the label's block or a line break
        end = next(outline.lines(run, shared.end))[1]
    elif label.start != pair.start or label.after < value.index - 1:
        return
    else:
        end = value.end
    if end - run > _MAX_VALUE_RUNS or used.find(1, run, end) >= 0 or (value and outline.has_control(value)):
        return
    line_start, line_end = next(outline.lines(run, end))
    inner = inline_pairs(outline.text(line_start, line_end))
    if not (inner and inner[0].label_at == 0):
        pair.value, pair.end, pair.node = outline.text(run, end), end, value or shared


def _labelled_blocks(judge: Judge, used: bytearray) -> Iterator[Pair]:
    """Pairs that only the markup shows, or whose values are blocks."""
    for slot in judge.outline.slots:
        if slot[0].tag == "dl":
            pairs = [pair for node in slot for pair in _definitions(node, judge)]
        elif slot[0].tag in ("tr", "tbody", "table", "a"):
            continue
        else:
            pairs = [pair for run in _adjacent(slot, judge) for pair in _if_labels(run, judge)]
            pairs += [pair for node in slot if len(node.children) > 3 for pair in _alternating(node, judge)]
        for pair in pairs:
            if used.find(1, pair.start, pair.end) < 0:
                used[pair.start : pair.end] = b"\1" * (pair.end - pair.start)
                yield pair


def _definitions(node: Node, judge: Judge) -> Iterator[Pair]:
    outline = judge.outline
    parts = [part for child in node.children for part in (child.children if child.tag == "div" else [child])]
    terms = [at for at, part in enumerate(parts) if part.tag == "dt"]
    for at, stop in zip(terms, [*terms[1:], len(parts)], strict=False):
        term, values = parts[at], [part for part in parts[at + 1 : stop] if part.tag == "dd"]
        if not values or term.start == term.end or values[-1].end - term.start > _MAX_VALUE_RUNS:
            continue
        label, value = outline.text(term.start, term.end), outline.text(values[0].start, values[-1].end)
        score = label_score(label, judge.vocabulary)
        is_title = outline.is_link[term.start] or (len(terms) == 1 and (len(values) > 1 or _has_pairs(value)))
        is_label = score >= KNOWN or (score > (0 if len(terms) > 1 else UNLIKELY) and not is_title)
        if is_label and not outline.has_control(values[0]):
            yield Pair(clean_label(label), value, term.start, values[-1].end, values[0], f"{node.step} > dt + dd")


def _has_pairs(text: str) -> bool:
    return any(pair.label_at == 0 for pair in inline_pairs(text)[:1])


def _adjacent(slot: Sequence[Node], judge: Judge) -> Iterator[list[Pair]]:
    """Runs of neighbouring blocks that each consist of a short first element and the rest."""
    run: list[Pair] = []
    for node in slot:
        if 1 < node.end - node.start <= _MAX_VALUE_RUNS and (pair := _split(node, judge)):
            if run and pair.start - run[-1].end > 2:
                yield run
                run = []
            run.append(pair)
    if run:
        yield run


def _split(node: Node, judge: Judge) -> Pair | None:
    outline = judge.outline
    parts = [child for child in node.children if child.end > child.start]
    if not parts or parts[0].start != node.start or parts[0].end == node.end or outline.is_link[node.start]:
        return None
    head = parts[0]
    if head.end - head.start > 2 or outline.taken[node.start] or outline.has_control(node):
        return None
    label = outline.text(head.start, head.end)
    if not label_score(label, judge.vocabulary) or (
        head.end - head.start == 2 and outline.gaps[head.end - 1] == NEW_LINE
    ):
        return None
    is_one_value = len(parts) <= 2 or NEW_LINE not in outline.gaps[head.end + 1 : node.end]
    if not is_one_value or (len(parts) > 2 and parts[1].tag == parts[2].tag == head.tag and not _is_marked(head)):
        return None
    value = outline.text(head.end, node.end)
    if label.endswith(COLONS) or value.startswith(COLONS) or (("：" in value or ":" in value) and inline_pairs(value)):
        return None  # the reader of colons knows better where such a value ends
    return Pair(clean_label(label), value, node.start, node.end, node, pattern_of(node, head))


def _is_marked(head: Node) -> bool:
    return head.tag in ("label", "dt") or _LABEL_CLASS.search(head.attributes.get("class", "")) is not None


def _if_labels(run: list[Pair], judge: Judge) -> list[Pair]:
    """Without colons, `name, price` items look the same as pairs; but a list's values are all of one type."""
    scores = [label_score(pair.label, judge.vocabulary) for pair in run]
    head = next(child for child in run[0].node.children if child.end > child.start)
    is_marked = _is_marked(head)
    if len(run) == 1:
        return run if scores[0] >= KNOWN and head.tag not in _HEADINGS else []
    if is_marked or mean(scores) >= (TYPICAL + POSSIBLE) / 2:
        return run
    forms = {form_of(pair.value) for pair in run}
    is_varied = len(forms) > 2 or (len(forms) == 2 and max(scores) >= TYPICAL)
    return run if len(run) > 2 and is_varied and mean(scores) >= POSSIBLE - 0.05 and head.tag not in _HEADINGS else []


def _alternating(node: Node, judge: Judge) -> list[Pair]:
    """Siblings that are a label, a value, a label and a value."""
    outline, parts = judge.outline, [child for child in node.children if child.tag not in ("br", "hr")]
    if len(parts) % 2 or len(parts) < 4 or any(not 0 < part.end - part.start <= 2 for part in parts[::2]):
        return []
    heads, values = parts[::2], parts[1::2]
    labels = [outline.text(head.start, head.end) for head in heads]
    scores = [label_score(label, judge.vocabulary) for label in labels]
    if not all(scores) or any(outline.is_link[head.start] for head in heads) or labels[0].endswith(COLONS):
        return []
    if any(value.end - value.start > _MAX_VALUE_RUNS or outline.has_control(value) for value in values):
        return []
    texts = [outline.text(value.start, value.end) for value in values]
    is_set_apart = {head.step for head in heads}.isdisjoint(value.step for value in values)
    is_worded = mean(scores) >= (TYPICAL + POSSIBLE) / 2 and heads[0].tag not in _HEADINGS
    is_worded = is_worded and mean(label_score(text, judge.vocabulary) for text in texts) < POSSIBLE
    if not (is_worded or (is_set_apart and _is_marked(heads[0]))):
        return []
    pattern = f"{pattern_of(node, heads[0])} + {values[0].step}"
    return [
        Pair(clean_label(label), text, head.start, value.end, value, pattern)
        for label, text, head, value in zip(labels, texts, heads, values, strict=True)
    ]
