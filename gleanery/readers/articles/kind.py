"""Whether a page is an article, an index of articles, a discussion or something else."""

import re
from collections import Counter
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from itertools import pairwise

from gleanery.page.metadata import Metadata
from gleanery.readers.articles.body import Region
from gleanery.readers.articles.byline import LINES_BELOW_HEADLINE
from gleanery.readers.articles.discovery import addresses
from gleanery.readers.articles.element_roles import ElementRole
from gleanery.readers.articles.lines import HEADINGS, Line, LineLayout, size_of
from gleanery.readers.articles.published import Published
from gleanery.readers.articles.teasers import HEADLINE_SIZE, MIN_TEASERS, is_headline_link, teaser_lines
from gleanery.readers.articles.title import LINES_OF_HEADING, Headline, has_date_below, title_key
from gleanery.readers.articles.vocabulary import NewsVocabulary
from gleanery.text.normal import has_han
from gleanery.weights import Finding, weigh

MIN_FORUM_POINTS = 5
# Signs are added up, since forum software also serves portals, whose articles keep its menus.
FORUM_WEIGHTS = {
    "declared_discussion": MIN_FORUM_POINTS,
    "forum_words": 1,
    "repeated_forum_words": 1,
    "forum_software": 2,
    "forum_address": 4,
    "forum_class": 2,
    "forum_title": 2,
    "declared_article": -2,
    "names_source": -3,
    "declared_news": -8,
    "repeated_posts": 3,
    "inside_comments": 2,
    "many_times": 3,
    "floor_numbers": 2,
    "opens_with_comments": 2,
}
ARTICLE_WEIGHTS = {"shows_headline": 1, "has_date": 1, "long_or_h1_headline": 1, "announced_as_article": 1}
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

_Decision = tuple[bool, str] | None
"""Whether the page is an article and by which rule, or None where the rule does not apply."""


class NewsPageKind(StrEnum):
    ARTICLE = "article"
    INDEX = "index"
    FORUM = "forum"
    OTHER = "other"


@dataclass(frozen=True)
class KindEvidence:
    urls: list[str]
    """The page's address, and the one that it declares."""
    layout: LineLayout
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

    @cached_property
    def is_announced(self) -> bool:
        """Its metadata or its address says that it is an article."""
        return self.is_declared_article or any(map(addresses.looks_like_article, self.urls))

    @property
    def has_byline(self) -> bool:
        return bool(self.headline.line and self.published and self.published.is_shown)

    @property
    def has_long_headline(self) -> bool:
        shown = self.headline.line
        return size_of(self.headline.text) >= HEADLINE_SIZE and not (shown and shown.is_link and not self.prose_size)

    @cached_property
    def headline_links(self) -> list[Line]:
        return [line for line in self.layout.lines if is_headline_link(line)]

    @cached_property
    def sentences(self) -> list[Line]:
        return [line for line in self.body if line.is_prose or line.text.endswith(("。", "."))]

    @cached_property
    def prose_size(self) -> float:
        return sum(line.size - line.link_size for line in self.sentences)

    @property
    def body_worth(self) -> float:
        return max(self.prose_size, sum(line.worth for line in self.body))

    @property
    def top(self) -> int:
        """The number of the line at which the article would begin."""
        shown = self.headline.line
        return shown.number if shown and shown.number < self.region.end else self.region.start

    @property
    def listed_size(self) -> float:
        """The size of the links to other articles between the headline and the end of the body."""
        inside = (line for line in self.headline_links if self.top < line.number < self.region.end)
        return sum(line.link_size for line in inside if not self.region.is_apart(line.box))


def judge_page(seen: KindEvidence, words: NewsVocabulary) -> tuple[NewsPageKind, list[Finding]]:
    """The page's kind, and the findings that decided it."""
    article = _judge_article(seen, words)
    # Repeated boxes with times are posts only on a page of prose: an index has them too.
    thread = _thread_signs(seen, words) if article.is_chosen else {}
    score = weigh(FORUM_WEIGHTS, **_forum_signs(seen, words), **thread)
    links = len(seen.headline_links)
    candidates = [
        Finding("kind", NewsPageKind.FORUM, score.total >= MIN_FORUM_POINTS, score, f"needs {MIN_FORUM_POINTS} points"),
        article,
        Finding(
            "kind", NewsPageKind.INDEX, links >= MIN_TEASERS, rule=f"{links} links like headlines; needs {MIN_TEASERS}"
        ),
    ]
    for number, finding in enumerate(candidates, 1):
        if finding.is_chosen:
            return NewsPageKind(finding.answer), candidates[:number]
    return NewsPageKind.OTHER, candidates


