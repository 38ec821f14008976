"""The text of a file that a person saved or typed."""

import re
from collections.abc import Sequence
from pathlib import Path

from gleanery.errors import InputError
from gleanery.messages import Message

ENCODINGS = ("utf_8", "utf_16", "gb18030")
SHEET_ENCODINGS = (*ENCODINGS, "big5", "cp1252")
"""Excel saves CSV in the computer's own code page."""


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
        raise InputError(source, Message("general.not_text"))
    return str(best)
