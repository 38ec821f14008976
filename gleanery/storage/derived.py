"""Stored files that a step makes again by itself, so that a damaged one need stop nothing."""

from pathlib import Path
from typing import Any

import orjson

from gleanery.storage.files import read_stored


def read_derived(path: Path, format_version: int = 1) -> Any:
    """What `write_stored` kept, or None if the file is missing or damaged. A newer format is still refused."""
    try:
        return read_stored(path, format_version)
    except (orjson.JSONDecodeError, KeyError, TypeError):
        return None
