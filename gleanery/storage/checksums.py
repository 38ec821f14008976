"""Checksums of large stored files, each kept beside its file as `.<name>.sum`.

A file is read again only if the file system says that it has changed, or after `recheck`.
"""

import struct
import zlib
from contextlib import suppress
from functools import partial
from pathlib import Path

from gleanery.storage.files import replacing

SUFFIX = ".sum"
_RECORD = struct.Struct("<Iq")  # the file's CRC-32, and its change time when it last matched
_CHUNK_BYTES = 1 << 20


def save_checksum(path: Path) -> None:
    """Take the file's present content as the right one."""
    _save(path, _crc(path), path.stat().st_ctime_ns)


def matches_checksum(path: Path) -> bool | None:
    """False if the file is missing or differs from what was saved, and None if it has no usable checksum."""
    try:
        changed_at = path.stat().st_ctime_ns
        if (saved := _load(path)) is None:
            return None
        if saved[1] == changed_at:
            return True
        if saved[0] != _crc(path):
            return False
    except OSError:
        return False
    _save(path, saved[0], changed_at)
    return True


def recheck(folder: Path, pattern: str = "**/*") -> bool:
    """Read every matching file that has a checksum, since a failing disk changes no dates. True if damage is new."""
    is_found = False
    for path in folder.glob(pattern):
        with suppress(FileNotFoundError):
            if (saved := _load(path)) and saved[1] == path.stat().st_ctime_ns and saved[0] != _crc(path):
                _save(path, saved[0], 0)
                is_found = True
    return is_found


def checksum_path(path: Path) -> Path:
    return path.with_name(f".{path.name}{SUFFIX}")


def _crc(path: Path) -> int:
    crc = 0
    with path.open("rb") as file:
        for chunk in iter(partial(file.read, _CHUNK_BYTES), b""):
            crc = zlib.crc32(chunk, crc)
    return crc


def _signed(record: bytes) -> bytes:
    """With a checksum of its own, so that a damaged checksum never condemns a sound file."""
    return record + zlib.crc32(record).to_bytes(4)


def _load(path: Path) -> tuple[int, int] | None:
    try:
        stored = checksum_path(path).read_bytes()
    except OSError:
        return None
    return _RECORD.unpack_from(stored) if len(stored) > 4 and stored == _signed(stored[: _RECORD.size]) else None


def _save(path: Path, crc: int, changed_at: int) -> None:
    with suppress(OSError), replacing(checksum_path(path)) as scratch:  # a read-only project can still be read
        scratch.write_bytes(_signed(_RECORD.pack(crc, changed_at)))
