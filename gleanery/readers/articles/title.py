"""The headline: the line on the page that its declared titles agree with."""

import re
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice, pairwise

from gleanery.page.metadata import Metadata
from gleanery.readers.articles.element_roles import ElementRole
from gleanery.readers.articles.lines import HEADINGS, Line, LineLayout, size_of
from gleanery.readers.articles.teasers import HEADLINE_SIZE, is_headline_link
from gleanery.readers.articles.vocabulary import NewsVocabulary

MAX_TITLE_SIZE = 360
MIN_TITLE_SIZE = 6
LINES_OF_HEADING = 3
SURE_SCORE = 1.8  # the whole of a declared title, in a heading
MAX_NAME_SIZE = 36  # of a site or an office
MAX_PLAIN_LINES_ABOVE_BODY = 8
MAX_LINES_ABOVE_BODY = 40  # bylines, share buttons and captions

_DECLARED = ("articletitle", "og:title", "ld:headline", "twitter:title", "headline", "title")
_DATE = re.compile(r"\d{4}[-/.年]\d\d?[-/.月]\d")
_BYLINE = re.compile(r"(?:^|[:：] ?)\d{4}[-/.年]\d\d?[-/.月]\d\d?日?(?: |$)")
_NOT_MAIN = (ElementRole.ASIDE, ElementRole.HIDDEN, ElementRole.COMMENTS)
_NOT_WORD = re.compile(r"[\W_]+")
_SEPARATOR = re.compile(r"\s*(?:[_|｜»]+|\s[-–—·•/:>]+\s|--+|(?<=[^\0-\x7f])\s?[-–]|[-–]\s?(?=[^\0-\x7f]))\s*")
_NAMED_TITLE = re.compile(r"tit(?:le)?(?![a-z])|headline|biaoti|(?<![a-z])(?:bt|h1)(?![a-z])", re.IGNORECASE)


@dataclass(frozen=True)
class Headline:
    text: str
    line: Line | None = None
    """Where the page shows it; the last line, if it has several."""

    @property
    def is_sure(self) -> bool:
        """A short line that is in the page's title may as well be the site's name, or the section's."""
        line = self.line
        return line is not None and (size_of(self.text) > MAX_NAME_SIZE or (line.box.tag == "h1" and not line.is_link))


@lru_cache(maxsize=4096)
def title_key(text: str) -> str:
    return _NOT_WORD.sub("", text).casefold()


def declared_headline(layout: LineLayout, metadata: Metadata) -> Headline | None:
    """A shown line that is all or most of a declared title."""
    titles = [title for title in (*metadata.values(*_DECLARED), metadata.title) if title]
    keys = {title_key(title) for title in titles}
    cores = {title_key(_without_site(title, metadata)) for title in titles} - {""}
    site = title_key(metadata.first("og:site_name", "sitename"))
    every_key = "\n".join(keys | cores)
    longest = max(map(len, titles), default=0) + 20
    best, best_score = None, 0.0
    is_past = False  # the body may repeat the headline as a heading
    for line in layout.lines:
        is_past = is_past or (best_score > SURE_SCORE and line.is_prose and line.box.tag == "p")
        if line.size < MIN_TITLE_SIZE or len(line.text) > longest:
            continue
        text, last = _whole_heading(line, layout)
        key = title_key(text)
        if not key or key == site or (line.box.tag not in HEADINGS and key not in every_key):
            continue
        shares = [len(key) / len(core) for core in cores if key in core]
        if line.box.tag in HEADINGS:
            shares += [0.9 * len(core) / len(key) for core in cores if core in key]
        if any(key in whole for whole in keys):
            shares.append(min(1.0, size_of(key) / max(map(size_of, cores), default=1)))
        is_over_date = bool(shares) and has_date_below(layout, last, 1) and not line.is_link
        if (share := max(shares, default=0.0)) >= (0.3 if is_over_date else 0.5):
            share += 0.5 * is_over_date + 0.3 * any(whole.startswith(key) for whole in keys)
            score = share + _prominence(line) + min(line.size, 60) / 200 - is_past / 2
            if score > best_score:
                best, best_score = Headline(text, last), score
    return best


def settled_headline(
    declared: Headline | None, layout: LineLayout, metadata: Metadata, body_start: int, words: NewsVocabulary
) -> Headline:
    """Many sites declare only their own name, or the section's. Then the heading above the body is the headline."""
    title = _without_site(metadata.first(*_DECLARED) or metadata.title, metadata)
    is_bare = size_of(title) <= MAX_NAME_SIZE
    line = declared.line if declared else None
    if declared and line and line.number > body_start + MAX_LINES_ABOVE_BODY * declared.is_sure:
        line = None
    is_placed = line is not None and body_start - line.number <= MAX_PLAIN_LINES_ABOVE_BODY and not line.link_size
    above = layout.lines[max(0, body_start - MAX_LINES_ABOVE_BODY) : body_start + 1]
    shown = _best_heading(above, layout)
    if is_bare and not is_placed and (shown is None or shown.size < HEADLINE_SIZE):
        shown = _plain_headline(above[-MAX_PLAIN_LINES_ABOVE_BODY:], words) or shown
    if is_bare and line and (inner := _headline_below_name(line, above, layout)):
        return Headline(*_whole_heading(inner, layout))
    if declared and line:
        may_be_name = is_bare and not (declared.is_sure and is_placed)
        return (
            Headline(*_whole_heading(shown, layout))
            if shown and _outdoes(shown, line, layout, may_be_name)
            else declared
        )
    if shown and (is_bare or shown.box.tag == "h1" or shown.size > size_of(title) or has_date_below(layout, shown, 1)):
        return Headline(*_whole_heading(shown, layout))
    return Headline(title)


