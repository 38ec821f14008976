"""Whether a page is an article, an index of articles, a discussion or something else."""

import re
from collections import Counter
from enum import StrEnum

from gleanery.news.articles.body import Region
from gleanery.news.articles.lines import HEADINGS, Layout, Line
from gleanery.news.articles.metadata import Metadata
from gleanery.news.articles.names import Part
from gleanery.news.articles.title import Headline
from gleanery.news.articles.vocabulary import Vocabulary

HEADLINE_SIZE = 24  # eight Chinese characters, or four English words
MIN_TEASERS = 3
MIN_FORUM_WORDS = 4
# Prose that makes an article: with a headline and a date, one sentence does.
MIN_DATED_PROSE = 40
MIN_UNDATED_PROSE = 150
AMPLE_PROSE = 1500

_FORUM_SOFTWARE = re.compile(r"discuz|discourse|phpbb|vbulletin|xenforo|phpwind|mybb|flarum|nodebb", re.IGNORECASE)
_FORUM_TYPES = frozenset({"DiscussionForumPosting", "QAPage", "Question"})
_FORUM_MARKUP = re.compile(r"schema\.org/(?:DiscussionForumPosting|QAPage|Question)\b")
_POST = re.compile(r"(?:^|[\s_-])(?:post|message|reply|answer|floor|comment)", re.IGNORECASE)
_CUT_SHORT = re.compile(r"(?:\.\.\.|…|\[…\]|详细|详情|全文|more)\W{0,3}$", re.IGNORECASE)


class Kind(StrEnum):
    ARTICLE = "article"
    INDEX = "index"
    FORUM = "forum"
    OTHER = "other"


def judge_page(
    layout: Layout,
    region: Region | None,
    body: list[Line],
    headline: Headline,
    metadata: Metadata,
    words: Vocabulary,
    *,
    is_dated: bool,
    has_images: bool,
) -> Kind:
    if _is_forum(layout, region, body, metadata, words):
        return Kind.FORUM
    headlines = [line for line in layout.lines if _is_headline_link(line)]
    otherwise = Kind.INDEX if len(headlines) >= MIN_TEASERS else Kind.OTHER
    if region is None or not headline.text:
        return otherwise
    prose = sum(line.worth for line in body)
    is_declared = (
        any(name.endswith(("Article", "BlogPosting")) for name in metadata.types) or "articletitle" in metadata.tags
    )
    if _is_teasers(layout, region, body) and not (is_declared and is_dated and prose > AMPLE_PROSE):
        return Kind.INDEX
    top = headline.line.number if headline.line and headline.line.number < region.end else region.start
    listed = sum(
        line.link_size for line in headlines if top < line.number < region.end and not region.is_apart(line.box)
    )
    if is_dated and (headline.line or is_declared):
        is_enough = prose >= MIN_DATED_PROSE or (has_images and not listed)
        return Kind.ARTICLE if is_enough and (is_declared or prose > listed / 2) else otherwise
    needed = MIN_UNDATED_PROSE + min(AMPLE_PROSE, sum(line.size for line in headlines) / 2)
    return Kind.ARTICLE if prose >= needed * (1 if headline.line or is_dated else 2) and prose > listed else otherwise


def _is_headline_link(line: Line) -> bool:
    return line.link_size >= HEADLINE_SIZE and line.link_size > line.size / 2


def _is_teasers(layout: Layout, region: Region, body: list[Line]) -> bool:
    """Whether the prose is the openings of other articles, each by its linked headline in a box like the next."""
    prose = [line for line in body if line.is_prose]
    cards = {}
    for line in prose:
        for box in line.box.outward():
            if box.end - box.start > 12:
                break
            if any(_is_headline_link(each) for each in layout.lines[box.start : line.number]):
                cards[line] = box
                break
    if sum(line.worth for line in cards) > 0.6 * sum(line.worth for line in prose):
        boxes = set(cards.values())
        first = min(boxes, key=lambda box: box.start)
        mark = (first.parent, first.tag, first.element.get("class", "").split()[:1])
        twins = [
            box
            for box in layout.boxes
            if (box.parent, box.tag) == mark[:2]
            and box.element.get("class", "").split()[:1] == mark[2]
            and any(map(_is_headline_link, layout.lines[box.start : box.end]))
        ]
        if max(len(boxes), len(twins)) >= MIN_TEASERS:
            return True
    headed = sum(
        _is_headline_link(line) and line.box.tag in HEADINGS for line in layout.lines[region.start : region.end]
    )
    cut = sum(_CUT_SHORT.search(line.text) is not None for line in prose)
    return max(headed, cut) >= max(MIN_TEASERS, 0.6 * len(prose))


def _is_forum(layout: Layout, region: Region | None, body: list[Line], metadata: Metadata, words: Vocabulary) -> bool:
    if metadata.types & _FORUM_TYPES:
        return True
    if any(name.endswith(("NewsArticle", "BlogPosting")) for name in metadata.types):
        return False
    labels = "\n".join(line.text for line in layout.lines if line.size < 100)
    counts = Counter(word.lower() for word in words.forum.findall(labels))
    signs = len(counts) + sum(count > 1 for count in counts.values())
    # Forum software also serves portals, whose articles keep its menus.
    signs += 2 * bool(_FORUM_SOFTWARE.search(metadata.first("generator")))
    if region is None:
        return signs >= MIN_FORUM_WORDS
    around = list(region.core.outward())
    if any(_FORUM_MARKUP.search(box.element.get("itemtype", "")) for box in around):
        return True
    posts = [box for box in around[:8] if _POST.search(box.element.get("class", ""))]
    names = {box.element.get("class") for box in posts}
    repeats = Counter(
        name for box in layout.boxes if (name := box.element.get("class")) in names and box.end > box.start
    )
    is_one_of_many = any(count >= 3 for count in repeats.values())
    is_comment = any(box.part is Part.COMMENTS and box.start > 0 for box in around)
    return signs + 3 * is_one_of_many + (is_comment and is_one_of_many) >= MIN_FORUM_WORDS + 1 - is_comment
