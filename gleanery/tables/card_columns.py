"""Merging card fields that belong in one column although their markup paths differ.

A place is the steps from a text out to its card, joined by `<`. A key is a place or `=label`, then `#` and a count.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence

from gleanery.page.visible import BLOCKS

Keyed = Sequence[tuple[str, str]]
"""The key and the text of each field of a card."""

# Optional facts make cards differ by a line or two; posts and reviews differ by more.
_MIN_PARAGRAPH_SPREAD = 3
# Captions that end in a full stop are shorter than this.
_MIN_SENTENCE = 15
# A key or wrapper is compared with only so many others, which keeps the time linear.
_MAX_RIVALS = 16
# Stripes and states are set on the outer elements of a card.
_MAX_WRAPPER_DEPTH = 4
_SENTENCE_ENDS = tuple("。！？.!?")


def same_columns(records: Sequence[Keyed]) -> dict[str, str]:
    """For each key that belongs in another's column, that other key."""
    holders = _holders(records)
    optional = {key: numbers for key, numbers in holders.items() if len(numbers) < len(records)}
    if len(optional) < 2:
        return {}
    if renamed := _under_one_wrapper(optional):
        records = [[(renamed.get(key, key), text) for key, text in fields] for fields in records]
        holders = _holders(records)
    same = _paragraphs(records, holders)
    rest = {key: numbers for key, numbers in holders.items() if len(numbers) < len(records) and key not in same}
    same |= _variants(records, rest)
    return same | {key: same.get(new, new) for key, new in renamed.items()}


def _holders(records: Sequence[Keyed]) -> dict[str, set[int]]:
    """The cards that have each key without a label."""
    holders: dict[str, set[int]] = defaultdict(set)
    for number, fields in enumerate(records):
        for key, _ in fields:
            if key[0] != "=":
                holders[key].add(number)
    return holders


def _under_one_wrapper(holders: dict[str, set[int]]) -> dict[str, str]:
    """Merge keys whose wrappers differ only by a stripe or state class: same contents, never two in one card."""
    ways = {key: key.split("<")[::-1] for key in holders}
    for way in ways.values():
        way[0], _, count = way[0].rpartition("#")
        way.append(count)
    for depth in range(_MAX_WRAPPER_DEPTH):
        wrappers: dict[tuple[str, ...], list[str]] = defaultdict(list)
        for key, way in ways.items():
            if len(way) > depth + 2:
                wrappers[tuple(way[: depth + 1])].append(key)
        rivals: dict[tuple[str, ...], list[tuple[str, set[int], set[tuple[str, ...]]]]] = defaultdict(list)
        for (*outer, step), keys in wrappers.items():
            cards = set().union(*(holders[key] for key in keys))
            inside = {tuple(ways[key][depth + 1 :]) for key in keys}
            known = rivals[*outer, step.partition(".")[0]]
            for name, other_cards, other_inside in known[:_MAX_RIVALS]:
                if len(inside & other_inside) > 1 and cards.isdisjoint(other_cards):
                    other_cards |= cards
                    for key in keys:
                        ways[key][depth] = name
                    break
            else:
                known.append((step, cards, inside))
    names = {key: f"{'<'.join(way[-2::-1])}#{way[-1]}" for key, way in ways.items()}
    return {key: name for key, name in names.items() if name != key}


def _paragraphs(records: Sequence[Keyed], holders: dict[str, set[int]]) -> dict[str, str]:
    """Running text of any length is one column, with the links and quotations that a few cards have in it."""
    bodies = {key: key.rpartition("#")[0].removeprefix("p<") for key in holders}
    same: dict[str, str] = {}
    for body, most in Counter(bodies.values()).items():
        if most <= _MIN_PARAGRAPH_SPREAD or not body:
            continue
        texts = [[text for key, text in fields if bodies.get(key) == body] for fields in records]
        counts = [len(own) for own in texts if own]
        sentences = sum(len(text) >= _MIN_SENTENCE and text.endswith(_SENTENCE_ENDS) for own in texts for text in own)
        if max(counts) - min(counts) < _MIN_PARAGRAPH_SPREAD or sentences * 3 < sum(counts):
            continue
        for key, place in bodies.items():
            if place == body or (place.endswith(f"<{body}") and len(holders[key]) * 2 <= len(records)):
                same.setdefault(key, f"{body}#0")
    return same


def _variants(records: Sequence[Keyed], holders: dict[str, set[int]]) -> dict[str, str]:
    """Keys in one kind of block, with the same neighbour, of which no card has two.

    A name may be a link in some cards only, and a featured card may have a further wrapper.
    """
    blocks = {key: _block_of(key) for key in {key for fields in records for key, _ in fields}}
    neighbours: dict[str, set[tuple[int, str]]] = defaultdict(set)
    for fields in records:
        around = ["^", *(blocks[key] for key, _ in fields), "$"]
        for at, (key, _) in enumerate(fields):
            if key in holders:
                neighbours[key].update(((-1, around[at]), (1, around[at + 2])))
    same: dict[str, str] = {}
    columns: dict[str, list[str]] = defaultdict(list)
    for key in sorted(holders, key=lambda key: -len(holders[key])):
        for other in columns[blocks[key]][:_MAX_RIVALS]:
            if holders[key].isdisjoint(holders[other]) and neighbours[key] & neighbours[other]:
                same[key] = other
                holders[other] |= holders[key]
                break
        else:
            columns[blocks[key]].append(key)
    return same


def _block_of(key: str) -> str:
    """The blocks around a text, as far as the first that has a class. Outside any, the whole place."""
    place, steps = key.rpartition("#")[0], []
    for step in place.split("<"):
        tag, _, name = step.partition(".")
        if tag in BLOCKS or tag.startswith("td"):
            steps.append(step)
            if name:
                break
    return "<".join(steps) or place
