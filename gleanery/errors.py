"""Errors that a person can put right. Messy pages are not errors: they come back as values."""

from pathlib import Path


class GleaneryError(Exception):
    """A failure whose message says all that the user needs, so no traceback is shown."""


class InputError(GleaneryError):
    """A mistake in a file or an argument, with its place and cause."""

    def __init__(self, source: Path | str, cause: str, line: int | None = None) -> None:
        super().__init__(source, cause, line)
        self.source, self.cause, self.line = source, cause, line

    def __str__(self) -> str:
        place = f"{self.source}, line {self.line}" if self.line else str(self.source)
        return f"{place}: {self.cause}"


class Refused(InputError):
    """A person's correction that cannot apply. The portal words it by `key` and `fields`, in its own language."""

    def __init__(self, source: str, cause: str, key: str = "", /, **fields: object) -> None:
        super().__init__(source, cause)
        self.key, self.fields = key, fields


class DamagedFile(GleaneryError):
    """A stored file that cannot be read, and what to do about it."""

    def __init__(self, path: Path, cause: str, cure: str) -> None:
        super().__init__(path, cause, cure)
        self.path, self.cause, self.cure = path, cause, cure

    def __str__(self) -> str:
        return f"{self.path} is damaged ({self.cause}). {self.cure}"


def refuse_newer_format(source: Path | str, found: int, supported: int) -> None:
    """Stop before touching data that a later release stored."""
    if found > supported:
        raise GleaneryError(
            f"{source} has format {found}, but this Gleanery reads up to format {supported}. Upgrade Gleanery."
        )
