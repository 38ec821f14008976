"""Which lines of the body's region are the article's own."""

import re
from itertools import groupby, islice

from gleanery.readers.articles.body import Region
from gleanery.readers.articles.byline import is_about_event
from gleanery.readers.articles.lines import HEADINGS, Box, Line, LineLayout
from gleanery.readers.articles.title import Headline, title_key
from gleanery.readers.articles.vocabulary import NewsVocabulary

MAX_CONTROL_SIZE = 60
MAX_BYLINE_SIZE = 240
MAX_NOTICE_SIZE = 450
MIN_SUMMARY_SIZE = 45  # a shorter line that the next repeats is a subheading
MAX_SUMMARIZED_LINES = 20
MIN_OWN_SHARE = 0.8
MAX_EDGE_SHARE = 0.6  # a line that is most of the text is the news, whatever words it has
MIN_SHARE_BEFORE_END = 0.5  # an early "related" heading is a box inside the article

_DAY = r"\d{4}[-/.年]\d\d?[-/.月]\d\d?日?"
_BYLINE = re.compile(rf"^by \w|{_DAY} ?\d\d?:\d\d|^\W*{_DAY}\W*$", re.IGNORECASE)
_PAGE_NUMBERS = re.compile(r"(?:[\d\W]|[上下首尾末第共一页]|本文|当前|分页|页[码次]|全文)+")
_ADDRESS = re.compile(r"https?://|www\.|@|^附件|\.(?:pdf|docx?|xlsx?|wps|zip|rar)\b")


def own_lines(layout: LineLayout, region: Region, headline: Headline, vocabulary: NewsVocabulary) -> list[Line]:
    lines = [line for line in layout.lines[region.start : region.end] if not region.is_apart(line.box)]
    lines = _before_end(_without_teasers(_after_headline(lines, headline), region), vocabulary)
    lines = [line for line in lines if not _is_insert(line, layout, vocabulary)]
    worth = sum(line.worth for line in lines)
    markup = {_markup(line) for line in lines if line.is_prose}

    def is_edge(line: Line) -> bool:
        is_stray = bool(markup) and not line.is_prose and _is_widget(line, markup)
        return is_stray or (_is_edge(line, vocabulary) and not (line.is_prose and line.worth > MAX_EDGE_SHARE * worth))

    start, end = _byline_after_summary(lines, worth, vocabulary), len(lines)
    while start < end and (_is_byline(lines[start], vocabulary) or is_edge(lines[start])):
        if is_about_event(lines[start], layout, vocabulary):
            break
        start += 1
    while start < end and (
        lines[end - 1].box.tag in HEADINGS or is_edge(lines[end - 1]) or _is_stamp(lines[end - 1], vocabulary)
    ):
        end -= 1
    return _without_summary(lines[start:end])


def _without_summary(lines: list[Line]) -> list[Line]:
    """A summary that the site cut from the opening, and shows above it in a box of its own."""
    if len(lines) < 2 or lines[0].box is lines[1].box or not (key := title_key(lines[0].text)):
        return lines
    opening = title_key("".join(line.text for line in lines[1 : 1 + MAX_SUMMARIZED_LINES]))
    return lines[1:] if lines[0].size >= MIN_SUMMARY_SIZE and opening.startswith(key) else lines


def _byline_after_summary(lines: list[Line], worth: float, vocabulary: NewsVocabulary) -> int:
    """The place of a byline with a time and a source that stands second, or else 0."""
    if len(lines) < 3 or lines[0].worth > worth / 3 or not _BYLINE.search(lines[1].text):
        return 0
    return int(_is_byline(lines[1], vocabulary) and vocabulary.source_label.search(lines[1].text) is not None)


def _without_teasers(lines: list[Line], region: Region) -> list[Line]:
    """Where they are much of the text, they are the entries of a round-up."""
    own = [line for line in lines if line not in region.teasers or _row(line) or _ADDRESS.search(line.text)]
    return own if sum(line.worth for line in own) > MIN_OWN_SHARE * sum(line.worth for line in lines) else lines


