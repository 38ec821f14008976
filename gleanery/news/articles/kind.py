"""Whether a page is an article, an index of articles, a discussion or something else."""

import re
from collections import Counter
from dataclasses import dataclass
from enum import StrEnum
from itertools import pairwise

from gleanery.news.articles.body import Region
from gleanery.news.articles.byline import LINES_BELOW_HEADLINE
from gleanery.news.articles.lines import HEADINGS, Layout, Line, size_of
from gleanery.news.articles.names import Part
from gleanery.news.articles.published import Published
from gleanery.news.articles.teasers import HEADLINE_SIZE, MIN_TEASERS, is_headline_link, teaser_lines
from gleanery.news.articles.title import Headline, title_key
from gleanery.news.articles.vocabulary import Vocabulary
from gleanery.news.discovery import addresses
from gleanery.page.metadata import Metadata
from gleanery.text.normal import has_han

MIN_FORUM_SIGNS = 5
# Prose that makes an article. Under a headline and a date, one sentence does.
MIN_UNDATED_PROSE = 120
MIN_BRIEF_PROSE = 75
AMPLE_PROSE = 1200
MAX_TEASER_SHARE = 0.6
MAX_LABEL_SIZE = 100

_NEEDED_BY_SIGNS = (3, 2, 1, 0.3, 0.3)  # each sign of an article lowers the prose that it takes
_FORUM_SOFTWARE = re.compile(r"discuz|discourse|phpbb|vbulletin|xenforo|phpwind|mybb|flarum|nodebb", re.IGNORECASE)
_FORUM_TYPES = frozenset({"discussionforumposting", "qapage", "question"})
_FORUM_MARKUP = re.compile(r"schema\.org/(?:DiscussionForumPosting|QAPage|Question)\b")
_FORUM_NAME = re.compile(r"forum|thread|topic|bbp|(?<![a-z])bbs", re.IGNORECASE)
_FRONT_TITLE = re.compile(r"(?:^|[-_|] ?)(?:home ?page|home|(?:网站)?首页)(?:$| ?[-_|])", re.IGNORECASE)
_CLOCK = re.compile(r"\d[-/.月]\d+日? \d\d?:\d\d")
_FLOOR = re.compile(r"(?<!\S)(?:#\d+|\d+ ?[楼樓#])(?!\S)")
_POST = re.compile(r"(?:^|[\s_-])(?:post|message|reply|answer|floor|comment)", re.IGNORECASE)
_CUT_SHORT = re.compile(r"(?:\.\.\.|…|\[…\]|详细|详情|全文|more)\W{0,3}$", re.IGNORECASE)


class Kind(StrEnum):
    ARTICLE = "article"
    INDEX = "index"
    FORUM = "forum"
    OTHER = "other"


@dataclass(frozen=True)
class Evidence:
    urls: list[str]
    """The page's address, and the one that it declares."""
    layout: Layout
    metadata: Metadata
    region: Region
    body: list[Line]
    headline: Headline
    published: Published | None
    has_images: bool
    has_source: bool

    @property
    def is_declared_article(self) -> bool:
        names = self.metadata.types
        return any(name.endswith(("article", "blogposting")) for name in names) or "articletitle" in self.metadata.tags


def judge_page(seen: Evidence, words: Vocabulary) -> Kind:
    headlines = [line for line in seen.layout.lines if is_headline_link(line)]
    is_article = _may_be_news(seen, words) and not _is_teasers(seen) and _is_article(seen, headlines)
    # Repeated boxes with times are posts only on a page of prose: an index has them too.
    if _forum_signs(seen, words) + (_thread_signs(seen, words) if is_article else 0) >= MIN_FORUM_SIGNS:
        return Kind.FORUM
    return Kind.ARTICLE if is_article else Kind.INDEX if len(headlines) >= MIN_TEASERS else Kind.OTHER


def _may_be_news(seen: Evidence, words: Vocabulary) -> bool:
    """A site's own pages and a shop's have a heading and prose too."""
    if not seen.headline.text or words.not_headline.search(seen.headline.text):
        return False
    if seen.published or seen.is_declared_article or seen.headline.line is None:
        return True
    below = seen.layout.lines[seen.headline.line.number :][:LINES_BELOW_HEADLINE]
    return not any(words.buy.search(line.text) for line in below if not line.is_prose)


def _is_article(seen: Evidence, headlines: list[Line]) -> bool:
    region, shown = seen.region, seen.headline.line
    sentences = [line for line in seen.body if line.is_prose or line.text.endswith(("。", "."))]
    prose = sum(line.size - line.link_size for line in sentences)
    worth = max(prose, sum(line.worth for line in seen.body))
    top = shown.number if shown and shown.number < region.end else region.start
    listed = sum(
        line.link_size for line in headlines if top < line.number < region.end and not region.is_apart(line.box)
    )
    has_byline = bool(shown and seen.published and seen.published.is_shown)
    is_headline = size_of(seen.headline.text) >= HEADLINE_SIZE and not (shown and shown.is_link and not prose)
    is_front = any(addresses.is_home(url) or addresses.looks_like_listing(url) for url in seen.urls)
    if is_front or _FRONT_TITLE.search(seen.metadata.title) or "collectionpage" in seen.metadata.types:
        # Some sites declare their home page as the address of every article.
        is_own = shown is not None and not shown.is_link
        return has_byline and is_headline and is_own and prose > listed
    is_announced = seen.is_declared_article or any(map(addresses.looks_like_article, seen.urls))
    if (
        shown
        and shown.is_link
        and not is_announced
        and title_key(seen.headline.text) not in title_key(seen.metadata.title)
    ):
        return False  # one of several posts that a blog's front page shows in full
    if seen.published and is_announced and (shown or seen.is_declared_article):
        return bool(prose or (is_headline and (has_byline or seen.has_images)))
    if has_byline and is_headline:
        is_list_below = prose > 0 and not any(top < line.number < seen.body[-1].number for line in headlines)
        return (is_list_below or worth >= listed / 2) and bool(prose or seen.has_images or not listed)
    if is_headline and _is_brief(seen, sentences):
        return True
    signs = bool(shown) + bool(seen.published) + (is_headline or bool(shown and shown.box.tag == "h1")) + is_announced
    needed = MIN_UNDATED_PROSE + min(AMPLE_PROSE, sum(line.size for line in headlines) / 2)
    return prose >= needed * _NEEDED_BY_SIGNS[signs] and worth > listed


