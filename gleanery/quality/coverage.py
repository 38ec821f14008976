"""For each entity, the records that were read against those that the site states, and the lists that fell short."""

import sqlite3
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from gleanery.crawl.coverage.unproven import Cause, load_unproven, pages_with_dead_links
from gleanery.crawl.store import open_store
from gleanery.crawl.summary import CrawlMode, CrawlSummary
from gleanery.messages import Message, sentences
from gleanery.observations.proof import Proof, StatedList, without_own_pages
from gleanery.outcome import Check
from gleanery.project.domain import Domain
from gleanery.project.partition import Partition
from gleanery.project.terms import entity_term
from gleanery.text.credentials import masked

CHECK = "coverage"
MAX_NAMED = 3  # lists in a sentence for a person
MAX_UNPUBLISHED_SHARE = 0.01  # of the stated records; a loss that still leaves a site's records right
MAX_ROWS = 50  # lists in the check's rows


@dataclass(frozen=True)
class Coverage:
    entity: str
    stated: int | None = None
    """The sum of the lists' totals or of the parents' counts. None if the site states neither."""
    collected: int = 0
    """The distinct records read from each of those lists, up to its total."""
    shortfalls: Sequence[str] = ()
    """What only the records show to be missing. The crawl's own reasons name the lists whose pagers fell short."""
    remarks: Sequence[str] = ()
    """Why fewer were read than stated, where that leaves the site complete."""


class _Gap(NamedTuple):
    text: str
    is_excused: bool = False


def load_proof(domain: Domain, partition: Partition) -> Proof:
    """What the last recrawl found out about its lists."""
    with open_store(partition) as store:
        unproven, with_dead_links = load_unproven(store.connection), pages_with_dead_links(store.connection)
        rows = store.connection.execute(
            "select head, stated, collected, coalesce(url, '') from stated_lists left join pages on key = head"
        )
        lists = {head: StatedList(stated, collected, masked(url)) for head, stated, collected, url in rows}
        lists_of_page = _lists_of_page(store.connection) if domain.reader == "tables" else {}
        is_poll = bool((crawl := store.last_crawl()) and crawl.mode is CrawlMode.POLL)
    unproven = without_own_pages(unproven) if domain.reader == "offers" else unproven
    return Proof(domain, unproven, lists, with_dead_links, lists_of_page, is_poll)


def _lists_of_page(connection: sqlite3.Connection) -> dict[str, list[str]]:
    """A page also stands for its copies. A list whose rows came partly from its filters is left out."""
    rows = connection.execute(
        "select distinct copy.key, page.head from frontier as page join frontier as copy using (fingerprint) "
        "where page.fingerprint <> '' and copy.fingerprint <> '' and page.head in ("
        "select head from frontier join stated_lists using (head) where result <> 'duplicate' "
        "group by head having sum(record_count) >= max(collected))"
    )
    found = defaultdict(list)
    for key, head in rows:
        found[key].append(head)
    return found


def entity_coverage(proof: Proof) -> dict[str, Coverage]:
    """For every entity of the domain, once `proof` has seen the crawl's records."""
    by_lists, by_parents = _lists_by_entity(proof), defaultdict[str, list[tuple[int, int]]](list)
    for parent_id, parent in proof.parents.items():
        by_parents[parent.entity].append((parent.stated, proof.children[parent_id]))
    found = {}
    for entity in proof.domain.entities:
        published = _published(proof, entity, by_lists[entity])
        of_lists = [(proof.stated_lists[head].stated, count) for head, count in published.items()]
        counts = max(of_lists, by_parents[entity], key=lambda pairs: sum(stated for stated, _ in pairs))
        gaps = [*_short_parents(proof, entity), *_lost_rows(proof, entity, published)]
        found[entity] = Coverage(
            entity,
            sum(stated for stated, _ in counts) or None,
            sum(map(min, counts)),
            [*_dead_pages(proof, entity), *(gap.text for gap in gaps if not gap.is_excused)],
            [gap.text for gap in gaps if gap.is_excused],
        )
    return found


