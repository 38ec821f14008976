"""The pending work of each partition. An entry is removed only when done, so a killed process loses none."""

import time
from collections.abc import Iterable
from dataclasses import dataclass
from enum import IntEnum

from gleanery.state.clock import is_in_future
from gleanery.state.database import State

PROJECT = ""
"""Stands for the steps that span all partitions."""

RETRY_S = 2.0  # doubles with each attempt that died, so work that kills its process does not spin
MAX_RETRY_S = 3600.0


class Work(IntEnum):
    """The kinds of pending work. Each includes those before it. The numbers are stored, and are not in order."""

    NONE = 0
    REBUILD = 1  # from saved snapshots
    POLL = 2  # fetch what is new or due
    CHANGED = 4  # read the lists, and fetch what they show to have changed
    CRAWL = 3  # revisit every page

    def exceeds(self, other: int) -> bool:
        return _rank(self) > _rank(other)


def _rank(work: int) -> int:
    return list(Work).index(Work(work))


def _one_of(works: Iterable[Work]) -> str:
    """An SQL list, which may not be empty."""
    return f"({', '.join(['-1', *(str(int(work)) for work in works)])})"


@dataclass(frozen=True)
class BacklogEntry:
    wanted: int = Work.NONE
    begun: int = Work.NONE
    attempts: int = 0
    begun_at: float = 0.0
    crawled_at: float = 0.0
    """When the last recrawl began, in full or of what changed; 0 if none has."""
    finished_by: str = ""
    crawl_stamp: str = ""
    files_stamp: str = ""
    """With `crawl_stamp`: the state of the project's files when the work last began."""

    def owed(self, now: float) -> Work:
        """The work to launch now, assuming that no run is doing it."""
        retry_at = self.begun_at + min(RETRY_S * 2 ** min(self.attempts, 20), MAX_RETRY_S)
        if self.begun and now < retry_at and not is_in_future(self.begun_at, now):
            return Work.NONE
        return Work(max(self.wanted, self.begun, key=_rank))


class Backlog:
    def __init__(self, state: State) -> None:
        self._state = state
        state.create_tables(
            "backlog",
            """create table backlog (
                name text primary key, wanted bigint not null default 0, begun bigint not null default 0,
                attempts bigint not null default 0, begun_at double precision not null default 0,
                crawled_at double precision not null default 0, finished_by text not null default '',
                crawl_stamp text not null default '', files_stamp text not null default '')""",
        )

    def entries(self) -> dict[str, BacklogEntry]:
        return {name: BacklogEntry(*fields) for name, *fields in self._state.execute("select * from backlog")}

    def entry(self, name: str) -> BacklogEntry:
        found = self._state.execute("select * from backlog where name = ?", (name,))
        return BacklogEntry(*found[0][1:]) if found else BacklogEntry()

    def want(self, name: str, work: Work) -> None:
        self._state.change(
            f"""insert into backlog (name, wanted) values (?, ?)
            on conflict (name) do update set wanted = excluded.wanted
            where backlog.wanted in {_one_of(filter(work.exceeds, Work))}""",
            (name, int(work)),
        )

    def begin(self, name: str, work: Work, crawl_stamp: str, files_stamp: str) -> None:
        """Mark work as started. Whatever is requested from now on is pending again afterwards."""
        now = time.time()
        with self._state.transaction():
            self.want(name, Work.NONE)
            old = self.entry(name)
            is_full = work is Work.CRAWL or (work is Work.CHANGED and not old.crawled_at)
            self._state.change(
                """update backlog set wanted = ?, begun = ?, attempts = attempts + 1, begun_at = ?, crawled_at = ?,
                crawl_stamp = ?, files_stamp = ? where name = ?""",
                (
                    old.wanted if Work(old.wanted).exceeds(work) else 0,
                    max(old.begun, int(work), key=_rank),
                    now,
                    now if work.exceeds(Work.POLL) else old.crawled_at,
                    crawl_stamp if is_full else old.crawl_stamp,
                    files_stamp,
                    name,
                ),
            )

    def finish(self, name: str, work: Work, run_id: str) -> None:
        larger = _one_of(other for other in Work if other.exceeds(work))
        self._state.change(
            f"""update backlog set begun = case when begun in {larger} then begun else 0 end, attempts = 0,
            finished_by = ? where name = ?""",
            (run_id, name),
        )
