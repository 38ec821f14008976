"""The events of every domain, the latest first."""

from datetime import tzinfo

from gleanery.portal.database import Row, Warehouse, marks
from gleanery.portal.fields import Fields
from gleanery.portal.paging import Pagination, paging_of
from gleanery.warehouse.change_feeds import events_feed

FILTERS = ("domain", "event", "entity", "record_id", "parent_id", "city", "site")
_PER_PAGE = 50


def list_events(warehouse: Warehouse, query: Fields, zone: tzinfo) -> tuple[list[Row], Pagination]:
    conditions: list[str] = []
    values: list[object] = []
    for name in FILTERS:
        if texts := query.texts(name):
            conditions.append(f"{name} in ({marks(texts)})")
            values += texts
    for name, test in (("since", ">="), ("before", "<")):
        if at := query.instant(name, zone):
            conditions.append(f"epoch(happened_at) {test} ?")
            values.append(at.timestamp())
    source = f"({events_feed(warehouse.tables).query}) where {' and '.join(conditions) or 'true'}"
    paging = paging_of(query, _PER_PAGE, warehouse.count(source, *values))
    return warehouse.rows(f"from {source} order by happened_at desc, id {paging.sql}", *values), paging
