"""The outbox: every alert that was raised, and the state of its delivery to each channel."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any, Literal

from gleanery.alerts.alert import Alert, AlertItem
from gleanery.messages import Message, from_column, from_json, to_column, to_json
from gleanery.project.folder import Project
from gleanery.state.database import State, open_state

FIRST_RETRY_S = 5.0
MAX_RETRY_S = 300.0  # so a channel that is back has its messages within five minutes
GIVE_UP_S = 7 * 86_400  # outlasts a week's holiday
KEEP_S = 90 * 86_400

_ALERT = "alerts.alert_key, kind, subject, title, items, raised_at, left_out"


@dataclass(frozen=True)
class Delivery:
    channel: str
    status: Literal["waiting", "sent", "dropped"]
    attempts: int
    error: str
    """Why the last attempt failed."""


@dataclass(frozen=True)
class PastAlert:
    alert: Alert
    deliveries: tuple[Delivery, ...]


@dataclass(frozen=True)
class PendingDelivery:
    alert: Alert
    attempts: int
    parts_sent: int
    next_at: float
    is_passed_over: bool
    """The channel took a later message after refusing this one, so this one no longer holds up the line."""


class Outbox:
    def __init__(self, state: State) -> None:
        self._state = state
        state.create_tables(
            "outbox",
            """create table alerts (
                alert_key text primary key, number bigint not null, kind text not null, subject text not null,
                title text not null, items text not null, raised_at double precision not null,
                left_out bigint not null)""",
            "create index alerts_by_number on alerts (number)",
            "create index alerts_by_time on alerts (raised_at)",
            """create table outbox (
                alert_key text not null, channel text not null, status text not null default 'waiting',
                attempts bigint not null default 0, parts_sent bigint not null default 0,
                next_at double precision not null default 0, error text not null default '',
                is_passed_over bigint not null default 0, primary key (alert_key, channel))""",
            "create index outbox_by_status on outbox (status, channel)",
        )

    def add(self, alert: Alert, channels: Iterable[str]) -> None:
        """Queue an alert. Call it in the transaction that records its cause, so that a kill keeps both or neither."""
        items, at = to_json(alert.items).decode(), alert.raised_at.timestamp()
        [(last,)] = self._state.execute("select coalesce(max(number), 0) from alerts")
        if self._state.change(
            "insert into alerts values (?, ?, ?, ?, ?, ?, ?, ?) on conflict do nothing",
            (alert.key, last + 1, alert.kind, alert.subject, to_column(alert.title), items, at, alert.left_out),
        ):
            for channel in channels:
                self._state.change("insert into outbox (alert_key, channel) values (?, ?)", (alert.key, channel))

    def due_channels(self, now: float) -> list[str]:
        # No retry is planned this far ahead, unless the clock has since been set back.
        self._state.change(
            "update outbox set next_at = 0 where status = 'waiting' and next_at > ?", (now + 2 * MAX_RETRY_S,)
        )
        query = """
            select distinct channel from outbox where status = 'waiting' group by channel, is_passed_over
            having case when is_passed_over = 1 then min(next_at) else max(next_at) end <= ?"""
        return [channel for (channel,) in self._state.execute(query, (now,))]

    def failing_channels(self, min_attempts: int) -> dict[str, str]:
        """Each channel with a message that has failed this often, and one of its errors."""
        query = "select channel, max(error) from outbox where status = 'waiting' and attempts >= ? group by channel"
        return {channel: from_column(error) for channel, error in self._state.execute(query, (min_attempts,))}

    def waiting(self, channel: str, limit: int) -> list[PendingDelivery]:
        """Oldest first."""
        rows = self._state.execute(
            f"""select {_ALERT}, attempts, parts_sent, next_at, is_passed_over from outbox join alerts using (alert_key)
            where status = 'waiting' and channel = ? order by is_passed_over, number limit ?""",
            (channel, limit),
        )
        return [PendingDelivery(_alert(*row[:-4]), *row[-4:]) for row in rows]

    def begin(self, waiting: PendingDelivery, channel: str, now: float) -> None:
        """An attempt counts as failed until it is known to have worked, so a kill leads to a retry."""
        next_at = now + min(FIRST_RETRY_S * 2 ** min(waiting.attempts, 20), MAX_RETRY_S)
        error = to_column(Message("delivery.no_answer"))
        self._set(waiting, channel, "attempts = attempts + 1, next_at = ?, error = ?", next_at, error)

    def note_part(self, waiting: PendingDelivery, channel: str) -> None:
        self._set(waiting, channel, "parts_sent = parts_sent + 1")

    def end(self, group: Iterable[PendingDelivery], channel: str, error: str) -> None:
        """Record how the message that held these alerts fared."""
        with self._state.transaction():
            for waiting in group:
                self._set(waiting, channel, "status = ?, error = ?", "waiting" if error else "sent", to_column(error))

    def postpone(self, waiting: PendingDelivery, channel: str) -> None:
        """Take back an attempt that the robot's rate cut short, which is no failure."""
        self._set(waiting, channel, "attempts = attempts - 1, next_at = 0, error = ''")

    def pass_over(self, waiting: PendingDelivery, channel: str) -> None:
        self._set(waiting, channel, "is_passed_over = 1")

    def drop(self, channel: str, reason: str) -> None:
        query = "update outbox set status = 'dropped', error = ? where status = 'waiting' and channel = ?"
        self._state.change(query, (to_column(reason), channel))

    def prune(self, now: float) -> None:
        older = "alert_key in (select alert_key from alerts where raised_at < ?)"
        with self._state.transaction():
            self._state.change(
                f"update outbox set status = 'dropped' where status = 'waiting' and {older}", (now - GIVE_UP_S,)
            )
            self._state.change(f"delete from outbox where {older}", (now - KEEP_S,))
            self._state.change("delete from alerts where raised_at < ?", (now - KEEP_S,))

    def past(self, limit: int, offset: int = 0, watch: str | None = None) -> list[PastAlert]:
        where, given = ("where subject = ? and kind in ('watch', 'digest')", [watch]) if watch else ("", [])
        rows = self._state.execute(
            f"select {_ALERT} from alerts {where} order by number desc limit ? offset ?", (*given, limit, offset)
        )
        query = "select channel, status, attempts, error from outbox where alert_key = ? order by channel"
        return [
            PastAlert(_alert(*row), tuple(_delivery(*found) for found in self._state.execute(query, row[:1])))
            for row in rows
        ]

    def _set(self, waiting: PendingDelivery, channel: str, assignments: str, *values: object) -> None:
        query = f"update outbox set {assignments} where alert_key = ? and channel = ?"
        self._state.change(query, (*values, waiting.alert.key, channel))


def past_alerts(project: Project, limit: int = 50, offset: int = 0, watch: str | None = None) -> list[PastAlert]:
    """Newest first, whether or not they had a channel to go to."""
    if not project.data.exists():
        return []
    with open_state(project.data) as state:
        return Outbox(state).past(limit, offset, watch)


def _delivery(channel: str, status: Any, attempts: int, error: str) -> Delivery:
    return Delivery(channel, status, attempts, from_column(error))


def _alert(key: str, kind: Any, subject: str, title: str, items: str, raised_at: float, left_out: int) -> Alert:
    found = tuple(AlertItem(**item) for item in from_json(items))
    return Alert(key, kind, subject, from_column(title), found, datetime.fromtimestamp(raised_at, UTC), left_out)
