"""Errors that a person can put right. Messy pages are not errors: they come back as values."""

import errno
import os
from pathlib import Path

from gleanery.messages import Message, is_known, technical


class GleaneryError(Exception):
    """A failure whose message says all that the user needs, so no traceback is shown.

    Give it a `Message` if it can reach the portal or an alert; `str(error)` then returns that message.
    """


class InputError(GleaneryError):
    """A mistake in a file or an argument, with its place and cause."""

    def __init__(self, source: Path | str, cause: str, line: int | None = None) -> None:
        super().__init__(source, cause, line)
        self.source, self.cause, self.line = source, cause, line

    def __str__(self) -> str:
        key = "general.at_line" if self.line else "general.in_file"
        return Message(key, source=self.source, line=self.line, cause=self.cause)


class DamagedFile(GleaneryError):
    """A stored file that cannot be read, and what to do about it."""

    def __init__(self, path: Path, cause: str, cure: str) -> None:
        super().__init__(path, cause, cure)
        self.path, self.cause, self.cure = path, cause, cure

    def __str__(self) -> str:
        return Message("general.damaged", path=self.path, cause=self.cause, cure=self.cure)


def os_cause(error: OSError) -> str:
    """What the operating system refused, as a clause."""
    if not error.errno:
        return technical(error)
    key = f"system.{errno.errorcode.get(error.errno, '').lower()}"
    return Message(key) if is_known(key) else technical(os.strerror(error.errno).lower())


def unforeseen(error: Exception) -> str:
    """Any exception as a sentence. Only our own errors and the system's have a cause in words."""
    if isinstance(error, GleaneryError):
        return str(error)
    if isinstance(error, OSError) and error.errno:
        return Message("general.system_error", cause=os_cause(error), detail=technical(error))
    return Message("general.bug", detail=technical(error))


def refuse_newer_format(source: Path | str, found: int, supported: int) -> None:
    """Stop before touching data that a later release stored."""
    if found > supported:
        raise GleaneryError(Message("general.newer_format", source=source, found=found, supported=supported))