def _judge_article(seen: KindEvidence, words: NewsVocabulary) -> Finding:
    if decided := _ruled_out(seen, words) or _by_front_page(seen) or _by_headline_and_date(seen):
        return Finding("kind", NewsPageKind.ARTICLE, decided[0], rule=decided[1])
    shown = seen.headline.line
    score = weigh(
        ARTICLE_WEIGHTS,
        shows_headline=bool(shown),
        has_date=bool(seen.published),
        long_or_h1_headline=seen.has_long_headline or bool(shown and shown.box.tag == "h1"),
        announced_as_article=seen.is_announced,
    )
    usual = MIN_UNDATED_PROSE + min(AMPLE_PROSE, sum(line.size for line in seen.headline_links) / 2)
    needed = usual * _NEEDED_BY_SIGNS[int(score.total)]
    if seen.prose_size >= needed and seen.body_worth <= seen.listed_size:
        return Finding("kind", NewsPageKind.ARTICLE, False, score, "links to other articles outweigh the body")
    rule = f"prose of size {seen.prose_size:.0f}; these points need {needed:.0f}"
    return Finding("kind", NewsPageKind.ARTICLE, seen.prose_size >= needed, score, rule)


def _ruled_out(seen: KindEvidence, words: NewsVocabulary) -> _Decision:
    if not _may_be_news(seen, words):
        return False, "no headline, or that of a product or of one of the site's own pages"
    if _is_full_text_list(seen):
        return False, "the prose is several articles, each under its own linked and dated headline"
    return (False, "the prose is the openings of other articles") if _is_teasers(seen) else None


def _by_front_page(seen: KindEvidence) -> _Decision:
    shown, metadata = seen.headline.line, seen.metadata
    is_front = any(addresses.is_home(url) or addresses.looks_like_listing(url) for url in seen.urls)
    if is_front or _FRONT_TITLE.search(metadata.title) or "collectionpage" in metadata.types:
        # Some sites declare their home page as the address of every article.
        is_own = shown is not None and not shown.is_link and seen.has_byline and seen.has_long_headline
        is_article = is_own and seen.prose_size > seen.listed_size
        return is_article, "called a front page or a list; needs its own dated headline, and more prose than links"
    is_linked = shown is not None and shown.is_link and not seen.is_announced
    if is_linked and title_key(seen.headline.text) not in title_key(metadata.title):
        return False, "the headline is a link that the title lacks, as on a blog's front page"
    return None


def _by_headline_and_date(seen: KindEvidence) -> _Decision:
    has_prose = seen.prose_size > 0
    if seen.published and seen.is_announced and (seen.headline.line or seen.is_declared_article):
        is_article = has_prose or (seen.has_long_headline and (seen.has_byline or seen.has_images))
        return is_article, "dated, and announced as an article; needs prose, or a headline with a date or pictures"
    if seen.has_byline and seen.has_long_headline:
        numbers = (line.number for line in seen.headline_links)
        is_list_below = has_prose and not any(seen.top < number < seen.body[-1].number for number in numbers)
        is_body = is_list_below or seen.body_worth >= seen.listed_size / 2
        is_article = is_body and (has_prose or seen.has_images or not seen.listed_size)
        return is_article, "a headline with a date shown; needs a body that is not mostly links"
    return (True, "a sentence or two right under the headline") if seen.has_long_headline and _is_brief(seen) else None


def _may_be_news(seen: KindEvidence, words: NewsVocabulary) -> bool:
    """A site's own pages and a shop's have a heading and prose too."""
    if not seen.headline.text or words.not_headline.search(seen.headline.text):
        return False
    if seen.published or seen.is_declared_article or seen.headline.line is None:
        return True
    below = seen.layout.lines[seen.headline.line.number :][:LINES_BELOW_HEADLINE]
    return not any(words.buy.search(line.text) for line in below if not line.is_prose)


def _is_brief(seen: KindEvidence) -> bool:
    """A sentence or two right under the headline, and no list that they introduce.

    In English a section's name may be as long as a headline, and have such a blurb.
    """
    shown, sentences = seen.headline.line, seen.sentences
    if shown is None or shown.box.tag != "h1" or not has_han(shown.text) or not sentences:
        return False
    below = seen.layout.lines[shown.number + 1 : sentences[-1].number + 2]
    is_prose = sentences[0] is below[0] and sentences[-1].text.endswith("。") if below else False
    is_notice = any("您" in line.text for line in (shown, *sentences))  # a site's own pages address their reader
    is_enough = sum(line.size for line in sentences) >= MIN_BRIEF_PROSE
    return is_prose and is_enough and not is_notice and not any(map(is_headline_link, below))


