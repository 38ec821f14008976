"""Saving a project file that somebody else may have saved since it was read."""

import threading
from hashlib import sha256
from pathlib import Path

from gleanery.errors import InputError
from gleanery.files import replacing

NO_FILE = ""

_saving = threading.Lock()  # text editors take no lock, so between processes the version is the only guard


class ChangedMeanwhile(InputError):
    """The file is no longer the one that the edit began with."""


def file_version(path: Path) -> str:
    """Take it before reading the text, so that a change in between is a conflict and not a loss."""
    try:
        return sha256(path.read_bytes()).hexdigest()[:16]
    except FileNotFoundError:
        return NO_FILE
    except OSError as error:
        raise InputError(path, f"cannot be read: {error.strerror}") from None


def save_edit(path: Path, text: str, version: str) -> None:
    """Replace the file if it still has `version`. A link stays a link, and permissions are kept."""
    with _saving:
        if file_version(path) != version:
            raise ChangedMeanwhile(path, "was changed by someone else meanwhile. Look at it again, and redo the edit.")
        try:
            with replacing(path.resolve()) as scratch:
                scratch.write_text(text, encoding="utf-8")
                if path.exists():
                    scratch.chmod(path.stat().st_mode)
        except OSError as error:
            raise InputError(path, f"cannot be written: {error.strerror}") from None
