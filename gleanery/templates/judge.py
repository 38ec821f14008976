"""Learning a site's model from its saved readings, and reading again the pages that their group knows better.

The model depends only on the pages' first readings, so the order of fetching does not matter. To have groups teach
something new, add it to `PageGroup` and `GroupHints`, learn it in `_learn_from_pages`, and pass it on in `_tell`.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property, lru_cache, partial
from typing import Any

import orjson

from gleanery.crawl.reading import NO_HINTS, GroupHints, PageKind, Reader, Reading, Role
from gleanery.crawl.rereading import read_safely, renew_stale_readings
from gleanery.crawl.site_judge import NOTICE, Ruling
from gleanery.crawl.storage.compression import to_json
from gleanery.crawl.storage.page_facts import StoredType, UnjudgedPage
from gleanery.crawl.store import FILE_NAME, SnapshotStore, open_store
from gleanery.messages import Message
from gleanery.page.fingerprint import data_fingerprint
from gleanery.page.parse import Page
from gleanery.page.structure import marks_of
from gleanery.project.partition import Partition
from gleanery.templates import stored
from gleanery.templates.furniture import MIN_PAGES, learn_furniture, without_furniture
from gleanery.templates.learned_fields import PAGES_PER_FIELD, learn_sure_fields
from gleanery.templates.sample_cards import learn_sample_cards
from gleanery.templates.site_model import PageGroup, PageType, Placement, SiteModel, learn_site_model

MAX_TYPES = 2000  # the commonest types of page make the model; every page is judged by it
SAMPLE_PAGES = 6  # of a group, for its furniture
MAX_SEARCHED = 200  # of a group's pages, for those that are sure of a field

_NO_GROUP = PageGroup(PageKind.OTHER, frozenset())


class ModelJudge:
    """The `SiteJudge` of one snapshot store."""

    def __init__(self, store: SnapshotStore, reader: Reader) -> None:
        self._store, self._facts, self._reader, self._version = store, store.facts, reader, reader.version
        self._place = lru_cache(MAX_TYPES)(lambda each: self._model.place(_page_type(each)))
        self._by_address = lru_cache(MAX_TYPES)(lambda each: self._model.kind_by_address(_page_type(each)))
        self._cards = lru_cache(MAX_TYPES)(lambda each: self._model.cards_for(_page_type(each)))

    @cached_property
    def _model(self) -> SiteModel:
        return _restored(self._facts.model())

    def learn(self) -> None:
        self._facts.note_addresses()
        self._facts.note_roles()
        types = self._facts.commonest_types(MAX_TYPES)
        self._model = learn_site_model([(_page_type(each), count) for each, count in types])
        self._place.cache_clear()
        self._by_address.cache_clear()
        self._cards.cache_clear()
        full_lists: dict[int, str] = {}
        members: dict[int, list[str]] = defaultdict(list)
        doubts: dict[int, set[str]] = defaultdict(set)
        for page in self._facts.unjudged():
            if (number := self._place(page.type).group) is not None:
                if len(members[number]) < MAX_SEARCHED:
                    members[number].append(page.key)
                if page.type.has_many_records:
                    full_lists.setdefault(number, page.key)
                if page.doubts != "[]":
                    doubts[number].update(orjson.loads(page.doubts))
        for number, keys in members.items():
            if (group := self._model.groups[number]).kind is not PageKind.OTHER:
                self._learn_from_pages(group, keys, doubts[number])
        for number, key in full_lists.items():
            tables = saved.first.extraction.get("tables", ()) if (saved := self._store.reading(key)) else ()
            self._model.groups[number].cards = learn_sample_cards(tables, partial(self._open, key))
        self._facts.put_model(self._version, self._model.to_stored())

    def judge(self) -> Iterator[Ruling]:
        self._facts.note_addresses()
        for page in self._facts.unjudged():
            placement = self._place(page.type)
            self._facts.set_judged(page.key, placement.group)
            if placement.is_notice:
                yield Ruling(page.key, Message("crawl.unlike_siblings", notice=NOTICE))
            elif self._tell(page, placement):
                yield Ruling(page.key)

    def notice(self, key: str, role: str, reading: Reading) -> str:
        before = self._facts.structure(key)
        has_moved = role == Role.START and any(link.role is Role.PART for link in reading.links)
        # A long notice can pass for an article without a date, or for a product without a price.
        is_empty = reading.kind is PageKind.OTHER or (reading.doubts and not reading.sure_fields)
        if not before or not is_empty or has_moved:
            return ""
        has_content = bool(reading.links) or reading.shows_data
        is_notice = self._model.is_notice(marks_of(before), marks_of(reading.structure), role, has_content)
        return Message("crawl.unlike_before", notice=NOTICE) if is_notice else ""

    def _learn_from_pages(self, group: PageGroup, keys: list[str], doubts: set[str]) -> None:
        """Learn the group's furniture, and the places of the fields that some of its pages are unsure of."""
        open_page = lru_cache(2 * PAGES_PER_FIELD)(self._open)
        if len(keys) >= MIN_PAGES and self._has_details(keys[0]):
            sample = ((open_page(key), self._store.reading(key)) for key in keys[:SAMPLE_PAGES])
            group.furniture = learn_furniture([(page, saved.first) for page, saved in sample if page and saved])
        if doubts:
            texts = {key: self._facts.sure_texts(key) for key in keys}
            sure = {name: {key: each[name] for key, each in texts.items() if name in each} for name in sorted(doubts)}
            group.fields = learn_sure_fields(sure, open_page)

    def _has_details(self, key: str) -> bool:
        """Whether the page describes one record. The controls in a list's rows are as many as the rows."""
        saved = self._store.reading(key)
        tables = saved.first.extraction.get("tables", ()) if saved else ()
        return any(one["kind"] == "detail" for one in tables)

    def _tell(self, page: UnjudgedPage, placement: Placement) -> bool:
        """Read the page again if its group has something new to tell it. True if its reading was replaced."""
        group = _NO_GROUP if placement.group is None else self._model.groups[placement.group]
        by_address = self._by_address(page.type)
        by_address = by_address if by_address and self._facts.is_from_menu(page.key) else None
        hints = GroupHints(placement.kind, cards=self._cards(page.type), kind_by_address=by_address)
        template = group.fields if group.fields.fields and (hints.kind or page.doubts != "[]") else None
        if hints == NO_HINTS and template is None and not group.furniture:
            return bool(page.hints) and self._store.put_second_reading(page.key, "", None)
        taught = list(hints.cards or ()), template and template.to_stored()
        told = data_fingerprint(hints.kind, by_address, group.furniture, *taught)
        if told == page.hints or (saved := self._store.reading(page.key)) is None:
            return False
        reading: Reading | None = saved.first
        if "tables" not in saved.first.extraction or hints.cards:  # else its tables are the same, whatever its kind
            if template and (parsed := self._open(page.key)):
                hints = replace(hints, fields=template.read(parsed))
            reading = self._read(page.key, hints)
        if reading is None:  # its body is pruned, so its reading stands
            return False
        reading = without_furniture(reading, group.furniture)
        return self._store.put_second_reading(page.key, told, reading if _differ(saved.first, reading) else None)

    def _read(self, key: str, hints: GroupHints) -> Reading | None:
        snapshot = self._store.snapshot(key)
        return read_safely(self._reader, snapshot, self._store.saved_file, hints) if snapshot else None

    def _open(self, key: str) -> Page | None:
        return stored.open_page(self._store.snapshot(key), self._store.snapshot)