def check_coverage(domain: Domain, crawl: CrawlSummary, entities: Sequence[Coverage]) -> Check | None:
    """None if the site states no count and nothing is known to be missing: that is no pass."""
    counted = [each for each in entities if each.stated]
    shortfalls = [*crawl.short_lists, *(text for each in entities for text in each.shortfalls)]
    if not counted and not shortfalls:
        return None
    figures: dict[str, float] = {}
    for each in counted:
        figures |= {f"{each.entity} stated": each.stated or 0, f"{each.entity} read": each.collected}
    if counted:
        share = sum(each.collected for each in counted) / sum(each.stated or 0 for each in counted)
        figures["estimated_coverage"] = round(share, 4)
    said: list[str] = [
        Message("quality.read_of", entity=entity_term(domain, each.entity), read=each.collected, stated=each.stated)
        for each in counted
    ]
    if uncounted := [entity_term(domain, each.entity) for each in entities if not each.stated]:
        said.append(Message("quality.no_count", entities=[Message("quality.quoted", name=name) for name in uncounted]))
    said += shortfalls[:MAX_NAMED]
    if len(shortfalls) > MAX_NAMED:
        said.append(Message("quality.more_short"))
    remarks = [text for each in entities for text in each.remarks]
    said += remarks[:MAX_NAMED]
    rows = [{"shortfall": text} for text in (*shortfalls, *remarks)[:MAX_ROWS]]
    return Check(CHECK, not shortfalls, sentences(said), figures=figures, rows=rows)


def _lists_by_entity(proof: Proof) -> dict[str, list[str]]:
    """A list counts the entity of which it gave the most records; failing that, the site's commonest."""
    entities = {head: entity for (head, entity), _ in reversed(proof.listed.most_common())}
    commonest = max(proof.domain.entities, key=proof.seen.__getitem__, default="")
    heads = defaultdict[str, list[str]](list)
    for head in proof.stated_lists:
        heads[entities.get(head, commonest)].append(head)
    return heads


def _published(proof: Proof, entity: str, heads: Sequence[str]) -> dict[str, int]:
    """The records that each list gave. A record with children may have a row for each batch, so there rows count."""
    has_children = any(other.parent == entity for other in proof.domain.entities.values())
    counts = {head: proof.stated_lists[head].collected for head in heads}
    for head in () if has_children else heads:
        if head in proof.lists_of_page.get(head, ()) and (records := proof.listed[head, entity]):
            counts[head] = min(counts[head], records)
    return counts


def _lost_rows(proof: Proof, entity: str, published: dict[str, int]) -> Iterator[_Gap]:
    """Rows that made no record of their own. Where the only key is a number, they are that record's further rows."""
    declared = proof.domain.entities[entity]
    is_numbered = all(declared.attributes[name].type == "identifier" for key in declared.key for name in key)
    for head, records in published.items():
        stated, rows, url = proof.stated_lists[head]
        if records < rows:
            yield _Gap(
                Message(
                    "quality.lost_rows", rows=rows, url=url, records=records, entity=entity_term(proof.domain, entity)
                ),
                is_numbered or rows - records <= MAX_UNPUBLISHED_SHARE * stated,
            )


def _short_parents(proof: Proof, entity: str) -> Iterator[_Gap]:
    parent_entity = proof.domain.entities[entity].parent or ""
    terms = {"entity": entity_term(proof.domain, entity), "parent": entity_term(proof.domain, parent_entity)}
    parents = {parent_id: parent for parent_id, parent in proof.parents.items() if parent.entity == entity}
    stated = sum(parent.stated for parent in parents.values())
    if parents and not proof.seen[entity]:
        url = next(iter(parents.values())).url
        yield _Gap(Message("quality.no_children", parents=len(parents), stated=stated, url=url, **terms))
        return
    # Sites link to a few pages that they never published. Nothing known is lost, and no crawl could do better.
    unpublished = {
        parent_id: parent.stated
        for parent_id, parent in parents.items()
        if not proof.children[parent_id] and parent_id not in proof.parents_of_kept
        if parent.url in proof.with_dead_links
    }
    excused = unpublished if sum(unpublished.values()) <= MAX_UNPUBLISHED_SHARE * stated else {}
    for parent_id, parent in parents.items():
        if (read := proof.children[parent_id]) < parent.stated:
            values = {"name": parent.name, "url": parent.url, "stated": parent.stated, "read": read}
            cause = Message("quality.dead_link") if parent_id in unpublished else ""
            yield _Gap(sentences([Message("quality.few_children", **values, **terms), cause]), parent_id in excused)


def _dead_pages(proof: Proof, entity: str) -> Iterator[str]:
    kept: Counter[str] = Counter()
    for (name, doubt), count in proof.kept.items():
        if name == entity and doubt.cause is not Cause.SHORT_LIST:
            kept[doubt.origin] += count
    for url, count in kept.most_common():
        yield Message("quality.dead_page", url=url, records=count, entity=entity_term(proof.domain, entity))
