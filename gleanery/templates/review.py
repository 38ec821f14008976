"""After a crawl: learn the site's templates from a sample of its pages, and report those that stopped fitting."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import chain, zip_longest

from gleanery.messages import Message, sentences
from gleanery.outcome import Check
from gleanery.page.parse import Page
from gleanery.project.folder import Project
from gleanery.project.partition import Partition
from gleanery.storage.hashing import hex_hash
from gleanery.templates import stored
from gleanery.templates.groups import PageTemplate, address_pattern, learn_page_templates, similarity
from gleanery.templates.relearning import KnownField, relearn
from gleanery.templates.taught import TaughtFields

CHECK_NAME = "templates_fit"
PAGES_PER_PATTERN = 6
MAX_SAMPLE = 36
MAX_SAMPLED_BYTES = 1_000_000  # a larger page is one long list, and would cost more than the rest of the sample
MIN_FIT = 0.5  # share of markup that a template keeps through small edits; a redesign leaves far less
MAX_RELEARNED = 40

Row = dict[str, object]


def review_templates(
    project: Project, partition: Partition, urls: Mapping[str, str], snapshots: stored.Snapshots
) -> Check | None:
    """Relearn and check a site's templates; `urls` maps data pages' keys to addresses. Deterministic."""
    kept = stored.load(partition, "pages") or {"sample": "", "templates": [], "changes": []}
    before = [PageTemplate.from_stored(template) for template in kept["templates"]]
    found = (snapshots(key) for key in _sample(urls, {key for template in before for key in template.pages}))
    sample = [snapshot for snapshot in found if snapshot and len(snapshot.body) <= MAX_SAMPLED_BYTES]
    taught = TaughtFields(project.root, partition)
    hashes = [taught.version.partition(".")[0], *sorted(snapshot.key + snapshot.body_hash for snapshot in sample)]
    digest = hex_hash(" ".join(hashes), 16, "sha256")
    if not sample:
        return None
    if digest == kept["sample"]:
        return _check(len(before), kept["changes"])
    pages = {snapshot.key: page for snapshot in sample if (page := stored.open_page(snapshot, snapshots))}
    templates, changes = _succeed(before, learn_page_templates(pages), pages)
    changes += [_row("taught", name, way, "") for name, way in taught.review(pages).items()]
    stored.save(partition, "pages", {"sample": digest, "templates": templates, "changes": changes})
    return _check(len(templates), changes)


def _sample(urls: Mapping[str, str], known: set[str]) -> list[str]:
    """A few pages for each pattern of address, first those whose values are known from before."""
    keys = defaultdict(list)
    for key in sorted(urls, key=lambda key: (key not in known, key)):
        keys[address_pattern(urls[key])].append(key)
    groups = sorted(keys.values(), key=lambda group: (-len(group), group[0]))
    common = [group[:PAGES_PER_PATTERN] for group in groups if len(group) > 1][: MAX_SAMPLE // 3]
    turns = [key for key in chain.from_iterable(zip_longest(*common)) if key]
    return (turns + [group[0] for group in groups if len(group) == 1][: 2 * PAGES_PER_PATTERN])[:MAX_SAMPLE]


def _succeed(
    before: Sequence[PageTemplate], now: list[PageTemplate], pages: Mapping[str, Page]
) -> tuple[list[PageTemplate], list[Row]]:
    """Give each template its predecessor's version, or a new version and a report if the old one no longer fits."""
    templates, changes = [], []
    for new in now:
        fitting = [old for old in before if old.name == new.name and similarity(old.markup, new.markup) >= MIN_FIT]
        old = max(before, key=lambda old: len(set(old.pages) & set(new.pages)), default=None)
        if old is None or not set(old.pages) & set(new.pages):
            old = next(iter(fitting), None) or next((old for old in before if old.name == new.name), None)
        if old is None:
            templates.append(new)
            continue
        # A template stands while most of its pages follow it: one sold-out or withdrawn page is no redesign.
        heirs = [each for each in now if set(each.pages) & set(old.pages) or each.name == old.name]
        has_drifted = new is heirs[0] and not _fits(old, new)
        templates.append(replace(new, version=old.version + has_drifted))
        if has_drifted:
            changes += _relearn_slots(old, {key: pages[key] for key in new.pages})
    return templates, changes


def _fits(old: PageTemplate, new: PageTemplate) -> bool:
    """Whether the old template still fits. The slots' markup must match too, as a frame can outlive a redesign."""
    slots = {slot.markup for slot in old.slots}
    has_slots = len(slots.intersection(new.markup)) >= MIN_FIT * len(slots.intersection(old.markup))
    return has_slots and similarity(old.markup, new.markup) >= MIN_FIT


def _relearn_slots(old: PageTemplate, pages: Mapping[str, Page]) -> list[Row]:
    labelled = [slot for slot in old.slots if slot.label and not slot.is_set][:MAX_RELEARNED]
    template, found_by = relearn({slot.label: KnownField(slot.label, slot.samples) for slot in labelled}, pages)
    rows = [
        _row(old.name, label, found_by.get(label, ""), template.label(label) if found_by.get(label) == "values" else "")
        for label in dict.fromkeys(slot.label for slot in labelled)
    ]
    return rows or [_row(old.name, "", "structure", "")]


def _row(template: str, field: str, found_by: str, new_label: str) -> Row:
    return {"template": template, "field": field, "found_again_by": found_by, "new_label": new_label}


def _check(count: int, changes: Sequence[Row]) -> Check | None:
    names = list(dict.fromkeys(str(row["template"]) for row in changes))
    lost = [str(row["field"]) for row in changes if not row["found_again_by"]]
    figures = {"templates": count, "relearned": len(names), "fields_lost": len(lost)}
    if not changes:
        return Check(CHECK_NAME, True, Message("lessons.templates_fit"), figures=figures) if count else None
    advice = Message("lessons.fields_lost", fields=lost) if lost else Message("lessons.fields_found")
    description = sentences([Message("lessons.relearned", templates=names), advice])
    return Check(CHECK_NAME, False, description, figures=figures, rows=changes)
