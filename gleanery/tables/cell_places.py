"""Finding the cell of a file from which each value of a table came."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence

from gleanery.documents.grid import Cell
from gleanery.documents.layout import Block
from gleanery.tables.model import WebTable

# A value that is only part of a cell, as in 项目名称：云栖苑, is looked for in the text and in this many rows.
_SEARCHED_ROWS = 40


def _key(text: str) -> str:
    return "".join(text.split())


class CellFinder:
    """Goes by the values, so it does not matter how the reader cut, turned or unfolded the table."""

    def __init__(self, block: Block) -> None:
        self._rows = [row.cells for row in (*block.header, *block.rows)]
        self._keys = [[_key(cell.text) for cell in row] for row in self._rows]
        self._rows_with: dict[str, list[int]] = defaultdict(list)
        for number, keys in enumerate(self._keys):
            for key in set(keys):
                self._rows_with[key].append(number)
        self._searched = [*block.titles, *(cell for row in self._rows[:_SEARCHED_ROWS] for cell in row), *block.notes]

    def cells_of(self, table: WebTable) -> list[list[Cell | None]]:
        """The cell behind each value. A blank value has one only if the grid holds that blank cell."""
        found, start, previous = [], 0, 0
        for values in table.rows:
            keys = [_key(value) for value in values]
            number = self._row_with(keys, start)
            if number is None:  # records side by side share a row
                number = self._row_with(keys, previous)
            if number is None:
                found.append([self._anywhere(key) for key in keys])
            else:
                found.append(self._in_row(keys, number))
                start, previous = number + 1, number
        return found

    def _row_with(self, keys: Sequence[str], start: int) -> int | None:
        """The first row from `start` on that holds all the values."""
        wanted = set(keys) - {""}
        numbers = min((self._rows_with.get(key, []) for key in wanted), key=len, default=[])
        later = (numbers[at] for at in range(bisect_left(numbers, start), len(numbers)))
        return next((number for number in later if wanted.issubset(self._keys[number])), None)

    def _in_row(self, keys: Sequence[str], number: int) -> list[Cell | None]:
        row, texts = self._rows[number], self._keys[number]
        if keys == texts:
            return list(row)
        cells: list[Cell | None] = []
        at = 0
        for key in keys:
            if key:
                at = texts.index(key, at if key in texts[at:] else 0)
            is_there = texts[at : at + 1] == [key]
            cells.append(row[at] if is_there else None)
            at += is_there
        return cells

    def _anywhere(self, key: str) -> Cell | None:
        if not key:
            return None
        if len(numbers := self._rows_with.get(key, [])) == 1:
            return self._rows[numbers[0]][self._keys[numbers[0]].index(key)]
        holders = [cell for cell in self._searched if key in _key(cell.text)]
        return holders[0] if len(holders) == 1 else None
