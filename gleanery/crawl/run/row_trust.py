"""How far the rows that lead to one kind of page have shown that page's changes."""

from dataclasses import dataclass
from enum import IntEnum

MIN_SHOWN = 3  # changes; with fewer, a row may have changed along with its page by chance
TOLERATED_SHARE = 0.1  # of changes. Some fall between the reading of a list and of its record, and seem to be missed
MISS_WEIGHT = 50  # where one recheck in fifty finds a change, every page of the kind is fetched
FADE = 0.7  # for each recrawl, so that one miss is forgiven after two recrawls without another


class Signal(IntEnum):
    """What the lists say about a page since it was last fetched. The numbers are stored."""

    NONE = 0
    ABOVE = 1  # a record that it lies under has changed
    OWN = 2  # its own row has changed


@dataclass
class RowEvidence:
    """Faded counts for one kind of page. The first three count its changes, by what announced them."""

    by_own_row: float = 0
    by_row_above: float = 0
    missed: float = 0
    rechecked: float = 0
    """Visits to pages that no row had announced, the missed ones included."""

    def note_change(self, signal: Signal) -> None:
        self.by_own_row += signal is Signal.OWN
        self.by_row_above += signal is Signal.ABOVE
        self.missed += signal is Signal.NONE

    def fade(self) -> None:
        """Old counts weigh less, but a quiet time alone does not take earned trust away."""
        shown = self.by_own_row + self.by_row_above
        factor = max(FADE, min(1, MIN_SHOWN / shown)) if shown else 1
        self.by_own_row *= factor
        self.by_row_above *= factor
        self.missed *= FADE
        self.rechecked *= FADE

    @property
    def do_rows_tell(self) -> bool:
        """Whether the page may be taken as unchanged while no row on the way to it has changed."""
        shown = self.by_own_row + self.by_row_above
        return round(shown, 6) >= MIN_SHOWN and _is_rare(self.missed, shown)

    def does_own_row_tell(self, is_presumed: bool) -> bool:
        """Whether it may be taken as unchanged even under a changed record. `is_presumed` needs no proof."""
        has_proof = is_presumed or round(self.by_own_row, 6) >= MIN_SHOWN
        return has_proof and _is_rare(self.by_row_above, self.by_own_row)

    @property
    def extra_share(self) -> float:
        """The share of its pages to recheck beyond the usual sample, because rows have missed changes."""
        return MISS_WEIGHT * self.missed / self.rechecked if self.rechecked else 0


def _is_rare(count: float, among: float) -> bool:
    return count < 0.5 + TOLERATED_SHARE * among
