"""The manifest that lists a log's promoted files. A lost one comes back from its spare copy, or from the files."""

import re
import uuid
from dataclasses import asdict, dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import orjson

from gleanery.errors import GleaneryError
from gleanery.messages import Message
from gleanery.observations.parquet import is_sound_parquet
from gleanery.observations.sql import file_cursor, read_parquet
from gleanery.storage.files import read_stored, write_stored
from gleanery.storage.hashing import hex_hash

FORMAT = 1
MANIFEST = "manifest.json"
SPARE_MANIFEST = "manifest.spare.json"

_RECORDS_NAME = re.compile(r"records-(\d+)-\w+\.parquet")
_DATED = {"revision": "integer", "valid_from": "timestamptz"}


class DamagedLog(GleaneryError):
    """A file of one partition's observations is lost or cannot be read."""

    def __init__(self, path: Path) -> None:
        self.city, self.site, _, self.domain = path.parts[-5:-1]
        state = Message("log.is_damaged") if path.exists() else Message("log.is_missing")
        super().__init__(
            Message("log.unreadable", path=path, state=state, folder=path.parent, city=self.city, site=self.site)
        )


@dataclass
class Manifest:
    """A log's promoted files, and enough about the partition to outlive its site file. Times are ISO 8601."""

    city: str
    site: str
    domain: str
    priority: int = 0
    timezone: str = "UTC"
    epoch: str = field(default_factory=lambda: uuid.uuid4().hex[:8])
    """Tells this log from one that was deleted, whose revisions had the same numbers."""
    revision: int = 0
    rewritten_revision: int = 0
    """The last revision that changed stored rows. All later ones only added rows."""
    files: dict[str, int] = field(default_factory=dict)
    """Each file with the highest revision in it."""
    unseen: str | None = None
    """The file of current records that the promoted crawl did not show. All others were last seen at `seen_at`."""
    first_seen_at: str | None = None
    seen_at: str | None = None
    crawl: int = 0
    crawl_version: str = ""
    is_whole_crawl: bool = False
    accounted_revision: int = 0
    """The revision at the last crawl that accounted for each list, if that crawl was not whole."""
    short_pages: list[str] = field(default_factory=list)
    """The keys of the pages that it left in doubt."""
    extractor_version: str = ""
    domain_version: str = ""
    outcome: dict[str, Any] = field(default_factory=dict)
    attempt: dict[str, Any] = field(default_factory=dict)
    """The latest crawl and its checks, whether or not it was promoted."""
    doubts: list[dict[str, Any]] = field(default_factory=list)
    """Proposals to merge a record that left with one that appeared. Only that crawl had the evidence for them."""


def save_manifest(folder: Path, manifest: Manifest) -> None:
    for name in (MANIFEST, SPARE_MANIFEST):
        write_stored(folder / name, asdict(manifest), FORMAT)


def read_manifest(folder: Path) -> Manifest | None:
    """None if nothing was ever promoted. Raises `DamagedLog` unless every file that it lists is sound."""
    manifest = _stored(folder / MANIFEST) or _stored(folder / SPARE_MANIFEST) or _from_files(folder)
    for name in filter(None, (*manifest.files, manifest.unseen)) if manifest else ():
        if not is_sound_parquet(folder / name):
            raise DamagedLog(folder / name)
    return manifest


def _stored(path: Path) -> Manifest | None:
    try:
        return Manifest(**read_stored(path, FORMAT))
    except (orjson.JSONDecodeError, KeyError, TypeError):
        return None


def _from_files(folder: Path) -> Manifest | None:
    """The files that hold each revision once. Those that were merged, or left by a killed run, are passed over."""
    spans = []
    for path in folder.glob("records-*.parquet"):
        if named := _RECORDS_NAME.fullmatch(path.name):
            if not is_sound_parquet(path):
                raise DamagedLog(path)
            query = f"select min(revision), min(valid_from), max(valid_from) from {read_parquet([path], _DATED)}"
            query += " where revision > 0"  # imported history has negative ones
            with file_cursor() as connection:
                [(lowest, *times)] = connection.execute(query).fetchall()
            spans.append((int(named[1]), lowest, path, times))
    if not spans:
        return None
    spans.sort(key=lambda span: (-span[0], span[1], -span[2].stat().st_mtime_ns))
    city, site, _, domain = folder.parts[-4:]
    manifest = Manifest(city, site, domain, epoch=hex_hash(spans[0][2].name, 8), revision=spans[0][0])
    wanted = manifest.revision
    dates: list[datetime] = []
    for highest, lowest, path, times in spans:
        if highest == wanted:
            manifest.files = {path.name: highest} | manifest.files
            wanted, dates = lowest - 1, dates + times
    if wanted:
        raise DamagedLog(folder / f"records-{wanted:06}-*.parquet")
    manifest.first_seen_at, manifest.seen_at = (at.astimezone(UTC).isoformat() for at in (min(dates), max(dates)))
    return manifest
