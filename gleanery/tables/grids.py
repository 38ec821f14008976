"""Grids: one record per numbered tile, with its row's heading, its tooltip and the legend's word for its look."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise

from gleanery.tables.found import Found, pattern_of
from gleanery.tables.headers import mean
from gleanery.tables.labels import clean_label, pairs_in
from gleanery.tables.legend import Legend, Painter
from gleanery.tables.matrix import MAX_COLUMNS, Row, rows_of
from gleanery.tables.model import Anchor, WebTable
from gleanery.tables.outline import Node, Outline
from gleanery.tables.tiles import Tile, form_of_number, give_headings, is_numbered, tile_sets, tooltip_of

_DIGITS = re.compile(r"\d+")
_ORDINAL = re.compile(r"[\d一二三四五六七八九十第东西南北#\s]+|\b[A-Z]\b|^[A-Z](?![A-Za-z])")
_NUMBER_AND_MORE = re.compile(r"(\S*\d\S*?)\s*(?:[(（](.+)[)）]|\s(.+))")
# Whether boxes are a grid is decided on this many of them, so a long list of numbers is turned down quickly.
_SAMPLE_TILES = 120


def read_grids(painter: Painter) -> list[Found]:
    outline, grids = painter.outline, []
    for boxes in tile_sets(outline):
        if not outline.is_free(boxes[0].start, boxes[-1].end) or not _is_grid(boxes[:_SAMPLE_TILES], painter):
            continue
        tiles = _tiles(boxes, painter)
        found = _read(tiles, painter)
        outline.take(found.start, found.end)
        grids.append(found)
    words = {word for found in grids for word in found.table.legend_words}
    for legend in painter.legends if words else ():
        if legend.is_evident and not words.isdisjoint(legend.words.values()):
            outline.take(legend.start, legend.end)
    return grids


def _tiles(boxes: Sequence[Node], painter: Painter) -> list[Tile]:
    """The boxes without those that are a header above the tiles, or the headings of their rows."""
    outline = painter.outline
    tiles = [Tile(box, tooltip_of(box, outline)) for box in boxes]
    if all(tile.tooltip for tile in tiles):
        return tiles
    rows: dict[Node | None, list[Tile]] = {}
    for tile in tiles:
        rows.setdefault(tile.node.parent, []).append(tile)

    def form(tile: Tile) -> str:
        return form_of_number(outline.texts[tile.node.start].partition(" ")[0])

    forms = Counter(form(t) for row in rows.values() for t in row[1:] or row if is_numbered(t.node, outline))
    usual = {name for name, count in forms.items() if "N" in name} or {name for name, _ in forms.most_common(1)}
    body = [row for row in rows.values() if any(tile.tooltip or form(tile) in usual for tile in row)]
    leads = [row[0] for row in body if not row[0].tooltip and row[0].node.parent is not None]
    odd = [tile for tile in leads if form(tile) not in usual and _DIGITS.search(outline.texts[tile.node.start])]
    has_headings = len(odd) * 4 >= len(body)
    kept = []
    for row in body:
        skipped = 0
        while has_headings and skipped < min(2, len(row) - 1) and not row[skipped].tooltip:
            if form(row[skipped]) in usual or (skipped and not _DIGITS.search(outline.texts[row[skipped].node.start])):
                break
            skipped += 1
        kept += row[skipped:]
    return [tile for tile in kept if tile.tooltip or outline.texts[tile.node.start].strip("-—/×")]


def _is_grid(boxes: Sequence[Node], painter: Painter) -> bool:
    outline = painter.outline
    tiles = _tiles(boxes, painter)
    numbers = [outline.texts[tile.node.start] for tile in tiles if is_numbered(tile.node, outline)]
    has_tooltips = mean(len(tile.tooltip) > 1 for tile in tiles) > 0.5
    if not numbers or len(numbers) < (0.2 if has_tooltips else 0.7) * len(tiles):
        return False
    gaps = [after.node.start - tile.node.end for tile, after in pairwise(tiles)]
    give_headings(tiles, outline)
    if has_tooltips:
        return 0 in gaps or all(_DIGITS.search(tile.heading) for tile in tiles)
    if len(tiles) < 3 or 0 not in gaps or len(set(numbers)) * 6 < len(numbers):
        return False
    if mean(_is_numbered_after(tile, outline) for tile in tiles) >= 0.7 and len({t.heading for t in tiles}) > 1:
        return True
    if mean(bool(_shown_status(tile, painter)) for tile in tiles) > 0.7:
        return True
    if mean(len(_DIGITS.findall(number)[-1]) > 2 or not number.isdigit() for number in numbers) < 0.5:
        return False  # a calendar or a pager
    marks = [painter.marks(tile.node) for tile in tiles]
    if not any(marks):
        return False
    legend = _best_legend(tiles, painter)
    return legend is not None and (legend.is_evident or mean(bool(legend.word_for(m)) for m in marks) > 0.7)


def _is_numbered_after(tile: Tile, outline: Outline) -> bool:
    """Whether the tile's number is its row's with two more digits, as 1203 is in row 12."""
    row, own = _DIGITS.findall(tile.heading), _DIGITS.findall(outline.texts[tile.node.start].partition(" ")[0])
    return bool(row and own) and own[-1][:-2].lstrip("0") == row[0].lstrip("0")


def _best_legend(tiles: Sequence[Tile], painter: Painter) -> Legend | None:
    looks = Counter(tuple(painter.marks(tile.node)) for tile in tiles)

    def fit(legend: Legend) -> tuple[bool, int, bool]:
        explained = sum(count for marks, count in looks.items() if legend.word_for(marks))
        return legend.is_evident and explained > 0, explained, legend.is_evident

    best = max(painter.legends, key=fit, default=None)
    return best if best is not None and any(fit(best)) else None


def _shown_status(tile: Tile, painter: Painter) -> str:
    """A known status word in the tile's text, or in the `alt` or `title` of its icon."""
    if not painter.vocabulary.status_words:
        return ""
    node, outline = tile.node, painter.outline
    texts = [*_parts(tile, outline)[1:]]
    for inner in outline.nodes[node.index : min(node.after, node.index + 6)]:
        texts += [inner.attributes.get("alt", ""), inner.attributes.get("title", "")]
    return next((text for text in texts if 0 < len(text) < 16 and painter.is_status(text)), "")


