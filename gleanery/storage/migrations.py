"""Bringing stored tables up to today's format, in SQLite or PostgreSQL."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import TypeVar

from gleanery.errors import refuse_newer_format

Step = TypeVar("Step")


def migrate(
    source: Path | str,
    steps: Sequence[Step],
    stored_format: Callable[[], int],
    transaction: Callable[[], AbstractContextManager[object]],
    apply: Callable[[Step, int], None],
) -> None:
    """Apply the steps that are missing, all or none. A newer format is refused.

    The first step creates format 1 and each later one makes the next, so a released step is never edited.
    `apply` runs a step and stores the number of the format that it makes. `transaction` must shut out other writers.
    """
    if (found := stored_format()) < len(steps):
        with transaction():
            found = stored_format()  # another process may have been quicker
            for number, step in enumerate(steps[found:], found + 1):
                apply(step, number)
    refuse_newer_format(source, found, len(steps))
