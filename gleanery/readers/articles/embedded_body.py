"""An article's body that is embedded as data, for the page's scripts to show or in a feed."""

import re

from gleanery.page.metadata import Metadata
from gleanery.page.parse import Page
from gleanery.page.repair import build_tree
from gleanery.page.visible import shown_lines
from gleanery.readers.articles.discovery.article_links import ArticleLink
from gleanery.readers.articles.element_roles import ElementRole, named_part
from gleanery.readers.articles.marks import SUMMARY
from gleanery.readers.articles.model import Article

# Many feeds put an excerpt where the content belongs. It ends in an ellipsis, and perhaps a link to the rest.
_CUT_SHORT = re.compile(r"(?:\[…+\]|(?<!…)…(?!…)|\.{3}|阅读全文|继续阅读|read more|continue reading)\W*\Z", re.I)


def carried_paragraphs(page: Page, metadata: Metadata) -> list[str]:
    """From a text area that is named like a body, or from JSON-LD."""
    areas = (area.text for area in page.root.iter("textarea") if named_part(area) is ElementRole.BODY)
    markup = next(filter(None, areas), metadata.article_body)
    return _paragraphs(markup)


def entry_article(entry: ArticleLink) -> Article:
    """An article as its feed gives it."""
    text, at = "\n".join(_paragraphs(entry.markup)), entry.published_at
    marks = [] if entry.is_whole and not _CUT_SHORT.search(text[-40:]) else [SUMMARY]
    return Article(entry.text, text, at, at, author=entry.author, section=entry.section, marks=marks)


def _paragraphs(markup: str) -> list[str]:
    root = build_tree(markup if "</" in markup else markup.replace("\n", "<br>")) if markup.strip() else None
    return [] if root is None else shown_lines(root)
