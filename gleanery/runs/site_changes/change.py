"""A rename or a removal as data. It is saved before anything is touched, so that a killed one can be finished."""

import uuid
from dataclasses import dataclass, field
from pathlib import Path

from gleanery.errors import DamagedFile
from gleanery.messages import Message
from gleanery.storage.derived import read_derived
from gleanery.storage.files import write_stored

JOURNAL = "site_change.json"


@dataclass(frozen=True)
class Move:
    """What becomes of one partition. Keys are `city/site`."""

    old: str
    new: str | None
    """None if it is removed."""
    folder: str
    """Where its data is under `data/sites`: `old`, unless somebody has moved it."""


@dataclass(frozen=True)
class SiteChange:
    moves: list[Move]
    sites: dict[str, str | None] = field(default_factory=dict)
    """Each site that is renamed or removed as a whole, with its new name."""
    cities: dict[str, str | None] = field(default_factory=dict)
    """Each city that no site has afterwards, with its new name."""
    token: str = field(default_factory=lambda: uuid.uuid4().hex[:8])

    @property
    def keys(self) -> list[str]:
        return sorted({key for move in self.moves for key in (move.old, move.new, move.folder) if key})

    def kept_folder(self, root: Path) -> Path:
        """Holds what the change takes out of the project, laid out as the project is."""
        return root / "data" / "replaced" / self.token


def save_change(root: Path, change: SiteChange) -> None:
    write_stored(root / "data" / JOURNAL, change)


def unfinished_change(root: Path) -> SiteChange | None:
    if not (path := root / "data" / JOURNAL).exists():
        return None
    if (stored := read_derived(path)) is None:
        if not path.exists():  # finished meanwhile
            return None
        raise DamagedFile(path, Message("runs.not_json"), Message("runs.journal_cure"))
    return SiteChange(**{**stored, "moves": [Move(**move) for move in stored["moves"]]})


def forget_change(root: Path) -> None:
    (root / "data" / JOURNAL).unlink()
