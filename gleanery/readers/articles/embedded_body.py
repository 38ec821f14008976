"""An article's body that is embedded as data, for the page's scripts to show or in a feed."""

from gleanery.page.metadata import Metadata
from gleanery.page.parse import Page
from gleanery.page.repair import build_tree
from gleanery.page.visible import shown_lines
from gleanery.readers.articles.discovery.article_links import ArticleLink
from gleanery.readers.articles.element_roles import ElementRole, named_part
from gleanery.readers.articles.model import Article


def carried_paragraphs(page: Page, metadata: Metadata) -> list[str]:
    """From a text area that is named like a body, or from JSON-LD."""
    areas = (area.text for area in page.root.iter("textarea") if named_part(area) is ElementRole.BODY)
    markup = next(filter(None, areas), metadata.article_body)
    return _paragraphs(markup)


def entry_article(entry: ArticleLink) -> Article:
    """An article as its feed gives it."""
    text, at = "\n".join(_paragraphs(entry.markup)), entry.published_at
    return Article(entry.text, text, at, at, author=entry.author, section=entry.section)


def _paragraphs(markup: str) -> list[str]:
    root = build_tree(markup if "</" in markup else markup.replace("\n", "<br>")) if markup.strip() else None
    return [] if root is None else shown_lines(root)
