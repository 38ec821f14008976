"""A trie of names that is scanned over a title, whatever spaces and hyphens either has."""

from collections.abc import Iterator, Sequence

_LETTER_BITS = 21


class Trie:
    """Each name leads to the numbers that were added under it.

    All edges share one dictionary, which takes a third of the memory of a dictionary for each node.
    """

    def __init__(self) -> None:
        self._edges: dict[int, int] = {}
        self._numbers: dict[int, list[int]] = {}

    def add(self, name: str, number: int) -> None:
        node = 0
        for letter in name:
            node = self._edges.setdefault(node << _LETTER_BITS | ord(letter), len(self._edges) + 1)
        numbers = self._numbers.setdefault(node, [])
        if number not in numbers[-1:]:
            numbers.append(number)

    def scan(self, pieces: Sequence[str], start: int) -> Iterator[tuple[int, list[int]]]:
        """The names that whole pieces spell from `start` on, shortest first, each with the piece after it."""
        node, follow = 0, self._edges.get
        for end in range(start, len(pieces)):
            for letter in pieces[end]:
                if not (node := follow(node << _LETTER_BITS | ord(letter), 0)):
                    return
            if node in self._numbers:
                yield end + 1, self._numbers[node]