def _is_brief(seen: Evidence, sentences: list[Line]) -> bool:
    """A sentence or two right under the headline, and no list that they introduce.

    In English a section's name may be as long as a headline, and have such a blurb.
    """
    shown = seen.headline.line
    if shown is None or shown.box.tag != "h1" or not has_han(shown.text) or not sentences:
        return False
    below = seen.layout.lines[shown.number + 1 : sentences[-1].number + 2]
    is_prose = sentences[0] is below[0] and sentences[-1].text.endswith("。") if below else False
    is_notice = any("您" in line.text for line in (shown, *sentences))  # a site's own pages address their reader
    is_enough = sum(line.size for line in sentences) >= MIN_BRIEF_PROSE
    return is_prose and is_enough and not is_notice and not any(map(is_headline_link, below))


def _is_teasers(seen: Evidence) -> bool:
    """Whether the prose is the openings of other articles."""
    prose = [line for line in seen.body if line.is_prose]
    worth = sum(line.worth for line in prose)
    has_byline = bool(seen.headline.line and seen.published and seen.published.is_shown)
    if has_byline and (seen.is_declared_article or seen.metadata.first("og:type") == "article") and worth > AMPLE_PROSE:
        return False
    # A section's last page may list one article, under the section's short name.
    is_named_briefly = size_of(seen.headline.text) < HEADLINE_SIZE
    teasers = teaser_lines(seen.layout, 1 if is_named_briefly else MIN_TEASERS)
    if sum(line.worth for line in prose if line in teasers) > MAX_TEASER_SHARE * worth:
        return True
    inside = seen.layout.lines[seen.region.start : seen.region.end]
    headed = sum(
        is_headline_link(line) and (line.box.tag in HEADINGS or (is_named_briefly and following.is_prose))
        for line, following in pairwise([*inside, *inside[-1:]])
        if not seen.region.is_apart(line.box)
    )
    cut = sum(_CUT_SHORT.search(line.text) is not None for line in prose)
    return max(headed * (not has_byline), cut) >= max(MIN_TEASERS, MAX_TEASER_SHARE * len(prose))


def _forum_signs(seen: Evidence, words: Vocabulary) -> int:
    """Signs are added up, since forum software also serves portals, whose articles keep its menus."""
    around, metadata = list(seen.region.core.outward()), seen.metadata
    if metadata.types & _FORUM_TYPES or any(_FORUM_MARKUP.search(box.element.get("itemtype", "")) for box in around):
        return MIN_FORUM_SIGNS
    labels = (line for line in seen.layout.lines if line.size < MAX_LABEL_SIZE and not is_headline_link(line))
    counts = Counter(words.forum.findall("\n".join(line.text for line in labels if "。" not in line.text).lower()))
    signs = (
        len(counts) + sum(count > 1 for count in counts.values()),
        2 * bool(_FORUM_SOFTWARE.search(metadata.first("generator"))),
        4 * any(addresses.skipped_words(url, words.forum_path) for url in seen.urls),
        2 * any(_FORUM_NAME.search(box.element.get("class", "")) for box in around),
        2 * bool(words.forum_title.search(metadata.title.replace(seen.headline.text, ""))),
        -2 * seen.is_declared_article,
        -3 * seen.has_source,
        -8 * ("newsarticle" in metadata.types or "articletitle" in metadata.tags),
    )
    return sum(signs)


def _thread_signs(seen: Evidence, words: Vocabulary) -> int:
    """Whether the prose is one post among others. Comments below an article lie outside its body."""
    region, around = seen.region, list(seen.region.core.outward())
    names = {name for box in around[:8] if _POST.search(name := box.element.get("class", ""))}
    posts = Counter(box.element.get("class") for box in seen.layout.boxes if box.element.get("class") in names)
    lines = (line for line in seen.layout.lines[region.start : region.end] if line.size < MAX_LABEL_SIZE)
    inside = "\n".join(line.text for line in lines if line not in region.teasers and not region.is_apart(line.box))
    signs = (
        3 * any(count >= MIN_TEASERS for count in posts.values()),
        2 * any(box.part is Part.COMMENTS and box.start > 0 for box in around),
        3 * (len(_CLOCK.findall(inside)) >= MIN_TEASERS),
        2 * (len(_FLOOR.findall(inside)) >= MIN_TEASERS),
        2 * _opens_with_comments(seen, words),
    )
    return sum(signs)


def _opens_with_comments(seen: Evidence, words: Vocabulary) -> bool:
    """Marks of comments from the first paragraph on. Under an article they come after its source or more prose."""
    lines = seen.layout.lines[seen.region.start : seen.region.end]
    marks = [line for line in lines if not line.is_prose and words.commenter.match(line.text)]
    if len(marks) < MIN_TEASERS or seen.has_source:
        return False
    return all(line.box.parent is marks[0].box or line.number > marks[0].number for line in lines if line.is_prose)
