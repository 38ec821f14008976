"""The tables on a partition's saved pages, kept in Parquet in the order of the walk."""

import time
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

import orjson

from gleanery.crawl.reading import Role
from gleanery.crawl.store import FILE_NAME, SnapshotStore, open_store
from gleanery.crawl.summary import CrawlStatus, CrawlSummary
from gleanery.crawl.walk import walk
from gleanery.domain.records.pages import TablePage, table_pages
from gleanery.errors import GleaneryError
from gleanery.messages import Message
from gleanery.observations.parquet import is_sound_parquet, write_rows
from gleanery.observations.sql import file_cursor, read_parquet, stream
from gleanery.outcome import Outcome
from gleanery.project.folder import Project
from gleanery.project.partition import Partition
from gleanery.readers.factory import reader_for
from gleanery.steps.snapshots import hold
from gleanery.storage.code_stamp import code_stamp
from gleanery.storage.derived import read_derived
from gleanery.storage.files import write_stored
from gleanery.storage.hashing import digest
from gleanery.templates.judge import judge_saved_pages
from gleanery.templates.review import review_templates

FORMAT = 1
SAMPLE_TABLES = 5
SAMPLED_TABLES = 500  # a site with fewer kinds of table than the sample holds has shown them all by then
SAMPLE_LETTERS = 200
COLUMNS = {
    "snapshot": "varchar",
    "url": "varchar",
    "depth": "integer",
    "role": "varchar",
    "link_text": "varchar",
    "link_table": "integer",
    "link_row": "integer",
    "is_index": "boolean",
    "is_continued": "boolean",
    "is_repeat": "boolean",
    "fetched_at": "timestamptz",
    "changed_at": "timestamptz",
    "tables": "json",
}
"""The fields of a `TablePage`, in their order."""


def extract_tables(project: Project, partition: Partition) -> Outcome:
    """Gather the tables that the crawl read. Pages are parsed again only if their reader has changed."""
    started, reader = time.perf_counter(), reader_for(project, partition)
    note_path = tables_path(partition).with_suffix(".json")
    with hold(project, partition), open_store(partition) as store:
        crawl = _shown_crawl(partition, store)
        # A crawl that was killed has no version.
        version = digest(code_stamp(__name__), crawl.version or crawl, reader.version, partition.start_urls)
        stored = read_derived(note_path, FORMAT)
        if stored and stored["version"] == version and crawl.version and is_sound_parquet(tables_path(partition)):
            return Outcome.from_stored(stored | {"figures": stored["figures"] | {"seconds": 0.0}})
        note_path.unlink(missing_ok=True)
        judge_saved_pages(store, reader)
        tally = _Tally()
        write_rows(tables_path(partition), COLUMNS, tally.rows(table_pages(walk(store, partition, reader))))
        check = review_templates(project, partition, tally.urls, store.snapshot)
        figures = {**tally.counts, "seconds": round(time.perf_counter() - started, 3)}
        outcome = Outcome(version, figures, list(tally.sample.values()), [check] if check else [])
        write_stored(note_path, outcome, FORMAT)
        return outcome


def last_crawl(partition: Partition) -> CrawlSummary:
    with open_store(partition) as store:
        return _shown_crawl(partition, store)


def tables_path(partition: Partition) -> Path:
    return partition.folder / "web_tables.parquet"


def stored_pages(partition: Partition, only_index: bool = False) -> Iterator[TablePage]:
    """What `extract_tables` kept, which is several times quicker to go through than the snapshot store."""
    columns = ", ".join(f"{name}::varchar" if kind == "timestamptz" else name for name, kind in COLUMNS.items())
    query = f"select {columns} from {read_parquet([tables_path(partition)], COLUMNS)}" + " where is_index" * only_index
    with file_cursor() as connection:
        for row in stream(connection, query):
            snapshot, url, depth, role, *link, fetched_at, changed_at, tables = row
            times = datetime.fromisoformat(fetched_at), datetime.fromisoformat(changed_at)
            yield TablePage._make((snapshot, url, depth, Role(role), *link, *times, orjson.loads(tables)))


def _shown_crawl(partition: Partition, store: SnapshotStore) -> CrawlSummary:
    """The crawl that dates the saved pages: the latest, skipping failed or blocked ones that changed nothing."""
    crawls = store.crawls()
    if not crawls:
        raise GleaneryError(Message("steps.not_crawled", site=partition.key, file=FILE_NAME))
    shut_out = (CrawlStatus.FAILED, CrawlStatus.BLOCKED)
    return next((crawl for crawl in crawls if crawl.changed or crawl.status not in shut_out), crawls[0])


@dataclass
class _Tally:
    counts: Counter[str] = field(default_factory=lambda: Counter(pages=0, tables=0, rows=0))
    urls: dict[str, str] = field(default_factory=dict)
    sample: dict[str, dict[str, object]] = field(default_factory=dict)
    """The first table with each set of labels."""

    def rows(self, pages: Iterable[TablePage]) -> Iterator[dict[str, object]]:
        for page in pages:
            if not page.is_repeat:
                self._count(page)
            yield page._asdict()

    def _count(self, page: TablePage) -> None:
        self.counts["pages"] += 1
        for table in page.tables:
            self.urls[page.snapshot] = page.url
            self.counts["tables"] += 1
            self.counts[f"{table['kind']} tables"] += 1
            self.counts["rows"] += len(table["rows"])
            if len(self.sample) < SAMPLE_TABLES and table["rows"] and self.counts["tables"] <= SAMPLED_TABLES:
                labels, first = (
                    " | ".join(texts)[:SAMPLE_LETTERS] for texts in (table["labels"] or (), table["rows"][0])
                )
                shown = {"url": page.url, "kind": table["kind"], "name": table["name"] or "", "labels": labels}
                self.sample.setdefault(labels, shown | {"rows": len(table["rows"]), "first_row": first})
