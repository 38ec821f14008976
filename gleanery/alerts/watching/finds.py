"""Watches' hits. Each is kept for a while, so that it is sent only once, at once or in a digest."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import orjson

from gleanery.alerts.alert import Alert, AlertItem, Kind, key_of
from gleanery.alerts.outbox import Outbox
from gleanery.alerts.watching.digests import story_items
from gleanery.messages import Message, cut_to, from_column, to_column
from gleanery.observations.parquet import to_json
from gleanery.project.folder import Project
from gleanery.project.watches import Watch, Watches
from gleanery.state.database import State

MAX_ITEMS = 200
MAX_GROUPED = 20_000  # articles of one digest: a day of a hundred busy sites
MAX_TEXT_LENGTH = 400
MAX_TITLE_LENGTH = 100
KEEP_S = 30 * 86_400


@dataclass(frozen=True)
class WatchHit:
    key: str
    """Finds of one watch with the same key are one."""
    record_id: str
    item: AlertItem
    is_held: bool = False
    """Its price waits to be confirmed."""


class WatchHits:
    def __init__(self, state: State) -> None:
        self._state, self._outbox = state, Outbox(state)
        state.create_tables(
            "alert_finds",
            """create table alert_finds (
                watch text, find_key text, record_id text not null, line text not null, url text not null,
                found_at double precision not null, turn bigint not null, is_told bigint not null default 0,
                primary key (watch, find_key))""",
            "create index alert_finds_by_time on alert_finds (is_told, found_at)",
            migrations=[["alter table alert_finds add column data text not null default '{}'"]],
        )

    def add(self, watch: str, finds: Iterable[WatchHit], now: float) -> int:
        insert = "insert into alert_finds values (?, ?, ?, ?, ?, ?, ?, 0, ?) on conflict do nothing"
        rows = (
            (
                watch,
                find.key,
                find.record_id,
                to_column(cut_to(find.item.text, MAX_TEXT_LENGTH)),
                find.item.url,
                now,
                turn,
                _data(find),
            )
            for turn, find in enumerate(finds)
        )
        return sum(self._state.change(insert, row) for row in rows)

    def record_ids(self, watch: str, since: float) -> list[str]:
        query = "select record_id from alert_finds where watch = ? and found_at >= ?"
        return [record_id for (record_id,) in self._state.execute(query, (watch, since))]

    def tell(self, project: Project, watches: Watches, now: datetime) -> int:
        """Raise one alert for each watch whose hits are due, and return how many were raised."""
        raised = 0
        query = "select watch, min(found_at) from alert_finds where is_told = 0 group by watch"
        for name, first_at in self._state.execute(query):
            if not (watch := watches.watches.get(name)):
                self._state.change("delete from alert_finds where watch = ? and is_told = 0", (name,))
            elif not watch.digest or first_at < _last_digest_at(watches, now).timestamp():
                raised += self._raise(project, name, watch, watches, now)
        return raised

    def prune(self, now: float) -> None:
        self._state.change("delete from alert_finds where is_told = 1 and found_at < ?", (now - KEEP_S,))

    def _raise(self, project: Project, name: str, watch: Watch, watches: Watches, now: datetime) -> bool:
        is_by_story = watch.digest and watch.kind == "news"
        untold = "watch = ? and is_told = 0"
        with self._state.transaction():
            rows = self._state.execute(
                f"select find_key, line, url, data from alert_finds where {untold} order by found_at, turn limit ?",
                (name, MAX_GROUPED if is_by_story else MAX_ITEMS),
            )
            if not rows:  # another process was quicker
                return False
            count = self._state.change(
                f"update alert_finds set is_told = 1, line = '', url = '', data = '{{}}' where {untold}", (name,)
            )
            items = tuple(AlertItem(from_column(text), url, orjson.loads(data)) for _, text, url, data in rows)
            several = Message(f"alerts.several_{watch.kind}", count=count)
            gist = cut_to(items[0].text, MAX_TITLE_LENGTH) if count == 1 else several
            left_out = count - len(items)
            if is_by_story:
                stories = story_items(project, items, ZoneInfo(watches.timezone))
                items, left_out = tuple(stories[:MAX_ITEMS]), left_out + len(stories[MAX_ITEMS:])
            kind: Kind = "digest" if watch.digest else "watch"
            title = Message(f"alerts.{kind}_title", name=name, gist=gist)
            alert = Alert(key_of(name, rows[0][0], now), kind, name, title, items, now, left_out)
            self._outbox.add(alert, watches.reached_by(watch.notify))
        return True


def _data(find: WatchHit) -> str:
    texts = {name: cut_to(value, MAX_TEXT_LENGTH) for name, value in find.item.data.items() if isinstance(value, str)}
    return to_json({"id": find.record_id, **find.item.data, **texts}).decode()


def _last_digest_at(watches: Watches, now: datetime) -> datetime:
    zone = ZoneInfo(watches.timezone)
    today = datetime.combine(now.astimezone(zone).date(), watches.digest_at, zone)
    return today if today <= now else today - timedelta(days=1)
