"""A table's name: its caption, title row, heading, tab, or the `alt` of a title image."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from itertools import islice, takewhile

from gleanery.page.parse import Element
from gleanery.page.visible import shown_text
from gleanery.tables.found import FoundTable
from gleanery.tables.outline import Node, Outline
from gleanery.tables.vocabulary import TableVocabulary
from gleanery.text.labels import COLONS, clean_label, width
from gleanery.text.pairs import inline_pairs

# Between a title and its table there may be a date, a unit, a "more" link or the other tabs.
_MAX_RUNS_ABOVE = 24
_MAX_LINES_ABOVE = 6
_MAX_NAME_WIDTH = 90
_TITLE_TAGS = frozenset({"caption", "legend", "summary", "h1", "h2", "h3", "h4", "h5", "h6", "th", "b", "strong"})
_TITLE_CLASS = re.compile(r"tit|head|caption|(?<![a-z])(?:hd|bt)(?![a-z])|^name ", re.IGNORECASE)
_CHOSEN_CLASS = re.compile(r"(?<![a-z])(?:on|cur|current|active|selected)(?![a-z])", re.IGNORECASE)
_NOT_A_NAME = re.compile(
    r"^(?:更多|more|查看|返回|首页|全部|不限|[\W\d]*$)|>|。|排序|从.到.|位置[:：]|加载中|正在加载|^loading\W*$",
    re.IGNORECASE,
)
_MORE = re.compile(r"\W*(?:查看)?(?:更多|more|(?:see|view) all)\W*", re.IGNORECASE)


def name_of(found: FoundTable, outline: Outline, vocabulary: TableVocabulary) -> str | None:
    """The nearest title above the table; one that names an entity of the domain goes first."""
    values = set(found.table.rows[0]) if found.table.rows else set()
    candidates = [(name, fit / 2 if name in values else fit) for name, fit in _titles(found, outline)]
    if not candidates:
        return _image_title(found, outline)
    if found.table.kind == "grid" and len(candidates) == 1 and any(map(str.isdigit, candidates[0][0])):
        return candidates[0][0]  # 3幢 needs no markup to be a grid's title
    if found.table.kind == "detail" and len(set(found.table.sections)) > 2:
        candidates = _above_first_section(candidates, found, outline)
    best = max(candidates, key=lambda title: title[1] + vocabulary.is_named_in(title[0]))
    is_title = best[1] > 0 or vocabulary.is_named_in(best[0])
    return best[0] if is_title else _image_title(found, outline)


def _above_first_section(
    candidates: list[tuple[str, float]], found: FoundTable, outline: Outline
) -> list[tuple[str, float]]:
    """A sheet in several sections is named by the heading just above the first section's title, if there is one."""
    if len(candidates) < 2 or found.start < 2:
        return candidates
    lines = [clean_label(text) for text in outline.texts[found.start - 2 : found.start]]
    later = {
        outline.owners[run].step for run in range(found.start, found.end) if outline.texts[run] in found.table.sections
    }
    is_section = outline.owners[found.start - 1].step in later
    return candidates[1:] if is_section and lines == [candidates[1][0], candidates[0][0]] else candidates


def tab_name(panel: Element) -> str | None:
    """The text of the tab that opens a panel: the one that points at it, or the one at its position."""
    parent = panel.getparent()
    if parent is None:
        return None
    kind = panel.get("class", "").split()[:1]
    panels = [one for one in islice(parent.iterchildren(panel.tag), 30) if one.get("class", "").split()[:1] == kind]
    if panel not in panels:
        return None
    for bar in (panels[0].getprevious(), parent.getprevious()):
        if bar is None:
            continue
        tabs = list(islice(bar.iter("li"), 31)) or list(islice(bar.iter("a", "button", "span"), 31))
        pointing = [tab for tab in islice(bar.iter("a"), 31) if tab.get("href") == f"#{panel.get('id')}"]
        if pointing or len(tabs) == len(panels) > 1:
            name = shown_text(pointing[0] if pointing else tabs[panels.index(panel)])
            return name if 0 < width(name) <= _MAX_NAME_WIDTH else None
    return None


def open_tab_name(found: FoundTable, outline: Outline) -> str | None:
    """The tab of the one panel that is shown, if the table is in it."""
    element = found.table.element
    if element is None or not outline.panels:
        return None
    holders = {panel.getparent() for _, panel in outline.panels}
    around = (element, *islice(element.iterancestors(), 4))
    return next((tab_name(panel) for panel in around if panel.getparent() in holders), None)