def _markup(line: Line) -> tuple[str, str | None]:
    return line.box.tag, line.box.element.get("class")


def _is_widget(line: Line, markup: set[tuple[str, str | None]]) -> bool:
    """A few words in a named box of their own. A signature under a notice is a paragraph like the others."""
    tag, name = _markup(line)
    return tag in ("div", "span") and bool(name) and (tag, name) not in markup and not _row(line)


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
        is_first = not any(each.is_prose for each in lines[:index]) if index < 3 else False
        if line is headline.line or (is_first and title_key(line.text) == key):
            return lines[index + 1 :]
        passed += line.worth
        if passed > total / 3:
            break
    return lines


def _before_end(lines: list[Line], vocabulary: NewsVocabulary) -> list[Line]:
    total, passed = sum(line.worth for line in lines), 0.0
    for index, line in enumerate(lines):
        if passed > MIN_SHARE_BEFORE_END * total and (found := vocabulary.end_of_body.match(line.text)):
            is_heading = line.size <= MAX_CONTROL_SIZE or line.text[found.end() :][:1] in ":：】"
            if is_heading and (passed > 0.8 * total or not any(each.is_prose for each in lines[index + 1 :])):
                return lines[:index]
        if (
            passed > MIN_SHARE_BEFORE_END * total
            and line.size <= MAX_CONTROL_SIZE * 2
            and vocabulary.editor.match(line.text)
        ):
            return lines[:index]
        passed += line.worth
    return lines


def _is_insert(line: Line, layout: LineLayout, vocabulary: NewsVocabulary) -> bool:
    """A control, an advertisement's mark or a link to another article."""
    if line.size <= MAX_CONTROL_SIZE and vocabulary.furniture.fullmatch(line.text):
        return True
    if "页" in line.text and _PAGE_NUMBERS.fullmatch(line.text) and not _row(line):
        return True
    if not line.link_size:
        return False
    if line.link_size > line.size / 3 and (vocabulary.pointer.match(line.text) or _PAGE_NUMBERS.fullmatch(line.text)):
        return True
    if not line.is_link or _ADDRESS.search(line.text) or _row(line):
        return False
    if line.box.tag == "p" and line.link_size < line.size and line.text[-1] in ".。":
        return False
    following = layout.lines[line.number + 1 : line.number + 3]
    return (
        line.box.tag not in HEADINGS
        or all(each.is_link for each in following[:1])
        or not any(each.worth for each in following)
    )


def _is_byline(line: Line, vocabulary: NewsVocabulary) -> bool:
    if line.size > MAX_BYLINE_SIZE or "。" in line.text:
        return False
    return bool(vocabulary.any_label.search(line.text) or _BYLINE.search(line.text))


def _is_stamp(line: Line, vocabulary: NewsVocabulary) -> bool:
    """The time of publication under a body. A day alone signs a notice, and a bare 时间 is an event's."""
    found = _BYLINE.search(line.text) or re.search(_DAY, line.text)
    if found is None or line.size > MAX_CONTROL_SIZE or "。" in line.text:
        return False
    label = vocabulary.date_label.search(line.text[: found.start()])
    return len(label[0].rstrip(":： ")) > 2 if label else found[0] == line.text and ":" in line.text


def _is_edge(line: Line, vocabulary: NewsVocabulary) -> bool:
    """Whether a line is boilerplate that sites put before or after every body."""
    if line.size <= MAX_BYLINE_SIZE and vocabulary.credit.match(line.text):
        return True
    if line.size <= MAX_NOTICE_SIZE and vocabulary.notice.search(line.text):
        return True
    return line.size <= MAX_CONTROL_SIZE and not any(map(str.isalpha, line.text)) and not _row(line)
