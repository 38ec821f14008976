"""The headline: the line on the page that its declared titles agree with."""

import re
from dataclasses import dataclass

from gleanery.news.articles.lines import HEADINGS, Layout, Line, size_of
from gleanery.news.articles.metadata import Metadata
from gleanery.news.articles.names import Part

MAX_TITLE_SIZE = 360
MIN_TITLE_SIZE = 6
MAX_LINES_ABOVE_BODY = 40  # bylines, share buttons and captions

_DECLARED = ("articletitle", "og:title", "ld:headline", "twitter:title", "headline", "title")
_NOT_WORD = re.compile(r"[\W_]+")
_SEPARATOR = re.compile(r"\s*(?:[_|｜»]+|\s[-–—·•/:>]+\s|--+|(?<=[^\0-\x7f])\s?[-–]|[-–]\s?(?=[^\0-\x7f]))\s*")
_NAMED_TITLE = re.compile(r"tit(?:le)?(?![a-z])|headline|biaoti|(?<![a-z])(?:bt|h1)(?![a-z])", re.IGNORECASE)


@dataclass(frozen=True)
class Headline:
    text: str
    line: Line | None = None
    """Where the page shows it; the last line, if it has several."""


def title_key(text: str) -> str:
    return _NOT_WORD.sub("", text).casefold()


def declared_headline(layout: Layout, metadata: Metadata) -> Headline | None:
    """A shown line that is all or most of a declared title."""
    titles = [title for title in (*metadata.values(*_DECLARED), metadata.title) if title]
    keys = {title_key(title) for title in titles}
    cores = {title_key(_without_site(title, metadata)) for title in titles} - {""}
    site = title_key(metadata.first("og:site_name", "sitename"))
    longest = max(map(len, titles), default=0) + 20
    best, best_score = None, 0.0
    for line in layout.lines:
        if line.size < MIN_TITLE_SIZE or len(line.text) > longest:
            continue
        text, last = _whole_heading(line, layout)
        key = title_key(text)
        if not key or key == site:
            continue
        shares = [len(key) / len(core) for core in cores if key in core]
        if line.box.tag in HEADINGS:
            shares += [0.9 * len(core) / len(key) for core in cores if core in key]
        if any(key in whole for whole in keys):
            shares.append(min(1.0, size_of(key) / max(map(size_of, cores), default=1)))
        if (share := max(shares, default=0.0)) >= 0.5:
            score = share + _prominence(line) + min(line.size, 60) / 200
            if score > best_score:
                best, best_score = Headline(text, last), score
    return best


def settled_headline(declared: Headline | None, layout: Layout, metadata: Metadata, body_start: int) -> Headline:
    """Many sites declare only their own name, or the section's. Then the heading above the body is the headline."""
    above = layout.lines[max(0, body_start - MAX_LINES_ABOVE_BODY) : body_start + 1]
    candidates = [line for line in above if MIN_TITLE_SIZE <= line.size <= MAX_TITLE_SIZE and _prominence(line) > 0.1]
    shown = max(candidates, key=lambda line: (_prominence(line) + min(line.size, 45) / 100, line.number), default=None)
    if declared and declared.line:
        is_name = declared.line.size < 40 and (declared.line.box.tag != "h1" or declared.line.is_link)
        is_outdone = shown and _prominence(shown) > _prominence(declared.line) and shown.number > declared.line.number
        is_longer = shown and shown.size > declared.line.size and shown.number > declared.line.number
        if not (shown and ((is_outdone and shown.box.tag == "h1") or (is_name and is_longer and _is_bare(metadata)))):
            return declared
    title = _without_site(metadata.first(*_DECLARED) or metadata.title, metadata)
    if shown and (shown.box.tag == "h1" or size_of(title) < 40 or shown.size > size_of(title)):
        return Headline(*_whole_heading(shown, layout))
    return Headline(title)


def _is_bare(metadata: Metadata) -> bool:
    return size_of(_without_site(metadata.first(*_DECLARED) or metadata.title, metadata)) < 40


def _whole_heading(line: Line, layout: Layout) -> tuple[str, Line]:
    """Long official titles are broken over several lines of one heading."""
    box = line.box
    if 1 < box.end - box.start <= 3 and (box.tag in HEADINGS or _is_named_title(line)):
        own = layout.lines[box.start : box.end]
        if all(each.box is box for each in own):
            return " ".join(each.text for each in own), own[-1]
    return line.text, line


def _is_named_title(line: Line) -> bool:
    element = line.box.element
    return _NAMED_TITLE.search(f"{element.get('class', '')} {element.get('id', '')}") is not None


def _prominence(line: Line) -> float:
    boxes = list(line.box.outward())
    tags = {box.tag for box in boxes[:3]}
    score = 0.6 if "h1" in tags else 0.3 if "h2" in tags else 0.2 if tags & HEADINGS else 0.0
    score += 0.2 * _is_named_title(line) - 0.25 * line.is_link
    return score - 0.3 * any(box.part in (Part.ASIDE, Part.HIDDEN, Part.COMMENTS) for box in boxes[:4])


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
