"""Files that a crash never leaves half written."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from gleanery.errors import refuse_newer_format
from gleanery.messages import from_json, to_json


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch path that takes the place of `path` when the block ends well."""
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".{path.name}.{os.urandom(6).hex()}.tmp")
    try:
        yield scratch
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


def write_text(path: Path, text: str) -> None:
    with replacing(path) as scratch:
        scratch.write_text(text, encoding="utf-8")


def write_stored(path: Path, content: object, format_version: int = 1) -> None:
    """Store JSON, dataclasses and messages included, with its format's version."""
    with replacing(path) as scratch:
        scratch.write_bytes(to_json({"format": format_version, "content": content}))


def read_stored(path: Path, format_version: int = 1) -> Any:
    """The content that `write_stored` kept, or None if there is no such file."""
    try:
        stored = from_json(path.read_bytes())
    except FileNotFoundError:
        return None
    refuse_newer_format(path, stored["format"], format_version)
    return stored["content"]
