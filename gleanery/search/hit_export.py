"""All the hits of a search as a file. Each reprint has its own row, as it has its own mention."""

from pathlib import Path

from gleanery.project.folder import Project
from gleanery.search.hits import Filters, Hit, Order
from gleanery.search.service import all_hits
from gleanery.warehouse.export import ExportResult, export_rows

COLUMNS = (
    *("kind", "id", "title", "url", "sites", "cities", "published_at", "topics", "original_id", "marks"),
    *("lowest_price", "highest_price", "currency", "snippet"),
)


def export_hits(project: Project, typed: str, filters: Filters, order: Order, path: Path) -> ExportResult:
    return export_rows(path, COLUMNS, map(_row, all_hits(project, typed, filters, order)))


def _row(hit: Hit) -> tuple[object, ...]:
    sites, cities, topics, marks = (
        "; ".join(names) or None for names in (hit.sites, hit.cities, hit.topics, hit.marks)
    )
    prices = (hit.prices.lowest, hit.prices.highest, hit.prices.currency) if hit.prices else (None, None, None)
    place = (hit.kind, hit.id, hit.title.text, hit.url, sites, cities)
    return (*place, hit.published_at, topics, hit.original_id, marks, *prices, hit.snippet.text)
