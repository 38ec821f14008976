"""Teasers: boxes in a row, each with a linked headline and perhaps the opening of its article."""

from collections import defaultdict

from gleanery.readers.articles.lines import Box, Line, LineLayout

HEADLINE_SIZE = 24  # eight Chinese characters, or four English words
MIN_TEASERS = 3
MAX_TEASER_LINES = 12
MAX_TEASER_PARAGRAPHS = 2  # a ranking's entries, which link to what they review, say more


def is_headline_link(line: Line) -> bool:
    return line.link_size >= HEADLINE_SIZE and line.link_size > line.size / 2


def teaser_lines(layout: LineLayout, row_length: int = MIN_TEASERS) -> set[Line]:
    rows: dict[tuple[Box | None, str, str], list[Box]] = defaultdict(list)
    met: set[Box] = set()
    for line in filter(is_headline_link, layout.lines):
        for box in line.box.outward():
            if box in met or box.end - box.start > MAX_TEASER_LINES:
                break
            met.add(box)
            before, after = layout.lines[box.start : line.number], layout.lines[line.number + 1 : box.end]
            if (
                not any(each.is_prose for each in before)
                and sum(each.is_prose for each in after) <= MAX_TEASER_PARAGRAPHS
            ):
                rows[box.parent, box.tag, box.element.get("class", "").strip().partition(" ")[0]].append(box)
    boxes = (box for row in rows.values() if len(row) >= row_length for box in row)
    return {line for box in boxes for line in layout.lines[box.start : box.end]}
