"""What all crawls of a host share: when it may next be asked, and its robots.txt."""

import time

from gleanery.state.clock import SLACK_S, is_in_future
from gleanery.state.database import State

_SET_TURN = """insert into host_turns values (?, ?, ?)
    on conflict (host) do update set free_at = excluded.free_at, set_at = excluded.set_at"""


class SharedHosts:
    def __init__(self, state: State) -> None:
        self._state = state
        state.create_tables(
            "hosts",
            "create table host_turns (host text primary key, free_at double precision not null)",
            "create table robots (origin text primary key, rules text not null, fetched_at double precision not null)",
            migrations=[["alter table host_turns add column set_at double precision"]],
        )

    def take_turn(self, host: str, now: float, delay_s: float) -> float:
        """Claim the host for one request and return 0, or return the seconds to wait before trying again.

        Turns are not booked ahead, so a process that wakes late or dies cannot bunch requests or waste turns.
        """
        local_now, now = now, self._state.clock(now)
        rows = self._state.execute("select free_at, set_at from host_turns where host = ?", (host,))
        if rows and is_in_future(rows[0][1] or 0, now):  # the clock went back, so the same wait counts from now
            query = "update host_turns set free_at = free_at - set_at + ?, set_at = ? where host = ? and set_at = ?"
            self._state.change(query, (now, now, host, rows[0][1]))
            return self.take_turn(host, local_now, delay_s)
        if rows and rows[0][0] > now:
            return float(rows[0][0] - now)
        if not delay_s:
            return 0
        is_taken = self._state.change(f"{_SET_TURN} where host_turns.free_at <= ?", (host, now + delay_s, now, now))
        return 0 if is_taken else delay_s

    def hold(self, host: str, until: float) -> None:
        """Keep every process away from the host until then."""
        now = time.time()
        shared_now = self._state.clock(now)
        until += shared_now - now
        self._state.change(
            f"{_SET_TURN} where host_turns.free_at < excluded.free_at", (host, until, min(shared_now, until))
        )

    def robots(self, origin: str, fetched_after: float) -> str | None:
        rows = self._state.execute(
            "select rules from robots where origin = ? and fetched_at > ? and fetched_at < ?",
            (origin, fetched_after, time.time() + SLACK_S),
        )
        return rows[0][0] if rows else None

    def keep_robots(self, origin: str, rules: str, now: float) -> None:
        self._state.change(
            "insert into robots values (?, ?, ?) "
            "on conflict (origin) do update set rules = excluded.rules, fetched_at = excluded.fetched_at",
            (origin, rules, now),
        )
