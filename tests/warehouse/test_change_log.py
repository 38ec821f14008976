"""A client that follows /api/changes ends with the warehouse's rows, whatever is published meanwhile."""

import shutil
from datetime import UTC, datetime, timedelta

import pytest

from gleanery.portal.data.changes import list_changes
from gleanery.portal.database import Database
from gleanery.portal.request_error import RequestError
from gleanery.project.folder import load_project
from gleanery.steps.warehouse import publish
from gleanery.warehouse import change_log
from gleanery.warehouse.change_feeds import change_feeds

PROJECTS = "real_estate.project"


@pytest.mark.long
def test_no_change_is_missed_or_repeated(feed, monkeypatch):
    north, south = feed("north/bureau"), feed("south/bureau")
    project, database, copy = load_project(north.root), Database(), {}

    def read(cursor="", since=None, limit=99, name=PROJECTS):
        with database.reading(project) as warehouse:
            return list_changes(warehouse, change_feeds([PROJECTS], warehouse.tables)[name], cursor, since, limit)

    def follow(cursor="", limit=99):
        """The names of the changed projects, and the next cursor."""
        page, names = read(cursor, limit=limit), []
        for change in page.changes:
            if not change["is_removed"]:
                copy[change["id"]] = change["row"]
            row = copy.pop(change["id"]) if change["is_removed"] else change["row"]
            names.append("-" * change["is_removed"] + row["project_name"])
        return sorted(names), page.cursor

    def crawl(day, units):
        north.crawl(day, *(north.project(name, total_units=count) for name, count in units.items()))

    units = dict.fromkeys("ABCDEF", 1)
    crawl(1, units)
    publish(project)
    (changed, gone, _), cursor = follow(limit=3)
    unread, between = sorted(units.keys() - {row["project_name"] for row in copy.values()}), datetime.now(UTC)
    del units[gone]
    crawl(2, units := units | {changed: 2, unread[0]: 2})
    south.crawl(1, south.project("S"))  # its crawl is dated years before `between`
    publish(project)
    names, cursor = follow(cursor)
    assert names == sorted([changed, f"-{gone}", *unread, "S"])
    assert {row["project_name"]: row["total_units"] for row in copy.values()} == units | {"S": None}
    assert len(read(since=between).changes) == 4 and not read(since=between).is_from_start
    assert read(since=north.day(9)).is_from_start and not read(since=datetime.now(UTC)).changes
    assert {one["row"]["event"] for one in read(since=between, name="events").changes} == {"withdrawn", "count_changed"}

    class SlowClock(datetime):
        @classmethod
        def now(cls, zone):
            return between - timedelta(days=1)

    monkeypatch.setattr(change_log, "datetime", SlowClock)
    crawl(3, units)  # only `last_seen_at` moves
    shutil.rmtree(south.partition.folder)
    project.warehouse_path.with_suffix(".json").unlink()
    assert publish(project).figures["action"] == "rebuilt"
    names, cursor = follow(cursor)
    assert names == ["-S"] and follow(cursor) == ([], cursor)

    project.warehouse_path.unlink()
    publish(project)
    with pytest.raises(RequestError, match="cursor_expired"):
        read(cursor)
