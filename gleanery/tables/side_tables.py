"""Leaving out the tables that are not a page's own data: copies, other views, side bars and recommendations."""

import re
from collections.abc import Sequence

from gleanery.tables.found import FoundTable
from gleanery.tables.model import WebTable
from gleanery.tables.vocabulary import TableVocabulary

# Blocks without labels that hold less than this share of the text of the page's largest table are side bars.
_MIN_UNLABELLED_SHARE = 0.4
# A few paragraphs do not make a detail the main one.
_MAX_COUNTED_CHARACTERS = 40
# A longer list is what its page is for, whatever it is called.
_MAX_RECOMMENDED = 10
_RECOMMENDING = re.compile(
    r"猜你|看了又看|看过|浏览过|[还也]在?[看买]了?$|大家都|相似|同类|(?:相关|为[你您])推荐|推荐$|^热销"
    r"|\b(?:related|similar|recommend(?:ed|ations)|recently viewed"
    r"|also (?:like|bought|purchased|viewed)|add[- ]ons)\b",
    re.IGNORECASE,
)


def is_other_view(hidden: WebTable, shown: Sequence[WebTable]) -> bool:
    """Whether a hidden list of cards has a shown list's records: as many, and each with a link of its counterpart."""
    if hidden.labels or len(hidden.rows) < 3:
        return False
    own = _links_by_row(hidden)
    if len(set(map(frozenset, own))) < len(own):
        return False
    others = (_links_by_row(table) for table in shown if len(table.rows) == len(hidden.rows))
    return any(all(map(set.intersection, own, other)) for other in others)


def _links_by_row(table: WebTable) -> list[set[str]]:
    """The addresses in each row, without those that every row has."""
    links: list[set[str]] = [set() for _ in table.rows]
    for anchor in table.anchors:
        links[anchor.row].add(anchor.element.get("href", ""))
    everywhere = set.intersection(*links)
    return [own - everywhere for own in links]


def without_copies(found: Sequence[FoundTable]) -> list[FoundTable]:
    """Drop duplicate tables, which pages keep for narrow screens or for frozen columns."""
    if len(found) < 2:
        return list(found)
    holders = {one.holder for one in found}
    first: dict[object, FoundTable] = {}
    for one in found:
        table = one.table
        is_tied = one.holder is not None or one in holders or table.kind == "grid"
        links = tuple(tuple(anchor.element.values()) for anchor in table.anchors)
        name = table.name if table.kind == "list" else None
        first.setdefault(one if is_tied else (name, tuple(table.labels or ()), *map(tuple, table.rows), links), one)
    return list(first.values())


def without_side_bars(found: Sequence[FoundTable], vocabulary: TableVocabulary) -> list[FoundTable]:
    """Drop the lists without labels that are small beside the page's largest table, or that only recommend."""
    found = _without_recommendations(found)
    if all(one.table.labels for one in found):
        return list(found)
    has_full_list = any(len(row) > 1 for one in found for row in one.table.rows[1:2])

    def size(table: WebTable) -> int:
        """Bare titles count for nothing beside a list with columns."""
        rows = (row for row in table.rows if len(row) > 1 or not has_full_list)
        longest = _MAX_COUNTED_CHARACTERS if table.kind == "detail" else None
        return sum(len(text[:longest]) for row in rows for text in row)

    least = _MIN_UNLABELLED_SHARE * max(size(one.table) for one in found)
    holders = {one.holder for one in found}
    main = {_markup(one) for one in found if one.row_nodes and size(one.table) >= least}
    return [
        one
        for one in found
        if one.table.labels
        or size(one.table) >= least
        or one in holders
        or (one.row_nodes and _markup(one) in main)  # a short group of the main list
        or vocabulary.is_named_in(one.table.name or "")
    ]


def _markup(found: FoundTable) -> tuple[object, ...]:
    return found.table.pattern, found.row_nodes[0].path, len(found.table.rows[0]) > 1


def _without_recommendations(found: Sequence[FoundTable]) -> Sequence[FoundTable]:
    def is_recommending(table: WebTable) -> bool:
        return not table.labels and len(table.rows) <= _MAX_RECOMMENDED and bool(_RECOMMENDING.search(table.name or ""))

    holders = {one.holder for one in found}
    rest = [one for one in found if one in holders or not is_recommending(one.table)]
    has_own_data = any(sum(map(len, one.table.rows[:5])) > 4 for one in rest)
    return rest if has_own_data else found
