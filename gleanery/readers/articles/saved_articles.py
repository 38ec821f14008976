"""A site's saved articles. They are looked up in the store, since most are no longer linked from any index."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from gleanery.crawl.reading import PageKind, Reader, Reading, Role
from gleanery.crawl.rereading import read_safely
from gleanery.crawl.run.frontier import VisitResult
from gleanery.crawl.store import SavedPage, SnapshotStore
from gleanery.readers.articles.ledger import ArticleLedger
from gleanery.readers.articles.model import Article

MAX_PARTS = 100  # a gallery has one picture a page
SHELL_KINDS = (PageKind.SHELL, PageKind.OTHER)  # a shell with a menu around it reads as a page without data


@dataclass(frozen=True)
class SavedArticles:
    store: SnapshotStore
    reader: Reader

    def last_version(self) -> int:
        """The highest page version. Each new or changed page takes the next number."""
        return int(self.store.connection.execute("select coalesce(max(id), 0) from versions").fetchone()[0])

    def changed_since(self, version: int) -> list[str]:
        query = "select key from versions cross join readings using (key) where id > ? order by id"
        return list(dict.fromkeys(key for (key,) in self.store.connection.execute(query, (version,))))

    def live(self) -> list[str]:
        query = "select key from pages join readings using (key) where is_live order by first_seen_at"
        return [key for (key,) in self.store.connection.execute(query)]

    def taken_down(self, ledger: ArticleLedger) -> list[str]:
        """The first pages of articles that now answer "not found", at every address that they had."""
        query = """select key from pages cross join frontier using (key) cross join readings using (key)
            where not is_live and result = ? and kind = ?"""
        dead = {key for (key,) in self.store.connection.execute(query, (VisitResult.DEAD, PageKind.DETAIL))}
        return sorted(key for key in dead if ledger.first_page(key) == key and dead >= {*ledger.other_addresses(key)})

    def latest(self, count: int) -> list[str]:
        """The keys of the articles that were saved last."""
        query = "select key from versions cross join readings using (key) where kind = ? order by id desc limit ?"
        return list(dict.fromkeys(key for (key,) in self.store.connection.execute(query, (PageKind.DETAIL, count))))

    def reading(self, key: str) -> Reading:
        """A page's reading, renewed if the reader has changed and the body is still stored."""
        saved = self.store.reading(key)
        if saved and saved.reader_version != self.reader.version and (snapshot := self.store.snapshot(key)):
            reading = read_safely(self.reader, snapshot, self.store.saved_file)
            self.store.put_reading(key, self.reader.version, reading)
            return reading
        return saved.reading if saved else Reading(PageKind.OTHER)

    def first_pages(self, keys: list[str], ledger: ArticleLedger) -> list[str]:
        """The articles that these pages say something about: their own, or those that they list."""
        found: dict[str, None] = {}
        for key in keys:
            reading = self.reading(key)
            for lead_key, section, published_at in reading.extraction.get("leads", ()):
                if ledger.note_lead(lead_key, section, published_at):
                    found[lead_key] = None
            shells = (each for each in reading.extraction.get("entries", ()) if self._is_shell(each))
            found.update(dict.fromkeys(shells))
            if reading.kind is PageKind.DETAIL or (reading.kind in SHELL_KINDS and key in self._feed_entries):
                found[key] = None
            if "article" in reading.extraction:
                for part_key, _ in self._later_pages(key, reading):
                    ledger.note_part(part_key, key)
        return list(dict.fromkeys(map(ledger.first_page, found)))

    def article(self, key: str) -> tuple[SavedPage, Article, Article] | None:
        """The first page, what it shows, and the article with all of its pages."""
        page, reading = self.store.page(key), self.reading(key)
        if page and reading.kind in SHELL_KINDS and (entry := self._feed_entries.get(key)):
            return page, Article.from_stored(entry), Article.from_stored(entry)
        if page is None or "article" not in reading.extraction:
            return None
        whole = first = Article.from_stored(reading.extraction["article"])
        for _, part in self._later_pages(key, reading):
            whole = _joined(whole, part)
        return page, first, whole

    @cached_property
    def _feed_entries(self) -> dict[str, dict[str, Any]]:
        """Of several feeds' texts for one page, the longest."""
        entries = [entry for feed in self.store.feed_extractions() for entry in feed.get("entries", {}).items()]
        return dict(sorted(entries, key=lambda entry: len(entry[1].get("text", ""))))

    def _is_shell(self, key: str) -> bool:
        return self.store.page(key) is not None and self.reading(key).kind in SHELL_KINDS

    def _later_pages(self, key: str, reading: Reading) -> Iterator[tuple[str, Article]]:
        met = {key}
        while len(met) < MAX_PARTS:
            key = next((link.request.key for link in reading.links if link.role is Role.PART), key)
            if key in met:
                return
            met.add(key)
            reading = self.reading(key)
            yield key, Article.from_stored(reading.extraction.get("part") or reading.extraction.get("article") or {})


def _joined(article: Article, part: Article) -> Article:
    """Append a later page to an article. Pages may repeat the summary or a caption; credits may come last."""
    paragraphs = article.text.splitlines()
    known = set(paragraphs)
    return replace(
        article,
        text="\n".join([*paragraphs, *(line for line in part.text.splitlines() if line not in known)]),
        images=list(dict.fromkeys((*article.images, *part.images))),
        author=article.author or part.author,
        source=article.source or part.source,
    )
