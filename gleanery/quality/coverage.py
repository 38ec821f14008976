"""For each entity, the records that were read against those that the site states, and the lists that fell short."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from gleanery.crawl.coverage.unproven import Cause, load_unproven, pages_with_dead_links
from gleanery.crawl.store import open_store
from gleanery.crawl.summary import CrawlSummary
from gleanery.observations.proof import Proof, without_own_pages
from gleanery.outcome import Check
from gleanery.project.domain import Domain
from gleanery.project.partition import Partition

CHECK = "coverage"
MAX_NAMED = 3  # lists in a sentence for a person
MAX_UNPUBLISHED_SHARE = 0.01  # of the stated children; a loss that still leaves a site's records right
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


def load_proof(domain: Domain, partition: Partition) -> Proof:
    """What the last recrawl found out about its lists."""
    with open_store(partition) as store:
        unproven, with_dead_links = load_unproven(store.connection), pages_with_dead_links(store.connection)
        rows = store.connection.execute("select head, stated, collected from stated_lists")
        lists = {head: (stated, collected) for head, stated, collected in rows}
    return Proof(domain, without_own_pages(unproven) if domain.reader == "offers" else unproven, lists, with_dead_links)


def entity_coverage(proof: Proof) -> dict[str, Coverage]:
    """For every entity of the domain, once `proof` has seen the crawl's records."""
    by_lists, by_parents = _list_totals(proof), defaultdict[str, list[tuple[int, int]]](list)
    for parent_id, parent in proof.parents.items():
        by_parents[parent.entity].append((parent.stated, proof.children[parent_id]))
    found = {}
    for entity in proof.domain.entities:
        counts = max(by_lists[entity], by_parents[entity], key=lambda pairs: sum(stated for stated, _ in pairs))
        shortfalls = [*_dead_pages(proof, entity), *_short_parents(proof, entity)]
        found[entity] = Coverage(entity, sum(stated for stated, _ in counts) or None, sum(map(min, counts)), shortfalls)
    return found


def check_coverage(crawl: CrawlSummary, entities: Sequence[Coverage]) -> Check | None:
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
    sentences = [
        f"`{each.entity}`: {each.collected:,} read of the {each.stated:,} that the site states." for each in counted
    ]
    if uncounted := [f"`{each.entity}`" for each in entities if not each.stated]:
        sentences.append(f"The site states no count of {', '.join(uncounted)}.")
    sentences += shortfalls[:MAX_NAMED]
    if len(shortfalls) > MAX_NAMED:
        sentences.append("More lists fell short; `gleanery status --json` names them.")
    rows = [{"shortfall": text} for text in shortfalls[:MAX_ROWS]]
    return Check(CHECK, not shortfalls, " ".join(sentences), figures=figures, rows=rows)


def _list_totals(proof: Proof) -> dict[str, list[tuple[int, int]]]:
    """A list counts the entity with the most records on its first page; failing that, the site's commonest."""
    entities = {head: entity for (head, entity), _ in reversed(proof.listed.most_common())}
    commonest = max(proof.domain.entities, key=proof.seen.__getitem__, default="")
    totals = defaultdict[str, list[tuple[int, int]]](list)
    for head, counts in proof.stated_lists.items():
        totals[entities.get(head, commonest)].append(counts)
    return totals


def _short_parents(proof: Proof, entity: str) -> Iterator[str]:
    parent_entity = proof.domain.entities[entity].parent
    parents = {parent_id: parent for parent_id, parent in proof.parents.items() if parent.entity == entity}
    stated = sum(parent.stated for parent in parents.values())
    if parents and not proof.seen[entity]:
        yield (
            f"No `{entity}` was read, though {len(parents):,} `{parent_entity}` records count {stated:,}, as on "
            f"{next(iter(parents.values())).url}. If the site shows them, pin the link that leads there."
        )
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
        if (read := proof.children[parent_id]) < parent.stated and parent_id not in excused:
            yield (
                f"The `{parent_entity}` {parent.name} on {parent.url} counts {parent.stated:,} `{entity}` records, "
                f"but {read:,} were read."
            )


def _dead_pages(proof: Proof, entity: str) -> Iterator[str]:
    kept: Counter[str] = Counter()
    for (name, doubt), count in proof.kept.items():
        if name == entity and doubt.cause is not Cause.SHORT_LIST:
            kept[doubt.origin] += count
    for url, count in kept.most_common():
        yield (
            f"{url} is dead but still linked, so {count:,} `{entity}` records stay as last seen. "
            "If they are gone, add the address to `links.ignore`."
        )
