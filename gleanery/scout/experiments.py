"""Settling which key fills a column by experiment: the page is given an altered answer, and shows what changes.

The altered answer goes to the browser alone. The site is sent nothing new.
"""

from collections.abc import Awaitable, Callable, Collection, Sequence
from typing import Any

from gleanery.scout.line_up import Column, Conversion
from gleanery.tables.model import WebTable

FILLER = "1"  # stands in for a value that the service left empty

Show = Callable[[Collection[str]], Awaitable[WebTable | None]]
"""The table as the page shows it when these keys are altered."""


async def settle(columns: Sequence[Column], shown: WebTable, show: Show) -> None:
    """Leave each column with the one key that changes it, or with none.

    The keys are numbered, and each experiment alters those with one bit set, so 15 keys take four experiments.
    """
    keys = list(dict.fromkeys(key for column in columns for key in column.candidates))
    numbers, is_filled = [0] * len(columns), [False] * len(columns)
    for bit in (1 << place for place in range(len(keys).bit_length())):
        after = await show({key for number, key in enumerate(keys, 1) if number & bit})
        for index, column in enumerate(columns):
            if (cells := _cells(after, column.label)) != _cells(shown, column.label):
                numbers[index] |= bit
                is_filled[index] = bool(cells) and all(cell == FILLER for cell in cells)
    for column, number, is_plain in zip(columns, numbers, is_filled, strict=True):
        key = keys[number - 1] if 0 < number <= len(keys) else None
        column.keys = {one: how for one, how in column.keys.items() if one == key}
        column.codes = {one: words for one, words in column.codes.items() if one == key}
        if key and is_plain and column.codes == {key: {}}:
            column.keys, column.codes = {key: Conversion()}, {}


def _cells(table: WebTable | None, label: str) -> list[str]:
    labels = (table.labels if table else None) or []
    return [row[labels.index(label)] for row in table.rows] if table and label in labels else []


def altered(value: Any, keys: Collection[str]) -> Any:
    """A JSON value in which each of `keys`, as `tables_in` names them, has other values.

    A key with several values has them swapped round, since a code that does not exist may break the page's script.
    """
    seen: dict[str, dict[Any, None]] = {key: {} for key in keys}
    _mapped(value, keys, lambda key, leaf: seen[key].setdefault(leaf))
    swaps = {key: dict(zip(found, [*found][1:] + [*found][:1], strict=True)) for key, found in seen.items()}
    return _mapped(value, keys, lambda key, leaf: swaps[key][leaf] if len(swaps[key]) > 1 else _other(leaf))


def _mapped(value: Any, keys: Collection[str], change: Callable[[str, Any], Any], path: str = "") -> Any:
    if isinstance(value, dict):
        return {key: _mapped(inner, keys, change, f"{path}.{key}") for key, inner in value.items()}
    if isinstance(value, list):
        return [
            [*_mapped(dict(enumerate(row)), keys, change).values()]
            if isinstance(row, list)
            else _mapped(row, keys, change)
            for row in value
        ]
    names = (path[1:], path[1:].removeprefix("data.").removeprefix("result."))
    return next((change(name, value) for name in names if name in keys), value)


def _other(value: Any) -> Any:
    if value is None or value == "":
        return FILLER
    if isinstance(value, bool):
        return not value
    if isinstance(value, int | float):
        return value + (86_400_000 if value > 10**9 else 10_001 if value > 1000 else 1)  # a day, or 万, shows
    return str(int(value) + 1) if isinstance(value, str) and value.isdecimal() else f"7{value}"
