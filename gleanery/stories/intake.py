"""Adding new and corrected articles to the store, with their terms and their family of reprints."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from zlib import crc32

from gleanery.observations.records import SourceRecord
from gleanery.stories.reprint_sketch import sketch_of
from gleanery.stories.reprints import credits_another, find_family, index_phrases, settle_original
from gleanery.stories.store import StoryStore, pack
from gleanery.stories.terms import read_wording


@dataclass(frozen=True, slots=True)
class IncomingArticle:
    id: str
    title: str
    text: str
    published_s: float | None = None
    seen_s: float = 0.0
    site_key: str = ""
    section: str = ""
    is_day_only: bool = False
    credits_another: bool = False
    """It names a source that is not its own site."""

    @classmethod
    def of(cls, record: SourceRecord) -> "IncomingArticle":
        title, text, section = (str(record.values.get(name, "")) for name in ("title", "text", "section"))
        published = record.values.get("published_at")
        published_s = published.timestamp() if isinstance(published, datetime) else None
        key = f"{record.city}/{record.site}"
        source, outlet = (str(record.values.get(name, "")) for name in ("source", "outlet"))
        signs = record.values.get("published_precision") == "day", credits_another(source, [outlet, record.site])
        return cls(record.id, title, text, published_s, record.first_seen_at.timestamp(), key, section, *signs)


def take_in(store: StoryStore, arrivals: Iterable[IncomingArticle]) -> None:
    """Store articles. A known one keeps its family, event and story, and is classified again if its words changed."""
    words: Counter[str] = Counter()
    for arrival in arrivals:
        words.update(_take(store, arrival))
    store.executemany(
        "insert into word values (?, ?) on conflict do update set articles = articles + excluded.articles",
        sorted(words.items()),
    )


def withdraw(store: StoryStore, column: str, value: str) -> None:
    """Hide the articles with this `id` or `site_key`."""
    update = f"update article set is_gone = 1, revision = ? where {column} = ? returning family"
    for (family,) in set(store.execute(update, [store.revision, value])):
        settle_original(store, family)


def _take(store: StoryStore, arrival: IncomingArticle) -> list[str]:
    """Store one article. Returns its words if they are to be counted, which a copy's or a correction's are not."""
    digest = crc32(f"{arrival.title}\n{arrival.text}".encode())
    ordered = arrival.seen_s if arrival.published_s is None else arrival.published_s
    number, family, known_digest = store.execute(
        """insert into article (id, site_key, title, section, published, ordered, digest, revision)
        values (?1, ?2, ?3, ?4, ?5, ?6, -1, ?7) on conflict (id) do update
        set site_key = ?2, title = ?3, section = ?4, published = ?5, ordered = ?6, revision = ?7, is_gone = 0,
            is_classified = is_classified and section is ?4
        returning number, family, digest""",
        [arrival.id, arrival.site_key, arrival.title, arrival.section, arrival.published_s, ordered, store.revision],
    ).fetchone()
    signs = [arrival.is_day_only, arrival.credits_another, number]
    store.execute("update article set is_day_only = ?, credits_another = ? where number = ?", signs)
    counted: list[str] = []
    if digest != known_digest:
        wording = read_wording(arrival.title, arrival.text)
        sketch = sketch_of(wording)
        if family is None and (family := find_family(store, number, sketch)) == number:
            counted = list(wording.terms)
            terms = pack([counted, *zip(*wording.terms.values(), strict=True)])
            store.execute("insert into waiting values (?, ?)", [number, terms])
        index_phrases(store, number, sketch)
        store.execute("replace into content values (?, ?, ?)", [number, pack(arrival.text), sketch.to_bytes()])
        update = "update article set family = ?, digest = ?, is_classified = 0 where number = ?"
        store.execute(update, [family, digest, number])
    settle_original(store, family)
    return counted