def judge_saved_pages(store: SnapshotStore, reader: Reader) -> None:
    """Before a site's readings are used: bring the model up to date, if the reader is new or a crawl was cut short."""
    saved = store.facts.model()
    if saved is None or saved[0] != reader.version:
        renew_stale_readings(store, reader)
    elif not store.facts.has_unjudged():
        return
    judge = ModelJudge(store, reader)
    judge.learn()
    for _ in judge.judge():  # without the network, no link is followed and no visit fails
        pass
    store.commit()


def describe_model(partition: Partition) -> list[dict[str, Any]]:
    """The stored model's groups as JSON, the largest first."""
    if not (partition.folder / FILE_NAME).exists():
        return []
    with open_store(partition) as store:
        saved, corrected = store.facts.model(), store.facts.count_reread()
    return [
        {
            "kind": group.kind,
            "pages": group.pages,
            "sure_pages": group.sure_pages,
            "corrected": corrected.get(number, 0),
            "linked_as": {role or "other": count for role, count in group.roles.items()},
            "addresses": sorted(group.shapes, key=lambda shape: -group.shapes[shape]),
            "furniture": group.furniture,
            "fields": group.fields.to_stored(),
            "cards": group.cards and group.cards.pattern,
        }
        for number, group in sorted(enumerate(_restored(saved).groups), key=lambda each: -each[1].pages)
    ]


def _restored(saved: tuple[str, dict[str, Any]] | None) -> SiteModel:
    return SiteModel.from_stored(saved[1]) if saved else SiteModel()


def _page_type(stored_type: StoredType) -> PageType:
    shape, structure, kind, role, has_many_records, has_links = stored_type
    return PageType(shape, marks_of(structure), PageKind(kind), role, bool(has_many_records), bool(has_links))


def _differ(first: Reading, second: Reading) -> bool:
    """Extractions are compared as JSON, in which the first was stored."""
    return first.kind is not second.kind or to_json(first.extraction) != to_json(second.extraction)