def _parts(tile: Tile, outline: Outline) -> list[str]:
    """The tile's number, then its other lines."""
    node = tile.node
    first = outline.texts[node.start]
    split = _NUMBER_AND_MORE.fullmatch(first) if first[0].isdigit() and not tile.tooltip else None
    parts = [split[1], split[2] or split[3]] if split else [first]
    if node.end - node.start > 1:
        parts += [outline.text(start, end) for start, end in outline.lines(node.start + 1, node.end)]
    return parts


def _read(tiles: Sequence[Tile], painter: Painter) -> Found:
    outline = painter.outline
    start = give_headings(tiles, outline)
    first, end = tiles[0].node, tiles[-1].node.end
    holder = (first.parent or first).holding(start, end)
    header, table_node = _header(holder, start, outline)
    legend = _best_legend(tiles, painter)
    groups = _column_groups(header, table_node, tiles, outline)
    records, words = [], []
    for tile, group in zip(tiles, groups, strict=True):
        number, *lines = _parts(tile, outline)
        status = _shown_status(tile, painter) if lines or not tile.tooltip else ""
        facts = {(label, 0): value for label, value in [*group, *tile.tooltip]}
        for at, line in enumerate(line for line in lines if line != status):
            facts |= {(label, 0): value for label, value in pairs_in(line)} or {("", at): line}
        records.append((tile.heading, number, facts))
        words.append((legend.word_for(painter.marks(tile.node)) if legend else "") or status)
    keys = list(dict.fromkeys(key for _, _, facts in records for key in facts))[:MAX_COLUMNS]
    rows = [[heading, number, *(facts.get(key, "") for key in keys)] for heading, number, facts in records]
    labels = [*_first_labels(header, has_headings=start < first.start), *(label for label, _ in keys)]
    table = WebTable("grid", None, labels, rows, pattern_of(holder, first.parent, first), element=holder.element)
    table.legend_words = words if legend or any(words) else []
    for row, tile in enumerate(tiles):
        table.anchors += [Anchor(row, 1, node.element) for node in outline.clickables_in(tile.node)]
    return Found(table, header[0].node.start if header else start, end, [tile.node.start for tile in tiles])


def _header(holder: Node, start: int, outline: Outline) -> tuple[list[Row], list[Row]]:
    """The rows of the grid's table that come above its body, without titles; and all of its rows."""
    table = holder
    while table.tag in ("tr", "tbody") and table.parent is not None:
        table = table.parent
    if table.tag != "table":
        return [], []
    rows = rows_of(table, outline)
    return [row for row in rows if row.node.end <= start and len(row.cells) > 1 and row.filled][-2:], rows


def _first_labels(header: Sequence[Row], has_headings: bool) -> list[str]:
    cells = header[-1].cells if header and has_headings else []
    texts = [clean_label(cell.text) for cell in cells]
    if not texts or _DIGITS.search(texts[0]):
        return ["", ""]
    is_over_all = len(set(texts[1:])) == 1 and not _DIGITS.search(texts[1])
    return [texts[0], texts[1] if is_over_all else ""]


def _column_groups(
    header: Sequence[Row], rows: Sequence[Row], tiles: Sequence[Tile], outline: Outline
) -> Iterator[list[tuple[str, str]]]:
    """For each tile, a header such as `Block 2` above it, as the pair (`Block`, `Block 2`)."""
    heads = [
        cell for row in header for cell in row.filled if _ORDINAL.search(cell.text) and _ORDINAL.sub("", cell.text)
    ]
    stem, count = next(iter(Counter(_ORDINAL.sub("", cell.text) for cell in heads).most_common(1)), ("", 0))
    heads = [cell for cell in heads if _ORDINAL.sub("", cell.text) == stem][:MAX_COLUMNS] if count > 1 else []
    cells = iter([cell for row in rows for cell in row.own] if heads else ())
    cell = next(cells, None)
    for tile in tiles:
        while cell is not None and cell.node.after <= tile.node.index:
            cell = next(cells, None)
        yield [(stem, head.text) for head in heads if cell is not None and head.left <= cell.left < head.right][:1]
