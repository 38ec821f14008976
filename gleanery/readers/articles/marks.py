"""Whether an article says that it is withdrawn, an advertisement, or only the opening of a paid text."""

from collections.abc import Sequence

from gleanery.page.metadata import Metadata
from gleanery.readers.articles.lines import Line, LineLayout, size_of
from gleanery.readers.articles.model import Article
from gleanery.readers.articles.vocabulary import NewsVocabulary

WITHDRAWN, ADVERTISEMENT, PAYWALLED = "withdrawn", "advertisement", "paywalled"
SUMMARY = "summary"  # given to a feed's entry, never found on a page
MARKS = (WITHDRAWN, ADVERTISEMENT, PAYWALLED, SUMMARY)

# Sizes are in bytes, of which a Chinese character takes three.
MAX_NOTICE_SIZE = 240  # a sentence or two
MAX_STUB_SIZE = 1200  # three paragraphs; many sites declare a paywall and still send the whole text
LINES_AFTER_BODY = 3  # a paywall's notice takes the place of the rest, and a subscription box further on does not


def find_marks(
    article: Article,
    layout: LineLayout,
    byline: Sequence[Line],
    body: Sequence[Line],
    metadata: Metadata,
    words: NewsVocabulary,
) -> list[str]:
    found = {
        WITHDRAWN: _is_withdrawn(article, words),
        ADVERTISEMENT: _is_advertisement(article, byline, body, metadata, words),
        PAYWALLED: _is_paywalled(article, layout, body, metadata, words),
    }
    return [mark for mark, is_found in found.items() if is_found]


def _is_withdrawn(article: Article, words: NewsVocabulary) -> bool:
    opening = article.text.partition("\n")[0]
    is_notice = size_of(opening) <= MAX_NOTICE_SIZE and words.withdrawal.search(opening)
    return bool(is_notice or words.withdrawn_tag.search(article.title))


def _is_advertisement(
    article: Article, byline: Sequence[Line], body: Sequence[Line], metadata: Metadata, words: NewsVocabulary
) -> bool:
    """A line that is only 广告 labels a banner, and an 广告 section may report on the trade, so neither counts."""
    if "advertisercontentarticle" in metadata.types or words.advertisement_tag.search(article.title):
        return True
    credits = (article.section, article.source, article.author)
    edges = (line.text for line in (*byline, *body[:1], *body[-1:]) if not line.is_link)
    return any(words.sponsorship.search(text) for text in (*credits, *edges) if size_of(text) <= MAX_NOTICE_SIZE)


def _is_paywalled(
    article: Article, layout: LineLayout, body: Sequence[Line], metadata: Metadata, words: NewsVocabulary
) -> bool:
    if size_of(article.text) > MAX_STUB_SIZE:
        return False
    is_closed = any(str(node.get("isaccessibleforfree")).lower() == "false" for node in metadata.json_ld)
    if is_closed or metadata.first("article:content_tier") == "locked":
        return True
    last = body[-1].number if body else 0
    ending = (line.text for line in layout.lines[last : last + 1 + LINES_AFTER_BODY]) if body else ()
    return any(words.paywall.search(text) for text in ending if size_of(text) <= MAX_NOTICE_SIZE)