def find_outlet(metadata: Metadata, headline: str) -> str:
    """What the site calls itself: its declared name, or else the end of the page's title."""
    pieces = _SEPARATOR.split(metadata.title)
    last = pieces[-1] if len(pieces) > 1 and title_key(pieces[-1]) not in title_key(headline) else ""
    return metadata.first("og:site_name", "sitename", "ld:publisher") or (
        last if size_of(last) <= MAX_NAME_SIZE else ""
    )


def _headline_below_name(name: Line, above: list[Line], layout: LineLayout) -> Line | None:
    """A dated heading in a box with the body, where the declared line stands outside that box like a logo."""
    for line in (line for line in above if line.number > name.number):
        if _DATE.search(line.text):
            break
        is_heading = line.size >= HEADLINE_SIZE and _prominence(line) > 0.1 and not line.link_size
        if is_heading and has_date_below(layout, line, 1):
            around = next(box for box in line.box.outward() if box.holds(above[-1].number))
            return None if around.holds(name.number) else line
    return None


def _best_heading(lines: list[Line], layout: LineLayout) -> Line | None:
    def score(line: Line) -> tuple[float, int]:
        is_dated = has_date_below(layout, line, LINES_OF_HEADING) and not line.is_link
        return _prominence(line) + min(line.size, 45) / 100 + 0.4 * is_dated, line.number

    headings = (line for line in lines if MIN_TITLE_SIZE <= line.size <= MAX_TITLE_SIZE and _prominence(line) > 0.1)
    return max(headings, key=score, default=None)


def _outdoes(heading: Line, declared: Line, layout: LineLayout, may_be_name: bool) -> bool:
    """Whether a heading nearer to the body is the headline, and the declared line a logo or a breadcrumb."""
    between = layout.lines[declared.number + 1 : heading.number]
    if heading.number <= declared.number:
        return False
    if heading.box.tag == "h1" and _prominence(heading) > _prominence(declared):
        return True
    if has_date_below(layout, declared, min(LINES_OF_HEADING, len(between))):
        return False
    is_past_links = heading.size >= HEADLINE_SIZE and any(map(is_headline_link, between))
    return (is_past_links and has_date_below(layout, heading, 1)) or (may_be_name and heading.size > declared.size)


def has_date_below(layout: LineLayout, line: Line, within: int) -> bool:
    """A date right under a line marks it as the headline."""
    below = layout.lines[line.number + 1 : line.number + 1 + within]
    return any(_DATE.search(each.text) and "。" not in each.text and not is_headline_link(each) for each in below)


def _plain_headline(lines: list[Line], words: NewsVocabulary) -> Line | None:
    """Old pages set their headline in a table cell or a bold paragraph, just above the byline."""

    def is_byline(line: Line) -> bool:
        return bool(words.any_label.search(line.text) or (line.size < 60 and _DATE.search(line.text)))

    for line, following in pairwise(lines):
        is_plain = not line.link_size and "。" not in line.text and not words.breadcrumb.search(line.text)
        if HEADLINE_SIZE <= line.size <= MAX_TITLE_SIZE and is_plain and not is_byline(line) and is_byline(following):
            return line
    return None


def _whole_heading(line: Line, layout: LineLayout) -> tuple[str, Line]:
    """Long official titles are broken over several lines of one heading."""
    box = line.box
    if 1 < box.end - box.start <= LINES_OF_HEADING and (box.tag in HEADINGS or _is_named_title(line)):
        own = layout.lines[box.start : box.end]
        if all(each.box is box and not _BYLINE.search(each.text) for each in own):
            return " ".join(each.text for each in own), own[-1]
    return line.text, line


def _is_named_title(line: Line) -> bool:
    element = line.box.element
    return bool(element.keys() and _NAMED_TITLE.search(f"{element.get('class', '')} {element.get('id', '')}"))


def _prominence(line: Line) -> float:
    boxes = list(islice(line.box.outward(), 4))
    tags = {box.tag for box in boxes[:3]}
    score = 0.6 if "h1" in tags else 0.3 if "h2" in tags else 0.2 if tags & HEADINGS else 0.0
    score += 0.2 * _is_named_title(line) - 0.25 * line.is_link
    return score - 0.3 * any(box.part in _NOT_MAIN for box in boxes)


def _without_site(title: str, metadata: Metadata) -> str:
    """The site's and the section's names are the short pieces at a title's ends."""
    site = title_key(metadata.first("og:site_name", "sitename"))
    cuts = [0, *(at for found in _SEPARATOR.finditer(title) for at in found.span()), len(title)]
    pieces = [(start, end) for start, end in zip(cuts[::2], cuts[1::2], strict=True) if end > start]
    pieces = [piece for piece in pieces if title_key(title[slice(*piece)]) != site] or pieces
    if not pieces:
        return title
    sizes = [size_of(title[start:end]) for start, end in pieces]
    index = 0 if sizes[0] >= 30 else sizes.index(max(sizes))
    return title[slice(*pieces[index])]
