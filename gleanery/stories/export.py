"""The store as Parquet, for the warehouse's models. It is cut into shards, so that a change rewrites little."""

import shutil
from collections.abc import Iterator, Mapping
from pathlib import Path

import orjson

from gleanery.observations.parquet import is_sound_parquet, write_rows
from gleanery.stories.store import StoryStore
from gleanery.stories.topics.report import learned_in

SHARD = 5000

_ARTICLE_COLUMNS = {
    "number": "bigint",
    "article_id": "varchar",
    "family": "bigint",
    "original_id": "varchar",
    "event_id": "bigint",
    "story_id": "bigint",
    "topics": "struct(topic varchar, score double)[]",
    "related": "struct(family bigint, similarity double)[]",
}
_TOPIC_COLUMNS = {"topic": "varchar", "examples": "bigint", "precision": "double", "recall": "double"}
_CLUSTER_COLUMNS = {"level": "varchar", "id": "bigint", "label": "varchar", "headline_family": "bigint"}


def export_changes(store: StoryStore, folder: Path) -> None:
    """Write the shards that changed since the last export, or all of them if a file is missing or damaged."""
    names = store.setting("exported files")
    is_whole = names is not None and all(is_sound_parquet(folder / name) for name in names)
    exported, topics = store.setting("exported", (0, [])) if is_whole else (0, [])
    if topics != (learned := learned_in(store).topics) or exported != store.revision:
        _export_shards(store, folder, exported)
        write_rows(folder / "topic.parquet", _TOPIC_COLUMNS, learned)
        store.remember("exported files", [path.relative_to(folder).as_posix() for path in folder.rglob("*.parquet")])
        store.remember("exported", (store.revision, learned))


def _export_shards(store: StoryStore, folder: Path, since: int) -> None:
    for table, columns, rows in (("cluster", _CLUSTER_COLUMNS, _clusters), ("article", _ARTICLE_COLUMNS, _articles)):
        if not since:
            shutil.rmtree(folder / table, ignore_errors=True)
        query = f"select distinct number / {SHARD} from {table} indexed by {table}_revision where revision > ?"
        for (shard,) in store.execute(query, [since]).fetchall():
            bounds = [shard * SHARD, (shard + 1) * SHARD - 1]
            write_rows(folder / table / f"{shard:05}.parquet", columns, rows(store, bounds))


def _articles(store: StoryStore, bounds: list[int]) -> Iterator[Mapping[str, object]]:
    query = "select number, id, family, original, event, story, topics, related from article"
    for *plain, topics, related in store.execute(f"{query} where number between ? and ?", bounds):
        scored = [{"topic": topic, "score": score} for topic, score in orjson.loads(topics).items()]
        nearest = [{"family": family, "similarity": cosine} for family, cosine in orjson.loads(related)]
        yield dict(zip(_ARTICLE_COLUMNS, (*plain, scored, nearest), strict=True))


def _clusters(store: StoryStore, bounds: list[int]) -> Iterator[Mapping[str, object]]:
    query = "select level, number, label, headline from cluster where level in ('event', 'story')"
    for row in store.execute(f"{query} and number between ? and ?", bounds):
        yield dict(zip(_CLUSTER_COLUMNS, row, strict=True))
