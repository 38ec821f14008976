"""Reading the files that people save or type, as bytes and as text."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from gleanery.errors import InputError

MAX_SETTINGS_BYTES = 2_000_000
MAX_DATA_BYTES = 200_000_000  # also for a workbook once unpacked

ENCODINGS = ("utf_8", "utf_16", "gb18030")
SHEET_ENCODINGS = (*ENCODINGS, "big5", "cp1252")
"""Excel saves CSV in the computer's own code page."""


def read_bytes(path: Path, max_bytes: int = MAX_DATA_BYTES) -> bytes:
    try:
        with path.open("rb") as file:
            raw = file.read(max_bytes + 1)
    except OSError as error:
        raise InputError(path, f"cannot be read: {error.strerror}") from None
    if len(raw) > max_bytes:
        raise InputError(path, f"is larger than {max_bytes:,} bytes")
    return raw


def decode(source: Path | str, raw: bytes, encodings: Sequence[str] = ENCODINGS) -> str:
    """A file's text, with `\\n` for every kind of line ending."""
    try:
        text = raw.decode()  # never guessed at: the library takes a short UTF-8 file that holds `★爆款★` for GBK
    except UnicodeDecodeError:
        text = _decode_other(source, raw, encodings)
    return re.sub(r"\r\n?", "\n", text).lstrip("\ufeff")


def _decode_other(source: Path | str, raw: bytes, encodings: Sequence[str]) -> str:
    from charset_normalizer import from_bytes

    # A `charset: big5` in a file is about a site, so the library must not take it for the file's own label.
    matches = from_bytes(raw, cp_isolation=list(encodings), preemptive_behaviour=False)
    # A few Chinese characters also pass for Big5 or cp1252, so those two come last.
    best = min(matches, key=lambda match: match.encoding not in ENCODINGS, default=None)
    if best is None:
        raise InputError(source, "is not text in UTF-8, UTF-16 or GBK. Save it as UTF-8.")
    return str(best)


def read_text(path: Path, max_bytes: int = MAX_SETTINGS_BYTES) -> str:
    return decode(path, read_bytes(path, max_bytes))


def numbered_lines(text: str) -> Iterator[tuple[int, str]]:
    """The lines that are not blank, each with the number that an editor shows."""
    return ((number, line) for number, line in enumerate(text.split("\n"), 1) if line.strip())