def _is_full_text_list(seen: KindEvidence) -> bool:
    """A blog's index. A round-up has such headings too, but under an opening or a date of its own."""
    lines = seen.layout.lines
    headings = [line for line in lines[seen.top : seen.region.end] if line.box.tag in HEADINGS and line.is_link]
    dated = [line for line in headings if has_date_below(seen.layout, line, LINES_OF_HEADING)]
    if len(dated) < 2 or not seen.sentences or any(line.is_prose for line in lines[seen.top : dated[0].number]):
        return False
    own = seen.headline.line
    if own and own not in dated and has_date_below(seen.layout, own, max(0, dated[0].number - own.number)):
        return False
    is_titled = own in dated and title_key(seen.headline.text) in title_key(seen.metadata.title)
    return not is_titled and seen.sentences[-1].number > dated[1].number


def _is_teasers(seen: KindEvidence) -> bool:
    """Whether the prose is the openings of other articles."""
    prose = [line for line in seen.body if line.is_prose]
    worth = sum(line.worth for line in prose)
    is_declared = seen.is_declared_article or seen.metadata.first("og:type") == "article"
    if seen.has_byline and is_declared and worth > AMPLE_PROSE:
        return False
    # A section's last page may list one article, under the section's short name.
    is_named_briefly = size_of(seen.headline.text) < HEADLINE_SIZE
    teasers = teaser_lines(seen.layout, 1) if is_named_briefly else seen.region.teasers
    if sum(line.worth for line in prose if line in teasers) > MAX_TEASER_SHARE * worth:
        return True
    inside = seen.layout.lines[seen.region.start : seen.region.end]
    headed = sum(
        is_headline_link(line) and (line.box.tag in HEADINGS or (is_named_briefly and following.is_prose))
        for line, following in pairwise([*inside, *inside[-1:]])
        if not seen.region.is_apart(line.box)
    )
    cut = sum(_CUT_SHORT.search(line.text) is not None for line in prose)
    return max(0 if seen.has_byline else headed, cut) >= max(MIN_TEASERS, MAX_TEASER_SHARE * len(prose))


def _forum_signs(seen: KindEvidence, words: NewsVocabulary) -> dict[str, float]:
    around, metadata = list(seen.region.core.outward()), seen.metadata
    if metadata.types & _FORUM_TYPES or any(_FORUM_MARKUP.search(box.element.get("itemtype", "")) for box in around):
        return {"declared_discussion": True}
    labels = (line for line in seen.layout.lines if line.size < MAX_LABEL_SIZE and not is_headline_link(line))
    counts = Counter(words.forum.findall("\n".join(line.text for line in labels if "。" not in line.text).lower()))
    return {
        "forum_words": len(counts),
        "repeated_forum_words": sum(count > 1 for count in counts.values()),
        "forum_software": bool(_FORUM_SOFTWARE.search(metadata.first("generator"))),
        "forum_address": any(addresses.skipped_words(url, words.forum_path) for url in seen.urls),
        "forum_class": any(_FORUM_NAME.search(box.element.get("class", "")) for box in around),
        "forum_title": bool(words.forum_title.search(metadata.title.replace(seen.headline.text, ""))),
        "declared_article": seen.is_declared_article,
        "names_source": seen.has_source,
        "declared_news": "newsarticle" in metadata.types or "articletitle" in metadata.tags,
    }


def _thread_signs(seen: KindEvidence, words: NewsVocabulary) -> dict[str, float]:
    """Whether the prose is one post among others. Comments below an article lie outside its body."""
    region, around = seen.region, list(seen.region.core.outward())
    names = {name for box in around[:8] if _POST.search(name := box.element.get("class", ""))}
    classes = (box.element.get("class") for box in seen.layout.boxes) if names else ()
    posts = Counter(name for name in classes if name in names)
    lines = (line for line in seen.layout.lines[region.start : region.end] if line.size < MAX_LABEL_SIZE)
    inside = "\n".join(line.text for line in lines if line not in region.teasers and not region.is_apart(line.box))
    return {
        "repeated_posts": any(count >= MIN_TEASERS for count in posts.values()),
        "inside_comments": any(box.part is ElementRole.COMMENTS and box.start > 0 for box in around),
        "many_times": len(_CLOCK.findall(inside)) >= MIN_TEASERS,
        "floor_numbers": len(_FLOOR.findall(inside)) >= MIN_TEASERS,
        "opens_with_comments": _opens_with_comments(seen, words),
    }


def _opens_with_comments(seen: KindEvidence, words: NewsVocabulary) -> bool:
    """Marks of comments from the first paragraph on. Under an article they come after its source or more prose."""
    lines = seen.layout.lines[seen.region.start : seen.region.end]
    marks = [line for line in lines if not line.is_prose and words.commenter.match(line.text)]
    if len(marks) < MIN_TEASERS or seen.has_source:
        return False
    return all(line.box.parent is marks[0].box or line.number > marks[0].number for line in lines if line.is_prose)
