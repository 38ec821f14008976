"""The tables behind the site model. Every query here streams or has a limit, so memory does not follow the site."""

import sqlite3
from collections.abc import Iterator
from typing import Any, NamedTuple

import orjson

from gleanery.crawl.reading import PageKind, Reading, Role
from gleanery.page.addresses import url_shape

KEY_START = 12  # hex digits: enough to tell apart the pages of one site
MANY_RECORDS = 2
BATCH = 1000

_TYPE = "shape, structure, kind, role, has_many_records, has_links"
_LIVE = "page_facts cross join pages using (key) where is_live"
_JUDGED_KINDS = (PageKind.LIST, PageKind.DETAIL, PageKind.OTHER)


class StoredType(NamedTuple):
    shape: str
    structure: bytes
    kind: str
    role: str
    has_many_records: int
    has_links: int


class UnjudgedPage(NamedTuple):
    key: str
    doubts: str
    hints: str
    type: StoredType


class PageFacts:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection
        connection.create_function("address_shape", 1, _address_shape, deterministic=True)

    def put(self, key: str, reading: Reading) -> None:
        """Note a first reading, which waits to be judged."""
        if not reading.structure or reading.kind not in _JUDGED_KINDS:
            self._connection.execute("delete from page_facts where key = ?", (key,))
            return
        # A shop's page with an offer of its own may show rows as well, and is then watched as a list.
        kind = PageKind.DETAIL if "offer" in reading.extraction else reading.kind
        sizes = reading.record_count >= MANY_RECORDS, bool(reading.links)
        found = (_keys(reading, Role.RECORD), _keys(reading, Role.PAGER), reading.sure_fields, reading.doubts)
        self._connection.execute(
            "insert or replace into page_facts "
            "(key, structure, kind, has_many_records, has_links, record_keys, pager_keys, sure_fields, doubts, role) "
            "values (?1, ?, ?, ?, ?, ?, ?, ?, ?, coalesce((select role from page_facts where key = ?1), ''))",
            (key, reading.structure, kind, *sizes, *(orjson.dumps(each).decode() for each in found)),
        )

    def structure(self, key: str) -> bytes:
        row = self._connection.execute("select structure from page_facts where key = ?", (key,)).fetchone()
        return row[0] if row else b""

    def note_addresses(self) -> None:
        """Give new pages their address shape and, until all links are next gathered, the role that the crawl met."""
        self._connection.execute(
            "update page_facts set shape = address_shape((select url from pages where key = page_facts.key)), "
            "role = coalesce((select role from frontier where key = page_facts.key and role in (?, ?)), role) "
            "where not is_judged and shape = ''",
            (Role.RECORD, Role.PAGER),
        )

    def note_roles(self) -> None:
        """Give each page the role of the links that lead to it from any page, whichever the crawl followed first."""
        execute = self._connection.execute
        execute("create temp table if not exists linked (start text primary key, role text) without rowid")
        for role in (Role.PAGER, Role.RECORD):
            execute(
                f"insert or ignore into linked select value, ? from page_facts cross join pages using (key), "
                f"json_each({role}_keys) where is_live and {role}_keys <> '[]'",
                (role,),
            )
        role_now = f"coalesce((select role from linked where start = substr(page_facts.key, 1, {KEY_START})), '')"
        execute(f"update page_facts set role = {role_now}, is_judged = 0")
        execute("delete from linked")

    def is_from_menu(self, key: str) -> bool:
        """Whether the crawl came to the page by a section's link or a guess, and not by a row, feed or pager."""
        query = "select 1 from frontier where key = ? and role in (?, ?)"
        return self._connection.execute(query, (key, Role.SECTION, Role.EXPLORE)).fetchone() is not None

    def commonest_types(self, limit: int) -> list[tuple[StoredType, int]]:
        query = f"select count(*), {_TYPE} from {_LIVE} group by {_TYPE} order by 1 desc, {_TYPE} limit ?"
        return [(StoredType(*row[1:]), row[0]) for row in self._connection.execute(query, (limit,))]

    def has_unjudged(self) -> bool:
        return next(self.unjudged(), None) is not None

    def unjudged(self) -> Iterator[UnjudgedPage]:
        """Live pages in the order of their keys. They may be updated meanwhile."""
        query = f"select key, doubts, hints, {_TYPE} from {_LIVE} and not is_judged and key > ? order by key limit ?"
        last = ""
        while rows := self._connection.execute(query, (last, BATCH)).fetchall():
            yield from (UnjudgedPage(row[0], row[1], row[2], StoredType(*row[3:])) for row in rows)
            last = rows[-1][0]

    def set_judged(self, key: str, group: int | None) -> None:
        self._connection.execute("update page_facts set is_judged = 1, page_group = ? where key = ?", (group, key))

    def sure_texts(self, key: str) -> dict[str, str]:
        (stored,) = self._connection.execute("select sure_fields from page_facts where key = ?", (key,)).fetchone()
        return dict(orjson.loads(stored))

    def count_reread(self) -> dict[int, int]:
        """For each group, the pages whose reading it changed."""
        query = f"select page_group, count(*) from {_LIVE} and first_reading is not null group by page_group"
        return dict(self._connection.execute(query))

    def model(self) -> tuple[str, dict[str, Any]] | None:
        """The stored model, after the version of the reader that it was learned with."""
        row = self._connection.execute("select reader_version, model from site_model").fetchone()
        return (row[0], orjson.loads(row[1])) if row else None

    def put_model(self, reader_version: str, model: dict[str, Any]) -> None:
        stored = orjson.dumps(model, option=orjson.OPT_NON_STR_KEYS)
        self._connection.execute("insert or replace into site_model values (1, ?, ?)", (reader_version, stored))


def _keys(reading: Reading, role: Role) -> list[str]:
    return [link.request.key[:KEY_START] for link in reading.links if link.role is role]


def _address_shape(url: str | None) -> str:
    shape = url_shape(url or "")
    return f"{shape.path}?{'&'.join(shape.parameters)}" if shape.parameters else shape.path
