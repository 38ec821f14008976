"""Hashes for ids, file names and cache keys. None of them guards a secret.

Stored data holds what these functions return, so their results must never change.
"""

import hashlib
from collections.abc import Iterable
from typing import Literal

_ALGORITHMS = {"md5": hashlib.md5, "sha1": hashlib.sha1, "sha256": hashlib.sha256}


def hex_hash(
    content: str | bytes, length: int | None = None, algorithm: Literal["md5", "sha1", "sha256"] = "md5"
) -> str:
    """The first `length` hex digits of the hash. Text is hashed as UTF-8, with `?` for a lone surrogate."""
    data = content.encode(errors="replace") if isinstance(content, str) else content
    return _ALGORITHMS[algorithm](data, usedforsecurity=False).hexdigest()[:length]


def stream_hash(chunks: Iterable[str | bytes], length: int | None = None) -> str:
    """`hex_hash` of the chunks joined together, without holding them all in memory."""
    state = hashlib.md5(usedforsecurity=False)
    for chunk in chunks:
        state.update(chunk.encode(errors="replace") if isinstance(chunk, str) else chunk)
    return state.hexdigest()[:length]


def digest(*parts: object) -> str:
    """A cache key for values whose `repr` is the same in every process, so no sets."""
    return hex_hash(repr(parts), 16)
