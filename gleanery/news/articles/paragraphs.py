"""Which lines of the body's region are the article's own."""

import re
from itertools import groupby, islice

from gleanery.news.articles.body import Region
from gleanery.news.articles.lines import HEADINGS, Box, Layout, Line
from gleanery.news.articles.title import Headline, title_key
from gleanery.news.articles.vocabulary import Vocabulary

MAX_CONTROL_SIZE = 60
MAX_BYLINE_SIZE = 240
MAX_NOTICE_SIZE = 450
MIN_SHARE_BEFORE_END = 0.5  # an early "related" heading is a box inside the article

_BYLINE = re.compile(r"^by \w|\d{4}[-/.年]\d\d?[-/.月]\d\d?日? ?\d\d?:\d\d|^\W*\d{4}[-/.年]\d\d?[-/.月]\d\d?\W*$", re.I)
_PAGE_NUMBERS = re.compile(r"(?:[\d\W]|[上下首尾末第共]一?页?|页)+")
_ADDRESS = re.compile(r"https?://|www\.|@")


def own_lines(layout: Layout, region: Region, headline: Headline, vocabulary: Vocabulary) -> list[Line]:
    lines = [line for line in layout.lines[region.start : region.end] if not region.is_apart(line.box)]
    lines = _before_end(_after_headline(lines, headline), vocabulary)
    lines = [line for line in lines if not _is_insert(line, layout, vocabulary)]
    start, end = 0, len(lines)
    while start < end and (_is_byline(lines[start], vocabulary) or _is_edge(lines[start], vocabulary)):
        start += 1
    while start < end and (lines[end - 1].box.tag in HEADINGS or _is_edge(lines[end - 1], vocabulary)):
        end -= 1
    return lines[start:end]


def paragraphs_of(lines: list[Line]) -> list[str]:
    """A table's row is one paragraph."""
    return [" | ".join(line.text for line in row) for _, row in groupby(lines, key=lambda line: _row(line) or line)]


def _row(line: Line) -> Box | None:
    for box in islice(line.box.outward(), 2):
        if box.tag in ("td", "th") and box.end - box.start == 1:
            return box.parent
    return None


def _after_headline(lines: list[Line], headline: Headline) -> list[Line]:
    key, total, passed = title_key(headline.text), sum(line.worth for line in lines), 0.0
    for index, line in enumerate(lines):
        if line is headline.line or (index < 3 and len(line.text) < 2 * len(key) and title_key(line.text) == key):
            return lines[index + 1 :]
        passed += line.worth
        if passed > total / 3:
            break
    return lines


def _before_end(lines: list[Line], vocabulary: Vocabulary) -> list[Line]:
    total, passed = sum(line.worth for line in lines), 0.0
    for index, line in enumerate(lines):
        if passed > MIN_SHARE_BEFORE_END * total and (found := vocabulary.end_of_body.match(line.text)):
            is_heading = line.size <= MAX_CONTROL_SIZE or line.text[found.end() :][:1] in ":：】"
            if is_heading and (passed > 0.8 * total or not any(each.is_prose for each in lines[index + 1 :])):
                return lines[:index]
        passed += line.worth
    return lines


def _is_insert(line: Line, layout: Layout, vocabulary: Vocabulary) -> bool:
    """A control, an advertisement's mark or a link to another article."""
    if line.size <= MAX_CONTROL_SIZE and vocabulary.furniture.fullmatch(line.text):
        return True
    if not line.link_size:
        return False
    if line.link_size > line.size / 3 and (vocabulary.pointer.match(line.text) or _PAGE_NUMBERS.fullmatch(line.text)):
        return True
    if not line.is_link or _ADDRESS.search(line.text) or _row(line):
        return False
    if line.box.tag == "p" and line.link_size < line.size and line.text[-1] in ".。":
        return False
    neighbours = layout.lines[max(0, line.number - 1) : line.number + 2]
    return line.box.tag not in HEADINGS or sum(each.is_link for each in neighbours) > 1


def _is_byline(line: Line, vocabulary: Vocabulary) -> bool:
    if line.size > MAX_BYLINE_SIZE or "。" in line.text:
        return False
    return bool(vocabulary.any_label.search(line.text) or _BYLINE.search(line.text))


def _is_edge(line: Line, vocabulary: Vocabulary) -> bool:
    """What sites put before and after every body."""
    if line.size <= MAX_BYLINE_SIZE and vocabulary.credit.match(line.text):
        return True
    if line.size <= MAX_NOTICE_SIZE and vocabulary.notice.search(line.text):
        return True
    return line.size <= MAX_CONTROL_SIZE and not any(map(str.isalpha, line.text)) and not _row(line)
