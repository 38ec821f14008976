"""Saving a project file that somebody else may have saved since it was read."""

import os
import threading
from pathlib import Path

from gleanery.errors import InputError, os_cause
from gleanery.messages import Message
from gleanery.project.user_files import read_text
from gleanery.storage.files import replacing
from gleanery.storage.hashing import hex_hash

_saving = threading.Lock()  # text editors take no lock, so between processes the version is the only guard


class EditConflict(InputError):
    """The text is no longer the one that the edit began with."""

    def __init__(self, path: Path) -> None:
        super().__init__(path, Message("settings.conflict"))


def current_text(path: Path) -> str:
    """Empty if there is no such file. A link that leads nowhere is an error."""
    return read_text(path) if os.path.lexists(path) else ""


def text_version(text: str) -> str:
    return hex_hash(text, 16, "sha256")


def save_edit(path: Path, text: str, version: str) -> None:
    """Replace the file if its text still has `version`. A link stays a link, and permissions are kept."""
    with _saving:
        if text_version(current_text(path)) != version:
            raise EditConflict(path)
        try:
            with replacing(path.resolve()) as scratch:
                scratch.write_text(text, encoding="utf-8")
                if path.exists():
                    scratch.chmod(path.stat().st_mode)
        except OSError as error:
            raise InputError(path, Message("settings.unwritable", cause=os_cause(error))) from None