def _titles(found: FoundTable, outline: Outline) -> Iterator[tuple[str, float]]:
    """Lines above the table, the nearest first, each with how much it looks like a title."""
    first = max(0, found.start - _MAX_RUNS_ABOVE, outline.taken.rfind(1, 0, found.start) + 1)
    if found.start >= len(outline.owners):
        return
    for distance, (start, end) in enumerate(reversed(list(outline.lines(first, found.start)))):
        if outline.has_control(outline.owners[start].block()) and outline.owners[start].block().end <= found.start:
            continue
        whole = end - start
        chosen = [run for run in range(start, end) if is_chosen(outline.owners[run])]
        is_heading = outline.owners[start].block().tag in ("h1", "h2", "h3")
        is_heading = is_heading and any(map(str.isdecimal, outline.texts[start:end]))  # 共找到 958 个小区
        ends_in_link = whole > 1 and outline.is_link[end - 1] and not outline.is_link[start] and not is_heading
        if chosen or ends_in_link or (whole > 1 and _MORE.fullmatch(outline.texts[end - 1])):
            start = chosen[0] if chosen else start
            end = start + 1
        text = outline.text(start, end)
        if width(text) > _MAX_NAME_WIDTH:
            continue
        name = clean_label(text).lstrip(">»| ")
        if (
            len(name) < 2
            or _NOT_A_NAME.search(name)
            or inline_pairs(name)
            or (text.endswith(COLONS) and end - start == 1 < whole)
        ):
            continue
        owner = outline.owners[start]
        is_title_row = distance < 3 and owner.block().attributes.get("colspan", "1") != "1"
        if distance > _MAX_LINES_ABOVE and owner.block().tag not in ("h1", "h2", "h3"):
            continue
        if not chosen and outline.is_link[start] and _is_one_of_several(owner, found.start):
            continue
        if chosen or is_title_row or _is_title(owner, found.start):
            is_elsewhere = not chosen and _heads_other_text(owner, end, found.start)
            yield name, 2 - distance / _MAX_RUNS_ABOVE - 0.5 * outline.is_link[start] - is_elsewhere
        elif distance == 0 and not outline.is_link[start]:
            yield name, 0.5 if text.endswith(COLONS) else 0


def _is_one_of_several(owner: Node, table_start: int) -> bool:
    """Whether a link is an entry of a list above the table, such as a sort order or another tab."""
    item = next((node for node in islice(owner.lineage(), 4) if node.tag == "li"), None)
    return item is not None and item.end <= table_start and item.parent is not None and len(item.parent.children) > 1


def _heads_other_text(owner: Node, end: int, table_start: int) -> bool:
    """Whether a title is in a box that has contents of its own, and closes before the table."""
    boxes = list(takewhile(lambda node: node.end <= table_start, owner.lineage()))
    return bool(boxes) and boxes[-1].end - end > _MAX_LINES_ABOVE and owner.block().tag != "h1"


def _is_title(owner: Node, table_start: int) -> bool:
    for node in islice(owner.lineage(), 4):
        if node.end > table_start or (node.end - node.start > 3 and node.tag != "caption"):
            break
        if node.tag in _TITLE_TAGS or _TITLE_CLASS.search(
            f"{node.attributes.get('class')} {node.attributes.get('id')}"
        ):
            return True
    return False


def is_chosen(owner: Node) -> bool:
    """Whether a text is that of the open tab."""
    nodes = (node for node in islice(owner.lineage(), 3) if node.end - node.start == 1)
    return any(_CHOSEN_CLASS.search(node.attributes.get("class", "")) for node in nodes)


def _image_title(found: FoundTable, outline: Outline) -> str | None:
    """The `alt` of an image with no text between it and the table."""
    after = bisect_left(outline.nodes, found.start + 1, key=lambda node: node.start)
    for node in reversed(outline.nodes[max(0, after - 40) : after]):
        if node.start < found.start:
            break
        alt = node.attributes.get("alt", "").strip()
        if (
            node.tag == "img"
            and 1 < len(alt) <= 30
            and not any(above.tag == "a" for above in islice(node.lineage(), 3))
        ):
            return alt
    return None
