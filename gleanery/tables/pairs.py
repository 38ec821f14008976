"""Labels and values outside table cells: above all, `label：value` in running text."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from itertools import accumulate, groupby

from gleanery.tables.found import Pair, pattern_of
from gleanery.tables.headers import HeaderDetector, mean
from gleanery.tables.labelled_blocks import MAX_VALUE_RUNS, labelled_blocks
from gleanery.tables.labels import label_score
from gleanery.tables.outline import NEW_LINE, Outline
from gleanery.text.labels import COLONS, TYPICAL
from gleanery.text.pairs import EDGE, InlinePair, clean_value, inline_pairs, starts_with_pair

_BRACKETED = re.compile(r"【([^【】]{2,12})】[:：\s]*([^【]*)")
_SPACED = re.compile(r"([一-鿿]{2,8}) ([^(（:：][^:：]*)")


def read_pairs(judge: HeaderDetector) -> list[Pair]:
    """The pairs in text that no table has taken. The text is not marked as used, since a card may still take it."""
    outline = judge.outline
    used = bytearray(outline.taken)
    pairs = [*labelled_blocks(judge, used), *_bracketed(judge, used), *_spaced(judge, used)]
    colons = [run for run, text in enumerate(outline.texts) if not used[run] and (":" in text or "：" in text)]
    end = 0
    for run in colons:
        if run >= end and not used[run]:
            start, end = _line_around(run, outline, used)
            found = _pairs_in_line(start, end, outline, used)
            end = max(end, found[-1].end) if found else end
            pairs += found
    return pairs


def _bracketed(judge: HeaderDetector, used: bytearray) -> Iterator[Pair]:
    """Lines such as `【面积】89㎡`. Headlines are tagged in the same way, but they are links and their tags repeat."""
    outline, pairs, end = judge.outline, [], 0
    for run in [run for run, text in enumerate(outline.texts) if text[0] == "【"]:
        if run >= end and not used[run]:
            start, end = _line_around(run, outline, used)
            block = outline.owners[run].block()
            if start == run and not outline.is_link[run]:
                found = _BRACKETED.findall(outline.text(start, end))
                pairs += [Pair(label, clean_value(text), start, end, block, pattern_of(block)) for label, text in found]
    typical = {pair.label for pair in pairs if label_score(pair.label, judge.vocabulary) >= TYPICAL}
    if len(typical) > 1 and len({pair.label for pair in pairs}) <= 2 * len(typical):
        for pair in pairs:
            used[pair.start : pair.end] = b"\1" * (pair.end - pair.start)
            yield pair


def _spaced(judge: HeaderDetector, used: bytearray) -> Iterator[Pair]:
    """Three or more texts in a row such as `面积 89㎡`, with typical labels. Bilingual headings hold no figures."""
    outline = judge.outline
    matches = [
        (run, match)
        for run, text in enumerate(outline.texts)
        if " " in text and not used[run] and not outline.is_link[run] and (match := _SPACED.fullmatch(text))
    ]
    for _, group in groupby(enumerate(matches), lambda entry: entry[1][0] - entry[0]):
        lines = [line for _, line in group]
        if len(lines) < 3 or mean(label_score(match[1], judge.vocabulary) for _, match in lines) < TYPICAL - 0.1:
            continue
        is_value_of_label = outline.text(max(lines[0][0] - 1, 0), lines[0][0]).endswith(COLONS)
        has_figure = any(char.isdigit() for _, match in lines for char in match[2])
        if has_figure and not is_value_of_label and len({match[1] for _, match in lines}) > 2:
            for run, match in lines:
                used[run], block = 1, outline.owners[run].block()
                yield Pair(match[1], clean_value(match[2]), run, run + 1, block, pattern_of(block.parent, block))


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
    if block.tag == "pre" or (outline.has_control(block) and block.end - block.start < MAX_VALUE_RUNS):
        return []
    pairs: list[Pair] = []
    for inline in inline_pairs(line):
        first = start + bisect_right(offsets, inline.label_at) - 1
        colon = start + bisect_right(offsets, inline.value_at - 1) - 1
        if outline.is_link[first] and not outline.texts[colon].endswith(COLONS) and _is_headline(first, line, outline):
            continue
        written = line[inline.value_at : inline.value_end].rstrip(f" {EDGE}")
        last = start + bisect_right(offsets, inline.value_at + len(written) - 1) - 1
        last = _value_end(inline, line, first, colon, last, outline)
        written = line[inline.value_at : min(inline.value_end, offsets[last - start + 1])]
        if last > colon and (former := outline.superseded(colon + written.startswith(EDGE), last + 1)):
            written = "".join(part for run, part in enumerate(written.split(EDGE), colon) if run not in former)
        value = clean_value(written)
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
    if end - run > MAX_VALUE_RUNS or used.find(1, run, end) >= 0 or (value and outline.has_control(value)):
        return
    line_start, line_end = next(outline.lines(run, end))
    is_only_partner = value is not None and (shared.start, shared.end) == (pair.start, end) and label.step != value.step
    if is_only_partner or not starts_with_pair(outline.text(line_start, line_end)):
        pair.value, pair.end, pair.node = outline.text(run, end), end, value or shared
