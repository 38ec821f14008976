"""The short lines around the headline and after the body, and the author and source that they name."""

import re
from collections.abc import Iterable
from itertools import islice, takewhile

from gleanery.page.metadata import Metadata
from gleanery.readers.articles.element_roles import ElementRole
from gleanery.readers.articles.lines import Line, LineLayout
from gleanery.readers.articles.teasers import HEADLINE_SIZE
from gleanery.readers.articles.vocabulary import NewsVocabulary
from gleanery.text.normal import collapse

LINES_BELOW_HEADLINE = 25
LINES_ABOVE_HEADLINE = 4
LINES_OF_RECORD_CARD = 24  # government pages put a table of index number, office and dates above the headline
LINES_AFTER_BODY = 8
MAX_LINE_SIZE = 300
MAX_NAME_LENGTH = 60

_NAME_END = re.compile(
    r"[|｜丨【\[)）\]】。;；]|\d{4}[-/.年]|\d\d?:\d\d"
    r"|(?<=[^\0-\x7f]{4}) |(?<=[^\0-\x7f]) (?![^\0-\x7f]{2,3}(?: |$))| [-–·•] "
)
_BY = re.compile(
    r"^(?:(?:[Ww]ritten|[Pp]osted) )?(?:[Bb]y|BY):? ((?:[A-Z][\w.'’-]* ?|and ){2,6}|[\u4e00-\u9fff]{2,4}\b)"
    r"|^文\s*[/|丨｜]\s*(?:\S+ )?(\S+)$"
)
_REPORTER = re.compile(r"[(（][^()（）]{0,12}记者\s*([\u4e00-\u9fff]{2,4}(?:[ 、][\u4e00-\u9fff]{2,3}){0,3})[)）]")
_NOBODY = frozenset({"admin", "佚名", "未知", "不详", "无", "本站", "原创", "null", "暂无"})


def byline_lines(
    layout: LineLayout, headline: Line | None, body: list[Line], words: NewsVocabulary
) -> tuple[list[Line], list[Line]]:
    """The lines right by the headline, nearest first, and those where only a labelled value can be trusted."""
    lines = layout.lines
    if not body and headline is None:
        return [], []
    start = next((line.number for line in body if line.is_prose), body[0].number) if body else len(lines)
    top = headline.number if headline and headline.number <= start else max(0, start - LINES_ABOVE_HEADLINE)
    own = set(body)
    below = lines[top + 1 : min(start, top + 1 + LINES_BELOW_HEADLINE)]
    above = lines[max(0, top - LINES_OF_RECORD_CARD) : top][::-1]
    after = lines[body[-1].number + 1 :][:LINES_AFTER_BODY] if body else []
    after = list(takewhile(lambda line: not words.comments.match(line.text), after))
    before_body = lines[max(top + 1 + LINES_BELOW_HEADLINE, start - LINES_AFTER_BODY) : start]
    # A summary that was taken for the body's start may stand between the headline and its byline.
    later = [line for line in lines[start : start + LINES_ABOVE_HEADLINE + 1] if line.box.part is ElementRole.BYLINE]
    near = [line for line in (*below, *before_body, *later) if line not in own or not line.is_prose]
    near = [line for line in near if not is_about_event(line, layout, words)]
    # Above a menu or a breadcrumb is the site's header, which shows today's date.
    kicker = list(takewhile(lambda line: not line.is_link and ">" not in line.text, above[:LINES_ABOVE_HEADLINE]))
    if kicker and _is_teaser(lines[kicker[-1].number - 1]):
        kicker.pop()
    return _short([*near, *kicker]), _short([*above[len(kicker) :], *after])


def is_about_event(line: Line, layout: LineLayout, words: NewsVocabulary) -> bool:
    """A time beside a place says when a lecture or a meeting is."""
    if not words.any_label.search(line.text) or words.source_label.search(line.text):
        return False
    return any(words.venue.search(each.text) for each in layout.lines[line.number : line.number + 2])


def _is_teaser(line: Line) -> bool:
    return line.link_size == line.size > HEADLINE_SIZE and " " not in line.text


def _short(lines: Iterable[Line]) -> list[Line]:
    short = (line for line in lines if line.size <= MAX_LINE_SIZE)
    return [
        line for line in short if all(box.part is not ElementRole.COMMENTS for box in islice(line.box.outward(), 3))
    ]


def find_author(
    lines: list[Line], body: list[Line], layout: LineLayout, metadata: Metadata, words: NewsVocabulary
) -> str:
    shown = _labelled(words.author_label, lines, layout, words)
    signed = (found[1] or found[2] for line in (*lines, *body[:1]) if (found := _BY.match(line.text)))
    reporters = (found[1] for line in (*body[:2], *body[-1:]) if (found := _REPORTER.search(line.text)))
    # The meta tag is as often the site's own name, or its webmaster's address.
    named = metadata.values("author", "article:author", "dc.creator")
    declared = (name for name in named if "@" not in name and name.lower() not in metadata.title.lower())
    linked = related_links("author", lines, layout)
    return first_name([shown, metadata.first("ld:author"), *linked, *signed, *reporters, *declared])


def find_source(lines: list[Line], layout: LineLayout, metadata: Metadata, words: NewsVocabulary) -> str:
    shown = _labelled(words.source_label, lines, layout, words)
    return first_name([shown, *metadata.values("contentsource", "source", "mediaid")])


def related_links(relation: str, lines: list[Line], layout: LineLayout) -> list[str]:
    """The texts of the links in these lines that are marked with a relation, as in `rel="author"`."""
    numbers = {line.number for line in lines}
    links = (link for link, _, number in layout.links if number in numbers and relation in link.get("rel", "").split())
    return [collapse("".join(map(str, link.itertext()))) for link in links]


def _labelled(label: re.Pattern[str], lines: list[Line], layout: LineLayout, words: NewsVocabulary) -> str:
    for line in lines:
        for found in label.finditer(line.text):
            is_word = found.start() > 0 and found[0][-1].isalpha()  # only a table's cell does without a colon
            if is_word or line.text[: found.start()].endswith(("图片", "图", "圖片", "mage ", "hoto ")):
                continue
            following = layout.lines[line.number + 1 : line.number + 2]
            rest = line.text[found.end() :] or "".join(each.text for each in following if not each.is_prose)
            rest = words.counter.split(words.any_label.split(rest)[0])[0]
            pieces = _NAME_END.split(rest)[0].strip(" ,，/").split()
            if name := " ".join(takewhile(lambda piece: not words.furniture.fullmatch(piece), pieces)):
                return name + "）" * ("（" in name)
    return ""


def first_name(names: Iterable[str]) -> str:
    for name in map(str.strip, names):
        is_worded = any(map(str.isalpha, name)) and len(name) <= MAX_NAME_LENGTH
        if is_worded and name.lower() not in _NOBODY and "://" not in name:
            return name
    return ""
