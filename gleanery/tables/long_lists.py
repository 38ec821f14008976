"""Fast path for long lists: analyse the page without most rows, then read those like the first ones."""

import re
from collections.abc import Callable, Sequence
from copy import deepcopy
from dataclasses import replace
from itertools import takewhile

from lxml import etree

from gleanery.page.parse import Element, Page
from gleanery.page.visible import View, shown_text
from gleanery.tables.lists import is_plain_record
from gleanery.tables.model import Anchor, WebTable

# More rows are analysed at each end than any decision about a table looks at. Below `MIN_ROWS`, little would be saved.
KEPT_ROWS = 64
MIN_ROWS = 300

_VARYING = re.compile(r'(?<=>)[^<]++|(?<= href=")[^"#]++|(?<= onclick=")[^"]++')


def read_abridged(page: Page, read: Callable[[Page], list[WebTable]]) -> list[WebTable] | None:
    """What `read` makes of the page, or None if it has no such list or a row in its middle is out of the ordinary."""
    holder = max(page.root.iter("table", "tbody"), key=len, default=None)
    if holder is None or len(holder) < MIN_ROWS:
        return None
    rows = list(holder)
    head, middle = rows[:KEPT_ROWS], rows[KEPT_ROWS:-KEPT_ROWS]
    models = {_markup(row): at for at, row in enumerate(head) if at >= KEPT_ROWS // 2}
    kinds = [models[markup] for markup in takewhile(models.__contains__, map(_markup, middle))]
    if len(kinds) < len(middle) or any(map(page.view.hiding, middle)):
        return None
    tables = _read_without(page, holder, read)
    for number, table in enumerate(tables):
        if table.kind == "list" and table.element in (holder, holder.getparent()):
            is_nested = any(number == other.parent for other in tables) or table.parent is not None
            return tables if not is_nested and _put_back(table, head, middle, kinds, page.view) else None
    return None


def _markup(row: Element) -> str:
    return _VARYING.sub("", etree.tostring(row, encoding="unicode", with_tail=False))


def _cells(row: Element, view: View) -> list[str]:
    return [shown_text(cell, view) for cell in row]


def _read_without(page: Page, holder: Element, read: Callable[[Page], list[WebTable]]) -> list[WebTable]:
    """The tables of a copy that lacks the middle rows, tied to the page's own elements."""
    root = deepcopy(page.root)
    copies = list(root.iter())
    own = dict(zip(copies, page.root.iter(), strict=True))
    del next(copy for copy in copies if own[copy] is holder)[KEPT_ROWS:-KEPT_ROWS]
    tables = read(replace(page, root=root))
    for table in tables:
        table.element = None if table.element is None else own[table.element]
        table.anchors = [anchor._replace(element=own[anchor.element]) for anchor in table.anchors]
    return tables


def _put_back(
    table: WebTable, head: Sequence[Element], middle: Sequence[Element], kinds: Sequence[int], view: View
) -> bool:
    """`kinds` gives each middle row's model among the head. Those must have been read as one text to a cell."""
    models = [_cells(row, view) for row in head[KEPT_ROWS // 2 :]]
    ends = [end for end in range(len(models), KEPT_ROWS + 1) if table.rows[end - len(models) : end] == models]
    rows = [_cells(row, view) for row in middle]
    if len(ends) != 1 or not table.labels or not all(is_plain_record(row, table.labels) for row in rows):
        return False
    if len(set(table.sections)) > 1:
        return False
    at, shift = ends[0], ends[0] - KEPT_ROWS
    places: dict[int, list[tuple[int, int]]] = {kind: [] for kind in kinds}
    for row, column, element in table.anchors:
        if (kind := row - shift) in places:
            places[kind].append((column, list(head[kind].iter()).index(element)))
    anchors = [anchor for anchor in table.anchors if anchor.row < at]
    for number, (element, kind) in enumerate(zip(middle, kinds, strict=True), at):
        inside = list(element.iter()) if places[kind] else []
        anchors += [Anchor(number, column, inside[place]) for column, place in places[kind]]
    table.anchors = anchors + [one._replace(row=one.row + len(rows)) for one in table.anchors if one.row >= at]
    table.rows[at:at] = rows
    for words in filter(None, (table.legend_words, table.sections)):
        words[at:at] = [words[kind + shift] for kind in kinds]
    return True
