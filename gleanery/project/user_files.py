"""Reading the files that people save or type, as bytes and as text."""

from collections.abc import Iterator
from pathlib import Path

from gleanery.errors import InputError, os_cause
from gleanery.messages import Message
from gleanery.text.decoding import decode

MAX_SETTINGS_BYTES = 2_000_000
MAX_DATA_BYTES = 200_000_000


def read_bytes(path: Path, max_bytes: int = MAX_DATA_BYTES) -> bytes:
    try:
        with path.open("rb") as file:
            raw = file.read(max_bytes + 1)
    except OSError as error:
        raise InputError(path, Message("settings.unreadable", cause=os_cause(error))) from None
    if len(raw) > max_bytes:
        raise InputError(path, Message("settings.too_many_bytes", max_bytes=max_bytes))
    return raw


def read_text(path: Path, max_bytes: int = MAX_SETTINGS_BYTES) -> str:
    return decode(path, read_bytes(path, max_bytes))


def numbered_lines(text: str) -> Iterator[tuple[int, str]]:
    """The lines that are not blank, each with the number that an editor shows."""
    return ((number, line) for number, line in enumerate(text.split("\n"), 1) if line.strip())
