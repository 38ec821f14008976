"""One page, read as an article."""

from dataclasses import dataclass, replace

from gleanery.page.metadata import Metadata
from gleanery.page.parse import Element, Page
from gleanery.readers.articles.body import find_body
from gleanery.readers.articles.byline import byline_lines, find_author, find_source, related_links
from gleanery.readers.articles.embedded_body import carried_paragraphs
from gleanery.readers.articles.images import find_images
from gleanery.readers.articles.kind import KindEvidence, NewsPageKind, judge_page
from gleanery.readers.articles.lines import LineLayout, lay_out
from gleanery.readers.articles.marks import find_marks
from gleanery.readers.articles.model import Article
from gleanery.readers.articles.page_locale import locale_of
from gleanery.readers.articles.paragraphs import own_lines, paragraphs_of
from gleanery.readers.articles.published import PageClock, Published, closing_date, find_published
from gleanery.readers.articles.sections import breadcrumb_links, find_section, first_section
from gleanery.readers.articles.title import declared_headline, find_outlet, settled_headline
from gleanery.readers.articles.vocabulary import NewsVocabulary
from gleanery.text.dates import has_unclear_order
from gleanery.weights import Finding

MAX_STUB_LENGTH = 200  # what a page shows before its scripts run: a notice, or a footer


@dataclass(frozen=True)
class NewsPage:
    kind: NewsPageKind
    article: Article
    """The best reading of the page as an article, whatever its kind."""
    layout: LineLayout
    metadata: Metadata
    findings: list[Finding]
    """What decided its kind."""
    trail: list[Element]
    """The links of its breadcrumb."""
    is_announced: bool
    """Its metadata or its address says that it is an article."""


def read_news_page(page: Page, words: NewsVocabulary, clock: PageClock) -> NewsPage:
    layout, metadata = lay_out(page.root, page.view), Metadata(page)
    declared = declared_headline(layout, metadata)
    anchor = declared.line if declared and declared.is_sure else None
    region = find_body(layout, anchor, words)
    headline = settled_headline(declared, layout, metadata, region.first_prose(layout), words)
    if headline.line not in (None, anchor):
        region = find_body(layout, headline.line, words)
    body = own_lines(layout, region, headline, words)
    near, far = byline_lines(layout, headline.line, body, words)

    def dated(clock: PageClock) -> Published | None:
        found = find_published(page, layout, near, far, body, metadata, words, clock)
        return found or closing_date(layout, body, words, clock)

    clock = replace(clock, locale=locale_of(layout, metadata))
    published = dated(clock)
    is_unclear = has_unclear_order(published.text if published else " ".join(line.text for line in (*near, *far)))
    orders = {"day_first": True, "month_first": False} if is_unclear else {}
    either = {name: found for name, order in orders.items() if (found := dated(clock.with_order(order)))}
    images = find_images(page, layout, region, body, headline.line)
    text = "\n".join(paragraphs_of(body))
    carried = "\n".join(carried_paragraphs(page, metadata)) if len(text) < MAX_STUB_LENGTH else ""
    is_stub = len(carried) > 2 * len(text)
    article = Article(
        title=headline.text,
        text=carried if is_stub else text,
        published_at=published.at.isoformat() if published else "",
        published_text=next((each.text for each in (published, *either.values()) if each), ""),
        published_by_order={name: each.at.isoformat() for name, each in either.items()},
        is_time_relative=bool(published and published.is_relative),
        author=find_author(near + far, body, layout, metadata, words),
        source=find_source(near + far, layout, metadata, words),
        outlet=find_outlet(metadata, headline.text),
        section=find_section(layout, metadata, headline.text, region.first_prose(layout), words)
        or first_section(related_links("category", near + far, layout), words),
        images=images,
    )
    article = replace(article, marks=find_marks(article, layout, near, body, metadata, words))
    urls = [page.url, metadata.first("og:url", "canonical")]
    evidence = KindEvidence(
        urls, layout, metadata, region, body, headline, published, bool(images), bool(article.source)
    )
    if is_stub and headline.text:
        rule = "a headline, and a body that the page keeps for its scripts to show"
        kind, findings = NewsPageKind.ARTICLE, [Finding("kind", NewsPageKind.ARTICLE, True, rule=rule)]
    else:
        kind, findings = judge_page(evidence, words)
    trail = breadcrumb_links(layout, region.first_prose(layout), words)
    return NewsPage(kind, article, layout, metadata, findings, trail, evidence.is_announced)
