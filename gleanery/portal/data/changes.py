"""Paging through the change log, in the order of publication, by a cursor that stays valid across updates."""

import base64
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from gleanery.portal.data import products
from gleanery.portal.database import Row, Warehouse, marks
from gleanery.portal.request_error import RequestError
from gleanery.warehouse.change_feeds import PRODUCTS, ChangeFeed
from gleanery.warehouse.reading import CHANGE_LOG

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


class Position(NamedTuple):
    """The last change that a client has."""

    at_us: int
    id: str = ""


@dataclass(frozen=True)
class Changes:
    changes: list[Row]
    cursor: str
    has_more: bool
    is_from_start: bool
    """The log does not reach back to where the client asked, so every row follows, and no earlier removal."""


def list_changes(warehouse: Warehouse, feed: ChangeFeed, cursor: str, since: datetime | None, limit: int) -> Changes:
    """Each row comes once, at its latest change. One that changes again moves to the end, and so is never missed."""
    if not warehouse.summary("from duckdb_tables() where schema_name || '.' || table_name = ?", CHANGE_LOG):
        raise RequestError(503, "errors.no_change_log")
    [log] = warehouse.summary(
        f"select epoch_us(min(changed_at)) as began, epoch_us(max(changed_at)) as last from {CHANGE_LOG}"
    )
    if cursor and since:
        raise RequestError(400, "errors.cursor_and_since")
    since_us = (since - _EPOCH) // timedelta(microseconds=1) if since else 0
    after = _position(cursor, feed, log["began"], log["last"]) if cursor else Position(since_us)
    is_early = after.at_us <= log["began"]
    unchanged = (
        f"select id::varchar, {log['began']} from ({feed.query}) where id::varchar not in (select id from logged)"
    )
    found = warehouse.rows(
        f"""
        with logged as (
            select id, epoch_us(max(changed_at)) as at_us from {CHANGE_LOG}
            where feed = $1 and epoch_us(changed_at) >= $2 group by id
        )
        select id, at_us, make_timestamptz(at_us) as changed_at
        from (from logged {f"union all {unchanged}" if is_early else ""})
        where at_us > $2 or (at_us = $2 and id > $3) order by at_us, id limit {limit + 1}""",
        feed.name,
        *after,
    )
    page, has_more = found[:limit], len(found) > limit
    rows = _current_rows(warehouse, feed, [one["id"] for one in page])
    changes = [one | {"is_removed": one["id"] not in rows, "row": rows.get(one["id"])} for one in page]
    reached = Position(page[-1]["at_us"], page[-1]["id"]) if has_more else Position(log["last"] + 1)
    text = f"{feed.name} {log['began']} {reached.at_us} {reached.id}"
    return Changes(
        changes, base64.urlsafe_b64encode(text.encode()).decode().rstrip("="), has_more, is_early and not cursor
    )


def _position(cursor: str, feed: ChangeFeed, began_us: int, last_us: int) -> Position:
    try:
        name, began, at_us, row_id = base64.urlsafe_b64decode(cursor + "==").decode().split(" ", 3)
        is_expired = int(began) != began_us or not began_us <= int(at_us) <= last_us + 1
    except ValueError:
        raise RequestError(400, "errors.cursor") from None
    if name != feed.name:
        raise RequestError(400, "errors.cursor")
    if is_expired:
        raise RequestError(410, "errors.cursor_expired")
    return Position(int(at_us), row_id)


def _current_rows(warehouse: Warehouse, feed: ChangeFeed, ids: list[str]) -> dict[str, Row]:
    if feed.name == PRODUCTS:
        rows = products.described(warehouse, ids)
    else:
        rows = warehouse.rows(f"from ({feed.query}) where id::varchar in ({marks(ids)})", *ids)
    return {str(row["id"]): row for row in rows}
