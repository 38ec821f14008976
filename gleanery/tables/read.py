"""Find and read every data table on a page."""

from collections.abc import Sequence

from gleanery.page.parse import Page
from gleanery.page.visible import shown_text
from gleanery.tables.model import Anchor, WebTable
from gleanery.tables.vocabulary import Vocabulary


def read_tables(page: Page, vocabulary: Vocabulary | None = None, stylesheets: Sequence[str] = ()) -> list[WebTable]:
    """The page's data tables, in the page's order."""
    tables = []
    for element in page.root.iter("table"):
        cells = [list(row.iterchildren("td", "th")) for row in element.iter("tr")]
        if not cells or element.find(".//table") is not None:
            continue
        texts = [[shown_text(cell) for cell in row] for row in cells]
        flat = [text for row in texts if len(row) > 1 for text in row]
        if flat and flat[0].endswith((":", "：")):
            pairs = list(zip(flat[::2], flat[1::2], strict=False))
            labels = [label.rstrip(":： ") for label, _ in pairs]
            tables.append(WebTable("detail", None, labels, [[value for _, value in pairs]], element=element))
        elif len(texts[0]) > 1 and all(len(row) == len(texts[0]) for row in texts):
            anchors = [
                Anchor(r, c, a) for r, row in enumerate(cells[1:]) for c, cell in enumerate(row) for a in cell.iter("a")
            ]
            tables.append(WebTable("list", None, texts[0], texts[1:], anchors=anchors, element=element))
    return tables


def needed_stylesheets(page: Page, tables: Sequence[WebTable]) -> list[str]:
    """The addresses, as written, of the external stylesheets that may explain a grid's statuses."""
    if not any(table.kind == "grid" and not all(table.legend_words or [""]) for table in tables):
        return []
    links = (link for link in page.root.iter("link") if "stylesheet" in link.get("rel", "").lower())
    return [href for link in links if (href := link.get("href"))]
