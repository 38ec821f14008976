"""Comparing records with gold. A record is correct when it agrees with a gold row in every cell that gold fills."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from math import sqrt

from gleanery.domain.sighting import Value
from gleanery.quality.gold import Cells, Gold, page_key

Z_95 = 1.96
MAX_EXAMPLES = 10


@dataclass
class Score:
    """`gold` and `proposed` count records by page, because a sample's errors come a page at a time."""

    gold: Counter[str]
    proposed: Counter[str] = field(default_factory=Counter)
    correct: int = 0
    wrong: list[Cells] = field(default_factory=list)
    missing: list[Cells] = field(default_factory=list)

    @property
    def precision(self) -> float:
        return self.correct / max(self.proposed.total(), 1)

    @property
    def recall(self) -> float:
        return self.correct / max(self.gold.total(), 1)

    @property
    def f1(self) -> float:
        return 2 * self.correct / max(self.proposed.total() + self.gold.total(), 1)


def score(gold: Gold, records: Iterable[tuple[list[str], list[Value | None]]]) -> Score:
    """Each gold row counts once, so duplicates cost precision. A sample judges only the records of its pages."""
    result = Score(Counter(page for page, _ in gold.rows))
    unmatched = _Unmatched([cells for _, cells in gold.rows])
    for urls, values in records:
        page = "" if gold.pages is None else next((key for key in map(page_key, urls) if key in gold.pages), None)
        if page is None:
            continue
        result.proposed[page] += 1
        if unmatched.take(cells := gold.cells(values)):
            result.correct += 1
        elif len(result.wrong) < MAX_EXAMPLES:
            result.wrong.append(cells)
    result.missing = unmatched.left()[:MAX_EXAMPLES]
    return result


def interval(share: float, records_by_page: Counter[str]) -> tuple[float, float]:
    """A 95% Wilson interval that counts pages, not records, and pages of unequal size as fewer (after Kish).

    It assumes the worst: that the records of a page are all right or all wrong together.
    """
    if not (total := records_by_page.total()):
        return 0.0, 1.0
    size = total**2 / sum(count**2 for count in records_by_page.values())
    pull = Z_95**2 / size
    centre = (share + pull / 2) / (1 + pull)
    margin = Z_95 * sqrt(share * (1 - share) / size + pull / (4 * size)) / (1 + pull)
    return max(0.0, centre - margin), min(1.0, centre + margin)


class _Unmatched:
    """Gold rows not yet claimed, found by the columns that they all fill, and then tried from the fullest down."""

    def __init__(self, rows: Sequence[Cells]) -> None:
        self._rows = Counter(rows)
        self._always = [index for index, column in enumerate(zip(*rows, strict=True)) if None not in column]
        self._blanks: dict[Cells, dict[tuple[bool, ...], None]] = defaultdict(dict)
        for row in sorted(self._rows, key=lambda row: row.count(None)):
            self._blanks[self._shared(row)][tuple(cell is None for cell in row)] = None

    def take(self, cells: Cells) -> bool:
        for blanks in self._blanks.get(self._shared(cells), ()):
            row = tuple(None if is_blank else cell for cell, is_blank in zip(cells, blanks, strict=True))
            if self._rows.get(row):
                self._rows[row] -= 1
                return True
        return False

    def left(self) -> list[Cells]:
        return list(self._rows.elements())

    def _shared(self, cells: Cells) -> Cells:
        return tuple(cells[index] for index in self._always)
