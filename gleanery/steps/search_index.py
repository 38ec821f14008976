"""Keeping the search index up to date: after each publication, and with each article as it is fetched."""

import logging
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import replace
from datetime import datetime
from threading import Event

from gleanery.crawl.reading import Reading, Snapshot
from gleanery.domain.sighting import Sighting, Value
from gleanery.errors import DamagedFile
from gleanery.observations.log import promoted_logs
from gleanery.observations.records import SourceRecord, changes_since, domain_named
from gleanery.outcome import Outcome
from gleanery.project.folder import Project
from gleanery.project.partition import Partition
from gleanery.readers.articles.marks import MARKS
from gleanery.search.hits import ARTICLE
from gleanery.search.index import IndexEntry, SearchIndex, article_band, index_path, open_index
from gleanery.search.sources import PRODUCTS, changed_entries, records_query
from gleanery.steps.warehouse import hold_publishing
from gleanery.storage.hashing import digest
from gleanery.stories.placements import placements_since
from gleanery.text.credentials import masked
from gleanery.warehouse.receipt import load_receipt

log = logging.getLogger(__name__)

# Each write makes a segment that must be merged later, so articles wait for others: the longer, the faster they come.
LIVE_WAIT_S, LIVE_WAIT_PER_ARTICLE_S, MAX_LIVE_WAIT_S = 0.2, 0.03, 5.0
PRODUCTS_SCOPE = "products/"
PRODUCT_MARTS = ("products.product", "products.product_offer", "products.unmatched_offer")


def update_index(project: Project) -> Outcome:
    """Write the entries that changed since the last time. A damaged index is made again."""
    try:
        return _update(project)
    except DamagedFile as damage:
        if damage.path != index_path(project.data):
            raise
        _delete(project)
        return _update(project)


def rebuild_index(project: Project) -> Outcome:
    """Index everything afresh. Searches go on meanwhile, and find what is done so far."""
    with hold_publishing(project):
        try:
            with open_index(project.data) as index:
                index.clear()
        except DamagedFile:
            _delete(project)
        return _update(project)


@contextmanager
def live_indexing(project: Project, partition: Partition) -> Iterator[Callable[[Snapshot, Reading], None] | None]:
    """A crawl's `on_reading`, for a news site. Another thread writes, so a locked or broken index costs no fetch."""
    if project.domain_of(partition).reader != "articles":
        yield None
        return
    from gleanery.steps.articles import early_sightings

    waiting: deque[tuple[Snapshot, Reading]] = deque()
    place, is_over, wait_s = (partition.site.domain, partition.city, partition.site.name), Event(), LIVE_WAIT_S

    def entry(seen: Sighting) -> IndexEntry:
        values = {name: fact.value for name, fact in seen.facts.items()}
        return _article(seen.id, place, values, seen.url, seen.fetched_at, is_live=True)

    def write() -> None:
        nonlocal wait_s
        if waiting:
            is_over.wait(wait_s)
            pages = [waiting.popleft() for _ in range(len(waiting))]
            wait_s = min(LIVE_WAIT_S + LIVE_WAIT_PER_ARTICLE_S * len(pages), MAX_LIVE_WAIT_S)
            with _forgiven(partition), open_index(project.data) as index:
                index.put(map(entry, early_sightings(project, partition, pages)))

    def on_reading(snapshot: Snapshot, reading: Reading) -> None:
        if "article" in reading.extraction:
            waiting.append((replace(snapshot, body=b""), reading))
            writer.submit(write)

    with ThreadPoolExecutor(1, "search-index") as writer:
        try:
            yield on_reading
        finally:
            is_over.set()


@contextmanager
def _forgiven(partition: Partition) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        log.warning("%s: an article will be searchable only once it is published: %s", partition.key, error)


def _delete(project: Project) -> None:
    path = index_path(project.data)
    for file in path.parent.glob(f"{path.name}*"):
        file.unlink(missing_ok=True)


def _update(project: Project) -> Outcome:
    counts = Counter(written=0, removed=0, placed=0)
    with open_index(project.data) as index:
        versions = [_follow_articles(project, index, counts), _follow_warehouse(project, index, counts)]
    return Outcome(digest(versions), dict(counts))


