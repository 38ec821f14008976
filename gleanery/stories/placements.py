"""Each article's topics, story and earliest copy, read from the store before the warehouse is built."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import orjson

from gleanery.project.folder import Project
from gleanery.stories.store import open_store, store_path

_SELECT = "select id, topics, event, story, original from article where not is_gone"


@dataclass(frozen=True, slots=True)
class Placement:
    article_id: str
    topics: tuple[str, ...]
    """The likeliest first; there may be none."""
    event_id: int
    story_id: int
    original_id: str
    """The earliest copy, which is the article itself unless it is a reprint."""

    @property
    def is_reprint(self) -> bool:
        return self.original_id != self.article_id


def placements_of(project: Project, article_ids: Iterable[str]) -> dict[str, Placement]:
    """An article that has not been grouped yet is left out."""
    if not (path := store_path(project.data)).exists():
        return {}
    with open_store(path) as store:
        wanted = orjson.dumps(list(article_ids)).decode()
        rows = store.execute(f"{_SELECT} and id in (select value from json_each(?))", [wanted])
        return {row[0]: _placement(*row) for row in rows}


def sites_of_copies(project: Project, article_ids: Iterable[str]) -> dict[str, set[str]]:
    """For each grouped article, the sites that carry it or a reprint of it."""
    sites: dict[str, set[str]] = {}
    if (path := store_path(project.data)).exists():
        query = """select own.id, copy.site_key from article as own join article as copy using (family)
            where own.id in (select value from json_each(?)) and not copy.is_gone"""
        with open_store(path) as store:
            for article_id, site_key in store.execute(query, [orjson.dumps(list(article_ids)).decode()]):
                sites.setdefault(article_id, set()).add(site_key.partition("/")[2])
    return sites


def placements_since(project: Project, version: str) -> tuple[str, Iterator[Placement]]:
    """The version to pass next time ("" at first), and the placements that are new or changed after `version`."""
    if not (path := store_path(project.data)).exists():
        return "", iter(())
    with open_store(path) as store:
        epoch, revision = store.setting("epoch"), store.revision
    known_epoch, _, known = version.partition(".")

    def changed() -> Iterator[Placement]:
        with open_store(path) as store:
            for row in store.execute(f"{_SELECT} and revision > ?", [int(known) if known_epoch == epoch else 0]):
                yield _placement(*row)

    return f"{epoch}.{revision}", changed()


def _placement(article_id: str, topics: str, *places: Any) -> Placement:
    return Placement(article_id, tuple(orjson.loads(topics)), *places)
