"""An article's body that is embedded as data, for the page's scripts to show."""

from gleanery.page.metadata import Metadata
from gleanery.page.parse import Page
from gleanery.page.repair import build_tree
from gleanery.page.visible import shown_lines
from gleanery.readers.articles.element_roles import ElementRole, named_part


def carried_paragraphs(page: Page, metadata: Metadata) -> list[str]:
    """From a text area that is named like a body, or from JSON-LD."""
    areas = (area.text for area in page.root.iter("textarea") if named_part(area) is ElementRole.BODY)
    markup = next(filter(None, areas), metadata.article_body)
    root = build_tree(markup if "</" in markup else markup.replace("\n", "<br>")) if markup.strip() else None
    return [] if root is None else shown_lines(root)
