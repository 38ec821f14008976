"""Finding records that the index leaves out, such as flats: the index gives their parents, and the warehouse them."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime, tzinfo
from typing import Any

from gleanery.observations.sql import fetch_dicts, identifier, literal
from gleanery.project.domain import Domain, Entity
from gleanery.project.folder import Project
from gleanery.project.names import OneOrMore, several
from gleanery.search.filtering import day_bounds
from gleanery.search.hits import RECORD, Filters, Hit
from gleanery.search.index import SearchIndex
from gleanery.search.query import Query, parse_query
from gleanery.search.ranking import MAX_RANKED, rank, read_hit
from gleanery.search.snippets import highlighted, passage
from gleanery.search.sources import SEPARATOR
from gleanery.search.tokens import HAN
from gleanery.text.normal import encodable, fold
from gleanery.text.query_syntax import QueryError
from gleanery.warehouse.rendering import table_name

MAX_PARENTS = 200  # more buildings than one project has

# A number at the end, perhaps with a word for what it counts: 101室, 2单元, unit 5B.
_LAST_NUMBER = re.compile(
    rf"(?:\s(?:unit|flat|apt|room|no)\.?\s*)?(?<![a-z\d-])([a-z]{{0,3}}-?\d[a-z\d-]*)\s*([{HAN}]{{0,2}})[\s,、]*$"
)


@dataclass(frozen=True)
class NumberedRecord:
    """A row of the warehouse, which becomes a hit if its page is asked for."""

    domain: Domain
    entity: str
    row: dict[str, Any]


@dataclass(frozen=True)
class NumberedSearch:
    project: Project
    index: SearchIndex
    filters: Filters
    zone: tzinfo

    def find(self, typed: str, has_hits: bool) -> list[NumberedRecord]:
        """`has_hits` says that the index has an answer of its own, so that 3号楼 is not taken for flat 3."""
        text = fold(encodable(typed))
        if self.filters.topic or not self.project.warehouse_path.exists():
            return []
        return [
            NumberedRecord(domain, name, row)
            for domain in self.project.domains.values()
            for name in domain.entities
            if self.filters.kind in (None, RECORD, name) and domain.is_numbered(name)
            for row in self._rows(domain, name, text, has_hits)
        ]

    def hit(self, found: NumberedRecord, query: Query) -> Hit:
        from gleanery.warehouse.export import plain_text

        entity, row = found.domain.entities[found.entity], found.row
        select = "select number from source where id = ?"
        parent = self.index.execute(select, [row[f"{entity.parent}_id"]]).fetchone()
        within = read_hit(self.index, parent[0], query, self.zone).title.text if parent else ""
        number = _number_attribute(entity)
        shown = (name for name in entity.attributes if name != number and row[name] is not None)
        facts = SEPARATOR.join(f"{name.replace('_', ' ')} {plain_text(row[name])}" for name in shown)
        own = plain_text(row[number])
        return Hit(
            kind=found.entity,
            domain=found.domain.name,
            id=row["id"],
            title=highlighted(f"{within} {own}".strip(), query.words, is_name=True),
            snippet=passage(facts, ()),
            url=row["source_url"],
            sites=(row["site"],),
            cities=(row["city"],),
        )

    def _rows(self, domain: Domain, name: str, text: str, has_hits: bool) -> list[dict[str, Any]]:
        entity = domain.entities[name]
        number = identifier(_number_attribute(entity))
        if self.filters.kind == name and (parents := self._parents(entity, text)):
            return self._select(domain, name, [parents])
        last = _LAST_NUMBER.search(text)
        if not last or (has_hits and (last[2] or not last.start())):
            return []
        if not text[: last.start()].strip():
            own_site = [_is_among("site", self.filters.site)] if self.filters.site else []
            spellings = f"{literal(last[1])}, {literal(last[1].upper())}"
            return self._select(domain, name, [f"{number}::varchar in ({spellings})", *own_site])
        others = ", ".join(_plain(identifier(part)) for part in _key_attributes(entity))
        for reading in dict.fromkeys([text, re.sub(r"(?<=\d)-(?=\d)", " ", text)]):  # 3-2-101 may begin with a building
            for rest, (own, *outer) in _readings(reading, len(_key_attributes(entity))):
                if parents := self._parents(entity, rest):
                    conditions = [f"{_plain(number)} = {_plain(literal(own))}"]
                    conditions += [f"{_plain(literal(part))} in ({others})" for part in outer]
                    if rows := self._select(domain, name, [parents, *conditions]):
                        return rows
        return []

    def _parents(self, entity: Entity, text: str) -> str:
        """A condition that picks the children of the records that the text finds, or nothing if it finds none."""
        try:
            query = parse_query(text)
        except QueryError:  # taking the number off the end broke the query, so that was no record's number
            return ""
        if not query.wanted:
            return ""
        filters = replace(self.filters, kind=entity.parent, since=None, until=None)
        numbers = rank(self.index, query, filters, "relevance", self.zone, datetime.now(UTC)).numbers[:MAX_PARENTS]
        ids = self.index.execute(f"select id from source where number in ({', '.join(map(str, numbers))})")
        wanted = ", ".join(literal(parent_id) for (parent_id,) in ids)
        return f"{identifier(f'{entity.parent}_id')} in ({wanted})" if wanted else ""

    def _select(self, domain: Domain, name: str, conditions: Sequence[str]) -> list[dict[str, Any]]:
        import duckdb

        from gleanery.warehouse.reading import connect

        entity, where = domain.entities[name], list(conditions)
        if self.filters.city:
            where.append(_is_among("city", self.filters.city))
        if self.filters.since or self.filters.until:
            where.append("epoch(first_seen_at) between {} and {}".format(*day_bounds(self.filters, self.zone)))
        order = ", ".join(map(identifier, ["city", f"{entity.parent}_id", *_key_attributes(entity), "id"]))
        select = f"""
            select * exclude (first_seen_at, last_seen_at) from {table_name(f"{domain.name}.{name}")}
            where {" and ".join(where)} order by {order} limit {MAX_RANKED}"""
        with connect(self.project) as connection:
            try:
                rows = fetch_dicts(connection, select)
            except (duckdb.CatalogException, duckdb.BinderException):  # the domain file is ahead of the warehouse
                return []
        return [dict.fromkeys(entity.attributes) | row for row in rows]


def _readings(text: str, most: int) -> Iterator[tuple[str, list[str]]]:
    """The text without its last number, then without its last two, and so on; with those numbers, the last first."""
    numbers: list[str] = []
    while len(numbers) < most and (last := _LAST_NUMBER.search(text)):
        text, numbers = text[: last.start()], [*numbers, last[1]]
        yield text, numbers


def _key_attributes(entity: Entity) -> list[str]:
    return list(dict.fromkeys(part for key in entity.key for part in key))


def _number_attribute(entity: Entity) -> str:
    """The attribute that holds a record's number: the last of its key, as in entrance, floor, number."""
    return entity.key[0][-1]


def _is_among(column: str, names: OneOrMore) -> str:
    return f"{column} in ({', '.join(map(literal, several(names)))})"


def _plain(expression: str) -> str:
    """SQL that normalises a number, so that 0101, 1-01 and 101室 are equal."""
    return f"ltrim(regexp_replace(lower({expression}::varchar), '[^a-z0-9]', '', 'g'), '0')"