def _follow_articles(project: Project, index: SearchIndex, counts: Counter[str]) -> object:
    """Index changed articles from the observations. Placements are read first, so none precedes its article."""
    known = index.progress("articles", {})
    names = sorted({*known, *(name for name, domain in project.domains.items() if domain.reader == "articles")})
    if not names:
        return None
    known_placements = index.progress("placements", "")
    placements_version, placements = placements_since(project, known_placements)
    versions = {name: _follow_domain(project, index, name, known.get(name, {}), counts) for name in names}
    if placements_version != known_placements:
        counts["placed"] = index.place(
            (placed.article_id, placed.topics, placed.original_id if placed.is_reprint else None)
            for placed in placements
        )
        index.remember("placements", placements_version)
    if versions != known:
        index.remember("articles", versions)
    return versions, placements_version


def _follow_domain(
    project: Project, index: SearchIndex, domain: str, known: Mapping[str, str], counts: Counter[str]
) -> dict[str, str]:
    logs = promoted_logs(project, domain)
    changes = changes_since(project, domain, ARTICLE, known)
    for key in changes.restarted:
        counts["removed"] += index.remove(f"{domain}/{key}", index.digests(f"{domain}/{key}"))
    gone: list[SourceRecord] = []

    def entries() -> Iterator[IndexEntry]:
        for record in changes.records:
            if record.is_gone:
                gone.append(record)
            else:
                place = domain, record.city, record.site
                yield _article(record.id, place, record.values, record.url, record.first_seen_at)

    counts["written"] += index.put(entries())
    for record in gone:
        counts["removed"] += index.remove(f"{domain}/{record.city}/{record.site}", [record.id])
    for promoted in logs:
        if seen_at := promoted.manifest.seen_at:  # what a promoted crawl fetched and did not keep was no article
            scope = f"{domain}/{promoted.key}"
            counts["removed"] += index.remove(scope, index.unconfirmed(scope, datetime.fromisoformat(seen_at)))
    return changes.version


def _article(
    article_id: str,
    place: tuple[str, str, str],
    values: Mapping[str, Value],
    url: str,
    seen_at: datetime,
    is_live: bool = False,
) -> IndexEntry:
    stated = values.get("published_at")
    published_at = stated if isinstance(stated, datetime) else None
    return IndexEntry(
        id=article_id,
        scope="/".join(place),
        kind=ARTICLE,
        band=article_band((published_at or seen_at).timestamp()),
        title=str(values.get("title", "")),
        body="\n".join(str(values[name]) for name in ("text", "author") if name in values),
        cities=[place[1]],
        sites=[place[2]],
        dated_at=published_at,
        details={
            "url": masked(str(values.get("url", url))),
            "marks": [mark for mark in MARKS if values.get(f"is_{mark}")],
        },
        fetched_at=seen_at if is_live else None,
    )


def _follow_warehouse(project: Project, index: SearchIndex, counts: Counter[str]) -> object:
    """Index changed products and records from the warehouse, where they are matched and fused."""
    known = index.progress("warehouse", {})
    if (receipt := load_receipt(project)) is None:
        return known
    stamps = _stamps(project, receipt.signatures)
    for scope in known.keys() - stamps.keys():
        counts["removed"] += index.remove(scope, index.digests(scope))
    if stale := [scope for scope, stamp in stamps.items() if known.get(scope) != stamp]:
        from gleanery.warehouse.reading import connect

        with connect(project) as connection:
            for scope in stale:
                domain, _, city = scope.partition("/")
                query = PRODUCTS if scope == PRODUCTS_SCOPE else records_query(domain_named(project, domain), city)
                unseen = index.digests(scope)
                counts["written"] += index.put(changed_entries(connection, query, scope, unseen)) if query else 0
                counts["removed"] += index.remove(scope, unseen)
    if stamps != known:
        index.remember("warehouse", stamps)
    return stamps


def _stamps(project: Project, signatures: Mapping[str, str]) -> dict[str, str]:
    """For each scope, a text that changes whenever its rows may: the products, and each city of every other domain."""
    parts: dict[str, list[str]] = defaultdict(list)
    for key, signature in signatures.items():
        name, _, place = key.partition("/")
        if key in PRODUCT_MARTS or name == "products":
            parts[PRODUCTS_SCOPE].append(signature)
        elif place:
            parts[f"{name}/{place.partition('/')[0]}"].append(signature)
    domains = {scope: domain_named(project, scope.partition("/")[0]) for scope in parts}
    return {
        scope: digest(domain.version, parts[scope]) for scope, domain in domains.items() if domain.reader != "articles"
    }
